"""Some of the examples, packed into 64-bit words for the search.

Searching on a few traces is far cheaper than on all, and what is refuted on some is refuted on
all. A formula that fits the sample and fails elsewhere brings its counterexamples in.
"""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.learning.examples import Examples, Indices
from tracelore.learning.search.programs import Matrix
from tracelore.logic.bits import apply
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.words import WORD, Layout, Words, to_integer
from tracelore.model.log import offsets_of, ranges
from tracelore_grammar.formula import Formula, Op

# Enough words to make most fits on the sample true ones. Under noise a sample must hold more
# mistakes than the whole budget before it refutes anything.
_FIRST_WORDS = 48
_FIRST_NOISY_WORDS = 256
_REMEMBERED_WORDS = 1 << 22  # 32 MB


class Objective(NamedTuple):
    """What one mistake of each kind costs. Both are below 2**32."""

    missed_positive: int
    accepted_negative: int


ERRORS = Objective(1, 1)
MISSES = Objective(1, 0)
ACCEPTS = Objective(0, 1)


@dataclass(frozen=True, eq=False)
class SampleWords:
    """What the sieve knows of each word."""

    layout: Layout
    whole: Layout
    """The same, unless there are keys: then each trace's slices are joined across their guards."""
    positives: Words
    """The first state of each positive trace."""
    negatives: Words
    weight: Words
    """Each trace in the word stands for two to this power of them."""

    def __getitem__(self, rows: slice) -> SampleWords:
        parts = self.positives[rows], self.negatives[rows], self.weight[rows]
        layout = self.layout.take(rows)
        return SampleWords(layout, self.whole.take(rows) if self.is_sliced else layout, *parts)

    @property
    def is_sliced(self) -> bool:
        return self.whole is not self.layout

    def in_every_slice(self, x: Matrix) -> Matrix:
        """At each trace's first state, whether x holds at the start of all its slices."""
        if not self.is_sliced:
            return x
        return self.whole.apply(Op.ALWAYS, (x.T | ~self.layout.first) & self.whole.mask).T

    @cached_property
    def cuts(self) -> Indices:
        """Where each run of words begins that holds whole traces, and where the last ends."""
        every, continues = np.arange(len(self.weight) + 1), self.whole.continues
        return every if continues is None else every[np.append(~continues, True)]

    @cached_property
    def longest_run(self) -> int:
        return int(np.diff(self.cuts).max())

    def head(self, count: int) -> SampleWords:
        """The first words, which hold the short traces, up to the end of a trace."""
        if count not in self._heads:
            self._heads[count] = self[: self.cuts.take(self.cuts.searchsorted(count), mode="clip")]
        return self._heads[count]

    @cached_property
    def _heads(self) -> dict[int, SampleWords]:
        return {}

    @cached_property
    def stages(self) -> list[tuple[slice, SampleWords]]:
        """Ever longer parts, so that numpy can drop most candidates early."""
        cuts = sorted({*self.cuts[:9:8].tolist(), *self.cuts[2:3].tolist(), len(self.weight)})
        return [(slice(a, b), self[a:b]) for a, b in pairwise(cuts)]

    @cached_property
    def table(self) -> Matrix:
        """A row for each word, in the order in which the kernel unpacks it."""
        layout, whole, runs = self.layout, self.whole, np.diff(self.cuts)
        parts = layout.mask, layout.last, layout.first, self.positives, self.negatives, self.weight
        return np.column_stack(
            [*parts, runs.repeat(runs).astype(np.uint64), whole.mask, whole.last]
        )


class Sample:
    def __init__(
        self, examples: Examples, members: Indices, *, weighted: bool, counts: Indices | None = None
    ) -> None:
        """Repeats of a trace matter only under an error budget, and count only if `weighted`."""
        self.examples, self.weighted = examples, weighted
        self.members = _short_and_alternating(examples, members)
        counts = (examples.counts if counts is None else counts)[self.members]
        counts = counts if weighted else np.ones_like(counts)
        # A trace that occurs six times is placed twice: in a word of weight 4 and one of weight 2.
        powers = np.arange(int(counts.max()).bit_length())[::-1]
        group, member = np.nonzero((counts >> powers[:, None]) & 1)
        placed = self.members[member]
        lengths, (slices, sizes) = examples.lengths[placed], examples.slices(placed)
        self._log = examples.log.select(slices)
        lowest, weight = _pack(lengths.tolist(), powers[group].tolist())
        self.width = len(weight)
        # An example runs down from its first state, with a guard after each slice.
        first = lowest + lengths - 1
        tops = np.repeat(first + offsets_of(lengths + 1)[:-1], sizes) - np.arange(len(slices))
        self._bit_of_step = tops.repeat(self._log.lengths) - np.arange(len(self._log.steps))
        self.mask = self._bits(self._bit_of_step)
        self.last, self._first = self.mask & ~(self.mask << 1), self.mask & ~(self.mask >> 1)
        self._span = self._bits(ranges(lowest, lengths)) if examples.is_sliced else self.mask
        positive = examples.positive[placed]
        starts = self._bits(first[positive]), self._bits(first[~positive])
        self.hopeful = self._bits(ranges(lowest[positive], lengths[positive])) & self.mask
        """True throughout each positive trace and nowhere else: no formula does better."""
        mask, span, positives, negatives = self.matrix([self.mask, self._span, *starts]).T.copy()
        layout = Layout(mask)
        whole = Layout(span) if examples.is_sliced else layout
        self.words = SampleWords(layout, whole, positives, negatives, weight)
        self._starts = [
            (power, starts[0] & bits, starts[1] & bits)
            for index, power in enumerate(powers.tolist())
            for bits in [self._bits(first[group == index])]
        ]
        self._values: dict[Formula, int] = {}

    @classmethod
    def first(cls, examples: Examples, *, weighted: bool) -> Sample:
        return cls(examples, cls.first_members(examples, weighted=weighted), weighted=weighted)

    @staticmethod
    def first_members(examples: Examples, *, weighted: bool) -> Indices:
        """All examples if they are few; else the shortest and an even spread of the others."""
        room = WORD * (_FIRST_NOISY_WORDS if weighted else _FIRST_WORDS)
        bits = examples.lengths + 1
        everything = np.arange(len(examples))
        if bits.sum() <= 2 * room:
            return everything
        shortest = _short_and_alternating(examples, everything)
        count = max(2, int(np.searchsorted(np.cumsum(bits[shortest]), room // 2)))
        spread = _spread(shortest[count:], int(room / 2 / bits.mean()))
        return np.concatenate([shortest[:count], spread])

    @property
    def is_complete(self) -> bool:
        return len(self.members) == len(self.examples)

    @property
    def setup_work(self) -> float:
        """Roughly the nanoseconds that it and a new bank over it take to build."""
        return 3e5 + (len(self._log.propositions) + 8) * (2e4 + 200 * self.width)

    def refined(self, wrong: Indices) -> Sample:
        """With some of these counterexamples. It grows by a share, so refinements are few."""
        fresh = _short_and_alternating(
            self.examples, wrong[~self.examples.among(self.members)[wrong]]
        )
        wanted = len(self.members) if self.weighted else max(2, len(self.members) // 8)
        members = np.concatenate([self.members, fresh[:wanted]])
        return Sample(self.examples, members, weighted=self.weighted)

    def doubled(self, wrong: Indices) -> Sample:
        """With counterexamples and others besides, for a formula that merely fits by chance."""
        count = len(self.members) // 2 + 1
        others = np.flatnonzero(~self.examples.among(self.members))
        taken = self.examples.among(self.members, _spread(wrong, count), _spread(others, count))
        return Sample(self.examples, np.flatnonzero(taken), weighted=self.weighted)

    def value(self, formula: Formula) -> int:
        """The formula's bit vector. Values are kept, since edits of a formula share most."""
        values = self._values
        if len(values) * (self.width + 32) > _REMEMBERED_WORDS:
            values.clear()
        stack = [formula]
        while stack:
            node = stack[-1]
            if node in values:
                stack.pop()
            elif node.bound:
                values[node] = self._bits(self._bit_of_step[self._evaluator.steps(node)])
            elif missing := [child for child in node.children if child not in values]:
                stack += missing
            elif node.op is Op.PROP:
                values[node] = self._bits(self._bit_of_step[self._log.holds(node.name)])
            else:
                children = [values[child] for child in node.children]
                values[node] = apply(node.op, children, self.mask, self.last)
        return values[formula]

    def cost(self, formula: Formula, objective: Objective = ERRORS) -> int:
        value = self.verdicts(formula)
        missed = sum((good & ~value).bit_count() << power for power, good, _ in self._starts)
        accepted = sum((bad & value).bit_count() << power for power, _, bad in self._starts)
        return missed * objective.missed_positive + accepted * objective.accepted_negative

    def verdicts(self, formula: Formula) -> int:
        """Equal for two formulas exactly when they accept the same traces of the sample."""
        value, span = self.value(formula), self._span
        if not self.examples.is_sliced:
            return value & self._first
        everywhere = apply(Op.ALWAYS, [(value | ~self._first) & span], span, span & ~(span << 1))
        return everywhere & ~(span >> 1)

    def matrix(self, values: list[int]) -> Matrix:
        data = b"".join(value.to_bytes(self.width * 8, "little") for value in values)
        return np.frombuffer(data, "<u8").reshape(-1, self.width).T.astype(np.uint64, order="C")

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._log)

    def _bits(self, positions: NDArray[np.int64]) -> int:
        flags = np.zeros(self.width * WORD, np.bool_)
        flags[positions] = True
        return to_integer(flags)


def _short_and_alternating(examples: Examples, members: Indices) -> Indices:
    """Short traces of both labels first, so that the first word alone refutes most formulas."""
    ordered = members[np.argsort(examples.lengths[members], kind="stable")]
    positive = examples.positive[ordered]
    rank = np.where(positive, np.cumsum(positive), np.cumsum(~positive))
    return ordered[np.argsort(rank, kind="stable")]


def _spread(items: Indices, count: int) -> Indices:
    # An odd stride, since the labels alternate.
    return items[:: len(items) // max(1, count) | 1]


def _pack(lengths: list[int], weights: list[int]) -> tuple[NDArray[np.int64], Words]:
    """Each trace's lowest bit, and each word's weight. Only a long trace crosses words."""
    lowest: list[int] = []
    word_weights: list[int] = []
    free = 0
    for length, weight in zip(lengths, weights, strict=True):
        if free + length >= len(word_weights) * WORD or weight != word_weights[-1]:
            free = len(word_weights) * WORD
            word_weights += [weight] * (length // WORD + 1)
        lowest.append(free)
        free += length + 1
    return np.array(lowest), np.array(word_weights, np.uint64)
