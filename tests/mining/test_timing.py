"""Delays and limits against planted ones, and bounds in patterns against the definition."""

import random
from itertools import accumulate, permutations

import pytest

from tests.mining.helpers import formulas, mine
from tests.oracles import holds, with_random_times
from tracelore.logic.patterns.pattern import Pattern, fill
from tracelore.model.log import Log, Trace
from tracelore_grammar.durations import SECOND
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError


def timed(*steps):
    """Events, with the seconds between them."""
    gaps = [round(gap * 1000) * 10**6 for gap in steps[1::2]]
    return Trace.of(steps[::2], times=accumulate(gaps, initial=0))


def passes(result, trace):
    specs = result.spec_file.specs
    return all(holds(spec.formula, trace.states, times=trace.times) for spec in specs)


def limits(result):
    return [str(limit.formula) for rule in result.rules for limit in rule.limits]


def test_delays_are_to_the_nearest_answer_in_the_same_trace():
    log = Log.of([timed("a", 1, "a", 2, "b", 8, "b"), timed("a", 7, "b", 1, "a"), timed("b")])
    [response] = mine(log, "G(a -> F b)", confidence=0).rules
    [precedence] = mine(log, "G(b -> O a)", confidence=0).rules
    assert response.delays[:4] == (3, 2 * SECOND, 3 * SECOND, 7 * SECOND)
    assert precedence.delays[:4] == (3, 2 * SECOND, 7 * SECOND, 10 * SECOND)
    assert sum(count for _, count in response.delays.histogram) == 3
    assert not response.limits


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng: rng.uniform(0.1, 1.7),
        lambda rng: rng.expovariate(1),
        lambda rng: rng.lognormvariate(0, 1.5),
        lambda rng: rng.paretovariate(1.5),
    ],
)
def test_a_deadline_stops_late_cases_and_few_others(draw):
    rng = random.Random(0)

    def case(delay):
        chores = ["work"] * rng.randint(0, 2)
        return timed("request", *(x for c in chores for x in (0, c)), delay, "reply")

    delays = [draw(rng) for _ in range(600)]
    result = mine(Log.of(map(case, delays)))
    assert not passes(result, case(3 * max(delays)))
    assert sum(not passes(result, case(draw(rng))) for _ in range(300)) <= 3


def test_delays_that_stop_dead_get_round_limits_with_a_margin():
    rng = random.Random(1)
    log = Log.of(timed("fail", rng.uniform(30, 120), "retry") for _ in range(400))
    assert limits(mine(log)) == ["G(fail -> F[<=3m] retry)", "G(fail -> G[<20s] !retry)"]
    assert not limits(mine(log, deadlines=False))


def test_a_thin_tail_is_no_minimum_wait_and_few_delays_give_no_deadline():
    rng = random.Random(0)
    log = Log.of(timed("ask", rng.lognormvariate(3, 0.7), "answer") for _ in range(600))
    assert [limit.kind for rule in mine(log).rules for limit in rule.limits] == ["deadline"]
    assert not limits(mine(log.select(range(10))))


def test_an_answer_that_may_never_come_is_still_due_in_time():
    rng = random.Random(0)
    log = Log.of([timed("ask", rng.random(), "answer") for _ in range(200)] + [timed("ask")])
    [deadline] = limits(mine(log))
    assert deadline in ("G((ask & F answer) -> F[<=2s] answer)", "G(answer -> O[<=2s] ask)")


def test_a_heartbeat_is_found_among_random_events_and_must_go_on():
    rng = random.Random(0)

    def run(beats):
        steps = [(10 * n + rng.random(), "ping") for n in beats]
        steps = sorted(steps + [(rng.uniform(0, 600), "job") for _ in range(100)])
        return Trace.of([e for _, e in steps], times=[round(t * SECOND) for t, _ in steps])

    [beat] = [r for r in mine(Log.of([run(range(60))])).rules if r.pattern.name == "heartbeat"]
    assert beat.english == 'Once "ping" occurs, it recurs at least every 15 s.'
    for beats, healthy in (range(60), True), ({*range(60)} - {7, 8}, False), (range(50), False):
        trace = run(beats)
        assert holds(beat.formula, trace.states, times=trace.times) == healthy


def timed_log(seed):
    rng = random.Random(seed)
    words = (rng.choices("pqr", k=rng.randint(2, 5)) for _ in range(40))
    return Log.of(with_random_times(rng, Trace.of(word)) for word in words)


def tally(log, formula):
    activation = Pattern.of(formula).activation
    active = [t for t in log if holds(activation, t.states, times=t.times)]
    return len(active), sum(holds(formula, t.states, times=t.times) for t in active)


@pytest.mark.parametrize(
    "text",
    [
        "G(?a -> F[<=2s] ?b)",
        "G(?a -> O[1,2] ?b)",
        "G[<=2](?a -> G[<3s] !?b)",
        "G((?a & F[>0s] true) -> (!?b U[<=2] ?b))",
    ],
)
def test_bounded_instances_are_those_of_the_definition(text):
    log, pattern = timed_log(text), Pattern.of(parse_formula(text))
    tallies = {n: tally(log, pattern.instance(*n)) for n in permutations(log.propositions, 2)}
    expected = {names: (n, met) for names, (n, met) in tallies.items() if met and 4 * met >= n}
    found = mine(log, text, confidence=0.25, all=True).rules
    assert expected and {rule.names: rule.cases for rule in found} == expected


@pytest.mark.parametrize("confidence", [1, 0.5])
@pytest.mark.parametrize(
    ("text", "tighter"),
    [
        ("G(?a -> F[<=?t] ?b)", -1),
        ("G(?a -> O[<?t] ?b)", -1),
        ("G(?a -> (?a U[<=?t] ?b))", -1),
        ("G(?a -> G[<?t] !?b)", 1),
    ],
)
def test_a_hole_in_a_bound_gets_the_tightest_distance(text, tighter, confidence):
    rng = random.Random(0)
    log = Log.of(
        timed("a", rng.randint(1, 9), "a", rng.randint(2, 9), "b", 1, "c") for _ in range(12)
    )
    rules = mine(log, text, confidence=confidence, all=True).rules
    assert rules
    for rule in rules:
        assert tally(log, rule.formula) == rule.cases and rule.confidence >= confidence
        distance = int(rule.bindings["t"].removesuffix("s")) * SECOND + tighter * SECOND
        formula = parse_formula(text).with_bounds(
            lambda b, d=distance: b.filled("t", d, clock=True)
        )
        active, met = tally(
            log, fill(formula, dict(zip(rule.pattern.holes, rule.names, strict=True)))
        )
        assert met < confidence * active


def test_without_times_a_hole_counts_steps_and_a_clock_bound_is_an_error():
    log = Log.of([Trace.of("axxb"), Trace.of("ab")])
    assert formulas(mine(log, "G(a -> F[<=?t] b)")) == ["G(a -> F[<=3] b)"]
    with pytest.raises(InputError, match="no times"):
        mine(log, "G(?a -> F[<=1s] ?b)")


def test_a_deadline_is_not_hidden_by_the_rules_that_imply_its_order():
    log = Log.of([timed("a", 1, "b", 1, "c")] * 3)
    found = formulas(mine(log, "chain-response", "G(a -> F[<=2s] ?b)"))
    assert {"G(a -> F[<=2s] c)", "G(a -> F[<=2s] b)"} <= set(found)
