"""Refutes pairs in long traces, where every event meets every other.

A chained rule needs its answer beside each trigger, and an alternating one needs it in each gap
between two triggers. A few of the shortest such stretches have few events in common.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.patterns.catalogue import resolve
from tracelore.mining.counts.packing import Ints
from tracelore.model.log import ranges
from tracelore_grammar.formula import Formula
from tracelore_grammar.operators import FUTURE, PAST, Direction

STRETCHES = 4
"""For each trigger in a trace. Only an event that is nearly everywhere is in all by luck."""
LONGEST_STRETCH = 2048
"""A longer one has most events anyway."""


@cache
def answers_nearby() -> dict[Formula, tuple[Direction, bool]]:
    """For such patterns, where the answer lies, and whether only the adjacent step will do."""
    return {
        resolve(f"{kind}-{name}")[0].formula: (direction, kind == "chain")
        for kind in ("chain", "alternate")
        for name, direction in (("response", FUTURE), ("precedence", PAST))
    }


def unanswered(pattern: Formula, steps: Ints, events: Ints) -> tuple[Ints, NDArray[np.bool_]]:
    """Given what occurs at the rising steps of one trace: the events that it has, and for each two
    of them whether it surely breaks the pattern with the first as trigger."""
    direction, adjacent = answers_nearby()[pattern]
    present, events = np.unique(events[::direction], return_inverse=True)
    steps = steps[::direction] * direction
    lacking = np.zeros((len(present), len(present)), np.bool_)
    for triggers, starts, sizes in _shortest_stretches(steps, events, adjacent):
        own = np.ones((len(triggers), len(present)), np.bool_)
        own[np.repeat(np.arange(len(triggers)), sizes), events[ranges(starts, sizes)]] = False
        lacking[triggers] |= own
    return present, lacking


def _shortest_stretches(steps: Ints, events: Ints, adjacent: bool) -> Iterator[tuple[Ints, ...]]:
    """Rounds with one for each trigger: its event, and its start and size among the occurrences.

    A stretch has both its ends, so that it is right for states too.
    """
    order = np.argsort(events, stable=True)
    triggers, first = events[order], steps[order]
    is_last = np.diff(triggers, append=-1) != 0
    last = first + 1 if adjacent else np.where(is_last, steps[-1], np.roll(first, -1))
    starts = np.searchsorted(steps, first)
    sizes = np.searchsorted(steps, last, "right") - starts
    order = np.lexsort((sizes, triggers))
    rank = np.arange(len(order)) - np.searchsorted(triggers, triggers)
    for round_ in range(STRETCHES):
        chosen = order[(rank == round_) & (sizes[order] <= LONGEST_STRETCH)]
        yield triggers[chosen], starts[chosen], sizes[chosen]
