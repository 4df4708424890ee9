"""Declares a name that is used, with the types that its other uses imply."""

from __future__ import annotations

from tracelore.htn.model import ROOT_TYPE
from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.fixes import Declared
from tracelore_grammar.mentions import Mention, Role
from tracelore_grammar.names import quote, write_name
from tracelore_server.draft import Draft, Spot
from tracelore_server.features.context import context_at
from tracelore_server.features.editing import above, declare
from tracelore_server.features.renaming import spelling
from tracelore_server.features.vocabulary import Vocabulary
from tracelore_server.text import Edit


def declaration(
    draft: Draft, block: Block, mention: Mention, kind: Declared
) -> tuple[str, list[Edit]]:
    """A title, and the edits."""
    if kind is Declared.PROPOSITION:
        return f"Declare {quote(mention.name)} in props", declare(draft, [mention.name])
    names, written = Vocabulary(draft), spelling(mention.role, mention.name, block)
    if kind is Declared.TASK:
        types = names.signatures[Role.CALL, mention.name].types
        parameters = ", ".join(_typed(f"?x{n}", each) for n, each in enumerate(types, 1))
        line = f"task {written}({parameters})" if types else f"task {written}"
        return f"Add {line}", [above(block, line)]
    typed = _typed(written, _type_at(names, Spot(0, block, mention.span.start)))
    if kind is Declared.PARAMETER:
        return f"Add the parameter {typed}", [_parameter(block, typed)]
    line = f"objects {typed}"
    return f"Add {line}", [_in_plan(block, line) if kind is Declared.OBJECT else above(block, line)]


def _typed(written: str, kind: str) -> str:
    return written if kind == ROOT_TYPE else f"{written}: {write_name(kind)}"


def _type_at(names: Vocabulary, spot: Spot) -> str:
    if argument := context_at(spot).argument:
        role, name, index = argument
        signature = names.signatures.get((role, name))
        if signature and index < len(signature.types):
            return signature.types[index]
    return ROOT_TYPE


def _parameter(block: Block, typed: str) -> Edit:
    schema = block.statement
    assert isinstance(schema, syntax.Schema)
    if schema.parameters:
        last = schema.parameters[-1]
        return Edit.within(block, (last.type or last.variable).span.end, f", {typed}")
    end = schema.name.span.end
    if block.text.startswith("(", end):
        return Edit.within(block, end + 1, typed)
    return Edit.within(block, end, f"({typed})")


def _in_plan(block: Block, line: str) -> Edit:
    """Above the first step, and as far indented."""
    plan = block.statement
    assert isinstance(plan, syntax.PlanBlock)
    start = block.text.rfind("\n", 0, plan.steps[0].span.start) + 1
    indent = len(block.text[start:]) - len(block.text[start:].lstrip())
    return Edit.within(block, start, f"{block.text[start : start + indent]}{line}\n")
