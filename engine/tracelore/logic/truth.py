"""Where each subformula of a formula holds on one trace."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Log
from tracelore.model.wires import unknown
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import OPERATORS

Numbers = Sequence[int] | NDArray[np.int64]

# A long trace may fail at every step, and scanning it for each would take quadratic time.
_MOST_ROWS_SCANNED = 4096


def truth_on(formula: Formula, log: Log, trace: int, numbers: Numbers | None = None) -> Truth:
    return Truth(Valuation(formula, log, [trace]), 0, numbers)


class Valuation:
    """Every subformula on a few traces, which costs little more than on one."""

    def __init__(self, formula: Formula, log: Log, traces: ArrayLike) -> None:
        self.formula = formula
        self.log = log if len(log) == 1 else log.select(traces, attributes=False)
        self._evaluator = Evaluator(self.log)
        self._bits: dict[Formula, int] = {}
        for node in formula.subformulas():
            self._bits[node] = self._evaluator.combine(node, [self._bits[c] for c in node.children])
        self._values: dict[Formula, bytes] = {}
        self._changes: dict[Formula, NDArray[np.intp]] = {}

    def values(self, node: Formula) -> bytes:
        """0 or 1 for each row of `log`."""
        if (values := self._values.get(node)) is None:
            values = self._values[node] = self._evaluator.at_all_steps(self._bits[node]).tobytes()
        return values

    def first(self, node: Formula, value: bool, start: int, end: int, backwards: bool) -> int:
        """The first row from `start` up to `end` that has the value, or the last one; else -1."""
        values = self.values(node)
        if end - start <= _MOST_ROWS_SCANNED:
            return values.rfind(value, start, end) if backwards else values.find(value, start, end)
        origin = end - 1 if backwards else start
        if values[origin] == value:
            return origin
        if node not in self._changes:
            self._changes[node] = np.flatnonzero(np.diff(np.frombuffer(values, np.bool_))) + 1
        changes = self._changes[node]
        index = int(np.searchsorted(changes, origin + 1)) - backwards
        row = int(changes[index]) - backwards if 0 <= index < len(changes) else -1
        return row if start <= row < end else -1


class Truth:
    """One trace of a valuation. Steps count from 1."""

    def __init__(self, valuation: Valuation, trace: int, numbers: Numbers | None = None) -> None:
        """`numbers` are what sentences call the steps, if the trace is a slice of another."""
        self._valuation, self._log, self._numbers = valuation, valuation.log, numbers
        start, end = self._log.offsets[trace : trace + 2].tolist()
        self.formula, self.length = valuation.formula, int(end - start)
        self._before = int(start - 1)

    def steps(self, node: Formula) -> NDArray[np.bool_]:
        return np.frombuffer(self._valuation.values(node), np.bool_, self.length, self._before + 1)

    def at(self, node: Formula, step: int) -> bool:
        return self._valuation.values(node)[self._before + step] == 1

    def is_unknown(self, node: Formula, step: int) -> bool:
        """Whether it is a signal with an x or z bit there."""
        if not (self._log.alphabet.has_unknowns and node.op is Op.PROP):
            return False
        letter = self._log.letters[self._log.steps[self._before + step]]
        return unknown(node.name) in (self._log.propositions[p] for p in letter)

    def number(self, step: int) -> int:
        return step if self._numbers is None else int(self._numbers[step - 1])

    def first(self, node: Formula, value: bool, steps: range) -> int | None:
        """The first of these steps, which may run backwards, at which the node has the value."""
        if not steps:
            return None
        backwards = steps.step < 0
        start = self._before + steps[-backwards]
        row = self._valuation.first(node, value, start, start + len(steps), backwards)
        return None if row < 0 else row - self._before

    def onward(self, node: Formula, step: int) -> range:
        """The steps that a temporal operator would look at if it had no bound, in its order."""
        row = OPERATORS[node.op]
        steps = range(step, self.length + 1 if row.direction > 0 else 0, row.direction)
        return steps if row.recurs else steps[1:2]

    def window(self, node: Formula, step: int) -> tuple[range, range, range]:
        """`onward` in three: too near for the operator's bound, within it, and too far."""
        steps, bound = self.onward(node, step), node.bound
        if not bound:
            return range(0), steps, range(0)

        def nearer_than(distance: int) -> int:
            return bisect_left(steps, distance, key=lambda to: self.distance(step, to, bound))

        start = nearer_than(bound.low)
        end = len(steps) if bound.high is None else nearer_than(bound.high + 1)
        return steps[:start], steps[start:end], steps[end:]

    def distance(self, a: int, b: int, bound: Bound) -> int:
        """In the bound's own unit."""
        if not bound.clock:
            return abs(a - b)
        return abs(int(self._log.elapsed[self._before + a] - self._log.elapsed[self._before + b]))
