"""What the learner knows, in a form that cannot pass a timeout off as a proof."""

from __future__ import annotations

from dataclasses import dataclass, field
from enum import Enum

from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.model.spec import Spec, SpecFile
from tracelore.wording import shortened
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError, Problem

_NO_TRACES = Log.of([])


class Outcome(Enum):
    SEARCHING = "searching"  # an interim result, with or without a formula
    SMALLEST = "smallest"  # every smaller size was refuted
    SEPARATES = "separates"  # the search was stopped; a smaller formula may exist
    TRIVIAL = "trivial"  # with no negatives `true` fits, and with no positives `false`
    INSEPARABLE = "inseparable"  # one trace carries both labels
    IMPOSSIBLE = "impossible"  # proved: nothing fits the pattern, operators and size limit
    CLOSEST = "closest"  # none within the size limit was found within the noise; this is the best
    OUT_OF_TIME = "out of time"  # stopped before any formula was found


@dataclass(frozen=True)
class ShortFormula:
    """The best short formula, where the exact one lists exceptions or there is none."""

    formula: Formula
    misclassified: tuple[int, ...]
    balanced_accuracy: float
    beats_guessing: bool
    """Whether it gets more right than a formula of its size could by chance."""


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
    same_as: Formula | None = None
    """A larger formula that is plainer, since it counts an event. Its verdicts are the same."""
    short: ShortFormula | None = None
    per: tuple[str, ...] = ()
    """With keys, a trace satisfies the formula if each of its slices does."""
    terms: tuple[Formula, ...] = ()
    """The bounded formulas and comparisons that the search could use, as could their negations."""
    proved_over: str = ""
    """In words, the formulas that `lower_bound` is about, if the log could have offered more."""
    has_more_to_try: bool = False
    """Time ran out before terms or short formulas had their turn."""
    notes: tuple[Problem, ...] = ()
    seconds: float = 0.0
    log: Log = field(default=_NO_TRACES, compare=False)

    def __repr__(self) -> str:
        found = f"{shortened(self.formula)}, size {self.size}" if self.formula else self.reason
        return f"<LearnResult {self.outcome.value}: {found or 'no formula yet'}>"

    @property
    def spec_file(self) -> SpecFile:
        if self.formula is None:
            raise InputError.because(f"no formula was learned: {self.reason}")
        return SpecFile((Spec(self.formula, per=self.per),), reading=self.log.reading)

    @property
    def leading(self) -> Formula | None:
        """The formula to show first."""
        return self.short.formula if self.short else self.formula

    @property
    def fits(self) -> bool:
        """Whether there is a formula, and it is wrong on no more traces than the noise allows."""
        return self.formula is not None and self.outcome is not Outcome.CLOSEST

    @property
    def unsettled(self) -> bool:
        """Whether the search stopped while a better answer might still exist."""
        return self.has_more_to_try or self.outcome in (Outcome.SEPARATES, Outcome.OUT_OF_TIME)

    @property
    def minimal(self) -> bool:
        return self.fits and self.size is not None and self.size <= self.lower_bound
