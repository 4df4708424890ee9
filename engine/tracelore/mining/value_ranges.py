"""Samples steps from each range of an attribute's values: at all steps, and at each event."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.cuts import clocks
from tracelore.mining.counts.packing import Ints
from tracelore.mining.evidence import Floats
from tracelore.model.log import Log, offsets_of, ranges

RANGES = 64
"""Of equal size. Those at either end are halved again and again, since rules hide in the tails."""
DRAWS_PER_RANGE = 255
"""They tell a range's rate to within three points or so, and a byte can count them."""


class Sample(NamedTuple):
    """Its ranges are in order of scope, and within one of value."""

    steps: Ints
    sizes: Ints
    """For each range, how many of the steps it gave."""
    scopes: Ints
    """For each range, the place of its event counted from 1, or 0 if it is over all steps."""


class Sampler:
    def __init__(self, log: Log, events: Sequence[str]) -> None:
        """No step has two of the `events`."""
        own = [np.arange(len(log.steps)), *map(log.steps_with, events)]
        self._steps = np.concatenate(own)
        numbers = np.arange(len(own), dtype=np.min_scalar_type(len(own)))
        self._scopes = np.repeat(numbers, list(map(len, own)))
        self._event_at = np.zeros(len(log.steps), numbers.dtype)
        self._event_at[self._steps] = self._scopes
        self._trace = np.repeat(np.arange(len(log)), log.lengths)[self._steps]
        self._count = len(own)
        self._random = np.random.default_rng(0)

    def sample(self, values: Floats) -> Sample:
        """`values` has one for each step. A scope in which they tell time is left out."""
        measured = np.flatnonzero(np.isfinite(values))
        rising = measured[np.argsort(values[measured])]
        at_events = rising[self._event_at[rising] > 0]
        at_events = at_events[np.argsort(self._event_at[at_events], stable=True)]
        counts = np.bincount(self._event_at[at_events], minlength=self._count)
        if counts.max() == len(rising):  # only one event has values, so naming it adds nothing
            at_events, counts = at_events[:0], 0 * counts
        steps, counts[0] = np.concatenate([rising, at_events]), len(rising)
        offsets = offsets_of(counts)
        starts = _starts_of_ranges(values[steps], offsets)
        sizes = np.diff(starts, append=len(steps))
        scopes = np.searchsorted(offsets, starts, "right") - 1
        kept = ~self._clocks(values)[scopes]
        starts, sizes, taken = starts[kept], sizes[kept], sizes[kept].clip(max=DRAWS_PER_RANGE)
        places, large = ranges(starts, taken), sizes > taken
        shares = self._random.random((np.count_nonzero(large), DRAWS_PER_RANGE))
        drawn = starts[large, None] + (shares * sizes[large, None]).astype(np.int64)
        places[np.repeat(large, taken)] = drawn.ravel()
        return Sample(steps[places], taken, scopes[kept])

    def _clocks(self, values: Floats) -> NDArray[np.bool_]:
        """For each scope, whether the values only count up through each trace."""
        own = values[self._steps]
        measured = np.s_[:] if (finite := np.isfinite(own)).all() else finite
        return clocks(own[measured], self._trace[measured], self._scopes[measured], self._count)


def _starts_of_ranges(values: Floats, offsets: Ints) -> Ints:
    """The values rise between each two offsets. Equal ones stay together."""
    counts = np.diff(offsets)
    firsts, counts = offsets[:-1][counts > 0, None], counts[counts > 0, None]
    tail = counts // RANGES >> np.arange(len(values).bit_length())
    edges = firsts + np.hstack([np.arange(RANGES) * counts // RANGES, tail, counts - 1 - tail])
    is_new = np.ones(len(values), np.bool_)
    is_new[1:], is_new[firsts] = values[1:] != values[:-1], True
    runs = np.flatnonzero(is_new)
    is_start = np.zeros(len(runs) + 1, np.bool_)
    at_edges = np.searchsorted(runs, edges, "right")
    is_start[at_edges - 1] = is_start[at_edges] = True
    return runs[is_start[:-1]]
