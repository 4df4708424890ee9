import random
from dataclasses import replace
from itertools import accumulate, product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.learning.brute_force import up_to
from tests.oracles import holds, random_trace, with_random_times
from tracelore.learning.classification.learner import ClassLearner
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.result import Outcome
from tracelore.learning.search import sample
from tracelore.logic.cuts import middle, middle_duration
from tracelore.logic.normal_form import negation
from tracelore.model.log import Label, Log, Trace
from tracelore.traces.lore import read_lore
from tracelore_grammar.formula import prop
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

MS = 10**6


def learn(log, **options):
    log = read_lore(log, "test.lore") if isinstance(log, str) else log
    return Learner(log, LearnOptions(timeout=60, **options)).learn()


def errors(formula, traces):
    verdicts = (holds(formula, t.states, times=t.times) for t in traces)
    return sum(v != (t.label is Label.POSITIVE) for v, t in zip(verdicts, traces, strict=True))


def served(rng, late):
    """Replies take up to 1.7 s, but a late one 2.4 s or more. Other pauses are longer still."""
    waits = [rng.randint(50, 1700) for _ in range(rng.randint(1, 4))]
    waits[rng.randrange(len(waits))] = rng.randint(2400, 6000) if late else waits[0]
    steps = []
    for wait in waits:
        steps += ("request", rng.randint(0, 9000)), ("db", wait // 2), ("reply", wait // 2)
        steps += [("log", rng.randint(0, 9000))] * rng.randint(0, 1)
    times = list(accumulate(gap * MS for _, gap in steps))
    return Trace.of([name for name, _ in steps], Label(late), times=times)


def service(count=80):
    rng = random.Random(1)
    return Log.of(served(rng, number % 2) for number in range(count))


@pytest.mark.parametrize("pattern", [None, "G(?a -> F[<=?t] ?b)", "G(request -> ??then)"])
def test_a_deadline_is_found_and_put_in_the_middle_of_its_gap(pattern):
    log = service()
    result = learn(log, pattern=pattern)
    assert result.outcome is Outcome.SMALLEST and not errors(result.formula, list(log))
    assert str(result.formula) in {"G(request -> F[<=2s] reply)", "G(request -> F[<=1s] db)"}
    assert (
        "?t" in result.proved_over or str(result.formula).split("> ")[1][:-1] in result.proved_over
    )


def test_classify_finds_the_deadline_too():
    result = ClassLearner(service(40)).learn()
    assert all(rule.formula.uses_clock() for rule in result.classes)


def test_time_that_tells_nothing_is_not_used():
    rng = random.Random(2)
    target = parse_formula("G(a -> F b)")
    traces = [with_random_times(rng, random_trace(rng, "ab", 5)) for _ in range(150)]
    result = learn(Log.of(replace(t, label=Label(not holds(target, t.states))) for t in traces))
    assert result.size <= target.size and not result.terms
    assert result.proved_over == "formulas with no bounds"


@pytest.mark.parametrize(
    "text",
    [
        "+ a 1s b\n- a 3s b",
        "+ a 3s a 1s a 2s a 3s a\n- a 3s a 2s a 1s a 3s a",
        "+ a 2s b\n- a 1s b\n- a 3s b\n+ c 1h d\n- c 2h d",
    ],
)
def test_equal_events_at_other_times_are_not_the_same_trace(text):
    result = learn(text)
    assert not errors(result.formula, list(result.log))
    assert learn(text, events_only=True).outcome is Outcome.INSEPARABLE


def test_a_trace_with_no_times_is_named_as_the_reason_for_no_deadline():
    [note] = learn("+ a 1s b\n- a 3s b\n+ c c").notes
    assert note.place.line == 3 and "no deadline is sought" in note.message


def test_only_traces_that_are_equal_in_time_too_are_inseparable():
    result = learn("+ a 1s b\n- a 2s b\n- a 1s b")
    assert result.outcome is Outcome.INSEPARABLE and result.conflicts == ((0, 2),)


def test_smallest_holds_over_the_terms_that_are_stated():
    rng, sizes = random.Random(3), set()
    for _ in range(5):
        target = parse_formula(rng.choice(["a U F[<=2ns] b", "G F[<=3ns] b", "X F[<=1ns] a"]))
        traces = [
            with_random_times(rng, random_trace(rng, "ab", 4, density=0.4)) for _ in range(50)
        ]
        traces = [
            replace(t, label=Label(not holds(target, t.states, times=t.times))) for t in traces
        ]
        result = learn(Log.of(traces), max_size=5)
        leaves = [side for term in result.terms for side in (term, negation(term))]
        around = [f for f in up_to("abt", 3) if ~prop("t") not in f.subformulas()]
        rivals = [f.substitute({prop("t"): leaf}) for f in around for leaf in leaves]
        smaller = (f for f in (*rivals, *up_to("ab", 3)) if f.size < result.lower_bound)
        assert all(any(errors(f, [trace]) for trace in traces) for f in smaller)
        sizes.add(result.size)
    assert 5 in sizes


@pytest.mark.parametrize("noise", [0, 0.2])
@pytest.mark.parametrize(
    "text",
    ["G(??x -> F[<=?t] b)", "F(?x & O[>?t] ?y)", "a U[?t,?u] b", "X[<=1ns] ??x", "!F[<?t] a"],
)
def test_bounded_patterns_agree_with_brute_force(monkeypatch, text, noise):
    monkeypatch.setattr(sample, "_FIRST_WORDS", 0)
    rng, pattern = random.Random(text), parse_formula(text)
    names = [
        [prop("a"), prop("b")] if "??" not in str(h) else up_to("ab", 1) for h in pattern.holes()
    ]
    instances = []
    for fillings in product(*names):
        for values in product(range(12), repeat=len(pattern.bound_holes())):
            filled = pattern.substitute(dict(zip(pattern.holes(), fillings, strict=True)))
            for name, value in zip(pattern.bound_holes(), values, strict=True):
                filled = filled.with_bounds(lambda b, n=name, v=value: b.filled(n, v, clock=True))
            instances += [filled] * (len(set(fillings)) == len(fillings))
    for _ in range(3):
        target = rng.choice(instances)
        traces = [with_random_times(rng, random_trace(rng, "ab", 3)) for _ in range(10)]
        labels = [holds(target, t.states, times=t.times) ^ (rng.random() < 0.08) for t in traces]
        traces = [replace(t, label=Label(not v)) for t, v in zip(traces, labels, strict=True)]
        fewest = min(errors(instance, traces) for instance in instances)
        result = learn(Log.of(traces, "ab"), pattern=text, noise=noise, max_size=pattern.size)
        assert result.fits == (fewest <= noise * 10)
        assert not result.fits or errors(result.formula, traces) == fewest


def test_a_hole_counts_steps_where_there_are_no_times():
    text = "+ a b\n+ a x x b\n- a x x x x x x x b"
    assert str(learn(text, pattern="G(a -> F[<=?t] b)").formula) == "G(a -> F[<=5] b)"
    with pytest.raises(InputError, match="has no times"):
        learn(text, pattern="F[<=1s] ?a")


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.integers(0, 10**16), st.integers(1, 10**15), st.integers(-9, 9))
def test_a_round_middle_lies_in_its_gap(low, width, exponent):
    assert low <= middle_duration(low, low + width) < low + width
    start, end = (low % 999 - 500) * 10.0**exponent, (low % 999 - 499 + width % 99) * 10.0**exponent
    assert start <= middle(start, end) < end


def test_a_middle_is_as_round_as_its_gap_allows():
    assert [middle(*gap) for gap in [(500, 550), (2, 3), (500, 500.01)]] == [520, 2, 500]
    gaps = [(120, 3000), (2000, 2001), (3_000_000, 4_500_000)]
    assert [middle_duration(a * MS, b * MS) // MS for a, b in gaps] == [2000, 2000, 3_600_000]
