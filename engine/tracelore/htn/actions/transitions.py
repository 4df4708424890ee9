"""Lifted evidence about effects.

Between two sightings of a ground atom, only the steps that mention its objects can change it.
What is left once the objects are forgotten is a `Transition`. Plans mostly repeat each other's
transitions, so the MaxSAT problem stops growing with their number.
"""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from tracelore.htn.actions.sightings import Sightings, between, times_in
from tracelore.htn.model import Atom, Domain, Pattern

Touch = tuple[int, ...]
"""The slots through which one step could change an atom: several if its arguments repeat."""


class Slot(NamedTuple):
    """An atom over an action's parameters, which the action might require, add or delete."""

    action: str
    pattern: Pattern


class Transition(NamedTuple):
    before: bool | None
    touches: tuple[Touch, ...]
    after: bool


class Origin(NamedTuple):
    atom: Atom
    start: int
    end: int


Need = Hashable
"""A possible precondition: an action's slot number, or a method's names with a pattern."""


@dataclass
class Tally:
    """What one plan, or all of them, say about one predicate."""

    transitions: dict[Transition, Origin] = field(default_factory=dict)
    votes: Counter[tuple[Transition, int, int]] = field(default_factory=Counter)
    """With noise: transitions, with the strength of the sightings at their two ends."""
    needs: set[tuple[Need, Transition]] = field(default_factory=set)
    """The transition that must have happened if the need is a precondition."""
    refuted: set[Need] = field(default_factory=set)
    seen_before: Counter[Need] = field(default_factory=Counter)
    """In how many plans."""
    seen_after: set[int] = field(default_factory=set)
    links: set[tuple[int, Need]] = field(default_factory=set)
    """Slots that could supply a need of the next step, or of a later sibling's method."""

    @cached_property
    def changes(self) -> set[tuple[int, bool]]:
        """The slots across which an atom was seen to become true, or false."""
        seen = (*self.transitions, *(transition for transition, _, _ in self.votes))
        changes = (each for each in seen if each.before != each.after)
        return {(slot, each.after) for each in changes for touch in each.touches for slot in touch}

    def include(self, other: Tally) -> None:
        self.transitions |= other.transitions
        self.votes.update(other.votes)
        self.needs |= other.needs
        self.refuted |= other.refuted
        self.seen_before.update(other.seen_before)
        self.seen_after |= other.seen_after
        self.links |= other.links


class Slots:
    """Every slot of the predicates that may change, numbered."""

    def __init__(self, domain: Domain, predicates: Collection[str]) -> None:
        self.predicates = predicates
        self.patterns = {
            name: [
                p for p in domain.candidates(domain.schema(name).parameters) if p.name in predicates
            ]
            for name in (*domain.tasks, *domain.actions)
        }
        for action in domain.actions.values():
            written = [e.pattern for e in action.effects]
            self.patterns[action.name] = list(dict.fromkeys(self.patterns[action.name] + written))
        self.all = [Slot(name, p) for name in sorted(domain.actions) for p in self.patterns[name]]
        self.of_action: dict[str, list[tuple[int, Pattern]]] = defaultdict(list)
        for number, slot in enumerate(self.all):
            self.of_action[slot.action].append((number, slot.pattern))


class _Track:
    """One ground atom's life in one plan."""

    def __init__(self, atom: Atom, touches: dict[int, Touch], sightings: Sightings) -> None:
        self.atom, self.touches, self.sightings = atom, touches, sightings
        self.steps = list(touches)
        self.true, self.false = sightings.known(atom)

    def passage(self, start: int, end: int) -> tuple[Touch, ...]:
        steps = self.steps[bisect_left(self.steps, start) : bisect_left(self.steps, end)]
        if len(steps) == 1:
            return (self.touches[steps[0]],)
        # Whatever a touch does, its last occurrence does again.
        return tuple(dict.fromkeys(self.touches[step] for step in reversed(steps)))[::-1]

    def stretches(self) -> Iterator[int]:
        """The sets of times over which the atom cannot change."""
        ends = [-1, *self.steps, len(self.sightings.plan.steps)]
        return (between(before + 1, last) for before, last in pairwise(ends))

    def transitions(self) -> Iterator[tuple[Transition, Origin]]:
        before, start = None, 0
        for stretch in self.stretches():
            true, false = self.true & stretch, self.false & stretch
            if true and false:
                yield self._inexplicable(true, false)
            elif seen := true | false:
                end = (seen & -seen).bit_length() - 1
                if touches := self.passage(start, end):
                    yield Transition(before, touches, bool(true)), Origin(self.atom, start, end)
                before, start = bool(true), seen.bit_length() - 1

    def _inexplicable(self, true: int, false: int) -> tuple[Transition, Origin]:
        seen = sorted([(t, True) for t in times_in(true)] + [(t, False) for t in times_in(false)])
        (start, before), (end, after) = next(p for p in pairwise(seen) if p[0][1] != p[1][1])
        return Transition(before, (), after), Origin(self.atom, start, end)

    def voted_transitions(self) -> Iterator[tuple[Transition, int, int]]:
        before, start = 0, 0
        for stretch in self.stretches():
            if (self.true | self.false) & stretch and (
                after := self.sightings.votes(self.atom, stretch)
            ):
                end = stretch.bit_length() - 1
                if touches := self.passage(start, end):
                    transition = Transition(before > 0 if before else None, touches, after > 0)
                    yield transition, min(abs(before), 3), min(abs(after), 3)
                before, start = after, end

    def note_need(self, tally: Tally, need: Need, time: int, supply_from: int) -> None:
        following = bisect_left(self.steps, time)
        last = (
            self.steps[following] if following < len(self.steps) else len(self.sightings.plan.steps)
        )
        start = ((self.true | self.false) & between(0, last)).bit_length() - 1
        before = bool(self.true >> start & 1) if start >= 0 else None
        if touches := self.passage(max(start, 0), time):
            tally.needs.add((need, Transition(before, touches, True)))
        elif before is False:
            tally.refuted.add(need)
            return
        elif before:
            tally.seen_before[need] = 1
        tally.links.update((s, need) for touch in self.passage(supply_from, time) for s in touch)


def tally_plan(sightings: Sightings, slots: Slots, *, noisy: bool) -> dict[str, Tally]:
    plan = sightings.plan
    touches: dict[Atom, dict[int, Touch]] = defaultdict(dict)
    for time, call in enumerate(plan.steps):
        values = call[1:]
        for number, pattern in slots.of_action[call[0]]:
            by_time = touches[pattern.ground(values)]
            by_time[time] = (*by_time.get(time, ()), number)
    if not noisy:
        for atom in sightings.atoms:
            if atom[0] in slots.predicates and all(sightings.known(atom)):
                touches.setdefault(atom, {})
    tracks = {atom: _Track(atom, by_time, sightings) for atom, by_time in touches.items()}
    tallies: dict[str, Tally] = defaultdict(Tally)
    for atom, track in tracks.items():
        tally = tallies[atom[0]]
        if noisy:
            tally.votes.update(track.voted_transitions())
            continue
        tally.transitions.update(track.transitions())
        for time, touch in track.touches.items():
            for slot in touch:
                track.note_need(tally, slot, time, max(time - 1, 0))
            if track.true >> time + 1 & 1:
                tally.seen_after.update(touch)
    for parent_start, given in () if noisy else plan.nested():
        names = (given.call[0], *(item.call[0] for item in given.items))
        for pattern in slots.patterns[given.call[0]] if given.exact else ():
            atom = pattern.ground(given.call[1:])
            track = tracks.get(atom) or _Track(atom, {}, sightings)
            track.note_need(tallies[atom[0]], (names, pattern), given.start, parent_start)
    return tallies
