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
    split_atom,
    write_argument,
    write_name,
    write_proposition,
)
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError
from tracelore_server.draft import Draft
from tracelore_server.features.memo import mentions_in
from tracelore_server.features.navigation import mention_at, occurrences, scope
from tracelore_server.notes import Alphabet
from tracelore_server.text import Cursor, Edit

_IN_ATOMS = (Role.CALL, Role.PREDICATE, Role.OBJECT)


def rename(draft: Draft, cursor: Cursor, typed: str, used: Sequence[Alphabet] = ()) -> list[Edit]:
    """`used` is what is known of the used logs. Raises `InputError` with a refusal's reason."""
    spot = draft.spot(cursor)
    old = mention_at(spot)
    if old is None:
        raise InputError.because("there is no name here; put the cursor on one, in a sound block")
    name = _meant(typed.strip(), old)
    blocks = scope(draft, spot.block, old)
    if name != old.name and next(occurrences(blocks, old.role, name), None):
        raise InputError.because(f"{quote(name)} is already in use; choose another name")
    _refuse_hidden_uses(blocks, old)
    _refuse_names_of_logs(draft, old, name, used)
    _refuse_names_shared_with_plans(draft, old)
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


def _refuse_hidden_uses(blocks: Sequence[Block], old: Mention) -> None:
    word = re.compile(rf"(?<![\w-]){re.escape(old.name.lstrip('?'))}(?!\w)")
    for block in blocks:
        if block.faults and word.search(block.text):
            raise InputError.because(f"the block at line {block.line} has an error; mend it first")
        for setting in getattr(block.statement, "settings", ()):
            if not isinstance(block.statement, syntax.Use) and word.search(setting.value):
                message = f"the option {setting.name} at line {block.line} uses this name"
                raise InputError.because(f"{message}; take it out, rename, and put it back")


def _refuse_names_of_logs(draft: Draft, old: Mention, new: str, used: Sequence[Alphabet]) -> None:
    if old.role not in (Role.PROPOSITION, Role.CLASS):
        return
    known = {alphabet.line: alphabet for alphabet in used if alphabet.complete}
    for block, use in draft.document.statements(syntax.Use):
        if old.role is Role.CLASS and use.mark and use.mark.class_name:
            continue
        log = f"the log that line {block.line} uses"
        if (alphabet := known.get(block.line)) is None:
            raise InputError.because(f"{log} may have this name; try again once it has been read")
        names = alphabet.classes if old.role is Role.CLASS else alphabet.names
        if old.name in names:
            raise InputError.because(f"{log} has this name too; rename it there first")
        # A name that only formulas have is a slip, which the log's own name mends.
        if new in names and _is_recorded(draft, old):
            raise InputError.because(f"{quote(new)} is already in {log}; choose another name")


def _is_recorded(draft: Draft, old: Mention) -> bool:
    traces = [block for block, _ in draft.document.statements(syntax.TraceLine)]
    return any(occurrences(traces, old.role, old.name))


def _refuse_names_shared_with_plans(draft: Draft, old: Mention) -> None:
    """A formula about plans spells their actions, predicates and objects within its own names."""
    if not draft.document.statements(syntax.PlanBlock):
        return
    for block in draft.blocks:
        if old.role is Role.PROPOSITION and isinstance(block.statement, syntax.PlanBlock):
            names = {each.name for each in mentions_in(block) if each.role in _IN_ATOMS}
            is_shared = names.issuperset(_parts(old.name))
        else:
            node = formula_of(block.statement) if old.role in _IN_ATOMS else None
            atoms = node.formula.propositions() if node else ()
            is_shared = any(old.name in _parts(atom) for atom in atoms)
        if is_shared:
            raise InputError.because(
                f"plans and formulas share this name, as at line {block.line}; "
                "take the formula out, rename, and put it back"
            )


def _parts(proposition: str) -> tuple[str, ...]:
    name, arguments = split_atom(proposition)
    return name, *arguments
