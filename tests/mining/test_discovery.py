"""Planted rules come first."""

import random
from dataclasses import replace

import pytest

from tests.mining.helpers import formulas, log_of, mine
from tests.oracles import holds
from tracelore.logic.reasoning import implies
from tracelore.mining.cuts import roundest
from tracelore.mining.grouping import groups
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.formula import TRUE

CHATTER = [f"noise{number}" for number in range(8)]


def chatter(rng, length):
    return rng.choices(CHATTER, [40, 20, 10, 5, 3, 1, 0.3, 0.05], k=length)


def scatter(rng, word, *events):
    """Insert the events in this order. A tuple stays in one piece."""
    places = sorted(rng.randint(0, len(word)) for _ in events)
    for place, event in reversed(list(zip(places, events, strict=True))):
        word.insert(place, event)


def flat(word):
    return [event for part in word for event in (part if isinstance(part, tuple) else [part])]


def planted_log(seed):
    rng = random.Random(seed)
    traces = []
    for _ in range(600):
        word = chatter(rng, rng.randint(5, 25))
        for events, share in [
            (["request", "request", "reply"], 0.5),
            (["reply"], 0.2),
            ([("fault", "reset")], 0.15),
            (["reset"], 0.2),
            (["login", "buy"], 0.4),
            (["buy", "login"], 0),
            (["login"], 0.3),
        ]:
            if rng.random() < share:
                scatter(rng, word, *events)
        traces.append(Trace.of(flat(word)))
    return Log.of(traces)


@pytest.mark.parametrize("seed", range(3))
def test_planted_rules_come_before_chatter(seed):
    result = mine(planted_log(seed))
    planted = {"G(request -> F reply)", "G(fault -> X reset)", "G(buy -> O login)"}
    assert set(formulas(result)[:3]) == planted
    assert not [rule.text for rule in result.rules if "noise" in rule.text]


def test_pure_chatter_has_no_significant_rule():
    rng = random.Random(0)
    result = mine(Log.of(Trace.of(chatter(rng, rng.randint(5, 25))) for _ in range(600)))
    assert all(rule.score < result.parts[0].significant_score for rule in result.rules)


def test_one_long_trace_is_scored_by_its_triggers():
    rng = random.Random(0)
    word = chatter(rng, 3000)
    scatter(rng, word, *[("fault", "reset")] * 40, *["reset"] * 20)
    assert formulas(mine(Log.of([Trace.of(flat(word))])))[0] == "G(fault -> X reset)"


def test_rules_that_differ_in_one_name_are_grouped():
    result = mine(log_of("a z", "b z", "c z", "z z x y"), "chain-response")
    assert sorted(len(group.rules) for group in groups(result.rules)) == [1, 3]


def reacting_log(react, states=False, traces=200):
    """Random steps, to which `react` may append a forced answer."""
    rng = random.Random(0)
    made = []
    for _ in range(traces):
        word = []
        while len(word) < 20:
            word.append(
                {n for n in "abcde" if rng.random() < 0.3} if states else rng.choice("abcde")
            )
            word += react(word, rng)
        made.append(Trace.of(word))
    return Log.of(made)


def test_the_strongest_guarantee_may_be_an_alternative():
    log = reacting_log(lambda word, rng: [rng.choice("bc")] if word[-1] == "a" else [])
    best = mine(log, "G(a -> ??g)").rules[0]
    assert (best.text, best.bindings) == ("G(a -> X(b | c))", {"g": "X(b | c)"})


def test_the_strongest_guarantee_may_be_a_bounded_response():
    def react(word, rng):
        return [*rng.choices("abcde", k=rng.randint(0, 2)), "z"] if word[-1] == "a" else []

    assert formulas(mine(reacting_log(react), "G(a -> ??g)"))[0] == "G(a -> X(z | X(z | X z)))"


def test_the_weakest_assumption_may_be_a_sequence():
    log = reacting_log(lambda word, rng: ["rollback"] if word[-2:] == ["a", "b"] else [])
    assert formulas(mine(log, "G(??a -> F rollback)"))[0] == "G((a & X b) -> F rollback)"


def test_both_sides_are_found_with_nothing_trivial():
    def react(word, rng):
        return [{"alarm"}] if {"a", "b"} <= word[-1] else []

    log = reacting_log(react, states=True, traces=60)
    result = mine(log, "G(??assume -> ??guarantee)", max_size=3)
    bindings = {"assume": "a & b", "guarantee": "X alarm"}
    assert bindings in [rule.bindings for rule in result.rules[:4]]
    for rule in result.rules:
        assert not implies(TRUE, rule.formula)
        assert any(holds(rule.activation, trace.states) for trace in log)
        assert all(holds(rule.formula, trace.states) for trace in log.select(range(10)))


def test_all_lists_weaker_guarantees_too_but_no_tautology():
    found = formulas(mine(log_of("a b", "c a b"), "G(a -> ??g)", all=True, max_size=2, within=1))
    assert {"G(a -> X b)", "G(a -> F b)"} <= set(found)
    assert "G(a -> F a)" not in found


@pytest.mark.parametrize(
    ("low", "high", "value"),
    [
        (29.7, 30.4, 30),
        (30, 31, 30),
        (29, 30, 29),
        (-0.3, 2, 0),
        (0.231, 0.26, 0.25),
        (-31, -29, -30),
    ],
)
def test_a_threshold_is_the_roundest_number_that_fits(low, high, value):
    assert roundest(low, high) == value


def labelled_log(seed):
    rng = random.Random(seed)
    traces = []
    for number in range(400):
        word, fault = chatter(rng, 10), number % 8
        scatter(
            rng, word, *{0: ["open"], 1: ["close", "open", "close"]}.get(fault, ["open", "close"])
        )
        if fault == 2:
            scatter(rng, word, "crash")
        traces.append(Trace.of(word, Label.NEGATIVE if fault < 3 else Label.POSITIVE))
    return Log.of(traces)


def test_a_few_rules_separate_the_groups_on_traces_never_seen():
    result = mine(labelled_log(0))
    [separation] = result.separations
    assert len(result.rules) <= 3
    assert separation.held_out == (75, 0, 0, 125)
    for trace in labelled_log(1).select(range(80)):
        passes = all(holds(rule.formula, trace.states) for rule in result.rules)
        assert passes == (trace.label is Label.POSITIVE)


def test_held_out_figures_do_not_flatter_random_labels():
    rng = random.Random(0)
    labels = Label.POSITIVE, Label.NEGATIVE
    log = Log.of(Trace.of(rng.choices("abcdefghijkl", k=8), labels[n % 2]) for n in range(200))
    [separation] = mine(log).separations
    assert separation.held_out.precision < 0.7 < separation.fitted.precision


def test_a_frequent_response_still_shows_when_it_never_fails():
    rng = random.Random(0)
    words = ["".join(rng.choices("abcdefgh", k=40)) for _ in range(100)]
    log = Log.of(
        Trace.of(w + "b" * (w.rfind("a") > w.rfind("b")) + "c" * (n % 2))
        for n, w in enumerate(words)
    )
    assert formulas(mine(log))[0] == "G(a -> F b)"


def test_each_class_gets_its_own_rules():
    words = {"early": "a b c", "late": "b a c", "short": "a b"}
    traces = [replace(Trace.of(word.split()), class_name=name) for name, word in words.items()]
    result = mine(Log.of(traces * 12))
    assert [each.class_name for each in result.separations] == list(words)
    for trace in traces:
        failed = {r.class_name for r in result.rules if not holds(r.formula, trace.states)}
        assert set(words) - failed == {trace.class_name}
