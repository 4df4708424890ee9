"""Reaches formulas beyond the bank from the top.

Walk down a formula, always into the larger child, until what is left is in the bank. The walk is
a context such as `G(p | _)`, whose side operands are at most half the formula's size and so are
in the bank too. Operators are monotone, so nothing does better in a hole than the *hopeful* value,
which is true throughout each positive trace and false throughout each negative one. A context
that fails even with that is dead, with all that extends it.

The last side operand and the hole's formula are sifted as pairs: each side is first tried beside
the hopeful value, and only the few that pass are tried together.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from tracelore.learning.operators import BINARY, UNARY
from tracelore.learning.search import programs as steps
from tracelore.learning.search.bank import Bank, pieces
from tracelore.learning.search.programs import Integers, Matrix, Programs, appended, joined, kind_of
from tracelore.learning.search.requests import Columns
from tracelore.learning.search.sample import Objective
from tracelore.learning.search.sieve import Hits, Sieve, pairs_work, program_work
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import DUAL, PAST_TWIN, RECURRING

Shape = tuple[int, ...]
"""The size of each step's side operand, from the top; 0 for a unary step."""

MOST_PAIRS = 1 << 16
"""Programs are made in batches of about this many, which keeps each to a few megabytes."""
# Short enough for Ctrl-C and the editor to seem immediate.
_TURN_NANOSECONDS = 12e6
# Enough to rule out most contexts.
_HEAD_WORDS = 16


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
_NOT_A_RULE = _REDUNDANT | _table((_F, steps.OR), (_F, _G), (_X, _N), (steps.AND, steps.OR))
_NOT_A_RULE[list(steps.UNTIL_KINDS)] = True
_IS_SHIFT = np.zeros(steps.KIND_BITS + 1, np.bool_)
_IS_SHIFT[[kind_of(op) for op in UNARY if op not in RECURRING]] = True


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
        words, bank = self.bank.sample.words, self.bank
        last = max((level for level, size in enumerate(shape) if size), default=None)
        if last is None:
            for programs in self._of_shape(shape):
                each = program_work(words, programs, span, self.objective, self.budget)
                for rows in pieces(range(len(programs)), int(_TURN_NANOSECONDS / each)):
                    turn, search = programs[rows.start : rows.stop], (bank.columns, span)
                    yield turn, self.sieve.sift(self._columns, turn, *search, *self._goal)
            return
        place, operands = self.frames.shape[1] + last, bank.operands(shape[last])
        thins = self.polarity != 0
        for programs in self._open(shape, last, span):
            guess = each = pairs_work(words, programs, operands, span, *self._goal, thins)
            while True:
                count, before = int(_TURN_NANOSECONDS / each) + 1, self.sieve.work
                turn, programs = programs[:count], programs[count:]
                filled, hits = self.sieve.sift_pairs(
                    *(self._columns, turn, place, operands, span, *self._goal),
                    thins=thins,
                )
                each = max(guess, (self.sieve.work - before) / count)
                if len(filled) and last and self.breadth is not Breadth.SPELLINGS:
                    wanted = ~_repeats(filled[:, place - 1], filled[:, place])[hits.program]
                    hits = Hits(*(column[wanted] for column in hits))
                yield filled, hits
                if not len(programs):
                    break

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

    def _open(self, shape: Shape, last: int, span: range) -> Iterator[Programs]:
        """The contexts of this shape, with the hopeful operand at its last binary step."""
        kinds, bank = self._binary, self.bank
        if self.breadth is Breadth.RULES and bank.is_wide and span != bank.levels[1]:
            # These steps never die, and there are too many to try with anything larger.
            kinds = [kind for kind in kinds if kind not in steps.UNTIL_KINDS]
        elif last == len(shape) - 1 and span == bank.operands(shape[last]):
            # Each pair is tried in both orders as it is.
            kinds = [kind for kind in kinds if not steps.X_LEADS[kind]]
        for parents in self._of_shape(shape[:last]):
            each = len(kinds) * len(self._unary) ** (len(shape) - 1 - last)
            for rows in pieces(range(len(parents)), MOST_PAIRS // (each + 1)):
                programs = self._with_kinds(parents[rows.start : rows.stop], kinds)
                programs[:, -1] |= self._hopeful
                for _ in shape[last + 1 :]:
                    programs = self._with_kinds(programs, self._unary)
                yield programs

    def _extended(self, parents: Programs, size: int, operands: range) -> Programs:
        programs = self._with_kinds(parents, self._binary if size else self._unary)
        live, kinds = np.ones((len(programs), len(operands)), np.bool_), programs[:, -1]
        if size:
            # `s U _` is never dead, since the hole alone can make it true or false.
            tested = np.flatnonzero(~steps.S_LEADS[kinds])
            trials = appended(programs[tested, :-1], steps.turned(kinds[tested]) | self._hopeful)
        else:
            tested = np.flatnonzero(_IS_SHIFT[kinds])
            trials = appended(programs[tested], steps.LOAD | self._hopeful)
        if self.polarity:
            columns = self._columns
            if not self.budget:
                columns = columns._replace(words=columns.words.head(_HEAD_WORDS))
            hits = self.sieve.sift(columns, trials, self.bank.columns, operands, *self._goal)
            live[tested] = False
            live[tested[hits.program], hits.candidate - operands.start] = True
        row, operand = np.nonzero(live)
        children = steps.with_operands(programs[row], -1, operand + operands.start)
        if (
            size
            and parents.shape[1] > self.frames.shape[1]
            and self.breadth is not Breadth.SPELLINGS
        ):
            return children[~_repeats(children[:, -2], children[:, -1])]
        return children

    def _with_kinds(self, parents: Programs, kinds: list[int]) -> Programs:
        """Each with each kind of step that may follow it, whatever the operand."""
        new, paths = np.array(kinds, np.int64), parents[:, self.frames.shape[1] :] & steps.KIND_BITS
        allowed = np.ones((len(new), len(parents)), np.bool_)
        if paths.shape[1] and self.breadth is not Breadth.SPELLINGS:
            barred = _NOT_A_RULE if self.breadth is Breadth.RULES else _REDUNDANT
            allowed = ~barred[paths[:, -1], new[:, None]]
        if self.breadth is Breadth.RULES:
            joins = (new == steps.AND) | (new == steps.OR)
            allowed &= ~(joins[:, None] & _IS_SHIFT[paths].all(axis=1))
        kind, parent = np.nonzero(allowed)
        return appended(parents[parent], new[kind])

    @cached_property
    def _unary(self) -> list[int]:
        return [kind_of(op) for op in UNARY if op in self.bank.operators]

    @cached_property
    def _binary(self) -> list[int]:
        usable = (op for op in BINARY if op in self.bank.operators)
        return list(dict.fromkeys(kind_of(op, left) for op in usable for left in (False, True)))

    @property
    def _goal(self) -> tuple[Objective, int]:
        return self.objective, self.budget

    @property
    def _columns(self) -> Columns:
        return Columns(self.bank.sample.words, self.bank.columns, self._extras)

    @cached_property
    def _extras(self) -> Matrix:
        sample = self.bank.sample
        hopeful = sample.hopeful ^ (sample.mask if self.polarity < 0 else 0)
        return np.hstack([self.extras, sample.matrix([hopeful])])

    @property
    def _hopeful(self) -> int:
        """The operand with which the frames cost least."""
        return steps.EXTRA | int(self.extras.shape[1]) << steps.INDEX_SHIFT


def _repeats(outer: Integers, step: Integers) -> NDArray[np.bool_]:
    """A run of & or | takes its operands in the bank's order, and `s U (s U x)` is `s U x`."""
    kind = step & steps.KIND_BITS
    in_a_run = (outer & steps.KIND_BITS == kind) & ((kind == steps.AND) | (kind == steps.OR))
    return np.asarray((in_a_run & (step <= outer)) | (steps.S_LEADS[kind] & (step == outer)))
