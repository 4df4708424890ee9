"""What a plan says about each atom. A set of times is an integer with a bit for each."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from tracelore.htn.model import Atom, Domain, Fact, is_plain
from tracelore.htn.plans import Plan

CERTAIN = 1000
"""The votes of a claim that cannot be noise."""


class Claim(NamedTuple):
    """A fact that must hold at a time, since a recorded task or a step says so."""

    fact: Fact
    time: int
    given: int | None = None


class Sightings:
    def __init__(self, plan: Plan, claims: Iterable[Claim]) -> None:
        self.plan = plan
        self.claims = [claim for claim in claims if is_plain(claim.fact[0])]
        self.complete = 0
        self.true: dict[Atom, int] = defaultdict(int)
        self._false: dict[Atom, int] = defaultdict(int)
        self._claimed: dict[Fact, int] = defaultdict(int)
        for fact, time, _ in self.claims:
            self._claimed[fact] |= 1 << time
        for time, group in groupby(plan.observations, key=lambda seen: seen.time):
            now, same = 1 << time, list(group)
            listed = frozenset().union(*(seen.true for seen in same))
            for atom in listed:
                self.true[atom] |= now
            for seen in same:
                # A complete state also denies what another observation of that state lists.
                for atom in seen.false | (listed - seen.true) if seen.complete else seen.false:
                    self._false[atom] |= now
                self.complete |= now if seen.complete else 0
        self.atoms = sorted(plan.atoms.union(atom for atom, _ in self._claimed))

    def observed(self, atom: Atom) -> tuple[int, int]:
        """When the atom was seen true, and when false."""
        true = self.true.get(atom, 0)
        return true, self._false.get(atom, 0) | (self.complete & ~true)

    def claimed(self, atom: Atom) -> tuple[int, int]:
        return self._claimed.get((atom, True), 0), self._claimed.get((atom, False), 0)

    def known(self, atom: Atom) -> tuple[int, int]:
        (true, false), (also_true, also_false) = self.observed(atom), self.claimed(atom)
        return true | also_true, false | also_false

    def votes(self, atom: Atom, times: int) -> int:
        """How much more speaks for the atom than against it, at these times."""
        (true, false), (sure_true, sure_false) = self.observed(atom), self.claimed(atom)
        sure = bool(sure_true & times) - bool(sure_false & times)
        return (true & times).bit_count() - (false & times).bit_count() + CERTAIN * sure

    @cached_property
    def changing(self) -> set[str]:
        """The predicates with an atom that is both true and false in this plan."""
        return {atom[0] for atom in self.atoms if all(self.known(atom))}

    @cached_property
    def watched(self) -> set[str]:
        """The predicates that something is said about after the first step."""
        return {atom[0] for atom in self.atoms if max(self.known(atom)) > 1}


def task_claims(plan: Plan, domain: Domain) -> Iterator[Claim]:
    for index, given in enumerate(plan.given):
        task, values = domain.tasks[given.call[0]], given.call[1:]
        yield from (Claim(each.ground(values), given.start, index) for each in task.requires)
        yield from (Claim(each.ground(values), given.end, index) for each in task.achieves)


def step_claims(plan: Plan, domain: Domain) -> Iterator[Claim]:
    for time, call in enumerate(plan.steps):
        yield from (Claim(each.ground(call[1:]), time) for each in domain.actions[call[0]].requires)


def between(first: int, last: int) -> int:
    """The times from `first` to `last`, both included."""
    return (2 << last) - (1 << first)


def times_in(times: int) -> Iterator[int]:
    while times:
        lowest = times & -times
        yield lowest.bit_length() - 1
        times ^= lowest
