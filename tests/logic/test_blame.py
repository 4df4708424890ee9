from random import Random

import pytest

from tests.oracles import EVERY_OPERATOR, holds, random_formula, random_trace, with_random_times
from tracelore.logic.blame import blame
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.failure_steps import failure_steps
from tracelore.logic.truth import Truth, Valuation, truth_on
from tracelore.model.log import Log, Trace
from tracelore_grammar.durations import read_duration
from tracelore_grammar.parser import parse_formula as parse


def timed(text):
    """`a 2s b`: events, and the time between them."""
    now, events, times = 0, [], []
    for word in text.split():
        if (gap := read_duration(word)) is None:
            events.append(word)
            times.append(now)
        now += gap or 0
    return Log.of([Trace.of(events, times=times)])


@pytest.mark.parametrize(
    ("formula", "trace", "reason"),
    [
        ("G(a -> F[<=1h] b)", "a 5m x 2h8m b", "b came after 2 h 13 min; the limit is 1 h"),
        ("G(a -> F[<=1h] b)", "a 1h200ms b", "b came after 1 h 200 ms; the limit is 1 h"),
        ("G(a -> F[<2s] b)", "a 2s b", "b came after 2 s; the limit is under 2 s"),
        ("G(a -> F[<=1h] b)", "x a 5m x", "b never holds from step 2 on; the limit is 1 h"),
        ("G(a -> F[15s,3h] b)", "a 5s b", "b came after 5 s; the minimum is 15 s"),
        ("G(a -> F[<=2] b)", "a x x b", "b came after 3 steps; the limit is 2 steps"),
        ("G(a -> X[<=1s] b)", "a 3s b", "the next step came after 3 s; the limit is 1 s"),
        ("G(b -> O[<=1m] a)", "a 1m a 90s b", "a came 1 min 30 s earlier; the limit is 1 min"),
        (
            "G(a -> G[<5m] !b)",
            "a 2m b",
            "b holds at step 2, 2 min after step 1, which is less than 5 min",
        ),
        ("G(ship -> O pay)", "x ship pay", "pay never holds up to step 2"),
        ("G(review -> Y order)", "order x review", "order does not hold at step 2"),
        ("G(review -> Y order)", "review", "the trace starts at step 1"),
        (
            "G(read -> !close S open)",
            "open close read",
            "close holds at step 2, with no open since",
        ),
    ],
)
def test_reasons(formula, trace, reason):
    assert blame(truth_on(parse(formula), timed(trace), 0)).reason == reason


def test_any_failing_trigger_is_blamed_in_the_steps_of_the_whole_trace():
    truth = truth_on(parse("G(a -> F[<=1s] b)"), timed("a 2s b a"), 0, numbers=[10, 20, 30])
    assert blame(truth).near_miss.step == 2
    assert blame(truth, 3).reason == "b never holds from step 30 on; the limit is 1 s"


@pytest.mark.parametrize(
    ("formula", "trace", "step"),
    [
        ("F[<=1h] b", "a 30m x 31m x b", 3),
        ("G[>=1h] !b", "b 1h x b", 3),
        ("F c & !F(a & G[<=1s] !b)", "x a 2s b", 2),
    ],
)
def test_the_failing_step_of_a_clock_bound(formula, trace, step):
    log = timed(trace)
    assert failure_steps(parse(formula), Evaluator(log), log.offsets[:1])[0].tolist() == [step]


def test_blame_tells_the_truth_of_any_formula():
    rng = Random(1)
    for _ in range(800):
        formula = random_formula(rng, "pq", rng.randint(2, 9), EVERY_OPERATOR, ["steps", "clock"])
        trace = with_random_times(rng, random_trace(rng, "pq", rng.choice([1, 3, 12])))
        if not holds(formula, trace.states, 0, trace.times):
            log = Log.of([trace])
            found = blame(truth_on(formula, log, 0))
            assert holds(found.formula, trace.states, found.step - 1, trace.times) == found.holds
            assert 1 <= failure_steps(formula, Evaluator(log), log.offsets[:1])[0][0] <= len(trace)
            if " never holds" in found.reason and not found.formula.bound:
                step = found.step
                seen = range(step) if "up to" in found.reason else range(step - 1, len(trace))
                goal = found.formula.children[-1]
                assert not any(holds(goal, trace.states, i, trace.times) for i in seen), formula


@pytest.mark.parametrize("scanned", [0, 4096])
def test_traces_that_are_valued_together_are_blamed_as_each_is_alone(scanned, monkeypatch):
    rng = Random(5)
    for _ in range(150):
        formula = random_formula(rng, "pq", rng.randint(2, 7), EVERY_OPERATOR)
        log = Log.of(with_random_times(rng, random_trace(rng, "pq", n)) for n in (6, 1, 9))
        alone = [blame(truth_on(formula, log, trace)) for trace in range(3)]
        with monkeypatch.context() as patch:
            patch.setattr("tracelore.logic.truth._MOST_ROWS_SCANNED", scanned)
            together = Valuation(formula, log, range(3))
            assert [blame(Truth(together, trace)) for trace in range(3)] == alone, formula
