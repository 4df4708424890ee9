"""The fast search against naive evaluation."""

import random

import numpy as np
import pytest

from tests.mining.helpers import (
    formulas,
    log_of,
    mine,
    naive_instances,
    random_log,
    random_pattern,
)
from tests.oracles import holds
from tracelore.deadline import Deadline
from tracelore.logic.checking import check
from tracelore.logic.english import english
from tracelore.logic.patterns.catalogue import family
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining import instances
from tracelore.mining.counts import counting, measures, packing
from tracelore.mining.miner import Miner
from tracelore.mining.options import MineOptions
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError


@pytest.fixture(autouse=True)
def tiny_pieces(monkeypatch):
    """So that small logs still span several blocks and chunks."""
    monkeypatch.setattr(packing, "FIRST_BLOCK_WORDS", 1)
    monkeypatch.setattr(measures, "CHUNK_WORDS", 2000)
    monkeypatch.setattr(instances, "CHUNK_ROWS", 30)
    monkeypatch.setattr(measures, "SPARSE_SAVING", 1)
    monkeypatch.setattr(measures, "SPARSE_SLOWDOWN", 1)


def tallies(result):
    return {rule.names: tuple(rule.cases) for rule in result.rules}


@pytest.mark.parametrize("seed", range(80))
def test_instances_are_those_of_the_definition(seed):
    rng = random.Random(seed)
    log, formula = random_log(rng), random_pattern(rng)
    if formula.propositions() and not formula.children:
        formula = ~formula
    demands = {
        "confidence": rng.choice([1, 1, 0.9, 0.6, 0]),
        "support": rng.choice([None, None, 0, 0.3]),
        "vacuous": rng.random() < 0.3,
    }
    result = mine(log, str(formula), all=True, **demands)
    assert tallies(result) == naive_instances(log, Pattern.of(formula), **demands)
    for rule in result.rules:
        assert parse_formula(rule.text) is rule.formula
        assert (rule.counterexample is None) == (rule.cases.broken == 0)
        if rule.counterexample:
            assert not holds(rule.formula, log[rule.counterexample.trace].states)


@pytest.mark.parametrize(
    "text",
    [
        "G(?a -> X(!?a U ?b))",
        "?a U G ?b",
        "G(?a -> N ?b)",
        "F(?a & X(?b R ?a))",
        "!?a W ?b",
        "G(?b -> Y(!?b S ?a))",
        "F(?a & H(?a | X ?b))",
    ],
)
def test_traces_may_end_anywhere_in_a_word_or_span_several(text):
    log = random_log(random.Random(text), lengths=(31, 32, 62, 63, 64, 65, 127, 128, 200))
    expected = naive_instances(log, Pattern.of(parse_formula(text)), confidence=0, support=0)
    assert tallies(mine(log, text, all=True, confidence=0, support=0)) == expected


def test_an_until_is_carried_through_many_words():
    log = log_of(
        "go " + "wait " * 1000 + "done", "go " + "wait " * 500 + "go " + "wait " * 70 + "done"
    )
    assert formulas(mine(log, "G(go -> X(?a U done))", all=True)) == []
    assert formulas(mine(log.select([0]), "G(go -> X(?a U done))")) == ["G(go -> X(wait U done))"]


@pytest.mark.parametrize("one_event", [True, False])
def test_the_declare_catalogue_matches_the_definition(one_event):
    log = random_log(random.Random(1), traces=6, one_event=one_event)
    result = mine(log, "declare", all=True, confidence=0.5)
    for pattern in family("declare"):
        found = {r.names: tuple(r.cases) for r in result.rules if r.pattern.name == pattern.name}
        assert found == naive_instances(log, pattern, confidence=0.5), pattern.name


@pytest.mark.parametrize(
    "name", ["response", "chain-response", "precedence", "alternate-precedence"]
)
def test_triggers_are_counted_and_the_first_failing_one_is_named(name):
    log = random_log(random.Random(name), lengths=(3, 9, 70))
    for rule in mine(log, name, all=True, confidence=0, support=0).rules:
        trigger, guarantee = map(rule.fill, rule.pattern.obligation)
        met = [
            {
                s + 1: holds(guarantee, t.states, s)
                for s in range(len(t))
                if holds(trigger, t.states, s)
            }
            for t in log
        ]
        assert rule.events == (sum(map(len, met)), sum(sum(each.values()) for each in met))
        if example := rule.counterexample:
            assert example.step == min(step for step, ok in met[example.trace].items() if not ok)


@pytest.mark.parametrize(
    ("text", "activated"),
    [
        ("G(a -> F z)", 3),
        ("G(!a | F z)", 3),
        ("a -> F z", 1),
        ("!a | F z", 1),
        ("!a W z", 3),
        ("F a -> F z", 3),
        ("G !a", 4),
        ("!a U z", 4),
    ],
)
def test_what_activates_a_formula(text, activated):
    log = log_of("a z", "b a z", "z a z", "z")
    [rule] = mine(log, text, confidence=0).rules
    assert rule.cases.triggered == activated


@pytest.mark.parametrize("seed", range(3))
def test_mine_and_check_name_the_same_step_in_the_same_english(seed):
    log = random_log(random.Random(seed), one_event=True)
    broken = [r for r in mine(log, "declare", all=True, confidence=0.5).rules if r.cases.broken]
    checked = check(log, [rule.formula for rule in broken])
    for rule, result in zip(broken, checked.specs, strict=True):
        assert (rule.counterexample.trace, rule.counterexample.step) in result.violations.pairs()
        assert rule.english == english(rule.formula, events=checked.events)


def test_a_threshold_that_is_met_exactly_is_met():
    log = log_of(*["a b"] * 7, *["a"] * 93)
    assert formulas(mine(log, "G(a -> F ?b)", confidence=0.07, support=0.07, all=True)) == [
        "G(a -> F a)",
        "G(a -> F b)",
    ]


def summary(result):
    return [(r.text, r.cases, r.events, r.score) for r in result.rules], result.implied


@pytest.mark.parametrize("seed", range(4))
def test_a_changed_log_gives_what_a_fresh_miner_does(seed):
    rng = random.Random(seed)
    options = MineOptions(
        pattern=("response", "precedence", "G(?a -> X(!?b U ?c))"), confidence=rng.choice([1, 0.8])
    )
    traces = list(random_log(rng, lengths=(2, 4, 6, 70), traces=20, one_event=True))
    miner = Miner(Log.of(traces), options)
    for edit in range(16):
        if rng.random() < 0.5:
            miner.remove([traces.pop(rng.randrange(len(traces)))])
        else:
            traces.append(Trace.of(rng.choices(["p", "q", "r", f"new{edit // 8}"], k=3)))
            miner.add(traces[-1:]) if edit % 2 else miner.update(Log.of(traces))
        result = miner.mine()
        assert summary(result) == summary(Miner(Log.of(traces), options).mine())
        for rule in filter(lambda rule: rule.cases.broken, result.rules):
            assert not holds(rule.formula, result.log[rule.counterexample.trace].states)


def test_only_the_added_trace_is_counted(monkeypatch):
    rng = random.Random(0)
    log = Log.of(Trace.of(["open", *rng.choices("abc", k=9), "close"]) for _ in range(2000))
    miner = Miner(log, MineOptions(pattern=("response",)))
    before = formulas(miner.mine())
    counted, count = [], measures.count
    monkeypatch.setattr(
        counting.measures,
        "count",
        lambda block, *rest: (
            counted.append(int(np.bitwise_count(block.layout.first).sum())) or count(block, *rest)
        ),
    )
    miner.add([Trace.of(["open", "a", "b", "c", "close"])])
    assert formulas(miner.mine()) == before
    assert set(counted) == {1}


def test_removing_an_absent_trace_is_an_error_that_changes_nothing():
    miner = Miner(log_of("a b", "a c"))
    with pytest.raises(InputError, match="no such trace"):
        miner.remove([Trace.of("ab"), Trace.of("ab")])
    assert len(miner.log) == 2


def test_negative_and_unlabelled_traces_teach_nothing():
    traces = [Trace.of("ab"), Trace.of("a", Label.NEGATIVE), Trace.of("ba", Label.UNLABELLED)]
    result = mine(Log.of(traces), "response")
    assert (result.traces, formulas(result)) == (1, ["G(a -> F b)"])


def test_a_passed_deadline_gives_an_incomplete_result_and_spoils_nothing():
    miner = Miner(log_of("a b", "c a b"), MineOptions(pattern=("chain-response",)))
    assert not miner.mine(Deadline(0)).complete
    assert sorted(formulas(miner.mine())) == ["G(a -> X b)", "G(c -> X a)"]


def test_holes_can_be_limited_to_names_and_globs():
    log = log_of("send_a send_b pay ship")
    result = mine(log, "response", hole=("a=send*", "?b=pay, ship"), all=True)
    assert {r.names for r in result.rules} == {
        (a, b) for a in ("send_a", "send_b") for b in ("pay", "ship")
    }
    with pytest.raises(InputError, match='did you mean "ship"'):
        mine(log, "response", hole=("b=shp",))
    with pytest.raises(InputError, match="the holes are: a, b"):
        mine(log, "response", hole=("x=pay",))


def test_a_hopeless_pattern_is_refused(monkeypatch):
    monkeypatch.setattr(instances, "MAX_CANDIDATES", 100)
    with pytest.raises(InputError, match="limit a hole"):
        mine(log_of("a b c d e f g"), "F ?a | F ?b | F ?c")
