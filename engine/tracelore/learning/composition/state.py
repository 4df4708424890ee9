"""What the composing heuristics share: a sample, a bank, a pool of good rules, and a goal."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from tracelore.learning.best import Best
from tracelore.learning.examples import Indices
from tracelore.learning.memorise import memorising_work, patched
from tracelore.learning.search.bank import Bank
from tracelore.learning.search.contexts import Breadth, Contexts, shapes
from tracelore.learning.search.frames import compile_frame
from tracelore.learning.search.programs import Integers, Matrix
from tracelore.learning.search.sample import Objective, Sample
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.search.sites import OPEN
from tracelore.learning.sketch import Fillings
from tracelore_grammar.formula import Formula, Op

# Every move at the top of a formula tries the whole pool, so it stays like a level of the bank.
_POOL_SIZE = 4000
# `G(a -> F b)` has this size, so `fill` always gets that far.
_RULE_SIZE = 5
# About what it takes to single out one trace by its prefix.
_SIZE_OF_AN_EXCEPTION = 12
_CHEAP_PATCH_NANOSECONDS = 30e6
_DECODE_NANOSECONDS = 30e3
# One such mistake outweighs all those of the other kind.
_STRICT = 1 << 20


class Rule(NamedTuple):
    formula: Formula
    cost: int


class CompositionState:
    tolerance: int
    """The most errors on the sample that a formula may make."""
    _near_miss: Fillings | None
    """The smallest formula that fits the sample but not all traces."""
    _wrong: Indices | None
    _packed_pool: tuple[list[Formula], Matrix, Integers] | None

    def __init__(
        self,
        sieve: Sieve,
        best: Best,
        operators: frozenset[Op],
        memory: float,
        sample: Sample | None = None,
    ) -> None:
        self.sieve, self.best, self.sketch = sieve, best, best.sketch
        self.operators, self._memory = operators, memory
        self._pool: dict[Formula, None] = {}
        # Under noise, even the right formula makes mistakes of both kinds.
        heavy = 4 if best.budget else _STRICT
        self.keep_positives, self.keep_negatives = Objective(heavy, 1), Objective(1, heavy)
        self._use(sample or Sample.first(best.examples, weighted=best.budget > 0))

    @property
    def ceiling(self) -> int:
        """Only a size below this is progress."""
        return min(self.best.ceiling, self._fitting_size)

    @property
    def champion(self) -> Fillings | None:
        """The smallest formula known to fit the sample."""
        return self._near_miss if self._fitting_size < self.best.ceiling else self.best.fillings

    def submit(self, fillings: Fillings) -> bool:
        """Offer it if it fits the sample, and tell whether it does."""
        if self.sample.cost(self.sketch.fill(fillings)) > self.tolerance:
            return False
        size = self.sketch.size(fillings)
        if size <= self.ceiling and self.sketch.admits(fillings):
            self.sieve.work += self.best.examples.check_work * (1 + size / 8)
            wrong = self.best.offer(fillings)
            if wrong is not None and self.sample.weighted:
                return False
            if wrong is not None:
                self._near_miss, self._fitting_size, self._wrong = fillings, size, wrong
        return True

    def patch(self, formula: Formula) -> None:
        """Offer it with its mistakes listed as exceptions, if that promises to be progress."""
        examples = self.best.examples
        if self.sample.weighted or examples.is_sliced:
            return
        wrong = examples.wrong(formula)
        work = memorising_work(examples) / 4
        # Exceptions often share prefixes, so where trying is cheap, assume that they do.
        each = 1 if work < _CHEAP_PATCH_NANOSECONDS else _SIZE_OF_AN_EXCEPTION
        if formula.size + each * len(wrong) < self.best.ceiling:
            self.sieve.work += work
            if (mended := patched(examples, formula, wrong, self.operators)) is not None:
                self.best.keep((mended,), wrong[:0])
        if len(wrong) and self._wrong is None and not self.sample.is_complete:
            self._wrong = wrong

    def refine(self) -> Fillings | None:
        """Take in the counterexamples that were met, and return the near miss if there was one."""
        near_miss = self._near_miss if self._fitting_size < self.best.ceiling else None
        if near_miss and self.sketch.is_any_formula and self.best.formula is not None:
            self.patch(near_miss[0])
        if self._wrong is not None and (near_miss or not self._near_miss):
            self._use(self.sample.doubled(self._wrong))
        return near_miss

    def deepen(self, work: float) -> Iterator[None]:
        """Grow the bank by each level that takes less than this."""
        bank = self.bank
        while bank.growth_bytes() < self._memory and not bank.largest:
            if bank.growth_work() >= work and bank.depth >= bank.least_depth:
                return
            self.sieve.work += bank.growth_work()
            yield from bank.grow()

    def remember(self, rules: list[Formula]) -> None:
        self._pool |= dict.fromkeys(rule for rule in rules if rule.size > self.bank.depth)
        self._packed_pool = None

    def pool(self) -> tuple[list[Formula], Matrix, Integers]:
        """Rules that were good somewhere and are too large for the bank; columns; sizes."""
        if self._packed_pool is None:
            rules = list(self._pool)[-_POOL_SIZE:]
            self._pool = dict.fromkeys(rules)
            self.sieve.work += len(rules) * 3e3
            sizes = np.array([rule.size for rule in rules], np.int64)
            self._packed_pool = rules, self.columns(rules), sizes
        return self._packed_pool

    def columns(self, formulas: list[Formula]) -> Matrix:
        return self.sample.matrix([self.sample.value(formula) for formula in formulas])

    def frame(self, fillings: Fillings, extras: list[Formula]) -> list[int]:
        """The program around `OPEN`, which stands somewhere in one of the fillings."""
        values = dict(zip(self.sketch.holes, fillings, strict=True))
        return compile_frame(self.sketch.normal.substitute(values), OPEN, {}, extras)

    def fill(
        self,
        fillings: Fillings,
        hole: int,
        objective: Objective,
        budget: int,
        *,
        most_size: int,
        work: float,
        keep: int = 1,
        breadth: Breadth = Breadth.MEANINGS,
    ) -> Generator[None, None, list[Rule]]:
        """The cheapest formulas to put for `OPEN`: `keep` of each size that beat all smaller ones.

        It tries everything, size by size, and gives up on a size that would exceed the work.
        """
        extras: list[Formula] = []
        frames = np.array([self.frame(fillings, extras)], np.int64)
        contexts = Contexts(
            *(self.sieve, self.bank, frames, self.columns(extras), self.sketch.polarities[hole]),
            *(objective, budget, breadth),
        )
        most_operand = 1 if breadth is Breadth.RULES else self.bank.depth
        rules: list[Rule] = []
        limit, last_work = self.sieve.work + work, 0.0
        for size in range(1, most_size + 1):
            started = self.sieve.work
            if contexts.budget < 0 or (size > _RULE_SIZE and started + 4 * last_work > limit):
                break
            found: list[Rule] = []
            for shape, rest in shapes(size, self.bank.depth, most_operand):
                for programs, hits in contexts.scan(shape, self.bank.levels[rest]):
                    for hit in np.argsort(hits.cost, kind="stable")[:keep]:
                        formula = contexts.filling(programs[hits.program[hit]], hits.candidate[hit])
                        found.append(Rule(formula, int(hits.cost[hit])))
                        self.sieve.work += _DECODE_NANOSECONDS
                    found = sorted(found, key=lambda rule: rule.cost)[:keep]
                    if len(found) == keep:
                        contexts.budget = found[-1].cost - 1
                    if contexts.budget < 0 or self.sieve.work > limit + work:
                        return rules + found
                    yield
            rules += found
            contexts.budget = min([contexts.budget, *(rule.cost - 1 for rule in found)])
            last_work = self.sieve.work - started
        return rules

    def _use(self, sample: Sample) -> None:
        self.sample, self.bank = sample, Bank(sample, self.operators)
        self.sieve.work += sample.setup_work
        self._fitting_size = self.best.ceiling
        self._near_miss = self._wrong = None
        self._packed_pool = None
        examples = sample.examples
        expected = self.best.budget * examples.weight(sample.members) / examples.total
        # A part of the traces may hold more than its share of the noise.
        self.tolerance = int(expected + (0 if sample.is_complete else 2 * math.sqrt(expected)))
