"""The exact search: refute each size in turn, on a sample that grows by counterexamples."""

from __future__ import annotations

from collections.abc import Generator, Iterator
from itertools import islice

import numpy as np

from tracelore.learning.best import Best
from tracelore.learning.examples import Indices
from tracelore.learning.proof import Proof
from tracelore.learning.search.bank import Bank
from tracelore.learning.search.bounded import enumeration_for
from tracelore.learning.search.enumeration import deepen
from tracelore.learning.search.sample import Sample
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.sketch import Fillings
from tracelore_grammar.formula import Op

# Each is checked on every trace, which costs more than finding it.
_TRIED_PER_TURN = 12
# Measured: how much more work a size takes than the one before.
_GROWTH_PER_SIZE = 7
# Too short to notice, and spent on a plainer formula of the size that is proved.
_POLISH_NANOSECONDS = 25e6


class Refutation:
    def __init__(
        self, sieve: Sieve, best: Best, proof: Proof, operators: frozenset[Op], memory: float
    ) -> None:
        self._sieve, self._best, self._proof = sieve, best, proof
        self._operators, self._memory = operators, memory
        self.out_of_memory = False

    def turns(self) -> Iterator[None]:
        """Ends when the best formula is proved smallest, or nothing more can be proved."""
        best, proof = self._best, self._proof
        sample = Sample.first(best.examples, weighted=best.budget > 0)
        members = np.flatnonzero(best.examples.among(sample.members, proof.members(best.examples)))
        if len(members) > len(sample.members):
            sample = Sample(best.examples, members, weighted=sample.weighted)
        self._use(sample)
        while not proof.exhausted and self._has_work():
            started = self._sieve.work
            enough = yield from deepen(
                self._enumeration, proof.lower_bound, proof.last_work, self._memory
            )
            if not enough:
                self.out_of_memory = not self._proved
                return
            wrong = yield from self._scan_size()
            if wrong is not None:
                self._use(self._enumeration.bank.sample.refined(wrong))
            elif self._proved:
                return
            else:
                proof.raise_bound(self._sieve.work - started)
                proof.exhausted |= proof.lower_bound > self._enumeration.largest_size()
            yield

    @property
    def _proved(self) -> bool:
        return self._best.formula is not None and self._best.ceiling == self._proof.lower_bound

    def _has_work(self) -> bool:
        """A size that is already proved is scanned only if a better formula may come cheaply."""
        if self._proved:
            cheap = self._proof.last_work * _GROWTH_PER_SIZE < _POLISH_NANOSECONDS
            return cheap or self._best.errors > 0
        return self._proof.lower_bound < self._best.ceiling

    def _use(self, sample: Sample) -> None:
        self._proof.rest_on(sample.examples, sample.members, weighted=sample.weighted)
        bank, sketch = Bank(sample, self._operators), self._best.sketch
        self._enumeration = enumeration_for(sketch)(self._sieve, bank, sketch, self._best.budget)
        self._sieve.work += sample.setup_work

    def _scan_size(self) -> Generator[None, None, Indices | None]:
        """Returns counterexamples if the sample is too small to settle this size."""
        best, proof, enumeration = self._best, self._proof, self._enumeration
        polish = _POLISH_NANOSECONDS
        for part in enumeration.parts(proof.lower_bound):
            if part in proof.refuted:
                continue
            empty, work = True, self._sieve.work
            for found in enumeration.scan(part):
                if tried := list(islice(found, _TRIED_PER_TURN)):
                    empty = False
                    if (wrong := self._offer(tried)) is not None:
                        return wrong
                if self._proved:
                    # Among formulas of the smallest size, fewer errors matter most.
                    enumeration.budget = max(0, best.errors - 1)
                    polish -= 0 if best.errors else self._sieve.work - work
                    if polish < 0:
                        return None
                work = self._sieve.work
                yield
            if empty and enumeration.budget == best.budget:
                proof.refuted.add(part)
        return None

    def _offer(self, tried: list[Fillings]) -> Indices | None:
        best, sample = self._best, self._enumeration.bank.sample
        self._sieve.work += len(tried) * best.examples.check_work
        for fillings in tried:
            best.offer(fillings)
        # The first has the fewest errors on the sample. If it has more on all traces, a formula
        # that the bank took for its twin may still beat the best so far.
        first = best.sketch.fill(tried[0])
        if self._proved and best.errors <= sample.cost(first):
            return None
        return best.examples.wrong(first)
