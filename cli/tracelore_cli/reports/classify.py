"""A classifier: its formulas, its scores and confusion matrix, and what it predicts."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from rich.table import Table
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
_RATES = ("precision", "recall")


def show_classified(result: ClassifyResult) -> None:
    for number, rule in enumerate(result.classes):
        if number and rule.learned:
            line()
        _show_rule(rule)
    if any(_looks_memorised(rule.learned) for rule in result.classes):
        advice = "so large a formula may only memorise its traces; allow errors with --noise"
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
        if rule.formula.size > 1:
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
    ties = {"no class": scores.unmatched, "several classes": scores.ambiguous}
    if counts := [f"{_traces(count)} matched {what}" for what, count in ties.items() if count]:
        line(text(" · ".join(counts), "unsure"))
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
    """If names make the matrix too wide it uses numbers, and if those do it is left out."""
    names = scores.names
    if _fits(together := _matrix(scores, names, rates=True)):
        out.print(together)
        return
    numbers = [str(number) for number in range(1, len(names) + 1)]
    if _fits(matrix := _matrix(scores, numbers, rates=False)):
        out.print(matrix)
        line()
    key = table("", "class", *_RATES, numeric=("", *_RATES))
    for number, name in zip(numbers, names, strict=True):
        key.add_row(number, text(name), *_rates(scores, name))
    out.print(key)


def _matrix(scores: Scores, titles: Sequence[str], *, rates: bool) -> Table:
    columns: dict[str | None, str] = dict(zip(scores.names, titles, strict=True))
    if any(scores.confusion[name, None] for name in scores.names):
        columns[None] = "(none)"
    rows = table("actual ↓ as →")
    for title in (*columns.values(), *_RATES * rates):
        rows.add_column(text(title), justify="right")
    for name in scores.names:
        cells = (_cell(scores.confusion[name, other], right=other == name) for other in columns)
        rows.add_row(text(columns[name]), *cells, *_rates(scores, name) * rates)
    return rows


def _rates(scores: Scores, name: str) -> tuple[str, str]:
    return _percent(scores.precision(name)), _percent(scores.recall(name))


def _fits(rows: Table) -> bool:
    return out.measure(rows, options=out.options.update_width(2 * out.width)).maximum <= out.width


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
