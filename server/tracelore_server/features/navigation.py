"""Definitions and references."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.mentions import Mention, Role
from tracelore_grammar.source import Place
from tracelore_server.draft import Draft, Spot
from tracelore_server.features.memo import mentions_in
from tracelore_server.text import Cursor

NEARBY_LINES = 150
_LOCAL = (Role.HOLE, Role.VARIABLE, Role.TITLE)


class Occurrence(NamedTuple):
    block: Block
    mention: Mention

    @property
    def place(self) -> Place:
        return self.block.place(self.mention.span)


def mention_at(spot: Spot) -> Mention | None:
    """The innermost, since an attribute may stand among a proposition's arguments."""
    here = [mention for mention in mentions_in(spot.block) if mention.span.touches(spot.offset)]
    return min(here, key=lambda mention: mention.span.end - mention.span.start, default=None)


def references(draft: Draft, cursor: Cursor, *, nearby: bool = False) -> Iterator[Occurrence]:
    spot = draft.spot(cursor)
    if mention := mention_at(spot):
        blocks = scope(draft, spot.block, mention)
        if nearby:
            blocks = [
                b for b in blocks if b is spot.block or abs(b.line - cursor.line) < NEARBY_LINES
            ]
        yield from occurrences(blocks, mention.role, mention.name)


def definition(draft: Draft, cursor: Cursor) -> Place | None:
    """A name's declaration or else its first use, or the file of a `use` line."""
    spot = draft.spot(cursor)
    statement = spot.block.statement
    if isinstance(statement, syntax.Use) and statement.path.span.touches(spot.offset):
        return Place(str(Path(spot.block.source).parent / statement.path.text), 1, 1, 1, 1)
    if (mention := mention_at(spot)) is None:
        return None
    blocks = scope(draft, spot.block, mention)
    declaring = [
        block
        for block in blocks
        if block is spot.block
        or not isinstance(block.statement, syntax.TraceLine | syntax.PlanBlock)
    ]
    if mention.role is Role.ATTRIBUTE:
        traces = [block for block, _ in draft.document.statements(syntax.TraceLine)]
        blocks = [*traces, *blocks]
    defining = (o for o in occurrences(declaring, mention.role, mention.name) if o.mention.defines)
    return (next(defining, None) or next(occurrences(blocks, mention.role, mention.name))).place


def scope(draft: Draft, home: Block, mention: Mention) -> Sequence[Block]:
    """The blocks in which the name means the same thing."""
    if mention.role in _LOCAL or _is_own_object(home, mention):
        return [home]
    if mention.role is Role.OBJECT:
        return [block for block in draft.blocks if not _is_own_object(block, mention)]
    return draft.blocks


def occurrences(blocks: Sequence[Block], role: Role, name: str) -> Iterator[Occurrence]:
    for block in blocks:
        if _may_mention(block, role, name):
            for mention in mentions_in(block):
                if mention.role is role and mention.name == name:
                    yield Occurrence(block, mention)


def _is_own_object(block: Block, mention: Mention) -> bool:
    if mention.role is not Role.OBJECT or not isinstance(block.statement, syntax.PlanBlock):
        return False
    return any(name.text == mention.name for line in block.statement.objects for name in line.names)


def _may_mention(block: Block, role: Role, name: str) -> bool:
    """A quick test, which spares most blocks of a long file from being scanned."""
    if role is Role.PROPOSITION and isinstance(block.statement, syntax.TraceLine):
        return name in block.statement.propositions
    spelt_plainly = block.text.isascii() and "\\" not in block.text
    return role in (Role.PROPOSITION, *_LOCAL) or name in block.text or not spelt_plainly
