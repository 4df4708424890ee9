"""The bound of a temporal operator, as in `F[<=2s] reply` and `a U[2,5] b`."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from tracelore_grammar.durations import LONGEST, read_duration, write_duration
from tracelore_grammar.names import is_identifier, normalize, quote

_FORMS = "write [a,b], [<=b], [<b], [>=a] or [>a], in steps or with a unit: [2,5], [<=1h]"
_ONE_SIDED = re.compile(r"([<>])(=?)\s*([^,]*)")


class Bound(NamedTuple):
    """The distances that an operator looks at, both ends included.

    They are nanoseconds on the `clock`, and otherwise steps.
    """

    low: int = 0
    high: int | None = None
    clock: bool = False
    strict: bool = False
    """It is written with `<` or `>`, so the number that is shown lies just outside it."""
    low_hole: str = ""
    """In a pattern, the name of a `?t` that stands for this end."""
    high_hole: str = ""

    @property
    def holes(self) -> list[str]:
        return [name for name in (self.low_hole, self.high_hole) if name]

    @property
    def ends(self) -> tuple[int | str | None, int | str | None]:
        """The two ends as they are written: a number, a hole's name, or None for an open one."""
        high = self.high_hole or (None if self.high is None else self.high + self.strict)
        if self.low_hole or self.low or high is None:
            return self.low_hole or self.low - self.strict, high
        return None, high

    def admits(self, distance: int) -> bool:
        return self.low <= distance and (self.high is None or distance <= self.high)

    def filled(self, hole: str, distance: int, *, clock: bool) -> Bound:
        """With a distance written in a hole's place."""
        bound = self._replace(clock=clock) if hole in self.holes else self
        if hole == self.low_hole:
            bound = bound._replace(low=distance + self.strict, low_hole="")
        if hole == self.high_hole:
            bound = bound._replace(high=distance - self.strict, high_hole="")
        return bound

    def __str__(self) -> str:
        write: Callable[[int], str] = write_duration if self.clock else str
        low, high = (
            end if end is None else f"?{end}" if isinstance(end, str) else write(end)
            for end in self.ends
        )
        equal = "" if self.strict else "="
        if high is None:
            return f"[>{equal}{low}]"
        return f"[<{equal}{high}]" if low is None else f"[{low},{high}]"


class _End(NamedTuple):
    distance: int = 0
    clock: bool = False
    hole: str = ""


def read_bound(written: str) -> Bound:
    """From the text in square brackets. A `ValueError` has the cause and the remedy."""
    text = written[1:-1].replace("≤", "<=").replace("≥", ">=").strip()
    if not written.endswith("]"):
        raise ValueError(f'this bound does not end in "]"; {_FORMS}')
    if found := _ONE_SIDED.fullmatch(text):
        end, strict = _read_end(found[3]), not found[2]
        if found[1] == ">":
            low = 0 if end.hole else end.distance + strict
            return Bound(low, None, end.clock, strict, low_hole=end.hole)
        high = None if end.hole else end.distance - strict
        bound = Bound(0, high, end.clock, strict, high_hole=end.hole)
    elif text.count(",") == 1:
        first, last = map(_read_end, text.split(","))
        clock = first.clock or last.clock
        if clock and any(end.distance and not end.clock for end in (first, last)):
            raise ValueError("this bound mixes steps and clock time; give both ends a unit")
        high = None if last.hole else last.distance
        bound = Bound(first.distance, high, clock, False, first.hole, last.hole)
    else:
        raise ValueError(f"{quote(written)} is not a bound; {_FORMS}")
    if bound.high is not None and bound.high < bound.low:
        raise ValueError(f"no distance lies in {written}; widen it, with the smaller end first")
    return bound


def _read_end(text: str) -> _End:
    text = text.strip()
    if text.startswith("?") and is_identifier(text[1:]):
        return _End(hole=normalize(text[1:]))
    is_count = re.fullmatch(r"[0-9]{1,20}", text)
    distance = int(text) if is_count else read_duration(text)
    if distance is None:
        raise ValueError(
            f"{quote(text)} is neither a whole number of steps nor a time in ns, us, ms, s, m, h,"
            f" d or w; {_FORMS}"
        )
    if distance >= LONGEST:
        raise ValueError(f"{text} is past the limit of 146 years or 2^62 steps; leave that end out")
    return _End(distance, not is_count)
