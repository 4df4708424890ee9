from collections import Counter
from itertools import combinations, product
from random import Random

import pytest

from tests.oracles import holds, random_formula, random_trace
from tracelore.deadline import Deadline
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import OutOfTime, TooManyStates
from tracelore.logic.reasoning import equivalent, implies, language_key, witness
from tracelore.logic.sampling import Sampler
from tracelore_grammar.formula import Formula, Op, conjunction, prop
from tracelore_grammar.parser import parse_formula as parse

STATES = [frozenset(s) for s in ("", "p", "q", "pq")]
EVENTS = STATES[:3]


def words(letters, longest):
    return [word for n in range(1, longest + 1) for word in product(letters, repeat=n)]


def formulas(seed, count, names="pq", largest=9):
    rng = Random(seed)
    return [random_formula(rng, names, rng.randint(1, largest)) for _ in range(count)]


def test_the_dfa_agrees_with_the_definition():
    rng = Random(1)
    for formula in formulas(1, 400, "pqr", 16):
        dfa = to_dfa(formula)
        for length in (1, 1, 2, 2, 3, 4, 5, 8):
            states = random_trace(rng, "pqr", length).states
            assert dfa.accepts(states) == holds(formula, states), (formula, states)


@pytest.mark.parametrize("one_event", [False, True])
def test_no_two_states_accept_the_same_endings(one_event):
    letters = EVENTS if one_event else STATES
    for formula in formulas(2, 200):
        dfa = to_dfa(formula, one_event=one_event)
        for first, second in combinations(range(len(dfa)), 2):
            pairs = [(first, second)]
            for a, b in pairs:
                pairs += {(dfa.step(a, x), dfa.step(b, x)) for x in letters} - set(pairs)
            assert any(dfa.accepting[a] != dfa.accepting[b] for a, b in pairs), formula


@pytest.mark.parametrize("one_event", [False, True])
def test_a_witness_is_a_shortest_model(one_event):
    letters = EVENTS if one_event else STATES
    for a, b in zip(formulas(3, 150), formulas(4, 150), strict=True):
        found = witness([a, b], one_event=one_event)
        if found:
            assert holds(a & b, found.states) and set(found.states) <= set(letters)
        shorter = words(letters, min(3, len(found) - 1) if found else 3)
        assert not any(holds(a & b, word) for word in shorter), (a, b)


@pytest.mark.parametrize("one_event", [False, True])
def test_keys_are_equal_exactly_for_equivalent_formulas(one_event):
    groups = {}
    for formula in formulas(5, 500, "pqr", 6):
        groups.setdefault(language_key(formula, one_event=one_event), []).append(formula)
    for first, *rest in groups.values():
        assert all(equivalent(first, other, one_event=one_event) for other in rest)
    for a, b in combinations(list(groups.values())[:70], 2):
        assert not equivalent(a[0], b[0], one_event=one_event)


def test_rules_imply_together_what_none_does_alone():
    rules, goal = [parse("G(a -> F b)"), parse("G(b -> F c)")], parse("G(a -> F c)")
    assert implies(rules, goal) and implies(rules, goal, one_event=True)
    assert not any(implies(rule, goal) for rule in rules)


def test_one_event_a_step_and_a_closed_alphabet():
    strict, loose = parse("G(a -> X F b)"), parse("G(a -> F b)")
    assert equivalent(strict, loose, one_event=True) and not equivalent(strict, loose)
    assert witness(parse("!a & !b"), one_event=True, events=["a", "b"]) is None
    assert str(witness(parse("!a & !b"), one_event=True, events=["a", "b", "c"])) == "c"


@pytest.mark.parametrize(
    ("text", "states"),
    [
        ("G(p -> F q)", 2),
        ("G p", 2),
        ("true", 1),
        ("X p", 4),
        (" U ".join(f"p{i}" for i in range(25)), 26),
        (" & ".join(f"G(a{i} -> b{i})" for i in range(40)), 2),
        ("G(ship -> O pay)", 3),
        ("G(a -> F[<=1000] b)", 1002),
        ("G(a -> G[<=1000] !b)", 1002),
        ("G(a -> O[<=100] b)", 102),
        ("G(a -> " + "(b | X " * 40 + "b" + ")" * 41, 42),
        ("G(a -> " + "(!b & N " * 40 + "!b" + ")" * 41, 42),
    ],
    ids=lambda value: str(value)[:20],
)
def test_sizes(text, states):
    assert len(to_dfa(parse(text))) == states


def test_a_large_automaton_is_refused():
    many = conjunction(Formula(Op.EVENTUALLY, prop(f"p{i}")) for i in range(30))
    with pytest.raises(TooManyStates, match="limit of 100 states"):
        to_dfa(many, max_states=100)
    with pytest.raises(OutOfTime):
        witness(many, deadline=Deadline(0))


@pytest.mark.parametrize("one_event", [False, True])
def test_the_sampler_counts_every_model(one_event):
    letters = STATES[1:3] if one_event else STATES
    for formula in formulas(6, 40):
        models = [word for word in product(letters, repeat=3) if holds(formula, word)]
        sampler = Sampler(formula, "pq", one_event=one_event)
        assert sampler.count(3) == len(models)
        assert not models or sampler.sample(3, Random(0)).states in models


@pytest.mark.parametrize("one_event", [False, True])
def test_samples_are_uniform(one_event):
    sampler, rng = Sampler(parse("G(p -> F q)"), "r", one_event=one_event), Random(7)
    models = sampler.count(2)
    drawn = Counter(sampler.sample(2, rng).states for _ in range(200 * models))
    assert len(drawn) == models
    assert all(140 < times < 260 for times in drawn.values())
