"""Where active learning stands, in a form that cannot pass a guess off as the target."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from tracelore.learning.result import LearnResult
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.formula import Formula


class Ending(Enum):
    EXACT = "exact"  # proved equivalent to the target
    CONFIRMED = "confirmed"  # it foresaw enough answers in a row, which is evidence and no proof
    UNRIVALLED = "unrivalled"  # no question was found that tells another candidate from it
    STOPPED = "stopped"  # by the user, or not ended yet
    OUT_OF_QUESTIONS = "out of questions"
    OUT_OF_TIME = "out of time"
    NO_FORMULA = "no formula"  # none fits the answers within the pattern, operators and size


@dataclass(frozen=True)
class Exchange:
    guess: Formula | None
    """The best formula when the question was asked."""
    trace: Trace
    """With its answer as its label: UNLABELLED if it was skipped."""
    foreseen: bool
    """Whether the guess gave the same answer."""

    @property
    def skipped(self) -> bool:
        return self.trace.label is Label.UNLABELLED


@dataclass(frozen=True, eq=False)
class ActiveResult:
    ending: Ending
    learned: LearnResult
    log: Log
    """Every example, with those that were there at the start."""
    rounds: tuple[Exchange, ...]
    foreseen: int
    """How many of the latest answers the formula gave before it was told."""
    seconds: float
    """Spent on search, without the waits for answers."""

    @property
    def formula(self) -> Formula | None:
        return self.learned.formula

    @property
    def positives(self) -> int:
        return len(self.log.labelled(Label.POSITIVE))

    @property
    def negatives(self) -> int:
        return len(self.log.labelled(Label.NEGATIVE))
