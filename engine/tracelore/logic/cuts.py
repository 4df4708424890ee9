"""What learner and miner share about thresholds: which columns to cut, how well, and where."""

from __future__ import annotations

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore_grammar.durations import UNITS

Floats = NDArray[np.float64]
Numbers = NDArray[Any]

_NO_QUANTITY = re.compile(
    r"(?:^|[\W_])(?i:id|pid|uid|tid|port|resource|user|line|index|time|timestamp|date|code|zip)$"
    r"|[a-z]I[dD]$"
)

# In a gap this narrow beside its place, being round is worth more than being central.
_NARROW = Fraction(1, 50)
_ROUND_MULTIPLES = {
    "d": (1000, 100, 30, 7, 1),
    "h": (12, 6, 1),
    **dict.fromkeys("ms", (30, 10, 5, 1)),
    **dict.fromkeys(("ms", "us", "ns"), (500, 100, 50, 10, 5, 1)),
}
_ROUND_DURATIONS = [n * UNITS[unit] for unit, steps in _ROUND_MULTIPLES.items() for n in steps]


def is_quantity(name: str, values: Attribute) -> bool:
    """Whether it makes sense to ask if a value is larger: so not of identifiers and codes."""
    return not _NO_QUANTITY.search(name) and values.numbers is not None


def is_clock(values: Floats, trace: Numbers) -> bool:
    """A number that only counts up through each trace tells time, and nothing else."""
    return bool(clocks(values, trace, np.zeros(len(values), np.uint8), 1)[0])


def clocks(values: Floats, trace: Numbers, scopes: Numbers, count: int) -> NDArray[np.bool_]:
    """`is_clock` for so many scopes at once, whose values stand end to end."""
    within = (trace[1:] == trace[:-1]) & (scopes[1:] == scopes[:-1])
    starts = np.searchsorted(scopes, np.arange(count + 1, dtype=scopes.dtype))
    compared, falling = (
        np.diff(np.searchsorted(np.flatnonzero(pairs), starts)) > 0
        for pairs in (within, within & (values[1:] <= values[:-1]))
    )
    return np.asarray(compared & ~falling)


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


def middle(low: float, high: float) -> float:
    """A round number near the middle of a gap. Between two whole numbers it is the lower."""
    if high - low == 1 and low == int(low):
        return low
    exponents = range(math.ceil(math.log10(max(abs(low), abs(high)))), -300, -1)
    units = (Fraction(10) ** exponent / part for exponent in exponents for part in (1, 2))
    found = float(_round_middle(Fraction(low), Fraction(high), units))
    return found if found < high else low


def middle_duration(low: int, high: int) -> int:
    """Round nanoseconds near the middle of a gap: from `low` up to, but not at, `high`."""
    return int(_round_middle(Fraction(low), Fraction(high), _ROUND_DURATIONS))


def _round_middle(low: Fraction, high: Fraction, units: Iterable[Fraction | int]) -> Fraction:
    """The multiple of the largest unit that has one in the middle half, or in a narrow gap."""
    centre, width = (low + high) / 2, high - low
    reach = width / (2 if width < abs(centre) * _NARROW else 4)
    nearest = (Fraction(round(centre / unit) * unit) for unit in units)
    return next((v for v in nearest if abs(v - centre) <= reach and v < high), low)
