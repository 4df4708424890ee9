"""The options and time of a `Learner` that works for another feature."""

from __future__ import annotations

import math
from dataclasses import fields, replace

from tracelore.deadline import Deadline
from tracelore.learning.options import LearnOptions, LogSearchOptions, SearchOptions
from tracelore.learning.result import LearnResult


class Turn(Deadline):
    """Ends as an interruption does, so the learner spends no seconds on memorising a large log."""

    @property
    def cancelled(self) -> bool:
        return self.passed()

    def cut_short(self, result: LearnResult) -> bool:
        """Whether another turn might improve on the result of this one."""
        return result.unsettled and self.passed()


def delegated(options: SearchOptions) -> LearnOptions:
    """With no timeout, since the feature shares out its time through deadlines."""
    kind = LogSearchOptions if isinstance(options, LogSearchOptions) else SearchOptions
    shared = {field.name: getattr(options, field.name) for field in fields(kind)}
    return replace(replace(LearnOptions(events_only=True), **shared), timeout=math.inf)
