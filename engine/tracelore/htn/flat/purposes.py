"""What each step of an episode was for, found by following causal links back from its goal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import times_in
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.model import Atom, Domain, Fact, Literal, is_plain

LONGEST_DETOUR = 3
"""Steps that together change nothing supply nothing: a lock taken and released, or a wait."""


@dataclass(eq=False)
class Job:
    """A step that the goal depends on, or the episode's task itself, which follows its steps."""

    history: History
    call: Atom
    time: int
    needs: list[Need] = field(default_factory=list)
    lead: tuple[Atom, ...] = ()
    """The steps just before it that together change nothing."""
    start: int = 0
    """When the first of the steps that are there for its sake begins."""


class Need(NamedTuple):
    """Preconditions, or goals of the task, that one earlier step brought about."""

    literals: tuple[Literal, ...]
    supplier: Job
    is_purpose: bool
    """Whether that is what the step was there for, rather than a by-product."""


def jobs_in(episode: Episode, domain: Domain, goals: Sequence[Literal]) -> list[Job]:
    """The task's own job, then the steps', from the last to the first."""
    history, call, start, end, _ = episode
    steps, working = history.plan.steps, _working_times(episode)
    jobs = {end: Job(history, call, end)}
    claims: dict[int, list[tuple[Job, list[Literal]]]] = defaultdict(list)
    for time in range(end, start - 1, -1):
        if time < end and time in claims:
            jobs[time] = Job(history, steps[time], time)
            purpose = max(claims[time], key=lambda claim: _directness(claim[0], claim[1], domain))[
                0
            ]
            for job, literals in claims[time]:
                job.needs.append(Need(tuple(literals), jobs[time], job is purpose))
        if time in jobs:
            wanted = goals if time == end else domain.actions[steps[time][0]].requires
            for supplier, literals in _suppliers(jobs[time], wanted, working).items():
                claims[supplier].append((jobs[time], literals))
    for job in reversed(jobs.values()):
        job.needs.reverse()
        job.lead = steps[max(start, (working & (2 << job.time) - 1).bit_length() - 1) : job.time]
        starts = (need.supplier.start for need in job.needs if need.is_purpose)
        job.start = min(starts, default=job.time)
    return list(jobs.values())


def _suppliers(job: Job, wanted: Sequence[Literal], working: int) -> dict[int, list[Literal]]:
    found = defaultdict(list)
    for literal in wanted:
        fact = literal.ground(job.call[1:])
        # A bit of `working` stands for the time just after its step.
        made = _becomes(job.history, fact) & working & (2 << job.time) - 1
        if made and is_plain(fact[0]):
            found[made.bit_length() - 2].append(literal)
    return found


def _becomes(history: History, fact: Fact) -> int:
    return history.made.get(fact, 0) & history.may(fact) & ~(history.holds(fact) << 1)


def _directness(job: Job, literals: Sequence[Literal], domain: Domain) -> tuple[bool, int]:
    """A van is driven to a place for the parcel there, and not so that it can be driven on.

    Otherwise the last to need a step is the one that it was for.
    """
    effects = domain.actions[job.call[0]].effects if job.call[0] in domain.actions else ()
    made = {(effect.pattern.name, effect.positive) for effect in effects}
    only_moves = len({effect.pattern.name for effect in effects}) == 1
    moves_on = all(
        each.negated() in effects
        and (each.pattern.name, each.positive) in made
        and (only_moves or len(each.pattern.terms) > 1)
        for each in literals
    )
    return not moves_on, job.time


def _working_times(episode: Episode) -> int:
    history, _, start, end, _ = episode
    changed: list[set[Atom]] = [set() for _ in range(start, end)]
    for fact in history.made:
        for time in times_in(_becomes(history, fact)):
            if start < time <= end:
                changed[time - 1 - start].add(fact[0])
    return sum(2 << start + offset for offset in _outside_detours(changed))


def _outside_detours(changed: Sequence[set[Atom]]) -> Iterator[int]:
    offset = 0
    while offset < len(changed):
        net: set[Atom] = set()
        for length, atoms in enumerate(changed[offset : offset + LONGEST_DETOUR], 1):
            if not (net := net ^ atoms):
                offset += length
                break
        else:
            yield offset
            offset += 1
