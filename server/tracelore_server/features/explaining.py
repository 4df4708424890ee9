"""Formulas in words, examples and automata: what hovers and the panel say of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from tracelore.deadline import Deadline
from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.edges import edges
from tracelore.logic.english import english, for_each
from tracelore.logic.explanation import explain
from tracelore.logic.limits import Undecided
from tracelore.logic.options import AutomatonOptions
from tracelore.logic.truth import truth_on
from tracelore.model.log import Log
from tracelore.views.automaton import automaton_svg, automaton_view
from tracelore.views.traces import with_gaps
from tracelore.wording import counted, first_few
from tracelore_grammar.formula import Formula, Op
from tracelore_server.notes import Section

AUTOMATON_SECONDS = 0.3
MOST_STATES_SHOWN = 12
MOST_LINES = 24


@lru_cache(64)
def explained(
    formula: Formula, pictures: bool = False, per: tuple[str, ...] = ()
) -> tuple[Section, ...]:
    sections = [Section("", str(formula)), Section(for_each(per, english(formula)))]
    if formula.first_hole():
        return tuple(sections)
    try:
        found = explain(
            formula, AutomatonOptions(max_states=500), deadline=Deadline(AUTOMATON_SECONDS)
        )
    except Undecided:
        return (
            *sections,
            Section("Its automaton is too large to show here; try tracelore explain."),
        )
    examples = [f"+ {with_gaps(trace)}" for trace in found.accepted]
    examples += [f"- {with_gaps(trace)}" for trace in found.rejected]
    sections.append(
        Section(f"Size {found.size}. It accepts (+) and rejects (-):", "\n".join(examples))
    )
    return tuple(sections) if found.dfa is None else (*sections, _automaton(found.dfa, pictures))


def truth_at(formula: Formula, log: Log, trace: int, step: int) -> str:
    """Each subformula, marked with whether it holds at this step."""
    truth = truth_on(formula, log, trace)
    rows = (
        f"{'✓' if truth.at(node, step) else '✗'} {'  ' * depth}{node}"
        for depth, node in _outline(formula)
    )
    return "\n".join(islice(rows, MOST_LINES))


def _outline(formula: Formula) -> Iterator[tuple[int, Formula]]:
    stack = [(0, formula)]
    while stack:
        depth, node = stack.pop()
        yield depth, node
        if node.op is not Op.NOT or node.children[0].children:
            stack += [(depth + 1, child) for child in reversed(node.children)]


def _automaton(dfa: Dfa, pictures: bool) -> Section:
    states = counted(len(dfa), "state")
    if len(dfa) > MOST_STATES_SHOWN:
        return Section(f"Its automaton has {states}; tracelore explain can draw it.")
    rows = [
        f"{'*' if dfa.accepting[e.source] else ' '}{e.source} → {e.target}  if {e.guard}"
        for e in edges(dfa)
    ]
    text = "\n".join(first_few(rows, MOST_LINES))
    if pictures:
        view = automaton_view(dfa)
        return Section(f"Automaton, {view.counted}", text, automaton_svg(view))
    return Section(f"Automaton, {states} (0 starts, * accepts):", text)
