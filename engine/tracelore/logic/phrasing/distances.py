"""Bounds, and the distances between steps, in words."""

from __future__ import annotations

from tracelore.wording import counted
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import say_duration


def say_distance(distance: int | str, clock: bool, *, exactly: bool = True) -> str:
    """`2 h 13 min`, `3 steps`, or a hole."""
    if isinstance(distance, str):
        return f"?{distance}"
    return say_duration(distance, exactly=exactly) if clock else counted(distance, "step")


def say_bound(bound: Bound) -> str:
    """`at most 2 s`, `more than 30 d`, `2 to 5 steps`: words that fit before "later"."""
    low, high = (end if end is None else say_distance(end, bound.clock) for end in bound.ends)
    if high is None:
        return f"{'more than' if bound.strict else 'at least'} {low}"
    if low is None:
        return f"{'less than' if bound.strict else 'at most'} {high}"
    if low == high:
        return f"exactly {high}"
    return f"{low if bound.clock else low.split()[0]} to {high}"


def say_limit(bound: Bound, distance: int) -> tuple[str, str]:
    """A distance outside the bound, and the end that it misses. Rounding never hides the miss."""
    is_late = distance >= bound.low
    end = bound.ends[is_late] or 0
    limit, shown = (
        say_distance(end, bound.clock),
        say_distance(distance, bound.clock, exactly=False),
    )
    if shown == say_distance(end, bound.clock, exactly=False):
        shown = say_distance(distance, bound.clock)
    if is_late:
        return shown, f"the limit is {'under ' * bound.strict}{limit}"
    return shown, f"the minimum is {'over ' * bound.strict}{limit}"
