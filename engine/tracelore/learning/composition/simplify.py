"""Rewrites that keep a formula's meaning and never add to its size, in negation normal form."""

from __future__ import annotations

from functools import lru_cache

from tracelore.logic.normal_form import DUAL
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, conjunction, disjunction, operands

# The unary operators that distribute over each connective, the most general of a pair first.
_DISTRIBUTES = {
    Op.AND: ((Op.ALWAYS,), (Op.NEXT, Op.WEAK_NEXT)),
    Op.OR: ((Op.EVENTUALLY,), (Op.WEAK_NEXT, Op.NEXT)),
}


def simplified(formula: Formula) -> Formula:
    """It brings in no operator that was not there, so an operator list stays obeyed."""
    return formula.fold(lambda node, kids: build(node.op, *kids) if kids else node)


@lru_cache(maxsize=1 << 14)
def build(op: Op, *children: Formula) -> Formula:
    """One simplified node over simplified children."""
    if op in (Op.AND, Op.OR):
        return _connect(op, [part for child in children for part in operands(child, op)])
    goal = children[-1]
    if op is Op.NOT:
        return ~goal
    if op in (Op.NEXT, Op.WEAK_NEXT):
        return goal if goal is (FALSE if op is Op.NEXT else TRUE) else Formula(op, goal)
    if goal is TRUE or goal is FALSE:
        return goal
    if op in (Op.EVENTUALLY, Op.ALWAYS):
        if goal.op is (Op.UNTIL if op is Op.EVENTUALLY else Op.RELEASE):
            return build(op, goal.children[1])
        return goal if goal.op is op else Formula(op, goal)
    useless, absorbing = (FALSE, Op.EVENTUALLY) if op is Op.UNTIL else (TRUE, Op.ALWAYS)
    if children[0] in (useless, goal) or goal.op is absorbing:
        return goal
    return Formula(op, *children)


def _connect(op: Op, parts: list[Formula]) -> Formula:
    neutral, absorbing = (TRUE, FALSE) if op is Op.AND else (FALSE, TRUE)
    parts = [part for part in dict.fromkeys(parts) if part is not neutral]
    if absorbing in parts or any(p.op is Op.NOT and p.children[0] in parts for p in parts):
        return absorbing
    for family in _DISTRIBUTES[op]:
        alike = [part for part in parts if part.op in family]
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
