"""From the blocks of `.lore` files to plans and declarations."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache

from tracelore.htn.model import (
    EQUALS,
    ROOT_TYPE,
    Action,
    Atom,
    Domain,
    Literal,
    Method,
    Parameter,
    Pattern,
    Task,
    Term,
    Types,
    every,
)
from tracelore.htn.plans import Corpus, PlacedPlan, PlanBuilder
from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.fixes import Declaration, Declared
from tracelore_grammar.source import InputError, Problem


class LoreReader:
    """Reads a document again and again, converting only the plans that changed."""

    def __init__(self) -> None:
        self._plans: dict[str, PlacedPlan] = {}

    def read(self, blocks: Iterable[Block]) -> Corpus:
        blocks = list(blocks)
        declarations = _Declarations(blocks)
        earlier, self._plans = self._plans, {}
        plans = []
        for block in blocks:
            if isinstance(block.statement, syntax.PlanBlock):
                try:
                    plan = earlier.get(block.text) or _plan(block, block.statement)
                except InputError as error:
                    declarations.problems += error.problems
                else:
                    self._plans[block.text] = plan.moved(block.source, block.line)
                    plans.append(self._plans[block.text])
        return Corpus(declarations.domain(), tuple(plans), tuple(declarations.problems))


def _plan(block: Block, statement: syntax.PlanBlock) -> PlacedPlan:
    builder = PlanBuilder()
    for line in statement.objects:
        _declare_objects(block, line, builder.objects)
    _add_steps(block, statement.steps, builder)
    mark = statement.mark
    return builder.finish(
        statement.name.text if statement.name else "",
        block.place(),
        (mark.sign or None) if mark else None,
        mark.class_name.text if mark and mark.class_name else None,
    )


def _add_steps(block: Block, steps: Sequence[syntax.PlanStep], builder: PlanBuilder) -> None:
    levels = [iter(steps)]
    while levels:
        step = next(levels[-1], None)
        if step is None:
            levels.pop()
            if levels:
                builder.close()
        elif isinstance(step, syntax.Observation):
            true, false = frozenset(map(_atom, step.true)), frozenset(map(_atom, step.false))
            builder.observe(true, false, step.complete, block.place(step.span))
        elif isinstance(step, syntax.ActionStep):
            builder.step(_atom(step.atom), block.place(step.span))
        else:
            builder.open(_atom(step.atom), not step.during, block.place(step.span))
            levels.append(iter(step.steps))


@lru_cache(maxsize=1 << 16)
def _atom(atom: syntax.Atom) -> Atom:
    return (atom.name, *atom.arguments)


def _declare_objects(block: Block, line: syntax.Objects, objects: dict[str, str]) -> None:
    kind = line.type.text if line.type else ROOT_TYPE
    for name in line.names:
        if objects.setdefault(name.text, kind) != kind:
            message = f'"{name.text}" already has the type {objects[name.text]}; give it one type'
            raise InputError(block.problem(name.span, message))


class _Declarations:
    def __init__(self, blocks: Sequence[Block]) -> None:
        self.problems: list[Problem] = []
        self._parents: dict[str, str] = {}
        self._constants: dict[str, str] = {}
        self._schemas: dict[str, Task | Action] = {}
        self._methods: dict[str, Method] = {}
        # Types and constants may be declared after the blocks that use them.
        for block in sorted(blocks, key=lambda b: isinstance(b.statement, syntax.Schema)):
            try:
                self._declare(block)
            except InputError as error:
                self.problems += error.problems

    def domain(self) -> Domain:
        return Domain(
            types=Types(self._parents),
            constants=self._constants,
            tasks={n: s for n, s in self._schemas.items() if isinstance(s, Task)},
            actions={n: s for n, s in self._schemas.items() if isinstance(s, Action)},
            methods=tuple(self._methods.values()),
        )

    def _declare(self, block: Block) -> None:
        match statement := block.statement:
            case syntax.Types():
                self._declare_types(block, statement)
            case syntax.Objects():
                _declare_objects(block, statement, self._constants)
            case syntax.TaskBlock() | syntax.ActionBlock() | syntax.MethodBlock():
                schema = _Scope(block, statement, self._constants).schema()
                earlier: Task | Action | Method
                if isinstance(schema, Method):
                    earlier = self._methods.setdefault(schema.name, schema)
                else:
                    earlier = self._schemas.setdefault(schema.name, schema)
                # Several files of plans may each repeat the same declarations.
                if earlier != schema:
                    message = (
                        f'"{schema.name}" is declared differently at {earlier.place}; '
                        "remove or rename one of the two"
                    )
                    raise InputError(Problem(message, schema.place, related=(earlier.place,)))

    def _declare_types(self, block: Block, line: syntax.Types) -> None:
        parent = line.parent.text if line.parent else ROOT_TYPE
        for name in line.names:
            known = self._parents.get(name.text, ROOT_TYPE)
            if parent == ROOT_TYPE:
                if name.text != ROOT_TYPE:
                    self._parents[name.text] = known
            elif known not in (ROOT_TYPE, parent):
                message = f'"{name.text}" is already a kind of {known}; a type has one parent'
                raise InputError(block.problem(name.span, message))
            elif Types(self._parents).fits(parent, name.text):
                message = f'"{name.text}" would be its own ancestor; give it another parent'
                raise InputError(block.problem(name.span, message))
            else:
                self._parents[name.text] = parent


class _Scope:
    """The parameters of one task, action or method."""

    def __init__(self, block: Block, statement: syntax.Schema, constants: dict[str, str]) -> None:
        self._block, self._statement, self._constants = block, statement, constants
        self._parameters: dict[str, Parameter] = {}
        for parameter in statement.parameters:
            variable = parameter.variable
            if variable.text in self._parameters:
                message = f"{variable.text} is a parameter twice; rename one"
                raise InputError(block.problem(variable.span, message))
            kind = parameter.type.text if parameter.type else ROOT_TYPE
            self._parameters[variable.text] = Parameter(variable.text[1:], kind)

    def schema(self) -> Task | Action | Method:
        statement = self._statement
        name, parameters = statement.name.text, tuple(self._parameters.values())
        requires, place = self._literals(statement.requires), self._block.place(statement.name.span)
        if isinstance(statement, syntax.TaskBlock):
            return Task(name, parameters, requires, self._literals(statement.achieves), place)
        if isinstance(statement, syntax.ActionBlock):
            return Action(name, parameters, requires, self._literals(statement.effects), place)
        subtasks = tuple(map(self._pattern, statement.subtasks))
        return Method(name, parameters, self._pattern(statement.task), subtasks, requires, place)

    def _literals(self, literals: Iterable[syntax.Literal]) -> tuple[Literal, ...]:
        return tuple(Literal(self._pattern(each), each.positive) for each in literals)

    def _pattern(self, literal: syntax.Literal) -> Pattern:
        name, arguments = literal.atom
        terms = tuple(self._term(argument, literal.span) for argument in arguments)
        return Pattern(EQUALS if name == syntax.EQUALS and len(terms) == 2 else name, terms)

    def _term(self, argument: str, span: syntax.Span) -> Term:
        if argument in self._parameters:
            return list(self._parameters).index(argument)
        if argument in self._constants:
            return argument
        if quantified := re.fullmatch("every ((?:other )*)(.+)", argument):
            return every(quantified[2], quantified[1].count("other") + 1)
        if argument.startswith("?"):
            cause = f"{argument} is not a parameter of {self._statement.name.text}"
            remedy, kind = "; add it to the first line", Declared.PARAMETER
        else:
            cause = f'"{argument}" is neither a parameter nor a constant'
            remedy = f"; declare it at the margin, as in: objects {argument}: TYPE"
            kind = Declared.CONSTANT
        known = [*self._parameters, *(self._constants if kind is Declared.CONSTANT else ())]
        problem = self._block.problem(span, cause).guessing(argument, known, remedy)
        raise InputError(problem.offering(Declaration(argument, kind)))
