"""Moves each cut of a formula to the middle of the range in which no verdict changes.

A cut was chosen for one question about the traces. In the formula that uses it, fewer steps may
matter, and the gap that they leave is wider.
"""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Callable

import numpy as np

from tracelore.learning.examples import Flags
from tracelore.learning.terms.signals import Value
from tracelore.learning.terms.splits import Terms
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.normal_form import negation
from tracelore.model.log import Log
from tracelore_grammar.formula import Formula


def centred(
    normal: Formula, terms: Terms, log: Log, accepted: Callable[[Flags], Flags]
) -> dict[Formula, Formula]:
    """The terms to replace, and their negations. `accepted` judges traces by their slices."""
    evaluator, parts = Evaluator(log), set(normal.subformulas())
    known: dict[Formula, int] = {}

    def verdicts(term: Formula, steps: Flags) -> bytes:
        known[term] = evaluator.from_steps(steps)
        known[negation(term)] = known[term] ^ evaluator.mask
        bits = normal.fold(lambda n, kids: known[n] if n in known else evaluator.combine(n, kids))
        return accepted(evaluator.at_first_steps(bits)).tobytes()

    def centre(term: Formula) -> Formula:
        values, holds = terms[term].values(log), evaluator.steps(term)
        levels, wanted = np.unique(values[np.isfinite(values)]), verdicts(term, holds)
        present = int(np.searchsorted(levels, values[~holds].max(initial=-np.inf)))

        def agrees(level: int) -> bool:
            return verdicts(term, values > levels[level]) == wanted

        low = bisect_left(range(present), True, key=agrees)
        high = bisect_left(range(len(levels) - 1), True, present, key=lambda n: not agrees(n))
        moved = terms[term].above(float(levels[low]), float(levels[high])) if low < high else term
        # Later terms are centred with this one in its new place.
        if low >= high or not agrees((low + high) // 2):
            verdicts(term, holds)
            return term
        return moved

    used = [term for term in terms if term in parts or negation(term) in parts]
    moves = {term: centre(term) for term in used if not isinstance(terms[term], Value)}
    moves = {old: new for old, new in moves.items() if old is not new}
    return moves | {negation(old): negation(new) for old, new in moves.items()}
