"""Where each subformula of a formula holds on one trace."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Log
from tracelore.model.wires import unknown
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import OPERATORS


class Truth:
    """Steps count from 1."""

    def __init__(
        self,
        formula: Formula,
        log: Log,
        trace: int,
        numbers: Sequence[int] | NDArray[np.int64] | None = None,
    ) -> None:
        """`numbers` are what sentences call the steps, if the trace is a slice of another."""
        self._log = log if len(log) == 1 else log.select([trace])
        evaluator = Evaluator(self._log)
        bits: dict[Formula, int] = {}
        for node in formula.subformulas():
            bits[node] = evaluator.combine(node, [bits[child] for child in node.children])
        self.formula = formula
        self.length = int(log.lengths[trace])
        self._numbers = numbers
        self._steps = cache(lambda node: evaluator.at_all_steps(bits[node]))
        self._changes = cache(lambda node: np.flatnonzero(np.diff(self._steps(node))) + 1)

    def steps(self, node: Formula) -> NDArray[np.bool_]:
        return self._steps(node)

    def at(self, node: Formula, step: int) -> bool:
        return bool(self._steps(node)[step - 1])

    def is_unknown(self, node: Formula, step: int) -> bool:
        """Whether it is a signal with an x or z bit there."""
        letter = self._log.letters[self._log.steps[step - 1]]
        return node.op is Op.PROP and unknown(node.name) in (
            self._log.propositions[p] for p in letter
        )

    def number(self, step: int) -> int:
        return step if self._numbers is None else int(self._numbers[step - 1])

    def first(self, node: Formula, value: bool, steps: range) -> int | None:
        """The first of these steps, which may run backwards, at which the node has the value."""
        if not steps or self.at(node, steps[0]) == value:
            return steps[0] if steps else None
        changes = self._changes(node)
        index = int(np.searchsorted(changes, steps[0])) - (steps.step < 0)
        found = int(changes[index]) + (steps.step > 0) if 0 <= index < len(changes) else 0
        return found if found in steps else None

    def onward(self, node: Formula, step: int) -> range:
        """The steps that a temporal operator would look at if it had no bound, in its order."""
        row = OPERATORS[node.op]
        steps = range(step, self.length + 1 if row.direction > 0 else 0, row.direction)
        return steps if row.recurs else steps[1:2]

    def window(self, node: Formula, step: int) -> tuple[range, range, range]:
        """`onward` in three: too near for the operator's bound, within it, and too far."""
        steps, bound = self.onward(node, step), node.bound or Bound()

        def nearer_than(distance: int) -> int:
            return bisect_left(steps, distance, key=lambda to: self.distance(step, to, bound))

        start = nearer_than(bound.low)
        end = len(steps) if bound.high is None else nearer_than(bound.high + 1)
        return steps[:start], steps[start:end], steps[end:]

    def distance(self, a: int, b: int, bound: Bound) -> int:
        """In the bound's own unit."""
        return abs(
            int(self._log.elapsed[a - 1] - self._log.elapsed[b - 1]) if bound.clock else a - b
        )
