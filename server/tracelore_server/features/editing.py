"""Small edits: adding and labelling a trace, declaring propositions, formatting."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import chain

from tracelore_grammar import syntax
from tracelore_grammar.declarations import declared_propositions
from tracelore_grammar.document import Block
from tracelore_grammar.formatter import format_document
from tracelore_grammar.names import write_proposition
from tracelore_grammar.source import Place
from tracelore_grammar.syntax import Span
from tracelore_server.draft import Draft
from tracelore_server.notes import Command, Offer
from tracelore_server.text import Edit

_LABELS = {"+": "Label + (good)", "-": "Label - (bad)"}


def add_trace(draft: Draft, line: int, text: str) -> Edit:
    """Put a trace below the last one, or else above the question at the line."""
    if traces := draft.document.statements(syntax.TraceLine):
        return below(traces[-1][0], text)
    return Edit.within(draft.blocks[draft.number_at(line)], 0, f"{text}\n")


def label(draft: Draft, line: int, sign: str) -> list[Edit]:
    """Label the trace at the line, or else the last `?` trace, which "Ask me" put there."""
    unlabelled = (block for block in reversed(draft.blocks) if block.text.startswith("?"))
    block = next(
        filter(label_offers, chain([draft.blocks[draft.number_at(line)]], unlabelled)), None
    )
    return [Edit(block.place(Span(0, 1)), sign)] if block and sign in _LABELS else []


def label_offers(block: Block) -> list[Offer]:
    if not isinstance(block.statement, syntax.TraceLine) or not block.statement.mark.sign:
        return []
    own = block.statement.mark.sign
    return [
        Offer(block.line, title, Command.LABEL, sign, as_lens=own == "?")
        for sign, title in _LABELS.items()
        if sign != own
    ]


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


def declare(draft: Draft, names: Iterable[str]) -> list[Edit]:
    """Add to `props` the names that it lacks, if the file has such a line."""
    declared = set(declared_propositions(draft.document))
    new = [name for name in dict.fromkeys(names) if name not in declared]
    if not (declared and new):
        return []
    block, props = draft.document.statements(syntax.Props)[-1]
    text = "".join(f", {write_proposition(name)}" for name in new)
    return [Edit.within(block, props.propositions[-1].span.end, text)]


def above(block: Block, text: str) -> Edit:
    return Edit.within(block, 0, f"{text}\n\n")


def below(block: Block, text: str) -> Edit:
    line_end = (block.text + "\n").index("\n", block.span.end)
    return Edit.within(block, line_end, f"\n{text}")
