import random
from itertools import product

import pytest

from tests.learning.brute_force import (
    EVERYTHING,
    WITH_PAST,
    Judge,
    labelled_by,
    random_problem,
    up_to,
)
from tests.oracles import EVERY_OPERATOR, holds
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.result import Outcome
from tracelore.learning.search import enumeration, sample
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.formula import Op, prop
from tracelore_grammar.parser import parse_formula

ENGINES = ["auto", "search", "sat"]


def learn(log, **options):
    return Learner(log, LearnOptions(timeout=60, **options)).learn()


@pytest.fixture(autouse=True)
def cramped(monkeypatch):
    """A tiny bank and sample, so that small problems need contexts and counterexamples."""
    monkeypatch.setattr(enumeration, "_FREE_GROWTH_NANOSECONDS", -1e18)
    monkeypatch.setattr(sample, "_FIRST_WORDS", 0)


def check(log, candidates, budget=0, **options):
    result = learn(log, **options)
    assert (result.size if result.fits else None) == Judge(log).smallest(candidates, budget)
    if not result.fits:
        assert result.outcome in (Outcome.IMPOSSIBLE, Outcome.INSEPARABLE, Outcome.CLOSEST)
    else:
        assert result.minimal
        verdicts = [holds(result.formula, t.states) == (t.label is Label.POSITIVE) for t in log]
        assert result.misclassified == tuple(i for i, right in enumerate(verdicts) if not right)
        assert len(result.misclassified) <= budget
    return result


@pytest.mark.parametrize("engine", ENGINES)
def test_sizes_agree_with_brute_force(engine):
    rng = random.Random(1)
    sizes = {
        check(random_problem(rng, traces=14), up_to("ab", 5), engine=engine, max_size=5).size
        for _ in range(25)
    }
    assert {2, 3, 4, 5, None} <= sizes


def test_the_engines_agree_beyond_brute_force():
    rng = random.Random(2)
    sizes = set()
    for _ in range(12):
        log = random_problem(rng, traces=16, lengths=(2, 5), nodes=(9, 14))
        results = {learn(log, engine=engine, max_size=7).size for engine in ENGINES}
        assert len(results) == 1
        sizes |= results
    assert {6, 7} & sizes


def test_traces_longer_than_a_word():
    rng = random.Random(3)
    for _ in range(6):
        log = random_problem(rng, traces=8, lengths=(60, 140))
        check(log, up_to("ab", 4), engine="search", max_size=4)


@pytest.mark.parametrize("engine", ENGINES)
def test_operator_lists_are_obeyed(engine):
    rng = random.Random(4)
    for _ in range(20):
        operators = frozenset(op for op in sorted(EVERYTHING, key=str) if rng.random() < 0.6)
        listed = ",".join(op.value for op in operators)
        candidates = up_to("ab", 5, operators)
        check(random_problem(rng), candidates, engine=engine, max_size=5, operators=listed)


@pytest.mark.parametrize("engine", ENGINES)
@pytest.mark.parametrize(
    "text",
    [
        "G(??x -> ??y)",
        "G(?x -> ??y)",
        "!??x",
        "??x U X ??x",
        "F ??x & (??x <-> b)",
        "G(?x -> F ?y)",
        "G(??x -> Y(a S ??y))",
        "(??x W ??y) | X(??y & ??x)",
    ],
)
def test_patterns_agree_with_brute_force(engine, text):
    rng = random.Random(text)
    pattern = parse_formula(text)
    holes = pattern.holes()
    most = pattern.size + 2
    choices = [list(map(prop, "ab")) if h.op is Op.PROP_HOLE else up_to("ab", 3) for h in holes]
    instances = [
        pattern.substitute(dict(zip(holes, values, strict=True)))
        for values in product(*choices)
        if sum(v.size - 1 for v in values) <= 2
        and (text != "G(?x -> F ?y)" or values[0] is not values[1])
    ]
    candidates = [instance for instance in instances if instance.size <= most]
    for _ in range(6):
        check(random_problem(rng, traces=5), candidates, engine=engine, pattern=text, max_size=most)


@pytest.mark.parametrize("engine", ENGINES)
def test_noise_agrees_with_brute_force(engine):
    rng = random.Random(5)
    for _ in range(10):
        traces = list(random_problem(rng, traces=16))
        traces += rng.choices(traces, k=4)
        for flipped in rng.sample(range(20), 2):
            traces[flipped] = Trace(traces[flipped].states, Label(1 - traces[flipped].label))
        log = Log.of(traces, "ab")
        result = check(log, up_to("ab", 4), budget=2, engine=engine, noise=0.1, max_size=4)
        for formula, errors in result.tradeoff[: -1 if engine == "sat" else None]:
            assert errors == min(map(Judge(log).errors, up_to("ab", formula.size)))


def test_past_operators_agree_with_brute_force():
    rng = random.Random(7)
    used = set()
    for number, engine in enumerate(["search", *ENGINES * 2]):
        operators = frozenset(op for op in sorted(WITH_PAST, key=str) if rng.random() < 0.7)
        operators = operators | {Op.ALWAYS} if number % 2 else WITH_PAST
        most, lengths = (4, (50, 140)) if number == 0 else (4 + (number > 4), (2, 7))
        target = "G({} {} {})".format(*map(rng.choice, (["a", "Y a"], "|ST", ["b", "Z b", "O b"])))
        traces = list(random_problem(rng, traces=30, lengths=lengths, operators=EVERY_OPERATOR))
        log = labelled_by(parse_formula(target), traces, "ab") if number > 1 else Log.of(traces)
        listed = ",".join(op.value for op in operators)
        candidates = up_to("ab", most, operators)
        result = check(log, candidates, engine=engine, max_size=most, operators=listed)
        used |= {node.op for node in result.formula.subformulas()} if result.formula else set()
    assert used - EVERYTHING


def test_a_pattern_that_only_the_past_can_fill_is_not_called_impossible():
    log = Log.of([Trace.of("ac"), Trace.of("bc", Label.NEGATIVE)])
    assert learn(log, pattern="X ??x").outcome is Outcome.IMPOSSIBLE
    assert learn(log, pattern="X ??x", past=True).size == 3
    far = Log.of([Trace.of("a" + "c" * 6), Trace.of("b" + "c" * 6, Label.NEGATIVE)])
    options = {"pattern": "F(last & ??x)", "operators": "X,N,&,|,!,Y", "engine": "sat"}
    assert str(learn(far, **options).formula).count("Y") == 6


def test_sharing_counts_a_repeated_subformula_once():
    rng = random.Random(6)
    for _ in range(8):
        log = random_problem(rng)
        tree, shared = learn(log, max_size=5), learn(log, shared=True, max_size=5)
        if tree.formula is not None:
            assert shared.shared_size <= tree.size <= shared.size
            assert Judge(log).errors(shared.formula) == 0
