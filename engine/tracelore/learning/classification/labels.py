"""Which class each trace belongs to, and which traces to learn from and to hold out."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracelore.model.log import Label, Log
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError

NO_CLASS = -1
SIGN_CLASSES = {Label.POSITIVE: "positive", Label.NEGATIVE: "negative"}

Codes = NDArray[np.intp]


class TooFewClasses(InputError):
    """There is nothing to tell apart yet."""


@dataclass(frozen=True, eq=False)
class Membership:
    names: tuple[str, ...]
    """The commonest class first, and then by name."""
    codes: Codes
    """For each trace, an index into `names`, or `NO_CLASS`."""

    @classmethod
    def of(cls, log: Log) -> Membership:
        classes = class_names(log, by_sign=not any(log.classes))
        counts = Counter(name for name in classes if name is not None)
        if len(counts) < 2:
            raise TooFewClasses.because(_too_few_classes(log, list(counts)))
        names = sorted(counts, key=lambda name: (-counts[name], name))
        number: dict[str | None, int] = {name: code for code, name in enumerate(names)}
        return cls(tuple(names), np.array([number.get(c, NO_CLASS) for c in classes], np.intp))

    @property
    def counts(self) -> Codes:
        return np.bincount(self.codes[self.codes != NO_CLASS], minlength=len(self.names))

    def without(self, traces: Codes) -> Membership:
        codes = self.codes.copy()
        codes[traces] = NO_CLASS
        return Membership(self.names, codes)

    def labels(self, code: int) -> NDArray[np.int8]:
        """One class against the rest."""
        labels = np.where(self.codes == code, Label.POSITIVE, Label.NEGATIVE).astype(np.int8)
        labels[self.codes == NO_CLASS] = Label.UNLABELLED
        return labels

    def held_out(self, share: float, seed: int) -> Codes:
        """That share of each class, but at least one trace, and never a class's last."""
        parts = [
            members[: min(max(1, round(share * len(members))), len(members) - 1)]
            for members in self._shuffled(seed)
        ]
        return np.sort(np.concatenate(parts))

    def folds(self, count: int, seed: int) -> list[Codes]:
        """Each class is spread evenly over the folds."""
        dealt = np.concatenate(self._shuffled(seed))
        return [np.sort(dealt[fold::count]) for fold in range(min(count, len(dealt)))]

    def _shuffled(self, seed: int) -> list[Codes]:
        rng = np.random.default_rng(seed)
        return [rng.permutation(np.flatnonzero(self.codes == c)) for c in range(len(self.names))]


def class_names(log: Log, *, by_sign: bool) -> Sequence[str | None]:
    """For each trace. With `by_sign`, + and - are the classes."""
    labels = log.labels.tolist()
    if by_sign:
        return [SIGN_CLASSES.get(label) for label in labels]
    pairs = zip(log.classes, labels, strict=True)
    return [None if label == Label.UNLABELLED else name for name, label in pairs]


def _too_few_classes(log: Log, names: list[str]) -> str:
    found = f"the only class is {quote(names[0])}" if any(log.classes) and names else ""
    return (
        f"classifying needs two classes or more, and {found or 'no trace has one'};"
        " start traces with @class, or give --label COLUMN for a table"
    )
