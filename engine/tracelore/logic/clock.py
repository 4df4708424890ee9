"""Clock bounds on a whole log at once, in a time that does not depend on the bound."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.model.log import Log
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import LONGEST
from tracelore_grammar.names import quote
from tracelore_grammar.operators import PAST, Direction
from tracelore_grammar.source import InputError

Steps = NDArray[np.bool_]
Rows = NDArray[np.int64]


class Clock:
    """The log's times as an operator sees them. For the past, every array is read backwards."""

    def __init__(self, log: Log, direction: Direction) -> None:
        self._order = slice(None, None, direction)
        self._times = -log.elapsed[::-1] if direction is PAST else log.elapsed
        self._offsets = log.offsets[-1] - log.offsets[::-1] if direction is PAST else log.offsets

    def next_within(self, bound: Bound) -> Steps:
        """Where the distance to the step beyond lies in the bound, if there is such a step."""
        gaps = np.diff(self._times, append=0)
        return ((bound.low <= gaps) & (bound.high is None or gaps <= bound.high))[self._order]

    def until(self, kept: Steps | None, goal: Steps, bound: Bound) -> Steps:
        """`kept U[bound] goal`, where None is true. Each goal serves one run of earlier steps."""
        goals = np.flatnonzero(goal[self._order])
        starts = self._first_within(goals, LONGEST * 2 - 1 if bound.high is None else bound.high)
        ends = self._first_within(goals, bound.low - 1) if bound.low else goals + 1
        if kept is not None:
            restarts = np.append(0, np.flatnonzero(~kept[self._order]) + 1)
            starts = np.maximum(starts, restarts[np.searchsorted(restarts, goals, "right") - 1])
        # Both ends only rise, so cutting each run at the one before leaves the same steps covered.
        starts = np.clip(starts, np.append(0, ends[:-1]), ends)
        lengths = np.diff(np.column_stack([starts, ends]).ravel(), prepend=0, append=len(goal))
        return np.repeat(np.arange(len(lengths)) % 2 == 1, lengths)[self._order]

    def _first_within(self, steps: Rows, distance: int) -> Rows:
        """For each of these steps, the first of its trace that is at most this far before it."""
        firsts = self._offsets[np.searchsorted(self._offsets, steps, "right") - 1]
        back = np.minimum(self._times[steps] - self._times[firsts], distance).view(np.uint64)
        found = []
        for start, line in self._lines:
            own = slice(*np.searchsorted(steps, [start, start + len(line)]))
            found.append(start + np.searchsorted(line, line[steps[own] - start] - back[own]))
        return np.maximum(np.concatenate(found), firsts)

    @cached_property
    def _lines(self) -> list[tuple[int, NDArray[np.uint64]]]:
        """The traces end to end on time lines, as many on each as cannot overflow it."""
        firsts = self._offsets[:-1]
        spans = self._times[self._offsets[1:] - 1] - self._times[firsts]
        groups = (np.cumsum(spans, dtype=float) - spans) // LONGEST
        gaps = np.empty(len(self._times), np.int64)
        np.subtract(self._times[1:], self._times[:-1], out=gaps[1:])
        gaps[firsts] = 0
        starts = firsts[np.diff(groups, prepend=-1) > 0].tolist()
        parts = np.split(gaps.view(np.uint64), starts[1:])
        return [(start, np.cumsum(p, out=p)) for start, p in zip(starts, parts, strict=True)]


def require_times(log: Log, bound: Bound) -> None:
    """On a trace with no times, a clock bound is neither true nor false."""
    if not log.timed.all():
        trace = int(log.timed.argmin())
        name = quote(log.names[trace]) if log.names[trace] else trace + 1
        raise InputError.at(
            log.place(trace),
            f"trace {name} has no times, and {bound} is a bound in clock time; give it times"
            " (--time COLUMN, or durations between its states), or count steps, as in [<=3]",
        )
