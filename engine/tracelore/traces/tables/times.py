"""Reading a column of times."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from itertools import compress

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.log import NO_TIME
from tracelore.model.packed_text import PackedText
from tracelore.traces.tables.instants import (
    NUMBER,
    ORDERS,
    BadTimeError,
    Instants,
    instants_of,
    parse_each,
)
from tracelore.traces.tables.table import Table, first
from tracelore_grammar.durations import LONGEST, read_duration
from tracelore_grammar.source import InputError

CLOCK = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?")
LOOKS_LIKE_TIME = re.compile(
    r"^(\w{3,9},? )?(\d{1,4}([-/.])\d\d?\3\d{2,4}(?![\d.])|\d\d?:\d\d"
    r"|\d\d?[-/ ][A-Za-z]{3,9}[-/ ]\d\d|[A-Za-z]{3,9} +\d\d?,? \d\d)"
)
_FEW = 200  # times that `datetime` reads as soon as numpy does
_DIGITS_TO_ZEROS = str.maketrans("123456789", "0" * 9)
# `datetime` would drop nanoseconds, and take 10.06 for a fraction of a second past ten.
_MISREAD = ".0000000", "T00.", "T00-", " 00.", " 00-"
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)?")


def read_times(
    table: Table, column: Attribute, time_format: str | None, unit: str | None = None
) -> Instants:
    """The instant of each row, and `NO_TIME` where it has none. Numbers count in `unit`."""
    if not column.is_full:
        if not (present := column.present).any():
            return Instants({"": np.full(len(column), NO_TIME)}, np.zeros(1, np.bool_))
        known = read_times(table.take(present), column.take(present), time_format, unit)
        places = np.where(present, np.cumsum(present) - 1, -1)
        padded = {order: np.append(ticks, NO_TIME) for order, ticks in known.readings.items()}
        return replace(known, readings=padded).take(places)
    if not ((is_spelt_out := column.is_spelt_out()) or column.is_compact()):
        column = column.compact()
        is_spelt_out = column.is_spelt_out()
    try:
        parsed = _parse(column.values, time_format, unit)
    except BadTimeError as error:
        raise table.error(
            f'"{column.values[error.index]}" {error.cause}; mend it, give the spelling with '
            "--time-format, or keep the file's order with --time none",
            first(column.codes == error.index),
        ) from error
    if 0 < np.count_nonzero(parsed.zoned) < len(parsed.zoned):
        zoned = parsed.zoned[column.codes]
        row = first(zoned != zoned[0])
        raise table.error(
            f'"{column[row]}" has {"no" if zoned[0] else "an"} offset, unlike "{column[0]}" before '
            "it, so their order depends on the time zone; give every time an offset, or none",
            row,
        )
    parsed = replace(parsed, zoned=parsed.zoned[:1])
    return parsed if is_spelt_out else parsed.take(column.codes)


def _parse(values: Sequence[str], time_format: str | None, unit: str | None) -> Instants:
    if time_format and time_format not in ORDERS:
        if "%" not in time_format:
            message = f"time-format must be {', '.join(ORDERS)} or a pattern such as %d.%m.%Y"
            raise InputError.because(message)
        return instants_of(parse_each(values, lambda text: datetime.strptime(text, time_format)))
    if NUMBER.fullmatch(values[0]):
        from tracelore.traces.tables.numeric_times import read_numeric_times

        return (None if unit else _compact_dates(values)) or read_numeric_times(values, unit)
    if re.fullmatch(r"\d\d?:\d\d[.,]\d+", values[0]):
        raise BadTimeError(0, "has no hour, as a spreadsheet may show a time")
    if read_duration(values[0]) is not None:
        return _durations(values)
    if iso := _packed_iso(values) if isinstance(values, PackedText) else _iso(values):
        return iso
    from tracelore.traces.tables.dates import read_dates

    return read_dates(values, time_format)


def _durations(values: Sequence[str]) -> Instants:
    """As simulators write times: `10ns`, `1.5 us`."""
    ticks = list(map(read_duration, values))
    for index, tick in enumerate(ticks):
        if tick is None or tick > LONGEST:
            raise BadTimeError(index, "is not a duration, as the first time is")
    return Instants({"": np.array(ticks, np.int64)}, np.zeros(1, np.bool_), are_dates=False)


def _iso(values: Sequence[str]) -> Instants | None:
    shapes = "|".join(values).translate(_DIGITS_TO_ZEROS)
    shape = shapes[: len(values[0]) + 1]
    even = len(values) > _FEW and shapes + "|" == shape * len(values) and _ISO.fullmatch(values[0])
    if any(map((shape if even else shapes).__contains__, _MISREAD)):
        return None
    try:
        if even:
            return _even_iso(values, len(even[3] or ""))
        return instants_of(parse_each(values, datetime.fromisoformat))
    except ValueError:
        return None


def _even_iso(values: Sequence[str], zone: int) -> Instants:
    """Of times that differ only in digits, `datetime` sees the extremes and each new offset."""
    rows = np.frombuffer("".join(values).encode("ascii"), np.uint8).reshape(len(values), -1)
    clocks, zones = np.split(rows, [rows.shape[1] - zone], axis=1)
    local = clocks.copy().view(f"S{clocks.shape[1]}").ravel().astype("M8[us]").view(np.int64)
    is_seen = np.append(True, (zones[1:] != zones[:-1]).any(axis=1))
    is_seen[[local.argmin(), local.argmax()]] = True
    seen = instants_of(parse_each(list(compress(values, is_seen.tolist())), datetime.fromisoformat))
    offsets = (seen.readings[""] - 1000 * local[is_seen])[np.cumsum(is_seen) - 1]
    return Instants({"": 1000 * local + offsets}, np.full(len(values), bool(zone)))


def _packed_iso(values: PackedText) -> Instants | None:
    import polars as pl

    texts = values.series
    example = _ISO.fullmatch(values[0])
    if not example or not "1678" < str(texts.min()) <= str(texts.max()) < "2262":
        return None
    separator, fraction, zone = example.groups("")
    pattern, text, offsets = f"%Y-%m-%d{separator}%H:%M:%S", pl.first(), np.zeros(1, np.int64)
    if len(fraction) in (0, 4, 7, 10) and (texts.str.len_bytes() == len(values[0])).all():
        # polars is seven times faster on fields of fixed width, and so without the offset.
        pattern += f".%{len(fraction) - 1}f" if fraction else ""
        if zone:
            text, zones = text.str.head(-len(zone)), Attribute.of_series(texts.str.tail(len(zone)))
            midnights = _iso([f"1970-01-01T00:00:00{offset}" for offset in zones.values])
            if midnights is None or not midnights.zoned.all():
                return None
            offsets = zones.spread(midnights.readings[""], 0)
    else:
        pattern += "%.f%#z" if zone else "%.f"
    parse = text.str.to_datetime(pattern, time_unit="ns", strict=False, cache=False)
    parsed = texts.to_frame().lazy().select(parse).collect(engine="streaming").to_series()
    if parsed.null_count():
        return None
    return Instants(
        {"": parsed.to_physical().to_numpy() + offsets}, np.full(len(texts), bool(zone))
    )


def _compact_dates(values: Sequence[str]) -> Instants | None:
    """Dates with no separators, which look like numbers."""
    if all(re.fullmatch(r"[0-3]?\d[0-3]\d(19|20)\d\d", value) for value in values):
        raise BadTimeError(0, "may be a date with the day or the month first")
    pattern = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}.get(len(values[0]))
    if pattern and values[0].startswith(("19", "20")):
        with suppress(BadTimeError):
            return instants_of(parse_each(values, lambda text: datetime.strptime(text, pattern)))
    return None
