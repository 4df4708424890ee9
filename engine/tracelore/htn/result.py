"""What the HTN learner returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.parses import Parse
from tracelore.htn.decomposition.readings import Branch
from tracelore.htn.model import Atom, Basis, Domain
from tracelore.htn.plans import Item, PlacedPlan, call_text
from tracelore.htn.trees import Node
from tracelore.model.displayed import Displayed
from tracelore.wording import counted
from tracelore_grammar.source import Place, Problem

if TYPE_CHECKING:
    from tracelore.htn.accuracy import Accuracy
    from tracelore.htn.solving import Solution
    from tracelore.htn.validation import HeldOut


class Step(NamedTuple):
    call: Atom
    place: Place


class WrongObservation(NamedTuple):
    atom: str
    observed: bool
    place: Place


@dataclass(frozen=True, eq=False)
class ExplainedPlan:
    source: PlacedPlan
    history: History
    parse: Parse

    @property
    def name(self) -> str:
        return self.source.title

    @property
    def place(self) -> Place:
        return self.source.place

    @cached_property
    def steps(self) -> list[Step]:
        return list(map(Step, self.source.plan.steps, self.source.step_places))

    @property
    def explained(self) -> bool:
        """Whether every step is under a task, and every task has a method."""
        return all(reading.explained for reading in self.parse.readings.values())

    def state(self, time: int) -> list[str]:
        """The atoms known to hold before step `time`, counting from 0."""
        return [call_text(atom) for atom in sorted(self.history.state(time))]

    def changes(self, step: int) -> tuple[list[str], list[str]]:
        """The atoms that a step turns true, and those that it turns false."""
        before, after = set(self.state(step)), set(self.state(step + 1))
        return sorted(after - before), sorted(before - after)

    @cached_property
    def trees(self) -> list[Node]:
        tops = {region.given: reading.roots for region, reading in self.parse.readings.items()}
        trees: list[Node] = []
        pending = [(part, trees) for part in reversed(tops[None])]
        while pending:
            part, siblings = pending.pop()
            node, parts = self._node(part, tops)
            siblings.append(node)
            pending += [(below, node.children) for below in reversed(parts)]
        return trees

    def _node(
        self, part: Branch | Item, tops: Mapping[int | None, tuple[Branch | Item, ...]]
    ) -> tuple[Node, tuple[Branch | Item, ...]]:
        places, given = self.source.step_places, None
        while isinstance(part, Item):
            if part.given is None:
                return Node(part.call, part.start, part.end, place=places[part.start]), ()
            given = part.given
            part = self.parse.recorded.get(given) or tops[given][0]
        if given is not None:
            place = self.source.given_places[given]
        else:
            place = places[min(part.start, len(places) - 1)] if places else self.place
        method = self.parse.uses[part][0].name if part in self.parse.uses else None
        node = Node(part.call, part.start, part.end, True, method, [], place, given is None)
        return node, part.parts


@dataclass(frozen=True, eq=False)
class HtnResult(Displayed):
    domain: Domain
    plans: tuple[ExplainedPlan, ...]
    """The plans that the model was learned from; those with an error are left out."""
    problems: tuple[Problem, ...] = ()
    wrong: tuple[WrongObservation, ...] = ()
    """The observed atoms that the model overrules, when noise is allowed."""
    final: bool = True
    seconds: float = 0.0
    accuracy: Accuracy | None = None
    """Against the true domain, if one was given."""
    solutions: tuple[Solution, ...] = ()
    held_out: HeldOut | None = None
    timed_out: bool = False
    """Whether it is not final because its own timeout passed, so that it is the best so far."""
    untested: bool = False
    """Whether the model is final, but the time ran out before held-out problems were solved."""

    def __repr__(self) -> str:
        actions, methods = len(self.domain.actions), len(self.domain.methods)
        model = f"{counted(actions, 'action')} and {counted(methods, 'method')}"
        doubts = ", with conflicts" * (not self.consistent) + ", unfinished" * (not self.final)
        doubts += ", effects undetermined" * bool(self.undetermined)
        return f"<HtnResult: {model} from {counted(len(self.plans), 'plan')}{doubts}>"

    @property
    def consistent(self) -> bool:
        """Whether the model agrees with every plan."""
        return not any(problem.is_error for problem in self.problems)

    @property
    def is_usable(self) -> bool:
        """A model that leaves plans out, or was interrupted, must not replace a good one."""
        return self.consistent and (self.final or self.timed_out)

    @property
    def undetermined(self) -> list[str]:
        """The actions after which no state is seen, so that their effects are only guessed."""
        actions = self.domain.actions.values()
        return [each.name for each in actions if each.evidence.basis is Basis.UNDETERMINED]

    def step_at(self, source: str, line: int) -> tuple[ExplainedPlan, int] | None:
        for plan in self.plans:
            if plan.place.source == source and plan.place.line <= line <= plan.place.end_line:
                found = (i for i, step in enumerate(plan.steps) if step.place.line == line)
                return None if (index := next(found, None)) is None else (plan, index)
        return None
