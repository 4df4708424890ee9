"""Negation normal form, and the way back to a readable formula."""

from __future__ import annotations

from functools import partial

from tracelore_grammar.bounds import Bound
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
from tracelore_grammar.operators import ATOMS, DUAL, OPERATORS, Algebra

Polarities = tuple[Formula, Formula]


def nnf(formula: Formula) -> Formula:
    """The formula over operators that have duals, with `!` on propositions and holes only."""
    return formula.fold(_polarities)[0]


def negation(formula: Formula) -> Formula:
    """The negated formula, in negation normal form."""
    return formula.fold(_polarities)[1]


def readable(formula: Formula) -> Formula:
    """The same formula, of the same size, as a person would write it: with `->`, `W`, `last`."""
    return nnf(formula).fold(_readable)


def _polarities(node: Formula, children: list[Polarities]) -> Polarities:
    """The normal forms of a node and of its negation."""
    if node.op in DUAL:
        return _join(node.op, *children, bound=node.bound)
    if node.op in ATOMS:
        return node, ~node
    if node.op is Op.LAST:
        return _join(Op.WEAK_NEXT, _POLARITIES.false)
    if node.op is Op.WEAK_UNTIL:
        return _join(Op.RELEASE, children[1], _join(Op.OR, *children))
    return _POLARITIES.expand(OPERATORS[node.op].expansion, children)


def _join(op: Op, *children: Polarities, bound: Bound | None = None) -> Polarities:
    plain = Formula(op, *(child[0] for child in children), bound=bound)
    return plain, Formula(DUAL[op], *(child[1] for child in children), bound=bound)


_POLARITIES = Algebra[Polarities](
    (TRUE, FALSE), (FALSE, TRUE), partial(_join, Op.AND), partial(_join, Op.OR), lambda a: a[::-1]
)


def _readable(node: Formula, children: list[Formula]) -> Formula:
    match None if node.bound else node.op:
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
    """Whether it is `!p` beneath G, N, H and Z alone, so that its negation says that p happens."""
    while formula.op in DUAL and len(formula.children) == 1 and OPERATORS[formula.op].at_edge:
        formula = formula.children[0]
    return formula.op is Op.NOT
