"""A classifier: its formulas, its scores and confusion matrix, and what it predicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from tracelore.learning.classification_result import ClassifyResult, ClassRule
from tracelore.learning.classification_rules import Prediction
from tracelore.learning.classification_scores import Scores
from tracelore.learning.result import LearnResult
from tracelore.traces.log import Log
from tracelore_cli.reports.learn import show_english, standing
from tracelore_cli.terminal import bar, line, out, table, text

_MOST_PREDICTIONS = 30
_MOST_MISTAKES = 8
_MOST_SIZE_SHOWN = 60
_MEMORISED_SIZE = 25
_MATRIX_MARGIN = 24


def show_classified(result: ClassifyResult) -> None:
    for number, rule in enumerate(result.classes):
        if number and rule.learned:
            line()
        _show_rule(rule)
    if any(_looks_memorised(rule.learned) for rule in result.classes):
        advice = "a formula this large may only memorise its traces; try --noise 0.05"
        out.print(text(f"Note: {advice}.", "unsure"))
    if result.scores:
        _show_scores(result.scores)
    if unlabelled := [p for p in result.predictions if p.actual is None]:
        _show_predictions(unlabelled, result.tested)


def _show_rule(rule: ClassRule) -> None:
    name, learned = text(f"@{rule.name}  ", "heading"), rule.learned
    if rule.formula is None:
        line(name, text(f"no formula: {learned.reason if learned else ''}", "bad"))
        return
    if rule.formula.size > _MOST_SIZE_SHOWN:
        line(name, text("too long to show; --json or --output gives it whole", "quiet"))
    else:
        line(name, text(rule.formula, "formula"))
        show_english(rule.formula)
    if learned:
        wrong = f" · wrong on {len(learned.misclassified):,}" if learned.misclassified else ""
        line(standing(learned), text(f" · {_traces(rule.members)}{wrong}", "quiet"))


def _looks_memorised(learned: LearnResult | None) -> bool:
    return learned is not None and (learned.size or 0) > _MEMORISED_SIZE


def _show_scores(scores: Scores) -> None:
    total = len(scores.predictions)
    line()
    line(
        text(f"Accuracy {_percent(scores.accuracy)} ", "heading"),
        bar(scores.accuracy),
        text(f" {scores.right:,} of {total:,}, {scores.method}"),
    )
    others = f"balanced {_percent(scores.balanced_accuracy)}"
    line(text(f"{others} · always the commonest class {_percent(scores.baseline)}", "quiet"))
    if scores.unmatched or scores.ambiguous:
        counts = f"{_traces(scores.unmatched)} matched no class, {scores.ambiguous:,} several"
        line(text(counts, "unsure"))
    line()
    _show_confusion(scores)
    if mistakes := [prediction for prediction in scores.predictions if prediction.wrong]:
        line()
        rows = table("wrong on", "actual", "predicted", "")
        for mistake in mistakes[:_MOST_MISTAKES]:
            title, predicted = scores.log.title(mistake.trace), mistake.class_name or "-"
            remark = text(mistake.remark, "unsure")
            rows.add_row(text(title), text(mistake.actual), text(predicted, "bad"), remark)
        out.print(rows)
        _show_rest(len(mistakes) - _MOST_MISTAKES)


def _show_confusion(scores: Scores) -> None:
    """Columns are headed by numbers if names do not fit, and left out if numbers do not."""
    names, confusion = scores.names, scores.confusion
    predicted: list[str | None] = list(names)
    if any(confusion[name, None] for name in names):
        predicted.append(None)
    room = out.width - _MATRIX_MARGIN - max(12, *(len(name) + 3 for name in names))
    headings = [name or "(none)" for name in predicted]
    titles = list(names)
    digits = len(f"{len(scores.predictions):,}")
    if (digits + 2) * len(predicted) > room:
        predicted, headings = [], []
    elif sum(max(len(heading), digits) + 2 for heading in headings) > room:
        headings = [str(n) if name else "-" for n, name in enumerate(predicted, 1)]
        titles = [f"{number} {name}" for number, name in enumerate(names, 1)]
    rows = table("actual ↓ as →" if predicted else "class")
    for heading in (*headings, "precision", "recall"):
        rows.add_column(text(heading), justify="right")
    for name, title in zip(names, titles, strict=True):
        cells = [_cell(confusion[name, other], right=other == name) for other in predicted]
        rows.add_row(
            text(title), *cells, _percent(scores.precision(name)), _percent(scores.recall(name))
        )
    out.print(rows)


def _cell(count: int, *, right: bool) -> Text:
    return Text(f"{count:,}", "good" if right else "bad") if count else Text("·", "quiet")


def _show_predictions(predictions: Sequence[Prediction], log: Log) -> None:
    line()
    rows = table("trace", "class", "")
    for prediction in predictions[:_MOST_PREDICTIONS]:
        chosen = text(prediction.class_name or "-", "unsure" if prediction.remark else "good")
        tie_break = "; by tie-break" if prediction.remark and prediction.class_name else ""
        remark = text(prediction.remark + tie_break, "quiet")
        rows.add_row(text(log.title(prediction.trace)), chosen, remark)
    out.print(rows)
    if len(predictions) > _MOST_PREDICTIONS:
        _show_rest(len(predictions) - _MOST_PREDICTIONS)
        counts = Counter(prediction.class_name or "no class" for prediction in predictions)
        out.print(text("In all: " + ", ".join(f"{n:,} {name}" for name, n in counts.most_common())))


def _show_rest(count: int) -> None:
    if count > 0:
        line(text(f"and {count:,} more; --json lists all", "quiet"))


def _percent(share: float | None) -> str:
    """Only a perfect score reads as 100%."""
    if share is None:
        return "-"
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def _traces(count: int) -> str:
    return f"{count:,} trace{'s' * (count != 1)}"
