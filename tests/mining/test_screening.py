"""Passing over pairs of events changes no rule."""

from random import Random

import pytest

import tracelore
from tracelore.mining import screening
from tracelore.model.log import Log, Trace


def stories(rng, kinds, traces, *, states=False):
    """Each trace is of one of three services, whose events are mostly opened and then closed."""
    for number in range(traces):
        service, steps = number % 3, []
        for kind in rng.choices(range(kinds), [1 / (1 + k) for k in range(kinds)], k=3):
            steps += [f"open{service}_{kind}", f"close{service}_{kind}"][
                : 1 + (rng.random() < 0.97)
            ]
        if states:
            steps = [[step, *["busy"] * (rng.random() < 0.3)] for step in steps]
        start = 10**9 * number
        yield Trace.of(steps, times=sorted(start + rng.randrange(10**10) for _ in steps))


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"window": True, "confidence": 0.8},
        {"all": True, "vacuous": True},
        {"pattern": ["alternate-precedence", "not-response", "succession"], "confidence": 0.6},
    ],
    ids=str,
)
@pytest.mark.parametrize("states", [False, True])
def test_screened_pairs_give_the_rules_that_counting_them_all_gives(options, states, monkeypatch):
    log = Log.of(stories(Random(len(options)), 4, 300, states=states))
    counted = tracelore.to_json(tracelore.mine(log, **options))["rules"]
    monkeypatch.setattr(screening, "LEAST_SCREENED", 0)
    assert tracelore.to_json(tracelore.mine(log, **options))["rules"] == counted != []


@pytest.mark.parametrize("options", [{}, {"all": True, "confidence": 0.6}], ids=str)
@pytest.mark.parametrize("states", [False, True])
@pytest.mark.parametrize("traces", [1, 5])
def test_the_gaps_of_long_traces_refute_only_what_fails(options, states, traces, monkeypatch):
    rng = Random(traces)
    joined = (
        [s for t in stories(rng, 5, 60, states=states) for s in t.states] for _ in range(traces)
    )
    log = Log.of(map(Trace.of, joined))
    counted = tracelore.to_json(tracelore.mine(log, **options))["rules"]
    monkeypatch.setattr(screening, "LEAST_SCREENED", 0)
    assert tracelore.to_json(tracelore.mine(log, **options))["rules"] == counted != []


def test_rare_events_get_their_rules_among_hundreds():
    traces = [[f"ask{n % 400}", f"reply{n % 400}", f"noise{n % 7}"] for n in range(4000)]
    result = tracelore.mine(traces)
    paired = {frozenset(rule.names) for rule in result.rules}
    assert {frozenset([f"ask{n}", f"reply{n}"]) for n in range(400)} <= paired
    assert result.passed_over and not result.notes


def test_too_many_pairs_are_cut_to_the_commonest_events_with_a_note(monkeypatch):
    monkeypatch.setattr(screening, "LEAST_SCREENED", 0)
    monkeypatch.setattr(screening, "MOST_COUNTED", 36)
    traces = [[f"e{n}"] for n in range(12) for _ in range(20 - n)]
    result = tracelore.mine(traces, all=True)
    assert "among the 6 commonest events" in result.notes[0].message
    named = {name for rule in result.rules if len(rule.names) == 2 for name in rule.names}
    assert named == {f"e{n}" for n in range(6)}


def test_of_too_many_rules_the_strongest_are_kept_with_a_note(monkeypatch):
    log = Log.of(stories(Random(1), 4, 600))
    best = tracelore.mine(log, deadlines=False).rules[0]
    monkeypatch.setattr(screening, "LEAST_SCREENED", 0)
    monkeypatch.setattr(screening, "MOST_KEPT", 5)
    result = tracelore.mine(log, deadlines=False)
    assert result.rules[0].score == best.score
    assert "only the 5 strongest" in result.notes[0].message
