"""The options of explaining and monitoring."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tracelore.logic.limits import MAX_STATES
from tracelore.options import Options, option


@dataclass(frozen=True, kw_only=True)
class AutomatonOptions(Options):
    one_event: bool = option(False, "Assume that one event happens at each step.")
    max_states: int = option(MAX_STATES, "Refuse automata with more states.", metavar="N", least=1)


@dataclass(frozen=True, kw_only=True)
class MonitorOptions(AutomatonOptions):
    end: tuple[str, ...] = option(
        (), "An event that ends its case, which settles its verdicts. Repeatable.", metavar="EVENT"
    )
    changes: bool = option(False, "Also report each turn between true and false so far.")


@dataclass(frozen=True, kw_only=True)
class StreamOptions(Options):
    format: Literal["lore", "events", "csv", "jsonl"] | None = option(
        None, "How steps are written; by default told from the first line."
    )
    case: str | None = option(None, "The column that names a row's case.", metavar="COLUMN")
    event: str | None = option(None, "The column that names its event.", metavar="COLUMN")
