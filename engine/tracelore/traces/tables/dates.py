"""Dates in any spelling.

dateutil reads them, but slowly, so it sees only the distinct hours. Minutes and seconds are added
to those afterwards.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from datetime import datetime

import numpy as np
from dateutil import parser
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, tidied
from tracelore.model.packed_text import as_series
from tracelore.traces.tables.instants import (
    DAY,
    ORDERS,
    BadTimeError,
    Instants,
    instants_of,
    parse_each,
)
from tracelore.traces.tables.table import first
from tracelore_grammar.durations import SECOND

_FEW = 10_000  # times that Python splits before polars has loaded
_DATE, _HOUR = r"^([0-9]+[-/.][0-9A-Za-z]+[-/.][0-9]{2,4})", r"^([^:]*[0-9]{2}[ T][0-9]{1,2})"
# Web servers put a colon before the hour, and some countries write 10.05.00 for the time.
_RESPELLINGS = [
    (re.compile(rf"{_DATE}[:_]([0-9]+[-.:])"), r"\1 \2"),
    (re.compile(rf"{_DATE}-([0-9]{{2}}[.:])"), r"\1 \2"),
    (re.compile(rf"{_HOUR}[-.]([0-9]{{2}})[-.]([0-9]{{2}})"), r"\1:\2:\3"),
    (re.compile(rf"{_HOUR}[-.]([0-9]{{2}})$"), r"\1:\2"),
]
_PARTS = re.compile(
    r"^(?P<head>[^:]*[0-9]):(?P<m>[0-5][0-9])(?::(?P<s>[0-6][0-9])(?:[.,:](?P<f>[0-9]+))?)?"
    r"(?P<tail>.*)$"
)
_NUMERIC_DATE = re.compile(r"(?<![\d:./-])(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?!\d)")
_NO_DAY = re.compile(r"\d\d?:00(?!\d| \d)( ?[AP]M)?[^/]{0,7}", re.I)
_NO_YEAR = datetime(1904, 1, 1)  # a leap year that no log has
_ZONE_HOURS = {
    **{"WET": 0, "WEST": 1, "BST": 1, "CET": 1, "CEST": 2, "EET": 2, "EEST": 3},
    **{"EST": -5, "EDT": -4, "CST": -6, "CDT": -5, "MST": -7, "MDT": -6, "PST": -8, "PDT": -7},
}


def read_dates(values: Sequence[str], order: str | None) -> Instants:
    hours, within_hour = _split(values)
    try:
        parsed = _read_hours(list(hours.values), order)
    except BadTimeError as error:
        raise BadTimeError(first(hours.codes == error.index), error.cause) from error
    readings = {name: ticks[hours.codes] + within_hour for name, ticks in parsed.readings.items()}
    return Instants(readings, parsed.zoned[hours.codes], parsed.are_dates, parsed.period)


def _split(values: Sequence[str]) -> tuple[Attribute, NDArray[np.int64]]:
    """Each time with its minutes and seconds made 0, and the nanoseconds that those were."""
    if len(values) <= _FEW:
        hours, rests = zip(*map(_split_one, values), strict=True)
        return tidied(Attribute.of(hours)), np.array(rests, np.int64)
    import polars as pl

    text = pl.first()
    for pattern, replacement in _RESPELLINGS:
        text = text.str.replace(pattern.pattern, replacement.replace("\\", "$"))
    part = pl.col("parts").struct.field
    minutes, seconds = (part(name).cast(pl.Int64).fill_null(0) for name in "ms")
    fraction = part("f").str.pad_end(9, "0").str.head(9).cast(pl.Int64).fill_null(0)
    split = (
        as_series(values)
        .to_frame()
        .lazy()
        .select(text=text, parts=text.str.extract_groups(_PARTS.pattern))
        .select(
            hour=pl.coalesce(part("head") + ":00" + part("tail"), "text"),
            rest=(60 * minutes + seconds) * SECOND + fraction,
        )
        .collect(engine="streaming")
    )
    return Attribute.of_series(split["hour"], distinct=True), split["rest"].to_numpy()


def _split_one(text: str) -> tuple[str, int]:
    for pattern, replacement in _RESPELLINGS:
        text = pattern.sub(replacement, text)
    if not (parts := _PARTS.match(text)):
        return text, 0
    head, minutes, seconds, fraction, tail = parts.groups("0")
    rest = (60 * int(minutes) + int(seconds)) * SECOND + int(fraction.ljust(9, "0")[:9])
    return f"{head}:00{tail}", rest


def _read_hours(hours: list[str], order: str | None) -> Instants:
    orders = [order] if order else ORDERS if any(map(_NUMERIC_DATE.search, hours)) else [""]
    moments, faults = {}, []
    for candidate in orders:
        try:
            moments[candidate] = parse_each(hours, _Parser(candidate))
        except BadTimeError as fault:
            faults.append(fault)
    if not moments:
        index = max(fault.index for fault in faults)
        cause = "is not a time" + (" in the spelling of those before it" if index else "")
        raise BadTimeError(index, cause)
    # Read year first, 31/01/24 and 01/02/24 would be decades apart.
    years = {name: len({moment.year for moment in found}) for name, found in moments.items()}
    if years.get("year-first", 0) > min(years.values()):
        del moments["year-first"]
    example = next(iter(moments.values()))
    periods = np.array([_period(*pair) for pair in zip(hours, example, strict=True)])
    if (differs := periods != periods[0]).any():
        raise BadTimeError(first(differs), "lacks the day or year that others have, or the reverse")
    readings = {name: instants_of(found).readings[""] for name, found in moments.items()}
    period, days = int(periods[0]), [(moment.month, moment.day) for moment in example]
    if period > DAY and (2, 29) not in days:  # nothing shows that it is a leap year
        period -= DAY
        after_february = DAY * np.array([month > 2 for month, _ in days])
        readings = {name: ticks - after_february for name, ticks in readings.items()}
    return Instants(readings, instants_of(example).zoned, not period, period)


def _period(text: str, moment: datetime) -> int:
    if moment.year != _NO_YEAR.year:
        return 0
    return DAY if _NO_DAY.fullmatch(text) else 366 * DAY


class _Parser:
    def __init__(self, order: str) -> None:
        self._order = order
        self._zones: set[str] = set()

    def __call__(self, text: str) -> datetime:
        if len(re.findall(r"\d+", text)) < 2:
            raise ValueError("dateutil would fill in what is missing")
        text = _NUMERIC_DATE.sub(self._as_iso, text, count=1)
        # dateutil takes GMT+2 as POSIX does, for two hours behind.
        text = re.sub(r" ?(?:GMT|UTC)(?=[+-])| \(.*\)$|\[.*\]$", " ", text)
        # Kibana writes @ before the time, and Go the zone's name after its offset.
        text = re.sub(r" @|(?<= [+-]\d{4}) [A-Z]{3,5}$", "", text)
        text = re.sub(r"(\d{4})年(\d\d?)月(\d\d?)日", r"\1-\2-\3 ", text)
        return parser.parse(text, default=_NO_YEAR, tzinfos=self._offset)

    def _as_iso(self, date: re.Match[str]) -> str:
        a, b, c = date[1], date[3], date[4]
        year, month, day = {"day-first": (c, b, a), "month-first": (c, a, b)}.get(
            self._order, (a, b, c)
        )
        pattern = "%Y %m %d" if len(year) == 4 else "%y %m %d"
        return datetime.strptime(f"{year} {month} {day}", pattern).date().isoformat()

    def _offset(self, name: str | None, offset: int | None) -> int | None:
        if offset is not None or name is None:
            return offset
        self._zones.add(name)
        if len(self._zones) > 1 and not self._zones <= _ZONE_HOURS.keys():
            raise ValueError("zones of unknown offsets cannot be compared")
        return 3600 * _ZONE_HOURS[name] if name in _ZONE_HOURS else None
