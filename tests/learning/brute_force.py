"""Every formula of a size, by the definition, and random learning problems."""

from functools import cache
from itertools import product

from tests.oracles import random_formula, random_trace
from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, prop

UNARY, BINARY = tuple(map(Op, "XNFGYZOH")), tuple(map(Op, "&|URST"))
EVERYTHING = frozenset(map(Op, "!XNFG&|UR"))
WITH_PAST = frozenset({Op.NOT, *UNARY, *BINARY})


@cache
def formulas(names, size, operators=EVERYTHING):
    if size == 1:
        negated = [~prop(name) for name in names if Op.NOT in operators]
        return [TRUE, FALSE, *map(prop, names), *negated]
    found = [
        Formula(op, child)
        for op in UNARY
        if op in operators
        for child in formulas(names, size - 1, operators)
    ]
    for left in range(1, size - 1):
        pairs = product(
            formulas(names, left, operators), formulas(names, size - 1 - left, operators)
        )
        found += [Formula(op, *pair) for pair in pairs for op in BINARY if op in operators]
    return found


class Judge:
    def __init__(self, log):
        self.evaluator = Evaluator(log)
        positive = (log.labels == Label.POSITIVE).repeat(log.lengths)
        self.wanted = self.evaluator.from_steps(positive) & self.evaluator.first
        self.bits = cache(lambda f: self.evaluator.combine(f, [self.bits(c) for c in f.children]))

    def errors(self, formula):
        return ((self.bits(formula) & self.evaluator.first) ^ self.wanted).bit_count()

    def smallest(self, candidates, budget=0):
        return min((f.size for f in candidates if self.errors(f) <= budget), default=None)


def up_to(names, size, operators=EVERYTHING):
    return [formula for n in range(1, size + 1) for formula in formulas(names, n, operators)]


def labelled_by(formula, traces, names=()):
    verdicts = Evaluator(Log.of(traces)).verdicts(formula)
    labels = [Label.POSITIVE if verdict else Label.NEGATIVE for verdict in verdicts]
    return Log.of([Trace(t.states, label) for t, label in zip(traces, labels, strict=True)], names)


def random_problem(rng, names="ab", traces=10, lengths=(1, 6), nodes=(4, 9), **kinds):
    while True:
        target = random_formula(rng, names, rng.randint(*nodes), **kinds)
        chosen = [random_trace(rng, names, rng.randint(*lengths)) for _ in range(traces)]
        log = labelled_by(target, chosen, names)
        if 1 < len(log.labelled(Label.POSITIVE)) < traces - 1:
            return log
