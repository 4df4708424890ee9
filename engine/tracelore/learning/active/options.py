"""What a user can ask of active learning."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tracelore.learning.options import SearchOptions
from tracelore.options import Options, option


@dataclass(frozen=True, kw_only=True)
class ActiveOptions(SearchOptions):
    timeout: float = option(
        60.0, "Of search in all, with a target or a command.", metavar="SECONDS", least=0
    )
    one_event: bool = option(False, "Ask only about traces with one event a step.")
    questions: int | None = option(None, "Stop after this many.", metavar="N", least=0)
    confirm: int = option(
        12, "Stop once the formula has foreseen this many answers in a row.", metavar="N", least=1
    )
    tests: int = option(
        100, "Random traces on which a command must then agree too.", metavar="N", least=0
    )
    seed: int = option(0, "Decides the random traces.", metavar="N", least=0)


@dataclass(frozen=True, kw_only=True)
class CommandOptions(Options):
    oracle_format: Literal["json", "lore"] = option("json", "How the command gets each trace.")
    oracle_timeout: float = option(
        30.0, "The time that the command has for each.", metavar="SECONDS", least=0.01, most=1e6
    )
