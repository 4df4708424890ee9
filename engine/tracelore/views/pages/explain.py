"""The page of one formula, and that of two compared."""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.logic.english import english
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.model.log import Log, Trace
from tracelore.views.automaton import automaton_svg, automaton_view
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.pages.parts import Tone, badge, banner, formula_card, section, steps
from tracelore.views.pages.pictures import picture, timeline_picture
from tracelore.views.wording import explain as words
from tracelore.wording import counted
from tracelore_grammar.formula import Formula


def body(explanation: Explanation) -> Html:
    formula, view = explanation.formula, automaton_view(explanation.dfa)
    size = tag("p", badge(f"size {explanation.size}", "quiet"))
    examples = (
        _examples("Accepted", "good", explanation.accepted),
        _examples("Rejected", "bad", explanation.rejected),
    )
    return html(
        formula_card(formula, explanation.english, size),
        banner(words.triviality(explanation), "unsure"),
        tag("div.cards", examples),
        section(
            "Minimal automaton",
            picture(automaton_svg(view), f"{counted(view.size, 'state')}, starting in 0"),
        ),
    )


def comparison_body(comparison: Comparison) -> Html:
    first, second = comparison.first, comparison.second
    named = {"A": first, "B": second}
    return html(
        banner(words.RELATIONS[comparison.relation], ""),
        tag("div.cards", (formula_card(f, english(f), label=name) for name, f in named.items())),
        section("Only A accepts", _difference(comparison.only_first, second, "B")),
        section("Only B accepts", _difference(comparison.only_second, first, "A")),
    )


def _examples(heading: str, tone: Tone, traces: Sequence[Trace]) -> Html | None:
    listed = [tag("p", steps(trace)) for trace in traces]
    return tag("div.card", tag(f"h3.{tone}", heading), listed) if listed else None


def _difference(trace: Trace | None, rejecting: Formula, name: str) -> Html | None:
    if trace is None:
        return None
    log = Log.of([Trace(trace.states, name=name)])
    return html(tag("p", steps(trace)), timeline_picture(rejecting, log, 0))
