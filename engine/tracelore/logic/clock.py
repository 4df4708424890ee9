"""Clock bounds on a whole log at once, in a time that does not depend on the bound."""

from __future__ import annotations

from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from tracelore.model.log import Log
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import LONGEST
from tracelore_grammar.names import quote
from tracelore_grammar.operators import PAST, Direction
from tracelore_grammar.source import InputError

Steps = NDArray[np.bool_]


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
        """`kept U[bound] goal`, where None is true. Only the window's first goal can matter."""
        found = _next_true(goal[self._order])
        found = found[self._first_at(bound.low)] if bound.low else found[:-1]
        holds: Steps = found < self._trace_ends
        if kept is not None:
            holds &= found <= _next_true(~kept[self._order])[:-1]
        if bound.high is not None:
            holds &= self._times.take(found, mode="clip") - self._times <= bound.high
        return holds[self._order]

    @cached_property
    def _trace_ends(self) -> NDArray[np.int64]:
        return np.repeat(self._offsets[1:], np.diff(self._offsets))

    def _first_at(self, distance: int) -> NDArray[np.intp]:
        """For each step, the first that is this far on. It may lie past the trace's end."""
        # The traces are laid end to end on one time line, in groups that cannot overflow it.
        gaps = np.diff(self._times, prepend=0)
        gaps[self._offsets[:-1]] = 0
        spans = np.add.reduceat(gaps, self._offsets[:-1])
        groups = (np.cumsum(spans, dtype=float) - spans) // (LONGEST // 2)
        starts = self._offsets[:-1][np.diff(groups, prepend=-1) > 0].tolist()
        firsts = []
        for start, end in pairwise([*starts, len(gaps)]):
            line = np.cumsum(gaps[start:end].view(np.uint64))
            firsts.append(start + np.searchsorted(line, line + np.uint64(distance)))
        return np.concatenate(firsts)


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


def _next_true(values: Steps) -> NDArray[np.intp]:
    """For each step and the end, the first true step from there on, or else the end."""
    places = np.append(np.flatnonzero(values), len(values))
    return np.repeat(places, np.diff(places, prepend=-1))
