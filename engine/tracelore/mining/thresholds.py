"""Rules whose assumption compares a numeric attribute, as in `G("temp > 30" -> X fan)`.

A sample shows which attributes and guarantees go together. Each such pair is then cut, and counted,
on the whole log. The sample is drawn at random from each range of each attribute's values, at each
event, so neither the order of the traces nor the rarity of an event or a value can hide a rule.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import islice, product

import numpy as np

from tracelore.logic.cuts import is_clock, is_quantity
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.patterns.pattern import Pattern, eventually, invariant_sides
from tracelore.mining.counts.packing import Ints
from tracelore.mining.cuts import Cut, best_cut
from tracelore.mining.discovery import significant_score
from tracelore.mining.evidence import Contrast, Floats, is_far_reaching
from tracelore.mining.population import Population
from tracelore.mining.result import Rule
from tracelore.model.attribute import Attribute
from tracelore.model.log import Log, offsets_of, ranges
from tracelore.redaction import is_credential
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.parser import parse_formula

RANGES = 64
"""Of equal size. Those at either end are halved again and again, since rules hide in the tails."""
DRAWS_PER_RANGE = 256
"""They tell a range's rate to within three points or so, which `SAMPLE_TOLERANCE` allows for."""
SAMPLE_TOLERANCE = 0.05
MAX_GUARANTEES = 1000
"""Each is evaluated on the whole log. Those about the commonest events come first."""
MAX_RULES = 20
MAX_LEADS = 100
"""Each costs a sort of its attribute's values."""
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
    leads = [lead for lead in _leads(whole, goals, population) if lead.bits >= significant]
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


def _leads(whole: _Steps, goals: Sequence[_Goal], population: Population) -> Iterator[_Lead]:
    corpus, least_rate = population.corpus, population.demands.confidence - SAMPLE_TOLERANCE
    events = sorted(corpus.frequencies) if corpus.one_event else []
    samples = {}
    for (name, attribute), event in product(whole.log.attributes.items(), [None, *events]):
        corpus.counts.stop_if_late()
        steps, values = whole.measured(attribute, event)
        if len(values) and np.ptp(values) and not is_clock(values, whole.trace[steps]):
            samples[name, event] = _sample(steps, values)
    if not samples:
        return
    drawn, sizes = map(np.concatenate, zip(*samples.values(), strict=True))
    starts, met = offsets_of(sizes)[:-1], np.zeros((len(sizes), len(goals)), np.int32)
    for place, goal in enumerate(goals):
        corpus.counts.stop_if_late()
        holds = whole.evaluator.steps(goal.guarantee)[drawn]
        met[:, place] = np.add.reduceat(holds, starts, dtype=np.int32)
    for (name, event), (steps, sizes) in samples.items():
        in_range, met = np.split(met, [len(sizes)])
        below, met_below = np.cumsum(sizes)[:-1, None], np.cumsum(in_range, axis=0)[:-1]
        sides = (len(steps) - below, in_range.sum(axis=0) - met_below), (below, met_below)
        for sign, (inside, outside) in ((1, sides), (-1, sides[::-1])):
            contrast = Contrast(*inside, *outside)
            bits = np.where(contrast.met >= least_rate * contrast.triggered, contrast.bits, 0)
            best = bits.max(axis=0, initial=0)
            for place in np.flatnonzero(best).tolist():
                yield _Lead(name, event, sign, goals[place], float(best[place]))


def _sample(steps: Ints, values: Floats) -> tuple[Ints, Ints]:
    """Steps from each range of the values, lowest first, and how many each range gave."""
    order = np.argsort(values)
    values, count = values[order], len(values)
    tail = count // RANGES >> np.arange(count.bit_length())
    edges = values[np.concatenate([np.arange(RANGES) * count // RANGES, tail, count - 1 - tail])]
    starts = np.unique([np.searchsorted(values, edges, side) for side in ("left", "right")])
    starts, sizes = starts[:-1], np.diff(starts)
    taken = sizes.clip(max=DRAWS_PER_RANGE)
    anywhere = np.random.default_rng(0).integers(
        np.repeat(starts, taken), np.repeat(starts + sizes, taken)
    )
    places = np.where(np.repeat(sizes > taken, taken), anywhere, ranges(starts, taken))
    return steps[order[places]], taken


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
