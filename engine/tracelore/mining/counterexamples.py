"""Finds a shortest trace that breaks each rule, and the step that `check` would name."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.failure_steps import failure_steps
from tracelore.logic.vocabulary import with_comparisons
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.packing import Ints
from tracelore.mining.instances import breach
from tracelore.mining.result import Counterexample, Rule
from tracelore.model.log import Log

FIRST_STEPS = 4096
"""Evaluating on this many costs no more than on one, and finds most counterexamples."""
GROWTH = 8


def with_counterexamples(rules: Sequence[Rule], corpus: Corpus) -> list[Rule]:
    rules = list(rules)
    wanting = {index for index, rule in enumerate(rules) if rule.cases.broken}
    compared = [rules[index].spec for index in wanting if rules[index].pattern.constants]
    for traces in _shortest_first(corpus.log) if wanting else ():
        evaluator = Evaluator(with_comparisons(corpus.log.select(traces), compared)[0])
        for index in sorted(wanting):
            if corpus.counts.deadline.passed():
                return rules
            rule = rules[index]
            failing = np.flatnonzero(evaluator.verdicts(rule.fill(breach(rule.pattern))))[:1]
            if len(failing):
                [step], _ = failure_steps(rule.formula, evaluator, failing)
                example = Counterexample(int(corpus.traces[traces[failing[0]]]), int(step))
                rules[index] = replace(rule, counterexample=example)
                wanting.remove(index)
        if not wanting:
            break
    return rules


def _shortest_first(log: Log) -> Iterator[Ints]:
    """Ever larger runs of its traces."""
    order = np.argsort(log.lengths, kind="stable")
    ends, start, steps = np.cumsum(log.lengths[order]), 0, FIRST_STEPS
    while start < len(order):
        end = max(start + 1, int(np.searchsorted(ends, steps)))
        yield order[start:end]
        start, steps = end, GROWTH * steps
