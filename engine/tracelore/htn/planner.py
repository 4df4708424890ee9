"""A total-order HTN planner, for testing a learned model and for solving problems with it.

It expands each task once for each state and shares the outcomes, so recursion of any kind ends.
Within one task of the problem, short decompositions come first.
"""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import NamedTuple

from tracelore.htn.matching import UNBOUND, Effort, Index, bindings, holds_in, well_typed
from tracelore.htn.model import (
    Action,
    Atom,
    Domain,
    Fact,
    Literal,
    Members,
    Method,
    Pattern,
    unify,
)

State = frozenset[Atom]

VALUES_PER_STEP = 10
"""Trying this many values for a variable takes about as long as one step of search."""
MOST_VALUES = 100_000
"""For one subtask. More would fill the memory before the search could look at its limit."""


class Application(NamedTuple):
    """An action, or a task and the method that decomposed it."""

    call: Atom
    after: State
    """Without the atoms that no action changes."""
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
    time: int = 0
    """How many steps of the script come before it."""
    outcomes: dict[tuple[State, int], Application] = field(default_factory=dict)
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
        goal, method, values, parts, cost = self
        return _Attempt(goal, method, values, (*parts, part), cost + part.cost)


def network_of(tasks: Sequence[Atom]) -> Method:
    """Ground tasks, as the subtasks of a problem."""
    return Method("", (), Pattern(""), tuple(Pattern(call[0], call[1:]) for call in tasks))


class Search:
    """With a `script`, the only plan allowed is that one, so that the search parses it."""

    def __init__(
        self,
        domain: Domain,
        members: Members,
        state: State,
        network: Method,
        goal: Sequence[Fact] = (),
        script: Sequence[Atom] | None = None,
    ) -> None:
        self._domain, self._members, self._wanted, self._script = domain, members, goal, script
        self._methods: dict[str, list[Method]] = defaultdict(list)
        for method in domain.methods:
            self._methods[method.task.name].append(method)
        self._fixed = frozenset(atom for atom in state if atom[0] not in domain.fluents)
        self._index = Index(self._fixed, domain.predicates.keys() - domain.fluents, members)
        self._needs: dict[Pattern, tuple[Literal, ...]] = {}
        self._goals: dict[tuple[int, Atom, State, int], _Goal] = {}
        self._seen: set[object] = set()
        self._agenda: list[tuple[int, int, int, _Attempt]] = []
        self._order = count()
        self._steps = 0.0
        self._skipped = False
        self._problem = _Goal((), state - self._fixed, 0, 0)
        self.solution: tuple[Application, ...] | None = None
        self._begin(self._problem, network, {})

    @property
    def finished(self) -> bool:
        """Whether there is a `solution`, or nothing is left to try."""
        return self.solution is not None or not self._agenda

    @property
    def impossible(self) -> bool:
        """Whether every decomposition was tried in vain."""
        return self.solution is None and not self._agenda and not self._skipped

    def holding(self, state: State) -> Callable[[Fact], bool]:
        """The test of facts in a state of this search."""
        return holds_in(state, self._members, self._fixed)

    def run(self, most_steps: int) -> int:
        """Search on, and give the number of steps taken."""
        self._steps = 0
        while self._steps < most_steps and not self.finished:
            self._steps += 1
            attempt = heapq.heappop(self._agenda)[-1]
            goal, method, values, parts, _ = attempt
            key = goal, id(method), values, len(parts), attempt.state, self._time(attempt)
            if key not in self._seen:
                self._seen.add(key)
                (self._finish if len(parts) == len(method.subtasks) else self._advance)(attempt)
        return int(self._steps)

    def _stage(self, attempt: _Attempt) -> int:
        return len(attempt.parts) if attempt.goal is self._problem else attempt.goal.stage

    def _time(self, attempt: _Attempt) -> int:
        return 0 if self._script is None else attempt.goal.time + attempt.cost

    def _estimate(self, attempt: _Attempt) -> int:
        if self._script is not None:
            return -self._time(attempt)
        remaining = len(attempt.method.subtasks) - len(attempt.parts)
        return attempt.goal.context + attempt.cost + 2 * remaining

    def _schedule(self, attempt: _Attempt) -> None:
        self._steps += 1 / VALUES_PER_STEP
        rank = -self._stage(attempt), self._estimate(attempt), next(self._order)
        heapq.heappush(self._agenda, (*rank, attempt))

    def _finish(self, attempt: _Attempt) -> None:
        goal, method, _, parts, cost = attempt
        state, time = end = attempt.state, self._time(attempt)
        if goal is self._problem:
            if time == len(self._script or ()) and all(map(self.holding(state), self._wanted)):
                self.solution = parts
        elif end not in goal.outcomes:
            done = goal.outcomes[end] = Application(goal.call, state, cost, method, parts)
            for caller in goal.callers:
                self._schedule(caller.then(done))

    def _advance(self, attempt: _Attempt) -> None:
        method, state = attempt.method, attempt.state
        subtask = method.subtasks[len(attempt.parts)]
        known = {index: value for index, value in enumerate(attempt.values) if value != UNBOUND}
        if action := self._domain.actions.get(subtask.name):
            self._act(attempt, action, subtask, known)
            return
        for values in self._choices(method, (), known, state, subtask.variables):
            chosen = attempt._replace(values=values)
            goal = self._goal(subtask.ground(values), chosen)
            goal.callers.append(chosen)
            for outcome in goal.outcomes.values():
                self._schedule(chosen.then(outcome))

    def _act(self, attempt: _Attempt, action: Action, step: Pattern, known: dict[int, str]) -> None:
        method, state = attempt.method, attempt.state
        if self._script is not None:
            due = self._script[self._time(attempt) : self._time(attempt) + 1]
            found = unify(step, due[0], known) if due and due[0][0] == step.name else None
            if found is None or not well_typed(method.parameters, found, self._members):
                return
            known = found
        if step not in self._needs:
            self._needs[step] = tuple(each.through(step) for each in action.requires)
        for values in self._choices(method, self._needs[step], known, state, step.variables):
            call = step.ground(values)
            if well_typed(action.parameters, dict(enumerate(call[1:])), self._members):
                done = Application(call, apply(action, call, state))
                self._schedule(attempt._replace(values=values).then(done))

    def _goal(self, call: Atom, caller: _Attempt) -> _Goal:
        stage, _, state, time = key = self._stage(caller), call, caller.state, self._time(caller)
        if key not in self._goals:
            goal = self._goals[key] = _Goal(call, state, stage, self._estimate(caller) - 2, time)
            for method in self._methods[call[0]]:
                known = unify(method.task, call, {})
                if known is not None and well_typed(method.parameters, known, self._members):
                    self._begin(goal, method, known)
        return self._goals[key]

    def _begin(self, goal: _Goal, method: Method, known: dict[int, str]) -> None:
        for values in self._choices(method, method.requires, known, goal.state, ()):
            self._schedule(_Attempt(goal, method, values))

    def _choices(
        self,
        method: Method,
        literals: tuple[Literal, ...],
        known: dict[int, str],
        state: State,
        wanted: Sequence[int],
    ) -> Iterator[tuple[str, ...]]:
        effort, test = Effort(MOST_VALUES), self.holding(state)
        yield from bindings(
            method.parameters,
            literals,
            known,
            self._members,
            test,
            wanted,
            index=self._index,
            effort=effort,
        )
        self._steps += (MOST_VALUES - effort.left) / VALUES_PER_STEP
        self._skipped |= effort.left < 0


def apply(action: Action, call: Atom, state: State) -> State:
    facts = [effect.ground(call[1:]) for effect in action.effects]
    return state.difference([a for a, _ in facts]).union([a for a, value in facts if value])
