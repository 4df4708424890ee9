"""Finding the values of parameters under which literals hold."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

from tracelore.htn.model import (
    EQUALS,
    Atom,
    Fact,
    Literal,
    Members,
    Parameter,
    Pattern,
    in_order,
    instances,
)

UNBOUND = "\0"


class Index:
    """The atoms that can be true, so that a variable need not be tried with every object.

    It says nothing of the predicates that are not among `covered`.
    """

    def __init__(self, atoms: Iterable[Atom], covered: Collection[str], members: Members) -> None:
        self.covered = covered
        self.atoms: dict[str, list[Atom]] = defaultdict(list)
        for atom in sorted(atoms):
            self.atoms[atom[0]].append(atom)
        self._members = members
        self._tables: dict[object, dict[tuple[str, ...], dict[str, None]]] = {}

    def values(
        self, name: str, position: int, kind: str, given: tuple[int, ...], key: tuple[str, ...]
    ) -> Collection[str]:
        """The objects of a type at one position, in the atoms that have `key` at `given`."""
        table = self._tables.get((name, position, kind, given))
        if table is None:
            table = self._tables[name, position, kind, given] = defaultdict(dict)
            typed = set(self._members.get(kind, ()))
            for _, *objects in self.atoms.get(name, ()):
                if objects[position] in typed:
                    table[tuple([objects[i] for i in given])][objects[position]] = None
        return table.get(key, ())


@dataclass(slots=True)
class Effort:
    """How many more values may be tried. Below zero, a search has stopped short."""

    left: float = math.inf


@dataclass(frozen=True, slots=True)
class _Level:
    variable: int
    checks: list[Literal]
    """The literals that its value completes."""
    sources: list[tuple[Pattern, int, tuple[int, ...]]]
    """The atoms that it must be in, each with its position and those that have values by then."""


def bindings(
    parameters: Sequence[Parameter],
    literals: tuple[Literal, ...],
    known: Mapping[int, str],
    members: Members,
    test: Callable[[Fact], object],
    wanted: Collection[int] | None = None,
    *,
    index: Index | None = None,
    effort: Effort | None = None,
    chance: Random | None = None,
) -> Iterator[tuple[str, ...]]:
    """Each way to give a value to the `wanted` parameters (by default all) and the literals' own.

    Other parameters are left `UNBOUND`. With `chance`, the order is random.
    """
    values = [known.get(position, UNBOUND) for position in range(len(parameters))]
    needed = frozenset(range(len(parameters)) if wanted is None else wanted)
    at_once, levels = _schedule(literals, frozenset(known), needed)
    budget = effort or Effort()

    def options(level: _Level) -> Collection[str]:
        kind = parameters[level.variable].type
        fewest: Collection[str] = members.get(kind, ())
        for (name, terms), position, given in level.sources if index else ():
            if index and name in index.covered:
                key = tuple([t if isinstance(t := terms[i], str) else values[t] for i in given])
                fewest = min(fewest, index.values(name, position, kind, given, key), key=len)
        if chance and len(fewest) > 1:
            listed, start = list(fewest), chance.randrange(len(fewest))
            return listed[start:] + listed[:start]
        return fewest

    def extend(depth: int) -> Iterator[tuple[str, ...]]:
        if depth == len(levels):
            yield tuple(values)
            return
        level = levels[depth]
        for value in options(level):
            budget.left -= 1
            if budget.left < 0:
                return
            values[level.variable] = value
            for check in level.checks:
                if not test(check.ground(values)):
                    break
            else:
                yield from extend(depth + 1)

    if all(test(check.ground(values)) for check in at_once):
        yield from extend(0)


def in_matching_order(literals: Iterable[Literal], known: Iterable[int]) -> tuple[Literal, ...]:
    """A planner that reads them in turn then meets each variable where it is most constrained."""
    at_once, levels = _schedule(in_order(literals), frozenset(known), frozenset())
    return (*at_once, *(literal for level in levels for literal in level.checks))


def well_typed(
    parameters: Sequence[Parameter], values: Mapping[int, str], members: Members
) -> bool:
    return all(name in members.get(parameters[index].type, ()) for index, name in values.items())


def holds_in(
    state: Collection[Atom], members: Members, also: Collection[Atom] = ()
) -> Callable[[Fact], bool]:
    """The test of facts in a state. `also` has more true atoms, such as those that never change."""

    def test(fact: Fact) -> bool:
        atom, positive = fact
        if atom in state or atom in also:
            return positive
        if each := instances(atom, members):
            return all(test((one, positive)) for one in each)
        return (atom[0] == EQUALS and atom[1] == atom[2]) == positive

    return test


@lru_cache(maxsize=4096)
def _schedule(
    literals: tuple[Literal, ...], known: frozenset[int], wanted: frozenset[int]
) -> tuple[list[Literal], list[_Level]]:
    """The literals to check at once, then the variables: the most constrained first."""
    pending = {literal: set(literal.pattern.variables) - known for literal in literals}
    at_once = [literal for literal, missing in pending.items() if not missing]
    free = set(wanted - known).union(*pending.values())
    atoms = [p for p, positive in pending if positive and p.name != EQUALS and not p.universal]
    levels = []

    def level_of(variable: int) -> _Level:
        sources = [
            (p, p.terms.index(variable), tuple(i for i, t in enumerate(p.terms) if t not in free))
            for p in atoms
            if variable in p.terms
        ]
        return _Level(variable, [lit for lit in pending if pending[lit] == {variable}], sources)

    def constraint(level: _Level) -> tuple[int, int]:
        tied = sum(len(given) for _, _, given in level.sources)
        return sum(literal.positive for literal in level.checks), tied

    while free:
        levels.append(level := max(map(level_of, sorted(free)), key=constraint))
        free.remove(level.variable)
        for missing in pending.values():
            missing.discard(level.variable)
    return at_once, levels
