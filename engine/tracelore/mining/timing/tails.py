"""Round limits that new delays will rarely pass, from how the most extreme ones thin out.

A new delay beats n earlier ones once in n + 1 times. Hill's estimator (1975) gives the tail's
weight w from the top few, and a limit r times the slowest is then passed r ** (-1 / w) as often.
That is a limit's `risk`, as a share of the one in n + 1. The estimator takes a tail to be a power
law, so for lighter ones it errs on the safe side.
"""

from __future__ import annotations

import math
from bisect import bisect_left, bisect_right
from typing import NamedTuple

import numpy as np

from tracelore.mining.counts.packing import Ints
from tracelore_grammar.durations import LONGEST, UNITS

CLEARLY_LATE = 3
"""A deadline stays below this many times the slowest delay, so that such a case is caught."""
HEADROOM = 1.2
"""However sharp the tail, a system may get this much slower or faster and be no worse."""
LEAST_RISK = 0.02
"""No tail is trusted further, since real delays mix causes of which some have yet to show."""
HICCUP = 10 * UNITS["ms"]
"""A few ticks below this are two lines written at once, which any pause of the machine parts."""
LEAST_FLOOR_SAMPLE = 50
"""A tenth of the delays tells a floor from a thin tail, and that takes five at least."""
FLOOR_SPACINGS = 25
"""A floor lies this many times further from zero than the fastest delays do from each other."""
THINNING = 5
"""At a floor, the n fastest delays lie as close as the next n, to within this over the root of n:
about three standard errors. A bell or a lognormal has them four times as far apart."""

_STEPS = {
    **dict.fromkeys(("ns", "us", "ms"), (1, 2, 3, 5, 10, 15, 20, 30, 50, 100, 150, 200, 300, 500)),
    **dict.fromkeys("sm", (1, 2, 3, 5, 10, 15, 20, 30, 45)),
    "h": (1, 2, 3, 4, 6, 8, 12, 18),
    "d": (1, 2, 3, 5, 7, 10, 14, 21, 30, 45, 60, 90, 120, 180, 270, *(365 << n for n in range(8))),
}
ROUND = sorted(
    length for unit, steps in _STEPS.items() for n in steps if (length := n * UNITS[unit]) < LONGEST
)
"""No two neighbours differ by more than a factor of two."""


class Extreme(NamedTuple):
    limit: int
    risk: float


def ceiling(delays: Ints, tick: int, wanted_risk: float) -> Extreme:
    slowest = max(int(delays.max()), tick)
    if slowest < min(HICCUP, 10 * tick):
        return Extreme(slowest, math.inf)
    # A clock's reading may fall short of the delay by a tick.
    weight = _weight(delays + tick)
    needed = (delays.max() + tick) * max(HEADROOM, wanted_risk ** -min(weight, 2))
    limit = ROUND[min(bisect_left(ROUND, needed), bisect_left(ROUND, CLEARLY_LATE * slowest) - 1)]
    return Extreme(limit, _risk(limit / slowest, weight) if limit >= slowest else math.inf)


def floor(delays: Ints, tick: int) -> Extreme | None:
    """Only where something evidently holds delays up: being faster than ever is rarely a fault."""
    if len(delays) < LEAST_FLOOR_SAMPLE:
        return None
    tenth = len(delays) // 10
    places = [0, 5, tenth, 2 * tenth, len(delays) // 2]
    fastest, sixth, first, second, median = np.partition(delays, places)[places].tolist()
    spacing = (first - fastest) / tenth
    hard = all(
        spread / n <= (1 + THINNING / math.sqrt(n)) * (second - first) / tenth + tick / n
        for n, spread in ((5, sixth - fastest), (tenth, first - fastest))
    )
    timer = median <= HEADROOM * fastest
    if fastest < max(FLOOR_SPACINGS * spacing, CLEARLY_LATE * tick) or not (hard or timer):
        return None
    limit = ROUND[bisect_right(ROUND, min(fastest - 5 * spacing, fastest / HEADROOM)) - 1]
    return Extreme(limit, LEAST_RISK) if limit > tick else None


def _weight(values: Ints) -> float:
    top = min(len(values) - 1, math.isqrt(len(values)))
    logs = np.log(np.partition(values, -top - 1)[-top - 1 :])
    # With few values, a heavy tail easily passes for a light one.
    return float(logs[1:].mean() - logs[0]) * (1 + 2 / top)


def _risk(ratio: float, weight: float) -> float:
    return max(LEAST_RISK, ratio ** (-1 / weight) if weight > 0 else 0)
