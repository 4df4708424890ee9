"""Weighted MaxSAT, by python-sat's RC2."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF
from pysat.solvers import Glucose3

from tracelore.deadline import Deadline
from tracelore.sat_calls import shielded

Clause = tuple[int, ...]

SECONDS_BETWEEN_LOOKS = 0.1
"""At the deadline. Most problems are solved before the first look, and so are never cut short."""


def optimum(
    hard: Iterable[Clause], soft: Mapping[Clause, int], deadline: Deadline | None = None
) -> set[int]:
    """The literals of a model of the hard clauses that breaks the least weight of soft ones.

    Once the deadline has passed, it is only a model of the hard clauses with few true variables.
    """
    formula = WCNF()
    formula.extend(map(list, hard))
    for clause, weight in sorted(soft.items()):
        formula.append(list(clause), weight=weight)
    # On a thread of its own, python-sat leaves SIGINT alone, and can be interrupted from here.
    # Small cores matter: without them, actions with ten parameters take a hundred times as long.
    with RC2(formula, adapt=True, minz=True) as solver, ThreadPoolExecutor(1) as thread:
        search = thread.submit(solver.compute, expect_interrupt=True)
        while not wait([search], SECONDS_BETWEEN_LOOKS).done:
            if deadline and deadline.passed():
                solver.interrupt()
        if (model := search.result()) is not None:
            return set(model)
    with Glucose3(bootstrap_with=formula.hard) as quick:
        quick.set_phases([-variable for variable in range(1, formula.nv + 1)])
        return set(quick.get_model() if shielded(quick.solve) else ())
