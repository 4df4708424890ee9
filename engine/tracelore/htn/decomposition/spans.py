"""The method constraints: where in a plan each ground task could start and end."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from tracelore.htn.actions.history import History
from tracelore.htn.matching import bindings, well_typed
from tracelore.htn.model import Atom, Domain, Literal, Task


class Spans:
    def __init__(self, history: History, domain: Domain, *, lenient: bool = False) -> None:
        self._possible = history.might if lenient else history.may
        self.history, self.domain = history, domain
        self._bounds: dict[Atom, tuple[int, int]] = {}
        self._calls: dict[object, list[Atom]] = {}

    def calls(self, name: str, known: Mapping[int, str]) -> list[Atom]:
        """The well-typed instances of a task with these arguments, whose annotation can hold."""
        key = name, *sorted(known.items())
        if key not in self._calls:
            task, members = self.domain.tasks[name], self.history.nearby
            typed = well_typed(task.parameters, known, self.history.members)
            conditions = task.requires + task.achieves
            found = bindings(task.parameters, conditions, known, members, self._possible)
            self._calls[key] = [(name, *values) for values in found] if typed else []
        return self._calls[key]

    def allows(self, call: Atom, start: int, end: int) -> bool:
        starts, ends = self.bounds(call)
        return bool(starts >> start & ends >> end & 1)

    def bounds(self, call: Atom) -> tuple[int, int]:
        """The times at which what the task requires can hold, and what it achieves."""
        if call not in self._bounds:
            task = self.domain.tasks[call[0]]
            self._bounds[call] = self._times(task.requires, call), self._times(task.achieves, call)
        return self._bounds[call]

    def _times(self, literals: Iterable[Literal], call: Atom) -> int:
        times = self.history.always
        for literal in literals:
            times &= self._possible(literal.ground(call[1:]))
        return times


def nesting_order(tasks: Sequence[Task]) -> dict[str, int]:
    """Of two tasks over the same steps, the one that comes first here is taken to be inside.

    A task is outside those whose goals add up to its own. Otherwise the one that assumes more,
    or is told more, is inside.
    """
    goals = {t.name: {(each.pattern.name, each.positive) for each in t.achieves} for t in tasks}

    def key(task: Task) -> tuple[bool, int, int, str]:
        own = goals[task.name]
        composite = set().union(*(other for other in goals.values() if other < own)) == own
        assumed = {each for each in task.requires if each.negated() not in task.achieves}
        return composite, -len(assumed), -len(task.parameters), task.name

    return {task.name: index for index, task in enumerate(sorted(tasks, key=key))}
