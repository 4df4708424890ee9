"""Recognises a formula that confines another to stretches of the trace, as Dwyer's scopes do."""

from __future__ import annotations

from typing import NamedTuple

from tracelore_grammar.formula import Formula, Op, operands
from tracelore_grammar.operators import ATOMS, CONNECTIVES, FUTURE_TWIN


class Scope(NamedTuple):
    """`body` holds on each stretch from `opens` to just before `closes`, taken as a trace."""

    body: Formula
    opens: Formula | None
    closes: Formula | None
    must_close: bool = True
    """Whether a stretch that runs to the end of the trace is exempt."""


def find_scope(formula: Formula) -> Scope | None:
    if any(node.bound or node.op in FUTURE_TWIN for node in formula.subformulas()):
        return None  # These would see past the ends of a stretch.
    match formula:
        case Formula(Op.WEAK_UNTIL, (Formula(Op.NOT, (q,)), Formula(Op.AND, (same, body)))):
            return Scope(body, q, None) if q is same and q.op in ATOMS else None
        case Formula(Op.IMPLIES, (Formula(Op.EVENTUALLY, (r,)), inside)):
            # This stretch may be empty, where "the first step" would mean nothing.
            found = _unconfined(inside, r)
            return Scope(found, None, r) if found and not _reads_first_step(found) else None
        case Formula(Op.ALWAYS, (Formula(Op.IMPLIES, (start, inside)),)):
            match operands(start, Op.AND):
                case [q, Formula(Op.NOT, (r,)), *rest] if q.op in ATOMS:
                    found = _unconfined(inside, r)
                    if found and rest in ([], [Formula(Op.EVENTUALLY, r)]):
                        return Scope(found, q, r, bool(rest))
    return None


def _unconfined(formula: Formula, r: Formula) -> Formula | None:
    """The formula that this one is with every operator made to stop at `r`, if it is temporal."""
    plain: dict[Formula, Formula] = {}
    for node in formula.subformulas():
        op, parts = _unstopped(node, r)
        if op is not None and all(part in plain for part in parts):
            plain[node] = Formula(op, *(plain[part] for part in parts), name=node.name)
    found = plain.get(formula)
    return found if r.op in ATOMS and found is not formula else None


def _unstopped(node: Formula, r: Formula) -> tuple[Op | None, tuple[Formula, ...]]:
    inside = ~r
    match node.op, node.children:
        case Op.NEXT, (Formula(Op.AND, (guard, a)),) if guard is inside:
            return Op.NEXT, (a,)
        case Op.UNTIL, (left, Formula(Op.AND, (b, guard))) if guard is inside:
            if left is inside:
                return Op.EVENTUALLY, (b,)
            if left.op is Op.AND and left.children[1] is inside:
                return Op.UNTIL, (left.children[0], b)
        case Op.WEAK_UNTIL, (a, end) if end is r:
            return Op.ALWAYS, (a,)
        case Op.WEAK_UNTIL, (a, Formula(Op.OR, (b, end))) if end is r:
            return Op.WEAK_UNTIL, (a, b)
    kept = node.op in CONNECTIVES or (node.op in ATOMS and node is not r)
    return node.op if kept else None, node.children


def _reads_first_step(formula: Formula) -> bool:
    return formula.fold(
        lambda node, parts: any(parts) if node.op in CONNECTIVES else node.op in {*ATOMS, Op.NEXT}
    )
