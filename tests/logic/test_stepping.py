from random import Random

import pytest

from tests.oracles import EVERY_OPERATOR, random_formula, random_trace, truth, with_random_times
from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.stepping.residuals import waits
from tracelore.logic.stepping.stepper import Failure, Stepper
from tracelore_grammar.durations import SECOND
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.parser import parse_formula as parse

KINDS = [["steps"], ["clock"], ["steps", "clock"]]


@pytest.mark.parametrize("kinds", KINDS)
def test_every_failing_step_is_reported_once_and_no_certain_verdict_changes(kinds):
    rng = Random(len(kinds[0]) + len(kinds))
    for _ in range(400):
        body = random_formula(rng, "ab", rng.randint(2, 8), EVERY_OPERATOR, kinds)
        trace = random_trace(rng, "ab", rng.randint(1, 12), density=rng.choice([0.15, 0.5, 0.85]))
        trace = with_random_times(rng, trace)
        holds = truth(body, trace.states, trace.times)
        always, once = Stepper(Formula(Op.ALWAYS, body)), Stepper(body & body)
        run, single, failures = always.start(), once.start(), []
        for step, (state, time) in enumerate(zip(trace.states, trace.times, strict=True)):
            if rng.random() < 0.5:
                failures += always.wait(run, time - rng.randint(0, 1))
                once.wait(single, time)
            failures += always.step(run, state, time, step)
            once.step(single, state, time)
            assert not once.verdict(single).certain or once.verdict(single).holds == holds(0), body
        failures += always.close(run)
        failing = [step for step in range(len(trace)) if not holds(step)]
        assert sum(failure.steps for failure in failures) == len(failing), body
        assert {failure.tag for failure in failures} <= set(failing), body
        assert once.verdict(single).holds == holds(0), body


def test_a_deadline_passes_with_no_further_step():
    stepper = Stepper(parse("G(ask -> F[<=2s] reply)"))
    run = stepper.start()
    for second, event in enumerate(["ask", "ask", "idle"]):
        assert not stepper.step(run, {event}, second * SECOND, second)
    assert (stepper.due(run), stepper.verdict(run)) == (2 * SECOND, Verdict.FALSE_SO_FAR)
    assert stepper.wait(run, 2 * SECOND + 1) == [Failure(0, 1)]
    assert (stepper.due(run), stepper.verdict(run)) == (3 * SECOND, Verdict.VIOLATED)
    assert not stepper.step(run, {"reply"}, 3 * SECOND) and stepper.due(run) is None


def test_a_step_bound_fails_at_the_last_step_that_could_meet_it():
    stepper = Stepper(parse("G(ask -> F[<=2] reply)"))
    run = stepper.start()
    assert [len(stepper.step(run, {event})) for event in ["ask", "x", "x", "x"]] == [0, 0, 1, 0]


@pytest.mark.parametrize("kinds", KINDS)
def test_memory_does_not_grow_with_the_trace(kinds):
    rng = Random(len(kinds[0]) + len(kinds))
    for _ in range(40):
        body = random_formula(rng, "abc", rng.randint(3, 12), EVERY_OPERATOR, kinds)
        stepper, density = Stepper(Formula(Op.ALWAYS, body)), rng.choice([0, 0.03, 0.97, 1])
        run, sizes = stepper.start(), []
        for time, state in enumerate(random_trace(rng, "abc", 300, density=density).states):
            stepper.step(run, state, time)
            kept = [*run.open, *(terms for memory in run.memories.values() for _, terms in memory)]
            sizes.append(len(run.alarms) + sum(1 + len([*waits(residual)]) for residual in kept))
        assert max(sizes) < 150, body
