"""Traces as blocks of machine words, laid out as `tracelore.logic.words` describes.

Short traces of equal weight share a word. A long one takes whole words, its end in the first.
Blocks start small and the commonest traces come first, so that a false rule is refuted early.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.words import WORD, Layout, Words, with_bits
from tracelore.model.log import offsets_of, ranges

Ints = NDArray[np.int64]
Occurrences = Callable[[Ints], tuple[Ints, Ints]]
"""Given steps, each proposition that holds at one of them: its index in `steps`, and its id."""

FIRST_BLOCK_WORDS = 16
"""Enough to refute most instances. Each block is three times the last, up to `BLOCK_WORDS`."""
BLOCK_WORDS = 1024


@dataclass(frozen=True, eq=False)
class Block:
    table: Words
    """A row for each proposition that occurs here, after one of zeros for all others."""
    row_of: Ints
    """By proposition id. Ids past its end take its last entry, which is zero."""
    layout: Layout
    weights: Ints
    """For each word, how often its traces occur."""
    starts: Ints | None
    """The first word of each trace, if the traces are long ones."""

    @cached_property
    def words_with(self) -> Ints:
        """For each row of the table, in how many words its proposition occurs."""
        return np.asarray(np.count_nonzero(self.table, axis=1), np.int64)

    def only_with(self, row: int) -> Block:
        """The words of short traces with this row's proposition."""
        words = np.flatnonzero(self.table[row])
        table = self.table.take(words, axis=1)
        return Block(table, self.row_of, self.layout.take(words), self.weights[words], None)


def pack(lengths: Ints, weights: Ints, occurrences: Occurrences) -> list[Block]:
    """Steps are numbered through the traces in turn."""
    starts = offsets_of(lengths)
    blocks = []
    for long, place in ((False, _place_short), (True, _place_long)):
        traces = np.flatnonzero((lengths >= WORD) == long)
        if not len(traces):
            continue
        positions = place(lengths[traces], weights[traces])
        order = np.argsort(positions)
        traces, positions = traces[order], positions[order]
        for start, end in pairwise(_cuts(positions // WORD)):
            chosen = traces[start:end]
            sizes, lowest = lengths[chosen], positions[start:end] - positions[start]
            steps = -ranges(1 - starts[chosen + 1], sizes)
            blocks.append(_block(sizes, lowest, weights[chosen], occurrences(steps)))
    return blocks


def _place_short(lengths: Ints, weights: Ints) -> Ints:
    order = np.lexsort((lengths, weights))
    _, alike = np.unique(weights[order] * WORD + lengths[order], return_counts=True)
    rank = ranges(np.zeros_like(alike), alike)
    width = lengths[order] + 1
    slot = rank % (WORD // width)
    word = np.cumsum(slot == 0) - 1
    new_word = np.argsort(_heaviest_first(weights[order][slot == 0]))
    positions = np.empty_like(lengths)
    positions[order] = new_word[word] * WORD + slot * width
    return positions


def _place_long(lengths: Ints, weights: Ints) -> Ints:
    order = _heaviest_first(weights)
    positions = np.empty_like(lengths)
    positions[order] = offsets_of(lengths[order] // WORD + 1)[:-1] * WORD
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


def _block(lengths: Ints, lowest: Ints, weights: Ints, found: tuple[Ints, Ints]) -> Block:
    bits = ranges(lowest, lengths)
    size = (int(bits[-1]) + 1) // WORD + 1
    where, ids = found
    occurs = np.bincount(ids, minlength=1) > 0
    row_of = np.append(np.cumsum(occurs) * occurs, 0)
    rows = int(row_of.max()) + 1
    table = with_bits(rows * size, row_of[ids] * (size * WORD) + bits[where]).reshape(rows, size)
    owner = np.searchsorted(lowest, np.arange(size) * WORD, side="right") - 1
    starts = lowest // WORD if lengths[0] >= WORD else None
    return Block(table, row_of, Layout(with_bits(size, bits)), weights[owner], starts)
