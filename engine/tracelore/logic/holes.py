"""What can be said of a pattern before all its holes are filled.

Every operator of negation normal form is monotone. So `false` for each open literal gives a
formula that implies every completion, and `true` gives one that every completion implies.
"""

from __future__ import annotations

from collections import Counter
from functools import lru_cache

from tracelore.logic.normal_form import nnf
from tracelore.logic.simplify import with_constants
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op
from tracelore_grammar.operators import OPERATORS


@lru_cache(maxsize=1 << 14)
def extreme(pattern: Formula, open_holes: tuple[Formula, ...], value: Formula) -> Formula:
    """The pattern at its weakest (`true`) or strongest (`false`), whatever fills these holes."""
    literals = [literal for hole in open_holes for literal in (hole, ~hole)]
    return with_constants(nnf(pattern), dict.fromkeys(literals, value))


@lru_cache(maxsize=1 << 14)
def needed_holes(normal: Formula) -> tuple[int, ...]:
    """The places in `holes()` of those whose proposition must occur for it to hold anywhere."""
    return tuple(
        place
        for place, hole in enumerate(normal.holes())
        if with_constants(normal, {hole: FALSE, ~hole: TRUE}) is FALSE
    )


def occurrences(pattern: Formula, hole: Formula) -> tuple[int, int]:
    """How often the hole stands in the normal form's tree: plain, and negated."""
    literals = _literals(pattern)
    return literals[hole], literals[~hole]


def polarity(pattern: Formula, hole: Formula) -> int:
    """1 if a stronger filling makes the pattern stronger, -1 if weaker, and 0 if it may do both."""
    plain, negated = occurrences(pattern, hole)
    return (plain > 0) - (negated > 0)


def bound_polarity(pattern: Formula, name: str) -> int:
    """1 if a larger `?name` in its bounds makes the pattern weaker, -1 if stronger, else 0."""
    signs = {
        -sign if OPERATORS[node.op].at_edge else sign
        for node in nnf(pattern).subformulas()
        if node.bound
        for hole, sign in ((node.bound.high_hole, 1), (node.bound.low_hole, -1))
        if hole == name
    }
    return sum(signs)


@lru_cache(maxsize=1 << 10)
def _literals(pattern: Formula) -> Counter[Formula]:
    def count(node: Formula, children: list[Counter[Formula]]) -> Counter[Formula]:
        return Counter([node]) if node.op is Op.NOT or not children else sum(children, Counter())

    return nnf(pattern).fold(count)
