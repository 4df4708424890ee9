"""The time stamp near the start of a log line."""

from __future__ import annotations

import re
from functools import lru_cache

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.traces.rawlogs.values import rewritten
from tracelore.traces.tables.instants import DAY, Instants
from tracelore_grammar.durations import UNITS

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_ZONE = r"UTC|GMT|[CEW]ES?T|[ECMP][SD]T|(?:[BIJKH]|A[ECWK]|NZ|SA)[SD]T|MSK|HKT|SGT|BRT"
_CLOCK = (
    r"\d\d?:\d\d?:\d\d?(?:[.,:]\d+)?(?: [AP]M\b)?"
    rf"(?:Z\b|[+-]\d\d(?::?\d\d)?\b| [+-]\d\d:?\d\d\b)?(?: (?:{_ZONE})\b)?"
)
_DATE = (
    r"\d\d\d?\d?[-/.]\d\d?(?:[-/.]\d{1,4})?|\d{8}"
    rf"|{_MONTH} +\d\d?(?:,? \d{{4}})?|\d\d?[-/ ]{_MONTH}[-/ ]\d{{4}}"
)
_STAMP = re.compile(
    rf"(?<![\w.:/-])(?:{_WEEKDAY}(?:{_DATE})(?:,? +|[T_:-]))?{_CLOCK}(?: 20\d\d(?=\]| [^\d]))?"
    r"|(?<![^\s\[])\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?!:)|-\d\d\.\d\d\.\d\d\.\d+)"
    rf"|^\d{{6}} \d{{6}}\b|^[IWEF]\d{{4}} {_CLOCK}|^1\d{{9}}(?:\d{{3}}|\.\d+)?\b|^\[ *\d+\.\d+\]"
    r"|(?<=\d )1\d{9}\.\d{6}(?= )"
)
_MOST_BEFORE = 110

# Spellings that a date parser would take for something else, or read slowly. Each has a sign, what
# to replace if that is less than the sign, and the replacement.
_UNPADDED = r"(?:^|[ T_-])\d+:\d+:\d+:\d{1,3}$|:\d(?!\d)"
_REWRITES = [
    (r"^[\d:T -]+:\d\d,\d", ",", "."),
    (r"^(\d\d)(\d\d)(\d\d) (\d\d)(\d\d)(\d\d)$", "20${1}-${2}-${3} ${4}:${5}:${6}"),
    (r"^[IWEF](\d\d)(\d\d) ", "${1}/${2} "),
    (r"^(\d\d)[-.](\d\d) ", "${1}/${2} "),
    (r"^\d{4}/\d\d/\d\d ", "/", "-"),
    (r"^(\d{4}-\d\d-\d\d)-(\d\d)\.(\d\d)\.", "${1} ${2}:${3}:"),
    (r"^(\d{8}|[\d-]{10})[_-]", "${1} "),
    (r"^\[ *(.*)\]$", "${1}"),
    (r":\d\d(?:[.,]\d+)? (?:UTC|GMT)$", " (?:UTC|GMT)", "Z"),
    (_UNPADDED, r":(\d)\b", ":0${1}"),
    (_UNPADDED, r"(\d:\d\d:\d\d):(\d\d)$", "${1}:0${2}"),
]
_HOUR = UNITS["h"]


def find_stamp(line: str, start: int = 0) -> re.Match[str] | None:
    found = _STAMP.search(line, start, _MOST_BEFORE + 50)
    return found if found and found.start() <= _MOST_BEFORE else None


def as_times(stamps: Attribute, examples: frozenset[str]) -> Attribute:
    """Only the rewritings that some of the `examples` need are paid for."""
    for *_, old, new in _rewrites_for(examples):
        stamps = rewritten(stamps, old, new)
    return stamps


@lru_cache(1)  # each file of a folder has the same examples
def _rewrites_for(examples: frozenset[str]) -> list[tuple[str, ...]]:
    return [own for own in _REWRITES if any(re.search(own[0], example) for example in examples)]


def is_newest_first(instants: Instants) -> bool:
    """As log viewers export."""
    for ticks in instants.readings.values():
        steps, period = np.diff(ticks), instants.period
        if period:
            steps = (steps + period // 2) % period - period // 2
        if np.count_nonzero(steps < 0) < 2 + 4 * np.count_nonzero(steps > 0):
            return False
    return True


def restart_of(instants: Instants) -> tuple[int, str] | None:
    """The first row where the clock itself seems to have been set back, and how."""
    ticks = next(iter(instants.readings.values()))
    steps = np.diff(ticks)
    back = np.flatnonzero(steps < -UNITS["m"])  # more than writers racing each other
    if not len(back) or not (steps > 0).any():
        return None
    if not instants.are_dates and not instants.period:
        return int(back[0]) + 1, "the clock starts again"
    months = back[(-instants.period // 2 < steps[back]) & (steps[back] < -30 * DAY)]
    if len(months):
        return int(months[0]) + 1, "the stamps have no year, and go back by months"
    day, hour = divmod(int(ticks[back[0]]) // _HOUR, 24)
    repeats_an_hour = len(back) == 1 and ticks[back[0] + 1] // _HOUR == 24 * day + hour
    # Clocks change in the small hours of a Sunday, and 1970 began on a Thursday.
    if repeats_an_hour and 1 <= hour <= 3 and (day % 7 == 3 or instants.period):
        return None if instants.zoned.any() else (int(back[0]) + 1, "summer time seems to end")
    return None
