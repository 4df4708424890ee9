"""A DFA's edges, each labelled with a short formula for the letters that take it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

from tracelore.logic.automata.bdd import NO, YES, Bdd
from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.limits import Budget, TooManyStates
from tracelore_grammar.formula import Formula, conjunction, disjunction, prop

EDGES_PER_STATE = 5


@dataclass(frozen=True, slots=True)
class Edge:
    source: int
    target: int
    guard: Formula


def edges(dfa: Dfa, budget: Budget | None = None) -> list[Edge]:
    """Exactly one edge of a state fits any letter. Raises `Undecided` past the budget."""
    budget = budget or Budget()
    budget.check(states=_count_edges(dfa) // EDGES_PER_STATE)
    with budget.depth():
        return list(_event_edges(dfa) if dfa.one_event else _state_edges(dfa, budget))


def listable_edges(dfa: Dfa, most_states: int) -> list[Edge] | None:
    """The edges, unless there are too many states to show, or a label is too long."""
    try:
        return edges(dfa, Budget(most_states * most_states)) if len(dfa) <= most_states else None
    except TooManyStates:
        return None


def _count_edges(dfa: Dfa) -> int:
    targets: list[int] = []

    def below(place: int) -> int:
        return 1 << ~place if place < 0 else targets[place]

    for _, low, high in dfa.nodes:
        targets.append(below(low) | below(high))
    return sum(below(root).bit_count() for root in dfa.roots)


def _event_edges(dfa: Dfa) -> Iterator[Edge]:
    columns = dfa.event_columns
    for state, usual in enumerate(columns[None]):
        special: dict[int, list[Formula]] = {}
        for name in dfa.propositions:
            if columns[name][state] != usual:
                special.setdefault(columns[name][state], []).append(prop(name))
        yield Edge(state, usual, conjunction(~e for group in special.values() for e in group))
        yield from (Edge(state, target, disjunction(group)) for target, group in special.items())


def _state_edges(dfa: Dfa, budget: Budget) -> Iterator[Edge]:
    bdd = Bdd(budget)
    literals = [(~prop(name), prop(name)) for name in dfa.propositions]

    @cache
    def guards(place: int) -> dict[int, int]:
        if place < 0:
            return {~place: YES}
        variable, *branches = dfa.nodes[place]
        low, high = map(guards, branches)
        budget.check(operations=len(bdd.nodes))
        return {t: bdd.node(variable, low.get(t, NO), high.get(t, NO)) for t in low | high}

    def formula(guard: int) -> Formula:
        """A conjunction of independent parts stays one; anything else is a sum of products."""
        return conjunction(
            disjunction(
                conjunction(literals[v][value] for v, value in cube) for cube in bdd.cubes(f)
            )
            for f in bdd.factors(guard)
        )

    label = cache(formula)
    for state, root in enumerate(dfa.roots):
        for target, guard in sorted(guards(root).items()):
            yield Edge(state, target, label(guard))
