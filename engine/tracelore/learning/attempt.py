"""The search for one answer on one set of examples. It can be paused and resumed at any turn."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator

import numpy as np

from tracelore.learning.best import Best
from tracelore.learning.composition.repair import repair
from tracelore.learning.composition.rounds import compose
from tracelore.learning.composition.state import CompositionState
from tracelore.learning.memorise import memorise, memorising_work
from tracelore.learning.options import LearnOptions
from tracelore.learning.portfolio import Engine, take_turn
from tracelore.learning.proof import Proof
from tracelore.learning.search.refutation import Refutation, first_sample
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.search.tradeoff import Row, tabulate
from tracelore.learning.sketch import Fillings
from tracelore_grammar.formula import Op

# Python, numpy and LLVM take this much before any search.
_RESERVED_BYTES = 150e6
# Exact search alone settles most small problems within this, and the others have set-up costs.
_HEAD_START_NANOSECONDS = 12e6
# Last resorts give huge answers, so they wait until a person would notice having none.
_PATIENCE_NANOSECONDS = 60e6
# The table of errors is an extra: it may go on for as long as the answer took, and this more.
_TABLE_NANOSECONDS = 300e6
# Exact search's share of the work, against composition's 1, by the sizes left to refute. The
# fewer they are, the likelier it is that the best is smallest, and composing on is wasted.
_SHARE_BY_GAP = {1: 8.0, 2: 4.0, 3: 2.0}
# Each size costs some five times the last, so from here on no proof is in reach.
_HOPELESS_GAP = 10
# Of a formula that no longer fits. One edit seldom adds more, and others come in as needed.
_COUNTEREXAMPLES_TAKEN = 8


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
        self.operators = operators
        self.memory = options.memory * 1e9 - _RESERVED_BYTES
        self.table: list[Row] = []
        self._earlier = earlier
        self.out_of_memory = False
        self.work = 0.0
        self._memorised = False
        self.turns = self._turns()

    def memorise(self) -> None:
        """Make sure of an answer, however large, where the pattern and operators allow one."""
        best, examples = self.best, self.best.examples
        if self._memorised or best.formula is not None or not best.sketch.is_any_formula:
            return
        self._memorised = True
        outvoted = examples.outvoted()
        if examples.weight(outvoted) > best.budget:
            return
        members = np.flatnonzero(~examples.among(outvoted)).tolist()
        if (formula := memorise(examples, members, self.operators)) is not None:
            best.keep((formula,), outvoted)

    def _turns(self) -> Iterator[None]:
        by_sat, composing = (
            self._options.engine == "sat" or self._options.shared,
            self._is_composing,
        )
        exact = self._engine(self._solve if by_sat else self._refute, self._exact_share)
        table = self._engine(self._tabulate, lambda: 0.3, _HEAD_START_NANOSECONDS)
        engines = [exact, table]
        if composing:
            engines.append(self._engine(self._compose, lambda: 1, _HEAD_START_NANOSECONDS))
        if not self.best.sketch.is_any_formula:
            engines.append(self._engine(self._fill_somehow, lambda: 0.5, _PATIENCE_NANOSECONDS))
        while not self.proof.exhausted and (
            not exact.finished or (composing and self.out_of_memory and not self._proved)
        ):
            self.work += take_turn(engines)
            if self.work > _PATIENCE_NANOSECONDS + memorising_work(self.best.examples):
                self.memorise()
            yield
        if self.out_of_memory:
            self.memorise()
        spare = self.work + _TABLE_NANOSECONDS
        while not table.finished and spare > 0:
            spare -= take_turn([table])
            yield

    def _engine(
        self, start: Callable[[Sieve], Iterator[None]], share: Callable[[], float], late: float = 0
    ) -> Engine:
        sieve = Sieve(self._options.jobs)
        return Engine(sieve, start(sieve), share, late)

    @property
    def _is_composing(self) -> bool:
        options = self._options
        return options.engine == "auto" and not (
            options.shared or self.best.sketch.has_bounded_holes
        )

    @property
    def _proved(self) -> bool:
        return self.best.ceiling <= self.proof.lower_bound

    def _exact_share(self) -> float:
        if self._proved:
            return math.inf
        gap = self.best.ceiling - self.proof.lower_bound
        return _SHARE_BY_GAP.get(gap, 1.2 if gap < _HOPELESS_GAP else 0.4)

    def _refute(self, sieve: Sieve) -> Iterator[None]:
        best, bank = self.best, None
        if self._earlier and best.formula is None and self._is_composing:
            wrong = best.examples.wrong(best.sketch.fill(self._earlier[0]))
            sample = first_sample(best, self.proof, wrong[:_COUNTEREXAMPLES_TAKEN])
            state = CompositionState(sieve, best, self.operators, self.memory * 0.25, sample)
            yield from repair(state, self._earlier[0])
            bank = state.bank
        search = Refutation(sieve, best, self.proof, self.operators, self.memory * 0.6)
        # Whoever changes the traces is waiting, and reads a small change of the formula best.
        yield from search.turns(bank, polishes=bank is None)
        self.out_of_memory = search.out_of_memory

    def _solve(self, sieve: Sieve) -> Iterator[None]:
        from tracelore.learning.sat.solving import solve

        return solve(sieve, self.best, self.proof, self.operators)

    def _fill_somehow(self, sieve: Sieve) -> Iterator[None]:
        if self.best.formula is None:
            from tracelore.learning.sat.feasibility import fill_somehow

            yield from fill_somehow(sieve, self.best, self.proof, self.operators)

    def _compose(self, sieve: Sieve) -> Iterator[None]:
        state = CompositionState(sieve, self.best, self.operators, self.memory * 0.25)
        yield from compose(state, self._earlier)

    def _tabulate(self, sieve: Sieve) -> Iterator[None]:
        if self.best.budget and not self._options.shared:
            yield from tabulate(sieve, self.best, self.operators, self.memory * 0.15, self.table)
