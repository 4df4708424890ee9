"""Traces as blocks of machine words, laid out as `tracelore.logic.bits` describes.

Short traces of equal weight share a word. A long one takes whole words, its end in the first.
Blocks start small and the commonest traces come first, so that a false rule is refuted early.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.model.log import offsets_of, ranges

Ints = NDArray[np.int64]
Words = NDArray[np.uint64]
Occurrences = Callable[[Ints], tuple[Ints, Ints]]
"""Given steps, each proposition that holds at one of them: its index in `steps`, and its id."""

STATES_PER_WORD = 63
FIRST_BLOCK_WORDS = 16
BLOCK_WORDS = 1024


@dataclass(frozen=True, eq=False)
class Block:
    table: Words
    """A row for each proposition that occurs here, after one of zeros for all others."""
    row_of: Ints
    """By proposition id. Ids past its end take its last entry, which is zero."""
    mask: Words
    first: Words
    last: Words
    weights: Ints
    """For each word, how often its traces occur."""
    continues: NDArray[np.bool_] | None
    """Which words go on with the trace of the word before; `None` if no trace is that long."""
    traces: Ints
    lengths: Ints
    positions: Ints
    """Where each trace's last state is, counted in states from the first word's lowest bit."""

    @cached_property
    def words_with(self) -> Ints:
        """For each row of the table, in how many words its proposition occurs."""
        return np.asarray(np.count_nonzero(self.table, axis=1), np.int64)

    def only_with(self, row: int) -> Block:
        """The words of short traces with this row's proposition, to count but not to locate."""
        words = np.flatnonzero(self.table[row])
        return replace(
            self,
            table=self.table.take(words, axis=1),
            mask=self.mask[words],
            first=self.first[words],
            last=self.last[words],
            weights=self.weights[words],
        )

    def trace_at(self, positions: ArrayLike) -> Ints:
        return np.searchsorted(self.positions, positions, side="right") - 1


def pack(lengths: Ints, weights: Ints, occurrences: Occurrences, backwards: bool) -> list[Block]:
    """Steps are numbered through the traces in turn. `backwards` reverses every trace."""
    starts = offsets_of(lengths)
    blocks = []
    for long, place in ((False, _place_short), (True, _place_long)):
        traces = np.flatnonzero((lengths > STATES_PER_WORD) == long)
        if not len(traces):
            continue
        positions = place(lengths[traces], weights[traces])
        order = np.argsort(positions)
        traces, positions = traces[order], positions[order]
        for start, end in pairwise(_cuts(positions // STATES_PER_WORD)):
            chosen = traces[start:end]
            sizes, lowest = lengths[chosen], positions[start:end] - positions[start]
            bits = ranges(lowest, sizes)
            steps = ranges(starts[chosen], sizes)
            if not backwards:
                steps = np.repeat(starts[chosen] + starts[chosen + 1] - 1, sizes) - steps
            blocks.append(_block(chosen, sizes, lowest, weights[chosen], bits, occurrences(steps)))
    return blocks


def _place_short(lengths: Ints, weights: Ints) -> Ints:
    order = np.lexsort((lengths, weights))
    _, alike = np.unique(weights[order] * 64 + lengths[order], return_counts=True)
    rank = ranges(np.zeros_like(alike), alike)
    width = lengths[order] + 1
    slot = rank % (64 // width)
    word = np.cumsum(slot == 0) - 1
    new_word = np.argsort(_heaviest_first(weights[order][slot == 0]))
    positions = np.empty_like(lengths)
    positions[order] = new_word[word] * STATES_PER_WORD + slot * width
    return positions


def _place_long(lengths: Ints, weights: Ints) -> Ints:
    order = _heaviest_first(weights)
    positions = np.empty_like(lengths)
    positions[order] = offsets_of(-(-lengths[order] // STATES_PER_WORD))[:-1] * STATES_PER_WORD
    return positions


def _heaviest_first(weights: Ints) -> Ints:
    """Equals are scattered, so that any run of blocks is a fair sample."""
    scatter = np.arange(len(weights)) * 0.6180339887498949 % 1
    return np.lexsort((scatter, -np.abs(weights)))


def _cuts(words: Ints) -> Iterator[int]:
    """The traces at which blocks begin, given each trace's first word."""
    cut, size = 0, FIRST_BLOCK_WORDS
    while cut < len(words):
        yield cut
        cut = int(np.searchsorted(words, words[cut] + size))
        size = min(3 * size, BLOCK_WORDS)
    yield cut


def _block(
    traces: Ints, lengths: Ints, lowest: Ints, weights: Ints, bits: Ints, found: tuple[Ints, Ints]
) -> Block:
    size = int(bits[-1]) // STATES_PER_WORD + 1
    where, ids = found
    occurs = np.bincount(ids, minlength=1) > 0
    row_of = np.append(np.cumsum(occurs) * occurs, 0)
    rows = int(row_of.max()) + 1
    table = with_bits(rows * size, row_of[ids] * (size * STATES_PER_WORD) + bits[where])
    last = with_bits(size, lowest)
    owner = np.searchsorted(lowest, np.arange(size) * STATES_PER_WORD, side="right") - 1
    return Block(
        table=table.reshape(rows, size),
        row_of=row_of,
        mask=with_bits(size, bits),
        first=with_bits(size, lowest + lengths - 1),
        last=last,
        weights=weights[owner],
        continues=last == 0 if lengths[0] > STATES_PER_WORD else None,
        traces=traces,
        lengths=lengths,
        positions=lowest,
    )


def with_bits(size: int, positions: Ints) -> Words:
    word = positions // STATES_PER_WORD
    words = np.zeros(size, np.uint64)
    np.add.at(words, word, (1 << (positions - word * STATES_PER_WORD)).view(np.uint64))
    return words


def to_integer(bits: NDArray[np.bool_]) -> int:
    """The first is the lowest bit."""
    return int.from_bytes(np.packbits(bits, bitorder="little").tobytes(), "little")
