"""How many bits of evidence there are that a rule is more than an accident.

A rule has to beat two explanations, and scores the lesser of its two margins. One is chance: it
would hold as often if events came at random. The other is that its trigger is beside the point:
the guarantee holds as often where the trigger does not.

For m successes in n tries against m' in n', a margin is L(m, n) + L(m', n') - L(m + m', n + n'),
where L is the log-likelihood at their own rate.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.cuts import log_likelihood
from tracelore.logic.patterns.pattern import Obligation, Pattern, implication_sides
from tracelore.mining.counts.counting import Counts
from tracelore.mining.counts.measures import Measure, Unit, steps_where, traces_where
from tracelore.mining.counts.packing import Ints
from tracelore.mining.instances import Instances, breach
from tracelore_grammar.formula import Formula
from tracelore_grammar.operators import RECURRING

Floats = NDArray[np.float64]
Numbers = NDArray[Any]

FEW_TRACES = 30
"""With fewer, each trigger counts as an observation; otherwise each trace does."""


class Contrast(NamedTuple):
    """How often the guarantee is met where it is triggered, and elsewhere."""

    triggered: Numbers
    met: Numbers
    elsewhere: Numbers
    met_elsewhere: Numbers

    @property
    def bits(self) -> Floats:
        return bits_of_evidence(self.met, self.triggered, self.met_elsewhere, self.elsewhere)

    @property
    def margin(self) -> Floats:
        """Unlimited where there is nothing to compare with."""
        return np.where(self.elsewhere > 0, self.bits, np.inf)


def bits_of_evidence(met: Numbers, tried: Numbers, met_by: Numbers, tried_by: Numbers) -> Floats:
    """The log-likelihood ratio of two rates against one; zero unless the first is the higher."""
    gain = log_likelihood(met, tried) + log_likelihood(met_by, tried_by)
    gain -= log_likelihood(met + met_by, tried + tried_by)
    return np.where(met * 1.0 * tried_by > met_by * 1.0 * tried, gain.clip(min=0), 0.0)


def weighs_triggers(pattern: Pattern, real: Counts) -> bool:
    """Whether each trigger is an observation against chance. Otherwise each trace is."""
    rule = pattern.obligation
    return real.traces < FEW_TRACES and rule is not None and not is_far_reaching(rule.guarantee)


def against_chance(found: Instances, real: Counts, chance: Counts) -> Floats:
    pattern, rows = found.pattern, found.rows
    obligation = pattern.obligation
    if obligation and weighs_triggers(pattern, real):
        tried, met = _triggers(found, obligation, real, found.broken > 0)
        tried_by, met_by = _triggers(found, obligation, chance, np.ones(len(found), np.bool_))
    else:
        tried, met = found.activated, found.activated - found.broken
        tried_by = chance.of(traces_where(pattern.activation), pattern.holes, rows)
        met_by = tried_by - chance.of(traces_where(breach(pattern)), pattern.holes, rows)
    return bits_of_evidence(met, tried, met_by, tried_by)


class Sides(NamedTuple):
    """What counts a rule's triggers, and its guarantee: by step if it has triggers at steps."""

    trigger: Measure
    guarantee: Measure

    def total(self, counts: Counts) -> int:
        return counts.steps if self.guarantee.unit is Unit.STEPS else counts.traces

    def relate(self, first: Formula, second: Formula) -> bool:
        """Whether each side has one of these holes, and no other."""
        return (self.trigger.formula.holes(), self.guarantee.formula.holes()) == ([first], [second])


def sides_of(pattern: Pattern) -> Sides | None:
    if obligation := pattern.obligation:
        return Sides(*map(steps_where, obligation))
    sides = implication_sides(pattern.formula)
    return Sides(*map(traces_where, sides)) if sides and sides[0] is pattern.activation else None


def at_best(found: Instances, real: Counts) -> Floats:
    """A cheap bound on the score: the margin that each instance would have with no exception."""
    if not (sides := sides_of(found.pattern)):
        return np.full(len(found), np.inf)
    holes, triggered = found.pattern.holes, found.activated
    if found.pattern.obligation:
        triggered = real.of(sides.trigger, holes, found.rows)
    return ideal_margin(triggered, real.of(sides.guarantee, holes, found.rows), sides.total(real))


def ideal_margin(triggered: Numbers, anywhere: Numbers, total: int) -> Floats:
    """If each trigger is met, by a guarantee that holds at `anywhere` of the `total`."""
    met_elsewhere = (anywhere - triggered).clip(min=0)
    triggered = np.broadcast_to(triggered, met_elsewhere.shape)
    return Contrast(triggered, triggered, total - triggered, met_elsewhere).margin


def contrast(found: Instances, real: Counts) -> Contrast:
    """By step for a rule with triggers, and otherwise by trace."""
    pattern, rows = found.pattern, found.rows
    triggered, met = found.activated, found.activated - found.broken
    if not (sides := sides_of(pattern)):
        return Contrast(triggered, met, np.zeros_like(met), np.zeros_like(met))
    if obligation := pattern.obligation:
        pending = 0 if found.pending is None else found.pending
        triggered, met = _triggers(found, obligation, real, found.broken + pending > 0)
        triggered = np.where(found.broken > 0, triggered - pending, met)
    anywhere = real.of(sides.guarantee, pattern.holes, rows)
    return Contrast(triggered, met, sides.total(real) - triggered, anywhere - met)


def is_far_reaching(guarantee: Formula) -> bool:
    """One late b meets every trigger of `F b`, so those of a trace are a single observation."""
    unbounded = (node for node in guarantee.subformulas() if not node.bound)
    return any(node.op in RECURRING and len(node.children) == 1 for node in unbounded)


def _triggers(
    found: Instances, obligation: Obligation, counts: Counts, may_fail: NDArray[np.bool_]
) -> tuple[Ints, Ints]:
    """At how many steps each instance is triggered, and met."""
    trigger, guarantee = obligation
    holes = found.pattern.holes
    triggered = counts.of(steps_where(trigger), holes, found.rows)
    met = triggered.copy()
    met[may_fail] -= counts.of(steps_where(trigger & ~guarantee), holes, found.rows[may_fail])
    return triggered, met
