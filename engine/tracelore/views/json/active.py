"""The JSON document of `active`."""

from __future__ import annotations

from typing import Any

from tracelore.learning.active.result import ActiveResult, Ending
from tracelore.model.log import Label

_ANSWERS = {Label.POSITIVE: "yes", Label.NEGATIVE: "no", Label.UNLABELLED: "skip"}


def active_json(result: ActiveResult) -> dict[str, Any]:
    learned = result.learned
    return {
        "formula": None if learned.formula is None else str(learned.formula),
        "size": learned.size,
        "positives": result.positives,
        "negatives": result.negatives,
        "exact": result.ending is Ending.EXACT,
        "minimal": learned.minimal,
        "lower_bound": learned.lower_bound,
        "ending": result.ending.value,
        "foreseen": result.foreseen,
        "seconds": round(result.seconds, 4),
        "rounds": [
            {
                "guess": None if step.guess is None else str(step.guess),
                "trace": str(step.trace),
                "answer": _ANSWERS[step.trace.label],
            }
            for step in result.rounds
        ],
    }
