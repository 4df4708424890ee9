"""Times as nanoseconds, in every way that their text can be read."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from itertools import repeat
from operator import floordiv, sub

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Rows
from tracelore_grammar.durations import UNITS

DAY = UNITS["d"]
ORDERS = ("day-first", "month-first", "year-first")
_EPOCHS = {False: datetime(1970, 1, 1), True: datetime(1970, 1, 1, tzinfo=UTC)}
_MOST_MICROSECONDS = 2**63 // 1000 - DAY
NUMBER = re.compile(r"[-+]?(\d+([.,]\d*)?|\.\d+)([eE][-+]?\d+)?")


@dataclass(frozen=True, eq=False)
class Instants:
    readings: dict[str, NDArray[np.int64]]
    """By the order of a date's parts, where `03/04/2024` leaves that open."""
    zoned: NDArray[np.bool_]
    are_dates: bool = True
    period: int = 0
    """After how long the times start again, if they lack the year or the day."""
    unit: str | None = None
    """What they were taken to count, if they are numbers."""
    is_clock: bool = True
    """Otherwise they order the rows, and say nothing of how long a gap is."""
    doubt: str = ""
    """Why they are no clock, and the flag to give, where a flag would make them one."""
    tie_breakers: tuple[NDArray[np.float64 | np.int64], ...] = ()

    def take(self, rows: Rows) -> Instants:
        return replace(
            self,
            readings={order: ticks[rows] for order, ticks in self.readings.items()},
            tie_breakers=tuple(ranks[rows] for ranks in self.tie_breakers),
        )


class BadTimeError(ValueError):
    def __init__(self, index: int, cause: str = "is not a time") -> None:
        self.index, self.cause = index, cause


def instants_of(moments: Sequence[datetime]) -> Instants:
    zoned = [moment.tzinfo is not None for moment in moments]
    spans = map(sub, moments, map(_EPOCHS.__getitem__, zoned))
    ticks = list(map(floordiv, spans, repeat(timedelta(microseconds=1))))
    if max(map(abs, ticks), default=0) >= _MOST_MICROSECONDS:
        too_far = (at for at, tick in enumerate(ticks) if abs(tick) >= _MOST_MICROSECONDS)
        raise BadTimeError(next(too_far), "is outside the years 1678 to 2261")
    return Instants({"": np.array(ticks, np.int64) * 1000}, np.array(zoned, np.bool_))


def parse_each(values: Sequence[str], parse: Callable[[str], datetime]) -> list[datetime]:
    moments: list[datetime] = []
    try:
        moments.extend(map(parse, values))
    except (ValueError, ArithmeticError, re.error) as error:
        raise BadTimeError(len(moments)) from error
    return moments
