"""Rewrites that keep a formula's meaning and never add to its size, in negation normal form.

None brings in an operator that was not there, so an operator list stays obeyed.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, conjunction, disjunction, operands
from tracelore_grammar.operators import DUAL, OPERATORS, PAST_TWIN, TEMPORAL

# The unary operators that distribute over `&`, the strongest of a family first.
_OVER_AND = [(Op.ALWAYS,), (Op.NEXT, Op.WEAK_NEXT)]
_OVER_AND += [tuple(PAST_TWIN[op] for op in family) for family in _OVER_AND]
_DISTRIBUTES = {Op.AND: _OVER_AND, Op.OR: [tuple(DUAL[op] for op in f) for f in _OVER_AND]}


def simplified(formula: Formula) -> Formula:
    return formula.fold(lambda n, kids: build(n.op, *kids, bound=n.bound) if kids else n)


def with_constants(normal: Formula, constants: Mapping[Formula, Formula]) -> Formula:
    """With `true` or `false` for some subformulas. What they do not decide keeps its shape."""

    def fold(node: Formula, children: list[Formula]) -> Formula:
        known = constants.get(node) or _decided(node.op, children, node.bound)
        return known or node.with_children(children)

    return normal.fold(fold)


@lru_cache(maxsize=1 << 14)
def build(op: Op, *children: Formula, bound: Bound | None = None) -> Formula:
    """One simplified node over simplified children."""
    if op in (Op.AND, Op.OR):
        return _connect(op, [part for child in children for part in operands(child, op)])
    if decided := _decided(op, list(children), bound):
        return decided
    row, goal = OPERATORS[op], children[-1]
    if row.recurs and row.dual and not bound:
        if len(children) == 2 and children[0] is goal:
            return goal
        if _recurs_alike(op, goal):
            # `F F a` and `b U F a` are `F a`, and so is `F(b U a)`.
            if len(goal.children) == 1:
                return goal
            if len(children) == 1:
                return build(op, goal.children[1])
    return Formula(op, *children, bound=bound)


def _decided(op: Op, children: list[Formula], bound: Bound | None) -> Formula | None:
    """What a node comes to if a constant operand makes the operator needless."""
    if op in (Op.AND, Op.OR):
        neutral, absorbing = (TRUE, FALSE) if op is Op.AND else (FALSE, TRUE)
        if absorbing in children:
            return absorbing
        return children[children[0] is neutral] if neutral in children else None
    if op not in TEMPORAL or op not in DUAL:
        return None
    row, goal = OPERATORS[op], children[-1]
    hopeless, sure = (TRUE, FALSE) if row.at_edge else (FALSE, TRUE)
    sees_this_step = row.recurs and not (bound and (bound.low or bound.holes))
    stops_here = goal is sure or (len(children) == 2 and children[0] is hopeless)
    return goal if goal is hopeless or (sees_this_step and stops_here) else None


def _recurs_alike(op: Op, other: Formula) -> bool:
    """Whether both look the same way, and both for some step or both at every step."""
    ours, theirs = OPERATORS[op], OPERATORS.get(other.op)
    if not (theirs and theirs.recurs and theirs.dual) or other.bound:
        return False
    return (ours.direction, ours.at_edge) == (theirs.direction, theirs.at_edge)


def _connect(op: Op, parts: list[Formula]) -> Formula:
    neutral, absorbing = (TRUE, FALSE) if op is Op.AND else (FALSE, TRUE)
    parts = [part for part in dict.fromkeys(parts) if part is not neutral]
    if absorbing in parts or any(p.op is Op.NOT and p.children[0] in parts for p in parts):
        return absorbing
    for family in _DISTRIBUTES[op]:
        alike = [part for part in parts if part.op in family and not part.bound]
        if len(alike) > 1:
            outer = min((part.op for part in alike), key=family.index)
            merged = build(outer, build(op, *(part.children[0] for part in alike)))
            return build(op, *(part for part in parts if part not in alike), merged)
    owner: dict[Formula, Formula] = {}
    for part in parts:
        for factor in operands(part, DUAL[op]):
            if owner.setdefault(factor, part) is not part:
                pair = owner[factor], part
                rests = [_without(factor, whole, DUAL[op]) for whole in pair]
                merged = build(DUAL[op], factor, build(op, *rests))
                return build(op, *(other for other in parts if other not in pair), merged)
    return conjunction(parts) if op is Op.AND else disjunction(parts)


def _without(factor: Formula, whole: Formula, op: Op) -> Formula:
    return build(op, *(part for part in operands(whole, op) if part is not factor))
