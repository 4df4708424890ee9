"""What `--case` and `--event` mean for lines of text."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.packed_text import PackedText
from tracelore.model.regexes import compile_regex
from tracelore.traces.rawlogs.masking import ATOM
from tracelore.traces.rawlogs.shapes import Indices, Shape, Span

_VALUE = rf"(?:[\w@./-]|{ATOM})*(?:\w|{ATOM})"


class CaseRule:
    """A regular expression, or a bare key, which stands for the value after it."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.key = text.rstrip("=:") if re.fullmatch(r"[\w-]+[=:]?", text) else None
        if self.key is None:
            self.regex = compile_regex(text, "case")
        else:
            # After a mere space or colon a plain word may be anything, as in "job failed".
            self.regex = re.compile(
                rf"""\b{self.key}(?:["']?(?:=| = )["']?|": ?"?|:? ["']"""
                rf"""|(?:: ?| )(?=[\w@./-]*(?:\d|{ATOM}))(?!{_VALUE}=))(?P<case>{_VALUE})"""
            )

    def spans(self, shape: Shape) -> list[Span]:
        if self.key is not None:
            return [found.span("case") for found in self.regex.finditer(shape.text)]
        spans = (found.span(_group(found, "case")) for found in self.regex.finditer(shape.example))
        return [shape.span(span) for span in spans if span[0] < span[1]]

    def matches(self, texts: Sequence[str]) -> tuple[Indices, Attribute]:
        """Each case that the regular expression finds, with its row."""
        rows, values, left = self._single_matches(texts)
        found = [
            (row, value)
            for row, text in left
            for match in self.regex.finditer(text)
            if (value := (match[_group(match, "case")] or "").strip())
        ]
        rows = np.append(rows, np.array([row for row, _ in found], np.int64))
        values = Attribute.concatenate([values, Attribute.of([value for _, value in found])])
        return rows[values.present], values.take(values.present)

    def _single_matches(
        self, texts: Sequence[str]
    ) -> tuple[Indices, Attribute, Iterable[tuple[int, str]]]:
        """polars is several times faster, but has no look-around, and gives only one match."""
        regex = self.regex
        if isinstance(texts, PackedText) and (regex.groups <= 1 or "case" in regex.groupindex):
            from polars.exceptions import PolarsError

            with suppress(PolarsError):
                counts = texts.series.str.count_matches(regex.pattern).to_numpy()
                rows, left = np.flatnonzero(counts == 1), np.flatnonzero(counts > 1)
                group = regex.groupindex.get("case", regex.groups)
                values = texts.series.gather(rows).str.extract(regex.pattern, group)
                others = zip(left.tolist(), texts.series.gather(left), strict=True)
                return rows, Attribute.of_series(values), others
        return np.zeros(0, np.int64), Attribute.of([]), enumerate(texts)

    def attributes(self, texts: Sequence[str]) -> dict[str, Attribute]:
        return _attributes([self.regex], list(map(self.regex.search, texts)))

    @property
    def has_attributes(self) -> bool:
        return bool(set(self.regex.groupindex) - {"case"})


def events_by_regex(
    rules: Sequence[str], texts: Sequence[str]
) -> tuple[Attribute, dict[str, Attribute]]:
    """The name that the first matching rule gives each text, and the rules' named groups."""
    names = dict(reversed([_event_rule(rule) for rule in rules]))
    regexes = list(dict.fromkeys(_event_rule(rule)[0] for rule in rules))
    matches = [next(filter(None, (regex.search(t) for regex in regexes)), None) for t in texts]
    events = [(names[m.re] or m[_group(m, "event")] or "").strip() if m else "" for m in matches]
    return Attribute.of(events), _attributes(regexes, matches)


def _event_rule(text: str) -> tuple[re.Pattern[str], str]:
    """`NAME=REGEX`, or a regex whose group `event`, first group or match is the name."""
    named = None if "<event>" in text else re.fullmatch(r"([\w -]+)=(.+)", text, re.S)
    return compile_regex(named[2] if named else text, "event"), named[1] if named else ""


def _attributes(
    regexes: Sequence[re.Pattern[str]], matches: Sequence[re.Match[str] | None]
) -> dict[str, Attribute]:
    names = (n for regex in regexes for n in regex.groupindex if n not in ("case", "event"))
    return {
        name: Attribute.of([(m and m.groupdict().get(name)) or "" for m in matches])
        for name in dict.fromkeys(names)
    }


def _group(found: re.Match[str], name: str) -> int:
    """The group of that name, else the first that matched, else the whole match."""
    if name in found.re.groupindex:
        return found.re.groupindex[name]
    return next((i for i, text in enumerate(found.groups(), 1) if text is not None), 0)
