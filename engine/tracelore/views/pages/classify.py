"""The page of a classifier."""

from __future__ import annotations

from tracelore.learning.classification.result import ClassifyResult, ClassRule
from tracelore.learning.classification.scores import Scores
from tracelore.views.pages.learn import standing
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.pages.parts import (
    badge,
    banner,
    formula_card,
    paragraph,
    section,
    steps,
    tiles,
)
from tracelore.views.pages.tables import Row, table
from tracelore.views.wording import classify as words
from tracelore.views.wording.learn import short_english


def body(result: ClassifyResult) -> Html:
    return html(
        tag("div.cards", map(_class, result.classes)),
        banner(words.memorising(result), "unsure"),
        _scores(result.scores) if result.scores else None,
        section("Predictions", _predictions(result)),
    )


def _class(rule: ClassRule) -> Html:
    learned, label = rule.learned, f"@{rule.name}"
    if rule.formula is None:
        reason = paragraph(f"No formula: {learned.reason if learned else ''}.", "bad")
        return tag("div.card", tag("h3", label), reason)
    training = tag("span.quiet", words.training(rule))
    proof = tag("p", standing(learned), " ", training) if learned else None
    return formula_card(rule.formula, short_english(rule.formula), proof, label=label)


def _scores(scores: Scores) -> Html:
    figures: dict[str, int | str] = {
        "accuracy": words.score(scores.accuracy),
        f"right, of {len(scores.predictions):,}": scores.right,
        "balanced accuracy": words.score(scores.balanced_accuracy),
        "always the commonest class": words.score(scores.baseline),
    }
    mistakes, log = [p for p in scores.predictions if p.wrong], scores.log
    rows = (
        Row(
            [
                log.title(mistake.trace),
                mistake.actual,
                (badge(mistake.class_name or "-", "bad"), paragraph(mistake.remark, "quiet")),
                steps(log[mistake.trace]),
            ]
        )
        for mistake in mistakes
    )
    wrong = table(["Trace", "Actual", "Predicted", "Steps"], rows, len(mistakes), wide=3)
    ties = paragraph(words.ties(scores), "unsure")
    return html(
        section(f"Scores: {scores.method}", tiles(figures), ties, _confusion(scores)),
        section("Mistakes", wrong),
    )


def _confusion(scores: Scores) -> Html:
    predicted = words.predicted_classes(scores)
    headings = ["Actual ↓ predicted →", *(name or "(none)" for name in predicted)]
    head = tag("tr", (tag("th", h, scope="col") for h in [*headings, "Precision", "Recall"]))
    rows = (
        tag(
            "tr",
            tag("th", actual, scope="row"),
            (_count(scores, actual, name) for name in predicted),
            (tag("td", words.score(rate(actual))) for rate in (scores.precision, scores.recall)),
        )
        for actual in scores.names
    )
    return tag("div.frame.snug", tag("table.matrix", tag("thead", head), tag("tbody", rows)))


def _count(scores: Scores, actual: str, predicted: str | None) -> Html:
    """Shaded by its share of the row."""
    if not (count := scores.confusion[actual, predicted]):
        return tag("td.quiet", "·")
    tone, heat = "good" if actual == predicted else "bad", count / scores.support(actual)
    return tag(f"td.heat.{tone}", f"{count:,}", style=f"--heat:{0.1 + 0.3 * heat:.0%}")


def _predictions(result: ClassifyResult) -> Html:
    unlabelled, log = [p for p in result.predictions if p.actual is None], result.tested
    rows = (
        Row(
            [
                log.title(each.trace),
                (
                    badge(each.class_name or "-", "unsure" if each.remark else "good"),
                    paragraph(words.remark(each), "quiet"),
                ),
                steps(log[each.trace]),
            ]
        )
        for each in unlabelled
    )
    listed = table(["Trace", "Class", "Steps"], rows, len(unlabelled), wide=2)
    return listed and html(paragraph(words.totals(unlabelled)), listed)
