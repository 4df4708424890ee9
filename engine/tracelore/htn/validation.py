"""Judging the plans that a learned domain gives."""

from __future__ import annotations

from dataclasses import dataclass, replace

from tracelore.deadline import Deadline
from tracelore.htn.actions.history import History
from tracelore.htn.matching import holds_in, well_typed
from tracelore.htn.model import Atom, Domain
from tracelore.htn.planner import apply, network_of
from tracelore.htn.plans import PlacedPlan, PlanningProblem
from tracelore.htn.solving import Outcome, Solution, Verdict, solve


@dataclass(frozen=True)
class HeldOut:
    """The problems of some plans, solved with a model that was learned from the others."""

    solutions: tuple[Solution, ...]
    learned_from: int
    """How many plans."""

    @property
    def valid(self) -> int:
        return sum(solution.verdict is Verdict.VALID for solution in self.solutions)


def problem_of(placed: PlacedPlan, history: History) -> PlanningProblem | None:
    """What a plan solves: its problem file, or else its first state and its recorded tasks."""
    plan, outcome = placed.plan, history.state(len(placed.plan.steps))
    if placed.problem and placed.problem.network.subtasks:
        return None if placed.problem.unread_goal else replace(placed.problem, outcome=outcome)
    if not (history.determined and plan.items) or any(item.given is None for item in plan.items):
        return None
    network = network_of([item.call for item in plan.items])
    last = [seen for seen in plan.observations[-1:] if plan.is_goal(seen)]
    goal = tuple((atom, True) for seen in last for atom in sorted(seen.true))
    return PlanningProblem(
        dict(plan.objects), history.state(0), network, placed.place, goal=goal, outcome=outcome
    )


def judged(solution: Solution, problem: PlanningProblem, judge: Domain) -> Solution:
    """With its verdict under the actions of `judge`.

    A problem with no goal is judged by what its tasks achieve.
    """
    if solution.outcome is not Outcome.SOLVED:
        return solution
    members = judge.types.members({**problem.objects, **judge.constants})
    state, checked = problem.state, bool(problem.goal)
    for tree in solution.trees:
        for call in solution.calls[tree.start : tree.end]:
            action, values = judge.actions.get(call[0]), call[1:]
            if action is None or len(action.parameters) != len(values):
                return replace(solution, verdict=Verdict.NOT_EXECUTABLE)
            needs = (each.ground(values) for each in action.requires)
            typed = well_typed(action.parameters, dict(enumerate(values)), members)
            if not (typed and all(map(holds_in(state, members), needs))):
                return replace(solution, verdict=Verdict.NOT_EXECUTABLE)
            state = apply(action, call, state)
        task = judge.tasks.get(tree.call[0])
        if task and task.achieves and not (task.inferred and problem.goal):
            checked, goals = True, (goal.ground(tree.call[1:]) for goal in task.achieves)
            if not all(map(holds_in(state, members), goals)):
                return replace(solution, verdict=Verdict.TASK_UNMET)
    if not all(map(holds_in(state, members), problem.goal)):
        return replace(solution, verdict=Verdict.GOAL_UNMET)
    if not problem.goal and _does_too_little(state, problem, judge):
        return replace(solution, verdict=Verdict.TASK_UNMET)
    return replace(solution, verdict=Verdict.VALID if checked else Verdict.UNCHECKED)


def _does_too_little(state: frozenset[Atom], problem: PlanningProblem, judge: Domain) -> bool:
    """What a task achieves is inferred over its parameters, but a wall is more than its corners.

    So a plan must make at least half as many atoms of those predicates true as the known one did.
    """
    tasks = (judge.tasks.get(call.name) for call in problem.network.subtasks)
    kinds = {
        goal.pattern.name for task in tasks if task and task.inferred for goal in task.achieves
    }
    made, known = (
        sum(atom[0] in kinds for atom in end - problem.state)
        for end in (state, problem.outcome or state)
    )
    return 2 * made < known


def judged_by_truth(
    solution: Solution, problem: PlanningProblem, true: Domain, deadline: Deadline
) -> Solution:
    """Also says whether the true methods allow the plan. With no goal, that is what counts."""
    solution = judged(solution, problem, true)
    if solution.verdict not in (Verdict.VALID, Verdict.UNCHECKED) or not true.methods:
        return solution
    outcome = solve(true, problem, deadline, script=solution.calls).outcome
    if outcome is Outcome.GAVE_UP:
        return solution
    strict = outcome is Outcome.SOLVED
    valid = strict or solution.verdict is Verdict.VALID
    return replace(solution, strict=strict, verdict=Verdict.VALID if valid else Verdict.NOT_ALLOWED)
