"""The step at which a formula fails, for many traces at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.limits import TooManyStates
from tracelore.logic.normal_form import nnf
from tracelore.logic.stepping.stepper import Stepper, suits_automaton
from tracelore.model.log import Log
from tracelore_grammar.formula import Formula, Op, operands

MAX_STATES = 5_000
LARGEST_TABLE = 200_000
FEW_TRACES = 48
STRIDE = 8
"""Dropping the traces that are settled costs more than a few steps do."""
CHUNK = 1 << 16

Steps = NDArray[np.int64]
Traces = NDArray[np.intp]


def failure_steps(formula: Formula, evaluator: Evaluator, failing: Traces) -> tuple[Steps, bool]:
    """For traces that break the formula, the step from 1; and whether each is known earliest.

    For `G body` it is the first step at which the body fails. Otherwise it is the first after
    which no continuation could satisfy the formula, or the last step if some always could.
    """
    log = evaluator.log
    if not len(failing):
        return np.zeros(0, np.int64), True
    if formula.op is Op.ALWAYS:
        return _first_breach(formula, evaluator, failing), True
    if not suits_automaton(formula):
        return _steps_with_no_automaton(formula, evaluator, failing), False
    if (steps := _certain_steps(formula, log, failing)) is not None:
        return steps, True
    # Failure is certain once that of any conjunct is, though it may have been so before.
    steps = log.lengths[failing]
    for part in set(operands(formula, Op.AND)) - {formula}:
        if (own := _certain_steps(part, log, failing)) is not None:
            steps = np.minimum(steps, own)
    return steps, False


def _first_breach(always: Formula, evaluator: Evaluator, failing: Traces) -> Steps:
    log, broken = evaluator.log, ~evaluator.steps(always.children[0])
    if bound := always.bound:
        numbers = np.arange(len(broken)) - np.repeat(log.offsets[:-1], log.lengths)
        broken &= (log.elapsed if bound.clock else numbers) >= bound.low
    rows, starts = np.flatnonzero(broken), log.offsets[failing]
    return rows[np.searchsorted(rows, starts)] - starts + 1


def _steps_with_no_automaton(formula: Formula, evaluator: Evaluator, failing: Traces) -> Steps:
    """The earliest step of any conjunct that fails."""
    log = evaluator.log
    steps = log.lengths[failing]
    for part in set(operands(nnf(formula), Op.AND)):
        own = ~evaluator.verdicts(part)[failing]
        if part.op is Op.ALWAYS or suits_automaton(part):
            found = failure_steps(part, evaluator, failing[own])[0]
        else:
            stepper = Stepper(part)
            found = np.array([_stepped(stepper, log, trace) for trace in failing[own]], np.int64)
        steps[own] = np.minimum(steps[own], found)
    return steps


def _stepped(stepper: Stepper, log: Log, trace: int) -> int:
    run = stepper.start()
    for row in range(log.offsets[trace], log.offsets[trace + 1]):
        time = int(log.elapsed[row]) if log.timed[trace] else 0
        if stepper.step(run, log.states[log.steps[row]], time):
            break
    return run.steps


def _certain_steps(formula: Formula, log: Log, traces: Traces) -> Steps | None:
    try:
        dfa = to_dfa(formula, max_states=MAX_STATES)
    except TooManyStates:
        return None
    return log.lengths[traces] if dfa.dead is None else _steps_to_death(dfa, log, traces)


def _steps_to_death(dfa: Dfa, log: Log, traces: Traces) -> Steps:
    """Run all traces abreast while many are alive, then the longest ones one by one."""
    kind_of, kinds = log.alphabet.seen_through(dfa.propositions)
    steps, starts = log.lengths[traces], log.offsets[traces]
    alive, states, done = np.arange(len(traces)), np.zeros(len(traces), np.intp), 0
    if len(alive) > FEW_TRACES and len(dfa) * len(kinds) <= LARGEST_TABLE:
        table = np.array([[dfa.step(s, kind) for kind in kinds] for s in range(len(dfa))])
        successors, dead = table.ravel() * len(kinds), (dfa.dead or 0) * len(kinds)
        while len(alive) > FEW_TRACES:
            rows = starts[alive] + np.arange(done, done + STRIDE)[:, None]
            states, survived = states * len(kinds), np.zeros(len(alive), np.int64)
            for seen in kind_of.take(log.steps.take(rows, mode="clip")):
                states = successors.take(states + seen)
                survived += states != dead
            # What lies past a trace's end is another's, and cannot lower its length.
            ends = np.where(states == dead, done + survived + 1, steps[alive])
            steps[alive] = ends = np.minimum(steps[alive], ends)
            done += STRIDE
            alive, states = alive[ends > done], states[ends > done] // len(kinds)
    step = cache(lambda state, kind: dfa.step(state, kinds[kind]))
    for index, state in zip(alive.tolist(), states.tolist(), strict=True):
        steps[index] = done + _run(step, state, dfa.dead, kind_of[log.word(traces[index])[done:]])
    return steps


def _run(step: Callable[[int, int], int], state: int, dead: int | None, word: Traces) -> int:
    for start in range(0, len(word), CHUNK):
        for count, kind in enumerate(word[start : start + CHUNK].tolist(), start + 1):
            if (state := step(state, kind)) == dead:
                return count
    return len(word)
