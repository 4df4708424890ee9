"""Finds the count that a formula stands for. The smallest way to say one is seldom the plainest."""

from __future__ import annotations

import numpy as np

from tracelore.learning.examples import Examples
from tracelore.logic.normal_form import negation, readable
from tracelore_grammar.formula import Formula, Op, prop

MOST_COUNT = 25
"""Each further occurrence adds 4 to a formula's size."""


def at_least(times: int, event: str) -> Formula:
    formula = Formula(Op.EVENTUALLY, prop(event))
    for _ in range(times - 1):
        formula = Formula(Op.EVENTUALLY, prop(event) & Formula(Op.NEXT, formula))
    return formula


def as_count(examples: Examples, formula: Formula) -> Formula | None:
    """Another formula with the same verdicts, that counts the one event of which this speaks."""
    # A count of two has size 6, and nothing smaller is hard to read.
    if not 5 <= formula.size <= 4 * MOST_COUNT or len(names := formula.propositions()) != 1:
        return None
    wrong = examples.wrong(formula)
    for times in range(2, min(formula.size // 2, MOST_COUNT) + 1):
        many = at_least(times, names[0])
        for count in many, readable(negation(many)):
            if count is not formula and np.array_equal(examples.wrong(count), wrong):
                return count
    return None
