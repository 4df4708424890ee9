"""Which propositions each hole may take."""

from __future__ import annotations

import csv
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase

from tracelore.logic.patterns.pattern import Pattern
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import normalize, quote
from tracelore_grammar.source import InputError, Problem, Severity


class HoleLimits:
    """Settings such as `a=Send*,Pay`, applied to the propositions of a log."""

    def __init__(
        self,
        settings: Sequence[str],
        propositions: Sequence[str],
        among: Collection[str] | None = None,
    ) -> None:
        self._among = set(propositions if among is None else among)
        self._everything = sorted(propositions)
        self._allowed: dict[str, set[str]] = {}
        for setting in settings:
            hole, equals, names = normalize(setting).partition("=")
            if not equals or not names.strip():
                message = f"{quote(setting)} limits no hole; write it as in a=Send*,Pay"
                raise InputError.because(message)
            self._allowed.setdefault(hole.strip().lstrip("?"), set()).update(self._matching(names))

    def check_holes(self, patterns: Sequence[Pattern]) -> None:
        known = sorted({hole.name for pattern in patterns for hole in pattern.holes})
        for name in self._allowed:
            if name not in known:
                holes = ", ".join(known) or "none"
                raise InputError.because(f"no hole is named {quote(name)}; the holes are: {holes}")

    def names(self, hole: Formula, pattern: Pattern) -> list[str]:
        """The limit of a `??` hole holds for every proposition in it."""
        written = next((outer for outer, shape in pattern.fillers if hole in shape.holes()), hole)
        allowed = self._allowed.get(written.name)
        return sorted(self._among if allowed is None else allowed & self._among)

    @property
    def everything_allowed(self) -> list[str]:
        return sorted(self._among)

    def allows(self, name: str) -> bool:
        return name in self._among

    def limits(self, hole: Formula) -> bool:
        return hole.name in self._allowed

    def _matching(self, names: str) -> Iterator[str]:
        listed = next(csv.reader([" ".join(names.splitlines())], skipinitialspace=True))
        for glob in [names] if names in self._everything else filter(None, map(str.strip, listed)):
            if glob in self._everything:
                yield glob
            elif found := [name for name in self._everything if fnmatchcase(name, glob)]:
                yield from found
            else:
                error = InputError.because(f"no proposition matches {quote(glob)}")
                raise error.guessing(glob, self._everything, "; `tracelore inspect` lists them")


def absent_constants(patterns: Sequence[Pattern], propositions: Sequence[str]) -> list[Problem]:
    """A warning for each name of a pattern that no trace has. A likely slip is an error."""
    named = dict.fromkeys(name for pattern in patterns for name in pattern.constants)
    absent = [
        Problem(f"{quote(name)} is in no trace").guessing(name, propositions)
        for name in named
        if name not in propositions
    ]
    if slips := [problem for problem in absent if problem.fixes]:
        raise InputError(*slips)
    return [replace(problem, severity=Severity.WARNING) for problem in absent]
