"""The completed states of a plan: its observations, carried through the actions' effects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property

from tracelore.htn.actions.sightings import CERTAIN, Sightings, between, times_in
from tracelore.htn.model import EQUALS, Atom, Domain, Fact


class History:
    """For each atom, the times at which it holds.

    Until a step sets it, an atom has the value that most sightings give it. With none it is
    unknown, and then both it and its negation may hold.
    """

    def __init__(self, sightings: Sightings, domain: Domain, *, noisy: bool = False) -> None:
        self.plan = plan = sightings.plan
        self.sightings = sightings
        self.always = between(0, len(plan.steps))
        self.members = domain.types.members({**dict(plan.objects), **domain.constants})
        self.made: dict[Fact, int] = defaultdict(int)
        """The times just after a step that has the fact as an effect."""
        for time, call in enumerate(plan.steps, 1):
            for effect in domain.actions[call[0]].effects:
                self.made[effect.ground(call[1:])] |= 1 << time
        self.true: dict[Atom, int] = {}
        self._unknown: dict[Atom, int] = {}
        self._unset: dict[Atom, int] = {}
        self._noisy = noisy
        for atom in dict.fromkeys([*sightings.atoms, *(atom for atom, _ in self.made)]):
            self._complete(atom)

    def _complete(self, atom: Atom) -> None:
        added = self.made.get((atom, True), 0)
        changes = added | self.made.get((atom, False), 0)
        unset = self._unset[atom] = ((changes & -changes) - 1) & self.always
        votes = self.sightings.votes(atom, unset)
        true = unset if votes > 0 else 0
        for time in times_in(changes):
            later = self.always >> time << time
            true = true | later if added >> time & 1 else true & ~later
        self.true[atom] = true
        if not votes:
            self._unknown[atom] = unset

    def holds(self, fact: Fact) -> int:
        """The times at which the fact is known to hold."""
        return self.always & ~self.may((fact[0], not fact[1]))

    def may(self, fact: Fact) -> int:
        """The times at which the fact is not known to fail."""
        atom, positive = fact
        true = self.true.get(atom)
        if true is None:
            if atom[0] == EQUALS:
                return self.always if (atom[1] == atom[2]) == positive else 0
            return 0 if positive and self.sightings.complete else self.always
        return true | self._unknown.get(atom, 0) if positive else self.always & ~true

    def might(self, fact: Fact) -> int:
        """As `may`, but with noise a single observation is not enough to rule a fact out."""
        times = self.may(fact)
        if self._noisy and self.confidence(fact[0], 0) <= 1:
            return times | self._unset.get(fact[0], self.always)
        return times

    def holding_at(self, time: int) -> Callable[[Fact], int]:
        return lambda fact: self.may(fact) >> time & 1

    def confidence(self, atom: Atom, time: int) -> int:
        """How many observations would have to be wrong for the atom to have the other value."""
        unset = self._unset.get(atom, self.always)
        if not self._noisy or atom[0] == EQUALS or not unset >> time & 1:
            return CERTAIN
        return min(CERTAIN, abs(self.sightings.votes(atom, unset)))

    def state(self, time: int) -> frozenset[Atom]:
        return frozenset(atom for atom, times in self.true.items() if times >> time & 1)

    @cached_property
    def determined(self) -> bool:
        """Whether every state is fully known."""
        return bool(self.sightings.complete) and (self._noisy or not self._unknown)

    def overruled(self) -> list[tuple[int, Fact]]:
        """Each observed fact that these states contradict, after its observation's index."""
        by_time = defaultdict(list)
        for index, seen in enumerate(self.plan.observations):
            by_time[seen.time].append((index, seen))
        return sorted(
            (index, (atom, value))
            for atom, true in self.true.items()
            for value, times in zip((True, False), self.sightings.observed(atom), strict=True)
            for time in times_in(times & (~true if value else true))
            for index, seen in by_time[time]
            if seen.says(atom) is value
        )
