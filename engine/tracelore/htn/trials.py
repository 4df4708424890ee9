"""Choosing among hierarchies that all fit the plans, by how well they solve the plans' problems."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse, pairwise
from typing import NamedTuple

from tracelore.deadline import Deadline
from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.hierarchy import Hierarchy
from tracelore.htn.decomposition.lifting import lift
from tracelore.htn.held_literals import spread
from tracelore.htn.model import Atom, Domain, Method, Structure
from tracelore.htn.planner import apply
from tracelore.htn.plans import PlanningProblem
from tracelore.htn.solving import Outcome, Verdict, solve
from tracelore.htn.validation import judged

Manner = Structure | str
"""Two actions in a row, with the arguments that they share; or an action that changed nothing."""

PROBLEMS = 10
PLANS_IMITATED = 100
"""Enough to show every manner that is not rare."""
STEPS_PER_PROBLEM = 20_000
"""A few tenths of a second. A model that needs more on a small problem is lost on a large one."""
FAILURES = 3
"""Problems are tried from small to large, so after these the rest would only cost time.
One that has no plan is found out quickly, says little about the others, and does not count."""
UNDECIDED = 0.75
"""What a problem loses if the search gives up, since a full planner may yet solve it."""
UNFAMILIAR = 3 / 8
"""What a plan loses for a manner that no known plan has. With no goal to check it by, most
such plans are ones that the domain's author would not allow. A single one decides nothing."""
MUCH_QUICKER = 3
"""A later candidate is less general. One that solves no more must search this many times less."""
QUICK = 20
"""Steps of search for each step of the plans found: too few for another candidate to matter."""
STEPS_PER_PROBE = 3000
"""For one task. A sound model takes some hundreds."""
CLEARLY_MORE = 0.1
"""The share of probes by which invented subgoals must beat methods over the user's own tasks."""


class Trial(NamedTuple):
    """A plan, and the problem that it solves."""

    history: History
    problem: PlanningProblem


class _Score(NamedTuple):
    lost: float
    """One for each problem with no right plan, and less where that is in doubt."""
    effort: int
    steps: int
    methods: int

    def beats(self, other: _Score) -> bool:
        if abs(self.lost - other.lost) > UNFAMILIAR:
            return self.lost < other.lost
        simpler = self.lost <= other.lost and self.methods <= other.methods
        # After so long a search, any saving may decide whether a larger problem is solved.
        factor = 1 if other.effort > STEPS_PER_PROBLEM else MUCH_QUICKER
        return simpler and factor * self.effort < other.effort


def best_of(
    candidates: Iterable[Hierarchy], trials: Sequence[Trial], deadline: Deadline, *, flat: bool
) -> Hierarchy:
    """The candidates come in order of preference, and the trials from small to large.

    Beneath `flat` plans some candidates can recite a plan, so none may use what only it taught.
    """
    best, to_beat, tried = None, _Score(math.inf, 0, 0, 0), list[Domain]()
    for candidate in candidates:
        if not trials:
            return candidate
        if not tried:
            known = {
                manner
                for history, problem in spread(trials, PLANS_IMITATED)
                if _is_open(problem, candidate.domain)
                for manner in _manners(history.plan.steps, problem.state, candidate.domain)
            }
            trials = spread(trials, PROBLEMS)
        if candidate.domain not in tried:
            tried.append(candidate.domain)
            score = _scored(candidate, trials, known, to_beat, deadline, flat=flat)
            if best is None or (score.beats(to_beat) and not deadline.passed()):
                best, to_beat = candidate, score
                if score.lost <= UNFAMILIAR and score.effort <= QUICK * score.steps:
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

    def score(hierarchy: Hierarchy, enough: float) -> tuple[int, int]:
        """The probes that are lost, counted until there are too many, and the others' effort."""
        domain, lost, effort = hierarchy.domain, 0, 0
        for probe in probes:
            if lost > enough:
                break
            solution = judged(solve(domain, probe, deadline, STEPS_PER_PROBE), probe, domain)
            lost, effort = lost + (solution.verdict is not Verdict.VALID), effort + solution.effort
        return lost, effort

    best, to_beat = first, (score(first, math.inf)[0] - CLEARLY_MORE * len(probes), 0)
    for rival in rivals if to_beat[0] > 0 else ():
        found = score(rival, to_beat[0])
        if deadline.passed():
            break
        if found < to_beat:
            best, to_beat = rival, found
    return best


def _scored(
    candidate: Hierarchy,
    trials: Sequence[Trial],
    known: set[Manner],
    to_beat: _Score,
    deadline: Deadline,
    *,
    flat: bool,
) -> _Score:
    """It stops once the candidate cannot win, and the problems that are left count as undecided."""
    score, failures = _Score(0, 0, 0, len(candidate.domain.methods)), 0
    for done, (history, problem) in enumerate(trials):
        if failures == FAILURES or not score.beats(to_beat):
            return score._replace(lost=score.lost + UNDECIDED * (len(trials) - done))
        domain = _untaught_by(history, candidate) if flat and trials[1:] else candidate.domain
        solution = judged(solve(domain, problem, deadline, STEPS_PER_PROBLEM), problem, domain)
        if solution.verdict in (Verdict.VALID, Verdict.UNCHECKED):
            manners = _manners(solution.calls, problem.state, domain)
            doubtful = _is_open(problem, domain) and not known.issuperset(manners)
            score = score._replace(
                lost=score.lost + UNFAMILIAR * doubtful,
                effort=score.effort + solution.effort,
                steps=score.steps + len(solution.calls),
            )
        else:
            gave_up = solution.outcome is Outcome.GAVE_UP
            score = score._replace(lost=score.lost + (UNDECIDED if gave_up else 1))
            failures += solution.outcome is not Outcome.NO_PLAN
    return score


def _untaught_by(history: History, candidate: Hierarchy) -> Domain:
    def is_its_own(method: Method) -> bool:
        users = {use.history for use in candidate.uses.get(method.name, ())}
        return users == {history} and not method.written

    methods = filterfalse(is_its_own, candidate.domain.methods)
    return replace(candidate.domain, methods=tuple(methods))


def _is_open(problem: PlanningProblem, domain: Domain) -> bool:
    """Whether nothing but the known plans says what a right one is like."""
    tasks = (domain.tasks.get(call.name) for call in problem.network.subtasks)
    return not problem.goal and any(task and task.inferred for task in tasks)


def _manners(steps: Sequence[Atom], state: frozenset[Atom], domain: Domain) -> Iterator[Manner]:
    yield from (lift(pair, ()) for pair in pairwise(steps))
    for call in steps:
        before, state = state, apply(domain.actions[call[0]], call, state)
        if state == before:
            yield call[0]
