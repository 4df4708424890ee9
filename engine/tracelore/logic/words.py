"""The bit vectors of `tracelore.logic.bits`, cut into machine words, for many formulas at once.

    word 2                word 1                word 0
    0000 ... 0011 1111    1111 ... 1111 1111    0000 ... 0111 0011
    a trace of 70 states, its last in word 1    two traces and their guards

Bit 0 of a word follows bit 63 of the word before, as in one long integer. Whoever places the
traces keeps a short one within a word, since a carry across words doubles an operator's cost.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.bits import CONTINUES, SETTLES, shift, shift_back, since, until
from tracelore.model.log import ranges
from tracelore_grammar.operators import FUTURE, OPERATORS, PRESENT, Direction, Op

Words = NDArray[np.uint64]
"""The word is the last axis. Any others broadcast."""
Flags = NDArray[np.bool_]

WORD = 64
_ONE, _TOP, _FULL = np.uint64(1), np.uint64(WORD - 1), ~np.uint64(0)


@dataclass(frozen=True, eq=False)
class Layout:
    mask: Words
    """The states. A zero guard bit parts each trace from the next."""

    @classmethod
    def of(cls, lowest: NDArray[np.int64], lengths: NDArray[np.int64], width: int) -> Layout:
        """Each trace has its last state at its `lowest` bit."""
        return cls(with_bits(width, ranges(lowest, lengths)))

    def take(self, words: slice | NDArray[np.intp]) -> Layout:
        """These words must hold whole traces, each with its guard."""
        return Layout(self.mask[words])

    @cached_property
    def first(self) -> Words:
        return self.mask & ~((self.mask >> _ONE) | _from_above(self.mask))

    @cached_property
    def last(self) -> Words:
        return self.mask & ~((self.mask << _ONE) | _from_below(self.mask))

    @cached_property
    def continues(self) -> Flags | None:
        """Which words go on with the trace of the word before; `None` if none does."""
        flags = (self.mask & _from_below(self.mask)).astype(np.bool_)
        return flags if flags.any() else None

    def apply(self, op: Op, a: Words | None = None, b: Words | None = None) -> Words:
        """Any operator of the table, without a bound."""
        row, mask = OPERATORS[op], self.mask
        if row.direction is PRESENT:
            return np.asarray(SETTLES[op](a, b, mask))
        future = row.direction is FUTURE
        edge = (self.last if future else self.first) if row.at_edge else self._nowhere
        if row.recurs:
            kept, goal = CONTINUES[op](a, b, mask), SETTLES[op](a, b, mask)
            return self._carried(kept, goal, edge, row.direction)
        a = self._nowhere if a is None else a
        if self.continues is not None:
            edge = edge | (_from_below(a) if future else _from_above(a))
        return (shift if future else shift_back)(a, mask, edge)

    def _carried(self, a: Words, b: Words, edge: Words, direction: Direction) -> Words:
        future = direction is FUTURE
        alone = until(a, b, edge) if future else since(a, b, edge, self._longest)
        if self.continues is None:
            return alone
        # Among a long trace's words, what reaches each word's far end is an until of its own.
        order = np.s_[..., ::direction]
        entered = self.continues if future else np.roll(self.continues, -1)
        reaches = alone >= _ONE << _TOP if future else (alone & _ONE).astype(np.bool_)
        passes = np.broadcast_to((a == _FULL) & entered, alone.shape)
        arrives = np.empty_like(reaches)
        carries = until(to_integer(passes[order]), to_integer(reaches[order]), 0) << 1
        packed = np.frombuffer(carries.to_bytes(alone.size // 8 + 1, "little"), np.uint8)
        arrives[order] = np.unpackbits(packed, count=alone.size, bitorder="little").reshape(
            alone.shape
        )
        carry: Any = arrives & entered
        return until(a, alone, carry) if future else since(a, alone, carry << _TOP, WORD)

    @cached_property
    def _nowhere(self) -> Words:
        return np.zeros_like(self.mask)

    @cached_property
    def _longest(self) -> int:
        """A power of two that no run of states within one word exceeds."""
        length, runs = 1, self.mask
        while length < WORD and (runs & (runs >> _ONE)).any():
            runs, length = runs & (runs >> np.uint64(length)), 2 * length
        return length


def with_bits(width: int, positions: NDArray[np.int64]) -> Words:
    """So many words, with ones at these positions. No position may repeat."""
    words = np.zeros(width, np.uint64)
    np.add.at(words, positions >> 6, (1 << (positions & WORD - 1)).view(np.uint64))
    return words


def to_integer(bits: Flags) -> int:
    """The first is the lowest bit."""
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")


def _from_below(words: Words) -> Words:
    """As each word's lowest bit, the top bit of the word before."""
    moved = np.zeros_like(words)
    np.right_shift(words[..., :-1], _TOP, out=moved[..., 1:])
    return moved


def _from_above(words: Words) -> Words:
    moved = np.zeros_like(words)
    np.left_shift(words[..., 1:], _TOP, out=moved[..., :-1])
    return moved
