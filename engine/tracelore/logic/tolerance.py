"""A spec with a tolerance fails only when significantly more traces break it than that share."""

from __future__ import annotations

import math

import numpy as np

from tracelore.logic.compliance import Tally

SIGNIFICANCE = 0.001
"""A file may have dozens of such specs, and be checked every day."""


def tolerates(tolerance: float, cases: Tally) -> bool:
    """Whether so many breaches come by luck often enough, if that share is the true one."""
    tried, broken = cases.triggered, cases.broken
    if broken <= tolerance * tried:
        return True
    if not tolerance:
        return False
    # The binomial tail: its first term, and then each as a multiple of the one before.
    ways = math.lgamma(tried + 1) - math.lgamma(broken + 1) - math.lgamma(cases.met + 1)
    first = math.exp(ways + broken * math.log(tolerance) + cases.met * math.log1p(-tolerance))
    counts = np.arange(broken, tried)
    ratios = (tried - counts) / (counts + 1) * tolerance / (1 - tolerance)
    return first * (1 + float(np.cumprod(ratios).sum())) >= SIGNIFICANCE
