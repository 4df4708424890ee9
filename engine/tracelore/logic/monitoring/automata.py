"""Many automata that step together.

In a `Bank`, the states of some dozens are numbered in one range. So a case's whole memory is a
short string with one character for each automaton, and a step of them all is one `translate` call.
`Banks` steps only those that an event can move, so the specs that do not name it cost nothing.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any, NamedTuple

from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.model.log import State

# Some 4 to 16 MB of tables; a stream with more distinct states than that makes them again.
TABLE_ENTRIES_KEPT = 1 << 22
_LEAST_TABLES_KEPT = 256
_SEGMENTS_KEPT = _PLANS_KEPT = 1 << 14
_BYTE = 256

VERDICTS = list(Verdict)
CODE = {verdict: code for code, verdict in enumerate(VERDICTS)}

# `bytes` where the numbers fit, since it translates several times faster, and otherwise `str`.
Packed = Any
States = Any
"""Of all the automata, in the form that they give out."""
Only = frozenset[int] | None
"""The automata that take a step, unless all do."""


class Member(NamedTuple):
    dfa: Dfa | None
    """None stands for a formula that is followed elsewhere, and keeps the verdict it is set."""
    reportable: frozenset[Verdict]

    @property
    def verdicts(self) -> list[Verdict]:
        """Each state's."""
        return VERDICTS if self.dfa is None else list(map(self.dfa.verdict, range(len(self.dfa))))


def automata_of(members: Sequence[Member]) -> Bank | Banks:
    firsts, size = [0], 0
    for index, member in enumerate(members):
        if size and size + len(member.verdicts) > _BYTE:
            firsts.append(index)
            size = 0
        size += len(member.verdicts)
    return Banks(members, firsts) if firsts[1:] else Bank(members)


class Bank:
    def __init__(self, members: Sequence[Member], entries_kept: int = TABLE_ENTRIES_KEPT) -> None:
        self._dfas = [member.dfa for member in members]
        verdicts = [member.verdicts for member in members]
        self._sizes = list(map(len, verdicts))
        *self._bases, self._size = accumulate(self._sizes, initial=0)
        self.names = [frozenset(dfa.propositions if dfa else ()) for dfa in self._dfas]
        self._segment = lru_cache(_SEGMENTS_KEPT)(self._successors)
        unsettled = [CODE[Verdict.TRUE_SO_FAR] * (dfa is None) for dfa in self._dfas]
        self._start = self._pack(map(sum, zip(self._bases, unsettled, strict=True)))
        self._codes = self._table(CODE[verdict] for own in verdicts for verdict in own)
        self.heard = self._table(
            CODE[verdict] if verdict in member.reportable else len(CODE)
            for member, own in zip(members, verdicts, strict=True)
            for verdict in own
        )
        """Translates states into something that changes only when there is news."""
        self._tables: dict[Any, Packed] = {}
        self._tables_kept = max(entries_kept // max(self._size, _BYTE), _LEAST_TABLES_KEPT)

    def start(self) -> States:
        return self._start

    def step(self, old: States, state: State, only: Only = None) -> tuple[States, bool]:
        """The states after it, and whether any reportable verdict came or went."""
        new = old.translate((only is None and self._tables.get(state)) or self.table(state, only))
        return new, new != old and new.translate(self.heard) != old.translate(self.heard)

    def table(self, state: State, only: Only = None) -> Packed:
        """Translates states into their successors."""
        name = state if only is None else (state, only)
        if name not in self._tables:
            if len(self._tables) > self._tables_kept:
                self._tables.clear()
            segments = [
                self._segment(index, state & names if only is None or index in only else None)
                for index, names in enumerate(self.names)
            ]
            self._tables[name] = self._start[:0].join(segments).ljust(_BYTE)
        return self._tables[name]

    def codes(self, states: States) -> bytes:
        """Each automaton's verdict."""
        codes = states.translate(self._codes)
        return codes if isinstance(codes, bytes) else bytes(codes, "ascii")

    def with_verdict(self, old: States, index: int, verdict: Verdict) -> tuple[States, bool]:
        """As `step`, for one that is followed elsewhere."""
        new = old[:index] + self._pack([self._bases[index] + CODE[verdict]]) + old[index + 1 :]
        return new, new != old and new.translate(self.heard) != old.translate(self.heard)

    def are_as_new(self, states: States) -> bool:
        """Whether any further steps would lead where they do from the start."""
        return bool(states.translate(self._as_new) == self._start)

    def _table(self, numbers: Iterable[int]) -> Packed:
        return self._pack(numbers).ljust(_BYTE)

    def _pack(self, numbers: Iterable[int]) -> Packed:
        return bytes(numbers) if self._size <= _BYTE else "".join(map(chr, numbers))

    @cached_property
    def _as_new(self) -> Packed:
        return self._table(
            base + (0 if dfa and dfa.roots[state] == dfa.roots[0] else state)
            for dfa, base, size in zip(self._dfas, self._bases, self._sizes, strict=True)
            for state in range(size)
        )

    def _successors(self, index: int, letter: State | None) -> Packed:
        dfa, base, states = self._dfas[index], self._bases[index], range(self._sizes[index])
        if dfa is None or letter is None:
            return self._pack(base + state for state in states)
        return self._pack(base + dfa.step(state, letter) for state in states)


class Banks:
    """It answers as one `Bank` does, but changes the states that it is given.

    They are a list of each bank's, and then the set of the restless banks: those that even a step
    without their events would move, as it does `X b`.
    """

    def __init__(self, members: Sequence[Member], firsts: list[int]) -> None:
        self._firsts, self._ends = firsts, [*firsts[1:], len(members)]
        self._banks = [
            Bank(members[first:end], TABLE_ENTRIES_KEPT // len(firsts))
            for first, end in zip(firsts, self._ends, strict=True)
        ]
        self._names = [State().union(*bank.names) for bank in self._banks]
        self._naming: dict[str, list[int]] = {}
        for number, names in enumerate(self._names):
            for name in names:
                self._naming.setdefault(name, []).append(number)
        self._quiet = [bank.table(State()) for bank in self._banks]
        self._plan = lru_cache(_PLANS_KEPT)(self._tables_for)
        self._start = [bank.start() for bank in self._banks]
        self._restless = {n for n, own in enumerate(self._start) if self._moves(n, own)}

    def start(self) -> States:
        return [*self._start, self._restless.copy()]

    def step(self, states: States, state: State, only: Only = None) -> tuple[States, bool]:
        tables, restless, is_news = self._plan(state, only), states[-1], False
        if restless and only is None:
            tables = {number: self._quiet[number] for number in restless} | tables
        for number, table in tables.items():
            if (new := (old := states[number]).translate(table)) != old:
                states[number], heard = new, self._banks[number].heard
                is_news = is_news or new.translate(heard) != old.translate(heard)
                (restless.add if self._moves(number, new) else restless.discard)(number)
        return states, is_news

    def codes(self, states: States) -> bytes:
        return b"".join(map(Bank.codes, self._banks, states))

    def with_verdict(self, states: States, index: int, verdict: Verdict) -> tuple[States, bool]:
        number = bisect_right(self._firsts, index) - 1
        bank, own = self._banks[number], index - self._firsts[number]
        states[number], is_news = bank.with_verdict(states[number], own, verdict)
        return states, is_news

    def are_as_new(self, states: States) -> bool:
        return all(map(Bank.are_as_new, self._banks, states))

    def _moves(self, number: int, states: Packed) -> bool:
        return bool(states.translate(self._quiet[number]) != states)

    def _tables_for(self, state: State, only: Only) -> dict[int, Packed]:
        return {
            number: self._banks[number].table(state & self._names[number], own)
            for number, own in self._concerned(state, only)
        }

    def _concerned(self, state: State, only: Only) -> Iterator[tuple[int, Only]]:
        if only is None:
            yield from {n: None for name in state for n in self._naming.get(name, ())}.items()
            return
        for number in {bisect_right(self._firsts, index) - 1 for index in only}:
            first, end = self._firsts[number], self._ends[number]
            yield number, frozenset(index - first for index in only if first <= index < end)
