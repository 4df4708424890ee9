"""The header of a line: its source, stamp, host, process, level, thread and logger.

None of these enters an event's name, and all become attributes. Each line is judged alone.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from tracelore.traces.rawlogs.masking import ATOM, INTEGER, LONG, NUMBER, PATH
from tracelore.traces.rawlogs.messages import LONGEST
from tracelore.traces.rawlogs.outcomes import read_call
from tracelore.traces.rawlogs.shapes import Cut, Shape, Span
from tracelore.traces.rawlogs.stamps import find_stamp
from tracelore.traces.rawlogs.words import FILLERS, LEVEL, OUTCOME_KEY, PREPOSITIONS, tells

_SPELT_OUT = {
    **dict.fromkeys(["V", "VERBOSE", "FINER", "FINEST"], "TRACE"),
    **dict.fromkeys(["D", "DBG", "FINE"], "DEBUG"),
    **dict.fromkeys(["I", "INF", "LOG"], "INFO"),
    **dict.fromkeys(["W", "WRN"], "WARN"),
    **dict.fromkeys(["E", "ERR"], "ERROR"),
    **dict.fromkeys(["F", "FTL", "CRIT", "PANIC"], "FATAL"),
}
_LEVELS = "|".join([LEVEL, *(word for word in _SPELT_OUT if word[1:])])
_SOURCE = re.compile(r"(?P<source>[^\s|=:]+) +\|(?: |$)")
_STREAM = re.compile(r" (?P<stream>stdout|stderr) [FP](?: |$)")
_PROGRAM = (
    rf"(?P<program>[^\s\[:=]+(?: [A-Z]\w+){{0,3}})\[(?P<pid>{INTEGER})\](?: \([^()]*\))?:?(?: |$)"
)
_WITH_PID = re.compile(rf" +(?:(?P<host>[^\s=\[]+) +)?(?:<\w+> )?{_PROGRAM}")
_HOST = re.compile(r' +(?P<host>[^\s=\[:(,"]+) +(?:(?P<program>[^\s\[:=,"]+): )?')
_NUMBERED_HOST = re.compile(
    r" +(?!step|phase|stage|test|case|pass|round|part|task|ipv)"
    r"(?P<host>[a-z]{2,}\d)(?= [A-Za-z]{2})"
)
_STRUCTURED = re.compile(r" (?P<host>\S+) (?P<program>\S+) (?P<pid>\S+) \S+ (?:- )?")
_LETTER_LEVEL = re.compile(
    rf"(?: +(?P<pid>{INTEGER}) +(?P<tid>{INTEGER}))?"
    r" +(?P<level>[VDIWEF])[ /](?P<logger>[^:]{1,40}):"
)
_BRACKETED = r"\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_FIELD = re.compile(rf"[\s|:,-]*+(?P<field>{_BRACKETED}|\([^()]*\)|[^\s|:,\[]+)")
_LEVEL = re.compile(rf"[\[<(] *(?:\w+:)?((?i:{_LEVELS})) *[\]>)]|(?:[a-z]+\.)?({_LEVELS})")
_SPELT_LEVEL = re.compile(rf"[\s|,-]*+((?i:{LEVEL}))(?=  |\t| ?\|)")
_LOGGER = re.compile(
    rf"[\s|:,-]*+(?P<logger>(?:[\w-]+|{ATOM})(?:(?:[.$]|::)\w+)+(?<!ed)"
    rf"|(?<= )[\x04\x05](?=:{INTEGER}))"
    rf"(?::(?:\w+:)?{INTEGER}| \*{ATOM})?(?=: | +[-:|] | \[|\] |(?<=:{INTEGER})\s)"
)
_PLAIN_LOGGER = re.compile(r":([\w.]+):(?=\S)| +([A-Za-z_]+) +- (?=\w)| +\(([^\s()]+)\) (?=\w)")
_COLUMNS = re.compile(rf"(?: ?\| ?[^|=\s]+)+? ?\| ?{INTEGER} ?\|")
_LABELLED = re.compile(r"(?P<label>[^\W\d][\w.-]*)(?:: ?| )(?P<value>\S+)")
_PID = re.compile(
    rf"\[pid +(?P<pid>{INTEGER})\] |(?P<bare>{INTEGER}) +(?=\w+\(|[-+]{{3}} |<\.\.\.)"
)
_LONG_ID = re.compile(r"(?:([A-Za-z]{2,})[_-])?[\da-f]{8}")
_KEY_BEFORE = re.compile(r"""([\w.@-]+)["']?(?:=|": ?)["']?$""")
_TIME_KEY = re.compile(r"(?i)t|ts|@?time(?:stamp)?|date(?:time)?|when|at")
_MOST_FIELDS = 6  # before the level


@dataclass
class Header:
    end: int = 0
    """Where the message starts."""
    indent: int = 0
    """Where a line that continues another would be indented."""
    stamp: Cut | None = None
    stamp_text: str = ""
    stamp_key: str = ""
    leads: bool = False
    """Whether the stamp is part of the header, rather than of the message."""
    level: str = ""
    fields: dict[str, Span] = field(default_factory=dict)


def read_header(shape: Shape) -> Header:
    header = _Parser(shape).header
    header.level = _SPELT_OUT.get(header.level, header.level)
    header.fields.pop("level", None)
    return header


class _Parser:
    def __init__(self, shape: Shape) -> None:
        self.shape, self.text, self.header = shape, shape.text, Header()
        source = _SOURCE.match(self.text)
        if source and not (find_stamp(shape.actual(source.span())) or _LEVEL.fullmatch(source[1])):
            self.header.fields["source"] = source.span(1)
            self.header.end = self.header.indent = source.end()
        if not self._stamp() and (pid := _PID.match(self.text, self.header.end)):
            self.header.fields["pid"] = pid.span("pid" if pid["pid"] else "bare")
            self.header.end = pid.end()
        elif not read_call(self.text[self.header.end : LONGEST]):
            self._up_to_level()
            self._after_level()

    def _stamp(self) -> bool:
        header, text = self.header, self.text
        found = find_stamp(self.shape.example, len(self.shape.actual((0, header.end))))
        if not found:
            return False
        start, end = self.shape.span(found.span())
        before = text[header.end : start]
        key = _KEY_BEFORE.search(before)
        if key and not _TIME_KEY.fullmatch(key[1]):
            return False
        header.stamp, header.stamp_text = self.shape.exact_cut(found.span()), found[0]
        header.stamp_key = key[1] if key else ""
        header.leads = bool(key) or not _is_prose(before, text[end:])
        if key or not header.leads:
            return False
        self._before_stamp(header.end, start)
        header.end = end + (text[end : end + 1] == "]")
        if self._take(_STREAM):
            header.indent = header.end
        if (inner := find_stamp(self.shape.actual((header.end, len(text))).lstrip(" ["))) and (
            not inner.start()
        ):
            at = self.shape.example.index(inner[0], found.end())
            header.end = self.shape.span((at, at + inner.end()))[1]
            header.end += text[header.end : header.end + 1] == "]"
        self._origin(before, is_syslog=bool(re.match(r"[A-Z][a-z]{2} +\d\d? \d\d:", found[0])))
        return True

    def _before_stamp(self, at: int, end: int) -> None:
        while found := _FIELD.match(self.text, at, end):
            if level := _LEVEL.fullmatch(found["field"]):
                self.header.level = (level[1] or level[2]).upper()
            elif at == self.header.end and found["field"] == NUMBER:
                self.header.fields["client"] = found.span("field")
            elif at == self.header.end or found["field"][0] == "[":
                self._keep(found.span("field"))
            at = found.end()

    def _origin(self, before: str, *, is_syslog: bool) -> None:
        """The host and the program, in the ways of syslog, and a level of one letter."""
        if re.fullmatch(f"<{INTEGER}>{INTEGER} ", before):
            self.header.fields.clear()
            self._take(_STRUCTURED)
        elif (found := _WITH_PID.match(self.text, self.header.end)) and not re.search(
            LEVEL, found[0]
        ):
            self._take(_WITH_PID)
        elif found := _LETTER_LEVEL.match(self.text, self.header.end):
            self._take(_LETTER_LEVEL)
        elif (found := _HOST.match(self.text, self.header.end)) and not re.search(LEVEL, found[0]):
            # Elsewhere "connection error: timeout" would be a host and a program.
            is_host = not found["host"].isalpha() or found["program"] == "kernel"
            if is_syslog or (found["program"] and is_host and not _tells_outcome(found["program"])):
                self._take(_HOST)
            else:
                self._take(_NUMBERED_HOST)

    def _up_to_level(self) -> None:
        """Whatever stands between the stamp and the level is header, unless it is a sentence."""
        header = self.header
        if header.level:
            return
        if found := _SPELT_LEVEL.match(self.text, header.end):
            header.level, header.end = found[1].upper(), found.end()
            return
        at = header.end
        passed: list[Span] = []
        while len(passed) <= _MOST_FIELDS and (field := _FIELD.match(self.text, at)):
            word, at = field["field"], field.end()
            if level := _LEVEL.fullmatch(word):
                following = _FIELD.match(self.text, at)
                if passed and (not following or following["field"] in PREPOSITIONS):
                    return
                for span in passed:
                    self._keep(span)
                header.level, header.end = (level[1] or level[2]).upper(), at
                return
            is_said = _is_sentence_word(word) or "=" in word or (passed[3:] and word.islower())
            if _tells_outcome(word) if word[0] == "[" else is_said:
                return
            passed.append(field.span("field"))

    def _after_level(self) -> None:
        header = self.header
        if columns := _COLUMNS.match(self.text, header.end):
            header.end = columns.end()
        plain = _PLAIN_LOGGER.match(self.text, header.end) if header.level else None
        if plain and not _tells_outcome(plain[plain.lastindex or 0]):
            header.fields["logger"], header.end = plain.span(plain.lastindex or 0), plain.end()
        at = header.end
        passed: list[Span] = []
        while True:
            if logger := "logger" not in header.fields and _LOGGER.match(self.text, at):
                span, at = logger.span("logger"), logger.end()
                at += self.text[at : at + 1] == "]"
            elif not (found := _FIELD.match(self.text, at)):
                return
            elif (word := found["field"]) == INTEGER and not passed[1:]:
                # A number is header only if more of the header follows.
                passed.append(found.span("field"))
                at = found.end()
                continue
            elif word[0] != "[" or _tells_outcome(word) or (passed and not header.level):
                return
            else:
                span, at = found.span("field"), found.end()
            if not self.text[at:].strip(" |:,-"):
                return
            for number in passed:
                self._keep(number)
            if logger:
                header.fields.setdefault("logger", span)
            else:
                self._keep(span)
            header.end, passed = at, []

    def _take(self, pattern: re.Pattern[str]) -> bool:
        if found := pattern.match(self.text, self.header.end):
            named = (name for name, text in found.groupdict().items() if text and text != "-")
            self.header.fields |= {name: found.span(name) for name in named}
            self.header.end = found.end()
            self.header.level = found.groupdict().get("level") or self.header.level
        return bool(found)

    def _keep(self, span: Span) -> None:
        """Name a field by its label, or else by its look."""
        (start, end), fields = span, self.header.fields
        if self.text[start] in "[(":
            inside = self.text[start + 1 : end - 1]
            start, end = end - 1 - len(inside.lstrip()), start + 1 + len(inside.rstrip())
        word = self.text[start:end]
        if word in ("", NUMBER) or "=" in word.partition("[")[0]:
            return
        labelled = _LABELLED.fullmatch(" ".join(word.split()))
        is_thread = " #" in self.shape.actual((start, end))
        if labelled and (":" in word or (re.search(ATOM, labelled["value"]) and not is_thread)):
            fields.setdefault(labelled["label"].casefold(), (end - len(labelled["value"]), end))
        elif word[0] == LONG:
            # `req-38101a0b-...` is a request's id, and `http-nio-8080-exec-1` a thread's name.
            found = _LONG_ID.match(self.shape.actual((start, start + 1)))
            if found or start > span[0]:
                fields.setdefault((found[1] or "id") if found else "thread", (start, start + 1))
        elif word == INTEGER and len(self.shape.actual((start, end))) < 10:  # or it is a time
            fields.setdefault("tid" if "pid" in fields else "pid", (start, end))
        elif start > span[0]:
            fields.setdefault("thread", (start, end))
        elif word not in (INTEGER, PATH) and not re.fullmatch(r"[A-Z]|.*\]", word):
            fields.setdefault("service" if "host" in fields else "host", (start, end))


def _is_sentence_word(word: str) -> bool:
    return word in FILLERS or word in PREPOSITIONS or (word.islower() and word.endswith("ed"))


def _is_prose(before: str, after: str) -> bool:
    """Whether a stamp is only mentioned, as in "backup due at 10:00:00"."""
    if not before.strip(" ["):
        return False
    words = re.findall(r"[^\s|\[\]]+", before)
    if not after.strip(" ].") or any(map(_is_sentence_word, words)):
        return True
    plain = sum(word.isalpha() and not word.isupper() for word in words)
    return plain > 2 and not re.search(LEVEL, after[:20])


def _tells_outcome(bracketed: str) -> bool:
    """As `[FAILED]`, `[done]` and `[status=ok]` do."""
    inside = bracketed.strip("[] ")
    keys = re.findall(r"([\w.-]+)(?:=|: )", inside)
    if any(map(OUTCOME_KEY.fullmatch, keys)):
        return True
    if inside.endswith("ing"):  # as often a service: [billing]
        return bool(re.match("pend|runn|start|stopp|wait|retry|miss|fail", inside))
    is_shouted = bracketed[0] == "[" and bool(re.fullmatch("[A-Z_ ]{3,}", inside))
    return inside[:1].isalpha() and (tells(inside) or is_shouted)
