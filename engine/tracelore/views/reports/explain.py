"""The report of one formula, and that of two compared."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tracelore.logic.english import english
from tracelore.logic.explanation import Comparison, Explanation, Relation
from tracelore.model.log import Log, Trace
from tracelore.views.automaton import automaton_view
from tracelore.views.outline import Banner, Claim, Line, Outline, Section, Span
from tracelore.views.reports.pictures import automaton_picture, timeline_of
from tracelore.views.traces import steps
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
    if explanation.valid or not explanation.satisfiable:
        yield Banner(f"{'Every' if explanation.valid else 'No'} trace satisfies it.", "unsure")
    accepted = _examples("Accepted", Span("+ ", "good"), explanation.accepted, full)
    rejected = _examples("Rejected", Span("- ", "bad"), explanation.rejected, full)
    yield Section("", [accepted, rejected], "cards")
    view = automaton_view(explanation.dfa)
    states = Span(f"  {counted(view.size, 'state')}, starting in 0", "quiet")
    too_large = Line("Too large to list; --to dot, mermaid or hoa exports it.")
    shown = automaton_picture(view) if view.states else too_large
    yield Section(("Minimal automaton", states), shown)


def comparison(compared: Comparison, full: bool = False) -> Iterator[Outline]:
    first, second = compared.first, compared.second
    claims = Claim(first, english(first), "A "), Claim(second, english(second), "B ")
    yield Section("", (Section("", claim, "card") for claim in claims), "cards")
    yield Section("", Banner(_RELATIONS[compared.relation], "heading"))
    sides = ("A", compared.only_first, "B", second), ("B", compared.only_second, "A", first)
    for name, trace, other, rejecting in sides:
        if trace is not None and full:
            rejection = timeline_of(rejecting, Log.of([Trace(trace.states, name=other)]), 0)
            yield Section(f"Only {name} accepts", [Line(steps(trace)), rejection])
        elif trace is not None:
            yield Line(f"  only {name} accepts:  {trace}")


def _examples(heading: str, sign: Span, traces: Sequence[Trace], full: bool) -> Section:
    lines = (Line((sign, steps(trace) if full else str(trace))) for trace in traces)
    return Section(heading, lines, "card")
