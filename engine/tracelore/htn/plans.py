"""Plans as they were recorded: steps, observations and parts of decomposition trees.

Time `t` is the state before step `t`, counting from 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from tracelore.htn.model import ROOT_TYPE, Action, Atom, Domain, Fact, Method
from tracelore_grammar.names import atom_text
from tracelore_grammar.source import NOWHERE, Place, Problem


class Observation(NamedTuple):
    time: int
    true: frozenset[Atom]
    false: frozenset[Atom] = frozenset()
    complete: bool = True

    def says(self, atom: Atom) -> bool | None:
        if atom in self.true:
            return True
        return False if self.complete or atom in self.false else None


class Item(NamedTuple):
    """A step, or the recorded task with this index in `Plan.given`."""

    call: Atom
    start: int
    end: int
    given: int | None = None


class Given(NamedTuple):
    """A recorded task. Its items are its subtasks if it is exact; else levels may be missing."""

    call: Atom
    start: int
    end: int
    exact: bool
    items: tuple[Item, ...]
    method: str = ""
    """The name that the plan gives to the method, if any."""


@dataclass(frozen=True)
class PlanningProblem:
    objects: Mapping[str, str]
    state: frozenset[Atom]
    network: Method
    """Its tasks are the subtasks, and may leave parameters for the planner to choose."""
    place: Place
    """Of the initial state."""
    domain_name: str = ""
    goal: tuple[Fact, ...] = ()
    goal_place: Place = NOWHERE
    unread_goal: Place | None = None
    """Of a part of the goal that promises no single atom, such as a disjunction."""
    outcome: frozenset[Atom] | None = None
    """The last state of a plan that is known to solve it. The planner is not told."""


@dataclass(frozen=True)
class Plan:
    """What a plan says, without where: equal plans share all the work done on them."""

    objects: tuple[tuple[str, str], ...]
    steps: tuple[Atom, ...]
    observations: tuple[Observation, ...]
    given: tuple[Given, ...]
    """Each comes after those within it."""
    items: tuple[Item, ...]

    def __hash__(self) -> int:
        return hash(self.steps)

    @cached_property
    def atoms(self) -> frozenset[Atom]:
        """Every atom that an observation mentions."""
        parts = (part for seen in self.observations for part in (seen.true, seen.false))
        return frozenset().union(*parts)

    def is_goal(self, seen: Observation) -> bool:
        """Whether an observation is no more than a goal: a part of the last state."""
        return seen.time == len(self.steps) and not seen.complete

    @property
    def has_goal(self) -> bool:
        return any(map(self.is_goal, self.observations))

    def nested(self) -> Iterator[tuple[int, Given]]:
        """Each recorded task, after the time at which its recorded parent, or the plan, starts."""
        for start, items in [(0, self.items), *((g.start, g.items) for g in self.given)]:
            yield from ((start, self.given[i.given]) for i in items if i.given is not None)


@dataclass(frozen=True, eq=False)
class PlacedPlan:
    plan: Plan
    name: str
    place: Place = NOWHERE
    step_places: tuple[Place, ...] = ()
    observation_places: tuple[Place, ...] = ()
    given_places: tuple[Place, ...] = ()
    label: str | None = None
    """`+`, `-` or `?`."""
    class_name: str | None = None
    problem: PlanningProblem | None = None

    @property
    def title(self) -> str:
        return self.name or str(self.place._replace(column=0))

    @property
    def roots(self) -> list[Atom]:
        """The tasks of its problem. An argument that was left to the planner is a `?variable`."""
        if self.problem is None:
            return []
        variables = [f"?{each.name}" for each in self.problem.network.parameters]
        return [call.ground(variables) for call in self.problem.network.subtasks]

    def moved(self, source: str, line: int) -> PlacedPlan:
        """The same plan, starting at another line."""
        shift = line - self.place.line
        if not shift and source == self.place.source:
            return self

        def move(at: Place) -> Place:
            return Place(source, at.line + shift, at.column, at.end_line + shift, at.end_column)

        return replace(
            self,
            place=move(self.place),
            step_places=tuple(map(move, self.step_places)),
            observation_places=tuple(map(move, self.observation_places)),
            given_places=tuple(map(move, self.given_places)),
        )

    def without_tasks(self) -> PlacedPlan:
        steps = tuple(Item(call, time, time + 1) for time, call in enumerate(self.plan.steps))
        return replace(self, plan=replace(self.plan, given=(), items=steps), given_places=())

    def lines(self) -> Iterator[tuple[Atom, Place]]:
        """Every step and recorded task."""
        yield from zip(self.plan.steps, self.step_places, strict=True)
        yield from zip((given.call for given in self.plan.given), self.given_places, strict=True)

    def observed(self) -> Iterator[tuple[Observation, Place]]:
        return zip(self.plan.observations, self.observation_places, strict=True)


@dataclass(frozen=True)
class Corpus:
    """Plans, and the part of their domain that is declared or written down."""

    declared: Domain = field(default_factory=Domain)
    plans: tuple[PlacedPlan, ...] = ()
    problems: tuple[Problem, ...] = ()
    signatures: Mapping[str, Action] = field(default_factory=dict)
    """Actions of which only the parameters are declared."""


class PlanBuilder:
    """Collects a plan's lines in order."""

    def __init__(self) -> None:
        self.objects: dict[str, str] = {}
        self._steps: list[tuple[Atom, Place]] = []
        self._observations: list[tuple[Observation, Place]] = []
        self._given: list[tuple[Given, Place]] = []
        self._items: list[list[Item]] = [[]]
        self._open: list[tuple[Atom, int, bool, Place, str]] = []

    def step(self, call: Atom, place: Place) -> None:
        time = len(self._steps)
        self._items[-1].append(Item(call, time, time + 1))
        self._steps.append((call, place))

    def observe(
        self, true: frozenset[Atom], false: frozenset[Atom], complete: bool, place: Place
    ) -> None:
        self._observations.append((Observation(len(self._steps), true, false, complete), place))

    def open(self, call: Atom, exact: bool, place: Place, method: str = "") -> None:
        self._open.append((call, len(self._steps), exact, place, method))
        self._items.append([])

    def close(self) -> None:
        call, start, exact, place, method = self._open.pop()
        given = Given(call, start, len(self._steps), exact, tuple(self._items.pop()), method)
        self._items[-1].append(Item(call, start, given.end, len(self._given)))
        self._given.append((given, place))

    def finish(
        self, name: str, place: Place, label: str | None = None, class_name: str | None = None
    ) -> PlacedPlan:
        plan = Plan(
            tuple(self.objects.items() or self._untyped_objects()),
            tuple(call for call, _ in self._steps),
            tuple(seen for seen, _ in self._observations),
            tuple(given for given, _ in self._given),
            tuple(self._items[0]),
        )
        steps, observations, given = (
            tuple(at for _, at in lines) for lines in (self._steps, self._observations, self._given)
        )
        return PlacedPlan(plan, name, place, steps, observations, given, label, class_name)

    def _untyped_objects(self) -> Iterator[tuple[str, str]]:
        atoms = {call for call, _ in self._steps} | {given.call for given, _ in self._given}
        atoms.update(*(seen.true | seen.false for seen, _ in self._observations))
        return ((name, ROOT_TYPE) for name in sorted({o for atom in atoms for o in atom[1:]}))


def call_text(call: Atom) -> str:
    return atom_text(call[0], call[1:])
