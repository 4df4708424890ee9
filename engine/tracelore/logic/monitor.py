"""Gives verdicts on many interleaved cases while their steps arrive.

The states of all the automata are numbered in one range, so a case's whole memory is a short
string with one character for each spec, and a step of every automaton is one `translate` call.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import TooManyStates
from tracelore.logic.options import MonitorOptions
from tracelore.model.log import State
from tracelore.model.spec import Spec
from tracelore_grammar.formula import Formula, conjunction
from tracelore_grammar.names import write_state
from tracelore_grammar.source import InputError

TABLE_ENTRIES_KEPT = 1 << 22
NAMES_KEPT = 10_000

_VERDICTS = list(Verdict)
_UNREPORTED = len(_VERDICTS)

# `bytes` where the numbers fit, since it translates several times faster, and otherwise `str`.
Packed = Any


class SpecReport(NamedTuple):
    case: str
    step: int
    spec: int
    """An index into `Monitor.specs`."""
    verdict: Verdict


class ClassReport(NamedTuple):
    case: str
    step: int
    possible: tuple[str, ...]
    """The classes whose specs some continuation would still satisfy."""
    matching: tuple[str, ...]
    """The classes whose specs hold if the case ends here."""


Report = SpecReport | ClassReport


class Monitor:
    """Specs without a class get verdicts. Those with one say which classes are still possible."""

    def __init__(self, specs: Iterable[Spec], options: MonitorOptions | None = None) -> None:
        self._options = options = options or MonitorOptions()
        by_class: dict[str | None, list[Spec]] = {}
        for spec in specs:
            by_class.setdefault(spec.class_name, []).append(spec)
        self.specs = tuple(by_class.pop(None, ()))
        self.classes = tuple(map(str, by_class))
        self.seen: set[str] = set()
        """The specs' propositions that have occurred, and the first few thousand others."""
        self._automata = [self._translate(spec.formula, spec) for spec in self.specs] + [
            self._translate(conjunction(spec.formula for spec in group), group[0])
            for group in by_class.values()
        ]
        *self._bases, self._size = accumulate(map(len, self._automata), initial=0)
        self._names = [frozenset(dfa.propositions) for dfa in self._automata]
        self._mentioned = frozenset[str]().union(*self._names)
        verdicts = [dfa.verdict(state) for dfa in self._automata for state in range(len(dfa))]
        self._verdict_of = self._table([_VERDICTS.index(verdict) for verdict in verdicts])
        self._reportable = self._table(list(self._reportable_codes()))
        self._silence = self._pack([_UNREPORTED] * len(self._automata))
        self._start = self._pack(self._bases)
        self._tables: dict[State, tuple[Packed, bool]] = {}
        self._segment = lru_cache(maxsize=1 << 14)(self._successors)
        self._cases: dict[str, list[Any]] = {}
        """For each open case, its states, its step, and what has been reported of it."""
        self._closed = [Counter[Verdict]() for _ in self._automata]

    def observe(self, state: str | Iterable[str], case: str = "") -> list[Report]:
        """Take one step, where a string is the state in which only it holds."""
        return list(self.run([(case, frozenset([state] if isinstance(state, str) else state))]))

    def run(self, steps: Iterable[tuple[str, State]]) -> Iterator[Report]:
        """Take each case's steps as they come, and report what becomes known."""
        cases, tables, reportable = self._cases, self._tables, self._reportable
        for case, state in steps:
            table, ends = tables.get(state) or self._prepare(state)
            record = cases.get(case) or cases.setdefault(case, [self._start, 0, self._silence])
            record[0] = states = record[0].translate(table)
            record[1] += 1
            if ends:
                yield from self.close(case)
            elif (news := states.translate(reportable)) != record[2]:
                yield from self._report(case, news)

    def close(self, case: str) -> Iterator[Report]:
        """End a case, which settles all its verdicts and frees its memory."""
        final = [Verdict.SATISFIED if v.holds else Verdict.VIOLATED for v in self._verdicts(case)]
        reports = self._report(case, self._pack(map(_VERDICTS.index, final)))
        del self._cases[case]
        for tally, verdict in zip(self._closed, final, strict=True):
            tally[verdict] += 1
        return iter(reports)

    def finish(self, *, complete: bool = False) -> Iterator[Report]:
        """Report what is still open when the steps stop; with `complete`, end every case."""
        for case, (states, *_) in list(self._cases.items()):
            if complete:
                yield from self.close(case)
            else:
                yield from self._report(case, states.translate(self._verdict_of))

    def verdicts(self, case: str = "") -> list[Verdict]:
        """Each spec's verdict on an open case."""
        return self._verdicts(case)[: len(self.specs)]

    def tallies(self) -> list[Counter[Verdict]]:
        """For each spec and then each class, how many cases have each verdict."""
        tallies = [tally.copy() for tally in self._closed]
        rows = (
            self._unpack(record[0].translate(self._verdict_of)) for record in self._cases.values()
        )
        for tally, column in zip(tallies, zip(*rows, strict=True), strict=False):
            tally.update({_VERDICTS[code]: count for code, count in Counter(column).items()})
        return tallies

    def _translate(self, formula: Formula, spec: Spec) -> Dfa:
        options = self._options
        try:
            return to_dfa(formula, one_event=options.one_event, max_states=options.max_states)
        except TooManyStates as error:
            raise TooManyStates.at(spec.place, str(error)) from None

    def _reportable_codes(self) -> Iterator[int]:
        for index, dfa in enumerate(self._automata):
            for verdict in map(dfa.verdict, range(len(dfa))):
                certain = (
                    verdict.certain if index < len(self.specs) else verdict is Verdict.VIOLATED
                )
                yield _VERDICTS.index(verdict) if certain or self._options.changes else _UNREPORTED

    def _report(self, case: str, news: Packed) -> list[Report]:
        record = self._cases[case]
        _, step, told = record
        record[2], count = news, len(self.specs)
        codes = zip(range(count), self._unpack(told), self._unpack(news), strict=False)
        reports: list[Report] = [
            SpecReport(case, step, spec, _VERDICTS[new])
            for spec, old, new in codes
            if old != new != _UNREPORTED
        ]
        if news[count:] != told[count:]:
            verdicts = [
                own if code == _UNREPORTED else _VERDICTS[code]
                for own, code in zip(self._verdicts(case), self._unpack(news), strict=True)
            ]
            reports.append(self._class_report(case, step, verdicts))
        return reports

    def _class_report(self, case: str, step: int, verdicts: list[Verdict]) -> ClassReport:
        pairs = list(zip(self.classes, verdicts[len(self.specs) :], strict=True))
        possible = tuple(name for name, verdict in pairs if verdict is not Verdict.VIOLATED)
        return ClassReport(case, step, possible, tuple(n for n, verdict in pairs if verdict.holds))

    def _verdicts(self, case: str) -> list[Verdict]:
        states = self._cases[case][0] if case in self._cases else self._start
        return [_VERDICTS[code] for code in self._unpack(states.translate(self._verdict_of))]

    def _prepare(self, state: State) -> tuple[Packed, bool]:
        """The table that steps every automaton on this state, and whether it ends its case."""
        if self._options.one_event and len(state) > 1:
            raise InputError.because(f"{write_state(state)} is several events; drop --one-event")
        self.seen |= state if len(self.seen) < NAMES_KEPT else state & self._mentioned
        if len(self._tables) * max(self._size, 256) > TABLE_ENTRIES_KEPT:
            self._tables.clear()
        segments = [self._segment(index, state & names) for index, names in enumerate(self._names)]
        table = self._start[:0].join(segments).ljust(256)
        self._tables[state] = table, not state.isdisjoint(self._options.end)
        return self._tables[state]

    def _successors(self, index: int, letter: State) -> Packed:
        dfa, base = self._automata[index], self._bases[index]
        return self._pack(base + dfa.step(state, letter) for state in range(len(dfa)))

    def _table(self, numbers: Sequence[int]) -> Packed:
        return self._pack(numbers).ljust(256)

    def _pack(self, numbers: Iterable[int]) -> Packed:
        return bytes(numbers) if self._size <= 256 else "".join(map(chr, numbers))

    def _unpack(self, packed: Packed) -> Iterable[int]:
        return packed if isinstance(packed, bytes) else map(ord, packed)
