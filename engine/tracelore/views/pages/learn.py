"""The page of a learned formula."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.learning.result import LearnResult, Outcome
from tracelore.logic.checking import check, telling_failures
from tracelore.model.log import Label, Log
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.pages.parts import (
    badge,
    banner,
    code,
    formula_card,
    paragraph,
    section,
    steps,
    tiles,
)
from tracelore.views.pages.pictures import automaton_picture, gallery, timeline_picture
from tracelore.views.pages.tables import Row, number, share, table
from tracelore.views.wording import learn as words
from tracelore_grammar.formula import Formula

_TIMELINES = 3
_LARGEST_ILLUSTRATED = 60


def body(result: LearnResult) -> Html:
    log, formula = result.log, result.formula
    positives, negatives = (len(log.labelled(label)) for label in (Label.POSITIVE, Label.NEGATIVE))
    counts = {"positive traces": positives, "negative traces": negatives}
    figures = tiles(counts | {"seconds": f"{result.seconds:.2f}"})
    if formula is None:
        failure = banner(f"No formula: {result.reason or 'the search goes on'}.", "bad")
        return html(failure, figures, section("Traces with both labels", _conflicts(result)))
    return html(
        formula_card(formula, words.short_english(formula), tag("p", standing(result))),
        banner(result.reason and f"Note: {result.reason}.", "unsure"),
        figures,
        section("Formulas that fit", _listed(result)),
        section(words.mistakes(result), _mistakes(result)),
        section("What smaller formulas cost", _tradeoff(result, positives + negatives)),
        None if result.outcome is Outcome.TRIVIAL else _illustrations(formula, log),
    )


def standing(result: LearnResult) -> Html:
    return badge(words.standing(result), "good" if result.minimal else "unsure")


def _listed(result: LearnResult) -> Html:
    if not result.formulas:
        return html()
    rows = (
        Row([number(each.size), (code(each), paragraph(words.short_english(each), "quiet"))])
        for each in result.formulas
    )
    ending = paragraph(words.listing(result), "good" if result.listed_all else "unsure")
    return html(table(["Size", "Formula"], rows, len(result.formulas), wide=1), ending)


def _conflicts(result: LearnResult) -> Html:
    log = result.log
    rows = (
        Row([words.located(log, positive), words.located(log, negative), steps(log[positive])])
        for positive, negative in result.conflicts
    )
    return table(["Positive", "Negative", "Steps"], rows, len(result.conflicts), wide=2)


def _mistakes(result: LearnResult) -> Html:
    log = result.log
    rows = (
        Row([words.located(log, trace), Label(log.labels[trace]).name.lower(), steps(log[trace])])
        for trace in result.misclassified
    )
    return table(["Trace", "Label", "Steps"], rows, len(result.misclassified), wide=2)


def _tradeoff(result: LearnResult, total: int) -> Html:
    if len(result.tradeoff) < 2:
        return html()
    rows = (
        Row([number(formula.size), code(formula), number(errors), share(1 - errors / total)])
        for formula, errors in result.tradeoff
    )
    return table(["Size", "Formula", "Errors", "Right"], rows, len(result.tradeoff), wide=1)


def _illustrations(formula: Formula, log: Log) -> Iterator[Html]:
    if formula.size > _LARGEST_ILLUSTRATED:
        return
    checked = check(log, [formula])
    failures = telling_failures(checked.specs[0].caught, log, _TIMELINES)
    timelines = (timeline_picture(formula, log, trace, step) for trace, step in failures)
    yield section("Why it rejects negative traces", gallery(timelines))
    yield section("Automaton", automaton_picture(formula, one_event=checked.events))
