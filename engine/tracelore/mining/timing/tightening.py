"""Fills each `?t` of a pattern's bounds with the tightest distance that has the confidence."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tracelore.logic.holes import bound_polarity
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts.counting import Counts
from tracelore.mining.counts.measures import Rows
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
        for hole in (hole for hole, sign in self._signs.items() if not sign):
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
            pattern, rows = found.pattern, found.rows[place : place + 1]
            names = tuple(counts.vocabulary.names[number] for number in rows[0])

            for hole in reversed(self._holes):
                alone = self.loosest(pattern, hole)

                def holds(
                    distance: int, alone: Pattern = alone, hole: str = hole, rows: Rows = rows
                ) -> bool:
                    tried = tallied(counts, self._filled(alone, hole, distance), rows)
                    return bool(
                        tried.broken <= demands.allowed_breaches(tried.activated, counts.traces)
                    )

                distances = self._distances(alone, hole)
                spared = int(demands.allowed_breaches(found.activated[place], counts.traces))
                distance = self._deadline(alone, names, spared)
                if distance is None:
                    distance = distances[
                        min(bisect_left(distances, True, key=holds), len(distances) - 1)
                    ]
                if distance > self._watch.longest:
                    break  # no trace is that long, so the bound says nothing
                pattern = self._filled(pattern, hole, distance)
            else:
                yield tallied(counts, pattern, rows)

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
        unanswered = np.bincount(triggers, minlength=len(slowest)) > np.bincount(
            found.traces, minlength=len(slowest)
        )
        slowest[unanswered] = watch.longest + 1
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
