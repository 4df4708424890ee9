"""The clock of a waveform, and the instants at which signals are sampled."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from tracelore.traces.text import Source
from tracelore.traces.waveforms.choosing import matching, one_named
from tracelore.traces.waveforms.dump import Times, Variable
from tracelore.wording import first_few
from tracelore_grammar.names import quote

_CLOCK_NAME = re.compile(r"cl(oc)?k|(^|_)ck(_|$)", re.I)
_NOT_A_CLOCK = re.compile(r"(^|_)(en|enable|cnt|count|div|sel|gate)($|_)|clken", re.I)
FEWEST_EDGES = 8
"""Of a clock that has no clock's name. Fewer could be regular by chance."""
STEADY_SHARE = 0.95
"""Of a clock's periods that are equal. The rest allows for a pause or a slow start."""


class Clock(NamedTuple):
    variable: Variable
    falling: bool
    edges: Times


def named_clock(
    asked: str, own: Sequence[Variable], others: Sequence[Variable], source: Source
) -> Clock:
    """One of the scope's `own` variables if the name fits any. `!clk` takes the falling edges."""
    name, falling = asked.lstrip("!~"), asked[:1] in "!~"
    pools = [{each.path: each for each in pool if each.width == 1} for pool in (own, others)]
    exact = (pool[path] for pool in pools for path in matching(name, pool))
    partial = (each for pool in pools for path, each in pool.items() if name in each.name)
    candidates = list(exact) or list(partial)
    candidates = [each for each in candidates if each.path in pools[0]] or candidates
    clocks = _distinct([Clock(each, falling, _edges(each, falling)) for each in candidates])
    if len(clocks) != 1:
        paths = [clock.variable.path for clock in clocks] or [*pools[1]]
        path = one_named(name, paths, "one-bit signal", source)
        clocks = [Clock(pools[1][path], falling, _edges(pools[1][path], falling))]
    if not len(clocks[0].edges):
        edge = "falls" if falling else "rises"
        raise source.error(f"the clock {quote(name)} never {edge}; name another with --clock")
    return clocks[0]


def evident_clock(variables: Sequence[Variable], source: Source) -> Clock | None:
    """The signal with a clock's name, or else the steady one that changes most."""
    bits = [each for each in variables if each.width == 1 and each.change_count > 2]
    named = [v for v in bits if _CLOCK_NAME.search(v.name) and not _NOT_A_CLOCK.search(v.name)]
    most = max((each.change_count for each in bits), default=0)
    fastest = [each for each in bits if 2 * each.change_count > most > 2 * FEWEST_EDGES]
    clocks = _distinct([Clock(each, False, _edges(each, False)) for each in named or fastest])
    if not named or clocks[1:]:
        clocks = [clock for clock in clocks if _is_steady(clock.edges)] or clocks[: len(named)]
    if clocks[1:]:
        shown = ", ".join(first_few([clock.variable.path for clock in clocks], 6))
        raise source.error(f"this waveform has several clocks: {shown}; choose one with --clock")
    return clocks[0] if clocks and len(clocks[0].edges) else None


def _edges(variable: Variable, falling: bool) -> Times:
    times, values = variable.changes()
    # A glitch within one instant is no edge, and neither is the first value.
    settled = np.append(times[1:] != times[:-1], True)[: len(times)]
    times, high = times[settled], values[settled] == (0 if falling else 1)
    return np.compress(high[1:] & ~high[:-1], times[1:])


def _distinct(clocks: list[Clock]) -> list[Clock]:
    """One clock reaches many scopes, under many names."""
    found: dict[bytes, Clock] = {}
    for clock in clocks:
        found.setdefault(clock.edges.tobytes(), clock)
    return list(found.values())


def _is_steady(edges: Times) -> bool:
    periods = np.diff(edges)
    return len(edges) >= FEWEST_EDGES and (periods == np.median(periods)).mean() >= STEADY_SHARE
