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
_TRIED_PER_TURN, _TRIED_IN_HASTE = 12, 3
# Measured: how much more work a size takes than the one before.
_GROWTH_PER_SIZE = 5
# Too short to notice, and spent on a plainer formula of the size that is proved.
_POLISH_NANOSECONDS = 25e6


def first_sample(best: Best, proof: Proof, *counterexamples: Indices) -> Sample:
    examples, weighted = best.examples, best.budget > 0
    members = Sample.first_members(examples, weighted=weighted), proof.members(examples)
    return Sample(
        examples, np.flatnonzero(examples.among(*members, *counterexamples)), weighted=weighted
    )


class Refutation:
    def __init__(
        self, sieve: Sieve, best: Best, proof: Proof, operators: frozenset[Op], memory: float
    ) -> None:
        self._sieve, self._best, self._proof = sieve, best, proof
        self._operators, self._memory = operators, memory
        self.out_of_memory = False

    def turns(self, bank: Bank | None = None, *, polishes: bool = True) -> Iterator[None]:
        """Ends when the best formula is proved smallest, or nothing more can be proved.

        A `bank` must be over `first_sample`. If it `polishes`, it looks on for a plainer formula.
        """
        best, proof = self._best, self._proof
        self._polish = _POLISH_NANOSECONDS * polishes
        self._use(bank or Bank(first_sample(best, proof), self._operators))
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
                self._use(Bank(self._enumeration.bank.sample.refined(wrong), self._operators))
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
            cheap = self._proof.last_work * _GROWTH_PER_SIZE < self._polish
            return cheap or self._best.errors > 0
        return self._proof.lower_bound < self._best.ceiling

    def _use(self, bank: Bank) -> None:
        sample, sketch = bank.sample, self._best.sketch
        self._proof.rest_on(sample.examples, sample.members, weighted=sample.weighted)
        self._enumeration = enumeration_for(sketch)(self._sieve, bank, sketch, self._best.budget)
        self._sieve.work += sample.setup_work

    def _scan_size(self) -> Generator[None, None, Indices | None]:
        """Returns counterexamples if the sample is too small to settle this size."""
        best, proof, enumeration = self._best, self._proof, self._enumeration
        polish = self._polish
        for part in enumeration.parts(proof.lower_bound):
            division, shape = part
            # A deeper bank has a shorter way down, to a hole that covers all the longer ones.
            if any((division, shape[:length]) in proof.refuted for length in range(len(shape) + 1)):
                continue
            empty, work = True, self._sieve.work
            for found in enumeration.scan(part):
                if tried := list(
                    islice(found, _TRIED_PER_TURN if self._polish else _TRIED_IN_HASTE)
                ):
                    empty = False
                    if (wrong := self._offer(tried)) is not None:
                        return wrong
                if self._proved:
                    # Among formulas of the smallest size, fewer errors matter most.
                    enumeration.budget = max(0, best.errors - 1)
                    polish -= 0 if best.errors else self._sieve.work - work
                    if polish <= 0 and not best.errors:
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
