"""Finds a shortest trace that breaks each rule, and the step that `check` would name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracelore.logic.compliance import Judge
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.failure_steps import failure_steps
from tracelore.logic.failures import Failure
from tracelore.logic.vocabulary import with_comparisons
from tracelore.logic.window import Lenient
from tracelore.mining.counts.packing import Ints
from tracelore.mining.instances import breach
from tracelore.mining.population import Population
from tracelore.mining.result import Rule
from tracelore.mining.window import taken
from tracelore.model.log import Log
from tracelore.model.slicing import Slices

FIRST_STEPS = 4096
"""Evaluating on this many costs no more than on one, and finds most counterexamples."""
GROWTH = 8


def with_counterexamples(
    rules: Sequence[Rule], population: Population, slices: Slices
) -> list[Rule]:
    """The population is of these slices."""
    corpus, edges = population.corpus, population.edges
    compared = [rule.spec for rule in rules if rule.pattern.constants]
    if compared:
        slices = replace(slices, log=with_comparisons(slices.log, compared)[0])
    rules = list(_with_pending(rules, population, slices) if edges else rules)
    wanting = {index for index, rule in enumerate(rules) if rule.cases.broken}
    for chosen in _shortest_first(corpus.log) if wanting else ():
        traces = corpus.traces[chosen]
        log = slices.log.select(traces)
        evaluator = Lenient(log, taken(edges, chosen)) if edges else Evaluator(log)
        for index in sorted(wanting):
            if corpus.counts.deadline.passed():
                return rules
            rule = rules[index]
            failing = np.flatnonzero(~evaluator.verdicts(rule.fill(~breach(rule.pattern))))[:1]
            if len(failing):
                steps, _ = failure_steps(rule.formula, evaluator, failing)
                example = Failure(slices, int(traces[failing[0]]), steps)
                rules[index] = replace(rule, counterexample=example)
                wanting.remove(index)
        if not wanting:
            break
    return rules


def _with_pending(rules: Sequence[Rule], population: Population, slices: Slices) -> Iterator[Rule]:
    """Thresholds and counts of triggers are worked out with no regard to the log's edges."""
    traces = population.corpus.traces
    log = slices.log if len(traces) == len(slices) else slices.log.select(traces)
    judge, everyone = Judge(log), np.ones(len(log), np.bool_)
    for rule in rules:
        if (
            (rule.pending or rule.pattern.constants)
            and rule.pattern.obligation
            and not population.corpus.counts.deadline.passed()
        ):
            found = judge.judge(rule.formula, everyone, everyone, population.edges)
            rule = replace(rule, cases=found.cases, events=found.events, pending=len(found.pending))
        yield rule


def _shortest_first(log: Log) -> Iterator[Ints]:
    """Ever larger runs of its traces."""
    order = np.argsort(log.lengths, kind="stable")
    ends, start, steps = np.cumsum(log.lengths[order]), 0, FIRST_STEPS
    while start < len(order):
        end = max(start + 1, int(np.searchsorted(ends, steps)))
        yield order[start:end]
        start, steps = end, GROWTH * steps
