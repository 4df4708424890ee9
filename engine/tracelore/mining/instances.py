"""Finds the instances of a pattern that meet a confidence and a support, exactly.

Holes are filled one at a time. An instance, or a partly filled one, is dropped as soon as more
traces break it than its activations can outweigh.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.holes import extreme, polarity
from tracelore.logic.patterns.pattern import Pattern, activation_of
from tracelore.mining.counts.counting import Counts
from tracelore.mining.counts.measures import Measure, Rows, traces_where
from tracelore.mining.counts.packing import Ints
from tracelore_grammar.formula import FALSE, TRUE, Formula
from tracelore_grammar.source import InputError

MAX_CANDIDATES = 500_000_000
"""Minutes of counting, even if the first block refutes nearly all."""
MAX_INSTANCES = 1_000_000
"""As rules they take about a gigabyte."""
CHUNK_ROWS = 2**18
"""Candidates are made this many at a time, so that memory does not grow with their number."""
_ROUNDING = 1e-9

Domains = Mapping[Formula, NDArray[np.int32]]
"""The ids that each hole may take."""
Filter = Callable[[Rows], NDArray[np.bool_]]


@dataclass(frozen=True)
class Demands:
    confidence: float
    support: float | None = None
    vacuous: bool = False

    def allowed_breaches(self, activated: Ints, traces: int) -> Ints:
        """How many traces may break a rule; -1 if it fails regardless. Grows with `activated`."""
        least_met = 1 if self.support is None else math.ceil(self.support * traces - _ROUNDING)
        needed = np.ceil(self.confidence * activated - _ROUNDING).astype(np.int64)
        allowed = (activated - np.maximum(needed, least_met)).clip(min=-1)
        return np.where(activated == 0, 0 if self.vacuous and not self.support else -1, allowed)


@dataclass(frozen=True, eq=False)
class Instances:
    pattern: Pattern
    rows: Rows
    """Columns follow the pattern's holes."""
    activated: Ints
    broken: Ints
    pending: Ints | None = None
    """The traces that activate each, but that the log's edge cut. `activated` leaves them out."""

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, chosen: NDArray[np.bool_] | Ints) -> Instances:
        counts = self.activated[chosen], self.broken[chosen]
        pending = None if self.pending is None else self.pending[chosen]
        return Instances(self.pattern, self.rows[chosen], *counts, pending)


class Pairs(NamedTuple):
    """The only fillings of two holes that are worth counting."""

    first: Formula
    chosen: NDArray[np.bool_]
    """A row for each value of that hole's domain, and a column for each of the other's."""

    def rows(self, pattern: Pattern, order: list[Formula], domains: Domains) -> Iterator[Rows]:
        """With columns in that order. Yields at least once."""
        firsts, [second] = domains[self.first], set(order) - {self.first}
        size = max(1, CHUNK_ROWS * len(firsts) // max(1, int(np.count_nonzero(self.chosen))))
        for start in range(0, max(1, len(firsts)), size):
            mine, theirs = np.nonzero(self.chosen[start : start + size])
            columns = {self.first: firsts[start + mine], second: domains[second][theirs]}
            rows = np.column_stack([columns[hole] for hole in order])
            yield rows[rows[:, 0] != rows[:, 1]] if pattern.must_differ(*order) else rows


@cache
def breach(pattern: Pattern) -> Formula:
    """True of the traces that activate an instance and break it."""
    if pattern.activation in (TRUE, activation_of(pattern.formula)):
        return ~pattern.formula
    return pattern.activation & ~pattern.formula


def find_instances(
    counts: Counts,
    pattern: Pattern,
    domains: Domains,
    demands: Demands,
    wanted: Filter | None = None,
    pairs: Pairs | None = None,
) -> Instances:
    """`wanted` picks the complete instances that are worth counting."""
    order = _filling_order(pattern)
    columns = [order.index(hole) for hole in pattern.holes]
    found = _sift(counts, pattern, order, np.zeros((1, 0), np.int32), demands)
    for depth, hole in enumerate(order):
        if len(found) * len(domains[hole]) > MAX_CANDIDATES:
            raise too_many(pattern, f"more than {MAX_CANDIDATES:,} instances to try")
        parts, kept = [], 0
        complete = depth + 1 == len(order)
        extended = _extensions(pattern, found.rows, order[: depth + 1], domains[hole])
        for rows in pairs.rows(pattern, order, domains) if pairs and complete else extended:
            chosen = rows[wanted(rows[:, columns])] if wanted and complete else rows
            parts.append(_sift(counts, pattern, order, chosen, demands))
            kept += len(parts[-1])
            if complete and kept > MAX_INSTANCES:
                raise too_many(pattern, f"more than {MAX_INSTANCES:,} instances that hold")
        found = Instances(
            pattern,
            np.concatenate([part.rows for part in parts]),
            np.concatenate([part.activated for part in parts]),
            np.concatenate([part.broken for part in parts]),
        )
    return Instances(pattern, found.rows[:, columns], found.activated, found.broken)


def tallied(counts: Counts, pattern: Pattern, rows: Rows) -> Instances:
    """These instances, whether they hold or not."""
    measures = map(traces_where, (pattern.activation, breach(pattern)))
    return Instances(pattern, rows, *(counts.of(each, pattern.holes, rows) for each in measures))


def _filling_order(pattern: Pattern) -> list[Formula]:
    """Holes whose events a rule calls for refute more, and sooner, than those that it forbids."""
    activating = pattern.activation.holes()
    return sorted(
        pattern.formula.holes(),
        key=lambda hole: (hole not in activating, polarity(pattern.formula, hole) < 0),
    )


def _extensions(
    pattern: Pattern, parents: Rows, holes: list[Formula], values: NDArray[np.int32]
) -> Iterator[Rows]:
    """Each parent with each value for the last of the holes. Yields at least once."""
    rivals = [
        place for place, hole in enumerate(holes[:-1]) if pattern.must_differ(hole, holes[-1])
    ]
    size = max(1, CHUNK_ROWS // max(1, len(values)))
    for start in range(0, max(1, len(parents)), size):
        some = parents[start : start + size]
        rows = np.column_stack([np.repeat(some, len(values), axis=0), np.tile(values, len(some))])
        yield rows[(rows[:, rivals] != rows[:, -1:]).all(axis=1)]


def _sift(
    counts: Counts, pattern: Pattern, order: list[Formula], rows: Rows, demands: Demands
) -> Instances:
    """Keep the rows that meet the demands or, if holes are still open, that may come to."""
    filled = rows.shape[1]
    most_activated, least_broken = _measures(pattern, tuple(order[filled:]))
    activated = counts.of(most_activated, order[:filled], rows)
    limits = demands.allowed_breaches(activated, counts.traces)
    if demands.vacuous and filled < len(order) and not demands.support:
        limits = limits.clip(min=0)
    possible = limits >= 0
    rows, activated, limits = rows[possible], activated[possible], limits[possible]
    broken = counts.of(least_broken, order[:filled], rows, limits)
    return Instances(pattern, rows, activated, broken).take(broken <= limits)


def _measures(pattern: Pattern, open_holes: tuple[Formula, ...]) -> tuple[Measure, Measure]:
    return (
        traces_where(extreme(pattern.activation, open_holes, TRUE)),
        traces_where(extreme(breach(pattern), open_holes, FALSE)),
    )


def too_many(pattern: Pattern, what: str) -> InputError:
    return InputError.because(
        f"{pattern.name or pattern.formula} has {what}; limit a hole with --hole, "
        "or raise --support or --confidence"
    )
