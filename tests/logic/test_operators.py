"""Every operator of the table through every back end, against the textbook definition."""

from functools import cache
from random import Random

import numpy as np
import pytest

from tests.learning.back_ends import sat, sieve
from tests.oracles import (
    EVERY_OPERATOR,
    holds,
    random_formula,
    random_trace,
    truth,
    with_random_times,
)
from tracelore.deadline import Deadline
from tracelore.logic.automata.alternating import to_alternating
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import negation, nnf, readable
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.simplify import simplified, with_constants
from tracelore.logic.stepping.stepper import Stepper
from tracelore.mining.counts.counting import Workers
from tracelore.mining.options import MineOptions
from tracelore.mining.population import Population
from tracelore.model.log import Log
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.operators import ATOMS, OPERATORS
from tracelore_grammar.parser import parse_formula

LENGTHS = [1, 63, 64, 65, 1000]


def evaluator(formula, traces):
    return Evaluator(Log.of(traces)).verdicts(formula).tolist()


def dfa(formula, traces):
    return [to_dfa(formula).accepts(trace.states) for trace in traces]


def alternating(formula, traces):
    states = to_alternating(formula)
    return [_alternating_accepts(states, trace.states) for trace in traces]


def _alternating_accepts(states, trace):
    @cache
    def accepts(state, step):
        formula, choices = states[state].formula, states[state].choices
        if not choices:
            return holds(formula, trace[step : step + 1])
        return any(all(met(move, step + move.direction) for move in moves) for moves in choices)

    def met(move, step):
        return accepts(move.state, step) if 0 <= step < len(trace) else move.at_edge

    # Inner states first, each from its far end, so that nothing recurses through a whole trace.
    number = {state.formula: n for n, state in enumerate(states)}
    for node in filter(number.__contains__, states[0].formula.subformulas()):
        direction = OPERATORS[node.op].direction if node.children else 0
        for step in range(len(trace))[::-direction] if direction else ():
            accepts(number[node], step)
    return accepts(0, 0)


def stepper(formula, traces):
    stepping, verdicts = Stepper(formula), []
    for trace in traces:
        run = stepping.start()
        for state, time in zip(trace.states, trace.times, strict=True):
            stepping.step(run, state, time)
        verdicts.append(stepping.verdict(run).holds)
    return verdicts


def miner(formula, traces):
    options = MineOptions(confidence=0, support=0, all=True)
    pattern = Pattern(formula, Formula(Op.TRUE))
    verdicts = []
    for trace in traces:
        population = Population(options)
        population.update(Log.of([trace], "abc"), np.arange(1), Deadline(), Workers())
        verdicts.append(not population.instances(pattern).broken[0])
    return verdicts


def rewritten(rewrite):
    return lambda formula, traces: evaluator(rewrite(formula), traces)


# Each takes a formula and traces, and gives each trace's verdict; then the bounds that it takes.
BACK_ENDS = {
    "evaluator": (evaluator, ["steps", "clock"]),
    "stepper": (stepper, ["steps", "clock"]),
    "dfa": (dfa, ["steps"]),
    "alternating": (alternating, ["steps"]),
    "numpy programs": (sieve(compiled=False), []),
    "kernel": (sieve(compiled=True), []),
    "sat": (sat, []),
    "miner": (miner, ["steps", "clock"]),
    "normal form": (rewritten(lambda f: ~negation(f)), ["steps", "clock"]),
    "readable": (rewritten(readable), ["steps", "clock"]),
    "simplifier": (rewritten(lambda f: simplified(nnf(f))), ["steps", "clock"]),
    "constants": (rewritten(lambda f: with_constants(nnf(f), {})), ["steps", "clock"]),
    "printer": (rewritten(lambda f: parse_formula(str(f))), ["steps", "clock"]),
}


@cache
def sample(length):
    rng = Random(length)
    densities = [0.03, 0.5, 0.97] if length > 1 else [0.5] * 12
    return [with_random_times(rng, random_trace(rng, "abc", length, density=d)) for d in densities]


@cache
def expected(formula, length):
    return [holds(formula, trace.states, times=trace.times) for trace in sample(length)]


def probes(formula):
    """A verdict shows one step, so these look at the formula at other steps too."""
    at_end = Formula(Op.EVENTUALLY, Formula(Op.LAST) & formula)
    return formula, at_end, Formula(Op.ALWAYS, Formula(Op.IMPLIES, prop("c"), formula))


def test_the_table_has_every_operator():
    assert {*OPERATORS, *ATOMS} == {*Op}


@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_every_operator_agrees_with_the_definition(back_end):
    verdicts, _ = BACK_ENDS[back_end]
    for op, row in OPERATORS.items():
        for formula in probes(Formula(op, *map(prop, "ab"[: row.arity]))):
            for length in LENGTHS[:-1]:
                assert verdicts(formula, sample(length)) == expected(formula, length), formula


@pytest.mark.parametrize("length", [2, 5, *LENGTHS])
@pytest.mark.parametrize("back_end", BACK_ENDS)
def test_mixed_formulas_agree_with_the_definition(back_end, length):
    verdicts, bounds = BACK_ENDS[back_end]
    for kinds in dict.fromkeys([(), tuple(bounds)]):
        rng = Random(length)
        for _ in range(2 if length > 100 else 6 if length > 10 else 40):
            formula = random_formula(rng, "abc", rng.randint(2, 7), EVERY_OPERATOR, kinds)
            formula = rng.choice(probes(formula))
            assert verdicts(formula, sample(length)) == expected(formula, length), formula


def test_bounds_agree_at_every_step_of_traces_side_by_side():
    rng = Random(1)
    lengths = [1, 9, 2, 14, 1, 6]
    traces = [with_random_times(rng, random_trace(rng, "ab", n, density=0.6)) for n in lengths]
    fast = Evaluator(Log.of(traces))
    for _ in range(600):
        formula = random_formula(rng, "ab", rng.randint(2, 6), EVERY_OPERATOR, ["steps", "clock"])
        slow = [map(truth(formula, t.states, t.times), range(len(t))) for t in traces]
        assert fast.steps(formula).tolist() == [v for values in slow for v in values], formula
