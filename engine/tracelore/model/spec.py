"""What traces are checked against."""

from __future__ import annotations

from dataclasses import dataclass, field

from tracelore.model.reading import NO_READING, Reading
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import write_value
from tracelore_grammar.source import NOWHERE, Place


@dataclass(frozen=True, slots=True)
class Spec:
    """A formula that must hold on every trace but the negative ones, or on one class alone."""

    formula: Formula
    name: str = ""
    class_name: str | None = None
    place: Place = NOWHERE
    per: tuple[str, ...] = ()
    """Keys. If there are any, the formula must hold on each slice of a trace."""
    window: bool = False
    """Whether the log is a window, whose edges may have cut traces short."""
    text: str = field(default="", compare=False)
    """The formula as it was written, if it was."""
    keys_compared: bool = False
    """As Declare's `same`: a step that lacks a key is not left out, but agrees with no other."""
    plain: Formula | None = None
    """If a reset suspends it, the formula before that was worked in."""
    tolerance: float = 0.0
    """The share of the traces that trigger it which are expected to break it."""

    @property
    def title(self) -> str:
        """What reports call it."""
        return self.name or self.written

    @property
    def shown(self) -> Formula:
        """Where the spec fails this does too, and no reset clutters its English or its blame."""
        return self.plain or self.formula

    @property
    def written(self) -> str:
        formula = self.plain or self.formula
        return f"{formula} per={write_value(','.join(self.per))}" if self.per else str(formula)


@dataclass(frozen=True, slots=True)
class SpecFile:
    specs: tuple[Spec, ...]
    declared: tuple[str, ...] = ()
    """The file's `props` or activities. If there are any, every other event counts as new."""
    reading: Reading = NO_READING
    """How to read the logs that are checked: `load(..., saved=reading)`."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(key for spec in self.specs for key in spec.per))
