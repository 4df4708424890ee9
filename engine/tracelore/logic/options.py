"""The options of checking, explaining and monitoring."""

from __future__ import annotations

from dataclasses import dataclass
from enum import StrEnum

from tracelore.logic.limits import MAX_STATES
from tracelore.options import Options, option


class Export(StrEnum):
    """The forms that a formula can be written in."""

    ENGLISH = "english"
    SPOT = "spot"
    LTLF2DFA = "ltlf2dfa"
    DOT = "dot"
    MERMAID = "mermaid"
    HOA = "hoa"
    SVG = "svg"
    ALTERNATING = "alternating"
    REWARD_MACHINE = "reward-machine"


@dataclass(frozen=True, kw_only=True)
class AutomatonOptions(Options):
    one_event: bool = option(False, "Assume that one event happens at each step.")
    max_states: int = option(MAX_STATES, "Refuse automata with more states.", metavar="N", least=1)


@dataclass(frozen=True, kw_only=True)
class MonitorOptions(AutomatonOptions):
    end: tuple[str, ...] = option(
        (), "An event that ends its case, or with keys its slice. Repeatable.", metavar="EVENT"
    )
    idle: str | None = option(
        None, "End a case or slice that has had no step for so long, as in 5m.", metavar="DURATION"
    )
    max_slices: int = option(
        1_000_000, "Drop the idlest slices when more are unfinished.", metavar="N", least=1
    )
    every: bool = option(False, "Report each trigger that fails, as for deadlines.")
    changes: bool = option(False, "Also report each turn between true and false so far.")


@dataclass(frozen=True, kw_only=True)
class SpecOptions(Options):
    """The settings of a `spec` line. As flags, they are for the specs that have none."""

    per: tuple[str, ...] = option(
        (), "Check each value of these attributes apart, as in pid,fd.", metavar="KEY[,KEY...]"
    )
    window: bool = option(False, "A case that the log's edge cuts short is pending, not violated.")
    tolerance: float = option(
        0.0,
        "Fail only if significantly more than this share of the triggering traces break a spec.",
        metavar="SHARE",
        least=0,
        most=1,
    )
