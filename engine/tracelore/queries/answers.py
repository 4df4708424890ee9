"""What a document's questions come to. Each answer names the block that asked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from tracelore.advice import reworded
from tracelore.learning.result import LearnResult
from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.queries.spellings import in_file
from tracelore_grammar.document import Block
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Problem

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult
    from tracelore.learning.classification.result import ClassifyResult
    from tracelore.logic.checking import CheckResult, SpecResult
    from tracelore.mining.result import MineResult


@dataclass(frozen=True, eq=False)
class Answer:
    block: Block
    final: bool = field(default=True, kw_only=True)
    """False while a better answer may follow."""
    problems: tuple[Problem, ...] = field(default=(), kw_only=True)

    def __post_init__(self) -> None:
        object.__setattr__(self, "problems", tuple(map(self._placed, self.problems)))

    @property
    def yes(self) -> bool:
        """False if a spec is violated, or what was asked for was not found."""
        return True

    @property
    def bad_input(self) -> bool:
        return any(problem.is_error for problem in self.problems)

    def _placed(self, problem: Problem) -> Problem:
        """A problem that has no place in the document is this block's."""
        problem = reworded(problem, in_file)
        if problem.place.source == self.block.source and problem.place.line:
            return problem
        return replace(problem, place=self.block.place())


@dataclass(frozen=True, eq=False)
class Refusal(Answer):
    """The block cannot be answered as it stands, and its problems say why."""


@dataclass(frozen=True, eq=False)
class UseAnswer(Answer):
    log: Log


@dataclass(frozen=True, eq=False)
class SpecAnswer(Answer):
    result: SpecResult
    checked: CheckResult
    """The check of all the document's specs."""

    @property
    def yes(self) -> bool:
        return not self.result.violated


@dataclass(frozen=True, eq=False)
class LearnAnswer(Answer):
    result: LearnResult
    verdicts: Mapping[int, bool]
    """Whether the formula holds, for each `?` trace."""
    alternatives: tuple[Formula, ...] | None = None
    """Other formulas that fit, once they have been asked for."""
    stopped: bool = False
    """Whether the search was cancelled before its time was up."""

    @property
    def yes(self) -> bool:
        return self.result.formula is not None


@dataclass(frozen=True, eq=False)
class MineAnswer(Answer):
    result: MineResult


@dataclass(frozen=True, eq=False)
class ClassifyAnswer(Answer):
    result: ClassifyResult

    @property
    def yes(self) -> bool:
        return self.result.complete


@dataclass(frozen=True, eq=False)
class HtnAnswer(Answer):
    """Its block is the `htn` line, or else the document's first block about plans."""

    result: HtnResult

    @property
    def yes(self) -> bool:
        return self.result.consistent


@dataclass(frozen=True, eq=False)
class Answers(Displayed):
    """All of a document's."""

    answers: Sequence[Answer]

    @property
    def problems(self) -> list[Problem]:
        return list(dict.fromkeys(p for answer in self.answers for p in answer.problems))


def latest(answers: Iterable[Answer]) -> list[Answer]:
    """The last answer for each block, in the order of the document."""
    by_line = {answer.block.line: answer for answer in answers}
    return [by_line[line] for line in sorted(by_line)]
