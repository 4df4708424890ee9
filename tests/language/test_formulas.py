import random

import pytest

from tests.language.samples import AWKWARD_NAMES
from tests.oracles import random_formula
from tracelore_grammar.formula import Formula, Op, conjunction, prop
from tracelore_grammar.names import normalize
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("a | b & c", "a | (b & c)"),
        ("a U b U c", "a U (b U c)"),
        ("a U b & c R d", "(a U b) & (c R d)"),
        ("!a U X b", "!a U X b"),
        ("a -> b -> c", "a -> (b -> c)"),
        ("a->b <-> c | d", "(a -> b) <-> (c | d)"),
        ("GF p", "G F p"),
        ("WX p W XF(q)", "N p W X F q"),
        ("[]<>~p && X[!] q || ¬r", "(G F !p & X q) | !r"),
        ("a ∧ b ∨ c → d ↔ last", "(((a & b) | c) -> d) <-> last"),
        ("pick-up->on(a,b)", "pick-up -> on(a, b)"),
        ('"F" U “Send Fine”', '"F" U "Send Fine"'),
        ("G(?a -> F ??b)", "G(?a -> F ??b)"),
        ("Go & Fan", "Go & Fan"),
        ("cafe\u0301", "café"),
    ],
)
def test_formulas_are_read_as_the_reference_says(written, meant):
    assert str(parse_formula(written)) == meant


def test_a_printed_formula_parses_back_whatever_its_names():
    rng = random.Random(1)
    scrambled = ["".join(rng.choices('ab-1("),. \\FU?é', k=rng.randint(1, 7))) for _ in range(300)]
    names = [normalize(name) for name in AWKWARD_NAMES + scrambled]
    for name in names:
        for leaf in (prop(name), Formula(Op.PROP_HOLE, name=name)):
            assert parse_formula(str(leaf)) is leaf
    for _ in range(500):
        formula = random_formula(rng, names, rng.randint(1, 15))
        assert parse_formula(str(formula)) is formula


def test_deep_formulas_work_up_to_the_limit():
    long = conjunction(prop(f"p{i}") for i in range(5000))
    assert parse_formula(str(long)) is long
    assert parse_formula("(" * 5000 + "a" + ")" * 5000) is prop("a")
    with pytest.raises(InputError, match="more than 10,000 operators deep"):
        parse_formula("X" * 10_001 + " a")


@pytest.mark.parametrize(
    ("written", "error"),
    [
        ("", "formula:1:1: expected a formula; write it like this"),
        ("G(a -> F b", 'formula:1:2: this "(" is never closed'),
        ("a and b", 'formula:1:3: "and" is not an operator; write &'),
        ("on (a)", "formula:1:4: no space may come before the arguments"),
        ("G(F -> a)", 'F is an operator with no formula; as a name, write "F"'),
        ("F 22", 'as a name, write "22"'),
        ("at(?x)", "?x is a variable"),
        ('"\\ud800"', "bad escape"),
    ],
)
def test_errors_give_place_cause_and_remedy(written, error):
    with pytest.raises(InputError) as raised:
        parse_formula(written)
    assert error in str(raised.value)
