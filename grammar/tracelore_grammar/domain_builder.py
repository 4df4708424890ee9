"""Builds plans, tasks, actions and methods as lark reduces their rules."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from lark import Token

from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.feeding import span_of
from tracelore_grammar.formula_builder import WrittenAtom, hole_name
from tracelore_grammar.plan_layout import PlanBody
from tracelore_grammar.statement_builder import StatementBuilder, name_of, optional_name
from tracelore_grammar.states import REMEMBERED_PIECES
from tracelore_grammar.syntax import (
    EQUALS,
    ActionBlock,
    ActionStep,
    Atom,
    Htn,
    Literal,
    MethodBlock,
    Name,
    Objects,
    Observation,
    Parameter,
    PlanBlock,
    Span,
    TaskBlock,
    TaskStep,
    Types,
)

Clause = tuple[str, tuple[Literal, ...]]


class DomainBuilder(StatementBuilder):
    def __init__(self, parse: Callable[[str, str], Any]) -> None:
        super().__init__(parse)
        self._line = lru_cache(REMEMBERED_PIECES // 4)(lambda text: parse("plan_line", text))

    def htn(self, children: list[Any]) -> Htn:
        return Htn(children[0])

    def names(self, tokens: list[Token]) -> tuple[Name, ...]:
        return tuple(map(name_of, tokens))

    def types(self, children: list[Any]) -> Types:
        return Types(children[0], optional_name(children[1]))

    def objects(self, children: list[Any]) -> Objects:
        return Objects(children[0], optional_name(children[1]))

    def signature(self, children: list[Any]) -> tuple[Name, tuple[Parameter, ...]]:
        return name_of(children[0]), tuple(children[1:-1])

    def parameter(self, children: list[Any]) -> Parameter:
        variable, kind = children
        return Parameter(Name(span_of(variable), _term(variable)), optional_name(kind))

    def literal(self, children: list[Any]) -> Literal:
        written: WrittenAtom = children[-1]
        atom = Atom(written.name, tuple(map(_term, written.terms)))
        return Literal(written.span, atom, positive=len(children) == 1)

    def equality(self, tokens: list[Token]) -> Literal:
        left, sign, right = tokens
        return Literal(span_of(left, right), Atom(EQUALS, (_term(left), _term(right))), sign == "=")

    def clause(self, children: list[Any]) -> Clause:
        return str(children[0]), tuple(children[1::2])

    def task(self, children: list[Any]) -> TaskBlock:
        (name, parameters), clauses = children[0], _merged(children[1:])
        return TaskBlock(name, parameters, clauses["requires"], clauses["achieves"])

    def action(self, children: list[Any]) -> ActionBlock:
        (name, parameters), clauses = children[0], _merged(children[1:])
        return ActionBlock(name, parameters, clauses["requires"], clauses["effects"])

    def method(self, children: list[Any]) -> MethodBlock:
        (name, parameters), clauses = children[0], _merged(children[1:])
        if len(clauses["task"]) != 1:
            message = 'a method does exactly one task; give it one line such as "task get-to(?t)"'
            raise BadSyntax.at(name.span, message)
        [task] = clauses["task"]
        return MethodBlock(name, parameters, task, clauses["requires"], clauses["subtasks"])

    def plan_title(self, tokens: list[Token]) -> Name | None:
        return name_of(tokens[0]) if tokens else None

    def plan(self, children: list[Any]) -> PlanBlock:
        mark, name, text = children
        start = span_of(text).start
        if (beside := text.partition("\n")[0]).strip()[:1] not in ("", "#"):
            message = "a plan's steps start on the next line, indented; move this down"
            raise BadSyntax.at(Span(start, start + len(beside)), message)
        body = PlanBody(str(text), start, self._line)
        return PlanBlock(mark, name, tuple(body.objects), body.steps)

    def observation(self, tokens: list[Token]) -> Observation:
        members = self.members(tokens[0])
        if "=" in tokens[0] and any(member.attributes for member in members):
            message = "only traces have attributes; in a plan, write a fact such as fuel(car, low)"
            raise BadSyntax.at(span_of(tokens[0]), message)
        true = frozenset([member.atom for member in members if member.sign == "+"])
        false = frozenset([member.atom for member in members if member.sign == "-"])
        complete = "..." not in [member.sign for member in members]
        return Observation(span_of(tokens[0]), true, false, complete)

    def action_step(self, children: list[WrittenAtom]) -> ActionStep:
        return ActionStep(children[0].span, children[0].ground())

    def task_step(self, children: list[WrittenAtom]) -> TaskStep:
        return TaskStep(children[0].span, children[0].ground(), during=False, steps=())

    def during_step(self, children: list[WrittenAtom]) -> TaskStep:
        return TaskStep(children[0].span, children[0].ground(), during=True, steps=())

    def no_step(self, _: list[Any]) -> None:
        return None


def _term(token: Token) -> str:
    if token.type == "HOLE":
        return f"?{hole_name(token)}"
    if token.startswith("?"):
        raise BadSyntax.at(span_of(token), 'only variables start with "?"; remove the quotes')
    return str(token)


def _merged(clauses: list[Clause]) -> dict[str, tuple[Literal, ...]]:
    merged: dict[str, tuple[Literal, ...]] = defaultdict(tuple)
    for keyword, literals in clauses:
        merged[keyword] += literals
    return merged
