import random

import pytest

from tests.language.samples import AWKWARD_NAMES
from tests.oracles import EVERY_OPERATOR, random_formula
from tracelore_grammar.durations import read_duration, say_duration, write_duration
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
        ("G(ship -> O pay & !Y(a) S b T H c)", "G(ship -> (O pay & (!Y a S (b T H c))))"),
        ("H S b", '"H" S b'),
        ("H S & Z", 'H "S" & "Z"'),
        ("H S T", '"H" S "T"'),
        ("H S T b", 'H "S" T b'),
        ("G(ON -> F H) | O U GO", 'G(ON -> F "H") | ("O" U GO)'),
        ("O(p) & O(p, q) & H(2) & S(p) & Y(F)", 'O p & "O(p, q)" & "H(2)" & "S(p)" & "Y(F)"'),
        ("F[<=60m] a U [ 2 , 5 ] X[15s,3h] b", "F[<=1h] a U[2,5] X[15s,3h] b"),
        ("GF[0,1.5s](a | O[>30d] b)", "G F[<=1.5s](a | O[>30d] b)"),
        ("H[<3] a & G[≥1h30m] b & Y[>0s] c", "H[<3] a & G[>=90m] b & Y[>0s] c"),
        ("F[<=?t] ?b | G[1s,?t] a | G[<?t] a", "F[<=?t] ?b | G[1s,?t] a | G[<?t] a"),
    ],
)
def test_formulas_are_read_as_the_reference_says(written, meant):
    assert str(parse_formula(written)) == meant


def test_a_printed_formula_parses_back_whatever_its_names():
    rng = random.Random(1)
    scrambled = ["".join(rng.choices('ab-1("),. \\FU?é', k=rng.randint(1, 7))) for _ in range(300)]
    names = [normalize(name) for name in [*AWKWARD_NAMES, *scrambled, *"YZOHST", "O(p)"]]
    for name in names:
        for leaf in (prop(name), Formula(Op.PROP_HOLE, name=name)):
            assert parse_formula(str(leaf)) is leaf
    for _ in range(500):
        formula = random_formula(rng, names, rng.randint(1, 15), EVERY_OPERATOR, ["steps", "clock"])
        assert parse_formula(str(formula)) is formula


def test_a_bound_adds_one_to_the_size():
    assert parse_formula("G(a -> F[<=2s] b)").size == parse_formula("G(a -> O b)").size + 1 == 6


@pytest.mark.parametrize(
    ("text", "written", "said"),
    [
        ("90s", "90s", "1 min 30 s"),
        ("1500ms", "1.5s", "1.5 s"),
        ("2h13m59s", "8039s", "2 h 13 min"),
        ("3620s", "3620s", "1 h 20 s"),
        ("1234567ns", "1.234567ms", "1.23 ms"),
        ("14d", "2w", "14 d"),
        ("0ms", "0s", "0 s"),
    ],
)
def test_durations(text, written, said):
    length = read_duration(text)
    assert (write_duration(length), say_duration(length)) == (written, said)
    assert read_duration(written) == length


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
        ("GO a", "past operators do not join; write G O"),
        ("a W[1,2] b", "formula:1:4: W takes no bound"),
        ("F[5,2] a", "no distance lies in [5,2]"),
        ("F[<0] a", "no distance lies in [<0]"),
        ("F[2,5s] a", "mixes steps and clock time"),
        ("F[0:5] a", "is not a bound; write [a,b]"),
        ("F[2,5) a", 'does not end in "]"'),
        ("F[<=2 days] a", '"2 days" is neither a whole number of steps nor a time'),
        ("F[<=1.5] a", '"1.5" is neither'),
        ("F[<=9000w] a", "past the limit"),
        ("at(?x)", "?x is a variable"),
        ('"\\ud800"', "bad escape"),
    ],
)
def test_errors_give_place_cause_and_remedy(written, error):
    with pytest.raises(InputError) as raised:
        parse_formula(written)
    assert error in str(raised.value)
