"""What a user can ask of the HTN learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tracelore.options import Options, option
from tracelore_grammar.source import InputError

Family = Literal[
    "method", "state", "decomposition", "task", "partialness", "action", "plan", "refinement"
]
FAMILIES: tuple[Family, ...] = Family.__args__  # type: ignore[attr-defined]


@dataclass(frozen=True, kw_only=True)
class HtnOptions(Options):
    noise: float = option(
        0.0, "The share of observed atoms that may be wrong.", metavar="FRACTION", least=0, most=0.3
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
        return HtnOptions(noise=other.noise or self.noise, without=other.without or self.without)

    def uses(self, family: Family) -> bool:
        return family not in self.without
