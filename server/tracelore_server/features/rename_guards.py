"""Why a rename would change what a file means. Each reason is raised as an `InputError`."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tracelore.model.column_names import find_column
from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.mentions import Mention, Role, formula_of
from tracelore_grammar.names import (
    is_identifier,
    quote,
    split_atom,
)
from tracelore_grammar.source import InputError
from tracelore_server.draft import Draft
from tracelore_server.features.memo import mentions_in
from tracelore_server.features.navigation import occurrences
from tracelore_server.notes import Alphabet

_IN_ATOMS = (Role.CALL, Role.PREDICATE, Role.OBJECT)


def refuse_changes_of_meaning(
    draft: Draft, blocks: Sequence[Block], old: Mention, name: str, used: Sequence[Alphabet]
) -> None:
    """`blocks` are those in which the old name means the same."""
    if name != old.name and next(occurrences(blocks, old.role, name), None):
        raise InputError.because(f"{quote(name)} is already in use; choose another name")
    _refuse_unwritable(blocks[0], old, name)
    _refuse_hidden_uses(blocks, old)
    _refuse_names_of_logs(draft, old, name, used)
    _refuse_names_shared_with_plans(draft, old)


def _refuse_hidden_uses(blocks: Sequence[Block], old: Mention) -> None:
    word = re.compile(rf"(?<![\w-]){re.escape(old.name.lstrip('?'))}(?!\w)")
    for block in blocks:
        if block.faults and word.search(block.text):
            raise InputError.because(f"the block at line {block.line} has an error; mend it first")
        if old.role is Role.ATTRIBUTE and _tests_or_respells(block, old.name, word):
            raise InputError.because(f"line {block.line} uses this attribute too; change it first")
        for setting in getattr(block.statement, "settings", ()):
            is_about_columns = setting.name == "per" or isinstance(block.statement, syntax.Use)
            if not is_about_columns and word.search(setting.value):
                message = f"the option {setting.name} at line {block.line} uses this name"
                raise InputError.because(f"{message}; take it out, rename, and put it back")


def _tests_or_respells(block: Block, attribute: str, word: re.Pattern[str]) -> bool:
    """Whether it has a comparison such as `"temp > 30"`, or the key in another letter case."""
    if isinstance(block.statement, syntax.TraceLine | syntax.PlanBlock):
        return False
    return any(
        mention.name != attribute and find_column(mention.name, [attribute])
        if mention.role is Role.ATTRIBUTE
        else re.search("[<>=]", mention.name) and word.search(mention.name)
        for mention in mentions_in(block)
    )


def _refuse_unwritable(home: Block, old: Mention, name: str) -> None:
    if old.role is Role.ATTRIBUTE and "," in name:
        raise InputError.because("commas separate keys; choose a name without one")
    node = formula_of(home.statement) if old.role is Role.HOLE else None
    if node and old.name[1:] in node.formula.bound_holes() and not is_identifier(name[1:]):
        raise InputError.because("a hole in a bound cannot be quoted; choose a plain word")


def _refuse_names_of_logs(draft: Draft, old: Mention, new: str, used: Sequence[Alphabet]) -> None:
    if old.role not in (Role.PROPOSITION, Role.CLASS, Role.ATTRIBUTE):
        return
    known = {alphabet.line: alphabet for alphabet in used if alphabet.complete}
    for block, use in draft.document.statements(syntax.Use):
        if old.role is Role.CLASS and use.mark and use.mark.class_name:
            continue
        log = f"the log that line {block.line} uses"
        if (alphabet := known.get(block.line)) is None:
            raise InputError.because(f"{log} may have this name; try again once it has been read")
        others = {Role.CLASS: alphabet.classes, Role.ATTRIBUTE: alphabet.attributes}
        names = others.get(old.role, alphabet.names)
        if old.name in names or (old.role is Role.ATTRIBUTE and find_column(old.name, names)):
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
