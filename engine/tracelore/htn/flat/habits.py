"""Steps that always come with an action, such as a lock before it or a log entry after it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import takewhile
from typing import NamedTuple

from tracelore.htn.decomposition.lifting import generalise, lift
from tracelore.htn.flat.purposes import Job
from tracelore.htn.model import Atom, Pattern

USES_IF_IDLE = 3
"""Steps that change nothing do no harm, so they are a habit once they came this often."""
USES = 10
"""Other steps may be a subgoal that only happened to need the same work each time."""


class Habit(NamedTuple):
    """Over the action's own parameters."""

    before: tuple[Pattern, ...] = ()
    after: tuple[Pattern, ...] = ()


def habits_of(jobs: Mapping[str, Sequence[Job]]) -> dict[str, Habit]:
    """From every job of each action. A step between two actions goes with the second."""
    habits = {name: _habit(own) for name, own in jobs.items()}
    leading = {step.name for habit in habits.values() for step in habit.before}
    return {
        name: Habit(before, tuple(takewhile(lambda step: step.name not in leading, after)))
        for name, (before, after) in habits.items()
    }


def _habit(jobs: Sequence[Job]) -> Habit:
    if len(jobs) < USES_IF_IDLE:
        return Habit()
    idle = _common([(job.call, *job.idle_before[::-1]) for job in jobs])
    if len(jobs) < USES:
        return Habit(idle[::-1])
    before = max(idle, _common([(job.call, *job.before[::-1]) for job in jobs]), key=len)
    return Habit(before[::-1], _common([(job.call, *job.after) for job in jobs]))


def _common(runs: Sequence[Sequence[Atom]]) -> tuple[Pattern, ...]:
    """The steps with which all the runs go on after their first, over that one's arguments."""
    found: list[Pattern] = []
    for calls in list(zip(*runs, strict=False))[1:]:
        seen = {lift([run[0], call], ()) for run, call in zip(runs, calls, strict=True)}
        if len({structure.names for structure in seen}) > 1:
            break
        head, (step,) = reduce(generalise, seen)
        if not set(step.terms) <= set(head.terms):
            break
        found.append(Pattern(step.name, tuple(map(head.terms.index, step.terms))))
    return tuple(found)
