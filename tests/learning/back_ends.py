"""The learner's back ends, each as a function from a formula and traces to their verdicts."""

from dataclasses import replace
from unittest.mock import patch

import numpy as np
from pysat.solvers import Solver

from tracelore.learning.examples import Examples
from tracelore.learning.sat.encoding import Encoding
from tracelore.learning.search.frames import compile_frame
from tracelore.learning.search.requests import Columns
from tracelore.learning.search.sample import ERRORS, Sample
from tracelore.learning.search.sieve import KERNEL, Sieve
from tracelore.learning.sketch import ANY_FORMULA, Sketch
from tracelore.logic.normal_form import nnf
from tracelore.model.log import Label, Log
from tracelore_grammar.formula import TRUE, prop


def use_kernel(compiled):
    kernel = KERNEL.load() if compiled else None
    assert bool(kernel) == compiled
    return patch.object(KERNEL, "if_worth", lambda seconds: kernel)


def sieve(compiled):
    """`a` is the hole and `b` a column of the bank, so that programs do the work."""

    def verdict(formula, trace):
        examples = Examples(Log.of([replace(trace, label=Label.POSITIVE)]), {})
        sample, fixed = Sample.first(examples, weighted=False), []
        a, b = prop("a"), prop("b")
        frame = nnf(formula & (a | TRUE)).substitute({a: ANY_FORMULA})
        program = np.array([compile_frame(frame, ANY_FORMULA, {b: 1}, fixed)], np.int64)
        bank, extras = (sample.matrix([*map(sample.value, part)]) for part in ([a, b], fixed))
        hits = Sieve().sift(Columns(sample.words, bank, extras), program, bank, range(1), ERRORS, 0)
        return len(hits.cost) == 1

    def verdicts(formula, traces):
        with use_kernel(compiled):
            return [verdict(formula, trace) for trace in traces]

    return verdicts


def sat(formula, traces):
    """Every second trace is asked to be rejected, which takes the rows of the dual operators."""

    def possible(trace, positive):
        sketch = Sketch(formula & ANY_FORMULA if positive else formula | ANY_FORMULA)
        encoding = Encoding(sketch, [1], (), frozenset())
        clauses = [*encoding.structure(), *encoding.example(0, {0: trace.states}, positive)]
        with Solver("cadical195", [*clauses, [-encoding.excused(0)]]) as solver:
            return solver.solve()

    return [possible(trace, bool(i % 2)) == bool(i % 2) for i, trace in enumerate(traces)]
