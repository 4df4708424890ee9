"""Builds traces and questions as lark reduces their rules."""

from __future__ import annotations

from typing import Any

from lark import Token

from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.feeding import span_of, split_setting
from tracelore_grammar.formula import Op
from tracelore_grammar.formula_builder import WrittenAtom
from tracelore_grammar.states import StateBuilder
from tracelore_grammar.syntax import (
    Classify,
    EventLine,
    FormulaNode,
    Learn,
    Mark,
    Mine,
    Name,
    PatternLine,
    Props,
    ReadLine,
    Setting,
    Span,
    SpecLine,
    TraceLine,
    Use,
)
from tracelore_grammar.tokens import read_name, read_string


class StatementBuilder(StateBuilder):
    def first(self, children: list[Any]) -> Any:
        return children[0]

    def props(self, atoms: list[WrittenAtom]) -> Props:
        return Props(tuple(Name(atom.span, atom.ground().proposition) for atom in atoms))

    def trace(self, children: list[Any]) -> TraceLine:
        mark, title, steps = children
        runs, gaps = self.runs(steps)
        if not runs:
            message = "a trace needs at least one state; {} is the state where nothing holds"
            raise BadSyntax.at(Span(0, span_of(steps).start), message)
        propositions = frozenset[str]().union(*[run.state for run in runs])
        return TraceLine(mark, optional_name(title), runs, propositions, span_of(steps).start, gaps)

    def label(self, tokens: list[Token]) -> Mark:
        sign = "" if tokens[0].type == "CLASS" else str(tokens[0])
        class_name = name_of(tokens[-1]) if tokens[-1].type == "CLASS" else None
        return Mark(span_of(tokens[0]), sign, class_name)

    def settings(self, tokens: list[Token]) -> tuple[Setting, ...]:
        return tuple(map(_setting, tokens))

    def use(self, children: list[Any]) -> Use:
        path, settings, mark, more_settings = children
        return Use(name_of(path), settings + (more_settings or ()), mark)

    def read(self, children: list[Any]) -> ReadLine:
        return ReadLine(children[0])

    def event(self, tokens: list[Token]) -> EventLine:
        return EventLine(name_of(tokens[0]), tuple(map(name_of, tokens[1:])))

    def spec(self, children: list[Any]) -> SpecLine:
        class_name, title, formula, settings = children
        for node in formula.walk():
            bound = node.formula.bound
            if node.formula.op in (Op.PROP_HOLE, Op.FORMULA_HOLE) or (bound and bound.holes):
                raise BadSyntax.at(
                    node.span, "a spec has no holes; to fill them, use learn or mine"
                )
        return SpecLine(optional_name(class_name), optional_name(title), formula, settings)

    def learn(self, children: list[Any]) -> Learn:
        title, pattern, settings = children
        return Learn(optional_name(title), pattern and _with_holes(pattern), settings)

    def mine(self, children: list[Any]) -> Mine:
        title, pattern, settings = children
        if pattern and pattern.formula.op is Op.PROP:
            return Mine(optional_name(title), Name(pattern.span, pattern.formula.name), settings)
        return Mine(optional_name(title), pattern, settings)

    def classify(self, children: list[Any]) -> Classify:
        return Classify(children[0])

    def pattern(self, children: list[Any]) -> PatternLine:
        title, formula, settings = children
        return PatternLine(name_of(title), _with_holes(formula), settings)


def name_of(token: Token) -> Name:
    span = span_of(token)
    if token.type != "TITLE":
        return Name(span, str(token))
    span = Span(span.start, span.start + len(token))
    return Name(span, read_name(str(token), span))


def optional_name(token: Token | None) -> Name | None:
    return None if token is None else name_of(token)


def _setting(token: Token) -> Setting:
    name, value = split_setting(token)
    span = span_of(token)
    return Setting(span, name, read_string(value, span) if value[0] in '"“”„' else value)


def _with_holes(pattern: FormulaNode) -> FormulaNode:
    if pattern.formula.first_hole():
        return pattern
    cause = "a pattern needs a hole such as ?a or ??a"
    if pattern.children:
        raise BadSyntax.at(pattern.span, f"{cause}; to check it, use spec")
    error = BadSyntax.at(pattern.span, f"{cause}; to name this line, add a colon")
    raise error.mended_by(":", pattern.span.end)
