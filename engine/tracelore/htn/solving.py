"""Solving an HDDL problem with a learned domain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

from tracelore.deadline import Deadline
from tracelore.htn.model import Atom, Domain, Pattern
from tracelore.htn.planner import Application, Search
from tracelore.htn.plans import PlanningProblem, call_text
from tracelore.htn.trees import Node, walk
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Place, did_you_mean

MOST_STEPS = 300_000
"""Some seconds of search. A count, so that the outcome is the same on every machine."""
STEPS_PER_TURN = 1000
"""Between looks at the deadline: a few hundredths of a second."""


class Outcome(Enum):
    SOLVED = "solved"
    NO_PLAN = "no plan"  # every decomposition was tried
    GAVE_UP = "gave up"


class Verdict(Enum):
    """What became of a plan when it was checked."""

    VALID = "valid"
    UNCHECKED = "unchecked"  # it runs, but nothing says what it should achieve
    NOT_EXECUTABLE = "not executable"
    GOAL_UNMET = "goal unmet"
    TASK_UNMET = "task unmet"
    NOT_ALLOWED = "not allowed"  # there is no goal, and the true methods do not give it


@dataclass(frozen=True)
class Solution:
    source: str
    outcome: Outcome
    trees: tuple[Node, ...] = ()
    effort: int = 0
    """The steps of search."""
    verdict: Verdict | None = None
    strict: bool | None = None
    """Whether the true methods allow the plan, where that is known."""

    @cached_property
    def calls(self) -> list[Atom]:
        return [node.call for _, node in walk(self.trees) if not node.is_task]

    @property
    def steps(self) -> list[str]:
        return list(map(call_text, self.calls))

    @property
    def is_wrong(self) -> bool:
        return self.verdict not in (None, Verdict.VALID, Verdict.UNCHECKED)


def solve(
    domain: Domain,
    problem: PlanningProblem,
    deadline: Deadline | None = None,
    most_steps: int = MOST_STEPS,
    script: Sequence[Atom] | None = None,
) -> Solution:
    """With a `script`, the only plan allowed is that one."""
    source, deadline = problem.place.source, deadline or Deadline()
    members = domain.types.members({**problem.objects, **domain.constants})
    search = Search(domain, members, problem.state, problem.network, problem.goal, script)
    steps = 0
    while steps < most_steps and not (search.finished or deadline.passed()):
        steps += search.run(min(most_steps - steps, STEPS_PER_TURN))
    if search.solution is None:
        return Solution(source, Outcome.NO_PLAN if search.impossible else Outcome.GAVE_UP)
    return Solution(source, Outcome.SOLVED, tuple(_trees(search.solution)), steps)


def require_solvable(problem: PlanningProblem, domain: Domain) -> None:
    """Refuse a problem that does not fit the domain, or whose goal could not be checked."""
    place = Place(problem.place.source)
    if not problem.network.subtasks:
        message = "this problem has no tasks; add (:htn :ordered-subtasks (and (TASK OBJECT...)))"
        raise InputError.at(place, message)
    for call in problem.network.subtasks:
        if fault := call_fault(call, domain, {**problem.objects, **domain.constants}):
            raise InputError.at(place, fault)
    if problem.unread_goal:
        message = 'the built-in planner reads goals of "and", "not" and "forall"; try a full one'
        raise InputError.at(problem.unread_goal, message)


def call_fault(call: Pattern, domain: Domain, objects: dict[str, str]) -> str:
    name, arguments = call
    known = [*domain.tasks, *domain.actions]
    if name not in known:
        return f'"{name}" is not a task of the domain{did_you_mean(name, known)}'
    if len(arguments) != (count := len(domain.schema(name).parameters)):
        return f'"{name}" takes {counted(count, "argument")}, but has {len(arguments)} here'
    unknown = [each for each in arguments if isinstance(each, str) and each not in objects]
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
