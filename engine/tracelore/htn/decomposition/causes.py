"""What the steps and possible tasks of one plan need and bring about."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.model import Action, Atom, Fact, Literal

Facts = frozenset[Fact]


def negations(facts: Facts) -> Facts:
    return frozenset((atom, not value) for atom, value in facts)


class Causes:
    """Only facts that some action can change take part."""

    def __init__(self, spans: Spans) -> None:
        self._domain, self._history = spans.domain, spans.history
        self._steps = spans.history.plan.steps
        self.gives, self.needs = cache(self._gives), cache(self._needs)
        self.subjects, self.jobs = cache(self._subjects), cache(self._jobs)
        self.made, self.changes = cache(self._made), cache(self._changes)
        self.by_products, self.inner_needs = cache(self._by_products), cache(self._inner_needs)
        self.done_times = cache(self._done_times)
        self.in_hand = cache(self._in_hand)
        self._at_rest = {atom[0] for atom in self._history.state(0)}
        tasks = (task for task in self._domain.tasks.values() if task.achieves)
        self.calls = [call for task in tasks for call in spans.calls(task.name, {})]
        self._achieving: dict[Fact, list[Atom]] = defaultdict(list)
        for call in self.calls:
            for fact in self.gives(call):
                self._achieving[fact].append(call)

    def tasks_achieving(self, fact: Fact) -> list[Atom]:
        return self._achieving.get(fact, [])

    def done(self, task: Atom, time: int) -> bool:
        return bool(self.done_times(task) >> time & 1)

    def _done_times(self, task: Atom) -> int:
        times = self._history.always
        for fact in self.gives(task):
            times &= self._history.holds(fact)
        return times

    def _gives(self, call: Atom) -> Facts:
        """An action's effects, or what a task achieves and does not already require."""
        schema = self._domain.schema(call[0])
        if isinstance(schema, Action):
            return self._ground(schema.effects, call)
        return self._ground(schema.achieves, call) - self._ground(schema.requires, call)

    def _needs(self, call: Atom) -> Facts:
        schema = self._domain.schema(call[0])
        needs = self._ground(schema.requires, call)
        # That a task is not done yet is nothing to work for.
        undone = {(atom, False) for atom, value in self.gives(call) if value}
        return needs if isinstance(schema, Action) else needs - undone

    def _ground(self, literals: Iterable[Literal], call: Atom) -> Facts:
        fluents = self._domain.fluents
        return frozenset(each.ground(call[1:]) for each in literals if each.pattern.name in fluents)

    def _subjects(self, task: Atom) -> frozenset[str]:
        """The objects that a task's goal is about."""
        return frozenset(name for atom, _ in self.gives(task) for name in atom[1:])

    def _jobs(self, step: Atom) -> list[Atom]:
        """The tasks whose whole goal one step brings about."""
        gives = self.gives(step)
        calls = {call for fact in gives for call in self.tasks_achieving(fact)}
        return [call for call in calls if self.gives(call) <= gives]

    def _made(self, start: int, end: int) -> Facts:
        """The effects of the steps between two times."""
        return frozenset().union(*map(self.gives, self._steps[start:end]))

    def _changes(self, start: int, end: int) -> Facts:
        """The facts that those steps turn from false to true."""
        may, holds = self._history.may, self._history.holds
        return frozenset(f for f in self.made(start, end) if may(f) >> end & ~holds(f) >> start & 1)

    def _in_hand(self, time: int) -> Facts:
        """What one step makes only for the next to use up, such as a lifted load."""
        if not 0 < time < len(self._steps):
            return frozenset()
        passed = self.gives(self._steps[time - 1]) & negations(self.gives(self._steps[time]))
        return frozenset(
            (atom, value)
            for atom, value in passed
            if value and atom[0] not in self._at_rest and (atom, True) not in self._achieving
        )

    def is_mixed(self, step: Atom) -> bool:
        """Whether the step adds several atoms, so that some may be by-products."""
        return sum(value for _, value in self.gives(step)) > 1

    def _by_products(self, task: Atom, start: int, end: int) -> dict[Fact, Atom]:
        """What a task changes about other objects, each with the atom that ties them to its own.

        Taking a block away clears the one below, because the first is on the second.
        """
        subjects, changes = self.subjects(task), self.changes(start, end)
        return {
            fact: anchor
            for step in filter(self.is_mixed, self._steps[start:end])
            for fact in sorted(self.gives(step) & changes)
            for anchor, positive in sorted(self.needs(step))
            if positive and self._history.holds((anchor, True)) >> start & 1
            if set(anchor[1:]) & subjects - set(fact[0][1:])
            and set(anchor[1:]) & set(fact[0][1:]) - subjects
        }

    def _inner_needs(self, start: int, end: int) -> Facts:
        """What those steps need and do not supply themselves."""
        needs: Facts = frozenset()
        for step in reversed(self._steps[start:end]):
            needs = needs - self.gives(step) | self.needs(step)
        return needs
