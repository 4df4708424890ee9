import random

import numpy as np
import pytest

from tests.learning.back_ends import use_kernel
from tests.learning.brute_force import EVERYTHING, Judge, random_problem
from tests.oracles import EVERY_OPERATOR, random_formula
from tracelore.compiled import Compiled
from tracelore.learning.examples import Examples
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.search.bank import Bank
from tracelore.learning.search.frames import compile_frame
from tracelore.learning.search.sample import ERRORS, Sample
from tracelore.learning.search.sieve import Columns, Sieve
from tracelore.learning.sketch import ANY_FORMULA
from tracelore.logic.normal_form import nnf
from tracelore.model.log import Log
from tracelore_grammar.formula import prop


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


def test_a_damaged_cache_is_ignored(monkeypatch, tmp_path):
    (damaged := tmp_path / "kernel").write_bytes(b"not machine code" * 10)
    monkeypatch.setattr(Compiled, "_cache_file", lambda self: damaged)
    assert Compiled(lambda: None, "int64(int64)")._cached_code is None
