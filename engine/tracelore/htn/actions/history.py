"""The completed states of a plan: its observations, carried through the actions' effects."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, reduce
from operator import and_

from tracelore.htn.actions.sightings import CERTAIN, Sightings, between, times_in
from tracelore.htn.matching import Index
from tracelore.htn.model import EQUALS, Atom, Domain, Fact, Members, instances

FEW_OBJECTS = 12
"""Of one type. So many are worth searching, even if a plan has nothing to do with them."""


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
        self._universal: dict[Fact, int] = {}
        self._noisy, self._predicates = noisy, domain.predicates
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
        if fact[0] not in self.true and (each := instances(fact[0], self.members)):
            return reduce(and_, (self.holds((atom, fact[1])) for atom in each), self.always)
        return self.always & ~self.may((fact[0], not fact[1]))

    def may(self, fact: Fact) -> int:
        """The times at which the fact is not known to fail."""
        atom, positive = fact
        true = self.true.get(atom)
        if true is None:
            if each := instances(atom, self.members):
                return self._of_all(fact, each)
            if atom[0] == EQUALS:
                return self.always if (atom[1] == atom[2]) == positive else 0
            return 0 if positive and self.sightings.complete else self.always
        return true | self._unknown.get(atom, 0) if positive else self.always & ~true

    def _of_all(self, fact: Fact, atoms: Iterable[Atom]) -> int:
        if fact not in self._universal:
            times = self.always
            for atom in atoms:
                if not (times := times & self.may((atom, fact[1]))):
                    break
            self._universal[fact] = times
        return self._universal[fact]

    @cached_property
    def index(self) -> Index | None:
        """The atoms that may ever hold. Without a complete state, any atom may."""
        if not self.sightings.complete:
            return None
        possible = (atom for atom in self.true if self.may((atom, True)))
        return Index(possible, self._predicates, self.members)

    @cached_property
    def nearby(self) -> Members:
        """The objects that the plan names or that share an atom with one, and a few of the rest.

        The rest of a large world is more of the same, and searches grow with a power of its size.
        """
        calls = (*self.plan.steps, *(given.call for given in self.plan.given))
        named = {name for call in calls for name in call[1:]}
        near = named.union(*(atom[1:] for atom in self.true if not named.isdisjoint(atom[1:])))
        found = {}
        for kind, names in self.members.items():
            far = [name for name in names if name not in near]
            left_out = set(far[max(0, FEW_OBJECTS - len(names) + len(far)) :])
            found[kind] = [name for name in names if name not in left_out]
        return found

    def atoms_about(self, objects: Iterable[str], time: int) -> Iterator[Atom]:
        """The true atoms that start with one of the objects, or have none."""
        for name in ("", *objects):
            yield from (atom for atom, times in self._by_first.get(name, ()) if times >> time & 1)

    @cached_property
    def _by_first(self) -> dict[str, list[tuple[Atom, int]]]:
        groups = defaultdict(list)
        for atom, times in self.true.items():
            groups[atom[1] if atom[1:] else ""].append((atom, times))
        return groups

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

    @property
    def agrees(self) -> bool:
        """Whether these states contradict no observation and no claim."""
        known = ((true, self.sightings.known(atom)) for atom, true in self.true.items())
        return not any(seen & ~true or denied & true for true, (seen, denied) in known)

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
