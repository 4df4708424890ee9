"""Tells which of some patterns a formula is an instance of."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from tracelore.logic.normal_form import nnf
from tracelore.logic.patterns.pattern import Pattern
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import Formula, Op, operands
from tracelore_grammar.operators import ATOMS


class Distance(NamedTuple):
    length: int
    clock: bool


Bindings = dict[str, Formula | Distance]
"""By the hole's name, the atom in it, or the distance in a bound's."""

_Match = tuple[Pattern, dict[str, int | Distance]]
"""With the atoms by their places among the subformulas."""

_MOST_SHAPES = 10_000
_normal = cache(nnf)


class Matcher:
    def __init__(self, patterns: Iterable[Pattern]) -> None:
        self._by_shape: dict[object, list[_Match]] = {}
        self._by_size: dict[int, list[tuple[Formula, Pattern]]] = defaultdict(list)
        for pattern in patterns:
            for spelling in (pattern.formula, *pattern.spellings):
                self._by_size[spelling.size].append((spelling, pattern))

    def matches(self, formula: Formula) -> Iterator[tuple[Pattern, Bindings]]:
        """First as it is written, then in normal form; `&` and `|` match in any order."""
        if formula.size not in self._by_size:
            return
        # Many rules have one shape, and what matches does not depend on their names.
        nodes, shape = list(formula.subformulas()), formula.shape()
        if shape not in self._by_shape:
            if len(self._by_shape) == _MOST_SHAPES:
                self._by_shape.clear()
            place = {node: number for number, node in enumerate(nodes)}
            self._by_shape[shape] = [
                (pattern, {h: x if isinstance(x, Distance) else place[x] for h, x in found.items()})
                for pattern, found in self._search(formula)
            ]
        for pattern, found in self._by_shape[shape]:
            yield pattern, {h: x if isinstance(x, Distance) else nodes[x] for h, x in found.items()}

    def _search(self, formula: Formula) -> Iterator[tuple[Pattern, Bindings]]:
        candidates = self._by_size[formula.size]
        for spelling, pattern in candidates:
            yield from ((pattern, found) for found in _match(spelling, formula, {}))
        normal = nnf(formula)
        for spelling, pattern in candidates:
            yield from ((pattern, found) for found in _match(_normal(spelling), normal, {}))


def _match(pattern: Formula, formula: Formula, bindings: Bindings) -> Iterator[Bindings]:
    """Recursion is safe here, since it goes no deeper than the pattern."""
    if pattern.op is Op.PROP_HOLE:
        if formula.op in ATOMS and bindings.get(pattern.name, formula) is formula:
            yield {**bindings, pattern.name: formula}
    elif pattern.op is formula.op and pattern.op in (Op.AND, Op.OR):
        wanted, given = operands(pattern, pattern.op), operands(formula, pattern.op)
        if len(wanted) == len(given):
            yield from _match_parts(wanted, given, bindings, any_order=True)
    elif pattern.op is formula.op:
        for extended in _match_bound(pattern.bound, formula.bound, bindings):
            yield from _match_parts([*pattern.children], [*formula.children], extended, False)


def _match_bound(
    wanted: Bound | None, given: Bound | None, bindings: Bindings
) -> Iterator[Bindings]:
    """A pattern's bound has one hole at most."""
    if not (wanted and wanted.holes and given):
        yield from [bindings] * (wanted == given)
    elif isinstance(length := given.ends[bool(wanted.high_hole)], int):
        hole, distance = wanted.holes[0], Distance(length, given.clock)
        fits = (
            wanted.filled(hole, length, clock=given.clock) == given and given.clock >= wanted.clock
        )
        if fits and bindings.get(hole, distance) == distance:
            yield {**bindings, hole: distance}


def _match_parts(
    wanted: list[Formula], given: list[Formula], bindings: Bindings, any_order: bool
) -> Iterator[Bindings]:
    if not wanted:
        yield bindings
        return
    for index in range(len(given) if any_order else 1):
        for extended in _match(wanted[0], given[index], bindings):
            rest = given[:index] + given[index + 1 :]
            yield from _match_parts(wanted[1:], rest, extended, any_order)
