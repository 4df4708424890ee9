"""Satisfiability, implication and equivalence, each with a shortest witness.

With `one_event`, exactly one event happens at each step. It may be one that the formulas do not
mention, which a witness shows as `{}`, unless `events` lists all that exist. Every function may
raise `tracelore.logic.limits.Undecided`. With clock bounds that is common, and a witness is short
but perhaps not the shortest.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from operator import getitem
from typing import TypedDict, TypeVar, Unpack

from tracelore.deadline import Deadline
from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.progression import Progression
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import MAX_STATES, Budget, NeedsClock
from tracelore.logic.timing import timed_models, without_clock
from tracelore.model.log import State, Trace
from tracelore_grammar.formula import Formula, Op, conjunction, operands

S = TypeVar("S", bound=Hashable)
Formulas = Formula | Iterable[Formula]
"""One formula, or several that hold together."""


class Assumptions(TypedDict, total=False):
    one_event: bool
    events: Collection[str] | None
    max_states: int
    deadline: Deadline | None


def witness(
    formulas: Formulas,
    *,
    one_event: bool = False,
    events: Collection[str] | None = None,
    max_states: int = MAX_STATES,
    deadline: Deadline | None = None,
) -> Trace | None:
    """A shortest trace that satisfies the formulas, or None if no trace does."""
    budget, formulas = Budget(max_states, deadline), _listed(formulas)
    if any(formula.uses_clock() for formula in formulas):
        return _timed_witness(conjunction(formulas), one_event, events, budget)
    if one_event:
        automata = [
            to_dfa(part, one_event=True, max_states=max_states, deadline=deadline)
            for formula in formulas
            for part in operands(formula, Op.AND)
        ]
        return _search_product(automata, events, budget)
    with budget.depth():
        return _search_progression(conjunction(formulas), budget)


def satisfiable(formulas: Formulas, **assumptions: Unpack[Assumptions]) -> bool:
    return witness(formulas, **assumptions) is not None


def counterexample(
    premises: Formulas, conclusion: Formula, **assumptions: Unpack[Assumptions]
) -> Trace | None:
    """A shortest trace that satisfies the premises and breaks the conclusion."""
    return witness([*_listed(premises), ~conclusion], **assumptions)


def implies(premises: Formulas, conclusion: Formula, **assumptions: Unpack[Assumptions]) -> bool:
    return counterexample(premises, conclusion, **assumptions) is None


def difference(a: Formula, b: Formula, **assumptions: Unpack[Assumptions]) -> Trace | None:
    """A shortest trace that satisfies exactly one of the two."""
    return witness(~Formula(Op.IFF, a, b), **assumptions)


def equivalent(a: Formula, b: Formula, **assumptions: Unpack[Assumptions]) -> bool:
    return a is b or difference(a, b, **assumptions) is None


def language_key(
    formula: Formula,
    *,
    one_event: bool = False,
    max_states: int = MAX_STATES,
    deadline: Deadline | None = None,
) -> Hashable:
    """A value that two formulas share exactly when they are equivalent."""
    dfa = to_dfa(
        formula,
        one_event=one_event,
        sort_propositions=True,
        max_states=max_states,
        deadline=deadline,
    )
    if one_event:
        columns = dfa.event_columns
        telling = tuple(item for item in columns.items() if item[1] != columns[None])
        return dfa.accepting, columns[None], telling
    nodes = tuple((dfa.propositions[variable], low, high) for variable, low, high in dfa.nodes)
    return dfa.accepting, dfa.roots, nodes


def _listed(formulas: Formulas) -> list[Formula]:
    return [formulas] if isinstance(formulas, Formula) else list(formulas)


def _shortest(
    start: S, moves: Callable[[S], Iterable[tuple[State, S, bool]]], budget: Budget
) -> Trace | None:
    """Search breadth-first. A move is a letter, its successor and whether the trace may end."""
    came_from: dict[S, tuple[S, State] | None] = {start: None}
    queue = [start]
    for state in queue:
        budget.check(states=len(queue))
        for letter, successor, accepts in moves(state):
            if accepts:
                letters = [letter]
                while (origin := came_from[state]) is not None:
                    state = origin[0]
                    letters.append(origin[1])
                return Trace(tuple(reversed(letters)))
            if successor not in came_from:
                came_from[successor] = state, letter
                queue.append(successor)
    return None


def _timed_witness(
    formula: Formula, one_event: bool, events: Collection[str] | None, budget: Budget
) -> Trace | None:
    with budget.depth():
        if _search_progression(without_clock(formula, one_event=one_event), budget) is None:
            return None
    if models := timed_models(formula, one_event=one_event, events=events):
        return min(models, key=len)
    raise NeedsClock.because(
        "this cannot be decided: it rests on how bounds in clock time add up, and no short trace"
        " settles it; check the formulas against a log instead"
    )


def _search_progression(formula: Formula, budget: Budget) -> Trace | None:
    names = formula.propositions()
    progression = Progression(formula, names, False, budget)
    seen: set[int] = set()

    def moves(successor: int | None) -> Iterator[tuple[State, int | None, bool]]:
        unfolding = progression.start if successor is None else progression.advance(successor)
        # Letters with fewer true propositions come first, since they read best.
        queue: list[tuple[int, State]] = [(unfolding, frozenset())]
        for diagram, letter in queue:
            while diagram not in seen:
                seen.add(diagram)
                variable, low, high = progression.bdd.nodes[diagram]
                if variable >= progression.end:
                    yield letter, diagram, progression.accepts(diagram)
                else:
                    queue.append((high, letter | {names[variable]}))
                    diagram = low

    return _shortest(None, moves, budget)


def _search_product(
    automata: Sequence[Dfa], events: Collection[str] | None, budget: Budget
) -> Trace | None:
    columns = [dfa.event_columns for dfa in automata]
    letters = [
        (frozenset([] if event is None else [event]), [c.get(event, c[None]) for c in columns])
        for event in _telling_events(automata, events)
    ]
    accepting = [dfa.accepting for dfa in automata]
    traps = [(index, dfa.dead) for index, dfa in enumerate(automata) if dfa.dead is not None]

    def moves(states: tuple[int, ...]) -> Iterator[tuple[State, tuple[int, ...], bool]]:
        for letter, column in letters:
            after = tuple(map(getitem, column, states))
            if not any(after[index] == dead for index, dead in traps):
                yield letter, after, all(map(getitem, accepting, after))

    return _shortest((0,) * len(automata), moves, budget)


def _telling_events(automata: Sequence[Dfa], events: Collection[str] | None) -> list[str | None]:
    """The events that the automata mention, and one to stand for all the others."""
    mentioned = dict.fromkeys(name for dfa in automata for name in dfa.propositions)
    if events is None:
        return [None, *mentioned]
    other = next(([event] for event in events if event not in mentioned), [])
    return [*other, *(name for name in mentioned if name in events)]
