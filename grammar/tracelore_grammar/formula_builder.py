"""Builds atoms and formulas as lark reduces their rules."""

from __future__ import annotations

from typing import Any, NamedTuple

from lark import Token, Transformer

from tracelore_grammar import limits
from tracelore_grammar.bounds import Bound, read_bound
from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.feeding import span_of
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.syntax import Atom, FormulaNode, Span
from tracelore_grammar.tokens import read_name


class WrittenAtom(NamedTuple):
    span: Span
    name: str
    terms: list[Token]

    def ground(self) -> Atom:
        for term in self.terms:
            if term.type == "HOLE":
                message = f"{term} is a variable, and only tasks, actions and methods have them"
                raise BadSyntax.at(span_of(term), f"{message}; write an object's name")
        return Atom(self.name, tuple(map(str, self.terms)))


class FormulaBuilder(Transformer[Token, Any]):
    def atom(self, tokens: list[Token]) -> WrittenAtom:
        return WrittenAtom(span_of(tokens[0], tokens[-1]), str(tokens[0]), tokens[1:-1])

    def proposition(self, children: list[WrittenAtom]) -> FormulaNode:
        return FormulaNode(children[0].span, prop(children[0].ground().proposition))

    def leaf(self, tokens: list[Token]) -> FormulaNode:
        [token] = tokens
        if token.type == "CONSTANT":
            return FormulaNode(span_of(token), Formula(Op(str(token))))
        op = Op.PROP_HOLE if token.type == "HOLE" else Op.FORMULA_HOLE
        return FormulaNode(span_of(token), Formula(op, name=hole_name(token)))

    def unary(self, children: list[Any]) -> FormulaNode:
        token, bound, node = children
        span = Span(span_of(token).start, node.span.end)
        for symbol in reversed(token.replace("WX", "N")):
            node, bound = _joined(span, Op(symbol), bound, node), None
        result: FormulaNode = node
        return result

    def binary(self, children: list[Any]) -> FormulaNode:
        left, token, *rest, right = children
        span = Span(left.span.start, right.span.end)
        return _joined(span, Op(str(token)), rest[0] if rest else None, left, right)

    def bracketed(self, children: list[Any]) -> FormulaNode:
        opening, node, closing = children
        return FormulaNode(span_of(opening, closing), node.formula, node.children, node.depth)


def hole_name(token: Token) -> str:
    return read_name(token.lstrip("?"), span_of(token))


def _joined(span: Span, op: Op, bound: Token | None, *children: FormulaNode) -> FormulaNode:
    depth = 1 + max(child.depth for child in children)
    if depth > limits.FORMULA_DEPTH:
        message = f"this formula is more than {limits.FORMULA_DEPTH:,} operators deep; split it"
        raise BadSyntax.at(span, message)
    formula = Formula(op, *(child.formula for child in children), bound=_bound(op, bound))
    return FormulaNode(span, formula, children, depth)


def _bound(op: Op, token: Token | None) -> Bound | None:
    if token is None:
        return None
    if not OPERATORS[op].takes_bound:
        remedy = "write (a U[...] b) | G[...] a" if op is Op.WEAK_UNTIL else "remove it"
        raise BadSyntax.at(span_of(token), f"{op.value} takes no bound; {remedy}")
    try:
        return read_bound(str(token))
    except ValueError as error:
        raise BadSyntax.at(span_of(token), str(error)) from None
