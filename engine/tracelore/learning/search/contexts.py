"""Reaches formulas beyond the bank from the top.

Walk down a formula, always into the larger child, until what is left is in the bank. The walk is
a context such as `G(p | _)`, whose side operands are at most half the formula's size and so are
in the bank too. Operators are monotone, so a context is dead, with all that extends it, if it
misses too many positives with `true` in its hole or accepts too many negatives with `false`.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tracelore.learning.operators import BINARY, UNARY, unary_case
from tracelore.learning.search import programs as steps
from tracelore.learning.search.bank import Bank, pieces
from tracelore.learning.search.programs import Matrix, Programs, appended, joined, kind_of
from tracelore.learning.search.sample import Objective
from tracelore.learning.search.sieve import Columns, Hits, Sieve, program_work
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import DUAL, OPERATORS, PAST_TWIN, RECURRING

Shape = tuple[int, ...]
"""The size of each step's side operand, from the top; 0 for a unary step."""

MOST_PAIRS = 1 << 16
"""Programs are made in batches of about this many, which keeps each to a few megabytes."""
# Short enough for Ctrl-C and the editor to seem immediate.
_TURN_NANOSECONDS = 12e6


def _table(*pairs: tuple[int, int]) -> NDArray[np.bool_]:
    """By outer and inner kind. What is so of a pair is so of its dual, and of both in the past."""
    table = np.zeros((steps.KIND_BITS + 1, steps.KIND_BITS + 1), np.bool_)
    for pair, negated, mirrored in product(pairs, ({}, DUAL), ({}, PAST_TWIN)):
        outer, inner = (
            kind_of(mirrored.get(dual := negated.get(op, op), dual), left)
            for op, left in map(steps.OPERATOR_STEPS.__getitem__, pair)
        )
        table[outer, inner] = True
    return table


_F, _G, _X, _N = map(kind_of, (Op.EVENTUALLY, Op.ALWAYS, Op.NEXT, Op.WEAK_NEXT))
_S_U_X, _X_U_S = kind_of(Op.UNTIL), kind_of(Op.UNTIL, True)
# Steps that a smaller formula, or the same steps swapped, can replace at every step of a trace.
_REDUNDANT = _table((_F, _F), (_F, _S_U_X), (_F, _X_U_S), (_S_U_X, _F), (_F, _X))
# Steps that make two rules in one, or a rule about the last step alone.
_NOT_ONE_RULE = _table((_F, steps.OR), (_F, _G), (_X, _N), (steps.AND, steps.OR))
_ALL_LIVE = np.ones((1, 1), np.bool_)
_SHIFTS = [kind_of(op) for op in UNARY if op not in RECURRING]


class Breadth(Enum):
    SPELLINGS = auto()  # every formula
    MEANINGS = auto()  # a smallest formula for every meaning
    RULES = auto()  # only what people write as one rule: no & or | on top, U and R innermost


def shapes(size: int, depth: int, most_operand: int) -> Iterator[tuple[Shape, int]]:
    """Each way down from `size` to a bank of this depth, with the size left for the hole."""
    if size <= depth:
        yield (), size
        return
    for operand in range(min((size - 1) // 2, most_operand) + 1):
        for rest, hole in shapes(size - 1 - operand, depth, most_operand):
            yield (operand, *rest), hole


@dataclass
class Contexts:
    """The live contexts inside some frames, and the bank formulas that complete them."""

    sieve: Sieve
    bank: Bank
    frames: Programs
    extras: Matrix
    polarity: int
    objective: Objective
    budget: int
    """It may be lowered at any time, never raised."""
    breadth: Breadth = Breadth.MEANINGS
    _kept: dict[Shape, Programs] = field(default_factory=dict)

    def scan(self, shape: Shape, span: range) -> Iterator[tuple[Programs, Hits]]:
        """Try the span in each context of this shape, a short turn at a time."""
        words, of_literals = self.bank.sample.words, span == self.bank.levels[1]
        for batch in self._of_shape(shape):
            if self.breadth is Breadth.RULES and shape and self.bank.is_wide and not of_literals:
                # These steps never die, and there are too many to try with anything larger.
                batch = batch[~_ends_in_until(batch)]
            each = program_work(words, batch, span, self.objective, self.budget)
            for rows in pieces(range(len(batch)), int(_TURN_NANOSECONDS / each)) or [range(0)]:
                programs = batch[rows.start : rows.stop]
                columns = Columns(words, self.bank.columns, self.extras)
                search = self.bank.columns, span, self.objective, self.budget
                yield programs, self.sieve.sift(columns, programs, *search)

    def filling(self, program: Programs, candidate: int) -> Formula:
        formula = self.bank.formula(int(candidate))
        for step in reversed(program[self.frames.shape[1] :].tolist()):
            kind = step & steps.KIND_BITS
            unary = kind in steps.UNARY_KINDS
            s = None if unary else self.bank.formula(step >> steps.INDEX_SHIFT)
            formula = joined(kind, s, formula)
        return formula

    def _of_shape(self, shape: Shape) -> Iterator[Programs]:
        if not shape or shape in self._kept:
            yield self._kept.get(shape, self.frames)
            return
        size = shape[-1]
        operands = self.bank.operands(size) if size else range(1)
        batches = 0
        for parents in self._of_shape(shape[:-1]):
            for rows in pieces(range(len(parents)), MOST_PAIRS // (len(operands) + 16)):
                batch = self._extended(parents[rows.start : rows.stop], size, operands)
                batches += 1
                yield batch
        if batches == 1 and len(batch) < MOST_PAIRS // 8:
            self._kept[shape] = batch

    def _extended(self, parents: Programs, size: int, operands: range) -> Programs:
        children = [appended(parents[:0], 0)]
        indices = np.arange(operands.start, operands.stop) << steps.INDEX_SHIFT
        on_top = parents.shape[1] == self.frames.shape[1]
        if self.breadth is Breadth.RULES and not on_top:
            parents = parents[~_ends_in_until(parents)]
        for kind, live in self._binary(parents, operands) if size else self._unary(parents):
            step = kind | indices
            if not on_top and self.breadth is not Breadth.SPELLINGS:
                live = live & ~_is_redundant(parents[:, -1:], kind, step)
            if self.breadth is Breadth.RULES:
                live = live & _stays_one_rule(parents[:, self.frames.shape[1] :], kind)
            parent, operand = np.nonzero(np.broadcast_to(live, (len(parents), len(step))))
            children.append(appended(parents[parent], step[operand]))
        return np.concatenate(children)

    def _unary(self, parents: Programs) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        """`X _` is at most `X true`, and `N _` at least `N false`."""
        true, false = self.bank.levels[1][:1], self.bank.levels[1][1:2]
        for op in filter(self.bank.operators.__contains__, UNARY):
            kind, weak = kind_of(op), OPERATORS[op].at_edge
            if op in RECURRING:
                yield kind, _ALL_LIVE
            else:
                yield (
                    kind,
                    self._bearable(appended(parents, kind), false if weak else true, not weak),
                )

    def _binary(self, parents: Programs, span: range) -> Iterator[tuple[int, NDArray[np.bool_]]]:
        """Each step with its live pairs. `_ U s`, for one, lies between `s` and `F s`."""
        ceiling, floor = self._bearable(parents, span, True), self._bearable(parents, span, False)
        for op in filter(self.bank.operators.__contains__, BINARY):
            if op not in RECURRING:
                yield kind_of(op), ceiling if op is Op.AND else floor
                continue
            weak = OPERATORS[op].at_edge
            far = self._bearable(appended(parents, kind_of(unary_case(op))), span, not weak)
            yield kind_of(op), _ALL_LIVE
            yield kind_of(op, True), far & (ceiling if weak else floor)

    def _bearable(self, programs: Programs, span: range, as_ceiling: bool) -> NDArray[np.bool_]:
        """Whether the mistakes that a candidate forces, as a bound on the hole, are in budget."""
        live = np.full((len(programs), len(span)), self.polarity == 0)
        if self.polarity:
            missed, accepted = self.objective
            forces_misses = as_ceiling == (self.polarity > 0)
            objective = Objective(missed, 0) if forces_misses else Objective(0, accepted)
            words = self.bank.sample.words
            if not self.budget:
                words = words.head
            columns = Columns(words, self.bank.columns, self.extras)
            hits = self.sieve.sift(
                columns, programs, self.bank.columns, span, objective, self.budget
            )
            live[hits.program, hits.candidate - span.start] = True
        return live


def _ends_in_until(programs: Programs) -> NDArray[np.bool_]:
    return np.isin(programs[:, -1] & steps.KIND_BITS, steps.UNTIL_KINDS)


def _stays_one_rule(paths: Programs, kind: int) -> NDArray[np.bool_]:
    kinds = paths & steps.KIND_BITS
    only_next = np.isin(kinds, _SHIFTS).all(axis=1)
    splits = _NOT_ONE_RULE[kinds[:, -1:], kind].any(axis=1)
    return np.asarray(~(splits | (only_next & (kind in (steps.AND, steps.OR))))[:, None])


def _is_redundant(outer: Programs, kind: int, step: Programs) -> NDArray[np.bool_]:
    outer_kind = outer & steps.KIND_BITS
    redundant = _REDUNDANT[outer_kind, kind]
    if kind in (steps.AND, steps.OR):
        # The operands of one run of & or | are taken in the bank's order only.
        return np.asarray(redundant | ((outer_kind == kind) & (step <= outer)))
    if kind in steps.UNTIL_KINDS and not steps.OPERATOR_STEPS[kind][1]:
        # `s U (s U x)` is `s U x`.
        return np.asarray(redundant | (step == outer))
    return np.asarray(redundant)
