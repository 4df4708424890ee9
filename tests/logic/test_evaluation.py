import pickle
import random

import pytest

from tests.oracles import holds, random_formula, random_trace
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import negation, nnf, readable
from tracelore.model.log import Log, Trace
from tracelore_grammar.formula import Formula, Op, prop


@pytest.mark.parametrize("length", [1, 2, 7, 63, 64, 65, 1000])
def test_verdicts_agree_with_the_definition(length):
    rng = random.Random(length)
    densities = [0.02, 0.5, 0.98]
    traces = [random_trace(rng, "abc", n, density=d) for n in (length, 3) for d in densities]
    evaluator = Evaluator(Log.of(traces))
    for _ in range(10 if length > 100 else 60):
        formula = random_formula(rng, "abc", rng.randint(1, 8))
        assert evaluator.verdicts(formula).tolist() == [holds(formula, t.states) for t in traces]


def test_every_step_agrees_with_the_definition():
    rng = random.Random(1)
    traces = [random_trace(rng, "ab", rng.randint(1, 6)) for _ in range(6)]
    evaluator = Evaluator(Log.of(traces))
    for _ in range(100):
        formula = random_formula(rng, "ab", rng.randint(1, 8))
        expected = [holds(formula, t.states, i) for t in traces for i in range(len(t))]
        assert evaluator.steps(formula).tolist() == expected


def test_normal_forms_keep_meaning_and_size():
    rng = random.Random(2)
    evaluator = Evaluator(Log.of(random_trace(rng, "abc", rng.randint(1, 6)) for _ in range(60)))
    for _ in range(1000):
        formula = random_formula(rng, "abc", rng.randint(1, 10))
        nodes = nnf(formula).fold(lambda node, sizes: sum(sizes) + (node.op is not Op.NOT))
        assert formula.size == readable(formula).size == nodes
        bits = evaluator.bits(formula)
        assert evaluator.bits(nnf(formula)) == evaluator.bits(readable(formula)) == bits
        assert evaluator.bits(negation(formula)) == bits ^ evaluator.mask


def test_a_response_reads_as_an_implication():
    formula = Formula(Op.ALWAYS, Formula(Op.EVENTUALLY, prop("q")) | ~prop("p"))
    assert str(readable(formula)) == "G(p -> F q)"


def test_deep_formulas_need_no_recursion():
    formula = prop("end")
    for _ in range(3000):
        formula = Formula(Op.NEXT, formula)
    log = Log.of([Trace.of(["wait"] * 3000 + ["end"]), Trace.of(["end"] * 3000)])
    assert Evaluator(log).verdicts(formula).tolist() == [True, False]
    assert pickle.loads(pickle.dumps(formula)) is formula
