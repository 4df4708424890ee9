"""The words of a classifier's report."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from tracelore.learning.classification.result import ClassifyResult, ClassRule
from tracelore.learning.classification.rules import Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.wording import counted

_MEMORISED_SIZE = 25


def training(rule: ClassRule) -> str:
    wrong = len(rule.learned.misclassified) if rule.learned else 0
    return counted(rule.members, "trace") + (f" · wrong on {wrong:,}" if wrong else "")


def memorising(result: ClassifyResult) -> str:
    """Empty unless a learned formula is suspiciously large."""
    if all((rule.learned.size or 0) <= _MEMORISED_SIZE for rule in result.classes if rule.learned):
        return ""
    return "Note: so large a formula may only memorise its traces; allow errors with --noise."


def ties(scores: Scores) -> str:
    counts = {"no class": scores.unmatched, "several classes": scores.ambiguous}
    return " · ".join(f"{counted(n, 'trace')} matched {what}" for what, n in counts.items() if n)


def predicted_classes(scores: Scores) -> list[str | None]:
    """The columns of the confusion matrix. None stands for abstaining."""
    abstained = any(scores.confusion[name, None] for name in scores.names)
    return [*scores.names, *[None] * abstained]


def remark(prediction: Prediction) -> str:
    tie_break = "; by tie-break" if prediction.remark and prediction.class_name else ""
    return prediction.remark + tie_break


def totals(predictions: Sequence[Prediction]) -> str:
    counts = Counter(prediction.class_name or "no class" for prediction in predictions)
    return "In all: " + ", ".join(f"{count:,} {name}" for name, count in counts.most_common())


def score(share: float | None) -> str:
    """Only a perfect score reads as 100%."""
    if share is None:
        return "-"
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"
