"""What learner and miner share about thresholds: which columns to cut, how well, and where."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute

Floats = NDArray[np.float64]
Numbers = NDArray[Any]

_NO_QUANTITY = re.compile(
    r"(?:^|[\W_])(?i:id|pid|uid|tid|port|resource|user|line|index|time|timestamp|date|code|zip)$"
    r"|[a-z]I[dD]$"
)


def is_quantity(name: str, values: Attribute) -> bool:
    """Whether it makes sense to ask if a value is larger: so not of identifiers and codes."""
    return not _NO_QUANTITY.search(name) and values.numbers is not None


def is_clock(values: Floats, trace: Numbers) -> bool:
    """A number that only counts up through each trace tells time, and nothing else."""
    within = trace[1:] == trace[:-1]
    return bool(within.any() and (np.diff(values)[within] > 0).all())


def roundest(low: float, high: float) -> float:
    """The number with the fewest digits from `low` up to, but not at, `high`."""
    coarsest = math.ceil(math.log10(max(abs(low), abs(high))))
    for exponent in range(coarsest, max(coarsest - 16, -300), -1):
        for unit in (10, 5):
            step = unit * 10.0 ** (exponent - 1)
            value = round(math.ceil(round(low / step, 9)) * step, 1 - exponent)
            if low <= value < high:
                return value
    return low


def log_likelihood(met: Numbers, tried: Numbers) -> Floats:
    """In bits, of so many successes in so many tries at their own rate."""
    return _weighted_log(met) + _weighted_log(tried - met) - _weighted_log(tried)


def _weighted_log(count: Numbers) -> Floats:
    weighted: Floats = count * np.log2(np.maximum(count, 1))
    return weighted
