"""Of the smallest formulas that fit, the one likeliest to fit new traces too.

With few traces many formulas fit by chance, often through exactly when something happens. Those
break when the traces are played slower or faster, so the formula that survives that best is taken.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tracelore.deadline import Deadline
from tracelore.learning.best import awkwardness
from tracelore.learning.learner import Learner
from tracelore.learning.result import LearnResult
from tracelore.logic.evaluation import Evaluator
from tracelore.model.building import join
from tracelore.model.log import Label, Log, offsets_of
from tracelore_grammar.formula import Formula

# Past these, chance fits are rare or listing them is slow.
_MOST_TRACES = 200
_MOST_STEPS = 20_000
_MOST_SIZE = 6
_MOST_RIVALS = 200

_STRIDES = (2, 3, 4)
_COST_OF_AWKWARDNESS = 0.004


def steadiest(learner: Learner, result: LearnResult, deadline: Deadline) -> LearnResult:
    """The learner's final `result`, perhaps with another formula of the same size."""
    if result.terms or (result.formula and result.formula.bounds()):
        return result
    log = learner.task.compared[0].select(learner.log.labelled(Label.POSITIVE, Label.NEGATIVE))
    few = len(log) <= _MOST_TRACES and len(log.steps) <= _MOST_STEPS
    if not (few and result.formula and result.minimal and result.formula.size <= _MOST_SIZE):
        return result
    rivals = _rivals(learner, result.formula.size, deadline)
    if result.misclassified or len(rivals) < 2:
        return result
    exact, played = Evaluator(log), Evaluator(join(list(_at_other_speeds(log))))
    positive = played.log.labels == Label.POSITIVE

    def margin(formula: Formula) -> float:
        verdicts = played.verdicts(formula)
        right = (verdicts[positive].mean() + 1 - verdicts[~positive].mean()) / 2
        return float(right) - _COST_OF_AWKWARDNESS * awkwardness(formula)

    fitting = (f for f in rivals if (exact.verdicts(f) == (log.labels == Label.POSITIVE)).all())
    return replace(result, formula=max([result.formula, *fitting], key=margin))


def _rivals(learner: Learner, size: int, deadline: Deadline) -> tuple[Formula, ...]:
    options = learner.options
    learner.options = replace(options, all=True, max_size=size)
    try:
        for listed in learner.improve(deadline):
            if len(listed.formulas) >= _MOST_RIVALS:
                break
    finally:
        learner.options = options
    return listed.formulas


def _at_other_speeds(log: Log) -> Iterator[Log]:
    """With every step doubled, and with only every second, third or fourth of the inner ones."""
    position = np.arange(len(log.steps)) - np.repeat(log.offsets[:-1], log.lengths)
    is_end = (position == 0) | (position == np.repeat(log.lengths - 1, log.lengths))
    thinned = [(position % k == phase) | is_end for k in _STRIDES for phase in range(k)]
    for copies in [np.full(len(position), 2), *(kept.astype(np.int64) for kept in thinned)]:
        yield replace(
            log,
            steps=log.steps.repeat(copies),
            lines=log.lines.repeat(copies),
            offsets=offsets_of(np.add.reduceat(copies, log.offsets[:-1])),
            attributes={},
            times=None,
        )
