"""Exact search for a pattern with a hole in or under a bound, as in `G(?a -> F[<=?t] ?b)`.

The sieve has no step for a bound, so fillings are evaluated one by one. A wider bound only ever
makes its operator weaker, or only stronger. So a box of values for the `?t` is dead if the pattern
misses too many positives with each bound at its weakest and accepts too many negatives with each
at its strongest, and halving boxes finds values that fit, if there are any.
"""

from __future__ import annotations

import math
from bisect import bisect_left
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from tracelore.learning.search.enumeration import Enumeration, Part
from tracelore.learning.search.sample import ACCEPTS, ERRORS, MISSES, Objective
from tracelore.learning.sketch import Fillings, Sketch, distance
from tracelore.logic.cuts import middle, middle_duration
from tracelore.logic.holes import extreme
from tracelore.logic.normal_form import nnf
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import FALSE, TRUE, Formula
from tracelore_grammar.operators import OPERATORS

Box = dict[str, tuple[int, int]]
"""For each `?t`, the least and the most that it may be, in ticks."""
Cost = Callable[[Formula, Objective], int]

# Measured: building a formula and evaluating it on a sample.
_TRIAL_NANOSECONDS = 200e3


@dataclass
class BoundedEnumeration(Enumeration):
    def parts(self, size: int) -> Iterator[Part]:
        return ((division, ()) for division in self.sketch.divisions(size))

    def needed_depth(self, sizes: tuple[int, ...]) -> int:
        return max(sizes, default=1)

    def is_hopeless(self) -> bool:
        return self._is_dead(self.sketch.normal, self._everything, self._sample_cost, self.budget)

    def scan(self, part: Part) -> Iterator[Iterator[Fillings]]:
        sketch, bank = self.sketch, self.bank

        def extend(chosen: Fillings, formula: Formula) -> Iterator[Iterator[Fillings]]:
            if (hole := len(chosen)) == len(sketch.holes):
                yield iter(self._fitted(chosen, formula) if sketch.admits(chosen) else ())
            elif self._is_dead(formula, self._everything, self._sample_cost, self.budget):
                yield iter(())
            else:
                for index in bank.levels[0 if hole in sketch.named else part[0][hole]]:
                    filling = bank.formula(index)
                    filled = nnf(formula.substitute({sketch.holes[hole]: filling}))
                    yield from extend((*chosen, filling), filled)

        return extend((), sketch.normal)

    def _fitted(self, chosen: Fillings, formula: Formula) -> list[Fillings]:
        """With the best values for all traces, or else any that fit the sample."""
        found = self._best_point(formula, self._sample_cost, self.budget)
        if found is None:
            return []
        if found and (whole := self._best_point(formula, self._whole_cost, self.budget)):
            values = self._centred(formula, whole)
        else:
            values = {name: low * self._tick for name, (low, _) in found.items()}
        return [(*chosen, *(distance(value, self._on_clock) for value in values.values()))]

    def _best_point(self, formula: Formula, cost: Cost, budget: int) -> Box | None:
        """A box of one point with the fewest errors."""
        boxes, best = [self._everything], None
        if self._everything and self._is_dead(formula, self._everything, cost, budget):
            return None
        while boxes and budget >= 0:
            box = boxes.pop()
            point = {name: (sum(ends) // 2, sum(ends) // 2) for name, ends in box.items()}
            if (errors := cost(self._at(formula, point, True), ERRORS)) <= budget:
                best, budget = point, errors - 1
            # Halving a side that does not matter would double the boxes for ever.
            halves = [
                [
                    half
                    for half in _halves(box, name)
                    if not self._is_dead(formula, half, cost, budget)
                ]
                for name in sorted(box, key=lambda name: box[name][0] - box[name][1])
                if box[name] != point[name]
            ]
            fewest = min(halves, key=len) if halves else []
            boxes += fewest
        return best

    def _centred(self, formula: Formula, point: Box) -> dict[str, int]:
        """Each in turn goes to the middle of the range in which no verdict changes."""
        examples, tick, values = self.bank.sample.examples, self._tick, dict[str, int]()

        def agrees(ticks: int) -> bool:
            moved = self._at(formula, point | {name: (ticks, ticks)}, True)
            return np.array_equal(examples.wrong(moved), wrong)

        wrong = examples.wrong(self._at(formula, point, True))
        for name, (found, _) in list(point.items()):
            end = self._everything[name][1] + 1
            low = bisect_left(range(found), True, key=agrees)
            high = bisect_left(range(end), True, found, key=lambda ticks: not agrees(ticks))
            # With nothing to keep it down, a bound stays near what it has to allow.
            high = min(high, 2 * low + 1) if high == end else high
            choose = middle_duration if self._on_clock else middle
            value = int(choose(low * tick, high * tick))
            if not agrees(value // tick) or not agrees(-(-value // tick)):
                value = value // tick * tick if agrees(value // tick) else found * tick
            values[name], point[name] = value, (value // tick, value // tick)
        return values

    def _is_dead(self, formula: Formula, box: Box, cost: Cost, budget: int) -> bool:
        holes = tuple(formula.holes())
        misses = cost(self._at(extreme(formula, holes, TRUE), box, True), MISSES)
        return misses > budget or (
            misses + cost(self._at(extreme(formula, holes, FALSE), box, False), ACCEPTS) > budget
        )

    def _at(self, normal: Formula, box: Box, hopeful: bool) -> Formula:
        """At its weakest within the box, or at its strongest."""

        def filled(node: Formula, children: list[Formula]) -> Formula:
            if bound := node.bound:
                wide = hopeful != OPERATORS[node.op].at_edge
                if name := bound.high_hole:
                    high = box[name][wide] * self._tick - bound.strict
                    bound = bound._replace(high=high, high_hole="", clock=self._on_clock)
                if name := bound.low_hole:
                    low = box[name][not wide] * self._tick + bound.strict
                    bound = bound._replace(low=low, low_hole="", clock=self._on_clock)
                if bound.high is not None and bound.high < bound.low:
                    return TRUE if OPERATORS[node.op].at_edge else FALSE
            return Formula(node.op, *children, name=node.name, bound=bound)

        return normal.fold(filled) if box else normal

    def _sample_cost(self, formula: Formula, objective: Objective) -> int:
        self.sieve.work += _TRIAL_NANOSECONDS
        return self.bank.sample.cost(formula, objective)

    def _whole_cost(self, formula: Formula, objective: Objective) -> int:
        examples = self.bank.sample.examples
        self.sieve.work += examples.check_work
        return int(np.dot(examples.by_label(examples.wrong(formula)), objective))

    @cached_property
    def _on_clock(self) -> bool:
        """A `?t` counts steps if the traces have no times, or if its bound's other end does."""
        in_steps = any(b.holes and not b.clock and (b.low or b.high) for b in self._bounds)
        return self.bank.sample.examples.log.times is not None and not in_steps

    @cached_property
    def _bounds(self) -> list[Bound]:
        return self.sketch.written.bounds()

    @cached_property
    def _tick(self) -> int:
        """Half of the clock's resolution, so that a bound can lie between two readings."""
        if not self._on_clock:
            return 1
        resolution = int(np.gcd.reduce(self.bank.sample.examples.log.elapsed))
        return resolution // math.gcd(resolution, 2) or 1

    @cached_property
    def _everything(self) -> Box:
        log = self.bank.sample.examples.log
        longest = int((log.elapsed if self._on_clock else log.lengths).max())
        return dict.fromkeys(self.sketch.distances, (0, longest // self._tick + 1))


def _halves(box: Box, name: str) -> tuple[Box, Box]:
    low, high = box[name]
    return box | {name: ((low + high) // 2 + 1, high)}, box | {name: (low, (low + high) // 2)}


def enumeration_for(sketch: Sketch) -> type[Enumeration]:
    return BoundedEnumeration if sketch.has_bounded_holes else Enumeration
