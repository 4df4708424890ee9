"""Symbols and folding."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_grammar.names import write_name
from tracelore_grammar.source import Place
from tracelore_server.draft import first_word
from tracelore_server.features.memo import per_block

MOST_TRACES_LISTED = 500
LONGEST_TITLE = 60


class Symbol(NamedTuple):
    name: str
    kind: str
    """The statement's keyword, or "trace"."""
    place: Place
    name_place: Place


def symbols(document: Document) -> Iterator[Symbol]:
    """Every statement but unnamed traces; in a long file, no traces at all."""
    few_traces = len(document.statements(syntax.TraceLine)) <= MOST_TRACES_LISTED
    for block in document.blocks:
        statement, name = block.statement, getattr(block.statement, "name", None)
        is_trace = isinstance(statement, syntax.TraceLine)
        if statement is None or (is_trace and not (name and few_traces)):
            continue
        kind = "plan" if isinstance(statement, syntax.PlanBlock) else first_word(block)
        span = _span(block)
        code = " ".join(block.text[: min(span.end, LONGEST_TITLE)].partition("\n")[0].split())
        title = write_name(name.text) if name else code
        place = block.place(span)
        yield Symbol(
            title, "trace" if is_trace else kind, place, block.place(name.span) if name else place
        )


def folds(document: Document) -> Iterator[tuple[int, int]]:
    """The first and last line of each statement or task that has several."""
    for block in document.blocks:
        if "\n" in block.text:
            yield from ((block.line + first, block.line + last) for first, last in _folds(block))


@per_block
def _span(block: Block) -> syntax.Span:
    return block.span


@per_block
def _folds(block: Block) -> list[tuple[int, int]]:
    found, heads, last = [], list[tuple[int, int]](), 0
    for number, line in enumerate([*block.text.split("\n"), "the end"]):
        code = line.lstrip()
        if code and not code.startswith("#"):
            indent = len(line) - len(code)
            while heads and heads[-1][0] >= indent:
                first = heads.pop()[1]
                found += [(first, last)] if first < last else []
            heads.append((indent, number))
            last = number
    return sorted(found)
