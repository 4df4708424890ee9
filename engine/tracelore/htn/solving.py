"""Solving an HDDL problem with a learned domain."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum

from tracelore.deadline import Deadline
from tracelore.htn.model import Atom, Domain
from tracelore.htn.planner import Application, Search
from tracelore.htn.plans import PlanningProblem
from tracelore.htn.trees import Node, walk
from tracelore_grammar.source import InputError, Place, did_you_mean

MOST_STEPS = 300_000
"""Some seconds of search. A count, so that the outcome is the same on every machine."""
STEPS_PER_TURN = 1000
"""Between looks at the deadline: a few hundredths of a second."""


class Outcome(Enum):
    SOLVED = "solved"
    NO_PLAN = "no plan"  # every decomposition was tried
    GAVE_UP = "gave up"


@dataclass(frozen=True)
class Solution:
    source: str
    outcome: Outcome
    trees: tuple[Node, ...] = ()

    @property
    def steps(self) -> list[str]:
        return [node.text for _, node in walk(self.trees) if not node.is_task]


def solve(domain: Domain, problem: PlanningProblem, deadline: Deadline | None = None) -> Solution:
    source, deadline = problem.place.source, deadline or Deadline()
    objects = {**problem.objects, **domain.constants}
    if not problem.tasks:
        message = "this problem has no tasks; add (:htn :ordered-subtasks (and (TASK OBJECT...)))"
        raise InputError.at(Place(source), message)
    for call in problem.tasks:
        if fault := _fault(call, domain, objects):
            raise InputError.at(Place(source), fault)
    search = Search(domain, domain.types.members(objects), problem.state, problem.tasks)
    for _ in range(MOST_STEPS // STEPS_PER_TURN):
        if search.finished or deadline.passed():
            break
        search.run(STEPS_PER_TURN)
    if search.solution is None:
        return Solution(source, Outcome.NO_PLAN if search.finished else Outcome.GAVE_UP)
    return Solution(source, Outcome.SOLVED, tuple(_trees(search.solution)))


def _fault(call: Atom, domain: Domain, objects: dict[str, str]) -> str:
    name, *arguments = call
    known = [*domain.tasks, *domain.actions]
    if name not in known:
        return f'"{name}" is not a task of the domain{did_you_mean(name, known)}'
    if len(arguments) != (count := len(domain.schema(name).parameters)):
        return f'"{name}" takes {count} arguments, but has {len(arguments)} here'
    unknown = [each for each in arguments if each not in objects]
    return f'"{unknown[0]}" is not an object; add it to :objects' if unknown else ""


def _trees(solution: tuple[Application, ...]) -> list[Node]:
    trees: list[Node] = []
    pending, time = [(part, trees) for part in reversed(solution)], 0
    while pending:
        part, siblings = pending.pop()
        method = part.method.name if part.method else None
        siblings.append(node := Node(part.call, time, time + part.cost, bool(method), method))
        pending += [(below, node.children) for below in reversed(part.parts)]
        time += not method
    return trees
