"""Whoever called the API: how they hear of problems, watch the work and stop it."""

from __future__ import annotations

import inspect
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from itertools import takewhile
from typing import TYPE_CHECKING

from tracelore.advice import reworded
from tracelore.deadline import Deadline, Progress, no_progress
from tracelore_grammar.source import InputError, Problem, Severity

if TYPE_CHECKING:
    from tracelore.learning.result import LearnResult


class InputWarning(UserWarning):
    """Input that can be used, but may not be what was meant."""


class Caller:
    """A Python program. The command line puts a terminal in its place."""

    command: Sequence[str] = ()
    """As it was typed, if there was one."""

    def tell(self, problems: Iterable[Problem]) -> None:
        """Of problems that do not stop the work. Warnings point at the program's own line."""
        for problem in problems:
            if problem.severity is not Severity.NOTE:
                ours = takewhile(_is_ours, inspect.stack(0))
                said = str(reworded(problem, self.spelled))
                warnings.warn(said, InputWarning, stacklevel=len(list(ours)) + 1)

    def spelled(self, advice: str) -> str:
        """With each flag in the form that this caller would give it."""
        from tracelore.queries.spellings import in_python

        return in_python(advice)

    def watching(self) -> AbstractContextManager[Progress]:
        return nullcontext(no_progress)

    def searching(self, deadline: Deadline | None = None) -> Deadline:
        """From here on, stopping gives the best answer so far."""
        return deadline or Deadline()

    @property
    def interrupted(self) -> bool:
        return False

    def follow(self, results: Iterator[LearnResult], listing: bool) -> LearnResult:
        """The last of a search's improving results."""
        *_, result = results
        return result


_current: ContextVar[Caller] = ContextVar("caller")


def caller() -> Caller:
    return _current.get(None) or Caller()


@contextmanager
def called_by(someone: Caller) -> Iterator[None]:
    token = _current.set(someone)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def working(stage: str) -> Iterator[None]:
    """For work that may take long, and cannot say how far it has come."""
    with caller().watching() as progress:
        progress(stage, 0, None)
        yield


@contextmanager
def advising() -> Iterator[None]:
    """Errors leave the block with their remedies in the caller's terms."""
    try:
        yield
    except InputError as error:
        error.args = error.problems = tuple(reworded(p, caller().spelled) for p in error.problems)
        raise


def _is_ours(entry: inspect.FrameInfo) -> bool:
    return str(entry.frame.f_globals.get("__package__")).partition(".")[0] == "tracelore"
