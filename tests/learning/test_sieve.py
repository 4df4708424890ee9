import random

import numpy as np
import pytest

from tests.learning.back_ends import use_kernel
from tests.learning.brute_force import EVERYTHING, WITH_PAST, Judge, formulas, random_problem
from tests.oracles import EVERY_OPERATOR, random_formula
from tracelore.learning.examples import Examples
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.search.bank import Bank
from tracelore.learning.search.contexts import Breadth
from tracelore.learning.search.enumeration import Enumeration
from tracelore.learning.search.frames import compile_frame
from tracelore.learning.search.listing import _unordered
from tracelore.learning.search.requests import Columns
from tracelore.learning.search.sample import ERRORS, Sample
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.sketch import ANY_FORMULA, Sketch
from tracelore.logic.normal_form import nnf
from tracelore.model.log import Log
from tracelore_grammar.formula import Op, prop
from tracelore_grammar.parser import parse_formula


@pytest.mark.parametrize("compiled", [False, True])
@pytest.mark.parametrize("lengths", [(1, 9), (62, 66), (1, 200)])
def test_hits_and_costs_agree_with_the_evaluator(compiled, lengths):
    rng = random.Random(lengths[1])
    traces = list(random_problem(rng, traces=14, lengths=lengths))
    log = Log.of(traces + traces[:3] * 2, "ab")
    sample = Sample.first(Examples(log, {}), weighted=True)
    bank, judge = Bank(sample, EVERYTHING), Judge(log)
    for _ in range(2):
        list(bank.grow())
    span = bank.up_to(3)
    for _ in range(25):
        frame = nnf(random_formula(rng, "abhh", rng.randint(1, 9), EVERY_OPERATOR))
        frame = frame.substitute({prop("h"): ANY_FORMULA})
        if not frame.holes():
            continue
        fixed, budget = [], rng.randrange(len(log))
        program = np.array([compile_frame(frame, ANY_FORMULA, {}, fixed)], np.int64)
        columns = Columns(sample.words, bank.columns, sample.matrix([*map(sample.value, fixed)]))
        with use_kernel(compiled):
            hits = Sieve().sift(columns, program, bank.columns, span, ERRORS, budget)
        costs = {i: judge.errors(frame.substitute({ANY_FORMULA: bank.formula(i)})) for i in span}
        expected = [(i, cost) for i, cost in costs.items() if cost <= budget]
        assert list(zip(hits.candidate, hits.cost, strict=True)) == expected


@pytest.mark.parametrize(
    ("pattern", "lengths", "operators", "size"),
    [
        ("??x", (1, 6), EVERYTHING - {Op.NOT, Op.WEAK_NEXT}, 6),
        ("??x", (50, 140), WITH_PAST - {Op.NOT}, 5),
        ("G(??x -> X b)", (1, 4), EVERYTHING, 5),
        ("??x U X ??x", (2, 5), EVERYTHING, 5),
        ("??x <-> F a", (2, 5), EVERYTHING - {Op.NOT}, 5),
    ],
)
def test_thinning_out_pairs_loses_no_formula(pattern, lengths, operators, size):
    """The bank stops at size 2, so that all else is reached through contexts and pairs."""
    rng, sketch = random.Random(pattern), Sketch(parse_formula(pattern))
    log = random_problem(rng, traces=9, lengths=lengths)
    bank = Bank(Sample.first(Examples(log, {}), weighted=True), operators, merged=False)
    list(bank.grow())
    judge, candidates = Judge(log), formulas("ab", size, operators)
    hole = sketch.holes[0]

    def bits(node, filling):
        if node is hole or not node.first_hole():
            return judge.bits(filling if node is hole else node)
        return judge.evaluator.combine(node, [bits(child, filling) for child in node.children])

    errors = [
        ((bits(sketch.written, f) & judge.evaluator.first) ^ judge.wanted).bit_count()
        for f in candidates
    ]
    whole = sketch.least_size + sketch.occurrences[0] * (size - 1)
    for budget in {min(errors), min(errors) + 1}:
        fitting = [f for f, count in zip(candidates, errors, strict=True) if count <= budget]
        runs = []
        for compiled in False, True:
            search = Enumeration(Sieve(), bank, sketch, budget, Breadth.SPELLINGS)
            with use_kernel(compiled):
                turns = [turn for part in search.parts(whole) for turn in search.scan(part)]
            runs.append(([filling for turn in turns for [filling] in turn], search.sieve.work))
        assert runs[0] == runs[1]
        assert {f.fold(_unordered) for f in runs[0][0]} == {f.fold(_unordered) for f in fitting}


def test_the_answer_depends_on_neither_the_kernel_nor_the_threads():
    rng = random.Random(5)
    logs = [random_problem(rng, traces=24, lengths=(3, 8), nodes=(10, 14)) for _ in range(5)]
    answers = []
    for compiled, jobs in (False, 1), (True, 1), (True, 2):
        options = LearnOptions(jobs=jobs, max_size=8, timeout=60)
        with use_kernel(compiled):
            answers.append([Learner(log, options).learn().formula for log in logs])
    assert answers[0] == answers[1] == answers[2]
    assert any(formula and formula.size > 5 for formula in answers[0])
