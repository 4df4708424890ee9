import random

import pytest

from tests.mining.helpers import formulas, log_of, mine, random_log
from tracelore.logic.reasoning import implies
from tracelore.model.log import Log, Trace


def test_a_chain_of_responses_is_reduced_to_its_links():
    result = mine(log_of("a b c d e f", "a x b c x d e f"), "response", hole=("a=?", "b=[b-f]"))
    links = {f"G({a} -> F {b})" for a, b in ["ab", "bc", "cd", "de", "ef", "xd"]}
    assert (set(formulas(result)), result.implied) == (links, 12)


def test_equivalent_rules_are_merged():
    [rule] = mine(log_of("a b", "b a", "c"), "co-existence").rules
    assert (rule.text, [other.text for other in rule.equivalents]) == (
        "F a <-> F b",
        ["F b <-> F a"],
    )


def test_one_event_a_step_is_assumed_only_where_the_log_has_it():
    patterns = "G(a -> X ?b)", "G(a -> X !?b)"
    assert formulas(mine(log_of("a b c"), *patterns)) == ["G(a -> X b)"]
    states = Log.of([Trace.of(["a", "b", "c", ["b", "c"]])])
    assert "G(a -> X !c)" in formulas(mine(states, *patterns))


def test_a_rare_trigger_is_not_hidden_by_its_rarity():
    log = log_of(*["start stop"] * 95, *["start fault reset stop"] * 5)
    found = formulas(mine(log, "absence", "chain-response", confidence=0.9))
    assert {"G !reset", "G(fault -> X reset)"} <= set(found)


@pytest.mark.parametrize("seed", range(6))
def test_the_listed_rules_imply_the_hidden_ones_and_not_each_other(seed):
    rng = random.Random(seed)
    one_event = seed > 1
    log = random_log(rng, traces=3, one_event=one_event)
    patterns = ["declare"] if one_event else ["response", "precedence", "G(?a -> (?b U ?c))"]
    result, everything = mine(log, *patterns), mine(log, *patterns, all=True)
    listed = [rule.formula for rule in result.rules]
    assert len(listed) + result.implied == len(everything.rules)
    for rule in everything.rules:
        assert implies(listed, rule.formula, one_event=one_event), rule.text
    for place, formula in enumerate(listed):
        for other in listed[:place] + listed[place + 1 :]:
            assert not implies(other, formula, one_event=one_event), (other, formula)
