"""Learns a formula for each class, labels other traces with them, and scores the result."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.learning.classification.class_search import FEWEST_VALIDATED
from tracelore.learning.classification.labels import (
    SIGN_CLASSES,
    Codes,
    Membership,
    class_names,
)
from tracelore.learning.classification.one_against_rest import OneAgainstRest
from tracelore.learning.classification.options import USUAL_FOLDS, ClassifyOptions
from tracelore.learning.classification.result import ClassifyResult, ClassRule, classifier_of
from tracelore.learning.classification.rules import Classifier, Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.learning.classification.sizing import Fold, Sizing
from tracelore.learning.frontier import Frontier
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
        self._training = self._membership.without(held)
        self._search.update(log, self._training)
        self._exam = self._exam_of(np.union1d(held, log.labelled(Label.UNLABELLED)))
        self._folds: list[Fold] = []
        self._deal(options.folds)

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
        first = Deadline(deadline.remaining() * share, parent=deadline)
        yield from self._search.improve(first)
        if self._doubtful and not self._folds and self._training.counts.sum() >= FEWEST_VALIDATED:
            self._deal(USUAL_FOLDS)
        self._validate(deadline, progress)
        yield from self._search.improve(deadline)
        self._validate(deadline, progress)

    @property
    def _doubtful(self) -> dict[str, Frontier]:
        """The classes whose size is to be chosen, with what there is to choose from."""
        searches = self._search.searches.items()
        return {name: s.frontier for name, s in searches if s.frontier and not s.holds_up}

    def _deal(self, count: int | None) -> None:
        parts = self._training.folds(count, self.options.seed) if count else []
        self._folds = [Fold(self.log, self._training, traces, self.options) for traces in parts]

    def _validate(self, deadline: Deadline, progress: Progress) -> None:
        due = [fold for fold in self._folds if not fold.finished]
        inexact = [name for name, s in self._search.searches.items() if not s.may_be_exact]
        for done, fold in enumerate(due):
            if deadline.passed():
                return
            progress("cross-validating", self._folds.index(fold), len(self._folds))
            fold.improve(
                Deadline(deadline.remaining() / (len(due) - done), parent=deadline), inexact
            )

    def _result(self, deadline: Deadline, *, searching: bool = False) -> ClassifyResult:
        options, ready = self.options, [fold for fold in self._folds if fold.is_ready]
        sizing = Sizing(self._doubtful, [] if searching else ready)
        rules = tuple(
            replace(rule, by_size=sizing.rows(rule.name))
            for rule in self._search.rules(sizing.choices())
        )
        result = self._exam.taken_by(rules, options.abstain)
        if self._folds and len(ready) == len(self._folds) and not searching:
            scores = self._cross_validated(sizing)
            result = replace(result, beats_guessing=scores.beats_guessing if scores else None)
            result = replace(result, scores=scores) if options.folds else result
        elif options.folds and not searching:
            result = replace(result, notes=(_NOT_VALIDATED,))
        own = (note for rule in rules if rule.learned for note in rule.learned.notes)
        return replace(
            result,
            notes=tuple(dict.fromkeys((*self._search.notes, *own, *result.notes))),
            cut_short=not (self._search.finished and all(fold.finished for fold in self._folds)),
            searching=searching,
            seconds=deadline.elapsed(),
        )

    def _cross_validated(self, sizing: Sizing) -> Scores | None:
        predictions: list[Prediction] = []
        for fold in self._folds:
            # A size that was chosen on this fold would flatter its score.
            rules = fold.search.rules(sizing.choices(without=fold))
            exam = _Exam("", self.log, fold.traces.tolist(), self._actual)
            predictions += exam.taken_by(rules, self.options.abstain).predictions
        predictions.sort(key=lambda prediction: prediction.trace)
        method = f"{len(self._folds)}-fold cross-validation"
        return Scores.of(method, self.log, predictions, self._membership.names)

    def _exam_of(self, own: Codes) -> _Exam:
        if self._test is None:
            return _Exam("held-out traces", self.log, own.tolist(), self._actual)
        log = join([self._test, self.log.select(own)]) if len(own) else self._test
        actual = [*_true_classes(self._test, self._membership.names)]
        actual += [self._actual[trace] for trace in own.tolist()]
        return _Exam("test traces", log, range(len(log)), actual)


def apply_classifier(classifier: Classifier, log: Log, *, abstain: bool = False) -> ClassifyResult:
    """Label every trace with a classifier that was saved, and score it where classes are known."""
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
