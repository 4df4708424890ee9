"""What traces are checked against."""

from __future__ import annotations

from dataclasses import dataclass

from tracelore.model.reading import NO_READING, Reading
from tracelore.options import Options, option
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import NOWHERE, Place


@dataclass(frozen=True, kw_only=True)
class SpecOptions(Options):
    """The settings of a `spec` line. As flags, they are for the specs that have none."""

    per: tuple[str, ...] = option(
        (), "Check each value of these attributes apart, as in pid,fd.", metavar="KEY[,KEY...]"
    )


@dataclass(frozen=True, slots=True)
class Spec:
    """A formula that must hold on every trace but the negative ones, or on one class alone."""

    formula: Formula
    name: str = ""
    class_name: str | None = None
    place: Place = NOWHERE
    per: tuple[str, ...] = ()
    """Keys. If there are any, the formula must hold on each slice of a trace."""

    @property
    def title(self) -> str:
        """What reports call it."""
        return self.name or str(self.formula)


@dataclass(frozen=True, slots=True)
class SpecFile:
    specs: tuple[Spec, ...]
    declared: tuple[str, ...] = ()
    """The file's `props` or activities. If there are any, every other event counts as new."""
    reading: Reading = NO_READING
    """How to read the logs that are checked: `load(..., saved=reading)`."""
