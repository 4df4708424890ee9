"""Places in users' input, and the problems found there."""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import Enum
from typing import NamedTuple

from tracelore_grammar.fixes import Fix, Respelling


class Place(NamedTuple):
    """A range of text. Lines and code points count from 1, 0 is unknown, the end is exclusive."""

    source: str = ""
    line: int = 0
    column: int = 0
    end_line: int = 0
    end_column: int = 0

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.source, self.line, self.column) if part)


NOWHERE = Place()


class Severity(Enum):
    ERROR = "error"
    WARNING = "warning"
    NOTE = "note"


@dataclass(frozen=True, slots=True)
class Problem:
    """The message gives the cause and then the remedy."""

    message: str
    place: Place = NOWHERE
    severity: Severity = Severity.ERROR
    related: tuple[Place, ...] = ()
    fixes: tuple[Fix, ...] = field(default=(), compare=False)
    """The likeliest first."""

    def offering(self, *fixes: Fix) -> Problem:
        return replace(self, fixes=(*self.fixes, *fixes))

    def guessing(self, name: str, known: Iterable[str], otherwise: str = "") -> Problem:
        """With the known name that was probably meant as its remedy, or else with `otherwise`."""
        meant = closest(name, known)
        if meant is None:
            return replace(self, message=self.message + otherwise)
        asking = replace(self, message=f'{self.message}; did you mean "{meant}"?')
        return asking.offering(Respelling(name, meant))

    @property
    def is_error(self) -> bool:
        return self.severity is Severity.ERROR

    def __str__(self) -> str:
        place = str(self.place)
        return f"{place}: {self.message}" if place else self.message


class InputError(ValueError):
    """Input that cannot be used, with every problem that was found in it."""

    def __init__(self, *problems: Problem) -> None:
        super().__init__(*problems)
        self.problems = problems

    @classmethod
    def at(cls, place: Place, message: str) -> InputError:
        return cls(Problem(message, place))

    @classmethod
    def because(cls, message: str) -> InputError:
        return cls(Problem(message))

    def guessing(self, name: str, known: Iterable[str], otherwise: str = "") -> InputError:
        return type(self)(self.problems[0].guessing(name, known, otherwise))

    def __str__(self) -> str:
        return "\n".join(map(str, self.problems))


def refuse_errors(problems: Iterable[Problem]) -> list[Problem]:
    """Raise if any of them is an error; otherwise return the warnings and notes."""
    problems = list(problems)
    if errors := [problem for problem in problems if problem.is_error]:
        raise InputError(*errors)
    return problems


def closest(name: str, known: Iterable[str]) -> str | None:
    """The known name that `name` is probably a misspelling of."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    matches = difflib.get_close_matches(name.casefold(), by_folded, n=1)
    return by_folded[matches[0]] if matches else None


def did_you_mean(name: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name; empty when nothing is close."""
    match = closest(name, known)
    return "" if match is None else f'; did you mean "{match}"?'
