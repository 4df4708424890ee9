"""Many automata that step together.

The states of all of them are numbered in one range, so a case's whole memory is a short string
with one character for each automaton, and a step of them all is one `translate` call.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate
from typing import Any

from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.model.log import State

# Some 4 to 16 MB of tables; a stream with more distinct states than that makes them again.
TABLE_ENTRIES_KEPT = 1 << 22
_SEGMENTS_KEPT = 1 << 14
_BYTE = 256

VERDICTS = list(Verdict)
CODE = {verdict: code for code, verdict in enumerate(VERDICTS)}
SILENT = len(VERDICTS)
"""In place of a verdict's code: there is nothing to report."""

# `bytes` where the numbers fit, since it translates several times faster, and otherwise `str`.
Packed = Any


class Automata:
    """None stands for a formula that is followed elsewhere, and keeps the verdict it is set."""

    def __init__(self, dfas: Sequence[Dfa | None]) -> None:
        self._dfas = dfas
        self.verdicts = [
            VERDICTS if dfa is None else list(map(dfa.verdict, range(len(dfa)))) for dfa in dfas
        ]
        """For each automaton, each state's."""
        *self._bases, self._size = accumulate(map(len, self.verdicts), initial=0)
        self._names = [frozenset(dfa.propositions if dfa else ()) for dfa in dfas]
        self._segment = lru_cache(_SEGMENTS_KEPT)(self._successors)
        self._unsettled = [CODE[Verdict.TRUE_SO_FAR] * (dfa is None) for dfa in dfas]
        self.start = self.pack(map(sum, zip(self._bases, self._unsettled, strict=True)))
        self.codes = self.table(CODE[verdict] for own in self.verdicts for verdict in own)
        """Translates states into the codes of their verdicts."""
        self.steps: dict[Any, Packed] = {}
        """The tables that `stepping` has made, which a hot loop may look up by state."""

    def stepping(self, state: State, only: frozenset[int] | None = None) -> Packed:
        """The table that steps every automaton on this state, or `only` some."""
        name = state if only is None else (state, only)
        if name not in self.steps:
            if len(self.steps) * max(self._size, _BYTE) > TABLE_ENTRIES_KEPT:
                self.steps.clear()
            segments = [
                self._segment(index, state & names if only is None or index in only else None)
                for index, names in enumerate(self._names)
            ]
            self.steps[name] = self.start[:0].join(segments).ljust(_BYTE)
        return self.steps[name]

    def with_verdict(self, states: Packed, index: int, verdict: Verdict) -> Packed:
        own = self.pack([self._bases[index] + CODE[verdict]])
        return states[:index] + own + states[index + 1 :]

    def are_as_new(self, states: Packed) -> bool:
        """Whether any further steps would lead where they do from the start."""
        return bool(states.translate(self._as_new) == self.start)

    def table(self, numbers: Iterable[int]) -> Packed:
        """Translates each state, in the order of `verdicts`, into its number."""
        return self.pack(numbers).ljust(_BYTE)

    def pack(self, numbers: Iterable[int]) -> Packed:
        return bytes(numbers) if self._size <= _BYTE else "".join(map(chr, numbers))

    def unpack(self, packed: Packed) -> Iterable[int]:
        return packed if isinstance(packed, bytes) else map(ord, packed)

    @cached_property
    def _as_new(self) -> Packed:
        return self.table(
            base + (0 if dfa and dfa.roots[state] == dfa.roots[0] else state)
            for dfa, base, own in zip(self._dfas, self._bases, self.verdicts, strict=True)
            for state in range(len(own))
        )

    def _successors(self, index: int, letter: State | None) -> Packed:
        dfa, base = self._dfas[index], self._bases[index]
        states = range(len(self.verdicts[index]))
        if dfa is None or letter is None:
            return self.pack(base + state for state in states)
        return self.pack(base + dfa.step(state, letter) for state in states)
