"""Rules whose assumption compares a numeric attribute, as in `G("temp > 30" -> X fan)`.

A sample shows which attributes and guarantees go together. Each such pair is then cut, and counted,
on the whole log. The sample is drawn at random from each range of each attribute's values, at each
event, so neither the order of the traces nor the rarity of an event or a value can hide a rule.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice, product, repeat

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.cuts import is_quantity
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.patterns.pattern import Pattern, eventually, invariant_sides
from tracelore.mining.counts.counting import Counts
from tracelore.mining.counts.packing import Ints
from tracelore.mining.cuts import Cut, best_cut
from tracelore.mining.discovery import significant_score
from tracelore.mining.evidence import Contrast, Floats, is_far_reaching
from tracelore.mining.population import Population
from tracelore.mining.result import Rule
from tracelore.mining.value_ranges import RANGES, Sample, Sampler
from tracelore.model.attribute import Attribute
from tracelore.model.log import Log, offsets_of
from tracelore.redaction import is_credential
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.parser import parse_formula

SAMPLE_TOLERANCE = 0.05
"""How far the rate in a sample may fall short of the true one."""
MAX_GUARANTEES = 1000
"""Each is evaluated on the whole log. Those about the commonest events come first."""
MAX_RULES = 20
MAX_LEADS = 100
"""Each costs a sort of its attribute's values."""
LEAST_BATCH = 2**20
"""Drawn steps. Each batch evaluates all the guarantees, so it is also as large as the log."""
_BYTES = 8
_EVENT_GUARANTEES = ["X ?b", "F ?b"]
_STATE_GUARANTEES = ["?b", "!?b", "X ?b", "N ?b", "N !?b", "F ?b"]


@dataclass(frozen=True)
class _Goal:
    """An instance of `G(??a -> g)` whose assumption is still open."""

    pattern: Pattern
    assumption: Formula
    guarantee: Formula
    names: tuple[str, ...]


@dataclass(frozen=True)
class _Lead:
    attribute: str
    event: str | None
    """Only the steps with this event are compared."""
    sign: int
    goal: _Goal
    bits: float


def threshold_rules(asked: Sequence[Pattern], population: Population) -> list[Rule]:
    """For each attribute, direction and consequence, the best rule, if it beats chance."""
    log = population.corpus.log
    goals = list(islice(_goals(asked, population), MAX_GUARANTEES)) if log.attributes else []
    quantities = {
        name: values
        for name, values in log.attributes.items()
        if goals
        and name not in population.identifiers
        and not is_credential(name)
        and is_quantity(name, values)
    }
    if not quantities:
        return []
    whole = _Steps(replace(log, attributes=quantities))
    significant = significant_score(len(quantities) * len(goals) * RANGES)
    leads = _leads(whole, goals, population, significant)
    rules: dict[tuple[str, int, tuple[str, ...]], Rule] = {}
    for lead in sorted(leads, key=lambda lead: -lead.bits)[:MAX_LEADS]:
        population.corpus.counts.stop_if_late()
        topic = lead.attribute, lead.sign, lead.goal.names
        if topic not in rules and len(rules) < MAX_RULES:
            rule = _cut_exactly(lead, whole, population)
            if rule and rule.score >= significant:
                rules[topic] = rule
    return list(rules.values())


class _Steps:
    def __init__(self, log: Log) -> None:
        self.log = log
        self.evaluator = Evaluator(log)
        self._at = cache(log.steps_with)

    @cached_property
    def trace(self) -> Ints:
        return np.repeat(np.arange(len(self.log)), self.log.lengths)

    def measured(self, attribute: Attribute, event: str | None) -> tuple[Ints, Floats]:
        """The steps that have a value, and the values."""
        assert attribute.numbers is not None
        steps = self._at(event) if event else np.arange(len(attribute))
        steps = steps[np.isfinite(attribute.numbers[steps])]
        return steps, attribute.numbers[steps]


def _goals(asked: Sequence[Pattern], population: Population) -> Iterator[_Goal]:
    frequencies = population.corpus.frequencies
    usual = _EVENT_GUARANTEES if population.corpus.one_event else _STATE_GUARANTEES
    for pattern in asked or [Pattern.of(parse_formula("G(??a -> ??g)"))]:
        sides = invariant_sides(pattern.formula)
        if not sides or sides[0].op is not Op.FORMULA_HOLE or population.limits.limits(sides[0]):
            continue
        assumption, guarantee = sides
        if guarantee.bound_holes():
            continue
        holes = guarantee.holes()
        if len(holes) > 1 or any(h.op is Op.FORMULA_HOLE and h is not guarantee for h in holes):
            continue
        if not holes:
            yield _Goal(pattern, assumption, guarantee, ())
            continue
        names = [name for name in population.limits.names(holes[0], pattern) if name in frequencies]
        shapes = list(map(parse_formula, usual)) if holes[0].op is Op.FORMULA_HOLE else [guarantee]
        for name, shape in product(sorted(names, key=lambda name: -frequencies[name]), shapes):
            filled = shape.substitute({shape.holes()[0]: prop(name)})
            yield _Goal(pattern, assumption, filled, (name,))


def _leads(
    whole: _Steps, goals: Sequence[_Goal], population: Population, least_bits: float
) -> Iterator[_Lead]:
    corpus, least_rate = population.corpus, population.demands.confidence - SAMPLE_TOLERANCE
    events = sorted(corpus.frequencies) if corpus.one_event else []
    for batch in _batches(whole.log, events, corpus.counts):
        topics = list(product(batch, [None, *events]))
        steps, sizes, _ = map(np.concatenate, zip(*batch.values(), strict=True))
        scopes = [own.scopes + n * (len(events) + 1) for n, own in enumerate(batch.values())]
        cuts, best = _Cuts(sizes, np.concatenate(scopes)), {}
        for place, met in enumerate(_met(whole, goals, steps, sizes)):
            corpus.counts.stop_if_late()
            for sign, topic, bits in cuts.evident(met, least_rate, least_bits):
                best[topic, -sign, place] = bits
        for (topic, side, place), bits in sorted(best.items()):
            yield _Lead(*topics[topic], -side, goals[place], bits)


def _batches(log: Log, events: Sequence[str], counts: Counts) -> Iterator[dict[str, Sample]]:
    sampler, batch, drawn = Sampler(log, events), {}, 0
    for name, attribute in log.attributes.items():
        counts.stop_if_late()
        assert attribute.numbers is not None
        if len((sample := sampler.sample(attribute.numbers)).steps):
            batch[name], drawn = sample, drawn + len(sample.steps)
        if drawn >= max(LEAST_BATCH, len(log.steps)):
            yield batch
            batch, drawn = {}, 0
    yield from [batch] * bool(batch)


def _met(whole: _Steps, goals: Sequence[_Goal], steps: Ints, sizes: Ints) -> Iterator[Ints]:
    """For each goal and range, at how many of the drawn steps it holds."""
    starts = offsets_of(sizes)[:-1]
    for first in range(0, len(goals), _BYTES):
        # With a byte for each, one sum of words counts eight goals.
        some, holds = goals[first : first + _BYTES], np.zeros((len(whole.trace), _BYTES), np.uint8)
        for place, goal in enumerate(some):
            holds[:, place] = whole.evaluator.steps(goal.guarantee)
        sums = np.add.reduceat(holds.view(np.uint64).ravel().take(steps), starts)
        yield from sums.view(np.uint8).reshape(-1, _BYTES).T[: len(some)]


class _Cuts:
    """The place below each range, in its topic: an attribute, at all steps or at one event."""

    def __init__(self, sizes: Ints, topics: Ints) -> None:
        self._topics = topics
        self._bounds = np.flatnonzero(np.diff(topics, prepend=-1, append=-1))
        self._sizes = self._sides(sizes)

    def evident(
        self, met: Ints, least_rate: float, least_bits: float
    ) -> Iterator[tuple[int, int, float]]:
        """A sign, a topic and bits, the best last, for the cuts beyond which the goal is met."""
        sizes, sides = self._sizes, self._sides(met)
        for sign in 1, -1:
            is_met = sides[sign] >= np.float32(least_rate) * sizes[sign]
            some = np.flatnonzero(is_met & (sides[-sign] < sizes[-sign]) & (sizes[sign] > 0))
            counts = (own[side][some] for side in (sign, -sign) for own in (sizes, sides))
            bits = Contrast(*(count.astype(np.int64) for count in counts)).bits
            chosen = np.flatnonzero(bits >= least_bits)
            chosen = chosen[np.argsort(bits[chosen])]
            yield from zip(repeat(sign), self._topics[some[chosen]].tolist(), bits[chosen].tolist())

    def _sides(self, counts: Ints) -> dict[int, NDArray[np.float32]]:
        """The sums above each cut, and below it. A topic has few enough draws for floats."""
        totals, lengths = offsets_of(counts), np.diff(self._bounds)
        below = (totals[:-1] - totals[self._bounds[:-1]].repeat(lengths)).astype(np.float32)
        whole = np.diff(totals[self._bounds]).astype(np.float32)
        return {1: whole.repeat(lengths) - below, -1: below}


def _cut_exactly(lead: _Lead, whole: _Steps, population: Population) -> Rule | None:
    log = whole.log
    steps, values = whole.measured(log.attributes[lead.attribute], lead.event)
    values = values * lead.sign
    met = whole.evaluator.steps(lead.goal.guarantee)[steps]
    levels, level = np.unique(values, return_inverse=True)
    cut = best_cut(
        levels,
        level,
        whole.trace[steps],
        met,
        population.demands,
        len(log),
        is_far_reaching(lead.goal.guarantee),
    )
    if cut and population.corpus.one_event:
        # Values that only one event has say nothing of what follows them.
        above = steps[values > cut.value]
        if any(
            log.holds(name)[above].mean() > 0.5
            for name in lead.goal.names
            if lead.goal.guarantee.op is Op.EVENTUALLY
        ):
            return None
    return cut and _rule(lead, cut, population)


def _rule(lead: _Lead, cut: Cut, population: Population) -> Rule:
    from tracelore.model.conditions import write_comparison

    goal, value = lead.goal, cut.value * lead.sign + 0.0
    assumption = prop(write_comparison(lead.attribute, ">" if lead.sign > 0 else "<", value))
    assumption = prop(lead.event) & assumption if lead.event else assumption
    fillers = {goal.assumption: assumption}
    fillers |= {
        hole: goal.guarantee
        for hole in goal.pattern.holes
        if hole not in fillers and hole.op is Op.FORMULA_HOLE
    }
    pattern = Pattern(
        goal.pattern.formula.substitute(fillers),
        eventually(assumption),
        goal.pattern.name,
        fillers=tuple(fillers.items()),
    )
    return Rule(
        pattern=pattern,
        names=goal.names if pattern.holes else (),
        cases=cut.cases,
        events=cut.events,
        support=cut.cases.met / population.corpus.counts.traces,
        score=round(cut.score, 2),
        otherwise=cut.otherwise,
        one_event=population.corpus.one_event,
    )
