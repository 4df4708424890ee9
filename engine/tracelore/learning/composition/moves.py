"""The neighbours of a formula: each way to replace, wrap or re-join one of its subformulas.

Every move is a program, so one pass of the sieve tries it with a whole range of the bank.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from tracelore.learning.composition.state import CompositionState
from tracelore.learning.operators import UNARY
from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import Integers, kind_of
from tracelore.learning.search.requests import Columns
from tracelore.learning.search.sample import Objective
from tracelore.learning.search.sites import OPEN, Site, Step, sites, wrapped
from tracelore.learning.sketch import Fillings, with_filling
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import OPERATORS

# `F(a & _)` and `G(a | _)` each take two steps, of which the first alone is rarely progress.
_NESTED_WRAPS = [
    (kind_of(op), steps.OR if OPERATORS[op].at_edge else steps.AND)
    for op in UNARY
    if OPERATORS[op].recurs
]
# Measured: the Python that encodes a move, and that builds and judges its formula.
_MOVE_NANOSECONDS = 2500
_NEIGHBOUR_NANOSECONDS = 80e3


class Neighbour(NamedTuple):
    size: int
    cost: int
    fillings: Fillings


class Reach(NamedTuple):
    """How many of the bank's formulas a move tries, at the top of a formula and below."""

    top: int
    inner: int


def neighbours(
    state: CompositionState,
    origin: Neighbour,
    objective: Objective,
    budgets: Integers,
    reach: Reach,
    keep: int,
) -> Iterator[Neighbour]:
    """For each size, the `keep` cheapest within `budgets[size]`. Only smaller may cost more."""
    budgets = np.append(budgets, -1)
    budgets[origin.size :] = np.minimum(budgets[origin.size :], origin.cost - 1)
    moves = _Moves(state, origin)
    bank = state.bank
    rules, pool, rule_sizes = state.pool()

    def within(count: int) -> range:
        return bank.up_to(max(1, sum(level.stop <= count for level in bank.levels[1:])))

    from_bank = bank.columns, bank.sizes, bank.formula
    passes = [
        (moves.edits, bank.levels[1][:1], bank.columns, np.zeros(bank.true + 1, int), None),
        (moves.renamings, bank.levels[0], *from_bank),
        (moves.inner, within(reach.inner), *from_bank),
        (moves.top, within(reach.top), *from_bank),
        (moves.top, range(len(rules)), pool, rule_sizes, rules.__getitem__),
    ]
    columns = Columns(state.sample.words, bank.columns, state.columns(moves.extras))
    found = []
    for number, (batch, span, candidates, candidate_sizes, _) in enumerate(passes):
        if not batch or not span:
            continue
        base, copies = np.array([(move.size, move.copies) for move in batch]).T
        least = np.minimum(
            base + copies * candidate_sizes[span.start : span.stop].min(), len(budgets) - 1
        )
        loosest = np.maximum.accumulate(budgets[::-1])[::-1][least]
        hits = state.sieve.sift(
            columns, moves.programs(batch), candidates, span, objective, loosest
        )
        sizes = base[hits.program] + copies[hits.program] * candidate_sizes[hits.candidate]
        rows = np.column_stack([sizes, hits.cost, np.full_like(sizes, number), *hits[:2]])
        found.append(rows[hits.cost <= budgets[np.minimum(sizes, len(budgets) - 1)]])
        state.sieve.work += len(batch) * _MOVE_NANOSECONDS + len(sizes) * 100
    rows = np.concatenate([np.empty((0, 5), np.int64), *found])
    cheapest: list[int] = []
    for _, cost, number, row, candidate in _best_of_each_size(rows, keep).tolist():
        if len(cheapest) < keep or cost < cheapest[keep - 1]:
            cheapest = sorted([*cheapest, cost])
            batch, *_, formula_of = passes[number]
            move = batch[row]
            core = formula_of(candidate) if formula_of else move.core
            fillings = move.site.replaced(origin.fillings, wrapped(move.wrap, core))
            state.sieve.work += _NEIGHBOUR_NANOSECONDS
            yield Neighbour(state.sketch.size(fillings), cost, fillings)


class _Move(NamedTuple):
    """Puts `wrap` around a candidate, or around `core`, in place of the site's subformula."""

    site: Site
    wrap: tuple[Step, ...]
    core: Formula
    size: int
    """Of the whole formula, without the candidate."""
    copies: int
    program: list[int]


class _Moves:
    def __init__(self, state: CompositionState, origin: Neighbour) -> None:
        self._sketch, self._origin = state.sketch, origin
        self.extras: list[Formula] = []
        self._frames = [
            state.frame(with_filling(origin.fillings, hole, OPEN), self.extras)
            for hole in range(len(origin.fillings))
        ]
        self._operands: dict[Formula | None, int] = {None: 0}
        self.edits: list[_Move] = []
        self.inner: list[_Move] = []
        self.top: list[_Move] = []
        self.renamings: list[_Move] = []
        self._allowed = {kind for kind, op in steps.OP_OF_KIND.items() if op in state.operators}
        self._unary = [kind_of(op) for op in UNARY if op in state.operators]
        self._until = [kind for kind in steps.UNTIL_KINDS if kind in self._allowed]
        for site in sites(origin.fillings, list(range(len(origin.fillings)))):
            self._site = site
            self._program = self._frames[site.hole] + self._encoded(site.path)
            if site.hole in state.sketch.named:
                self._add(self.renamings, ())
            else:
                self._add_insertions(site)
                self._add_edits(site.node)

    def programs(self, batch: list[_Move]) -> Integers:
        length = max(len(move.program) for move in batch)
        return np.array(
            [move.program + [0] * (length - len(move.program)) for move in batch], np.int64
        )

    def _add_insertions(self, site: Site) -> None:
        above = site.path[-1][0] if site.path else None
        batch = self.top if site.is_top else self.inner
        self._add(batch, ())
        for kind in steps.AND, steps.OR:
            # Joining any operand of a run of & is the same as joining the run.
            if kind != above:
                self._add(batch, ((kind, site.node),))
        for kind in self._until:
            self._add(self.inner, ((kind, site.node),))
        for outer, kind in _NESTED_WRAPS:
            self._add(self.inner, ((outer, None), (kind, site.node)))

    def _add_edits(self, node: Formula) -> None:
        children = () if node.op is Op.NOT or node.bound else node.children
        for core in node, *children:
            for kind in self._unary:
                self._add(self.edits, ((kind, None),), core)
        for child in children:
            self._add(self.edits, (), child)
        if len(children) == 2:
            for kind in steps.AND, steps.OR, *self._until:
                self._add(self.edits, ((kind, children[0]),), children[1])

    def _add(self, batch: list[_Move], wrap: tuple[Step, ...], core: Formula | None = None) -> None:
        size = 0 if core is None else core.size
        for kind, s in wrap:
            if kind not in self._allowed:
                return
            size += 1 if s is None else 1 + s.size
        site = self._site
        copies = self._sketch.occurrences[site.hole]
        program = self._program + self._encoded(
            wrap if core is None else (*wrap, (steps.LOAD, core))
        )
        whole = self._origin.size + copies * (size - site.node.size)
        batch.append(_Move(site, wrap, core or site.node, whole, copies, program))

    def _encoded(self, path: tuple[Step, ...]) -> list[int]:
        for _, s in path:
            if s is not None and s not in self._operands:
                self._operands[s] = steps.EXTRA | len(self.extras) << steps.INDEX_SHIFT
                self.extras.append(s)
        return [kind | self._operands[s] for kind, s in path]


def _best_of_each_size(rows: Integers, keep: int) -> Integers:
    """Rows start with size and cost. Equal costs are mostly one idea spelt twice: take two."""
    rows = rows[np.lexsort((rows[:, 1], rows[:, 0]))]
    repeats = np.zeros(len(rows), np.bool_)
    repeats[2:] = (rows[2:, :2] == rows[:-2, :2]).all(axis=1)
    rows = rows[~repeats]
    return rows[np.arange(len(rows)) - np.searchsorted(rows[:, 0], rows[:, 0]) < keep]
