"""What the learner knows, in a form that cannot pass a timeout off as a proof."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from tracelore_grammar.formula import Formula


class Outcome(Enum):
    SEARCHING = "searching"  # an interim result, with or without a formula
    SMALLEST = "smallest"  # every smaller size was refuted
    SEPARATES = "separates"  # the search was stopped; a smaller formula may exist
    TRIVIAL = "trivial"  # with no negatives `true` fits, and with no positives `false`
    INSEPARABLE = "inseparable"  # one trace carries both labels
    IMPOSSIBLE = "impossible"  # proved: nothing fits the pattern, operators and size limit
    OUT_OF_TIME = "out of time"  # stopped before any formula was found


@dataclass(frozen=True)
class LearnResult:
    outcome: Outcome
    formula: Formula | None = None
    size: int | None = None
    lower_bound: int = 1
    """Proved: no formula that fits is smaller."""
    misclassified: tuple[int, ...] = ()
    """Indices into the log. Empty unless noise was allowed."""
    conflicts: tuple[tuple[int, int], ...] = ()
    """Pairs of a positive and a negative trace that are the same."""
    formulas: tuple[Formula, ...] = ()
    """The list that `all` or `top` asked for, smallest first."""
    tradeoff: tuple[tuple[Formula, int], ...] = ()
    """With noise: formulas of rising size, each with its falling number of errors."""
    reason: str = ""
    """In words, why there is no formula or only a trivial one."""
    seconds: float = 0.0

    @property
    def minimal(self) -> bool:
        return self.size is not None and self.size <= self.lower_bound
