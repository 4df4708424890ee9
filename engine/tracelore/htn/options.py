"""What a user can ask of the HTN learner."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Literal

from tracelore.options import Options, option
from tracelore_grammar.source import InputError

Family = Literal[
    "method", "state", "decomposition", "task", "partialness", "action", "plan", "refinement"
]
FAMILIES: tuple[Family, ...] = Family.__args__  # type: ignore[attr-defined]
TIMEOUT = 60


@dataclass(frozen=True, kw_only=True)
class HtnOptions(Options):
    noise: float | None = option(
        None,
        "The share of observed atoms that may be wrong.",
        metavar="FRACTION",
        least=0,
        most=0.3,
    )
    learn_actions: bool = option(False, "Learn the actions, even if a domain file has them.")
    timeout: float | None = option(
        None, f"Then give the best model so far; by default {TIMEOUT}.", metavar="SECONDS", least=0
    )
    hold_out: float | None = option(
        None,
        "Test a model learned without this share of the plans; by default a third, given problems.",
        metavar="FRACTION",
        least=0,
        most=0.9,
    )
    without: tuple[str, ...] = option(
        (), f"Leave out a family of constraints: {', '.join(FAMILIES)}.", metavar="FAMILY"
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in self.without:
            if name not in FAMILIES:
                known = ", ".join(FAMILIES)
                raise InputError.because(f"without must be one of {known}, not {name!r}")

    def overridden_by(self, other: HtnOptions | None) -> HtnOptions:
        """These options, from a file, with those that the user gave in their place."""
        if other is None:
            return self
        given = {name: value for name, value in vars(other).items() if not _is_unset(value)}
        return replace(self, **given)

    @property
    def seconds(self) -> float:
        return TIMEOUT if self.timeout is None else self.timeout

    def uses(self, family: Family) -> bool:
        return family not in self.without


def _is_unset(value: object) -> bool:
    return value is None or value is False or value == ()
