"""The JSON document of `classify`."""

from __future__ import annotations

from typing import Any

from tracelore.learning.classification.result import ClassifyResult, ClassRule
from tracelore.learning.classification.rules import Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.learning.result import LearnResult
from tracelore.model.log import Log


def classified_json(result: ClassifyResult) -> dict[str, Any]:
    rules, scores = result.classes, result.scores
    return {
        "classes": {r.name: None if r.formula is None else str(r.formula) for r in rules},
        "predictions": [_prediction_json(p, result.tested) for p in result.predictions],
        "accuracy": scores and scores.accuracy,
        "scores": scores and _scores_json(scores),
        "beats_guessing": result.beats_guessing,
        "learning": {r.name: _learning_json(r.learned, r) for r in rules if r.learned},
        "seconds": round(result.seconds, 4),
    }


def _prediction_json(prediction: Prediction, log: Log) -> dict[str, Any]:
    return {
        "trace": log.title(prediction.trace),
        "class": prediction.class_name,
        "matches": list(prediction.matches),
        "actual": prediction.actual,
    }


def _learning_json(learned: LearnResult, rule: ClassRule) -> dict[str, Any]:
    return {
        "traces": rule.members,
        "size": learned.size,
        "minimal": learned.minimal,
        "lower_bound": learned.lower_bound,
        "misclassified": len(learned.misclassified),
        "outcome": learned.outcome.value,
        "reason": learned.reason,
        "by_size": [
            row._asdict() | {"formula": str(row.formula), "size": row.formula.size}
            for row in rule.by_size
        ],
    }


def _scores_json(scores: Scores) -> dict[str, Any]:
    names = scores.names
    return {
        "method": scores.method,
        "traces": len(scores.predictions),
        "balanced_accuracy": scores.balanced_accuracy,
        "baseline": scores.baseline,
        "unmatched": scores.unmatched,
        "ambiguous": scores.ambiguous,
        "precision": {name: scores.precision(name) for name in names},
        "recall": {name: scores.recall(name) for name in names},
        "confusion": {a: {p: scores.confusion[a, p] for p in names} for a in names},
        "mistakes": [_prediction_json(p, scores.log) for p in scores.predictions if p.wrong],
    }
