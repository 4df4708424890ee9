"""Choosing among hierarchies that all fit the plans, by how well they solve the plans' problems."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tracelore.deadline import Deadline
from tracelore.htn.decomposition.hierarchy import Hierarchy
from tracelore.htn.held_literals import spread
from tracelore.htn.model import Domain
from tracelore.htn.plans import PlanningProblem
from tracelore.htn.solving import Verdict, solve
from tracelore.htn.validation import judged

PROBLEMS = 10
STEPS_PER_PROBLEM = 20_000
"""A few tenths of a second. A model that needs more on a small problem is lost on a large one."""
FAILURES = 3
"""Problems are tried from small to large, so after these the rest would only cost time."""
MUCH_QUICKER = 3
"""A later candidate is less general. One that solves no more must search this many times less."""
QUICK = 20
"""Steps of search for each step of the plans found: too few for another candidate to matter."""
STEPS_PER_PROBE = 3000
"""For one task. A sound model takes some hundreds."""
CLEARLY_MORE = 0.1
"""The share of probes by which invented subgoals must beat methods over the user's own tasks."""


def best_of(
    candidates: Iterable[Hierarchy], problems: Sequence[PlanningProblem], deadline: Deadline
) -> Hierarchy:
    """The candidates come in order of preference, and the problems from small to large."""
    problems = spread(problems, PROBLEMS)
    best, best_efforts, tried = None, dict[int, int](), list[Domain]()
    for candidate in candidates:
        if not problems:
            return candidate
        if candidate.domain not in tried:
            tried.append(candidate.domain)
            efforts, length = _efforts(candidate.domain, problems, deadline)
            if best is None or (_is_better(efforts, best_efforts) and not deadline.passed()):
                best, best_efforts = candidate, efforts
                if len(efforts) == len(problems) and sum(efforts.values()) <= QUICK * length:
                    break
        if deadline.passed():
            break
    assert best is not None
    return best


def unless_outdone(
    first: Hierarchy,
    rivals: Iterable[Hierarchy],
    probes: Sequence[PlanningProblem],
    deadline: Deadline,
) -> Hierarchy:
    """The first, unless a rival solves clearly more of many small problems."""

    def solved(hierarchy: Hierarchy) -> int:
        domain = hierarchy.domain
        solutions = (judged(solve(domain, p, deadline, STEPS_PER_PROBE), p, domain) for p in probes)
        return sum(solution.verdict is Verdict.VALID for solution in solutions)

    best, to_beat = first, solved(first) + CLEARLY_MORE * len(probes)
    remaining = iter(rivals)
    while to_beat < len(probes) and not deadline.passed() and (rival := next(remaining, None)):
        if (count := solved(rival)) > to_beat and not deadline.passed():
            best, to_beat = rival, count
    return best


def _efforts(
    domain: Domain, problems: Sequence[PlanningProblem], deadline: Deadline
) -> tuple[dict[int, int], int]:
    """The steps of search for each problem that is solved, and the length of all their plans."""
    efforts, length = {}, 0
    for number, problem in enumerate(problems):
        solution = judged(solve(domain, problem, deadline, STEPS_PER_PROBLEM), problem, domain)
        if solution.verdict in (Verdict.VALID, Verdict.UNCHECKED):
            efforts[number], length = solution.effort, length + len(solution.calls)
        elif number + 1 - len(efforts) == FAILURES:
            break
    return efforts, length


def _is_better(efforts: dict[int, int], than: dict[int, int]) -> bool:
    if len(efforts) != len(than):
        return len(efforts) > len(than)
    return MUCH_QUICKER * sum(efforts.values()) < sum(than.values())
