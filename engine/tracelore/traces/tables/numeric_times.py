"""Times that are numbers, as exact nanoseconds."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.packed_text import PackedText, as_series
from tracelore.traces.tables.instants import DAY, NUMBER, BadTimeError, Instants
from tracelore_grammar.durations import SECOND, UNITS

# Nanoseconds since 1970 of 1998 and 2096: numbers that give such dates are evidently meant so.
_EVIDENT_DATES = 9e17, 4e18
# Spreadsheets count days since the end of 1899. These are the years 2000 to 2040.
_SERIAL_DAYS = 36_526, 51_502
_SERIAL_DAY_OF_1970 = 25_569
_MOST_NANOSECONDS = 2**63 - 2**33
DIGITS_OF_A_FLOAT = 15

Numbers = NDArray[np.int64] | NDArray[np.float64]


def read_numeric_times(values: Sequence[str], unit: str | None) -> Instants:
    """Seconds, unless `unit` says otherwise or they evidently count from 1970."""
    numbers = _numbers(values)
    least, most = float(numbers.min()), float(numbers.max())
    largest = max(-least, most)
    since_1970 = [
        name
        for name in ([unit] if unit else ["s", "ms", "us", "ns"])
        if _EVIDENT_DATES[0] < least * UNITS[name] <= most * UNITS[name] < _EVIDENT_DATES[1]
    ]
    fitting = (
        name for name in ("s", "ms", "us", "ns") if largest * UNITS[name] < _MOST_NANOSECONDS
    )
    taken = unit or next(iter(since_1970), None) or next(fitting, "ns")
    if largest * UNITS[taken] >= _MOST_NANOSECONDS:
        cause = "is too large for a time" + (f" in {unit}" if unit else "")
        raise BadTimeError(int(np.abs(numbers).argmax()), cause)
    ticks = _nanoseconds(values, numbers, largest, UNITS[taken])
    may_be_serial = _SERIAL_DAYS[0] <= least <= most <= _SERIAL_DAYS[1]
    if may_be_serial and taken == "d":
        # A spreadsheet's times are meant to the millisecond, and written with rounding errors.
        milliseconds = (ticks - _SERIAL_DAY_OF_1970 * DAY + UNITS["ms"] // 2) // UNITS["ms"]
        return Instants({"": milliseconds * UNITS["ms"]}, np.zeros(1, np.bool_), unit=taken)
    doubt = ""
    if not unit and may_be_serial and (ticks % SECOND).any():
        doubt = "may be seconds or a spreadsheet's days; give --time-unit s or --time-unit d"
    elif not unit and not since_1970 and taken != "s":
        doubt = "are too large for seconds, and are no dates; give --time-unit ms, us or ns"
    return Instants(
        {"": ticks},
        np.full(1, bool(since_1970)),
        are_dates=bool(since_1970),
        unit=taken,
        is_clock=not doubt,
        doubt=doubt and f'times such as "{values[0]}" {doubt}',
    )


def _numbers(values: Sequence[str]) -> Numbers:
    if isinstance(values, PackedText) and (integers := values.integers()) is not None:
        return integers
    numbers = Attribute(values, np.arange(len(values), dtype=np.int32)).numbers
    if numbers is None or not np.isfinite(numbers).all():
        odd = (i for i, text in enumerate(values) if not NUMBER.fullmatch(text))
        raise BadTimeError(next(odd, 0), "is not a plain number, as the first time is")
    return numbers


def _nanoseconds(
    values: Sequence[str], numbers: Numbers, largest: float, unit: int
) -> NDArray[np.int64]:
    if numbers.dtype == np.int64:
        return np.multiply(numbers, unit, out=np.asarray(numbers, np.int64))
    whole, fraction = np.divmod(numbers, 1)
    # A float is only near its text, and rounding to the digits that it holds gives the text back.
    decimals = DIGITS_OF_A_FLOAT - len(str(math.floor(largest)))
    if 10.0**decimals < unit and (exact := _long_numbers(values)) is not None:
        whole, fraction = exact
    else:
        fraction = fraction.round(max(decimals, 0))
    return np.asarray(whole.astype(np.int64) * unit + np.rint(fraction * unit).astype(np.int64))


def _long_numbers(values: Sequence[str]) -> tuple[NDArray[np.int64], NDArray[np.float64]] | None:
    """The parts before and after the point, if some have more digits than a float holds."""
    if (
        values.holds_numbers
        if isinstance(values, PackedText)
        else max(map(len, values)) <= DIGITS_OF_A_FLOAT
    ):
        return None
    parts = as_series(values).str.extract_groups(r"^([0-9]+)(?:[.,]([0-9]*))?$").struct.unnest()
    if parts["1"].null_count():
        return None
    fractions = ("0." + parts["2"].fill_null("") + "0").cast(float)
    return parts["1"].cast(int).to_numpy(), fractions.to_numpy()
