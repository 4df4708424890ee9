"""Writes an answer into the file. Doing so twice is the same as doing it once."""

from __future__ import annotations

from functools import lru_cache

from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.parser import parse_document
from tracelore_server.draft import Draft
from tracelore_server.features.editing import above, below, declare
from tracelore_server.text import Edit

_ACCEPTED = (syntax.SpecLine, syntax.TaskBlock, syntax.MethodBlock, syntax.ActionBlock)


def accept(draft: Draft, line: int, text: str) -> list[Edit]:
    """Each statement of the text replaces its namesake, or else goes beside the one at the line."""
    blocks = _blocks(text)
    kinds = [kind for kind in _ACCEPTED if any(isinstance(b.statement, kind) for b in blocks)]
    present = {
        _identity(block): block for kind in kinds for block, _ in draft.document.statements(kind)
    }
    edits, new, names = [], [], []
    for block in blocks:
        if isinstance(block.statement, syntax.SpecLine):
            names += block.statement.formula.formula.propositions()
        if (old := present.get(_identity(block))) is None:
            new.append(block.text)
        elif old.statement != block.statement:
            edits.append(Edit(old.place(), block.text.rstrip()))
    if new:
        edits.append(_beside(draft.blocks[draft.number_at(line)], "\n".join(new).rstrip()))
    return [*declare(draft, names), *edits]


@lru_cache(256)
def _blocks(text: str) -> tuple[Block, ...]:
    """Remembered, since every hint carries its edits, and hints are asked for at each key."""
    return parse_document(text).blocks


def _identity(block: Block) -> object:
    statement = block.statement
    name = getattr(statement, "name", None)
    return (type(statement), getattr(statement, "class_name", None), name) if name else statement


def _beside(block: Block, text: str) -> Edit:
    if isinstance(block.statement, syntax.PlanBlock):
        return above(block, text)
    return below(block, text if isinstance(block.statement, syntax.Question) else f"\n{text}")
