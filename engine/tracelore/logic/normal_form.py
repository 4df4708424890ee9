"""Negation normal form, and the way back to a readable formula."""

from __future__ import annotations

from tracelore_grammar.formula import (
    FALSE,
    LAST,
    TRUE,
    Formula,
    Op,
    conjunction,
    disjunction,
    operands,
)

_PAIRS = [
    (Op.TRUE, Op.FALSE),
    (Op.AND, Op.OR),
    (Op.NEXT, Op.WEAK_NEXT),
    (Op.UNTIL, Op.RELEASE),
    (Op.EVENTUALLY, Op.ALWAYS),
]
DUAL = dict(_PAIRS) | {second: first for first, second in _PAIRS}

Polarities = tuple[Formula, Formula]


def nnf(formula: Formula) -> Formula:
    """The formula over `& | X N U R F G` and constants, with `!` on propositions and holes only."""
    return formula.fold(_polarities)[0]


def negation(formula: Formula) -> Formula:
    """The negated formula, in negation normal form."""
    return formula.fold(_polarities)[1]


def readable(formula: Formula) -> Formula:
    """The same formula, of the same size, as a person would write it: with `->`, `W`, `last`."""
    return nnf(formula).fold(_readable)


def _polarities(node: Formula, children: list[Polarities]) -> Polarities:
    """The normal forms of a node and of its negation."""
    match node.op:
        case Op.PROP | Op.PROP_HOLE | Op.FORMULA_HOLE:
            return node, ~node
        case Op.NOT:
            return children[0][::-1]
        case Op.LAST:
            return _join(Op.WEAK_NEXT, (FALSE, TRUE))
        case Op.IMPLIES:
            return _join(Op.OR, children[0][::-1], children[1])
        case Op.WEAK_UNTIL:
            return _join(Op.RELEASE, children[1], _join(Op.OR, *children))
        case Op.IFF:
            a, b = children
            return _join(Op.OR, _join(Op.AND, a, b), _join(Op.AND, a[::-1], b[::-1]))
    return _join(node.op, *children)


def _join(op: Op, *children: Polarities) -> Polarities:
    return Formula(op, *(c[0] for c in children)), Formula(DUAL[op], *(c[1] for c in children))


def _readable(node: Formula, children: list[Formula]) -> Formula:
    match node.op:
        case Op.WEAK_NEXT if children[0] is FALSE:
            return LAST
        case Op.RELEASE if node.children[1].op is Op.OR:
            end, either = node.children
            for index, part in enumerate(either.children):
                if part is end:
                    return Formula(Op.WEAK_UNTIL, readable(either.children[1 - index]), children[0])
        case Op.AND:
            return conjunction(operands(node.with_children(children), Op.AND))
        case Op.OR:
            return _as_implication([part for child in children for part in _alternatives(child)])
    return node.with_children(children)


def _alternatives(formula: Formula) -> list[Formula]:
    if formula.op is not Op.IMPLIES:
        return operands(formula, Op.OR)
    assumption, guarantee = formula.children
    return [*map(negation, operands(assumption, Op.AND)), *operands(guarantee, Op.OR)]


def _as_implication(parts: list[Formula]) -> Formula:
    """Alternatives that only deny things become the assumption."""
    denials = [part for part in parts if _is_denial(part)]
    rest = [part for part in parts if part not in denials]
    if not rest:
        rest.append(denials.pop())
    if not denials:
        return disjunction(rest)
    assumption = conjunction(part for d in denials for part in operands(negation(d), Op.AND))
    return Formula(Op.IMPLIES, assumption, disjunction(rest))


def _is_denial(formula: Formula) -> bool:
    """Whether it is `!p` beneath G and N alone, so that its negation says that p happens."""
    while formula.op in (Op.ALWAYS, Op.WEAK_NEXT):
        formula = formula.children[0]
    return formula.op is Op.NOT
