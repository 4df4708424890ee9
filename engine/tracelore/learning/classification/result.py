"""A formula for each class, with what it predicts and how well."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from tracelore.learning.classification.rules import Classifier, Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.learning.result import LearnResult
from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.model.spec import Spec, SpecFile
from tracelore.wording import percent
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError, Problem


@dataclass(frozen=True)
class ClassRule:
    name: str
    formula: Formula | None
    members: int = 0
    """The traces of the class that it was learned from."""
    learned: LearnResult | None = None
    """None for a class of a saved classifier."""


@dataclass(frozen=True, eq=False)
class ClassifyResult(Displayed):
    classes: tuple[ClassRule, ...]
    tested: Log
    predictions: tuple[Prediction, ...] = ()
    """For the traces of `tested` that were given to be labelled or were held out."""
    scores: Scores | None = None
    notes: tuple[Problem, ...] = ()
    searching: bool = False
    cut_short: bool = False
    """Whether more time might give a better answer."""
    seconds: float = 0.0

    def __repr__(self) -> str:
        accuracy = f", accuracy {percent(self.scores.accuracy)}" if self.scores else ""
        return f"<ClassifyResult: {len(self.classes)} classes{accuracy}>"

    @property
    def spec_file(self) -> SpecFile:
        if not self.complete:
            raise InputError.because("a class has no formula, so there is no classifier")
        return SpecFile(tuple(self.specs))

    @property
    def complete(self) -> bool:
        return all(rule.formula is not None for rule in self.classes)

    @property
    def classifier(self) -> Classifier:
        return classifier_of(self.classes)

    @property
    def specs(self) -> list[Spec]:
        return self.classifier.specs

    @property
    def text(self) -> str:
        return self.classifier.text


def classifier_of(rules: tuple[ClassRule, ...]) -> Classifier:
    return Classifier({rule.name: rule.formula for rule in rules if rule.formula is not None})


def classified_json(result: ClassifyResult) -> dict[str, Any]:
    rules, scores = result.classes, result.scores
    return {
        "classes": {r.name: None if r.formula is None else str(r.formula) for r in rules},
        "predictions": [_prediction_json(p, result.tested) for p in result.predictions],
        "accuracy": scores and scores.accuracy,
        "scores": scores and _scores_json(scores),
        "learning": {r.name: _learning_json(r.learned, r.members) for r in rules if r.learned},
        "seconds": round(result.seconds, 4),
    }


def _prediction_json(prediction: Prediction, log: Log) -> dict[str, Any]:
    return {
        "trace": log.title(prediction.trace),
        "class": prediction.class_name,
        "matches": list(prediction.matches),
        "actual": prediction.actual,
    }


def _learning_json(learned: LearnResult, members: int) -> dict[str, Any]:
    return {
        "traces": members,
        "size": learned.size,
        "minimal": learned.minimal,
        "lower_bound": learned.lower_bound,
        "misclassified": len(learned.misclassified),
        "outcome": learned.outcome.value,
        "reason": learned.reason,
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
