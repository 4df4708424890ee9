"""What can be said of a formula before all its holes are filled.

Every operator of negation normal form is monotone. So `false` for each open literal gives a
formula that implies every completion, and `true` gives one that every completion implies.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import cache

from tracelore.logic.normal_form import nnf
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op


@cache
def bound(formula: Formula, open_holes: tuple[Formula, ...], value: Formula) -> Formula:
    """The formula with the constant `value` for the open holes, negated or not."""
    literals = [literal for hole in open_holes for literal in (hole, ~hole)]
    return _with_constants(nnf(formula), dict.fromkeys(literals, value))


@cache
def needed_holes(normal: Formula) -> tuple[int, ...]:
    """The places in `holes()` of those whose proposition must occur for it to hold anywhere."""
    return tuple(
        place
        for place, hole in enumerate(normal.holes())
        if _with_constants(normal, {hole: FALSE, ~hole: TRUE}) is FALSE
    )


def polarity(formula: Formula, hole: Formula) -> int:
    """1 if a stronger filling makes the formula stronger, -1 if weaker, and 0 if it may do both."""
    normal = nnf(formula)
    negated = ~hole in normal.subformulas()
    plain = hole in normal.substitute({~hole: TRUE}).subformulas()
    return plain - negated


def _with_constants(normal: Formula, constants: Mapping[Formula, Formula]) -> Formula:
    return normal.fold(lambda node, kids: constants.get(node) or _simplified(node, kids))


def _simplified(node: Formula, children: list[Formula]) -> Formula:
    match node.op, children:
        case Op.AND | Op.OR, [a, b]:
            decides, yields = (FALSE, TRUE) if node.op is Op.AND else (TRUE, FALSE)
            if decides in children:
                return decides
            if yields in children:
                return b if a is yields else a
        case Op.EVENTUALLY | Op.ALWAYS | Op.UNTIL | Op.RELEASE, [*_, b] if b in (TRUE, FALSE):
            return b
        case Op.NEXT, [a] if a is FALSE:
            return FALSE
        case Op.WEAK_NEXT, [a] if a is TRUE:
            return TRUE
    return node.with_children(children)
