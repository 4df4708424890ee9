"""What each step of an episode was for, found by following causal links back from its goal."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import NamedTuple

from tracelore.htn.achievements import outcomes
from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import times_in
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.model import Atom, Domain, Fact, Literal, is_plain

LONGEST_DETOUR = 3
"""Steps that together change nothing supply nothing: a lock taken and released, or a wait."""
LONGEST_HABIT = 4
"""The steps that may always come with an action. More than this is a method of its own."""


@dataclass(eq=False)
class Job:
    """A step that the goal depends on, or the episode's task itself, which follows its steps."""

    history: History
    call: Atom
    time: int
    needs: list[Need] = field(default_factory=list)
    idle_before: tuple[Atom, ...] = ()
    """The steps just before it that together change nothing."""
    before: tuple[Atom, ...] = ()
    after: tuple[Atom, ...] = ()
    """The steps beside it that make no progress, if only the plans say what a right one is like."""
    start: int = 0
    """When the first of the steps that are there for its sake begins."""
    aside: Literal | None = None
    """For a task's job: what it is about, if that is not the task's goal."""


class Need(NamedTuple):
    """Preconditions, or goals of the task, that one earlier step brought about."""

    literals: tuple[Literal, ...]
    supplier: Job
    is_purpose: bool
    """Whether that is what the step was there for, rather than a by-product."""


def jobs_in(
    episode: Episode, domain: Domain, goals: Sequence[Literal], *, nearest: bool = False
) -> list[Job]:
    """The task's own job, then the steps', from the last to the first.

    A step that several others need was for the last of them, or else for the `nearest` that it
    gives something new. The plans fit both readings, so only planning can tell which is better.
    """

    def directness(claim: tuple[Job, list[Literal]]) -> tuple[int, ...]:
        job, literals = claim
        order = (_is_new(job, literals, start), -job.time) if nearest else (job.time,)
        return not _moves_on(job, literals, domain), *order

    history, call, start, end, _ = episode
    steps, working = history.plan.steps, _working_times(episode)
    imitated = domain.tasks[call[0]].inferred and not history.plan.has_goal
    jobs = {end: Job(history, call, end)}
    claims: dict[int, list[tuple[Job, list[Literal]]]] = defaultdict(list)
    for time in range(end, start - 1, -1):
        if time < end and time in claims:
            jobs[time] = Job(history, steps[time], time)
            purpose = max(claims[time], key=directness)[0]
            for job, literals in claims[time]:
                job.needs.append(Need(tuple(literals), jobs[time], job is purpose))
        if time in jobs:
            wanted = goals if time == end else domain.actions[steps[time][0]].requires
            for supplier, literals in _suppliers(jobs[time], wanted, working).items():
                claims[supplier].append((jobs[time], literals))
    progress = _progress(jobs[end], start)
    for job in reversed(jobs.values()):
        job.needs.reverse()
        job.idle_before = steps[
            max(start, (working & (2 << job.time) - 1).bit_length() - 1) : job.time
        ]
        if imitated:
            earlier = range(job.time - 1, max(start, job.time - LONGEST_HABIT) - 1, -1)
            later = range(job.time + 1, min(end, job.time + 1 + LONGEST_HABIT))
            before, after = (takewhile(lambda t: t not in progress, r) for r in (earlier, later))
            job.before, job.after = (
                tuple(steps[t] for t in before)[::-1],
                tuple(steps[t] for t in after),
            )
        starts = (need.supplier.start for need in job.needs if need.is_purpose)
        job.start = min(starts, default=job.time)
    return list(jobs.values())


def asides_in(episode: Episode, domain: Domain) -> Iterator[list[Job]]:
    """The jobs for each other atom about its objects that the task brought about on the way.

    The task does not need them, but a later one may: a tower is best begun on the table.
    """
    history, call, start, end, _ = episode
    task = domain.tasks[call[0]]
    for literal in next(outcomes(task.parameters, domain)):
        fact = literal.ground(call[1:])
        made = (_becomes(history, fact) & (2 << end) - 1).bit_length() - 1
        lasts = history.holds(fact) >> end & 1 and not history.holds(fact) >> start & 1
        if lasts and start < made < end and literal not in task.achieves:
            jobs = jobs_in(episode._replace(end=made), domain, [literal])
            jobs[0].aside = literal
            yield jobs


def _progress(root: Job, start: int) -> set[int]:
    """The steps that lead to the goal by something new, rather than by putting a thing back."""
    pending, found = [root], set()
    for job in pending:
        for literals, supplier, _ in job.needs:
            if supplier.time not in found and _is_new(job, literals, start):
                found.add(supplier.time)
                pending.append(supplier)
    return found


def _is_new(job: Job, literals: Sequence[Literal], start: int) -> bool:
    return not all(job.history.holds(each.ground(job.call[1:])) >> start & 1 for each in literals)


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


def _moves_on(job: Job, literals: Sequence[Literal], domain: Domain) -> bool:
    """A van is driven to a place for the parcel there, and not so that it can be driven on."""
    effects = domain.actions[job.call[0]].effects if job.call[0] in domain.actions else ()
    made = {(effect.pattern.name, effect.positive) for effect in effects}
    only_moves = len({effect.pattern.name for effect in effects}) == 1
    return all(
        each.negated() in effects
        and (each.pattern.name, each.positive) in made
        and (only_moves or len(each.pattern.terms) > 1)
        for each in literals
    )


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
