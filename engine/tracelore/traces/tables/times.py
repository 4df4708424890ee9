"""A column of times as nanoseconds, in every way that it can be read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, PackedText
from tracelore.traces.tables.table import Table, first
from tracelore_grammar.source import InputError

SECOND = 10**9
DAY = 86_400 * SECOND
CLOCK = re.compile(r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[AaPp][Mm])?")
LOOKS_LIKE_TIME = re.compile(
    r"^(\w{3,9},? )?(\d{1,4}([-/.])\d\d?\3\d{2,4}(?![\d.])|\d\d?:\d\d"
    r"|\d\d?[-/ ][A-Za-z]{3,9}[-/ ]\d\d|[A-Za-z]{3,9} +\d\d?,? \d\d)"
)
ORDERS = ("day-first", "month-first", "year-first")
_UNITS = {"ms": SECOND // 1000, "s": SECOND, "m": 60 * SECOND, "h": 3600 * SECOND, "d": DAY}
_EPOCHS = {False: datetime(1970, 1, 1), True: datetime(1970, 1, 1, tzinfo=UTC)}
_MICROSECOND = timedelta(microseconds=1)
_NUMBER = re.compile(r"[-+]?\d+([.,]\d+)?([eE][-+]?\d+)?")
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ])\d\d:\d\d:\d\d(\.\d+)?(Z|[+-][\d:]+)?")


@dataclass(frozen=True, eq=False)
class Instants:
    readings: dict[str, NDArray[np.int64]]
    """By the order of a date's parts, where `03/04/2024` leaves that open."""
    zoned: NDArray[np.bool_]
    are_dates: bool = True
    period: int = 0
    """After how long the times start again, if they lack the year or the day."""


class BadTimeError(ValueError):
    def __init__(self, index: int, cause: str = "is not a time") -> None:
        self.index, self.cause = index, cause


def read_times(table: Table, column: Attribute, time_format: str | None) -> Instants:
    """The instant of each row. Every row must have a value."""
    if not column.is_compact():
        column = column.compact()
    try:
        parsed = _parse(column.values, time_format)
    except BadTimeError as error:
        raise table.error(
            f'"{column.values[error.index]}" {error.cause}; mend it, give the spelling with '
            "--time-format, or keep the file's order with --time none",
            first(column.codes == error.index),
        ) from error
    zoned = parsed.zoned[column.codes]
    if zoned.any() and not zoned.all():
        row = first(zoned != zoned[0])
        raise table.error(
            f'"{column[row]}" has {"no" if zoned[0] else "an"} offset, unlike "{column[0]}" before '
            "it, so their order depends on the time zone; give every time an offset, or none",
            row,
        )
    readings = {order: values[column.codes] for order, values in parsed.readings.items()}
    return replace(parsed, readings=readings, zoned=zoned[:1])


def read_duration(text: str) -> int:
    found = re.fullmatch(r"(\d{1,9}(?:\.\d+)?) *(ms|s|m|h|d)?(?:ec|in)?", text.strip().lower())
    if not found:
        raise InputError.because(f'"{text}" is not a duration; write 500ms, 30s, 5m, 2h or 1d')
    return min(int(Decimal(found[1]) * _UNITS[found[2] or "s"]), 2**63 - 1)


def instants_of(moments: Sequence[datetime]) -> Instants:
    zoned = [moment.tzinfo is not None for moment in moments]
    ticks = np.array(
        [
            (moment - _EPOCHS[has]) // _MICROSECOND
            for moment, has in zip(moments, zoned, strict=True)
        ],
        np.int64,
    )
    if (too_far := np.abs(ticks) >= 2**63 // 1000 - DAY).any():
        raise BadTimeError(first(too_far), "is outside the years 1678 to 2261")
    return Instants({"": ticks * 1000}, np.array(zoned, np.bool_))


def parse_each(values: Sequence[str], parse: Callable[[str], datetime]) -> list[datetime]:
    moments: list[datetime] = []
    try:
        moments.extend(map(parse, values))
    except (ValueError, ArithmeticError, re.error) as error:
        raise BadTimeError(len(moments)) from error
    return moments


def _parse(values: Sequence[str], time_format: str | None) -> Instants:
    if time_format and time_format not in ORDERS:
        if "%" not in time_format:
            message = f"time-format must be {', '.join(ORDERS)} or a pattern such as %d.%m.%Y"
            raise InputError.because(message)
        return instants_of(parse_each(values, lambda text: datetime.strptime(text, time_format)))
    if _NUMBER.fullmatch(values[0]):
        return _compact_dates(values) or _numbers(values)
    if iso := _packed_iso(values) if isinstance(values, PackedText) else _iso(values):
        return iso
    from tracelore.traces.tables.dates import read_dates

    return read_dates(values, time_format)


def _iso(values: Sequence[str]) -> Instants | None:
    if re.search(r"\.\d{7}", "".join(values)):  # `datetime` would drop the nanoseconds
        return None
    try:
        return instants_of(parse_each(values, datetime.fromisoformat))
    except BadTimeError:
        return None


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


def _numbers(values: Sequence[str]) -> Instants:
    """Counters, seconds, or time since 1970 in the unit that their size suggests."""
    numbers = Attribute(values, np.arange(len(values), dtype=np.int32)).numbers
    if numbers is None or not np.isfinite(numbers).all():
        odd = (i for i, text in enumerate(values) if not _NUMBER.fullmatch(text))
        raise BadTimeError(next(odd, 0), "is not a plain number, as the first time is")
    largest = float(np.abs(numbers).max())
    unit = next((unit for unit in (SECOND, 10**6, 10**3, 1) if largest * unit < 2**63), None)
    if unit is None:
        raise BadTimeError(int(np.abs(numbers).argmax()), "is too large for a time")
    if largest < 2**53:
        whole, fraction = np.divmod(numbers, 1)
        ticks = whole.astype(np.int64) * unit + np.rint(fraction * unit).astype(np.int64)
    else:  # too many digits for a float
        exact = (
            int(text) if text.isdecimal() else int(n)
            for text, n in zip(values, numbers, strict=True)
        )
        ticks = np.fromiter(exact, np.int64, len(values)) * unit
    are_dates = bool(((ticks > 9e17) & (ticks < 4e18)).all())
    return Instants({"": ticks}, np.full(len(values), are_dates), are_dates)
