"""Renames a name everywhere that it means the same, or says why that would change the meaning."""

from __future__ import annotations

import re
from collections.abc import Sequence
from contextlib import suppress

from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.formula import Op
from tracelore_grammar.mentions import Mention, Role, formula_of
from tracelore_grammar.names import (
    KEYWORDS,
    normalize,
    write_argument,
    write_name,
    write_proposition,
    write_value,
)
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import PARENTHESES, scan, scan_steps
from tracelore_server.draft import Draft
from tracelore_server.features.memo import mentions_in
from tracelore_server.features.navigation import mention_at, occurrences, scope
from tracelore_server.features.rename_guards import refuse_changes_of_meaning
from tracelore_server.notes import Alphabet
from tracelore_server.text import Cursor, Edit

_BRACKETS = re.compile(PARENTHESES)


def rename(draft: Draft, cursor: Cursor, typed: str, used: Sequence[Alphabet] = ()) -> list[Edit]:
    """`used` is what is known of the used logs. Raises `InputError` with a refusal's reason."""
    spot = draft.spot(cursor)
    old = mention_at(spot)
    if old is None:
        raise InputError.because("there is no name here; put the cursor on one, in a sound block")
    name = _meant(typed.strip(), old)
    blocks = scope(draft, spot.block, old)
    refuse_changes_of_meaning(draft, blocks, old, name, used)
    found = occurrences(blocks, old.role, old.name)
    return list(dict.fromkeys(respelling(each.block, each.mention, name) for each in found))


def respelling(block: Block, mention: Mention, name: str) -> Edit:
    """The edit that gives one mention another name."""
    for setting in getattr(block.statement, "settings", ()):
        if setting.span.touches(mention.span.start):
            own = (m.name for m in mentions_in(block) if setting.span.touches(m.span.start))
            keys = (name if key == mention.name else key for key in own)
            return Edit.within(block, setting.span, f"{setting.name}={write_value(','.join(keys))}")
    written, span = spelling(mention.role, name, block), mention.span
    if mention.role is Role.PROPOSITION and isinstance(block.statement, syntax.TraceLine):
        written, span = _with_attributes(block.text, span, written)
    return Edit.within(block, span, written)


def _with_attributes(text: str, span: Span, written: str) -> tuple[str, Span]:
    """The brackets of `on(a, id=7)` hold both the proposition's arguments and attributes."""
    brackets = _BRACKETS.match(text, next(scan(text, span.start)).span.end)
    inside = scan_steps(text, *brackets.span()) if brackets else ()
    attributes = ", ".join(token.text for token in inside if token.kind == "attribute")
    if not (brackets and attributes):
        return written, span
    opening = f"{written[:-1]}, " if written.endswith(")") else f"{written}("
    return f"{opening}{attributes})", Span(span.start, brackets.end())


def spelling(role: Role, name: str, block: Block) -> str:
    """How the name is written in this block."""
    if role in (Role.HOLE, Role.VARIABLE):
        return _marker(name) + write_name(name.lstrip("?"))
    if role is Role.ATTRIBUTE:
        return write_name(name)
    if role in (Role.PROPOSITION, Role.PATTERN):
        in_formula = isinstance(block.statement, syntax.Mine) or bool(formula_of(block.statement))
        return write_proposition(name, in_formula=in_formula)
    return (
        write_argument(name)
        if name.isdigit() and role is Role.OBJECT
        else write_name(name, KEYWORDS)
    )


def _meant(typed: str, old: Mention) -> str:
    """The new name may be typed with or without its quotes, or its question marks."""
    marker = _marker(old.name) if old.role in (Role.HOLE, Role.VARIABLE) else ""
    name = typed.lstrip("?") if marker else typed
    if not name:
        raise InputError.because("the new name is empty; type one")
    with suppress(InputError):
        if "#" not in name and (formula := parse_formula(name)).op is Op.PROP:
            name = formula.name
    return marker + normalize(name)


def _marker(name: str) -> str:
    return "??" if name.startswith("??") else "?"
