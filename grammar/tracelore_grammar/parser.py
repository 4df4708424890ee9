"""Text to formulas and documents."""

from __future__ import annotations

import re
from functools import cache
from typing import Any

from tracelore_grammar.document import Block, Document
from tracelore_grammar.domain_builder import DomainBuilder
from tracelore_grammar.faults import BadSyntax, Fault
from tracelore_grammar.feeding import Grammar
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError
from tracelore_grammar.syntax import FormulaNode, Statement
from tracelore_grammar.tokens import scan

_BEFORE_A_BLOCK = re.compile(r"\n(?=[^\s#})])")


def parse_formula(text: str, source: str = "formula") -> Formula:
    """Holes are allowed. Raises `InputError`."""
    try:
        node: FormulaNode = _parse("formula", text)
    except BadSyntax as error:
        block = Block(source, 1, text, None)
        raise InputError(*(block.problem(*fault) for fault in error.faults)) from None
    return node.formula


def parse_document(text: str, source: str = "", previous: Document | None = None) -> Document:
    """Never fails: a broken block has faults. Blocks of `previous` are reused, moved or not."""
    known = {block.text: block for block in previous.blocks} if previous else {}
    blocks = []
    line = 1
    for piece in _BEFORE_A_BLOCK.split(with_plain_newlines(text.removeprefix("\ufeff"))):
        block = known.get(piece)
        if block is None:
            block = known[piece] = Block(source, line, piece, *_parse_block(piece))
        elif block.line != line or block.source != source:
            block = Block(source, line, piece, block.statement, block.faults)
        blocks.append(block)
        line += piece.count("\n") + 1
    return Document(source, tuple(blocks))


def with_plain_newlines(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _parse_block(text: str) -> tuple[Statement | None, tuple[Fault, ...]]:
    if not text or text[0].isspace() or text[0] == "#":
        # Only a file's first block can start like this.
        for token in scan(text):
            if token.kind != "comment":
                message = "this line is indented, but continues nothing; start it at the margin"
                return None, (Fault(token.span, message),)
        return None, ()
    try:
        return _parse("statement", text), ()
    except BadSyntax as error:
        return None, error.faults


def _parse(start: str, text: str) -> Any:
    return _grammar().parse(start, text)


@cache
def _grammar() -> Grammar:
    starts = ["statement", "formula", "step", "member", "plan_line"]
    return Grammar(starts, DomainBuilder(_parse))
