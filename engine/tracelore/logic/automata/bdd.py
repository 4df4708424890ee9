"""Reduced ordered binary decision diagrams. A diagram is an integer; equal ones are one."""

from __future__ import annotations

import sys
from collections.abc import Iterable

from tracelore.logic.limits import Budget

NO, YES = 0, 1
BOTTOM = sys.maxsize
CHECK_EVERY = 4096

Cube = tuple[tuple[int, bool], ...]
"""A conjunction of variables, each with its value."""


class Bdd:
    """A table of diagrams. Variables are numbers, and lower ones are tested first."""

    def __init__(self, budget: Budget) -> None:
        self.nodes = [(BOTTOM, NO, NO), (BOTTOM, YES, YES)]
        self._numbers: dict[tuple[int, int, int], int] = {}
        self._choices: dict[tuple[int, int, int], int] = {}
        self._budget = budget

    def node(self, variable: int, low: int, high: int) -> int:
        """`low` where the variable is false, else `high`. Both test only later variables."""
        if low == high:
            return low
        key = (variable, low, high)
        number = self._numbers.get(key)
        if number is None:
            number = self._numbers[key] = len(self.nodes)
            self.nodes.append(key)
        return number

    def choose(self, condition: int, then: int, otherwise: int) -> int:
        """If-then-else, from which every Boolean operator follows."""
        if condition <= YES:
            return then if condition else otherwise
        if then == otherwise:
            return then
        if then in (YES, condition) and otherwise in (NO, condition):
            return condition
        key = (condition, then, otherwise)
        result = self._choices.get(key)
        if result is None:
            nodes = self.nodes
            (c, c0, c1), (t, t0, t1), (o, o0, o1) = nodes[condition], nodes[then], nodes[otherwise]
            top = min(c, t, o)
            if c != top:
                c0 = c1 = condition
            if t != top:
                t0 = t1 = then
            if o != top:
                o0 = o1 = otherwise
            result = self.node(top, self.choose(c0, t0, o0), self.choose(c1, t1, o1))
            self._choices[key] = result
            if not len(self._choices) % CHECK_EVERY:
                self._budget.check(operations=len(self._choices))
        return result

    def negate(self, a: int) -> int:
        return self.choose(a, NO, YES)

    def both(self, a: int, b: int) -> int:
        return self.choose(a, b, NO)

    def either(self, a: int, b: int) -> int:
        return self.choose(a, YES, b)

    def factors(self, diagram: int) -> list[int]:
        """Diagrams over separate runs of variables whose conjunction is this one."""
        factors = []
        while (cut := self._bottleneck(diagram)) != YES:
            factors.append(self._up_to(diagram, {NO: NO, cut: YES}))
            diagram = cut
        return [*factors, diagram]

    def _bottleneck(self, diagram: int) -> int:
        """The first node below the root that every path to YES goes through."""
        frontier = {diagram}
        while diagram > YES:
            top = min(frontier, key=self.nodes.__getitem__)
            frontier = (frontier | {*self.nodes[top][1:]}) - {top, NO}
            if len(frontier) == 1:
                return frontier.pop()
        return YES

    def _up_to(self, diagram: int, done: dict[int, int]) -> int:
        if diagram not in done:
            variable, *branches = self.nodes[diagram]
            done[diagram] = self.node(variable, *(self._up_to(b, done) for b in branches))
        return done[diagram]

    def cubes(self, diagram: int) -> Iterable[Cube]:
        """A sum of products with nothing redundant (Minato and Morreale)."""
        return self._cover(diagram, diagram)[0]

    def _cover(self, least: int, most: int) -> tuple[list[Cube], int]:
        """Cubes for some function between two bounds, and that function."""
        if least == NO:
            return [], NO
        if most == YES:
            return [()], YES
        top = min(self.nodes[least][0], self.nodes[most][0])
        (least0, least1), (most0, most1) = self.branches(least, top), self.branches(most, top)
        cubes0, low = self._cover(self.choose(most1, NO, least0), most0)
        cubes1, high = self._cover(self.choose(most0, NO, least1), most1)
        left = self.either(self.choose(low, NO, least0), self.choose(high, NO, least1))
        shared, rest = self._cover(left, self.both(most0, most1))
        cubes = [((top, False), *cube) for cube in cubes0]
        cubes += [((top, True), *cube) for cube in cubes1] + shared
        self._budget.check(states=len(cubes))
        return cubes, self.node(top, self.either(low, rest), self.either(high, rest))

    def branches(self, diagram: int, variable: int) -> tuple[int, int]:
        """Where the variable is false, and true. The diagram tests no earlier one."""
        tested, low, high = self.nodes[diagram]
        return (low, high) if tested == variable else (diagram, diagram)
