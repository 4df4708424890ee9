"""What the columns of times say together: a date, a time of day, and what breaks ties."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.building import combined
from tracelore.model.column_names import plain
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.instants import Instants
from tracelore.traces.tables.table import Table, first
from tracelore.traces.tables.times import CLOCK, LOOKS_LIKE_TIME, read_times

COUNTERS = "step|seq|(trace)?position"
_SAMPLE = 50
_PARTS_OF_A_DATE = ("year", "month", "date", "day")
_UNIT_WORDS = {
    "ns": "ns|nanos(econds)?",
    "us": "[uµμ]s(ecs?)?|micros(econds)?",
    "ms": "ms(ecs?)?|millis(econds)?",
    "s": "s|secs?|seconds",
    "m": "mins?|minutes",
    "h": "h|hours",
    "d": "days",
}
UNIT_WORDS = "|".join(_UNIT_WORDS.values())


def date_and_clock(columns: Mapping[str, Attribute]) -> tuple[str, ...]:
    """The columns named for the parts of a date, and then a time of day, if there are both."""
    by_plain = {plain(name): name for name in columns}
    dates = [by_plain[part] for part in _PARTS_OF_A_DATE if part in by_plain]
    if not dates or "time" not in by_plain:
        return ()
    clock = by_plain["time"]
    whole = [name for name in dates if _is_compact(columns[name], columns[clock])]
    if whole or _all_match(CLOCK, columns[clock]):
        whole += [name for name in dates if holds_dates(columns[name])]
        return (*(whole[:1] or dates), clock)
    return ()


def holds_dates(column: Attribute) -> bool:
    sample = list(filter(None, column.values[:_SAMPLE]))
    return bool(sample) and all(LOOKS_LIKE_TIME.search(cell) and len(cell) < 50 for cell in sample)


def instants_of_columns(table: Table, names: Sequence[str], options: ReadOptions) -> Instants:
    columns = [table.columns[name] for name in names]
    if columns[1:] and not options.time_format and _is_compact(*columns[:2]):
        columns[:2] = columns[0].map(_spelt_date), columns[1].map(_spelt_clock)
    # After the time of day, numbers and whole dates can only break ties.
    clocks = (at for at, column in enumerate(columns) if _all_match(CLOCK, column))
    clock = next(clocks, 0) if columns[1:] else 0
    breakers = [
        column
        for column in columns[clock + 1 :]
        if "%" not in (options.time_format or "") or _has_clock(columns[0])
        if column.numbers is not None or (holds_dates(column) and _has_clock(column))
    ]
    stamp = combined([column for column in columns if column not in breakers], " ")
    unit = options.time_unit or table.time_unit or _unit_in(names[0])
    instants = read_times(table, stamp, options.time_format, unit)
    if options.time_unit and instants.unit is None:
        raise table.error(f'--time-unit is for numbers, and "{names[0]}" holds dates; leave it out')
    if (
        instants.unit
        and not (instants.are_dates or unit)
        and re.search("date|day", plain(names[0]))
    ):
        doubt = f'"{names[0]}" holds numbers that may be days; give --time-unit or --time-format'
        instants = replace(instants, is_clock=False, doubt=doubt)
    if re.fullmatch(COUNTERS, plain(names[0])) and not (options.time or unit):
        instants = replace(instants, is_clock=False)
    ranks = tuple(_ranks(table, column, options) for column in breakers)
    return replace(instants, tie_breakers=ranks) if ranks else instants


@lru_cache
def _unit_in(name: str) -> str | None:
    """The unit that ends a name such as `time_ms`, `timeMs` or `t [µs]`."""
    *words, last = re.findall(r"[A-Z]?[a-zµμ]+|[A-Z]+", name) or [""]
    units = (unit for unit, spelt in _UNIT_WORDS.items() if re.fullmatch(spelt, last.lower()))
    return next(units, None) if words or len(last) > 3 else None


def _ranks(table: Table, column: Attribute, options: ReadOptions) -> NDArray[np.float64 | np.int64]:
    if column.numbers is not None:
        return column.numbers
    readings = read_times(table, column, options.time_format).readings
    if len(readings) > 1:
        raise table.error("these dates are ambiguous; give --time-format", first(column.present))
    return next(iter(readings.values()))


def _all_match(pattern: re.Pattern[str] | str, column: Attribute) -> bool:
    sample = list(filter(None, column.values[:_SAMPLE]))
    return bool(sample) and all(re.fullmatch(pattern, cell) for cell in sample)


def _has_clock(column: Attribute) -> bool:
    return _all_match(r".+\d:\d\d.*", column)


def _is_compact(date: Attribute, clock: Attribute) -> bool:
    """As `081109` and `203615`. A spreadsheet drops their leading zeros."""
    return (
        _all_match(r"(19\d|20\d|\d?)\d(0[1-9]|1[0-2])[0-3]\d", date)
        and _all_match(r"[0-2]?\d[0-5]\d[0-5]\d|\d{1,4}", clock)
        and max(map(len, clock.values[:_SAMPLE])) > 4
    )


def _spelt_date(cell: str) -> str:
    digits = cell if len(cell) == 8 else ("19" if cell.zfill(6) >= "69" else "20") + cell.zfill(6)
    return f"{digits[:4]}-{digits[4:6]}-{digits[6:]}"


def _spelt_clock(cell: str) -> str:
    digits = cell.zfill(6)
    return f"{digits[:2]}:{digits[2:4]}:{digits[4:]}"
