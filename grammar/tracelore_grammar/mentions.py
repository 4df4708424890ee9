"""Every name that a block mentions, with what it names. Trees leave these out to stay small."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from enum import Enum, auto
from typing import NamedTuple

from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.formula import Op
from tracelore_grammar.names import atom_text, normalize
from tracelore_grammar.syntax import FormulaNode, Name, Span
from tracelore_grammar.tokens import read_name, scan, scan_steps

_KEY = re.compile(r'[^\s,"“”„](?:[^,"“”„]*[^\s,"“”„])?')


class Role(Enum):
    PROPOSITION = auto()
    HOLE = auto()
    CLASS = auto()
    PATTERN = auto()
    TITLE = auto()  # of a trace, plan, spec or question
    TYPE = auto()
    OBJECT = auto()
    VARIABLE = auto()
    PREDICATE = auto()
    CALL = auto()  # a task or an action; a method's subtask may be either
    METHOD = auto()
    ATTRIBUTE = auto()  # of a step, or as a key in `per=`


class Mention(NamedTuple):
    role: Role
    name: str
    span: Span
    defines: bool = False


class ScannedAtom(NamedTuple):
    span: Span
    name: Name
    arguments: list[Name]


def mentions(block: Block) -> list[Mention]:
    """In the order of the text. A broken block has none."""
    return sorted(_mentions(block), key=lambda mention: mention.span)


def scan_atoms(text: str, span: Span, *, has_details: bool = False) -> list[ScannedAtom]:
    """The atoms in a stretch of a valid block: a trace, a state, a step or a condition.

    In a trace that `has_details`, durations and attributes are passed over.
    """
    atoms: list[ScannedAtom] = []
    inside, previous = False, ""
    for kind, written, where in (scan_steps if has_details else scan)(text, *span):
        if kind in ("word", "string", "hole") and previous != "*":
            marker = "?" if kind == "hole" else ""
            name = Name(where, marker + read_name(written.lstrip("?"), where))
            if inside:
                atoms[-1].arguments.append(name)
            else:
                atoms.append(ScannedAtom(where, name, []))
        elif written == "(":
            inside = True
        elif written == ")":
            inside = False
            if atoms[-1].arguments or previous == "(":
                atoms[-1] = atoms[-1]._replace(span=Span(atoms[-1].span.start, where.end))
        previous = written
    return atoms


def formula_of(statement: syntax.Statement | None) -> FormulaNode | None:
    match statement:
        case syntax.SpecLine(formula=formula) | syntax.PatternLine(formula=formula):
            return formula
        case (
            syntax.Learn(pattern=FormulaNode() as node) | syntax.Mine(pattern=FormulaNode() as node)
        ):
            return node
    return None


def _mentions(block: Block) -> Iterator[Mention]:
    statement = block.statement
    if mark := getattr(statement, "mark", None):
        yield from _named(Role.CLASS, [mark.class_name])
    if formula := formula_of(statement):
        yield from _in_formula(formula, block.text)
    for setting in getattr(statement, "settings", ()):
        yield from _keys(setting, block.text) if setting.name == "per" else ()
    match statement:
        case syntax.Props():
            yield from _named(Role.PROPOSITION, statement.propositions, defines=True)
        case syntax.TraceLine():
            yield from _named(Role.TITLE, [statement.name], defines=True)
            steps = Span(statement.runs_start, len(block.text))
            has_details = statement.gaps is not None or "=" in block.text
            for atom in scan_atoms(block.text, steps, has_details=has_details):
                name = atom_text(atom.name.text, [argument.text for argument in atom.arguments])
                yield Mention(Role.PROPOSITION, name, atom.span)
            yield from _attributes(block.text, steps) if "=" in block.text else ()
        case syntax.EventLine():
            yield from _named(Role.PROPOSITION, [statement.name], defines=True)
        case syntax.SpecLine():
            yield from _named(Role.CLASS, [statement.class_name])
            yield from _named(Role.TITLE, [statement.name], defines=True)
        case syntax.Learn() | syntax.Mine():
            yield from _named(Role.TITLE, [statement.name], defines=True)
            if isinstance(statement.pattern, Name):
                yield from _named(Role.PATTERN, [statement.pattern])
        case syntax.PatternLine():
            yield from _named(Role.PATTERN, [statement.name], defines=True)
        case syntax.Types():
            yield from _named(Role.TYPE, statement.names, defines=True)
            yield from _named(Role.TYPE, [statement.parent])
        case syntax.Objects():
            yield from _in_objects(statement)
        case syntax.TaskBlock() | syntax.ActionBlock() | syntax.MethodBlock():
            yield from _in_schema(statement, block.text)
        case syntax.PlanBlock():
            yield from _named(Role.TITLE, [statement.name], defines=True)
            for objects in statement.objects:
                yield from _in_objects(objects)
            for step in statement.walk():
                role = Role.PREDICATE if isinstance(step, syntax.Observation) else Role.CALL
                yield from _in_atoms(role, block.text, step.span)


def _named(role: Role, names: Iterable[Name | None], defines: bool = False) -> Iterator[Mention]:
    return (Mention(role, name.text, name.span, defines) for name in names if name)


def _in_formula(formula: FormulaNode, text: str) -> Iterator[Mention]:
    for node in formula.walk():
        op, name = node.formula.op, node.formula.name
        if op is Op.PROP:
            yield Mention(Role.PROPOSITION, name, _unbracketed(text, node.span))
        elif op in (Op.PROP_HOLE, Op.FORMULA_HOLE):
            yield Mention(Role.HOLE, op.value + name, _unbracketed(text, node.span))
    if "?" in text and "[" in text:
        for bound in (token for token in scan(text, *formula.span) if token.kind == "bound"):
            holes = (
                t for t in scan(text, bound.span.start + 1, bound.span.end) if t.kind == "hole"
            )
            yield from (Mention(Role.HOLE, normalize(hole.text), hole.span) for hole in holes)


def _attributes(text: str, steps: Span) -> Iterator[Mention]:
    for token in scan_steps(text, *steps):
        if token.kind == "attribute":
            name = next(scan(text, *token.span))
            yield Mention(Role.ATTRIBUTE, read_name(name.text, name.span), name.span)


def _keys(setting: syntax.Setting, text: str) -> Iterator[Mention]:
    start = text.index("=", setting.span.start) + 1
    for key in _KEY.finditer(text, start, setting.span.end):
        yield Mention(Role.ATTRIBUTE, normalize(key[0]), Span(*key.span()))


def _unbracketed(text: str, span: Span) -> Span:
    tokens = [token for token in scan(text, *span) if token.kind != "comment"]
    depth = next(index for index, token in enumerate(tokens) if token.text != "(")
    return Span(tokens[depth].span.start, tokens[-1 - depth].span.end)


def _in_objects(objects: syntax.Objects) -> Iterator[Mention]:
    yield from _named(Role.OBJECT, objects.names, defines=True)
    yield from _named(Role.TYPE, [objects.type])


def _in_schema(schema: syntax.Schema, text: str) -> Iterator[Mention]:
    yield from _named(Role.METHOD if schema.calls else Role.CALL, [schema.name], defines=True)
    for parameter in schema.parameters:
        yield from _named(Role.VARIABLE, [parameter.variable], defines=True)
        yield from _named(Role.TYPE, [parameter.type])
    for call in schema.calls:
        yield from _in_atoms(Role.CALL, text, call.span)
    for condition in schema.conditions:
        if condition.atom.name == syntax.EQUALS:
            yield from (_term(atom.name) for atom in scan_atoms(text, condition.span))
        else:
            yield from _in_atoms(Role.PREDICATE, text, condition.span)


def _in_atoms(role: Role, text: str, span: Span) -> Iterator[Mention]:
    for atom in scan_atoms(text, span):
        yield Mention(role, atom.name.text, atom.name.span)
        yield from map(_term, atom.arguments)


def _term(name: Name) -> Mention:
    return Mention(
        Role.VARIABLE if name.text.startswith("?") else Role.OBJECT, name.text, name.span
    )
