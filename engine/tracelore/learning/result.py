"""What the learner knows, in a form that cannot pass a timeout off as a proof."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.model.spec import Spec, SpecFile
from tracelore.wording import shortened
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError

_NO_TRACES = Log.of([])


class Outcome(Enum):
    SEARCHING = "searching"  # an interim result, with or without a formula
    SMALLEST = "smallest"  # every smaller size was refuted
    SEPARATES = "separates"  # the search was stopped; a smaller formula may exist
    TRIVIAL = "trivial"  # with no negatives `true` fits, and with no positives `false`
    INSEPARABLE = "inseparable"  # one trace carries both labels
    IMPOSSIBLE = "impossible"  # proved: nothing fits the pattern, operators and size limit
    OUT_OF_TIME = "out of time"  # stopped before any formula was found


@dataclass(frozen=True)
class LearnResult(Displayed):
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
    listed_all: bool = False
    """Whether that list is proved to be the whole of what was asked."""
    tradeoff: tuple[tuple[Formula, int], ...] = ()
    """With noise: formulas of rising size, each with its falling number of errors."""
    shared_size: int | None = None
    """With `shared`: the number of distinct subformulas, which is what was minimised."""
    reason: str = ""
    """In words, why there is no formula or only a trivial one."""
    seconds: float = 0.0
    log: Log = field(default=_NO_TRACES, compare=False)

    def __repr__(self) -> str:
        found = f"{shortened(self.formula)}, size {self.size}" if self.formula else self.reason
        return f"<LearnResult {self.outcome.value}: {found or 'no formula yet'}>"

    @property
    def spec_file(self) -> SpecFile:
        if self.formula is None:
            raise InputError.because(f"no formula was learned: {self.reason}")
        return SpecFile((Spec(self.formula),), reading=self.log.reading)

    @property
    def unsettled(self) -> bool:
        """Whether the search stopped while a better answer might still exist."""
        return self.outcome in (Outcome.SEPARATES, Outcome.OUT_OF_TIME)

    @property
    def minimal(self) -> bool:
        return self.size is not None and self.size <= self.lower_bound
