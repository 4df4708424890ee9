"""The report of one formula, and that of two compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from tracelore.logic.english import english
from tracelore.logic.explanation import Comparison, Explanation, Relation
from tracelore.model.log import Log, Trace
from tracelore.views.automaton import automaton_view
from tracelore.views.outline import Banner, Claim, Inline, Line, Outline, Paragraph, Section, Span
from tracelore.views.reports.pictures import automaton_picture, timeline_of
from tracelore.views.traces import steps, with_gaps
from tracelore.wording import counted

_RELATIONS = {
    Relation.EQUIVALENT: "A and B are equivalent: each implies the other.",
    Relation.STRONGER: "A implies B, but B does not imply A: A is stronger.",
    Relation.WEAKER: "B implies A, but A does not imply B: A is weaker.",
    Relation.INCOMPARABLE: "Neither implies the other.",
}


def outline(explanation: Explanation, full: bool = False) -> Iterator[Outline]:
    size = Span(f"  size {explanation.size}", "quiet")
    yield Section("", Claim((explanation.formula, size), explanation.english), "card")
    if explanation.valid or explanation.satisfiable is False:
        yield Banner(f"{'Every' if explanation.valid else 'No'} trace satisfies it.", "unsure")
    elif explanation.valid is None or explanation.satisfiable is None:
        verb = "breaks" if explanation.valid is None else "satisfies"
        yield Banner(f"No short trace {verb} it; whether any does is undecided.", "unsure")
    accepted = _examples("Accepted", Span("+ ", "good"), explanation.accepted, full)
    rejected = _examples("Rejected", Span("- ", "bad"), explanation.rejected, full)
    yield Section("", [accepted, rejected], "cards")
    if explanation.dfa is None:
        yield Section("No automaton", Paragraph(f"{explanation.why_no_automaton.capitalize()}."))
        return
    view = automaton_view(explanation.dfa)
    size_said = view.counted if full else counted(view.size, "state")
    states = Span(f"  {size_said}, starting in 0", "quiet")
    too_large = Line("Too large to list; --to dot, mermaid or hoa exports it.")
    shown = automaton_picture(view) if view.states else too_large
    yield Section(("Minimal automaton", states), shown)


def comparison(compared: Comparison, full: bool = False) -> Iterator[Outline]:
    first, second = compared.first, compared.second
    claims = Claim(first, english(first), "A "), Claim(second, english(second), "B ")
    yield Section("", (Section("", claim, "card") for claim in claims), "cards")
    yield Section(
        "", Banner(_RELATIONS.get(compared.relation) or _what_is_known(compared), "heading")
    )
    sides = ("A", compared.only_first, "B", second), ("B", compared.only_second, "A", first)
    for name, trace, other, rejecting in sides:
        if trace is not None and full:
            rejection = timeline_of(rejecting, Log.of([replace(trace, name=other)]), 0)
            yield Section(f"Only {name} accepts", [Line(_shown(trace, full)), rejection])
        elif trace is not None:
            yield Line(f"  only {name} accepts:  {with_gaps(trace)}")


def _what_is_known(compared: Comparison) -> str:
    said = {
        True: "{} implies {}.",
        False: "{} does not imply {}.",
        None: "Whether {} implies {} cannot be decided: it rests on how clock bounds add up.",
    }
    return f"{said[compared.implies].format(*'AB')} {said[compared.implied].format(*'BA')}"


def _shown(trace: Trace, full: bool) -> Inline:
    return steps(trace) if full and not trace.times else with_gaps(trace)


def _examples(heading: str, sign: Span, traces: Sequence[Trace], full: bool) -> Section:
    lines = (Line((sign, _shown(trace, full))) for trace in traces)
    return Section(heading, lines, "card")
