"""The SAT engine: refute each size in turn, adding traces only as they refute its guesses."""

from __future__ import annotations

from collections.abc import Generator, Iterator

import numpy as np
from pysat.solvers import Solver

from tracelore.learning.best import Best
from tracelore.learning.examples import Examples, Indices
from tracelore.learning.proof import Proof
from tracelore.learning.sat.encoding import Encoding
from tracelore.learning.search.sieve import Sieve
from tracelore.sat_calls import shielded
from tracelore_grammar.formula import Op

# Either takes about one turn, measured.
_CONFLICTS_PER_TURN = 500
_CLAUSES_PER_TURN = 3000
_TURN_NANOSECONDS = 10e6


def solve(sieve: Sieve, best: Best, proof: Proof, operators: frozenset[Op]) -> Iterator[None]:
    """Ends when the best formula is proved smallest, or no size is left to try."""
    while not proof.exhausted and proof.lower_bound < best.ceiling:
        for sizes in best.sketch.divisions(proof.lower_bound):
            encoding = Encoding(best.sketch, sizes, best.examples.names, operators)
            if sizes not in proof.refuted and (yield from _fits(sieve, encoding, best, proof)):
                return
            proof.refuted.add(sizes)
        proof.raise_bound()
        proof.exhausted |= not best.sketch.free
        yield


def _fits(
    sieve: Sieve, encoding: Encoding, best: Best, proof: Proof
) -> Generator[None, None, bool]:
    examples = best.examples
    structure = list(encoding.structure())
    if [] in structure:
        return False
    copies: dict[int, int] = {}
    fresh = proof.members(examples)
    with Solver("cadical195", structure) as solver:
        while True:
            proof.rest_on(examples, fresh, weighted=best.budget > 0)
            for trace in fresh.tolist():
                copies[trace] = int(examples.counts[trace])
                yield from add_example(sieve, solver, encoding, examples, trace)
            solver.append_formula(list(encoding.error_budget(copies, best.budget)))
            if not (yield from decide(sieve, solver)):
                return False
            wrong = best.offer(tuple(encoding.decode(solver.get_model()).values()))
            if wrong is None:
                return True
            fresh = _shortest(best, np.setdiff1d(wrong, list(copies)))


def add_example(
    sieve: Sieve, solver: Solver, encoding: Encoding, examples: Examples, trace: int
) -> Iterator[None]:
    numbers, positive = examples.slices(np.array([trace]))[0], bool(examples.positive[trace])
    slices = {number: examples.log[number].states for number in numbers.tolist()}
    for count, clause in enumerate(encoding.example(trace, slices, positive), 1):
        solver.add_clause(clause)
        sieve.work += _TURN_NANOSECONDS / _CLAUSES_PER_TURN
        if count % _CLAUSES_PER_TURN == 0:
            yield
    yield


def decide(sieve: Sieve, solver: Solver) -> Generator[None, None, bool]:
    # CaDiCaL cannot be interrupted and holds the interpreter lock, so it only gets short turns.
    while True:
        solver.conf_budget(_CONFLICTS_PER_TURN)
        if (verdict := shielded(solver.solve_limited)) is not None:
            return bool(verdict)
        sieve.work += _TURN_NANOSECONDS
        yield


def _shortest(best: Best, wrong: Indices) -> Indices:
    """Enough counterexamples to matter under the error budget."""
    order = np.argsort(best.examples.lengths[wrong], kind="stable")
    return wrong[order[: best.budget // 2 + 1]]
