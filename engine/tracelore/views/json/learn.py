"""The JSON document of `learn`."""

from __future__ import annotations

from typing import Any

from tracelore.learning.result import LearnResult, ShortFormula
from tracelore.model.log import Log


def learned_json(result: LearnResult) -> dict[str, Any]:
    log = result.log
    document: dict[str, Any] = {
        "formula": None if result.formula is None else str(result.formula),
        "size": result.size,
        "minimal": result.minimal,
        "lower_bound": result.lower_bound,
        "misclassified": len(result.misclassified),
        "seconds": round(result.seconds, 4),
        "outcome": result.outcome.value,
    }
    details = {
        "reason": result.reason,
        "per": list(result.per),
        "proved_over": result.proved_over,
        "same_as": result.same_as and str(result.same_as),
        "terms": list(map(str, result.terms)),
        "short": result.short and _short_json(result.short, log),
        "shared_size": result.shared_size,
        "misclassified_traces": [log.title(trace) for trace in result.misclassified],
        "conflicts": [
            {"positive": _named(log, positive), "negative": _named(log, negative)}
            for positive, negative in result.conflicts
        ],
        "formulas": [{"formula": str(f), "size": f.size} for f in result.formulas],
        "tradeoff": [{"formula": str(f), "size": f.size, "errors": n} for f, n in result.tradeoff],
    }
    document |= {key: value for key, value in details.items() if value}
    return document | ({"complete": result.listed_all} if result.formulas else {})


def _short_json(short: ShortFormula, log: Log) -> dict[str, Any]:
    return {
        "formula": str(short.formula),
        "size": short.formula.size,
        "balanced_accuracy": short.balanced_accuracy,
        "beats_guessing": short.beats_guessing,
        "misclassified_traces": [log.title(trace) for trace in short.misclassified],
    }


def _named(log: Log, trace: int) -> dict[str, str]:
    return {"trace": log.title(trace), "place": str(log.place(trace))}
