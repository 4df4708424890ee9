"""The page of a log."""

from __future__ import annotations

from tracelore.traces.summary import Summary
from tracelore.views.pages.markup import Html, html
from tracelore.views.pages.parts import code, facts, paragraph, section, steps, tiles
from tracelore.views.pages.tables import Row, number, share, table
from tracelore.views.wording import summary as words


def body(summary: Summary) -> Html:
    figures = {
        "traces": summary.traces,
        "events": summary.events,
        "activities": len(summary.frequencies),
        "variants": summary.variants,
    }
    if not summary.traces:
        return tiles(figures)
    return html(
        tiles(figures),
        facts(words.facts(summary)),
        section("Activities", _activities(summary)),
        section("Commonest variants", _variants(summary)),
        section("Attributes", _attributes(summary)),
    )


def _activities(summary: Summary) -> Html:
    rows = (
        Row(
            [
                (code(found.name), paragraph(found.template or "", "quiet")),
                number(found.events),
                number(found.traces),
                share(found.traces / summary.traces),
            ]
        )
        for found in summary.frequencies
    )
    return table(["Activity", "Events", "Traces", "Share"], rows, len(summary.frequencies))


def _variants(summary: Summary) -> Html:
    rows = (
        Row([steps(v.example), v.first, number(v.traces), share(v.traces / summary.traces)])
        for v in summary.commonest
    )
    return table(["Steps", "First", "Traces", "Share"], rows, len(summary.commonest))


def _attributes(summary: Summary) -> Html:
    rows = (
        Row([each.name, words.values(each), number(each.events)]) for each in summary.attributes
    )
    return table(["Attribute", "Values", "Events"], rows, len(summary.attributes), wide=1)
