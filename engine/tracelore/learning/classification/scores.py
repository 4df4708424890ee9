"""How well a classifier does on traces that it did not learn from."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from tracelore.learning.classification.rules import Prediction
from tracelore.model.log import Log


@dataclass(frozen=True, eq=False)
class Scores:
    method: str
    """In words, as "5-fold cross-validation"."""
    log: Log
    predictions: tuple[Prediction, ...]
    """Of the traces of `log` whose class is known; at least one."""
    names: tuple[str, ...]
    """The classifier's classes, and then any that only the tested traces have."""

    @classmethod
    def of(
        cls, method: str, log: Log, predictions: Iterable[Prediction], names: Iterable[str]
    ) -> Scores | None:
        known = tuple(prediction for prediction in predictions if prediction.actual is not None)
        every = dict.fromkeys([*names, *(str(prediction.actual) for prediction in known)])
        return cls(method, log, known, tuple(every)) if known else None

    @cached_property
    def confusion(self) -> Counter[tuple[str | None, str | None]]:
        """By actual and then predicted class. None is predicted when abstaining."""
        return Counter((p.actual, p.class_name) for p in self.predictions)

    @property
    def right(self) -> int:
        return sum(self.confusion[name, name] for name in self.names)

    @property
    def accuracy(self) -> float:
        return self.right / len(self.predictions)

    @property
    def balanced_accuracy(self) -> float:
        """The mean recall, which always naming the commonest class does not flatter."""
        recalls = [recall for recall in map(self.recall, self.names) if recall is not None]
        return sum(recalls) / len(recalls)

    @property
    def baseline(self) -> float:
        """The accuracy of always naming the commonest class."""
        return max(map(self.support, self.names)) / len(self.predictions)

    @property
    def beats_guessing(self) -> bool:
        """Whether guessing would reach its balanced accuracy less than one time in forty."""
        supports = list(filter(None, map(self.support, self.names)))
        chance = 1 / len(supports)
        error = chance * math.sqrt(sum(chance * (1 - chance) / count for count in supports))
        return self.balanced_accuracy >= chance + 2 * error

    @cached_property
    def unmatched(self) -> int:
        return sum(not prediction.matches for prediction in self.predictions)

    @cached_property
    def ambiguous(self) -> int:
        return sum(len(prediction.matches) > 1 for prediction in self.predictions)

    def support(self, name: str) -> int:
        return sum(self.confusion[name, predicted] for predicted in (*self.names, None))

    def precision(self, name: str) -> float | None:
        predicted = sum(self.confusion[actual, name] for actual in self.names)
        return self.confusion[name, name] / predicted if predicted else None

    def recall(self, name: str) -> float | None:
        support = self.support(name)
        return self.confusion[name, name] / support if support else None
