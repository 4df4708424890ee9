"""Steps that always come with an action, such as a lock before it or a log entry after it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import takewhile
from statistics import fmean
from typing import NamedTuple

from tracelore.htn.decomposition.lifting import generalise, lift
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.flat.purposes import Job
from tracelore.htn.held_literals import Use, always_held
from tracelore.htn.model import Atom, Domain, Literal, Pattern

USES_IF_IDLE = 3
"""Steps that change nothing do no harm, so they are a habit once they came this often."""
USES = 10
"""Other steps may be a subgoal that only happened to need the same work each time."""
SELDOM = 0.75
"""What holds at the start of more tasks than this share may always have held by accident."""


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


def with_customs(domain: Domain, episodes: Sequence[Episode]) -> Domain:
    """Each action also requires what always held before it, if the plans often worked for that.

    An author may leave it to a method to bring the rover to the rock. Only where there is no goal
    does that matter, and only for an atom that ties objects together, since others are accidents.
    """
    uses, fresh = defaultdict(list), defaultdict(list)
    for episode in (each for each in episodes if not each.history.plan.has_goal):
        for call, time, *_ in episode.items:
            uses[call[0]].append(Use(episode.history, call[1:], time))
            fresh[call[0]].append(Use(episode.history, call[1:], episode.start))
    actions = dict(domain.actions)
    for name in (name for name in uses if len(uses[name]) >= USES):
        action = actions[name]
        atoms = (each for each in domain.candidates(action.parameters) if each.variables[1:])
        held = always_held(
            (e for e in map(Literal, atoms) if e not in action.requires), uses[name], 0
        )
        customs = (e for e in held if fmean(use.allows(e) for use in fresh[name]) < SELDOM)
        actions[name] = replace(action, requires=(*action.requires, *customs))
    return replace(domain, actions=actions)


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
