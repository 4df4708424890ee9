"""The time from each trigger of a response or precedence rule to the event that answers it."""

from __future__ import annotations

from functools import cache, cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.patterns.pattern import Pattern, fill
from tracelore.mining.counts.packing import Ints
from tracelore.mining.result import Delays
from tracelore.model.log import Log
from tracelore_grammar.formula import Formula, prop
from tracelore_grammar.operators import FUTURE, PAST, Direction
from tracelore_grammar.parser import parse_formula

BINS = 8
"""They are of equal ratio if the slowest is this many medians, or most delays would share one."""
_GUARANTEES = {
    FUTURE: ["F b", "X b", "X F b", "X(!a U b)"],
    PAST: ["O b", "Y b", "Y O b", "Y(!a S b)"],
}
"""For the trigger a. Where events can coincide, only the first waits for the nearest b."""


class Link(NamedTuple):
    """From each `trigger` to the nearest `answer` in that direction."""

    trigger: str
    answer: str
    direction: Direction

    @property
    def in_order(self) -> tuple[str, str]:
        return self[:2] if self.direction is FUTURE else (self.answer, self.trigger)


class Answered(NamedTuple):
    """The triggers of a link that have an answer, in the log's order."""

    delays: Ints
    traces: NDArray[np.int32]
    answers: Ints
    """The step that answers each."""


def link_of(pattern: Pattern, names: tuple[str, ...], one_event: bool) -> Link | None:
    if (shape := _shape(pattern, one_event)) is None:
        return None
    filling = dict(zip(pattern.holes, names, strict=True))
    trigger, answer = (fill(atom, filling).name for atom in shape[:2])
    return Link(trigger, answer, shape[2]) if trigger != answer else None


@cache
def _shape(pattern: Pattern, one_event: bool) -> tuple[Formula, Formula, Direction] | None:
    if not pattern.obligation:
        return None
    trigger, guarantee = pattern.obligation
    others = [node for node in guarantee.subformulas() if node.name and node is not trigger]
    if not trigger.name or len(others) != 1:
        return None
    plain = guarantee.with_bounds(lambda _: None)
    plain = plain.substitute({trigger: prop("a"), others[0]: prop("b")})
    for direction, texts in _GUARANTEES.items():
        if plain in map(parse_formula, texts if one_event else texts[:1]):
            return trigger, others[0], direction
    return None


class Stopwatch:
    """Measures on one log: in nanoseconds if it is `on_clock`, and otherwise in steps."""

    def __init__(self, log: Log, *, on_clock: bool = True) -> None:
        self.log, self.on_clock = log, on_clock
        self.times = log.elapsed if on_clock else np.arange(len(log.steps))
        self.trace = np.repeat(np.arange(len(log), dtype=np.int32), log.lengths)
        self.steps_of = cache(log.steps_with)

    @cached_property
    def tick(self) -> int:
        """The resolution of the log's clock."""
        return max(1, int(np.gcd.reduce(self.times)))

    @cached_property
    def longest(self) -> int:
        offsets = self.log.offsets
        return int((self.times[offsets[1:] - 1] - self.times[offsets[:-1]]).max())

    def measure(self, link: Link) -> Answered | None:
        """None if no trigger has an answer. An event may be linked to its own next occurrence."""
        triggers, answers = self.steps_of(link.trigger), self.steps_of(link.answer)
        past, recurs = link.direction is PAST, link.trigger == link.answer
        places = np.searchsorted(answers, triggers, "right" if past or recurs else "left") - past
        inside = (places >= 0) & (places < len(answers))
        triggers, answers = triggers[inside], answers[places[inside]]
        together = self.trace[triggers] == self.trace[answers]
        triggers, answers = triggers[together], answers[together]
        delays = (self.times[answers] - self.times[triggers]) * link.direction
        return Answered(delays, self.trace[triggers], answers) if len(delays) else None


def summary(delays: Ints, tick: int) -> Delays:
    ordered = np.sort(delays)
    fastest, median, slowest = map(int, ordered[[0, len(ordered) // 2, -1]])
    # Edges are whole ticks, so that no bin is empty only because of the clock's resolution.
    start = max(int(ordered[len(ordered) // 100]), tick)
    spaced = np.geomspace if slowest > BINS * max(median, tick) else np.linspace
    inner = spaced(min(start, slowest), slowest, BINS + 1)[1:-1].astype(np.int64) // tick * tick
    edges = np.unique(np.append(inner, slowest))
    counts = np.diff(np.searchsorted(ordered, edges, "right"), prepend=0)
    bins = tuple(zip(edges.tolist(), counts.tolist(), strict=True))
    return Delays(len(ordered), fastest, median, slowest, bins)
