"""Ranks traces by how surprising the rules that they break and their rare events are.

A reason that one trace in 2**s has is s bits of surprise. Reasons come in crowds, since one fault
breaks many rules, so a trace is ranked by its strongest and the others only break ties.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.patterns.pattern import eventually
from tracelore.logic.vocabulary import with_comparisons
from tracelore.logic.window import Lenient
from tracelore.mining.counts.measures import traces_where
from tracelore.mining.counts.packing import Ints
from tracelore.mining.evidence import FEW_TRACES, Floats
from tracelore.mining.instances import breach
from tracelore.mining.population import Population
from tracelore.mining.result import Reason, Rule, Unusual
from tracelore.model.slicing import Slices
from tracelore_grammar.formula import Formula, Op, conjunction, prop

RARE = 0.05
"""An event in more of the traces is one of the ways in which they usually go."""
MOST_RULES = 200
"""Each is evaluated on every trace, the best first."""
MOST_COMPARED = 100
"""Of the rare events, each with each."""
REORDERED = 0.5
"""The weight of a rule broken with all its events present, as when concurrent lines are swapped."""
TOGETHER = 0.8
ROUTINE = 0.75
"""Rare events that nearly always come together are an uncommon routine, such as a return and its
refund. That, and what comes with it, weighs less than a lone surprise."""
FURTHER = 0.01
LISTED, LISTED_SHARE = 100, 0.05
_OCCURS = eventually(Formula(Op.PROP_HOLE, name="a"))


class _Sign(NamedTuple):
    reason: Reason
    traces: Ints
    bits: Floats


def unusual_traces(rules: Sequence[Rule], population: Population, slices: Slices) -> list[Unusual]:
    corpus = population.corpus
    if len(corpus.log) < FEW_TRACES:
        return []
    events = list(_rare_events(population))
    routine = np.zeros(len(corpus.log), np.bool_)
    for a, b in combinations(sorted(events, key=lambda sign: -len(sign.traces))[:MOST_COMPARED], 2):
        if len(b.traces) >= TOGETHER * len(a.traces) and len(b.traces) > 1:
            both = np.intersect1d(a.traces, b.traces, assume_unique=True)
            routine[both] |= len(both) >= TOGETHER * len(a.traces)
    signs = [
        sign._replace(bits=sign.bits * ROUTINE) if routine[sign.traces].mean() >= TOGETHER else sign
        for sign in (*_broken_rules(rules, population), *events)
    ]
    if not signs:
        return []
    traces, bits = (np.concatenate(column) for column in zip(*(s[1:] for s in signs), strict=True))
    scores = np.zeros(len(corpus.log))
    np.maximum.at(scores, traces, bits)
    scores += FURTHER * (np.bincount(traces, bits, len(scores)) - scores)
    most = min(np.count_nonzero(scores), max(LISTED, int(LISTED_SHARE * len(scores))))
    reasons: dict[int, list[Reason]] = {
        t: [] for t in np.argsort(-scores, kind="stable")[:most].tolist()
    }
    owners = np.repeat(np.arange(len(signs)), [len(sign.traces) for sign in signs])
    shown = np.flatnonzero(np.isin(traces, list(reasons)))
    for place in shown[np.argsort(-bits[shown], kind="stable")].tolist():
        reasons[traces[place]].append(signs[owners[place]].reason)
    return [
        Unusual(slices, int(corpus.traces[trace]), round(float(scores[trace]), 2), tuple(own))
        for trace, own in reasons.items()
    ]


def _rare_events(population: Population) -> Iterator[_Sign]:
    log, most = population.corpus.log, RARE * len(population.corpus.log)
    counts = population.corpus.counts
    names = list(population.corpus.frequencies)
    having = counts.of(
        traces_where(_OCCURS), _OCCURS.holes(), counts.vocabulary.ids(names)[:, None]
    )
    for name in (name for name, count in zip(names, having, strict=True) if count <= most):
        traces = np.unique(np.searchsorted(log.offsets, log.steps_with(name), "right") - 1)
        yield _Sign(
            Reason(name, len(traces)), traces, np.full(len(traces), np.log2(len(log) / len(traces)))
        )


def _broken_rules(rules: Sequence[Rule], population: Population) -> Iterator[_Sign]:
    if not (rules := [rule for rule in rules if rule.cases.broken][:MOST_RULES]):
        return
    log = with_comparisons(population.corpus.log, [rule.spec for rule in rules])[0]
    strict = Evaluator(log)
    lenient = Lenient(log, population.edges) if population.edges else strict
    for rule in rules:
        population.corpus.counts.stop_if_late()
        evaluator = lenient if rule.pending or rule.pattern.constants else strict
        traces = np.flatnonzero(~evaluator.verdicts(rule.fill(~breach(rule.pattern))))
        present = conjunction(eventually(prop(name)) for name in rule.propositions)
        reordered = strict.verdicts(present)[traces] & (
            rule.pattern.formula.op is Op.ALWAYS and len(rule.names) > 1
        )
        bits = np.log2(rule.cases.triggered / rule.cases.broken) * np.where(reordered, REORDERED, 1)
        if len(traces):
            yield _Sign(Reason(rule, len(traces)), traces, bits)
