"""Timelines and automata, placed in a page."""

from __future__ import annotations

from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import Undecided
from tracelore.model.log import Log
from tracelore.views.automaton import automaton_svg, automaton_view
from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.views.timeline import timeline, timeline_svg
from tracelore_grammar.formula import Formula

MOST_ILLUSTRATED = 100
"""How many rows of a table get pictures, which cost far more than text."""

_LARGEST_DRAWN = 40
_MOST_STATES_TRIED = 200


def picture(svg: str, caption: Content = None) -> Html:
    return tag("figure", tag("div", Html(svg)), caption and tag("figcaption", caption))


def gallery(*pictures: Content) -> Html:
    """Side by side, where they fit."""
    shown = html(*pictures)
    return shown and tag("div.gallery", shown)


def timeline_picture(formula: Formula, log: Log, trace: int, step: int | None = None) -> Html:
    view = timeline(formula, log, trace, step)
    place = str(view.place) if view.place.line else ""
    return picture(timeline_svg(view), None if place == view.title else place)


def automaton_picture(formula: Formula, *, one_event: bool) -> Html:
    """Nothing, if it is too large to draw."""
    if formula.size > _LARGEST_DRAWN:
        return html()
    try:
        view = automaton_view(to_dfa(formula, one_event=one_event, max_states=_MOST_STATES_TRIED))
    except Undecided:
        return html()
    caption = "The minimal automaton" + ", with one event at each step" * one_event
    return picture(automaton_svg(view), caption) if view.states else html()
