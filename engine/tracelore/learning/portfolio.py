"""Shares the processor between engines by estimated work, never by the clock.

So the same input always leads through the same steps, whatever the machine or thread count, and
a timeout only decides how many of them are taken.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from tracelore.learning.search.sieve import Sieve


@dataclass
class Engine:
    sieve: Sieve
    """Its own, so that it counts its own work only."""
    turns: Iterator[None]
    share: Callable[[], float]
    """Its present claim on the processor, relative to the others'."""
    lateness: float = 0.0
    finished: bool = False


def take_turn(engines: list[Engine]) -> float:
    """Give one turn to the engine that has had least for its share, and return its work."""
    engine = min((e for e in engines if not e.finished), key=lambda e: e.lateness)
    before = engine.sieve.work
    engine.finished = next(engine.turns, True) is True
    engine.lateness += (work := engine.sieve.work - before) / engine.share()
    return work
