"""How the Python API tells its caller of problems that do not stop the work."""

from __future__ import annotations

import warnings
from collections.abc import Iterable

from tracelore_grammar.source import Problem, Severity


class InputWarning(UserWarning):
    """Input that can be used, but may not be what was meant."""


def warn_of(problems: Iterable[Problem], *, wrapped: bool = True) -> None:
    """At the line that called the API. A function with options is `wrapped` in one more frame."""
    for problem in problems:
        if problem.severity is not Severity.NOTE:
            warnings.warn(str(problem), InputWarning, stacklevel=3 + wrapped)
