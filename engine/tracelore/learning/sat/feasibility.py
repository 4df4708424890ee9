"""Whether a pattern can be filled at all, and if so a filling, however large.

On finitely many traces a formula can give each suffix any truth value. So a pattern has a filling
exactly when the suffixes can be labelled to suit it, which is one SAT problem. Past operators can
tell equal suffixes apart, so with them a failure proves nothing.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np
from pysat.solvers import Solver

from tracelore.learning.best import Best
from tracelore.learning.examples import Examples
from tracelore.learning.memorise import memorise
from tracelore.learning.operators import PAST_OPERATORS
from tracelore.learning.proof import Proof
from tracelore.learning.sat.encoding import Encoding
from tracelore.learning.sat.solving import add_example, decide
from tracelore.learning.search.sieve import Sieve
from tracelore.model.log import Label, Log, State, Trace
from tracelore_grammar.formula import Op

_MOST_SUFFIX_STEPS = 3_000_000


def fill_somehow(
    sieve: Sieve, best: Best, proof: Proof, operators: frozenset[Op]
) -> Iterator[None]:
    """Gives way as soon as another engine has an answer."""
    examples, sketch = best.examples, best.sketch
    is_small = (examples.log.lengths**2).sum() <= 2 * _MOST_SUFFIX_STEPS
    if sketch.free and is_small and not sketch.written.bounds():
        for _ in _solve(sieve, best, proof, operators):
            if best.formula is not None:
                return
            yield


def _solve(sieve: Sieve, best: Best, proof: Proof, operators: frozenset[Op]) -> Iterator[None]:
    examples, sketch = best.examples, best.sketch
    sizes = [int(hole in sketch.named) for hole in range(len(sketch.holes))]
    encoding = Encoding(sketch, sizes, examples.names, operators)
    traces = [trace.states for trace in examples.log]
    with Solver("cadical195", list(encoding.structure())) as solver:
        for number in range(len(examples)):
            yield from add_example(sieve, solver, encoding, examples, number)
        for number, states in enumerate(traces):
            solver.append_formula(list(encoding.suffix_labels(number, states)))
        copies = dict(enumerate(examples.counts.tolist()))
        solver.append_formula(list(encoding.error_budget(copies, best.budget)))
        # Demanding as little as possible of the holes keeps the filling small.
        solver.set_phases([-variable for variable in range(1, solver.nof_vars() + 1)])
        if not (yield from decide(sieve, solver)):
            if operators.isdisjoint(PAST_OPERATORS):
                proof.rest_on(examples, np.arange(len(examples)), weighted=best.budget > 0)
                proof.exhausted = True
            return
        model = solver.get_model()
    fillings = encoding.decode(model)
    for hole in sketch.free:
        suffixes = _suffix_examples(encoding.demands(model, hole, traces))
        if (filling := memorise(suffixes, range(len(suffixes)), operators)) is None:
            return
        fillings[hole] = examples.with_bounded(filling)
        yield
    best.offer(tuple(fillings[hole] for hole in range(len(sizes))))


def _suffix_examples(demands: dict[tuple[State, ...], bool]) -> Examples:
    labels = {True: Label.POSITIVE, False: Label.NEGATIVE}
    return Examples(Log.of(Trace(states, labels[truth]) for states, truth in demands.items()), {})
