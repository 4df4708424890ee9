"""A log is a window: which traces its edges cut, and what the missing parts could settle.

    log:     |  grant     request grant     request      request  |
    case:       1         2       2         3            4

Under `G(request -> F grant)` case 4 is pending, since its grant may not have been written yet. Case
3 has been silent for far longer than any case ever paused, so it is over, and breaks the rule.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import nnf
from tracelore.logic.vocabulary import is_threshold
from tracelore.model.attribute import Attribute
from tracelore.model.log import Log, Origin, State
from tracelore.model.slicing import Slices
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import LONGEST
from tracelore_grammar.formula import TRUE, Formula, Op
from tracelore_grammar.operators import FUTURE, OPERATORS, PAST, PAST_TWIN, Direction

# The longest pause seen falls short of the longest there is, most of all in a short log.
PAUSE_MARGIN = 2
# An event that is rarer than this has not shown how long its case may pause beside it.
LEAST_OCCURRENCES = 20
_STATES_KEPT = 1 << 12

Ints = NDArray[np.int64]
Truths = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Edge:
    """The log's first or last edge, as each trace sees it."""

    cuts: Truths
    """Whether the trace may go on beyond the edge."""
    silence: Ints
    """Nanoseconds between the trace and the edge, in which it is known to have no step."""

    def take(self, traces: NDArray[np.intp]) -> Edge:
        return Edge(self.cuts[traces], self.silence[traces])


Edges = dict[Direction, Edge]


def edges_of(slices: Slices) -> Edges:
    """A trace is cut if it is nearer to an edge than traces have been seen to pause.

    Distance is in time where the traces share a clock, and otherwise in rows of the input.
    """
    log, whole = slices.log, slices.whole
    times = _shared_times(whole)
    everywhere = _rows_as_written(whole) if times is None else times
    places = everywhere[slices.rows]
    pauses = np.diff(places).clip(min=0)
    pauses[log.offsets[1:-1] - 1] = 0
    firsts, lasts = log.offsets[:-1], log.offsets[1:] - 1
    numbers: dict[State, int] = {}
    kinds = [numbers.setdefault(events_in(state), len(numbers)) for state in log.states]
    steps = np.array(kinds, np.int32)[log.steps]
    common = np.bincount(steps, minlength=len(numbers)) >= LEAST_OCCURRENCES

    def edge(beside_pause: NDArray[np.int32], outermost: Ints, distance: Ints) -> Edge:
        longest = np.zeros(len(numbers), np.int64)
        np.maximum.at(longest, beside_pause, pauses)
        usual = np.where(common, longest, longest.max())[steps[outermost]]
        cuts = (distance // PAUSE_MARGIN < usual) | (distance == 0)
        return Edge(cuts, np.where(cuts, 0, LONGEST) if times is None else distance)

    return {
        PAST: edge(steps[1:], firsts, places[firsts] - everywhere.min()),
        FUTURE: edge(steps[:-1], lasts, everywhere.max() - places[lasts]),
    }


@lru_cache(_STATES_KEPT)
def events_in(state: State) -> State:
    """Without the comparisons that specs have added, so that no spec's verdict turns on another."""
    return State(name for name in state if not is_threshold(name))


def _shared_times(log: Log) -> Ints | None:
    if log.times is None or not log.timed.all():
        return None
    starts = log.times[log.offsets[:-1]]
    together = np.count_nonzero(starts == starts.min())
    each_from_zero = log.origin is Origin.UNKNOWN and together > max(1, len(log) // 2)
    return None if each_from_zero else log.times


def _rows_as_written(log: Log) -> Ints:
    """For each step, how many came before it in the input."""
    files = np.repeat(Attribute.of(log.sources).codes, log.lengths)
    rows = np.empty(len(log.steps), np.int64)
    rows[np.lexsort((log.lines, files))] = np.arange(len(rows))
    return rows


class Lenient(Evaluator):
    """Finds a formula false only where nothing beyond the edges could make it true.

    In negation normal form every operator is monotone, so it is enough that each one which waits
    for something takes that to lie beyond the edge, if it can see so far.
    """

    def __init__(self, log: Log, edges: Edges) -> None:
        super().__init__(log)
        self._edges = edges

    def bits(self, formula: Formula) -> int:
        return super().bits(nnf(formula))

    def verdicts(self, formula: Formula) -> Truths:
        """A trace that is cut at its start shows only the breaches of what must always hold."""
        cut = self.from_steps(np.repeat(self._edges[PAST].cuts, self.log.lengths))

        def both_ways(node: Formula, parts: list[tuple[int, int]]) -> tuple[int, int]:
            here = self.combine(node, [part[0] for part in parts])
            if node.op in (Op.AND, Op.OR):
                return here, self.combine(node, [part[1] for part in parts])
            return here, here if node.op is Op.ALWAYS and not node.bound else here | cut

        return self.at_first_steps(nnf(formula).fold(both_ways)[1])

    def combine(self, node: Formula, children: Sequence[int]) -> int:
        value = super().combine(node, children)
        row = OPERATORS.get(node.op)
        if row is None or row.direction not in self._edges or row.at_edge:
            return value
        if not row.recurs:
            waiting = self.last if row.direction is FUTURE else self.first
        elif row.arity == 1:
            waiting = self.mask
        else:
            always = Op.ALWAYS if row.direction is FUTURE else PAST_TWIN[Op.ALWAYS]
            waiting = super().combine(Formula(always, node.children[0]), children[:1])
        return value | (waiting & self.from_steps(self._sees_beyond(node, row.direction)))

    def _sees_beyond(self, node: Formula, direction: Direction) -> Truths:
        log, edge, bound = self.log, self._edges[direction], node.bound
        cuts = np.repeat(edge.cuts, log.lengths)
        if bound is None or bound.high is None:
            return cuts
        places = log.elapsed if bound.clock else self._numbers
        ends = log.offsets[1:] - 1 if direction is FUTURE else log.offsets[:-1]
        left = np.abs(np.repeat(places[ends], log.lengths) - places)
        if bound.clock:
            return np.asarray(np.repeat(edge.silence, log.lengths) <= bound.high - left)
        return np.asarray(cuts & (left < bound.high))

    @cached_property
    def _numbers(self) -> Ints:
        return np.arange(len(self.log.steps))


def with_unseen_start(formula: Formula) -> Formula | None:
    """What `Lenient` makes of a trace that is cut at its first step alone, as a formula.

    It is None if nothing before that step could matter. A monitor follows it beside the formula.
    """

    def both_ways(node: Formula, parts: list[tuple[Formula, Formula]]) -> tuple[Formula, Formula]:
        here = node.with_children(part[0] for part in parts)
        if node.op in (Op.AND, Op.OR):
            return here, node.with_children(part[1] for part in parts)
        row = OPERATORS.get(node.op)
        if row and row.direction is PAST and not row.at_edge:
            kept = here.children[0] if row.arity == 2 else TRUE
            waiting = Formula(Op.HISTORICALLY, kept) if row.recurs else ~Formula(Op.YESTERDAY, TRUE)
            if node.bound and node.bound.high is not None:
                beyond = Bound(node.bound.high + node.bound.clock, None, node.bound.clock)
                waiting &= ~Formula(Op.ONCE, TRUE, bound=beyond)
            here |= waiting
        return here, here if node.op is Op.ALWAYS and not node.bound else TRUE

    plain = nnf(formula)
    lenient = plain.fold(both_ways)[1]
    return None if lenient is plain else lenient
