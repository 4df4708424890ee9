"""The page of a check."""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.logic.checking import CheckResult, SpecResult, telling_failures
from tracelore.logic.english import english
from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.views.pages.parts import badge, banner, code, folded, paragraph, section
from tracelore.views.pages.pictures import (
    MOST_ILLUSTRATED,
    automaton_picture,
    gallery,
    timeline_picture,
)
from tracelore.views.pages.tables import Figure, Row, number, share, table
from tracelore.views.wording import check as words

_NAMES_LISTED = 20
_TIMELINES = 3
_SPECS_WITH_SEVERAL = 10


def body(result: CheckResult) -> Html:
    return html(
        banner(words.verdict(result), "good" if result.passed else "bad"),
        paragraph(words.negatives(result, _NAMES_LISTED)),
        section("Events never seen before", _new_events(result)),
        section("Specs", spec_table(result.specs, result)),
    )


def spec_table(specs: Sequence[SpecResult], result: CheckResult) -> Html:
    """The most violated come first."""
    ranked = sorted(specs, key=lambda checked: -checked.violated)
    rows = (_row(checked, result, rank) for rank, checked in enumerate(ranked))
    return table(["Verdict", "Spec", "Satisfied", "Violations"], rows, len(specs), wide=1)


def _row(checked: SpecResult, result: CheckResult, rank: int) -> Row:
    spec, total = checked.spec, checked.satisfied + checked.violated
    verdict = badge("holds", "good") if total else badge("no traces", "quiet")
    description = (
        tag("p", tag("b", words.label(spec)), " ", code(spec.formula)),
        paragraph(english(spec.formula, events=result.events)),
        paragraph(words.catches(checked), "quiet"),
    )
    cells: list[Figure | Content] = [
        badge("violated", "bad") if checked.violated else verdict,
        description,
        share(checked.satisfied / total, "verdict") if total else Figure(-1, "-"),
        number(checked.violated),
    ]
    return Row(cells, _evidence(checked, result, rank))


def _evidence(checked: SpecResult, result: CheckResult, rank: int) -> Html:
    formula, log = checked.spec.formula, result.log
    breakers = (
        paragraph(words.breakers(checked, log, _NAMES_LISTED), "quiet")
        if checked.violated
        else None
    )
    if rank >= MOST_ILLUSTRATED:
        return folded("Violations", breakers)
    failures = telling_failures(
        checked.violations, log, _TIMELINES if rank < _SPECS_WITH_SEVERAL else 1
    )
    return folded(
        "Counterexamples and automaton" if checked.violated else "Automaton",
        breakers,
        paragraph(words.NOT_EARLIEST * bool(checked.violated and not checked.earliest), "quiet"),
        gallery(
            (timeline_picture(formula, log, trace, step) for trace, step in failures),
            automaton_picture(formula, one_event=result.events),
        ),
        unfolded=bool(checked.violated) and rank == 0,
    )


def _new_events(result: CheckResult) -> Html:
    events = words.new_events(result)
    rows = (
        Row([code(event.name), words.first_seen(event, result.log), number(len(event.traces))])
        for event in events
    )
    listed = table(["Event", "First in", "Traces"], rows, len(events))
    return listed and html(listed, paragraph(words.NEW_EVENT_REMEDY, "quiet"))
