"""Lengths of time, as whole nanoseconds and as text."""

from __future__ import annotations

import re
from decimal import Decimal
from fractions import Fraction

SECOND = 10**9
UNITS = {
    "w": 7 * 86_400 * SECOND,
    "d": 86_400 * SECOND,
    "h": 3_600 * SECOND,
    "m": 60 * SECOND,
    "s": SECOND,
    "ms": 10**6,
    "us": 10**3,
    "ns": 1,
}
LONGEST = 2**62
"""About 146 years, so that a time plus a duration still fits 64 bits."""

_ALIASES = {"µs": "us", "μs": "us", "sec": "s", "min": "m", "hr": "h"}
_TERM = rf"([0-9]{{1,20}}(?:\.[0-9]{{1,20}})?) ?({'|'.join([*_ALIASES, 'ms', *UNITS])})"
_DURATION = re.compile(rf"(?:{_TERM} ?)+")


def read_duration(text: str) -> int | None:
    """`90s`, `1.5h` or `1h30m`. None for other text, and for part of a nanosecond."""
    if not _DURATION.fullmatch(text):
        return None
    total = sum(Fraction(n) * UNITS[_ALIASES.get(u, u)] for n, u in re.findall(_TERM, text))
    return int(total) if total == int(total) else None


def write_duration(nanoseconds: int) -> str:
    """Exactly, as a formula or a trace has it: `90s`, `1.5s`, `2h`."""
    return "".join(_in_one_unit(nanoseconds))


def say_duration(nanoseconds: int, *, exactly: bool = False) -> str:
    """For a sentence: `2 h 13 min`. Unless `exactly`, it is cut to about three digits."""
    if nanoseconds < UNITS["m"]:
        digits = 0 if exactly else max(len(str(nanoseconds)) - 3, 0)
        return " ".join(_in_one_unit(nanoseconds - nanoseconds % 10**digits))
    terms = []
    for unit in "dhm":
        count, nanoseconds = divmod(nanoseconds, UNITS[unit])
        terms += [f"{count:,} {'min' if unit == 'm' else unit}"] if count else []
    if rest := nanoseconds if exactly else nanoseconds - nanoseconds % SECOND:
        terms.append(" ".join(_in_one_unit(rest)))
    return " ".join(terms if exactly else terms[:2])


def _in_one_unit(nanoseconds: int) -> tuple[str, str]:
    if not nanoseconds:
        return "0", "s"
    unit = next(
        unit
        for unit, length in UNITS.items()
        if not nanoseconds % length or length <= min(nanoseconds, SECOND)
    )
    return f"{Decimal(nanoseconds) / UNITS[unit]:f}", unit
