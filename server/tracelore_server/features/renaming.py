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
    quote,
    write_argument,
    write_name,
    write_proposition,
)
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError
from tracelore_server.draft import Draft
from tracelore_server.features.navigation import mention_at, occurrences, scope
from tracelore_server.text import Cursor, Edit


def rename(draft: Draft, cursor: Cursor, typed: str) -> list[Edit]:
    """Raises `InputError` with the reason for a refusal."""
    spot = draft.spot(cursor)
    old = mention_at(spot)
    if old is None:
        raise InputError.because("there is no name here; put the cursor on one, in a sound block")
    name = _meant(typed.strip(), old)
    blocks = scope(draft, spot.block, old)
    if name != old.name and next(occurrences(blocks, old.role, name), None):
        raise InputError.because(f"{quote(name)} is already in use; choose another name")
    _refuse_hidden_uses(draft, blocks, old)
    found = occurrences(blocks, old.role, old.name)
    return [Edit(each.place, spelling(old.role, name, each.block)) for each in found]


def spelling(role: Role, name: str, block: Block) -> str:
    """How the name is written in this block."""
    if role in (Role.HOLE, Role.VARIABLE):
        return _marker(name) + write_name(name.lstrip("?"))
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


def _refuse_hidden_uses(draft: Draft, blocks: Sequence[Block], old: Mention) -> None:
    word = re.compile(rf"(?<![\w-]){re.escape(old.name.lstrip('?'))}(?!\w)")
    for block in blocks:
        if block.faults and word.search(block.text):
            raise InputError.because(f"the block at line {block.line} has an error; mend it first")
        for setting in getattr(block.statement, "settings", ()):
            if not isinstance(block.statement, syntax.Use) and word.search(setting.value):
                message = f"the option {setting.name} at line {block.line} uses this name"
                raise InputError.because(f"{message}; take it out, rename, and put it back")
    traces = draft.document.statements(syntax.TraceLine)
    written = any(old.name in trace.propositions for _, trace in traces)
    if old.role is Role.PROPOSITION and not written and draft.document.statements(syntax.Use):
        raise InputError.because("this name comes from a used log; rename it there")
