"""Every small formula, by size, with one formula standing for all that behave alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from tracelore.learning.operators import PLAINEST_FIRST, UNARY, unary_case
from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import Integers, Matrix
from tracelore.learning.search.sample import Sample
from tracelore.logic.normal_form import negation
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, prop
from tracelore_grammar.operators import RECURRING

# With more literals, even the formulas of size 4 are too many to keep.
_MANY_LITERALS = 64
_CHUNK_WORDS = 1 << 15
# Measured over a whole level: building, hashing, comparing and copying.
_NANOSECONDS_PER_WORD = 9
_PEAK_BYTES_PER_WORD = 32

Recipe = tuple[Op, range, range]
"""An operator over each formula of one span with each of another."""


class Bank:
    """Column i of `columns` is the bit vector of `formula(i)`; `levels[k]` spans those of size k.

    Level 0 holds each proposition, for `?` holes. Level 1 starts with `true` and `false`.
    """

    def __init__(self, sample: Sample, operators: frozenset[Op], *, merged: bool = True) -> None:
        """Unless `merged`, formulas that behave alike on the sample are all kept."""
        self.sample, self.operators, self.merged = sample, operators, merged
        unary = {unary_case(op) for op in operators & RECURRING}
        self._needs_no_constants = merged and unary <= operators
        names = [prop(name) for name in sample.examples.names]
        literals = [TRUE, FALSE, *names, *(~name for name in names if Op.NOT in operators)]
        if merged:
            first_with = {sample.value(literal): literal for literal in reversed(literals)}
            literals = [lit for lit in literals if first_with[sample.value(lit)] is lit]
        sides = [side for term in sample.examples.bounded for side in (term, negation(term))]
        self._terms = [
            term
            for term in dict.fromkeys(sides)
            if {node.op for node in term.subformulas() if node.children} <= operators
        ]
        """Those with a bound, until the level of their size is built."""
        self._formulas = dict(enumerate(names + literals))
        self.columns = sample.matrix([sample.value(leaf) for leaf in self._formulas.values()])
        self.levels = [range(len(names)), range(len(names), len(self._formulas))]
        self.true = self.levels[1].start
        self.sizes = np.ones(len(self._formulas), np.int64)
        self._hashes = _hashes(self.columns)
        self._recipes = np.zeros((len(self._formulas), 3), np.int64)

    @property
    def depth(self) -> int:
        return len(self.levels) - 1

    @property
    def largest(self) -> int | None:
        """The size past which no formula behaves in a new way, once that is certain."""
        size = int(self.sizes[-1])
        return size if self.depth > 2 * size and not self._terms else None

    @property
    def least_depth(self) -> int:
        """A term is no context around anything, so the bank must hold each."""
        return max((term.size for term in self._terms), default=1)

    @property
    def is_wide(self) -> bool:
        """Whether there are so many propositions that the bank has to stay shallow."""
        return len(self.levels[1]) > _MANY_LITERALS

    def up_to(self, size: int) -> range:
        return range(self.true, self.levels[size].stop)

    def operands(self, size: int) -> range:
        """A level without the constants, unless `true U _` has to stand in for a missing F."""
        return (
            self.levels[size][2:] if size == 1 and self._needs_no_constants else self.levels[size]
        )

    def formula(self, index: int) -> Formula:
        if index not in self._formulas:
            kind, *children = self._recipes[index].tolist()
            op = steps.OP_OF_KIND[kind]
            self._formulas[index] = Formula(op, *map(self.formula, children[op in UNARY :]))
        return self._formulas[index]

    def growth_work(self) -> float:
        """Roughly the nanoseconds that the next level takes."""
        return self._next_count() * (self.sample.width + 8) * _NANOSECONDS_PER_WORD

    def growth_bytes(self) -> int:
        return (
            (self._next_count() + len(self.sizes)) * (self.sample.width + 4) * _PEAK_BYTES_PER_WORD
        )

    def grow(self) -> Iterator[None]:
        """Add the next level, in short turns. Nothing changes until the last of them."""
        depth, known, width = self.depth, len(self.sizes), self.sample.width
        terms = [term for term in self._terms if term.size == depth + 1]
        total = known + self._next_count() + len(terms)
        columns = np.empty((width, total), np.uint64)
        hashes = np.empty(total, np.uint64)
        recipes = np.empty((total, 3), np.int64)
        columns[:, :known], hashes[:known], recipes[:known] = (
            self.columns,
            self._hashes,
            self._recipes,
        )
        filled = known
        for turn, (op, left, right) in enumerate(self._chunks(), 1):
            kind = steps.kind_of(op)
            s = self.columns[:, left.start : left.stop, None]
            x = self.columns[:, None, right.start : right.stop]
            values = steps.advance(kind, x, s, self.sample.words.layout).reshape(width, -1)
            here = slice(filled, filled := filled + values.shape[1])
            columns[:, here], hashes[here] = values, _hashes(values)
            recipe = recipes[here].reshape(len(left), len(right), 3)
            recipe[..., 0] = kind
            recipe[..., 1] = np.arange(left.start, left.stop)[:, None]
            recipe[..., 2] = np.arange(right.start, right.stop)
            if turn % 64 == 0:
                yield
        if terms:
            columns[:, filled:] = self.sample.matrix([self.sample.value(term) for term in terms])
            hashes[filled:], recipes[filled:] = _hashes(columns[:, filled:]), 0
        new = np.arange(known, total)
        if self.merged:
            new = _unlike_earlier(columns, hashes, new, self.true)
        else:
            new = new[~_swaps_operands(recipes[known:], self.sizes)]
        kept = np.concatenate([np.arange(known), new])
        self.columns, self._hashes, self._recipes = (
            columns.take(kept, 1),
            hashes[kept],
            recipes[kept],
        )
        for index in np.flatnonzero(kept >= filled).tolist():
            self._formulas[index] = terms[kept[index] - filled]
        self._terms = [term for term in self._terms if term not in terms]
        self.sizes = np.concatenate([self.sizes, np.full(len(new), depth + 1)])
        self.levels.append(range(known, len(kept)))

    def _next_count(self) -> int:
        return sum(len(left) * len(right) for _, left, right in self._next_recipes())

    def _next_recipes(self) -> Iterator[Recipe]:
        size = self.depth + 1
        for op in PLAINEST_FIRST:
            if op not in self.operators:
                continue
            if op in UNARY:
                yield op, range(1), self.levels[size - 1]
                continue
            most = (size - 1) // 2 if op in (Op.AND, Op.OR) else size - 2
            for left in range(1, most + 1):
                yield op, self.operands(left), self.operands(size - 1 - left)

    def _chunks(self) -> Iterator[Recipe]:
        """Recipes small enough for numpy's temporaries to stay in the processor's cache."""
        room = _CHUNK_WORDS // self.sample.width + 1
        for op, left, right in self._next_recipes():
            for lefts in pieces(left, room // max(1, len(right))):
                for rights in pieces(right, room):
                    yield op, lefts, rights


def pieces(span: range, length: int) -> Sequence[range]:
    length = max(1, length)
    return [span[start : start + length] for start in range(0, len(span), length)]


def _hashes(columns: Matrix) -> Matrix:
    odd = np.arange(1, 2 * len(columns), 2, dtype=np.uint64)[:, None]
    mixed = columns * (odd * np.uint64(0x9E3779B97F4A7C15))
    mixed ^= mixed >> np.uint64(29)
    mixed *= np.uint64(0xBF58476D1CE4E5B9)
    return np.asarray(mixed.sum(axis=0, dtype=np.uint64))


def _unlike_earlier(columns: Matrix, hashes: Matrix, new: Integers, start: int) -> Integers:
    _, first, group = np.unique(hashes[start:], return_index=True, return_inverse=True)
    twin = first[group[new - start]] + start
    kept = twin == new
    # Equal hashes are only a hint: a proof needs every word compared.
    suspects = np.flatnonzero(~kept)
    ours, theirs = new[suspects], twin[suspects]
    differs = np.zeros(len(suspects), np.bool_)
    rows = _CHUNK_WORDS // (len(suspects) + 1) + 1
    for words in (columns[row : row + rows] for row in range(0, len(columns), rows)):
        differs |= (words.take(ours, 1) != words.take(theirs, 1)).any(axis=0)
    kept[suspects] = differs
    return np.asarray(new[kept])


def _swaps_operands(recipes: Integers, sizes: Integers) -> np.typing.NDArray[np.bool_]:
    kind, left, right = recipes.T
    commutes = np.isin(kind, (steps.AND, steps.OR))
    return np.asarray(commutes & (sizes[left] == sizes[right]) & (left > right))
