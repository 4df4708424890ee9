"""The edits behind actions: accepting an answer, labelling a trace, mending a name, formatting."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

from tracelore_grammar import syntax
from tracelore_grammar.declarations import declared_propositions, undeclared_names
from tracelore_grammar.document import Block
from tracelore_grammar.formatter import format_document
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.mentions import Role
from tracelore_grammar.names import quote, write_proposition
from tracelore_grammar.source import Place, closest
from tracelore_grammar.syntax import Span
from tracelore_server.draft import Draft, first_word
from tracelore_server.features.renaming import spelling
from tracelore_server.notes import Command, Offer
from tracelore_server.text import Cursor, Edit

_LABELS = {"+": "Label + (good)", "-": "Label - (bad)"}


class Fix(NamedTuple):
    title: str
    edit: Edit
    mends: Place
    preferred: bool = False


def accept(draft: Draft, line: int, text: str) -> Edit:
    """Put the text below the statement at the line, or above it if that is a long plan."""
    block = draft.blocks[draft.number_at(line)]
    if isinstance(block.statement, syntax.PlanBlock):
        return Edit.inserting(Cursor(block.line, 1), f"{text}\n\n")
    return _below(block, text if isinstance(block.statement, syntax.Question) else f"\n{text}")


def add_trace(draft: Draft, line: int, text: str) -> Edit:
    """Put a trace below the last one, or else above the question at the line."""
    if traces := draft.document.statements(syntax.TraceLine):
        return _below(traces[-1][0], text)
    return Edit.inserting(Cursor(draft.blocks[draft.number_at(line)].line, 1), f"{text}\n")


def label(draft: Draft, line: int, sign: str) -> Edit | None:
    """Label the trace at the line, or else the last `?` trace, which "Ask me" put there."""
    unlabelled = (block for block in reversed(draft.blocks) if block.text.startswith("?"))
    block = next(
        filter(label_offers, chain([draft.blocks[draft.number_at(line)]], unlabelled)), None
    )
    return Edit(block.place(Span(0, 1)), sign) if block and sign in _LABELS else None


def label_offers(block: Block) -> list[Offer]:
    if not isinstance(block.statement, syntax.TraceLine) or not block.statement.mark.sign:
        return []
    own = block.statement.mark.sign
    return [
        Offer(block.line, title, Command.LABEL, sign, as_lens=own == "?")
        for sign, title in _LABELS.items()
        if sign != own
    ]


def fixes(draft: Draft, first_line: int, last_line: int) -> Iterator[Fix]:
    numbers = range(draft.number_at(first_line), draft.number_at(last_line) + 1)
    for number in sorted(number for number in draft.spoiled if number in numbers)[:10]:
        block = draft.blocks[number]
        yield from _keyword_fix(block) if block.faults else _name_fixes(draft, block)


def formatting(draft: Draft) -> list[Edit]:
    """One edit, over no more lines than change."""
    old = "\n".join(block.text for block in draft.blocks).split("\n")
    new = format_document(draft.document).split("\n")
    if old == new:
        return []
    most, head, tail = min(len(old), len(new)) - 1, 0, 0
    while head < most and old[head] == new[head]:
        head += 1
    while head + tail < most and old[-1 - tail] == new[-1 - tail]:
        tail += 1
    place = Place("", head + 1, 1, len(old) - tail, len(old[-1 - tail]) + 1)
    return [Edit(place, "\n".join(new[head : len(new) - tail]))]


def _keyword_fix(block: Block) -> Iterator[Fix]:
    word = first_word(block)
    if word not in STATEMENT_FORMS and (meant := closest(word, STATEMENT_FORMS)):
        place = block.place(Span(0, len(word)))
        yield Fix(f"Change to {quote(meant)}", Edit(place, meant), place, preferred=True)


def _name_fixes(draft: Draft, block: Block) -> Iterator[Fix]:
    declared = declared_propositions(draft.document)
    props_block, props = draft.document.statements(syntax.Props)[-1]
    end = props_block.place(props.propositions[-1].span)
    offered = set()
    for _, name, span, _ in list(undeclared_names(block, frozenset(declared)))[:10]:
        place = block.place(span)
        if meant := closest(name, sorted(declared)):
            edit = Edit(place, spelling(Role.PROPOSITION, meant, block))
            yield Fix(f"Change {quote(name)} to {quote(meant)}", edit, place, preferred=True)
        if name not in offered:
            offered.add(name)
            at = Cursor(end.end_line, end.end_column)
            edit = Edit.inserting(at, f", {write_proposition(name)}")
            yield Fix(f"Declare {quote(name)} in props", edit, place)


def _below(block: Block, text: str) -> Edit:
    line_end = (block.text + "\n").index("\n", block.span.end)
    return Edit(block.place(Span(line_end, line_end)), f"\n{text}")
