"""Saved rules on new data, cases that the log's edge cuts, and the most unusual traces."""

import random
from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest

import tracelore
from tests.mining.helpers import formulas, log_of, mine
from tracelore.logic.compliance import Tally
from tracelore.logic.tolerance import SIGNIFICANCE, tolerates
from tracelore.mining.gate import gates
from tracelore.model.log import Log, Trace


@pytest.mark.parametrize(("tried", "share"), [(1, 0.0005), (10, 0.1), (60, 0.03), (50, 0.5)])
def test_a_tolerance_is_a_binomial_test(tried, share):
    p = Fraction(share)
    terms = [comb(tried, k) * p**k * (1 - p) ** (tried - k) for k in range(tried + 1)]
    for broken in range(tried + 1):
        expected = sum(terms[broken:]) >= SIGNIFICANCE
        assert tolerates(share, Tally(tried, tried - broken)) == expected


def orders(seed, count=400, unpaid=0.03):
    rng = random.Random(seed)
    return log_of(
        *(
            f"order {'look ' * rng.randint(0, 3)}{'pay ' * (rng.random() > unpaid)}ship"
            for _ in range(count)
        )
    )


def test_a_rule_with_exceptions_fails_only_when_new_data_is_significantly_worse(tmp_path):
    rules = tmp_path / "rules.lore"
    tracelore.save(mine(orders(0)), rules)
    assert "tolerance=" in rules.read_text()
    own = tracelore.check(orders(0), rules)
    assert own and any(len(each.tolerated) for each in own.specs)
    assert tracelore.check(orders(1, unpaid=0.05), rules)
    assert not tracelore.check(orders(2, unpaid=0.25), rules)
    assert not tracelore.check(log_of("order pay ship ship"), rules)


def test_a_rule_whose_rate_drifts_is_left_out():
    log = Log.of([*orders(0, 800, unpaid=0), *orders(1, 200, unpaid=0.3)])
    [gate] = gates(mine(log))
    assert gate.drifts and gate.left_out
    assert not any(tolerance for _, tolerance in gate.enforced)


def wanderings(seed, count):
    """Each of many optional steps is out of place now and then, so many rules only seem exact."""
    rng = random.Random(seed)
    words = []
    for _ in range(count):
        word = [f"s{n:02}" for n in range(12) if rng.random() < 0.5]
        if word and rng.random() < 0.1:
            word.insert(rng.randrange(len(word)), word.pop())
        words.append(f"open {' '.join(word)} close")
    return log_of(*words)


@pytest.mark.parametrize("confidence", [None, 1])
def test_fragile_rules_are_left_out_and_the_promise_holds(tmp_path, confidence):
    result, new = mine(wanderings(0, 300), confidence=confidence), wanderings(1, 2000)
    [gate] = gates(result)
    tracelore.save(result, tmp_path / "rules.lore")
    alarms = len(tracelore.check(new, tmp_path / "rules.lore").failing) / len(new)
    flawless = [rule.spec for rule in result.rules if not rule.cases.broken]
    assert (
        alarms <= gate.false_alarms <= 0.02 < len(tracelore.check(new, flawless).failing) / len(new)
    )
    assert not tracelore.check(log_of("open s01"), tmp_path / "rules.lore")


def test_the_command_says_what_to_expect(in_process, tmp_path):
    for name, count in (("many.txt", 400), ("few.txt", 20)):
        (tmp_path / name).write_text("".join(f"{trace}\n" for trace in orders(0, count)))
    assert "expect false alarms on up to" in in_process("mine", "many.txt", "-o", "a.lore")[1]
    assert "too few traces (20)" in in_process("mine", "few.txt", "-o", "b.lore")[1]


def test_cut_cases_are_pending_and_count_against_no_rule(tmp_path):
    rng = random.Random(0)
    rows = []
    for case in range(200):
        events = ["open", *["read"] * rng.randint(1, 3), "close", "log"]
        events = events if case != 100 else events[:-2]
        rows += [(case + 7 * step + rng.random(), case, e) for step, e in enumerate(events)]
    kept = [f"{case},{event},{time:.3f}\n" for time, case, event in sorted(rows) if 30 < time < 200]
    (path := tmp_path / "cut.csv").write_text("case,event,time\n" + "".join(kept))
    log = tracelore.load(path)
    [rule] = mine(log, "G(read -> F close)", window=True, confidence=0.9).rules
    assert (rule.cases.broken, rule.counterexample.title) == (1, "100") and rule.pending > 10
    assert not mine(log, "G(read -> F close)", confidence=0.95).rules
    result = mine(log)
    assert "open" in formulas(result)
    for rule, checked in zip(
        result.rules, tracelore.check(log, [r.spec for r in result.rules]).specs, strict=True
    ):
        assert (rule.cases, rule.pending) == (checked.cases, len(checked.pending)), rule.text


def test_the_most_unusual_traces_come_with_their_reasons():
    odd = {"skipped": "order look ship", "rare": "order pay alarm ship"}
    traces = [replace(Trace.of(word.split()), name=name) for name, word in odd.items()]
    unusual = mine(Log.of([*orders(0, unpaid=0), *traces])).unusual
    reasons = {each.title: each.reasons[0].cause for each in unusual}
    assert reasons.keys() == odd.keys()
    assert reasons["rare"] == "alarm" and "pay" in reasons["skipped"].propositions
