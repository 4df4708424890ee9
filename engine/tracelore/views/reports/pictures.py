"""Timelines and automata, as several reports show them."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.failures import Failure, Failures
from tracelore.logic.limits import Undecided
from tracelore.model.log import Log
from tracelore.views.automaton import AutomatonView, automaton_svg, automaton_view
from tracelore.views.outline import Cases, Inline, Line, Outline, Picture, Span, Table, Tone
from tracelore.views.svg import LONGEST_LABEL
from tracelore.views.timeline import (
    Timeline,
    timeline,
    timeline_of_failure,
    timeline_svg,
)
from tracelore.wording import counted, shortened
from tracelore_grammar.formula import Formula

MOST_ILLUSTRATED = 100
"""How many rows of a page's table get pictures, which cost far more than text."""

# Past these, an automaton is slow to build and could not be drawn anyway.
_LARGEST_DRAWN = 40
_MOST_STATES_TRIED = 200


def timeline_of(formula: Formula, log: Log, trace: int, step: int | None = None) -> Picture:
    return _timeline_picture(timeline(formula, log, trace, step))


def failure_timeline(formula: Formula, failure: Failure) -> Picture:
    return _timeline_picture(timeline_of_failure(formula, failure))


def failing_cases(
    rule: str,
    formula: Formula,
    failures: Failures,
    kind: str = "failing",
    rest: str = "--json lists all",
) -> Cases | None:
    noun = f"{kind} {'slice' if failures.among.per else 'case'}"
    title = f"All {counted(len(failures), noun)}" if len(failures) > 1 else f"The {noun}"
    return Cases(title, rule, formula, failures, rest) if failures else None


def _timeline_picture(view: Timeline) -> Picture:
    known = view.place.line and not view.title.startswith(view.place.source)
    title = Span(view.title, "heading"), Span(f" ({view.place})" if known else "", "quiet")
    verdict = " holds" if view.blame is None else f" fails at step {view.step}:"
    said = [Line((title, verdict)), Line(view.blame.reason if view.blame else "")]
    return Picture(lambda: timeline_svg(view), [said, _timeline_lines(view)], said)


def _timeline_lines(view: Timeline) -> Iterator[Line]:
    """Time runs downwards, with a column of dots for each subformula."""
    if view.waveform:
        from tracelore.views.waveform import waveform_lines

        yield from waveform_lines(view.waveform)
        return
    width = max(len(moment.steps) for moment in view.moments) + 2
    clock = max(len(moment.time) + 2 * bool(moment.time) for moment in view.moments)
    margin = " " * (width + 2)
    for index, column in enumerate(view.columns):
        guides = Span(f"{margin}{'│ ' * index}┌ ", "quiet")
        yield Line((guides, Span(shortened(column, LONGEST_LABEL), "formula")))
    for moment in view.moments:
        if moment.skipped:
            yield Line(f"{margin}{'┊ ' * len(view.columns)} {moment.skipped:,} steps", "quiet")
        tone: Tone = "bad" if moment.failing else "unsure" if moment.note else ""
        dots = (Span("● ", "good") if value else Span("· ", "quiet") for value in moment.values)
        said = f" {moment.time:{clock}}{moment.text}" + f"  ← {moment.note}" * bool(moment.note)
        yield Line((Span(f"{moment.steps:>{width}}  ", tone or "quiet"), *dots, Span(said, tone)))


def automaton_of(formula: Formula, *, one_event: bool) -> Outline:
    """Nothing, if it is too large to draw."""
    if formula.size > _LARGEST_DRAWN:
        return None
    try:
        view = automaton_view(to_dfa(formula, one_event=one_event, max_states=_MOST_STATES_TRIED))
    except Undecided:
        return None
    caption = f"The minimal automaton{', with one event at each step' * one_event}: {view.counted}"
    return automaton_picture(view, caption) if view.states else None


def automaton_picture(view: AutomatonView, caption: str = "") -> Outline:
    rows: list[list[Inline]] = []
    for state, verdict in view.states.items():
        start: list[Inline] = [str(state), Span(verdict.value, "good" if verdict.holds else "bad")]
        for edge in (edge for edge in view.edges if edge.source == state):
            rows.append([*start, str(edge.target), edge.guard])
            start = ["", ""]
    moves = Table(["state", "verdict", "to", "on"], rows, len(rows), wide=3)
    dead_end = Line("Any other step makes failure certain." * view.has_dead_end, "quiet")
    if view.tangled:
        return [Line(caption, "quiet"), moves, dead_end]
    return Picture(lambda: automaton_svg(view), [moves, dead_end], Line(caption))
