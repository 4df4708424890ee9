"""What a user can ask of the learner."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal

from tracelore.options import Options, option
from tracelore_grammar.source import InputError


@dataclass(frozen=True, kw_only=True)
class SearchOptions(Options):
    """Shared by everything that learns formulas."""

    timeout: float = option(10.0, "Then give the best answer so far.", metavar="SECONDS", least=0)
    pattern: str | None = option(None, "A formula with ? and ?? holes to fill.", metavar="P")
    operators: str | None = option(None, "The operators to use, as in F,G,&,!.", metavar="LIST")
    past: bool = option(False, "Use the past operators too: Y, Z, O, H, S and T.")
    max_size: int | None = option(None, "Give no larger formula.", metavar="N", least=1)
    stop_size: int | None = option(None, "Stop at this size or less.", metavar="N", least=1)
    first: bool = option(False, "Stop at the first consistent formula.")
    noise: float = option(
        0.0, "The share of traces that may be wrong.", metavar="FRACTION", least=0, most=1
    )
    engine: Literal["auto", "sat", "search"] = option("auto", "The exact engine to use.")
    jobs: int | None = option(None, "Threads to use; by default every core.", metavar="N", least=1)
    memory: float = option(2.0, "Narrow the search to stay within this.", metavar="GB", least=0.25)


@dataclass(frozen=True, kw_only=True)
class LogSearchOptions(SearchOptions):
    """For traces that may have times and attributes."""

    events_only: bool = option(False, "Find no deadlines, and compare no attributes.")
    ignore: tuple[str, ...] = option(
        (), "Do not compare this column. Repeatable.", metavar="COLUMN"
    )


@dataclass(frozen=True, kw_only=True)
class LearnOptions(LogSearchOptions):
    per: tuple[str, ...] = option(
        (), "A formula for each value of these attributes, as in pid,fd.", metavar="KEYS"
    )
    all: bool = option(False, "List every consistent formula up to --max-size.")
    top: int | None = option(
        None, "List the K smallest that are not equivalent.", metavar="K", least=1
    )
    shared: bool = option(False, "Count a repeated subformula once, with the SAT engine.")

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.all and self.top:
            raise InputError.because("all and top ask for different lists; give one of them")
        if self.shared and (self.all or self.top or self.engine == "search"):
            raise InputError.because("shared is for the SAT engine alone, without all or top")
