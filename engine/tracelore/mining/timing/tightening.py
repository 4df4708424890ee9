"""Fills each `?t` of a pattern's bounds with the tightest distance that has the confidence."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tracelore.logic.holes import bound_polarity
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts.counting import Counts
from tracelore.mining.instances import Demands, Instances, tallied
from tracelore.mining.timing.delays import Stopwatch, link_of
from tracelore.model.log import Log
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import write_duration
from tracelore_grammar.formula import Op
from tracelore_grammar.source import InputError


class Tightener:
    """Distances are in clock time where the traces and the bounds allow, and else in steps."""

    def __init__(self, pattern: Pattern, log: Log) -> None:
        self._holes = pattern.formula.bound_holes()
        self._signs = {hole: bound_polarity(pattern.formula, hole) for hole in self._holes}
        if hole := next((hole for hole, sign in self._signs.items() if not sign), None):
            raise InputError.because(
                f"a larger ?{hole} makes one part of this pattern weaker and another stronger, so "
                "none is the tightest; give those bounds different holes"
            )
        bounds = [bound for bound in pattern.formula.bounds() if bound.holes]
        in_steps = any(not bound.clock and (bound.low or bound.high) for bound in bounds)
        on_clock = any(bound.clock for bound in bounds) or (log.timed.all() and not in_steps)
        self._watch = Stopwatch(log, on_clock=bool(on_clock))

    def loosest(self, pattern: Pattern, kept: str = "") -> Pattern:
        for hole in pattern.formula.bound_holes():
            if hole != kept:
                pattern = self._filled(pattern, hole, self._distances(pattern, hole)[-1])
        return pattern

    def tightest(self, found: Instances, counts: Counts, demands: Demands) -> Iterator[Instances]:
        """Each instance has a pattern of its own. Holes are settled from the last to the first."""
        for place in range(len(found)):
            one = found.take(np.array([place]))
            for hole in reversed(self._holes):
                distance = self._distance(one, hole, counts, demands)
                if distance > self._watch.longest:
                    break  # no trace is that long, so the bound says nothing
                one = replace(one, pattern=self._filled(one.pattern, hole, distance))
            else:
                yield tallied(counts, one.pattern, one.rows)

    def _distance(self, one: Instances, hole: str, counts: Counts, demands: Demands) -> int:
        pattern = self.loosest(one.pattern, hole)
        names = tuple(counts.vocabulary.names[number] for number in one.rows[0])
        [spared] = demands.allowed_breaches(one.activated, counts.traces).tolist()
        every_trace = counts.log is self._watch.log
        if every_trace and (deadline := self._deadline(pattern, names, spared)) is not None:
            return deadline

        def holds(distance: int) -> bool:
            tried = tallied(counts, self._filled(pattern, hole, distance), one.rows)
            return bool(tried.broken <= demands.allowed_breaches(tried.activated, counts.traces))

        distances = self._distances(pattern, hole)
        return distances[bisect_left(distances, True, hi=len(distances) - 1, key=holds)]

    def _deadline(self, pattern: Pattern, names: tuple[str, ...], spared: int) -> int | None:
        """A plain deadline is read off the delays. `spared` traces may miss it."""
        link, watch = link_of(pattern, names, True), self._watch
        guarantee = pattern.obligation.guarantee if link and pattern.obligation else None
        if not (link and guarantee and guarantee.op in (Op.EVENTUALLY, Op.ONCE)):
            return None
        bound, found = guarantee.bound, watch.measure(link)
        if not (found and bound and bound.high_hole and not bound.low):
            return None
        slowest = np.full(len(watch.log), -1)
        np.maximum.at(slowest, found.traces, found.delays)
        triggers = watch.trace[watch.steps_of(link.trigger)]
        asked, answered = (np.bincount(t, minlength=len(slowest)) for t in (triggers, found.traces))
        slowest[asked > answered] = watch.longest + 1
        return int(np.sort(slowest)[-1 - spared]) + bound.strict * watch.tick

    def _distances(self, pattern: Pattern, hole: str) -> range:
        """The tightest first."""
        tick, bounds = self._watch.tick, pattern.formula.bounds()
        lows = [b.low + b.strict for b in bounds if b.high_hole == hole]
        highs = [b.high for b in bounds if b.low_hole == hole and b.high is not None]
        low = -(-max(lows, default=0) // tick) * tick
        high = min(highs, default=max(low, self._watch.longest + tick))
        return range(low, high + 1, tick)[:: self._signs[hole]]

    def _filled(self, pattern: Pattern, hole: str, distance: int) -> Pattern:
        def filled(bound: Bound) -> Bound:
            return bound.filled(hole, distance, clock=self._watch.on_clock)

        written = write_duration(distance) if self._watch.on_clock else str(distance)
        return replace(
            pattern,
            formula=pattern.formula.with_bounds(filled),
            activation=pattern.activation.with_bounds(filled),
            distances=(*pattern.distances, (hole, written)),
        )
