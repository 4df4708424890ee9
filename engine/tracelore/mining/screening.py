"""Passes over the pairs of events that need no counting, which among hundreds are nearly all.

A rule that calls for `b` is broken by each trace that has `a` and never meets `b`. A rule whose
guarantee holds nearly everywhere, as "no b" does for a rare `b`, cannot beat chance even with no
exception. Both show in counts of single events and of their meetings.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterator
from functools import cached_property, partial
from itertools import pairwise, starmap
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.holes import needed_holes
from tracelore.logic.normal_form import nnf
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.simplify import with_constants
from tracelore.mining import evidence, gaps
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.counting import Counts
from tracelore.mining.counts.measures import Measure, steps_where, traces_where
from tracelore.mining.counts.packing import Ints
from tracelore.mining.instances import Demands, Domains, Instances, Pairs, breach
from tracelore.mining.window import Uncut
from tracelore.model.log import offsets_of, ranges
from tracelore_grammar.formula import FALSE, TRUE, Formula

LEAST_SCREENED = 200**2
"""Fewer pairs are soon counted, and then the report can say how many hold by chance."""
MOST_EVENTS = 4000
"""The table of their meetings takes 64 MB."""
MOST_COUNTED = 500**2
"""Pairs of one pattern that nobody asked for. It takes a second or two, if traces are short."""
LEAST_COUNTED, MOST_LONG_STEPS = 10_000, 2 * 10**9
"""A long trace is read whole for each pair, so there the pairs times the steps have a limit."""
MOST_KEPT = 5000
"""Instances of one such pattern that hold. Each takes up to a millisecond to become a rule."""
MOST_MEETINGS = 10**8
"""Where traces have so many events each, the table is slow to make and rules out little."""
LONG = 256
"""In shorter traces, counting a false pair costs less than looking at their gaps."""

Ids = NDArray[np.int32]
ByTimes = Callable[[Ints, Ints], NDArray[np.bool_]]
"""Picks pairs by how often the trigger occurs, and how often the other event."""


class Bar(NamedTuple):
    """What a rule must score, against a random log of so many traces."""

    score: float
    chance_traces: int


class Screen:
    def __init__(self, corpus: Corpus, uncut: Counts, demands: Demands, events: Ids) -> None:
        """`events` are all that any hole may take."""
        self._corpus, self._uncut, self._demands, self._events = corpus, uncut, demands, events
        self.passed_over = False
        """Whether some instances were left uncounted for want of evidence."""
        self._left_out = False
        """Whether `strongest` left out some that may be evident."""
        self._reach: int | None = None
        """If there were too many pairs, the number of commonest events that kept all of theirs."""

    def notes(self) -> Iterator[str]:
        if self._reach:
            among = f"among the {self._reach:,} commonest events only"
            yield f"some kinds of rule were sought {among}; --hole picks others"
        if self._left_out:
            yield f"of some kinds of rule, only the {MOST_KEPT:,} strongest were kept; see --hole"

    def pairs(
        self, pattern: Pattern, domains: Domains, bar: Bar | ByTimes | None, sparing: bool
    ) -> Pairs | None:
        """Those that may hold and pass the bar. If `sparing`, no more than `MOST_COUNTED`."""
        triggers = pattern.activation.holes()
        if len(pattern.holes) != 2 or len(triggers) != 1 or pattern.formula.has_bounds:
            return None
        [first], [second] = triggers, set(pattern.holes) - set(triggers)
        firsts, seconds = domains[first], domains[second]
        if len(self._events) > MOST_EVENTS or len(firsts) * len(seconds) < LEAST_SCREENED:
            return None
        chosen = self._meeting_enough(pattern, first, second, domains)
        if pattern.formula in gaps.answers_nearby() and self._has_long_traces:
            chosen &= self._answered_enough(pattern, first, second, domains)
        if callable(bar):
            times = (self._times(steps_where(hole), hole, domains) for hole in (first, second))
            chosen &= bar(next(times)[:, None], next(times))
        elif bar:
            hopeful = self._hopeful(pattern, first, second, domains, bar)
            self.passed_over |= bool((chosen & ~hopeful).any())
            chosen &= hopeful
        return Pairs(first, self._spared(chosen, firsts, seconds) if sparing else chosen)

    def strongest(self, found: Instances) -> Instances:
        """Where each of many events excludes or precedes many others, all cannot be read."""
        if len(found) <= MOST_KEPT or len(self._events) ** 2 < LEAST_SCREENED:
            return found
        self.passed_over = self._left_out = True
        hopes = evidence.at_best(found, self._corpus.counts)
        return found.take(np.sort(np.argsort(-hopes, stable=True)[:MOST_KEPT]))

    def _meeting_enough(
        self, pattern: Pattern, first: Formula, second: Formula, domains: Domains
    ) -> NDArray[np.bool_]:
        firsts, seconds = domains[first], domains[second]
        alone = traces_where(with_constants(nnf(breach(pattern)), {second: FALSE, ~second: TRUE}))
        if not needed_holes(alone.formula) or self._meetings is None:
            return np.ones((len(firsts), len(seconds)), np.bool_)
        needed = self._uncut.of(alone, [first], firsts[:, None]) - self._allowed(pattern, firsts)
        return self._chosen(self._meetings, firsts, seconds) >= needed[:, None]

    def _answered_enough(
        self, pattern: Pattern, first: Formula, second: Formula, domains: Domains
    ) -> NDArray[np.bool_]:
        (steps, traces, events), size = self._occurrences, len(self._events)
        broken = np.zeros((size, size), np.int32)
        bounds = np.searchsorted(traces, np.arange(len(self._corpus.log) + 1))
        for trace, own in enumerate(starmap(slice, pairwise(bounds))):
            if own.stop > own.start and trace not in self._cut:
                present, lacking = gaps.unanswered(pattern.formula, steps[own], events[own])
                broken[np.ix_(present, present)] += lacking
        allowed = self._allowed(pattern, domains[first])
        return self._chosen(broken, domains[first], domains[second]) <= allowed[:, None]

    def _allowed(self, pattern: Pattern, firsts: Ids) -> Ints:
        """For each trigger, how many traces may break a rule."""
        activation, counts = pattern.activation, self._uncut
        activated = counts.of(traces_where(activation), activation.holes(), firsts[:, None])
        return self._demands.allowed_breaches(activated, counts.traces)

    def _chosen(self, table: NDArray[np.int32], firsts: Ids, seconds: Ids) -> NDArray[np.int32]:
        return table.take(self._places[firsts], axis=0).take(self._places[seconds], axis=1)

    def _hopeful(
        self, pattern: Pattern, first: Formula, second: Formula, domains: Domains, bar: Bar
    ) -> NDArray[np.bool_]:
        counts, counted = self._corpus.counts, partial(self._times, domains=domains)
        hopeful = np.ones((len(domains[first]), 1), np.bool_)
        if not evidence.weighs_triggers(pattern, counts):
            tried = counted(traces_where(pattern.activation), first)[:, None]
            by_chance = np.array(bar.chance_traces)
            hopeful = evidence.bits_of_evidence(tried, tried, 0 * by_chance, by_chance) >= bar.score
        if not (sides := evidence.sides_of(pattern)) or not sides.relate(first, second):
            return hopeful
        triggered, rows = np.unique(counted(sides.trigger, first), return_inverse=True)
        anywhere, columns = np.unique(counted(sides.guarantee, second), return_inverse=True)
        margins = evidence.ideal_margin(triggered[:, None], anywhere, sides.total(counts))
        return hopeful & (margins >= bar.score).take(columns, axis=1).take(rows, axis=0)

    def _times(self, measure: Measure, hole: Formula, domains: Domains) -> Ints:
        return self._corpus.counts.of(measure, [hole], domains[hole][:, None])

    def _spared(self, chosen: NDArray[np.bool_], firsts: Ids, seconds: Ids) -> NDArray[np.bool_]:
        """Among as many of the commonest events as leaves few enough."""
        lengths = self._corpus.log.lengths
        affordable = MOST_LONG_STEPS // max(1, int(lengths[lengths >= LONG].sum()))
        most = min(MOST_COUNTED, max(LEAST_COUNTED, affordable))
        if np.count_nonzero(chosen) <= most:
            return chosen
        rarer = np.maximum.outer(self._ranks[firsts], self._ranks[seconds])
        reach = int(np.partition(rarer[chosen], most)[most])
        self._reach = min(reach, self._reach or reach)
        return np.asarray(chosen & (rarer < reach))

    @cached_property
    def _places(self) -> NDArray[np.intp]:
        """By id, its place among the events, or -1."""
        places = np.full(len(self._corpus.vocabulary.names), -1, np.intp)
        places[self._events] = np.arange(len(self._events))
        return places

    @cached_property
    def _ranks(self) -> NDArray[np.int16]:
        """By id, how many of the events are commoner."""
        names, frequencies = self._corpus.vocabulary.names, self._corpus.frequencies
        order = np.argsort(
            [-frequencies.get(names[event], 0) for event in self._events], stable=True
        )
        ranks = np.zeros(len(names), np.int16)
        ranks[self._events[order]] = np.arange(len(order))
        return ranks

    @cached_property
    def _occurrences(self) -> tuple[Ints, Ints, Ints]:
        """For each of the events at each step: the step, its trace and the event's place."""
        log, (steps, ids) = self._corpus.log, self._corpus.occurrences()
        events = self._places[ids]
        steps, events = steps[events >= 0], events[events >= 0]
        return steps, np.repeat(np.arange(len(log)), log.lengths)[steps], events

    @property
    def _has_long_traces(self) -> bool:
        log = self._corpus.log
        return len(log.steps) >= LONG * len(log) and self._meetings is not None

    @property
    def _cut(self) -> Container[int]:
        return self._uncut.cut if isinstance(self._uncut, Uncut) else ()

    @cached_property
    def _meetings(self) -> NDArray[np.int32] | None:
        """For each two of the events, how many traces have both."""
        size, (_, traces, events) = len(self._events), self._occurrences
        keys = np.sort(traces * size + events)
        traces, events = np.divmod(keys[np.diff(keys, prepend=-1) > 0], size)
        sizes = np.bincount(traces)
        if sizes @ sizes > MOST_MEETINGS:
            return None
        starts, meetings = offsets_of(sizes), np.zeros((size, size), np.int32)
        ends = np.cumsum(np.bincount(events, minlength=size))[:-1]
        for event, own in enumerate(np.split(traces[np.argsort(events)], ends)):
            meetings[event] = np.bincount(events[ranges(starts[own], sizes[own])], minlength=size)
        return meetings
