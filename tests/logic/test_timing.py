"""Reasoning about clock bounds may give up, but is never wrong."""

from random import Random

import pytest

from tests.oracles import EVERY_OPERATOR, holds, random_formula, random_trace, with_random_times
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.explanation import Relation, compare, explain
from tracelore.logic.limits import NeedsClock
from tracelore.logic.reasoning import implies, witness
from tracelore.model.log import Log, Trace
from tracelore_grammar.parser import parse_formula as parse
from tracelore_grammar.source import InputError


@pytest.mark.parametrize("one_event", [False, True])
def test_a_witness_is_one_and_none_means_none(one_event):
    rng = Random(1)
    traces = [random_trace(rng, "pq", rng.randint(1, 5)) for _ in range(1500)]
    traces = [t for t in traces if not one_event or all(len(state) < 2 for state in t.states)]
    evaluator = Evaluator(Log.of(with_random_times(rng, trace) for trace in traces))
    impossible = 0
    for _ in range(40):
        a = random_formula(rng, "pq", rng.randint(2, 5), EVERY_OPERATOR, ["clock"])
        formula = a & ~a.with_bounds(lambda bound: rng.choice([None, bound._replace(high=9)]))
        try:
            found = witness(formula, one_event=one_event)
        except NeedsClock:
            continue
        impossible += found is None
        if found is None:
            assert not evaluator.verdicts(formula).any(), formula
        else:
            assert holds(formula, found.states, 0, found.times), formula
    assert 10 < impossible < 38


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("G(a -> F[<=1s] b)", "G(a -> F b)", Relation.STRONGER),
        ("G(a -> F[<=2s] b)", "G(a -> F[<2s] b)", Relation.WEAKER),
        ("G(a -> G[<=1m] !b)", "!F(a & F[<=60s] b)", Relation.EQUIVALENT),
        ("F[<=1s] a", "F[<=1] a", Relation.INCOMPARABLE),
        ("G(a -> F[<=1s] b) & G(b -> F[<=1s] c)", "G(a -> F[<=2s] c)", Relation.UNDECIDED),
    ],
)
def test_comparisons(first, second, relation):
    assert compare(parse(first), parse(second)).relation is relation


def test_an_implication_that_adds_times_is_not_guessed():
    with pytest.raises(NeedsClock, match="cannot be decided"):
        implies(parse("F[<=1s] F[<=1s] a"), parse("F[<=2s] a"))


def test_the_first_examples_show_the_deadline():
    found = explain(parse("G(ask -> F[<=2s] reply)"))
    assert (found.dfa, found.satisfiable, found.valid) == (None, True, False)
    assert found.accepted[0].states == found.rejected[0].states == ({"ask"}, {"reply"})
    assert found.accepted[0].times[1] <= 2e9 < found.rejected[0].times[1]


def test_a_clock_bound_on_a_trace_with_no_times_is_an_error_that_names_it():
    log = Log.of([Trace.of("ab", times=[0, 1]), Trace(Trace.of("cd").states, name="plain")])
    with pytest.raises(InputError, match='trace "plain" has no times'):
        Evaluator(log).verdicts(parse("G(a -> F[<=1s] b)"))


def test_centuries_of_traces_do_not_overflow_the_clock():
    century = 100 * 365 * 86_400 * 10**9
    log = Log.of([Trace.of("aab", times=[0, century // 2, century])] * 20)
    assert Evaluator(log).steps(parse("F[>=5000w] b")).tolist() == [True, False, False] * 20
