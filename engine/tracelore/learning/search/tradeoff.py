"""Size against errors: for each size, the formula with the fewest, if no smaller has as few."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.learning.best import Best
from tracelore.learning.proof import Proof
from tracelore.learning.search.refutation import Refutation
from tracelore.learning.search.sieve import Sieve
from tracelore_grammar.formula import Formula, Op

Row = tuple[Formula, int]


def tabulate(
    sieve: Sieve, answer: Best, operators: frozenset[Op], memory: float, rows: list[Row]
) -> Iterator[None]:
    """Add the rows that are smaller than the answer. Each is proved before it is added."""
    # The budget only falls, so one proof serves every row.
    budget, proof = answer.examples.total, Proof(answer.sketch.least_size)
    while proof.lower_bound < answer.ceiling and not proof.exhausted:
        best = Best(answer.examples, answer.sketch, budget, max_size=proof.lower_bound)
        search = Refutation(sieve, best, proof, operators, memory)
        yield from search.turns()
        if search.out_of_memory:
            return
        if best.formula is not None:
            if best.errors <= answer.budget:
                return
            rows.append((best.formula, best.errors))
            budget = best.errors - 1
            proof.raise_bound()
        yield
