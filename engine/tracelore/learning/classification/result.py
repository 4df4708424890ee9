"""A formula for each class, with what it predicts and how well."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from tracelore.learning.classification.rules import Classifier, Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.learning.result import LearnResult
from tracelore.model.displayed import Displayed
from tracelore.model.log import Log
from tracelore.model.spec import Spec, SpecFile
from tracelore.wording import percent
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError, Problem


class SizeRow(NamedTuple):
    """The best formula that was found of its size, with its balanced accuracies."""

    formula: Formula
    training: float
    held_out: float | None
    """Of the formulas of this size or less that were learned without each fold, on that fold."""
    chosen: bool = False


@dataclass(frozen=True)
class ClassRule:
    name: str
    formula: Formula | None
    members: int = 0
    """The traces of the class that it was learned from."""
    learned: LearnResult | None = None
    """None for a class of a saved classifier."""
    by_size: tuple[SizeRow, ...] = ()
    """What the size was chosen from, if no exact formula held up."""


@dataclass(frozen=True, eq=False)
class ClassifyResult(Displayed):
    classes: tuple[ClassRule, ...]
    tested: Log
    predictions: tuple[Prediction, ...] = ()
    """For the traces of `tested` that were given to be labelled or were held out."""
    scores: Scores | None = None
    notes: tuple[Problem, ...] = ()
    beats_guessing: bool | None = None
    """By cross-validation, if there was any."""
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
        return SpecFile(tuple(self.specs), reading=self.tested.reading)

    @property
    def complete(self) -> bool:
        return all(rule.formula is not None for rule in self.classes)

    @property
    def classifier(self) -> Classifier:
        return classifier_of(self.classes)

    @property
    def specs(self) -> list[Spec]:
        return self.classifier.specs


def classifier_of(rules: tuple[ClassRule, ...]) -> Classifier:
    return Classifier({rule.name: rule.formula for rule in rules if rule.formula is not None})
