"""From a formula to its minimal DFA: explore its progression, then merge states (Moore)."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

from tracelore.deadline import Deadline
from tracelore.logic.automata.dfa import Dfa, Node
from tracelore.logic.automata.progression import Progression
from tracelore.logic.limits import MAX_STATES, Budget
from tracelore_grammar.formula import Formula

SHAPES_KEPT = 4096
LARGEST_KEPT = 200
VISITS_PER_OPERATION = 10

_Shape = tuple[object, ...]
_by_shape: dict[tuple[_Shape, bool], Dfa] = {}


def to_dfa(
    formula: Formula,
    *,
    one_event: bool = False,
    sort_propositions: bool = False,
    max_states: int = MAX_STATES,
    deadline: Deadline | None = None,
) -> Dfa:
    """The smallest DFA that agrees with the formula on every non-empty trace.

    Propositions are tested in the order of their first mention, which keeps diagrams small, or
    with `sort_propositions` by name, which makes the result depend on the meaning alone.
    """
    shape, names = _shape(formula, sort_propositions)
    known = _by_shape.get((shape, one_event))
    if known is not None and len(known) <= max_states:
        return replace(known, propositions=names)
    budget = Budget(max_states, deadline)
    with budget.depth():
        dfa = _minimise(_explore(formula, names, one_event, budget), budget)
    if len(dfa) + len(dfa.nodes) <= LARGEST_KEPT:
        if len(_by_shape) >= SHAPES_KEPT:
            _by_shape.clear()
        _by_shape[shape, one_event] = dfa
    return dfa


def forget() -> None:
    """Drop the translations that are kept for reuse."""
    _by_shape.clear()
    _shape.cache_clear()


@lru_cache(maxsize=1 << 14)
def _shape(formula: Formula, sort_propositions: bool) -> tuple[_Shape, tuple[str, ...]]:
    """The formula without its names, so that all instances of a pattern share one translation."""
    mentioned = formula.propositions()
    names = sorted(mentioned) if sort_propositions else mentioned
    variable = {name: number for number, name in enumerate(names)}
    return (formula.shape(), *map(variable.get, mentioned)), tuple(names)


def _explore(formula: Formula, names: tuple[str, ...], one_event: bool, budget: Budget) -> Dfa:
    progression = Progression(formula, names, one_event, budget)
    states = [(progression.start, False)]
    numbers = {states[0]: 0}
    nodes: list[Node] = []
    places: dict[int, int] = {}

    def place_of(diagram: int) -> int:
        if diagram not in places:
            variable, low, high = progression.bdd.nodes[diagram]
            if variable < progression.end:
                nodes.append((variable, place_of(low), place_of(high)))
                places[diagram] = len(nodes) - 1
            else:
                state = progression.advance(diagram), progression.accepts(diagram)
                places[diagram] = ~numbers.setdefault(state, len(states))
                if len(numbers) > len(states):
                    states.append(state)
                    budget.check(states=len(states))
        return places[diagram]

    roots = [place_of(unfolding) for unfolding, _ in states]
    return Dfa(names, one_event, tuple(nodes), tuple(roots), tuple(ends for _, ends in states))


def _minimise(dfa: Dfa, budget: Budget) -> Dfa:
    blocks, count = [int(accepts) for accepts in dfa.accepting], len(set(dfa.accepting))
    for rounds in itertools.count():
        budget.check(operations=rounds * (len(dfa) + len(dfa.nodes)) // VISITS_PER_OPERATION)
        nodes, roots = _over_blocks(dfa, blocks)
        signatures: dict[tuple[int, int], int] = {}
        pairs = zip(blocks, roots, strict=True)
        refined = [signatures.setdefault(pair, len(signatures)) for pair in pairs]
        if len(signatures) == count:
            break
        blocks, count = refined, len(signatures)
    root_of = dict(zip(blocks, roots, strict=True))
    accepts = dict(zip(blocks, dfa.accepting, strict=True))
    start = blocks[0]
    if ~start not in {*roots, *(place for node in nodes for place in node[1:])}:
        # Nothing returns to the start, so an accepting state with its edges can stand in for it.
        start = next((b for b, root in root_of.items() if root == roots[0] and accepts[b]), start)
    order, kept_nodes, kept_roots = _renumber(start, nodes, root_of)
    return replace(
        dfa, nodes=kept_nodes, roots=kept_roots, accepting=tuple(accepts[b] for b in order)
    )


def _over_blocks(dfa: Dfa, blocks: Sequence[int]) -> tuple[list[Node], list[int]]:
    """The reduced diagrams, and each state's root, once every successor stands for its block."""
    numbers: dict[Node, int] = {}
    # Negative places index this list from its end, where the states are.
    moved = [0] * len(dfa.nodes) + [~block for block in reversed(blocks)]
    for number, (variable, low, high) in enumerate(dfa.nodes):
        low, high = moved[low], moved[high]
        moved[number] = (
            low if low == high else numbers.setdefault((variable, low, high), len(numbers))
        )
    return list(numbers), [moved[root] for root in dfa.roots]


def _renumber(
    start: int, nodes: Sequence[Node], root_of: dict[int, int]
) -> tuple[list[int], tuple[Node, ...], tuple[int, ...]]:
    """The states in breadth-first order, with their nodes and roots numbered to match."""
    order = [start]
    kept: list[Node] = []
    moved = {~start: ~0}

    def move(place: int) -> int:
        if place not in moved:
            if place < 0:
                moved[place] = ~len(order)
                order.append(~place)
            else:
                variable, low, high = nodes[place]
                kept.append((variable, move(low), move(high)))
                moved[place] = len(kept) - 1
        return moved[place]

    roots = tuple(move(root_of[state]) for state in order)
    return order, tuple(kept), roots
