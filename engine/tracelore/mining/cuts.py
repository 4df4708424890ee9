"""Where to cut a numeric attribute so that a guarantee holds above the cut."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.compliance import Tally
from tracelore.logic.cuts import roundest
from tracelore.mining.counts.packing import Ints
from tracelore.mining.evidence import FEW_TRACES, Contrast, Floats
from tracelore.mining.instances import Demands

AS_GOOD_BITS = 4.0
"""The data hardly tell cuts apart whose evidence is this close, so the roundest one is taken."""


class Cut(NamedTuple):
    value: float
    cases: Tally
    events: Tally
    otherwise: float
    score: float


def best_cut(
    levels: Floats,
    level: Ints,
    trace: Ints,
    met: NDArray[np.bool_],
    demands: Demands,
    traces: int,
    far_reaching: bool,
) -> Cut | None:
    """The exact best cut. Step `i` has the value `levels[level[i]]`, and `levels` ascends."""

    def above(at: Ints) -> Ints:
        """For a cut at each level but the last, how many of these are higher."""
        return len(at) - np.cumsum(np.bincount(at, minlength=len(levels)))[:-1]

    def peaks(chosen: NDArray[np.bool_] | slice) -> Ints:
        highest = np.zeros(int(trace[-1]) + 1, np.int64)
        np.maximum.at(highest, trace[chosen], level[chosen])
        return highest

    triggered, fulfilled = above(level), above(level[met])
    activated, broken = above(peaks(slice(None))), above(peaks(~met))
    contrast = Contrast(triggered, fulfilled, len(level) - triggered, met.sum() - fulfilled)
    allowed = broken <= demands.allowed_breaches(activated, traces)
    # A trace's values are far from independent, so together they count as one observation.
    worth = activated / triggered if traces >= FEW_TRACES or far_reaching else 1.0
    bits = np.where(allowed, contrast.bits * worth, 0)
    if not bits.any():
        return None
    best = int(bits.argmax())
    worse = np.flatnonzero((bits < bits[best] - AS_GOOD_BITS) | (bits == 0))
    low = worse[worse < best].max(initial=-1) + 1
    high = worse[worse > best].min(initial=len(bits))
    value = roundest(float(levels[low]), float(levels[high]))
    at = int(np.searchsorted(levels, value, side="right")) - 1
    return Cut(
        value,
        Tally(int(activated[at]), int(activated[at] - broken[at])),
        Tally(int(triggered[at]), int(fulfilled[at])),
        float(contrast.met_elsewhere[at] / contrast.elsewhere[at]),
        float(bits[at]),
    )
