"""The search for one answer on one set of examples. It can be paused and resumed at any turn."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from tracelore.learning.best import Best
from tracelore.learning.composition import compose
from tracelore.learning.memorise import memorise, memorising_work
from tracelore.learning.options import LearnOptions
from tracelore.learning.pattern import Fillings
from tracelore.learning.portfolio import Engine, take_turn
from tracelore.learning.proof import Proof
from tracelore.learning.search import Search
from tracelore.learning.sieve import Sieve
from tracelore.learning.tradeoff import Row, tabulate
from tracelore.learning.workshop import Workshop
from tracelore_grammar.formula import Op

_RESERVED_BYTES = 150e6
_HEAD_START_NANOSECONDS = 12e6
_PATIENCE_NANOSECONDS = 60e6
_TABLE_NANOSECONDS = 300e6


class Attempt:
    def __init__(
        self,
        best: Best,
        proof: Proof,
        options: LearnOptions,
        operators: frozenset[Op],
        earlier: list[Fillings],
    ) -> None:
        self.best, self.proof, self._options = best, proof, options
        self.sieve, self.operators = Sieve(options.jobs), operators
        self.memory = options.memory * 1e9 - _RESERVED_BYTES
        self.table: list[Row] = []
        self._earlier = earlier
        self._search = Search(self.sieve, best, proof, operators, self.memory * 0.6)
        self._memorised = False
        self.turns = self._turns()

    @property
    def out_of_memory(self) -> bool:
        return self._search.out_of_memory

    def memorise(self) -> None:
        """Make sure of an answer, however large, where the pattern and operators allow one."""
        best, examples = self.best, self.best.examples
        if self._memorised or best.formula is not None or not best.pattern.is_any_formula:
            return
        self._memorised = True
        outvoted = examples.outvoted()
        members = np.setdiff1d(np.arange(len(examples)), outvoted).tolist()
        if (formula := memorise(examples, members, self.operators)) is not None:
            best.keep((formula,), outvoted)

    def _turns(self) -> Iterator[None]:
        options = self._options
        by_sat = options.engine == "sat" or options.shared
        composing = options.engine == "auto" and not by_sat
        exact = Engine(self._solve() if by_sat else self._search.turns(), self._exact_share)
        others = [Engine(self._compose(), lambda: 1, _HEAD_START_NANOSECONDS)] if composing else []
        table = Engine(self._tabulate(), lambda: 0.3, _HEAD_START_NANOSECONDS)
        while not exact.finished or (composing and self.out_of_memory and not self._proved):
            take_turn(self.sieve, [exact, *others, table])
            if self.sieve.work > _PATIENCE_NANOSECONDS + memorising_work(self.best.examples):
                self.memorise()
            yield
        if self.out_of_memory:
            self.memorise()
        limit = 2 * self.sieve.work + _TABLE_NANOSECONDS
        while not table.finished and self.sieve.work < limit:
            take_turn(self.sieve, [table])
            yield

    @property
    def _proved(self) -> bool:
        return self.best.ceiling <= self.proof.lower_bound

    def _exact_share(self) -> float:
        """The fewer sizes are left to refute, the likelier it is that the best is smallest."""
        if self._proved:
            return math.inf
        return {1: 8.0, 2: 4.0, 3: 2.0}.get(self.best.ceiling - self.proof.lower_bound, 1.2)

    def _solve(self) -> Iterator[None]:
        from tracelore.learning.sat import solve

        return solve(self.sieve, self.best, self.proof, self.operators)

    def _compose(self) -> Iterator[None]:
        shop = Workshop(self.sieve, self.best, self.operators, self.memory * 0.25)
        yield from compose(shop, self._earlier)

    def _tabulate(self) -> Iterator[None]:
        if self.best.budget and not self._options.shared:
            yield from tabulate(
                self.sieve, self.best, self.operators, self.memory * 0.15, self.table
            )
