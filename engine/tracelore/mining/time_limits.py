"""Gives rules their delays, and the deadlines, minimum waits and heartbeats that those support."""

from __future__ import annotations

import heapq
import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.compliance import Tally
from tracelore.logic.patterns.catalogue import resolve
from tracelore.logic.patterns.pattern import Pattern, eventually, whenever
from tracelore.logic.words import to_integer
from tracelore.mining.counts.packing import Ints
from tracelore.mining.evidence import FEW_TRACES, bits_of_evidence
from tracelore.mining.population import Population
from tracelore.mining.result import Limit, Rule
from tracelore.mining.timing import tails
from tracelore.mining.timing.delays import Answered, Link, Stopwatch, link_of, summary
from tracelore.mining.window import Uncut
from tracelore.model.log import Log
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import TRUE, Formula, Op, prop
from tracelore_grammar.operators import DUAL, FUTURE

FALSE_ALARMS, END_TO_END = 0.005, 0.001
"""The share of new traces that all limits may stop, so that with the rules they stay under 1%; and
a little more that is kept for the deadline from end to end."""
USUAL_RISK = 0.1
"""What each limit aims at, where the share above leaves room. Wider ones would only catch less."""
LEAST_DELAYS = 25
"""Fewer have no tail to measure. A path that few traces take is less regular, and needs double."""
OWN_ANSWERS, ANSWERING = 0.9, 0.5
"""Two events are a pair if nearly every trigger has an answer of its own, and half or more of the
other event in those traces are answers. Any common event follows a rare one soon enough."""
STRAYS = 0.02
"""A deadline on the way may miss this share of the traces, which are the rules' exceptions."""
MOST_PAIRS = 2000
"""Each costs a pass over its events."""
LEAST_BEATS = 3
"""Gaps in a trace, on average: an event that comes twice has no rhythm."""
MOST_JITTER = 1.0
"""The spread of the middle 80% of the gaps, over their median. At random times it is 3.2."""
MOST_MISSED = 5
"""An event that has paused for this many beats is only often regular."""


class _Timed(NamedTuple):
    rule: Rule
    link: Link
    found: Answered


def with_delays(rules: Sequence[Rule], population: Population) -> Iterator[Rule]:
    watch = population.stopwatch
    for rule in rules:
        population.corpus.counts.stop_if_late()
        link = link_of(rule.pattern, rule.names, rule.one_event)
        found = watch.measure(link) if link else None
        yield replace(rule, delays=summary(found.delays, watch.tick)) if found else rule


def with_limits(rules: Sequence[Rule], population: Population, least_score: float) -> list[Rule]:
    """The rules, then heartbeats, and then any rule that only its limits make worth listing.

    Order alone may make `G(request -> F reply)` trivial or implied. Its deadline is neither.
    """
    watch = population.stopwatch
    links = ((rule, link_of(rule.pattern, rule.names, rule.one_event)) for rule in rules)
    listed = [
        _Timed(r, link, found) for r, link in links if link and (found := watch.measure(link))
    ]
    listed.sort(key=lambda each: (each.rule.cases.broken, each.link.direction is not FUTURE))
    pairs = sorted(_pairs(population), key=lambda each: float(each.found.delays.mean()))
    budget = _Budget(population, len({each.link.in_order for each in listed + pairs}))
    beating = population.corpus.one_event and not population.options.hole
    events = filter(population.limits.allows, population.corpus.frequencies if beating else ())
    beats = [_heartbeat(event, population, budget, least_score) for event in events]
    limits = {each.rule: budget.limits(each) for each in listed}
    rules = [replace(rule, limits=limits[rule]) if limits.get(rule) else rule for rule in rules]
    rules += filter(None, beats)
    # The longest stretch that most traces have is the one that people ask about first.
    usual = (each for each in pairs if 2 * each.rule.support >= 1)
    longest = max(usual, key=lambda each: each.found.delays.mean(), default=None)
    for each in pairs:
        end_to_end = each is longest
        budget.left += END_TO_END * end_to_end
        if (end_to_end or not budget.covers(each)) and (own := budget.limits(each)):
            rules.append(replace(each.rule, limits=own, only_timed=True, otherwise=None))
    return rules


def _pairs(population: Population) -> Iterator[_Timed]:
    watch, corpus = population.stopwatch, population.corpus
    for pattern in (*resolve("response"), *resolve("precedence")):
        found, paired = population.instances(pattern, least=partial(_may_pair, watch)), {}
        for place in np.argsort(-found.activated, kind="stable")[:MOST_PAIRS].tolist():
            corpus.counts.stop_if_late()
            names = tuple(corpus.vocabulary.names[number] for number in found.rows[place])
            if (link := link_of(pattern, names, True)) and (answered := _as_pair(link, watch)):
                paired[place] = link, answered
        rules = population.rules(found.take(np.array(list(paired), np.int64)))
        yield from (_Timed(rule, *each) for rule, each in zip(rules, paired.values(), strict=True))


def _may_pair(watch: Stopwatch, triggers: Ints | int, others: Ints | int) -> NDArray[np.bool_]:
    """Whether two events occur about as often as a pair's do."""
    enough = (triggers >= LEAST_DELAYS) & (others >= OWN_ANSWERS**2 * triggers)
    # In a lone trace, all the other's steps are in a trace that has the trigger.
    return np.asarray(enough & ((len(watch.log) > 1) | (ANSWERING * others <= triggers)))


def _as_pair(link: Link, watch: Stopwatch) -> Answered | None:
    triggers, others = watch.steps_of(link.trigger), watch.steps_of(link.answer)
    if not (_may_pair(watch, len(triggers), len(others)) and (found := watch.measure(link))):
        return None
    answers = np.count_nonzero(np.diff(found.answers, prepend=-1))
    triggered = np.zeros(len(watch.log), np.bool_)
    triggered[found.traces] = True
    least = max(OWN_ANSWERS * len(found.answers), ANSWERING * triggered[watch.trace[others]].sum())
    return found if answers >= least else None


class _Budget:
    """Hands out limits, first come first served, while their false alarms add up to few."""

    def __init__(self, population: Population, candidates: int) -> None:
        self.watch, self.left = population.stopwatch, FALSE_ALARMS
        self._cut = population.uncut.lenient if isinstance(population.uncut, Uncut) else None
        self._share = FALSE_ALARMS / max(1, candidates)
        self._deadlines: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
        """From each event: the later one, the deadline, and the traces that it binds."""
        self._measured: set[tuple[tuple[str, str], int, int]] = set()
        self._waits: set[tuple[str, str]] = set()
        self._longest_seen = _longest_seen(self.watch.log)

    def limits(self, timed: _Timed) -> tuple[Limit, ...]:
        rule, link, found = timed
        # A response and a precedence between the same events often time the very same delays.
        if (same := (link.in_order, len(found.delays), int(found.delays.sum()))) in self._measured:
            return ()
        self._measured.add(same)
        trigger, answer, limits = prop(link.trigger), prop(link.answer), []
        op = Op.EVENTUALLY if link.direction is FUTURE else Op.ONCE
        earlier, later = link.in_order
        adjacent = self._chained(timed) == math.inf
        if extreme := self.ceiling(found):
            within = Formula(op, answer, bound=Bound(0, extreme.limit, clock=True))
            # Where the answer sometimes never comes, that is the rule's affair.
            overdue = self._cut and not self._cut.verdicts(whenever(trigger, within)).all()
            if_answered = whenever(trigger & Formula(op, answer), within)
            formula = if_answered if rule.cases.broken or overdue else whenever(trigger, within)
            limits.append(Limit("deadline", formula, *extreme, if_answered))
            self._deadlines[earlier].append((later, extreme.limit, self._traces(found)))
        if adjacent and link.in_order not in self._waits and (extreme := self._floor(found)):
            too_soon = Bound(0, extreme.limit - 1, clock=True, strict=True)
            never = whenever(trigger, Formula(DUAL[op], ~answer, bound=too_soon))
            limits.append(Limit("wait", never, *extreme, never))
            self._waits.add(link.in_order)
        return tuple(limits)

    def covers(self, timed: _Timed) -> bool:
        """Whether a case that is clearly late here must miss one of the deadlines on the way."""
        slowest = max(int(timed.found.delays.max()), self.watch.tick)
        return self._chained(timed) < tails.CLEARLY_LATE * slowest

    def ceiling(self, found: Answered) -> tails.Extreme | None:
        delays, units = self._independent(found, np.maximum)
        usual = 3 * len(delays) >= units
        if len(delays) < LEAST_DELAYS * (1 if usual else 2) or delays.max() > self._longest_seen:
            return None
        wanted = min(USUAL_RISK, max(tails.LEAST_RISK, self._share * units))
        return self._afforded(tails.ceiling(delays, self.watch.tick, wanted), units)

    def _floor(self, found: Answered) -> tails.Extreme | None:
        delays, units = self._independent(found, np.minimum)
        extreme = tails.floor(delays, self.watch.tick)
        return extreme and self._afforded(extreme, units)

    def _independent(self, found: Answered, pick: np.ufunc) -> tuple[Ints, int]:
        """The most extreme delay of each trace, or all if traces are few; and n + 1 of those."""
        if len(self.watch.log) < FEW_TRACES:
            return found.delays, len(found.delays) + 1
        starts = np.flatnonzero(np.diff(found.traces, prepend=-1))
        return pick.reduceat(found.delays, starts), len(self.watch.log) + 1

    def _afforded(self, extreme: tails.Extreme, units: int) -> tails.Extreme | None:
        if (risk := extreme.risk / units) > self.left:
            return None
        self.left -= risk
        return extreme._replace(risk=risk)

    def _traces(self, found: Answered) -> int:
        return to_integer(np.bincount(found.traces) > 0)

    def _chained(self, timed: _Timed) -> float:
        """The least sum of deadlines from one event to the other, by way of no optional one."""
        (start, end), traces = timed.link.in_order, self._traces(timed.found)
        spared = STRAYS * traces.bit_count()
        queue, seen = [(0, start)], set()
        while queue:
            total, event = heapq.heappop(queue)
            if event == end:
                return total
            if event not in seen:
                seen.add(event)
                for other, deadline, bound in self._deadlines[event]:
                    if (traces & ~bound).bit_count() <= spared:
                        heapq.heappush(queue, (total + deadline, other))
        return math.inf


def _longest_seen(log: Log) -> float:
    """If traces begin all through the log, it is too short to show delays of half its length."""
    assert log.times is not None
    span = int(np.ptp(log.times))
    return span / 2 if np.ptp(log.times[log.offsets[:-1]]) > 0.8 * span else math.inf


def _heartbeat(
    event: str, population: Population, budget: _Budget, least_score: float
) -> Rule | None:
    watch = budget.watch
    found = watch.measure(Link(event, event, FUTURE))
    if not found or len(found.delays) < max(
        LEAST_DELAYS, LEAST_BEATS * len(np.unique(found.traces))
    ):
        return None
    low, median, high = (
        np.quantile(found.delays, [0.1, 0.5, 0.9]) + np.array([-1, 0, 1]) * watch.tick / 2
    )
    if high - low > MOST_JITTER * median or found.delays.max() > MOST_MISSED * median:
        return None
    # The evidence is that so many gaps are alike, against events that come at random times.
    gaps, mean = np.array(len(found.delays)), found.delays.mean()
    by_chance = math.exp(-low / mean) - math.exp(-high / mean)
    score = float(bits_of_evidence(0.8 * gaps, gaps, by_chance * gaps, gaps))
    if score < least_score or not (extreme := budget.ceiling(found)):
        return None
    beat, evaluator = prop(event), population.corpus.counts.evaluator
    soon = Formula(Op.EVENTUALLY, beat, bound=Bound(1, extreme.limit, clock=True))
    overdue = Bound(extreme.limit + 1, None, clock=True, strict=True)
    # The beat goes on to the end of every trace, or else it is regular only while it lasts.
    for going_on in (TRUE, beat):
        due = beat & Formula(Op.EVENTUALLY, going_on, bound=overdue)
        if evaluator.verdicts(formula := whenever(due, soon)).all():
            traces, triggers = (
                int(evaluator.verdicts(eventually(due)).sum()),
                evaluator.bits(due).bit_count(),
            )
            return Rule(
                pattern=Pattern(formula, eventually(due), "heartbeat"),
                names=(),
                cases=Tally(traces, traces),
                events=Tally(triggers, triggers),
                support=traces / len(watch.log),
                score=round(score, 2),
                one_event=True,
                delays=summary(found.delays, watch.tick),
                risk=extreme.risk,
            )
    return None
