"""Classification with scikit-learn's interface. scikit-learn itself is not needed."""

from __future__ import annotations

from dataclasses import fields, replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.learning.classification.learner import ClassLearner
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.model.log import Label, Log
from tracelore.traces.loading import load
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError, did_you_mean

_NOT_PARAMETERS = ("folds", "holdout", "seed", "abstain")
_DEFAULTS = {f.name: f.default for f in fields(ClassifyOptions) if f.name not in _NOT_PARAMETERS}


class FormulaClassifier:
    """Learns a formula for each class. Parameters are those of `classify`: `noise=0.05`.

    `X` is a `Log`, or a list of traces, each a list of events or of sets of propositions.
    After `fit`, `formulas_` has the formula of each of `classes_`, and `result_` all the rest.
    """

    def __init__(self, **parameters: Any) -> None:
        self.set_params(**_DEFAULTS | parameters)

    def __repr__(self) -> str:
        given = (f"{k}={v!r}" for k, v in self.get_params().items() if v != _DEFAULTS[k])
        return f"{type(self).__name__}({', '.join(given)})"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {name: getattr(self, name) for name in _DEFAULTS}

    def set_params(self, **parameters: Any) -> Self:
        for name, value in parameters.items():
            if name not in _DEFAULTS:
                remedy = did_you_mean(name, _DEFAULTS) or f"; they are {', '.join(_DEFAULTS)}"
                raise InputError.because(f"{quote(name)} is not a parameter{remedy}")
            setattr(self, name, value)
        return self

    def fit(self, X: Any, y: ArrayLike | None = None) -> Self:
        """Without `y`, the traces must have classes of their own."""
        log = _log_of(X)
        if y is not None:
            classes = np.asarray(y)
            if classes.shape != (len(log),):
                raise InputError.because(
                    f"y must have one class for each of the {len(log)} traces,"
                    f" and its shape is {classes.shape}"
                )
            log = replace(log.with_label(Label.CLASS_MEMBER), classes=list(map(str, classes)))
        result = ClassLearner(log, ClassifyOptions(**self.get_params())).learn()
        for rule in result.classes:
            if rule.formula is None and rule.learned:
                raise InputError.because(f"class {quote(rule.name)}: {rule.learned.reason}")
        self.result_, formulas = result, result.classifier.formulas
        self.classes_ = np.unique(list(formulas) if y is None else classes)
        self.formulas_ = {name: formulas[str(name)] for name in self.classes_}
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """A trace that matches no class or several goes by `Classifier`'s tie-break."""
        if not hasattr(self, "result_"):
            raise InputError.because("this classifier is not fitted yet; call fit first")
        index: dict[str | None, int] = {str(name): i for i, name in enumerate(self.classes_)}
        predictions = self.result_.classifier.predict(_log_of(X))
        return self.classes_[[index[prediction.class_name] for prediction in predictions]]

    def score(self, X: Any, y: ArrayLike) -> float:
        """The accuracy."""
        return float(np.mean(self.predict(X) == np.asarray(y)))

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        return Tags(
            estimator_type="classifier",
            target_tags=TargetTags(required=True),
            classifier_tags=ClassifierTags(),
            input_tags=InputTags(one_d_array=True, two_d_array=False),
        )


def _log_of(traces: Any) -> Log:
    return traces if isinstance(traces, Log) else load(traces)
