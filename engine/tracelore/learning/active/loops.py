"""Active learning that runs by itself, against a target formula or a program.

The loop is Camacho and McIlraith's (ICAPS 2019): guess, get a counterexample, and guess again.
"""

from __future__ import annotations

from dataclasses import replace
from itertools import islice
from random import Random

import numpy as np

from tracelore.deadline import Progress, no_progress
from tracelore.learning.active.learner import ActiveLearner
from tracelore.learning.active.oracles import Oracle, holds
from tracelore.learning.active.probing import random_tests
from tracelore.learning.active.questions import Question
from tracelore.learning.active.result import ActiveResult, Ending
from tracelore.learning.result import LearnResult
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.limits import Undecided
from tracelore.logic.reasoning import difference
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError

_PROOF_SECONDS = 5.0
_HOPEFUL = (Ending.CONFIRMED, Ending.UNRIVALLED)


def learn_target(
    learner: ActiveLearner, target: Formula, progress: Progress = no_progress
) -> ActiveResult:
    """Each guess gets a shortest counterexample, until one is equivalent to the target.

    The search then goes on for a few seconds, to prove that guess smallest or find a smaller.
    """
    learner.require_known(target.propositions())
    _require_agreement(target, learner.given)
    exact: LearnResult | None = None
    limit, ending = learner.options.timeout, Ending.OUT_OF_TIME
    while (guess := learner.guess()).formula is not None:
        progress("asking", len(learner.rounds), learner.options.questions)
        try:
            trace = _counterexample(learner, target, guess.formula)
        except Undecided:
            trace = None
            if not learner.cut_short:
                message = "the target's automaton is too large to compare with; give a simpler one"
                raise InputError.because(message) from None
        else:
            if trace is None:
                exact, limit = guess, min(limit, learner.seconds + _PROOF_SECONDS)
        if learner.seconds >= limit or not (trace or learner.cut_short):
            break
        if trace is None:
            learner.search()
        elif learner.out_of_questions:
            ending = Ending.OUT_OF_QUESTIONS
            break
        else:
            learner.answer(trace, holds(target, trace))
    if exact:
        learned = replace(exact, lower_bound=guess.lower_bound)
        return replace(learner.result(Ending.EXACT), learned=learned)
    return learner.result(ending if guess.formula or learner.cut_short else Ending.NO_FORMULA)


def learn_from(
    learner: ActiveLearner, oracle: Oracle, progress: Progress = no_progress
) -> ActiveResult:
    """Ask until a formula has foreseen `confirm` chosen answers, and then `tests` random ones."""
    rng = Random(learner.options.seed)
    while not learner.out_of_time:
        progress("asking", len(learner.rounds), learner.options.questions)
        step = learner.question()
        if isinstance(step, Question):
            learner.answer(step.trace, oracle(step.trace))
        elif step not in _HOPEFUL:
            return learner.result(step)
        elif ending := _tested(step, learner, oracle, rng, progress):
            return learner.result(ending)
    return learner.result(Ending.OUT_OF_TIME)


def _counterexample(learner: ActiveLearner, target: Formula, guess: Formula) -> Trace | None:
    one_event = learner.options.one_event
    events = learner.propositions if one_event else None
    with learner.thinking():
        return difference(target, guess, one_event=one_event, events=events)


def _require_agreement(target: Formula, log: Log) -> None:
    labelled = log.labelled(Label.POSITIVE, Label.NEGATIVE)
    differs = Evaluator(log).verdicts(target) != (log.labels == Label.POSITIVE)
    for trace in np.intersect1d(labelled, np.flatnonzero(differs))[:1].tolist():
        message = "the target gives this trace the other label; correct it, or start a new file"
        raise InputError.at(log.place(trace), message)


def _tested(
    hope: Ending, learner: ActiveLearner, oracle: Oracle, rng: Random, progress: Progress
) -> Ending | None:
    """How the run ends after the random tests, or None if one of them refutes the guess."""
    guess, options = learner.guess().formula, learner.options
    assert guess is not None
    known = {trace.states for trace in learner.log}
    tests = random_tests(guess, learner.propositions, known, options.one_event, rng)
    for done, trace in enumerate(islice(tests, options.tests)):
        if learner.out_of_questions:
            return Ending.OUT_OF_QUESTIONS
        progress("testing", done, options.tests)
        step = learner.answer(trace, oracle(trace))
        if not (step.foreseen or step.skipped):
            return None
    return hope
