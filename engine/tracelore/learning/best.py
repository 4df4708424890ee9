"""The best answer so far. It was checked on every trace, or is right by construction."""

from __future__ import annotations

from collections import deque
from functools import lru_cache

from tracelore.learning.examples import Examples, Indices
from tracelore.learning.sketch import MOST_READ_SIZE, Fillings, Sketch
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import PAST_TWIN, TEMPORAL

_UNBOUNDED = 1 << 40
_SPARES = 32

# Among formulas of one size, people read F, G, -> and & most easily, and R least.
_AWKWARDNESS = {
    Op.RELEASE: 6,
    Op.WEAK_NEXT: 4,
    Op.TRUE: 3,
    Op.FALSE: 3,
    Op.UNTIL: 3,
    Op.WEAK_UNTIL: 3,
    Op.NEXT: 2,
    Op.NOT: 1,
    Op.OR: 1,
}
# So that of two formulas of one size, that with no bound wins.
_OF_A_BOUND = 10
_AWKWARDNESS |= {past: _AWKWARDNESS.get(future, 0) + 1 for future, past in PAST_TWIN.items()}


@lru_cache(maxsize=256)
def awkwardness(formula: Formula) -> int:
    """Lower is more readable: plain operators, and few temporal ones inside each other."""

    def score(node: Formula, children: list[tuple[int, int]]) -> tuple[int, int]:
        cost = (
            _AWKWARDNESS.get(node.op, 0)
            + _OF_A_BOUND * bool(node.bound)
            + sum(cost for cost, _ in children)
        )
        return cost, (node.op in TEMPORAL) + max((depth for _, depth in children), default=0)

    return sum(formula.fold(score)) if formula.size <= MOST_READ_SIZE else 0


class Best:
    def __init__(
        self, examples: Examples, sketch: Sketch, budget: int, max_size: int | None
    ) -> None:
        self.examples, self.sketch, self.budget = examples, sketch, budget
        self.ceiling = _UNBOUNDED if max_size is None else max_size + 1
        """Only a size below this is progress."""
        self.fillings: Fillings | None = None
        self.formula: Formula | None = None
        self.errors = 0
        self.wrong: Indices | None = None
        self.spares: deque[Fillings] = deque(maxlen=_SPARES)
        """Recent formulas that fit, in case a new trace refutes the best one."""
        self._rank = (self.ceiling, -1, 0)

    def offer(self, fillings: Fillings) -> Indices | None:
        """Keep it if it is better. If it does not fit, return the examples that it gets wrong."""
        wrong = self.examples.wrong(self.sketch.fill(fillings))
        errors = self.examples.weight(wrong)
        if errors > self.budget:
            return wrong
        self.keep(fillings, wrong)
        return None

    def keep(self, fillings: Fillings, wrong: Indices) -> None:
        """For a formula that is known to get exactly these examples wrong."""
        size, errors = self.sketch.size(fillings), self.examples.weight(wrong)
        self.spares.append(fillings)
        if (size, errors) <= self._rank[:2]:
            formula = self.sketch.present(fillings)
            if (rank := (size, errors, awkwardness(formula))) < self._rank:
                self.fillings, self.formula, self.wrong = fillings, formula, wrong
                self.ceiling, self.errors, self._rank = size, errors, rank
