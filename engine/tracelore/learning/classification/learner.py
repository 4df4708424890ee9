"""Learns a formula for each class, labels other traces with them, and scores the result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.learning.classification.labels import (
    SIGN_CLASSES,
    Codes,
    Membership,
    class_names,
)
from tracelore.learning.classification.one_against_rest import OneAgainstRest
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.classification.result import ClassifyResult, ClassRule, classifier_of
from tracelore.learning.classification.rules import Classifier, Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.model.building import join
from tracelore.model.log import Label, Log
from tracelore_grammar.names import quote
from tracelore_grammar.source import Problem, Severity

_NOT_VALIDATED = Problem(
    "cross-validation did not finish, so there are no scores; raise --timeout, or use --holdout",
    severity=Severity.WARNING,
)


@dataclass(frozen=True, eq=False)
class _Exam:
    """The traces to label, with the true class of each trace of the log where it is known."""

    method: str
    log: Log
    traces: Sequence[int]
    actual: Sequence[str | None]

    def taken_by(self, rules: tuple[ClassRule, ...], abstain: bool) -> ClassifyResult:
        # A tie-break would be no guide while the true class may be one that has no formula.
        abstain = abstain or any(rule.formula is None for rule in rules)
        classifier = classifier_of(rules)
        predictions = classifier.predict(self.log, self.traces, actual=self.actual, abstain=abstain)
        names = [rule.name for rule in rules]
        scores = Scores.of(self.method, self.log, predictions, names)
        notes = tuple(_unknown_classes(scores, names)) if scores else ()
        return ClassifyResult(rules, self.log, tuple(predictions), scores, notes)


class ClassLearner:
    """What was learned about each class survives `update`. `test` is labelled, never learned."""

    def __init__(
        self, log: Log, options: ClassifyOptions | None = None, test: Log | None = None
    ) -> None:
        self.options, self._test = options or ClassifyOptions(), test
        self._search = OneAgainstRest(self.options)
        self.update(log)

    def update(self, log: Log) -> None:
        options = self.options
        self._membership, self.log = Membership.of(log), log
        self._actual = class_names(log, by_sign=not any(log.classes))
        held = np.zeros(0, np.intp)
        if options.holdout:
            held = self._membership.held_out(options.holdout, options.seed)
        self._search.update(log, self._membership.without(held))
        self._exam = self._exam_of(np.union1d(held, log.labelled(Label.UNLABELLED)))
        self._folds = self._membership.folds(options.folds, options.seed) if options.folds else []
        self._validated: dict[int, tuple[Prediction, ...]] = {}
        self._due: dict[int, OneAgainstRest | None] = dict.fromkeys(range(len(self._folds)))
        """The folds that are not finished, each with its search once that has begun."""

    def learn(
        self, deadline: Deadline | None = None, progress: Progress = no_progress
    ) -> ClassifyResult:
        deadline = Deadline(self.options.timeout, parent=deadline)
        for _ in self._turns(deadline, progress):
            pass
        return self._result(deadline)

    def improve(self, deadline: Deadline | None = None) -> Iterator[ClassifyResult]:
        """A result for each better formula, and then the final one. Call again to go on."""
        deadline = Deadline(self.options.timeout, parent=deadline)
        for _ in self._turns(deadline, no_progress):
            yield self._result(deadline, searching=True)
        yield self._result(deadline)

    def _turns(self, deadline: Deadline, progress: Progress) -> Iterator[None]:
        progress("learning", 0, None)
        share = 0.5 if self._folds else 1
        yield from self._search.improve(Deadline(deadline.remaining() * share, parent=deadline))
        self._validate(deadline, progress)
        yield from self._search.improve(deadline)
        self._validate(deadline, progress)

    def _validate(self, deadline: Deadline, progress: Progress) -> None:
        for number in list(self._due):
            if deadline.passed():
                return
            progress("cross-validating", number, len(self._folds))
            waiting = sum(later >= number for later in self._due)
            self._validate_fold(number, Deadline(deadline.remaining() / waiting, parent=deadline))

    def _validate_fold(self, number: int, deadline: Deadline) -> None:
        fold, search = self._folds[number], self._due[number]
        if search is None:
            # A start from formulas that have seen the fold would flatter the score.
            search = self._due[number] = OneAgainstRest(self.options)
            search.update(self.log, self._membership.without(fold))
        for _ in search.improve(deadline):
            pass
        if search.finished:
            del self._due[number]
        if search.finished or all(rule.formula for rule in search.rules):
            exam = _Exam("", self.log, fold.tolist(), self._actual)
            self._validated[number] = exam.taken_by(search.rules, self.options.abstain).predictions

    def _result(self, deadline: Deadline, *, searching: bool = False) -> ClassifyResult:
        result = self._exam.taken_by(self._search.rules, self.options.abstain)
        if self._folds and len(self._validated) == len(self._folds):
            predictions = [p for fold in self._validated.values() for p in fold]
            predictions.sort(key=lambda prediction: prediction.trace)
            method = f"{len(self._folds)}-fold cross-validation"
            scores = Scores.of(method, self.log, predictions, self._membership.names)
            result = replace(result, scores=scores)
        elif self._folds and not searching:
            result = replace(result, notes=(_NOT_VALIDATED,))
        return replace(
            result,
            notes=(*self._search.notes, *result.notes),
            cut_short=bool(self._due) or not self._search.finished,
            searching=searching,
            seconds=deadline.elapsed(),
        )

    def _exam_of(self, own: Codes) -> _Exam:
        if self._test is None:
            return _Exam("held-out traces", self.log, own.tolist(), self._actual)
        log = join([self._test, self.log.select(own)]) if len(own) else self._test
        actual = [*_true_classes(self._test, self._membership.names)]
        actual += [self._actual[trace] for trace in own.tolist()]
        return _Exam("test traces", log, range(len(log)), actual)


def apply_classifier(classifier: Classifier, log: Log, *, abstain: bool = False) -> ClassifyResult:
    """Label every trace with a classifier that was saved, and score it where classes are known."""
    if log.attributes:
        from tracelore.model.conditions import with_conditions

        formulas = classifier.formulas.values()
        log = with_conditions(log, [name for f in formulas for name in f.propositions()])
    rules = tuple(ClassRule(name, formula) for name, formula in classifier.formulas.items())
    actual = _true_classes(log, list(classifier.formulas))
    return _Exam("test traces", log, range(len(log)), actual).taken_by(rules, abstain)


def _true_classes(test: Log, names: Sequence[str]) -> Sequence[str | None]:
    # A log without labels reads as all positive, so only a negative trace shows that it has any.
    signed = set(names) == set(SIGN_CLASSES.values()) and len(test.labelled(Label.NEGATIVE)) > 0
    return class_names(test, by_sign=signed)


def _unknown_classes(scores: Scores, names: Sequence[str]) -> Iterator[Problem]:
    for name in scores.names[len(names) :]:
        trace = next(p.trace for p in scores.predictions if p.actual == name)
        message = f"the classifier has no class {quote(name)}, so its traces count as wrong"
        place = scores.log.place(trace)
        yield Problem(message, place, Severity.WARNING).guessing(name, names)
