"""A classifier: its formulas, its scores and confusion matrix, and what it predicts."""

from __future__ import annotations

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text

from tracelore.learning.classification.result import ClassifyResult, ClassRule
from tracelore.learning.classification.rules import Prediction
from tracelore.learning.classification.scores import Scores
from tracelore.model.log import Log
from tracelore.views.wording import classify as words
from tracelore_cli.reports.learn import show_english, standing
from tracelore_cli.terminal import bar, line, out, show_rest, table, text

_MOST_PREDICTIONS = 30
_MOST_MISTAKES = 8
_MOST_SIZE_SHOWN = 60
_RATES = ("precision", "recall")


def show_classified(result: ClassifyResult) -> None:
    for number, rule in enumerate(result.classes):
        if number and rule.learned:
            line()
        _show_rule(rule)
    if memorising := words.memorising(result):
        out.print(text(memorising, "unsure"))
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
        line(standing(learned), text(f" · {words.training(rule)}", "quiet"))


def _show_scores(scores: Scores) -> None:
    total = len(scores.predictions)
    line()
    line(
        text(f"Accuracy {words.score(scores.accuracy)} ", "heading"),
        bar(scores.accuracy),
        text(f" {scores.right:,} of {total:,}, {scores.method}"),
    )
    others = f"balanced {words.score(scores.balanced_accuracy)}"
    line(text(f"{others} · always the commonest class {words.score(scores.baseline)}", "quiet"))
    if ties := words.ties(scores):
        line(text(ties, "unsure"))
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
        show_rest(len(mistakes) - _MOST_MISTAKES)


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
    columns = dict(zip(words.predicted_classes(scores), [*titles, "(none)"], strict=False))
    rows = table("actual ↓ as →")
    for title in (*columns.values(), *_RATES * rates):
        rows.add_column(text(title), justify="right")
    for name in scores.names:
        cells = (_cell(scores.confusion[name, other], right=other == name) for other in columns)
        rows.add_row(text(columns[name]), *cells, *_rates(scores, name) * rates)
    return rows


def _rates(scores: Scores, name: str) -> tuple[str, str]:
    return words.score(scores.precision(name)), words.score(scores.recall(name))


def _fits(rows: Table) -> bool:
    return out.measure(rows, options=out.options.update_width(2 * out.width)).maximum <= out.width


def _cell(count: int, *, right: bool) -> Text:
    return Text(f"{count:,}", "good" if right else "bad") if count else Text("·", "quiet")


def _show_predictions(predictions: Sequence[Prediction], log: Log) -> None:
    line()
    rows = table("trace", "class", "")
    for prediction in predictions[:_MOST_PREDICTIONS]:
        chosen = text(prediction.class_name or "-", "unsure" if prediction.remark else "good")
        remark = text(words.remark(prediction), "quiet")
        rows.add_row(text(log.title(prediction.trace)), chosen, remark)
    out.print(rows)
    if len(predictions) > _MOST_PREDICTIONS:
        show_rest(len(predictions) - _MOST_PREDICTIONS)
        out.print(text(words.totals(predictions)))
