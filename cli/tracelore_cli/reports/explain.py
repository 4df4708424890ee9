"""The report of `tracelore explain`."""

from __future__ import annotations

from rich.text import Text

from tracelore.logic.english import english
from tracelore.logic.explanation import Comparison, Explanation
from tracelore.views.automaton import automaton_view
from tracelore.views.wording import explain as words
from tracelore.wording import counted
from tracelore_cli.terminal import line, out, table, text


def show_explanation(explanation: Explanation) -> None:
    line(text(explanation.formula, "formula"), Text(f"  size {explanation.size}", "quiet"))
    out.print(text(explanation.english))
    if triviality := words.triviality(explanation):
        line(Text(triviality, "unsure"))
    for heading, mark, traces in (
        ("Accepted", Text("  + ", "good"), explanation.accepted),
        ("Rejected", Text("  - ", "bad"), explanation.rejected),
    ):
        if traces:
            line()
            line(Text(heading, "heading"))
        for trace in traces:
            line(mark, text(trace))
    line()
    _show_automaton(explanation)


def show_comparison(comparison: Comparison) -> None:
    for name, formula in (("A", comparison.first), ("B", comparison.second)):
        line(Text(f"{name}  ", "heading"), text(formula, "formula"))
        out.print(text(f"   {english(formula)}"))
    line()
    line(Text(words.RELATIONS[comparison.relation], "heading"))
    for name, trace in (("A", comparison.only_first), ("B", comparison.only_second)):
        if trace is not None:
            line(f"  only {name} accepts:  ", text(trace))


def _show_automaton(explanation: Explanation) -> None:
    view = automaton_view(explanation.dfa)
    size = f"  {counted(view.size, 'state')}, starting in 0"
    line(Text("Minimal automaton", "heading"), Text(size, "quiet"))
    if not view.states:
        line("  Too large to list; --to dot, mermaid or hoa exports it.")
        return
    rows = table("  state", "verdict", "to", "on")
    for state, verdict in view.states.items():
        start = [Text(f"  {state}"), Text(verdict.value, "good" if verdict.holds else "bad")]
        for edge in (edge for edge in view.edges if edge.source == state):
            rows.add_row(*start, str(edge.target), text(edge.guard, "formula"))
            start = [Text(), Text()]
    out.print(rows)
    if view.has_dead_end:
        line(Text("  Any other step makes failure certain.", "quiet"))
