"""Finding the values of parameters under which literals hold."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache

from tracelore.htn.model import EQUALS, Atom, Fact, Literal, Parameter

Members = Mapping[str, Sequence[str]]
"""The objects of each type."""
UNBOUND = "\0"


def bindings(
    parameters: Sequence[Parameter],
    literals: tuple[Literal, ...],
    known: Mapping[int, str],
    members: Members,
    test: Callable[[Fact], object],
    wanted: Collection[int] | None = None,
) -> Iterator[tuple[str, ...]]:
    """Each way to give a value to the `wanted` parameters (by default all) and the literals' own.

    Other parameters are left `UNBOUND`.
    """
    values = [known.get(index, UNBOUND) for index in range(len(parameters))]
    needed = frozenset(range(len(parameters)) if wanted is None else wanted)
    at_once, levels = _schedule(literals, frozenset(known), needed)

    def extend(depth: int) -> Iterator[tuple[str, ...]]:
        if depth == len(levels):
            yield tuple(values)
            return
        variable, checks = levels[depth]
        for value in members.get(parameters[variable].type, ()):
            values[variable] = value
            for check in checks:
                if not test(check.ground(values)):
                    break
            else:
                yield from extend(depth + 1)

    if all(test(check.ground(values)) for check in at_once):
        yield from extend(0)


def well_typed(
    parameters: Sequence[Parameter], values: Mapping[int, str], members: Members
) -> bool:
    return all(name in members.get(parameters[index].type, ()) for index, name in values.items())


def holds_in(state: Collection[Atom]) -> Callable[[Fact], bool]:
    def test(fact: Fact) -> bool:
        atom, positive = fact
        return (atom[1] == atom[2] if atom[0] == EQUALS else atom in state) == positive

    return test


@lru_cache(maxsize=4096)
def _schedule(
    literals: tuple[Literal, ...], known: frozenset[int], wanted: frozenset[int]
) -> tuple[list[Literal], list[tuple[int, list[Literal]]]]:
    """The literals to check at once, then each variable with those that its value completes."""
    pending = {literal: set(literal.pattern.variables) - known for literal in literals}
    at_once = [literal for literal, missing in pending.items() if not missing]
    free = set(wanted - known).union(*pending.values())
    levels = []
    while free:
        completed = {v: [lit for lit in pending if pending[lit] == {v}] for v in sorted(free)}
        variable = max(completed, key=lambda v: sum(lit.positive for lit in completed[v]))
        levels.append((variable, completed[variable]))
        free.remove(variable)
        for missing in pending.values():
            missing.discard(variable)
    return at_once, levels
