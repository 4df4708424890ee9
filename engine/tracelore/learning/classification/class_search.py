"""The search for one class's formula: an exact one or, if in doubt, the best of each size."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator

from tracelore.deadline import Deadline
from tracelore.learning.classification.margin import steadiest
from tracelore.learning.delegation import Turn
from tracelore.learning.frontier import SHORT_SIZE, Frontier
from tracelore.learning.learner import Learner
from tracelore.learning.outcomes import closest
from tracelore.learning.result import LearnResult, Outcome
from tracelore_grammar.formula import FALSE, Formula

FEWEST_VALIDATED = 10
"""With fewer traces, none can be spared to choose a size."""
# A formula no larger than `G(a -> X F b)` has no room for an exception.
_LARGEST_TRUSTED = 6
# Exact search goes first for this much work, and is given up later if it only lists exceptions.
_FIRST_NANOSECONDS = 250e6
_PATIENCE_NANOSECONDS = 1200e6


class ClassSearch:
    def __init__(self, learner: Learner, work: float, *, exactly: bool = True) -> None:
        """`work` is for the formulas of each size. Unless `exactly`, only those are sought."""
        self.learner, self._work, self._exactly = learner, work, exactly
        self.exact = LearnResult(Outcome.SEARCHING)
        self.frontier: Frontier | None = None
        self.finished = self._is_sized = False

    @property
    def started(self) -> bool:
        return self.exact.outcome is not Outcome.SEARCHING or self.frontier is not None

    @property
    def has_formula(self) -> bool:
        return bool(self.exact.formula or (self.frontier and self.frontier.rows))

    @property
    def holds_up(self) -> bool:
        """Whether the exact formula needs no held-out traces to vouch for it."""
        exact, best = self.exact, self.learner.best
        if self.frontier is None or not self.frontier.rows:
            return True
        if exact.size is None or best.wrong is None:
            return False
        return not self.frontier.is_terser_than(exact.size, *best.examples.by_label(best.wrong))

    @property
    def may_be_exact(self) -> bool:
        return self.holds_up or (self.exact.size or math.inf) <= SHORT_SIZE

    def result(self, most_size: float | None) -> LearnResult:
        """The best of this size or less, or with none given, that which says most in least."""
        if self.holds_up or self.frontier is None:
            return self.exact
        row = self.frontier.best_within(most_size)
        if self.exact.size and self.exact.size <= row.formula.size:
            return self.exact
        return closest(self.frontier, row)

    def formula_within(self, most_size: int) -> Formula:
        """As `result` would give it, but with its cuts as they were found."""
        if self.frontier is None or (
            self.holds_up and self.exact.size and self.exact.size <= most_size
        ):
            return self.exact.formula or FALSE
        return self.frontier.best_within(most_size).formula

    def take_turn(self, seconds: float, deadline: Deadline) -> Iterator[None]:
        """Pauses whenever the exact formula changes."""
        turn = Turn(seconds, parent=deadline)
        if not self._is_sized:
            unsettled = self._exactly and (yield from self._search(turn, _FIRST_NANOSECONDS))
            if unsettled and self.learner.work < _FIRST_NANOSECONDS:
                return
            few = self.learner.task.examples.total < FEWEST_VALIDATED
            if not (self.exact.size and (few or self.exact.size <= _LARGEST_TRUSTED)):
                self.frontier = self.learner.frontier(self._work)
            self._is_sized = True
        while self.frontier and not self.frontier.finished:
            next(self.frontier.turns, None)
            if turn.passed():
                return
        patience = math.inf if self.may_be_exact else _PATIENCE_NANOSECONDS
        if self._exactly and (yield from self._search(turn, patience)):
            self.finished = not self.may_be_exact and self.learner.work >= _PATIENCE_NANOSECONDS
            return
        if self.exact.outcome is Outcome.SMALLEST:
            self.exact = steadiest(self.learner, self.exact, deadline)
        self.finished = self.exact.outcome is not Outcome.SMALLEST or not deadline.passed()

    def _search(self, turn: Turn, work: float) -> Generator[None, None, bool]:
        """Until the learner has done this much in all. Tells whether more might find better."""
        limit = _Allowance(self.learner, work, turn)
        for result in self.learner.improve(limit):
            earlier, self.exact = self.exact, result
            if result.formula is not earlier.formula:
                yield
        return limit.cut_short(self.exact)


class _Allowance(Turn):
    """Passes by work too, so that the steps that are taken do not depend on the machine."""

    def __init__(self, learner: Learner, work: float, turn: Turn) -> None:
        super().__init__(parent=turn)
        self._learner, self._work = learner, work

    def remaining(self) -> float:
        return super().remaining() if self._learner.work < self._work else 0.0
