"""The time stamp near the start of a log line."""

from __future__ import annotations

import re
from itertools import pairwise

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.traces.tables.table import Table
from tracelore.traces.tables.times import read_times
from tracelore_grammar.source import InputError

_MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}"
_WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? )?"
_CLOCK = r"\d\d?:\d\d?:\d\d?(?:[.,:]\d+)?(?: [AP]M\b)?(?:Z\b|[+-]\d\d:?\d\d| [+-]\d{4}\b| UTC\b)?"
_DATE = (
    r"\d\d\d?\d?[-/.]\d\d?(?:[-/.]\d{1,4})?|\d{8}"
    rf"|{_MONTH} +\d\d?(?:,? \d{{4}})?|\d\d?[-/ ]{_MONTH}[-/ ]\d{{4}}"
)
_STAMP = re.compile(
    rf"(?<![\w.:/-])(?:{_WEEKDAY}(?:{_DATE})(?:,? +|[T_:-]))?{_CLOCK}(?: 20\d\d(?=\]| [^\d]))?"
    r"|(?<!\S)\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?!:)|-\d\d\.\d\d\.\d\d\.\d+)"
    r"|^\d{6} \d{6}\b|^[IWEF]\d{4} " + _CLOCK + r"|^1\d{9}(?:\d{3}|\.\d+)?\b|^\[ *\d+\.\d+\]"
)
_MOST_BEFORE = 110
_GLANCE = 500

# Spellings that a date parser would take for something else.
_REWRITES = [
    (re.compile(old), new)
    for old, new in [
        (r"^(\d\d)(\d\d)(\d\d) (\d\d)(\d\d)(\d\d)$", r"20\1-\2-\3 \4:\5:\6"),
        (r"^[IWEF](\d\d)(\d\d) ", r"\1/\2 "),
        (r"^(\d\d)[-.](\d\d) ", r"\1/\2 "),
        (r"^(\d{4}-\d\d-\d\d)-(\d\d)\.(\d\d)\.", r"\1 \2:\3:"),
        (r"^(\d{8}|[\d-]{10})[_-]", r"\1 "),
        (r":(\d)(?=[:.,]|$)(?<=:\d)", r":0\1"),
        (r"^\[ *(.*)\]$", r"\1"),
    ]
]


def find_stamp(line: str) -> re.Match[str] | None:
    found = _STAMP.search(line, 0, _MOST_BEFORE + 50)
    return found if found and found.start() <= _MOST_BEFORE else None


def as_time(stamp: str) -> str:
    for old, new in _REWRITES:
        stamp = old.sub(new, stamp, count=2)
    return stamp


def is_newest_first(table: Table, stamps: Attribute) -> bool:
    """As log viewers export. Parsing is slow, so only stamps whose text mostly falls get it."""
    texts = [stamps[row] for row in range(min(len(stamps), _GLANCE))]
    falls = [a > b for a, b in pairwise(texts) if a != b]
    if not falls or 2 * sum(falls) < len(falls):
        return False
    try:
        instants = read_times(table, stamps.map(as_time), None)
    except InputError:
        return False
    for reading in instants.readings.values():
        steps, period = np.diff(reading), instants.period
        if period:
            steps = (steps + period // 2) % period - period // 2
        if np.count_nonzero(steps < 0) < 2 + 4 * np.count_nonzero(steps > 0):
            return False
    return True
