"""All that the shape of a line says about it, whatever the rest of the log holds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from enum import IntEnum
from functools import cached_property

from tracelore.redaction import credential_spans
from tracelore.traces.rawlogs.cases import CaseRule
from tracelore.traces.rawlogs.header import read_header
from tracelore.traces.rawlogs.masking import ATOM, INTEGER
from tracelore.traces.rawlogs.messages import LONGEST, Message, pairs, read_message
from tracelore.traces.rawlogs.outcomes import read_call
from tracelore.traces.rawlogs.shapes import Cut, Shape, Span
from tracelore.traces.rawlogs.words import LEVEL

_FRAME = re.compile(
    rf"\s*(?:at (?:new |async )?[^\s(]+ ?\(.*\)(?: ~?\[.*\])?$"
    rf'|Caused by: |Suppressed: |\.\.\. {INTEGER} (?:more|common frames)|File ".*", line {ATOM}'
    r"|Traceback \(most recent|\[stack ?trace\]|Stack ?trace:$|During handling of the above"
    rf"|The above exception was|goroutine {INTEGER} \[|[\])}}\"]+[,;]?\s*$)"
)
_NUMBERED_FRAME = re.compile(r"#\d+ +(?:\{main\}|\[internal|\S+\(\d+\): |0x[\da-f]+ |\S+ \(.*\))")
_EXCEPTION = re.compile(rf"(?:[\w.$\\]|{ATOM})*(?:Error|Exception|Throwable|Interrupt)\b")
_STARTS_WITH_PAIR = re.compile(r"[\w.]+=\S")
_LEVEL = re.compile(rf"\b(?:{LEVEL})\b")
_SEPARATORS = re.compile(r"\A(?:[\s|:,]|-(?=\s))+")


class Role(IntEnum):
    BLANK = 0
    FRAME = 1  # evidently continues an entry
    EXCEPTION = 2  # does so, if that has a stamp
    LOOSE = 3  # no stamp, and no sign either way
    ALONE = 4  # no stamp, but evidently an entry
    STAMPED = 5


Messages = dict[tuple[str, tuple[Span, ...], tuple[Span, ...]], Message]


class Form:
    def __init__(self, shape: Shape, cases: Sequence[CaseRule], messages: Messages) -> None:
        """Many forms differ only in their headers, and share `messages`."""
        self.shape, self._messages = shape, messages
        self.header = read_header(shape)
        self.start = len(shape.text) - len(_SEPARATORS.sub("", shape.text[self.header.end :]))
        self.cases = [rule.spans(shape) for rule in cases]
        self.role = self._role()

    @cached_property
    def secrets(self) -> list[Span]:
        return list(map(self.shape.span, credential_spans(self.shape.example[: 4 * LONGEST])))

    @cached_property
    def pairs(self) -> dict[str, Span]:
        """Each key's first value. What a traced call reads or writes says nothing of the call."""
        text = self.shape.text
        if '"' in text and read_call(text[self.start : self.start + LONGEST]):
            text = re.sub('".*"', lambda found: " " * len(found[0]), text)
        return dict(reversed(list(pairs(text))))

    @cached_property
    def level(self) -> str:
        found = None if self.header.level else _LEVEL.search(self.shape.text)
        return found[0] if found else self.header.level

    @cached_property
    def message(self) -> Message:
        """Its spans count from `start`."""
        start, text = self.start, self.shape.text
        words = [
            s for spans in self.cases for s in spans if not re.fullmatch(ATOM, text[slice(*s)])
        ]
        secrets, hidden = (
            tuple((max(a - start, 0), b - start) for a, b in spans if b > start)
            for spans in (self.secrets, words)
        )
        key = (text[start : start + LONGEST], secrets, hidden)
        if key not in self._messages:
            self._messages[key] = read_message(self.shape, start, secrets, hidden)
        return self._messages[key]

    def message_cut(self, span: Span) -> Cut:
        return self.shape.cut((self.start + span[0], self.start + span[1]))

    def is_secret(self, span: Span) -> bool:
        return any(start < span[1] and span[0] < end for start, end in self.secrets)

    def _role(self) -> Role:
        header, text = self.header, self.shape.text
        rest = text[header.indent :]
        if not rest.strip():
            return Role.BLANK
        is_stamp_indented = (
            header.leads and not header.indent and not text.startswith(("   ", "\t"))
        )
        if rest[0] in " \t" and not is_stamp_indented:
            return Role.FRAME
        message = self.shape.actual((self.start, len(text)))
        if not header.level and (_FRAME.match(text, self.start) or _NUMBERED_FRAME.match(message)):
            return Role.FRAME
        if header.leads:
            return Role.STAMPED
        if _EXCEPTION.match(rest):
            return Role.EXCEPTION
        is_entry = header.level or any(self.cases) or _STARTS_WITH_PAIR.match(rest)
        return Role.ALONE if is_entry or "pid" in header.fields else Role.LOOSE
