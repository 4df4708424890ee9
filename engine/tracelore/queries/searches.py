"""Searches that spend their timeout in turns, so that a hard one does not hold up the others."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Generic, TypeVar

from tracelore.deadline import Deadline
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.options import LearnOptions
from tracelore.learning.result import LearnResult, Outcome
from tracelore.model.log import Log
from tracelore.queries.evidence import Evidence
from tracelore_grammar.formula import Formula

if TYPE_CHECKING:
    from tracelore.learning.classification.result import ClassifyResult

R = TypeVar("R", LearnResult, "ClassifyResult")
LONGER_SEARCH = 3
"""Each request to search longer multiplies the time by this."""


class Search(ABC, Generic[R]):
    """It outlives edits, and its learner keeps the bounds and the work that still hold."""

    _generation: int
    allowed: float
    _spent: float
    _answer: R | None
    _latest: R | None
    halted: bool

    def __init__(self, timeout: float, evidence: Evidence) -> None:
        self._timeout = timeout
        self._start_over(evidence)

    def update(self, evidence: Evidence) -> None:
        if self._generation != evidence.generation:
            self._relearn(evidence.log)
            self._start_over(evidence)

    def turn(self, seconds: float, deadline: Deadline) -> Iterator[tuple[R, bool]]:
        """Results for up to `seconds`, each with whether it is final."""
        if self._answer is not None:
            yield self._answer, True
            return
        earlier, left = self._spent, self.allowed - self._spent
        limit = Deadline(min(seconds, left), parent=deadline)
        for result, searching, improvable in self._improve(limit):
            self._spent = earlier + limit.spent()
            cut_short = improvable and limit.passed()
            paused = cut_short and seconds < left and not deadline.passed()
            timed = replace(result, seconds=self._spent)
            self._latest = timed
            if not (searching or paused or (cut_short and deadline.passed())):
                self._answer = timed
            yield timed, not (searching or paused)

    def extend(self) -> None:
        self.allowed = max(self._spent, 1) * LONGER_SEARCH
        self._answer, self.halted = None, False

    def halt(self) -> None:
        """Keep the best result so far as the answer, until the traces change."""
        if self._answer is None and self._latest is not None:
            self._answer, self.halted = self._latest, True

    def _start_over(self, evidence: Evidence) -> None:
        self._generation = evidence.generation
        self.allowed, self._spent = self._timeout, 0.0
        self._answer = self._latest = None
        self.halted = False

    @abstractmethod
    def _relearn(self, log: Log) -> None: ...

    @abstractmethod
    def _improve(self, deadline: Deadline) -> Iterator[tuple[R, bool, bool]]:
        """Each result, whether another follows, and whether more time could better it."""


class LearnSearch(Search[LearnResult]):
    def __init__(self, options: LearnOptions, evidence: Evidence) -> None:
        from tracelore.learning.learner import Learner

        super().__init__(options.timeout, evidence)
        self.learner = Learner(evidence.log, replace(options, timeout=math.inf))
        self.alternatives: tuple[Formula, ...] | None = None

    def _relearn(self, log: Log) -> None:
        self.learner.update(log)
        self.alternatives = None

    def _improve(self, deadline: Deadline) -> Iterator[tuple[LearnResult, bool, bool]]:
        for result in self.learner.improve(deadline):
            # Even a settled result may lack the short formula that there was no time for.
            improvable = can_improve(result) or deadline.passed()
            yield result, result.outcome is Outcome.SEARCHING, improvable


class ClassSearch(Search["ClassifyResult"]):
    def __init__(self, options: ClassifyOptions, evidence: Evidence) -> None:
        from tracelore.learning.classification.learner import ClassLearner

        super().__init__(options.timeout, evidence)
        self._learner = ClassLearner(evidence.log, replace(options, timeout=math.inf))

    def _relearn(self, log: Log) -> None:
        self._learner.update(log)

    def _improve(self, deadline: Deadline) -> Iterator[tuple[ClassifyResult, bool, bool]]:
        for result in self._learner.improve(deadline):
            yield result, result.searching, result.cut_short


def can_improve(result: LearnResult) -> bool:
    unfinished_list = bool(result.formulas) and not result.listed_all
    return unfinished_list or result.unsettled
