"""A total-order HTN planner, for testing a learned model and for solving problems with it.

It expands each task once for each state and shares the outcomes, so recursion of any kind ends.
Within one task of the problem, short decompositions come first.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from tracelore.htn.matching import UNBOUND, Members, bindings, holds_in, well_typed
from tracelore.htn.model import Action, Atom, Domain, Literal, Method, Pattern, unify

State = frozenset[Atom]


class Application(NamedTuple):
    """An action, or a task and the method that decomposed it."""

    call: Atom
    after: State
    cost: int = 1
    method: Method | None = None
    parts: tuple[Application, ...] = ()


@dataclass(eq=False)
class _Goal:
    call: Atom
    state: State
    stage: int
    """How many of the problem's tasks come before it."""
    context: int
    """The cost of the decomposition that first asked for it."""
    outcomes: dict[State, Application] = field(default_factory=dict)
    callers: list[_Attempt] = field(default_factory=list)


class _Attempt(NamedTuple):
    goal: _Goal
    method: Method
    values: tuple[str, ...]
    parts: tuple[Application, ...] = ()
    cost: int = 0

    @property
    def state(self) -> State:
        return self.parts[-1].after if self.parts else self.goal.state

    def then(self, part: Application) -> _Attempt:
        return self._replace(parts=(*self.parts, part), cost=self.cost + part.cost)


class Search:
    def __init__(
        self, domain: Domain, members: Members, state: State, tasks: Sequence[Atom]
    ) -> None:
        self._domain, self._members = domain, members
        self._methods: dict[str, list[Method]] = defaultdict(list)
        for method in domain.methods:
            self._methods[method.task.name].append(method)
        self._goals: dict[tuple[int, Atom, State], _Goal] = {}
        self._seen: set[object] = set()
        self._agenda: list[tuple[int, int, int, _Attempt]] = []
        self._order = count()
        self._problem = _Goal((), state, 0, 0)
        network = tuple(Pattern(call[0], call[1:]) for call in tasks)
        self._schedule(_Attempt(self._problem, Method("", (), Pattern(""), network), ()))
        self.solution: tuple[Application, ...] | None = None

    @property
    def finished(self) -> bool:
        """Whether there is a `solution`, or can be none."""
        return self.solution is not None or not self._agenda

    def run(self, most_steps: int) -> int:
        """Search on, and give the number of steps taken."""
        for step in range(most_steps):
            if self.finished:
                return step
            attempt = heapq.heappop(self._agenda)[-1]
            goal, method, values, parts, _ = attempt
            key = goal, id(method), values, len(parts), attempt.state
            if key not in self._seen:
                self._seen.add(key)
                (self._finish if len(parts) == len(method.subtasks) else self._advance)(attempt)
        return most_steps

    def _stage(self, attempt: _Attempt) -> int:
        return len(attempt.parts) if attempt.goal is self._problem else attempt.goal.stage

    def _estimate(self, attempt: _Attempt) -> int:
        remaining = len(attempt.method.subtasks) - len(attempt.parts)
        return attempt.goal.context + attempt.cost + 2 * remaining

    def _schedule(self, attempt: _Attempt) -> None:
        rank = -self._stage(attempt), self._estimate(attempt), next(self._order)
        heapq.heappush(self._agenda, (*rank, attempt))

    def _finish(self, attempt: _Attempt) -> None:
        goal, method, _, parts, cost = attempt
        if goal is self._problem:
            self.solution = parts
        elif attempt.state not in goal.outcomes:
            done = goal.outcomes[attempt.state] = Application(
                goal.call, attempt.state, cost, method, parts
            )
            for caller in goal.callers:
                self._schedule(caller.then(done))

    def _advance(self, attempt: _Attempt) -> None:
        subtask, state = attempt.method.subtasks[len(attempt.parts)], attempt.state
        action = self._domain.actions.get(subtask.name)
        requires = tuple(each.through(subtask) for each in action.requires) if action else ()
        known = {index: value for index, value in enumerate(attempt.values) if value != UNBOUND}
        for values in self._choices(attempt.method, requires, known, state, subtask.variables):
            call, chosen = subtask.ground(values), attempt._replace(values=values)
            if action:
                self._schedule(chosen.then(Application(call, apply(action, call, state))))
                continue
            goal = self._goal(call, chosen)
            goal.callers.append(chosen)
            for outcome in goal.outcomes.values():
                self._schedule(chosen.then(outcome))

    def _goal(self, call: Atom, caller: _Attempt) -> _Goal:
        stage, _, state = key = self._stage(caller), call, caller.state
        if key not in self._goals:
            goal = self._goals[key] = _Goal(call, state, stage, self._estimate(caller) - 2)
            for method in self._methods[call[0]]:
                known = unify(method.task, call, {})
                if known is not None and well_typed(method.parameters, known, self._members):
                    for values in self._choices(method, method.requires, known, state, ()):
                        self._schedule(_Attempt(goal, method, values))
        return self._goals[key]

    def _choices(
        self,
        method: Method,
        literals: tuple[Literal, ...],
        known: dict[int, str],
        state: State,
        wanted: Sequence[int],
    ) -> Iterator[tuple[str, ...]]:
        return bindings(method.parameters, literals, known, self._members, holds_in(state), wanted)


def apply(action: Action, call: Atom, state: State) -> State:
    facts = [effect.ground(call[1:]) for effect in action.effects]
    return state.difference([a for a, _ in facts]).union([a for a, value in facts if value])
