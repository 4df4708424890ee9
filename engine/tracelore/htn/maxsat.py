"""Weighted MaxSAT, by python-sat's RC2."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from pysat.examples.rc2 import RC2
from pysat.formula import WCNF

from tracelore.sat_calls import shielded

Clause = tuple[int, ...]


def optimum(hard: Iterable[Clause], soft: Mapping[Clause, int]) -> set[int]:
    """The literals of a model of the hard clauses that breaks the least weight of soft ones."""
    formula = WCNF()
    formula.extend(map(list, hard))
    for clause, weight in sorted(soft.items()):
        formula.append(list(clause), weight=weight)
    with RC2(formula) as solver:
        return set(shielded(solver.compute) or ())
