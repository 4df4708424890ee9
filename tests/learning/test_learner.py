import random
from dataclasses import replace
from itertools import combinations

import pytest

from benchmarks.ltlf_instances import Family, instance
from tests.learning.brute_force import EVERYTHING, Judge, random_problem, up_to
from tests.oracles import holds, random_formula, random_trace
from tracelore.learning.best import Best
from tracelore.learning.examples import Examples
from tracelore.learning.learner import Learner
from tracelore.learning.memorise import patched
from tracelore.learning.options import LearnOptions
from tracelore.learning.proof import Proof
from tracelore.learning.result import Outcome
from tracelore.learning.sat.feasibility import fill_somehow
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.sketch import Sketch
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import nnf
from tracelore.logic.reasoning import equivalent, language_key
from tracelore.logic.simplify import simplified
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.formula import Op, operands
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError


def learn(log, **options):
    return Learner(log, LearnOptions(**{"timeout": 60, **options})).learn()


def separates(formula, log):
    return all(holds(formula, trace.states) == (trace.label is Label.POSITIVE) for trace in log)


def coin_flips(seed, count=60):
    rng = random.Random(seed)
    traces = dict.fromkeys(random_trace(rng, "abc", rng.randint(1, 9)).states for _ in range(count))
    return Log.of(Trace(states, Label(rng.randrange(2))) for states in traces)


@pytest.mark.parametrize(
    ("target", "one_event", "pattern"),
    [
        ("F(p0 & X F(p1 & X F(p0 & X F(p2 & X F p3))))", True, None),
        ("p0 U (p1 U (p2 U (p3 U (p4 U p5))))", False, None),
        ("G(p0 -> F p1) & G(p2 -> N !p3) & (!p4 U p5)", False, None),
        ("F(p0 & X(p1 & X p2)) | F(p3 & X(p3 & X p1))", True, None),
        ("G((p0 & X p1) -> (F(p2 & X p3) | G p4))", False, "G(??assume -> ??guarantee)"),
    ],
)
def test_large_formulas_are_found(target, one_event, pattern):
    problem = instance(Family("", lambda *_: target, 4 if one_event else 6, one_event), 1)
    result = learn(problem.log, stop_size=problem.target.size, pattern=pattern)
    assert result.size <= problem.target.size
    assert separates(result.formula, problem.log)


def test_there_is_an_answer_even_with_no_time_and_it_is_not_called_smallest():
    for seed in range(5):
        result = learn(log := coin_flips(seed), timeout=0)
        assert separates(result.formula, log)
        assert (result.outcome, result.minimal) == (Outcome.SEPARATES, False)


def test_a_formula_with_its_mistakes_patched_separates():
    rng = random.Random(6)
    for seed in range(20):
        examples, formula = Examples(log := coin_flips(seed, 20), {}), random_formula(rng, "abc", 4)
        assert separates(patched(examples, formula, examples.wrong(formula), EVERYTHING), log)


def test_results_only_improve():
    log = coin_flips(1, count=50)
    results = list(Learner(log, LearnOptions(stop_size=45, timeout=60)).improve())
    sizes = [result.size for result in results if result.size]
    bounds = [result.lower_bound for result in results]
    assert len(set(sizes)) > 1
    assert sizes == sorted(sizes, reverse=True) and bounds == sorted(bounds)
    assert all(separates(result.formula, log) for result in results if result.formula)
    assert [r.outcome is Outcome.SEARCHING for r in results] == [True] * (len(results) - 1) + [
        False
    ]


@pytest.mark.parametrize(
    "options", [{}, {"noise": 0.1}, {"pattern": "?x U ??y"}, {"engine": "sat"}]
)
def test_edits_give_the_size_of_a_fresh_start(options):
    rng = random.Random(str(options))
    waiting = list(random_problem(rng, "abc", traces=40, nodes=(7, 8)))
    settings = LearnOptions(max_size=6, timeout=60, **options)
    learner = Learner([], settings)
    for _ in range(30):
        if len(learner.log) > 4 and rng.random() < 0.35:
            learner.remove(learner.log[rng.randrange(len(learner.log))])
        else:
            learner.add(waiting.pop())
        result, fresh = learner.learn(), Learner(learner.log, settings).learn()
        assert (result.size, result.outcome) == (fresh.size, fresh.outcome)
        assert len(result.misclassified) == len(fresh.misclassified)


def test_removing_an_absent_trace_is_an_error():
    with pytest.raises(InputError, match="no such trace"):
        Learner([Trace.of("ab")]).remove(Trace.of("ba"))


def spelling(formula):
    if formula.op in (Op.AND, Op.OR):
        return formula.op.value, *sorted(map(spelling, operands(formula, formula.op)))
    return formula.op.value + formula.name, *map(spelling, formula.children)


def test_all_lists_what_brute_force_finds():
    rng = random.Random(2)
    for _ in range(4):
        log = random_problem(rng, traces=6, nodes=(3, 4))
        result, judge = learn(log, all=True, max_size=4), Judge(log)
        expected = {spelling(f) for f in up_to("ab", 4) if judge.errors(f) == 0}
        assert sorted(spelling(nnf(f)) for f in result.formulas) == sorted(expected)
        assert result.listed_all


def test_top_lists_the_smallest_meanings():
    rng = random.Random(3)
    for _ in range(4):
        log = random_problem(rng, traces=6, nodes=(3, 4))
        result, judge = learn(log, top=6, max_size=4), Judge(log)
        smallest = {}
        for formula in up_to("ab", 4):
            if judge.errors(formula) == 0:
                smallest.setdefault(language_key(formula), formula.size)
        assert [f.size for f in result.formulas] == sorted(smallest.values())[:6]
        assert not any(equivalent(*pair) for pair in combinations(result.formulas, 2))


def test_simplifying_keeps_meaning():
    rng = random.Random(4)
    evaluator = Evaluator(Log.of(random_trace(rng, "ab", rng.randint(1, 6)) for _ in range(80)))
    for _ in range(1500):
        formula = nnf(random_formula(rng, "ab", rng.randint(3, 16)))
        assert evaluator.bits(simplified(formula)) == evaluator.bits(formula)
        assert simplified(formula).size <= formula.size


def test_operators_that_cannot_separate_are_proved_to():
    log = Log.of([Trace.of("ab"), Trace.of("aab", Label.NEGATIVE)])
    assert learn(log, operators="F,G").outcome is Outcome.IMPOSSIBLE


def test_a_pattern_that_nothing_can_fill_is_proved_so():
    log = Log.of([Trace.of("cab"), Trace.of("ab", Label.NEGATIVE)])
    assert learn(log, pattern="G(??a -> ??g)").outcome is Outcome.IMPOSSIBLE


@pytest.mark.parametrize("pattern", ["G(??a -> ??g)", "??a U X ??a", "?a | (??b & F !??b)"])
def test_a_pattern_is_filled_whenever_it_can_be(pattern):
    rng = random.Random(pattern)
    log = Log.of(random_trace(rng, "abcde", 8, Label(number % 2)) for number in range(8))
    log = log.select([n for n, t in enumerate(log) if n % 2 == 0 or "a" not in t.states[0]])
    best = Best(Examples(log, {}), Sketch(parse_formula(pattern)), 0, None)
    list(fill_somehow(Sieve(), best, Proof(1), EVERYTHING))
    assert separates(best.formula, log)


def test_a_small_memory_limit_stops_the_proof_and_not_the_run(monkeypatch):
    monkeypatch.setattr("tracelore.learning.attempt._RESERVED_BYTES", 0.2499e9)
    log = coin_flips(2)
    result = learn(log, engine="search", memory=0.25)
    assert separates(result.formula, log)
    assert "memory limit" in result.reason and not result.minimal


@pytest.mark.parametrize("listing", [{"top": 2}, {"all": True}])
def test_no_listed_formula_is_smaller_than_the_answer(listing):
    rng = random.Random(1)
    labels = [Label.POSITIVE, Label.NEGATIVE] * 20
    log = Log.of(Trace(random_trace(rng, "abc", 8).states, label) for label in labels)
    result = learn(log, timeout=0, **listing)
    assert result.size == result.formulas[0].size


def test_an_earlier_answer_is_forgotten_when_its_operators_are_no_longer_allowed():
    log = Log.of([Trace.of("ab"), Trace.of("aab", Label.NEGATIVE)])
    learner = Learner(log)
    assert learner.learn().formula is not None
    for _ in range(2):
        learner.update(replace(log, operators="F,G"))
    assert learner.learn().outcome is Outcome.IMPOSSIBLE


def test_an_added_trace_takes_less_work_than_all_of_them():
    family = Family("mended", lambda rng, names: "(p0 U X p1) & X(p2 | X X p0)", 3, traces=160)
    traces, done, anew = list(instance(family, 1).log), [], []
    learner = Learner(traces[:10])
    for trace in traces[10:]:
        formula = learner.learn().formula
        learner.add(trace)
        result = learner.learn()
        if result.formula is formula:
            assert learner.work == 0
        else:
            fresh = Learner(learner.log)
            assert (result.size, result.minimal) == (fresh.learn().size, True)
            done.append(learner.work)
            anew.append(fresh.work)
    assert result.size > 10
    assert not learner._frontiers
    assert sum(done) < sum(anew)
