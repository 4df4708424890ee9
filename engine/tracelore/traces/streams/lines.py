"""The format that only streams have: a case, a colon, and its next steps.

order-7: place(amount=40) 2s {paid, packed}
order-8: Send Fine
"""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence
from itertools import repeat
from typing import Literal

from tracelore.model.arrivals import Arrivals
from tracelore.model.attribute import Attribute, tidy
from tracelore.model.log import State
from tracelore_grammar.names import split_atom
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place
from tracelore_grammar.syntax import Run, TraceLine
from tracelore_grammar.tokens import STRING

# Some 20 MB of cases and texts that need no parsing when they come again.
TEXTS_KEPT = 1 << 17
# The objects of so many lines stay in the processor's cache until the monitor has taken them.
LINES_AT_ONCE = 2048

_CASE = re.compile(rf'\s*+((?>{STRING})\s*|[^{{"#]+?):(?:\s|(?=\{{))')
# A word that ends in a value, as in `reply(id=7)`. Lines that differ only there are parsed once.
_WITH_VALUES = re.compile(r"(\w+)\((\w+=[\w.-]+(?:, ?\w+=[\w.-]+)*)\)\s*")

Steps = list[tuple[int, Run]]
"""Each with the nanoseconds that pass before it."""


class LineReader:
    def __init__(
        self, source: str, format: Literal["lore", "events"] | None, names: Collection[str]
    ) -> None:
        """`names` are those that the specs use. If some have spaces, a bare line is one event."""
        self.source, self._format = source, format
        self._spaced = not format and any(" " in split_atom(name)[0] for name in names)
        self._known: dict[str, State] = {}
        self._known_cases: set[str] = set()
        self._lines = 0
        self.elapsed: dict[str, int] | None = None
        """Set it to a dict to keep each case's time."""
        self.has_durations = False

    def read(self, chunk: bytes) -> Iterator[Arrivals]:
        texts = self._decoded(chunk).removesuffix("\n").split("\n")
        for start in range(0, len(texts), LINES_AT_ONCE):
            if len(self._known) + len(self._known_cases) > TEXTS_KEPT:
                self._known, self._known_cases = {}, set()
            piece = texts[start : start + LINES_AT_ONCE]
            lines = range(self._lines + 1, self._lines + 1 + len(piece))
            self._lines += len(piece)
            known = self._all_known(piece, lines)
            yield from [known] if known else self._parsed(piece, lines)

    def _all_known(self, texts: list[str], lines: range) -> Arrivals | None:
        """Most lines repeat a case and a text that have been read before."""
        cases, _, written = zip(*map(str.rpartition, texts, repeat(": ")), strict=True)
        if not self._known_cases.issuperset(cases):
            return None
        try:
            states = list(map(self._known.__getitem__, written))
        except KeyError:
            return None
        return self._arrivals(cases, states, lines, {}, {})

    def _parsed(self, texts: list[str], numbers: range) -> Iterator[Arrivals]:
        known, known_cases = self._known, self._known_cases
        cases: list[str] = []
        states: list[State] = []
        lines: list[int] = []
        gaps: dict[int, int] = {}
        cells: dict[str, dict[int, list[str]]] = {}
        for line, whole in zip(numbers, texts, strict=True):
            case, _, text = whole.rpartition(": ")
            if (state := known.get(text)) is not None and case in known_cases:
                cases.append(case)
                states.append(state)
                lines.append(line)
                continue
            try:
                case, steps = self._parse(whole, line)
            except InputError:
                yield self._arrivals(cases, states, lines, gaps, cells)
                raise
            for gap, run in steps:
                for row in range(len(states), len(states) + run.times) if run.attributes else ():
                    for name, value in run.attributes:
                        cells.setdefault(name, {}).setdefault(row, []).append(value)
                if gap:
                    gaps[len(states)] = gap
                cases += [case] * run.times
                states += [run.state] * run.times
                lines += [line] * run.times
            if len(states) > LINES_AT_ONCE:  # as after `tick*1000000`
                yield self._arrivals(cases, states, lines, gaps, cells)
                cases, states, lines, gaps, cells = [], [], [], {}, {}
        yield self._arrivals(cases, states, lines, gaps, cells)

    def _arrivals(
        self,
        cases: Sequence[str],
        states: list[State],
        lines: Sequence[int],
        gaps: dict[int, int],
        cells: dict[str, dict[int, list[str]]],
    ) -> Arrivals:
        rows = range(len(states))
        return Arrivals(
            cases,
            states,
            lines,
            self._times(cases, gaps),
            {name: Attribute.of_lists(own.get(r, "") for r in rows) for name, own in cells.items()},
            own_clocks=True,
            has_all_attributes=self._format == "events",
            source=self.source,
        )

    def _decoded(self, chunk: bytes) -> str:
        try:
            return chunk.decode("utf-8" if self._lines else "utf-8-sig")
        except UnicodeDecodeError as error:
            place = Place(self.source, self._lines + 1 + chunk.count(b"\n", 0, error.start))
            raise InputError.at(place, "this is not UTF-8 text; convert it with iconv") from None

    def _times(self, cases: Sequence[str], gaps: dict[int, int]) -> list[int] | None:
        if (elapsed := self.elapsed) is None:
            return None
        times = []
        for row, case in enumerate(cases):
            if row in gaps:
                elapsed[case] = elapsed.get(case, 0) + gaps[row]
            times.append(elapsed.get(case, 0))
        return times

    def _parse(self, whole: str, line: int) -> tuple[str, Steps]:
        case, text = "", whole
        if found := _CASE.match(whole):
            case, text = found[1].rstrip().strip('"'), whole[found.end() :]
        if case == whole.rpartition(": ")[0]:
            self._known_cases.add(case)
        if (state := self._known.get(text)) is not None:
            return case, [(0, Run(state, 1))]
        try:
            steps = self._steps(text)
        except InputError as error:
            raise InputError.at(Place(self.source, line), str(error)) from None
        if len(steps) == 1 and steps[0] == (0, Run(steps[0][1].state, 1)):
            self._known[text] = steps[0][1].state
        return case, steps

    def _steps(self, text: str) -> Steps:
        is_bare = not text.lstrip().startswith(("{", '"', "#"))
        if self._format == "events" or (self._spaced and is_bare):
            return [(0, Run(frozenset([tidy(text)]), 1))] if text.strip() else []
        if text.lstrip()[:1] in ("", "#"):
            return []
        if (found := _WITH_VALUES.fullmatch(text)) and (state := self._known.get(found[1])):
            pairs = (pair.strip().partition("=") for pair in found[2].split(","))
            return [(0, Run(state, 1, tuple((name, value) for name, _, value in pairs)))]
        # A first step lets the line begin with the time since the case's last one.
        document = parse_document(f"+ case: {{}} {text}")
        if document.problems:
            remedy = "(--format events takes any line as one event, and --format log as a message)"
            raise InputError.because(f"{document.problems[0].message} {remedy}")
        trace = document.statements(TraceLine)[0][1]
        if found:
            self._known[found[1]] = trace.runs[1].state
        self.has_durations |= trace.gaps is not None
        return list(zip(trace.gaps or [0] * len(trace.runs), trace.runs, strict=True))[1:]
