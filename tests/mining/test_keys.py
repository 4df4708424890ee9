"""Rules for each identifier, and about who does what."""

import random

import pytest

import tracelore
from benchmarks.stories import write_log
from tests.mining.helpers import formulas, log_of, mine
from tracelore.model.log import Log, Trace


def interleaved(seed, stories=60):
    """Descriptors are opened, read and closed, among ticks that belong to none."""
    rng = random.Random(seed)
    steps = [(rng.uniform(0, stories), "tick", "") for _ in range(stories)]
    for fd in range(stories):
        events = ["open", *["read"] * rng.randint(0, 3), "close"]
        steps += [(fd + n + rng.random(), event, str(fd)) for n, event in enumerate(events)]
    _, events, fds = zip(*sorted(steps), strict=True)
    return Log.of([Trace.of([*events, "halt"], attributes={"fd": [*fds, ""]})])


def test_rules_under_a_key_are_counted_as_check_counts_them():
    log = interleaved(0)
    patterns = "response", "chain-response", "G(?a -> X halt)"
    result = mine(log, *patterns, per="fd", confidence=0.2, all=True)
    assert {"G(open -> F close)", "G(close -> X halt)", "G(open -> X read)"} <= set(
        formulas(result)
    )
    assert not any("tick" in rule.names for rule in result.rules)
    for rule, checked in zip(result.rules, tracelore.check(log, result).specs, strict=True):
        assert (rule.per, rule.cases, rule.events) == (("fd",), checked.cases, checked.events)
        assert rule.english.startswith("For each fd, ")
        if example := rule.counterexample:
            assert (example.key, example.step) in [(f.key, f.step) for f in checked.violations]


def staffed(seed, cases=300):
    """Whoever submits also files, and never approves. Only the cashier pays."""
    rng, people = random.Random(seed), [f"user{n}" for n in range(8)]
    traces = []
    for _ in range(cases):
        author, approver = rng.sample(people, 2)
        who = [author, rng.choice(people), approver, "cashier", author]
        traces.append(
            Trace.of(["submit", "scan", "approve", "pay", "file"], attributes={"user": who})
        )
    return Log.of(traces)


def test_the_same_person_and_four_eyes_are_found_and_enforced(tmp_path):
    result = mine(staffed(0))
    found = {rule.pattern.name: set(rule.names) for rule in result.rules if rule.per == ("user",)}
    assert found.keys() == {"same-person", "four-eyes"} and len(result.parts[-1].rules) == 3
    assert found["same-person"] == {"submit", "file"}
    assert "G(submit -> G !approve)" in formulas(result)
    tracelore.save(result, rules := tmp_path / "rules.lore")
    assert tracelore.check(staffed(1), rules)
    for who in (["a", "b", "a", "c", "a"], ["a", "b", "b", "c", "d"]):
        events = ["submit", "scan", "approve", "pay", "file"]
        cases = [*staffed(2, 9), Trace.of(events, attributes={"user": who}), *staffed(3, 9)]
        assert tracelore.check(Log.of(cases), rules).failing.tolist() == [9]


def test_a_rule_that_never_fails_is_not_hidden_by_ones_that_do():
    log = log_of(*["a b c"] * 95, *["a c"] * 5, *["x"] * 50)
    assert "G(a -> F c)" in formulas(mine(log, "response", confidence=0.9))


def test_with_no_flags_a_raw_log_gives_rules_for_each_kind_of_story(tmp_path):
    old, new, rules = (tmp_path / name for name in ("old.log", "new.log", "rules.lore"))
    write_log(old, 0, 120)
    leaked = write_log(new, 1, 120, leaks=3)
    result = tracelore.mine(old)
    assert {rule.per for rule in result.rules if rule.pattern.name != "heartbeat"} == {
        ("session",),
        ("lease",),
    }
    with pytest.warns(match="give per="):
        tracelore.mine(old, pattern="response")
    tracelore.save(result, rules)
    failures = [f for each in tracelore.check(new, rules).specs for f in each.violations]
    assert {value for failure in failures for value in failure.key.values()} == leaked


def test_a_stream_has_no_rule_about_its_ends_or_about_one_late_event(tmp_path):
    rng = random.Random(0)
    lines = [
        rng.choice(["probe refused", "cache swept", "disk read\nINFO disk done"])
        for _ in range(400)
    ]
    (path := tmp_path / "a.log").write_text("".join(f"INFO {line}\n" for line in [*lines, "login"]))
    found = formulas(tracelore.mine(path))
    assert "G(disk_read -> X disk_done)" in found and not any("login" in text for text in found)


def test_a_log_with_no_rule_still_saves_its_events(tmp_path):
    for day, status in (("monday", "good"), ("tuesday", "corrupt")):
        (tmp_path / f"{day}.log").write_text(f"INFO started\nINFO status is {status}\n")
    tracelore.save(tracelore.mine(tmp_path / "monday.log"), rules := tmp_path / "rules.lore")
    assert tracelore.check(tmp_path / "monday.log", rules)
    assert not tracelore.check(tmp_path / "tuesday.log", rules)


def test_an_unknown_key_is_an_error():
    with pytest.raises(tracelore.InputError, match='did you mean "fd"'):
        mine(interleaved(0), per="fdd")
