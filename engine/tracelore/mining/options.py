"""What a user can ask of the miner."""

from __future__ import annotations

from dataclasses import dataclass

from tracelore.options import Options, option

USUAL_CONFIDENCE = 0.9
"""Real logs have few rules with no exception, and those with some point at what went wrong."""
SCREENFUL = 8
"""How many groups of rules a report shows when `top` is not given."""


@dataclass(frozen=True, kw_only=True)
class MineOptions(Options):
    pattern: tuple[str, ...] = option(
        (), "A formula with holes, or a name from `tracelore patterns`. Repeatable.", metavar="P"
    )
    hole: tuple[str, ...] = option(
        (), "Limit a hole to names or globs, as in 'a=Send*,Pay'. Repeatable.", metavar="HOLE=NAMES"
    )
    per: tuple[str, ...] = option(
        (),
        "Mine each value of these attributes apart, or none; by default keys are found.",
        metavar="KEY[,KEY...]",
    )
    window: bool | None = option(
        None, "Excuse cases that the log's edge cuts short; the default with no --pattern."
    )
    confidence: float | None = option(
        None,
        "The least share of activating traces that satisfy a rule: 1 with --pattern, else 0.9.",
        metavar="C",
        least=0,
        most=1,
    )
    support: float | None = option(
        None,
        "The least share of all traces that activate and satisfy a rule; by default one trace.",
        metavar="S",
        least=0,
        most=1,
    )
    vacuous: bool = option(False, "Also list rules that no trace activates.")
    all: bool = option(False, "List every instance, implied or not.")
    top: int | None = option(
        None, "Keep the K best rules; a report shows a screenful.", metavar="K", least=1
    )
    max_size: int | None = option(
        None,
        "The largest formula for a ?? hole; by default 5 where feasible.",
        least=1,
        metavar="N",
    )
    within: int = option(
        5, "The longest bounded response for a ?? hole.", metavar="STEPS", least=1, most=50
    )
    thresholds: bool = option(True, "Look for thresholds on numeric attributes.")
    deadlines: bool = option(True, "Measure delays, and look for deadlines, waits and heartbeats.")
    input: tuple[str, ...] = option(
        (), "The signals that a design does not drive. Repeatable.", metavar="GLOB"
    )
    holdout: float = option(
        0.5,
        "With labels, the share of traces held out; 0 also saves rules untested.",
        metavar="FRACTION",
        least=0,
        most=0.9,
    )
    seed: int = option(0, "Chooses the held-out traces.", metavar="N", least=0)
    scheduler: str | None = option(
        None, "Count on the Dask cluster at this address.", metavar="ADDRESS", in_files=False
    )

    @property
    def least_confidence(self) -> float:
        if self.confidence is not None:
            return self.confidence
        return 1.0 if self.pattern else USUAL_CONFIDENCE
