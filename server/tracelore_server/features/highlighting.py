"""Semantic tokens: what each word is, which only a parser can tell."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import NamedTuple

from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_grammar.mentions import Role, formula_of
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import ATTRIBUTE, Lexeme, is_number, scan, scan_steps
from tracelore_server.features.memo import mentions_in, per_block

LONGEST_FULLY_COLOURED = 40_000
_BY_ROLE = {
    **{Role.PROPOSITION: "variable", Role.OBJECT: "variable", Role.PREDICATE: "property"},
    **{Role.HOLE: "parameter", Role.VARIABLE: "parameter", Role.TYPE: "type", Role.CLASS: "class"},
    **{
        Role.PATTERN: "macro",
        Role.TITLE: "namespace",
        Role.CALL: "function",
        Role.METHOD: "method",
        Role.ATTRIBUTE: "property",
    },
}
KINDS = (*dict.fromkeys(_BY_ROLE.values()), "keyword", "operator", "number", "string", "comment")
_NUMBER = re.compile(r"-?[\d.]+")
_END = re.compile(r"[?\d][^\s,\]]*")


class Coloured(NamedTuple):
    line: int
    column: int
    end_column: int
    kind: str
    defines: bool


def colour_all(document: Document) -> Iterator[Coloured]:
    """Editors ask after every edit, so a long file's traces and plans are left to `colour`."""
    if sum(len(block.text) for block in document.blocks) <= LONGEST_FULLY_COLOURED:
        return colour(document.blocks)
    bulk = syntax.TraceLine | syntax.PlanBlock
    return colour(block for block in document.blocks if not isinstance(block.statement, bulk))


def colour(blocks: Iterable[Block]) -> Iterator[Coloured]:
    for block in blocks:
        yield from (Coloured(block.line + each[0], *each[1:]) for each in _colours(block))


@per_block
def _colours(block: Block) -> list[Coloured]:
    found, line, line_start, position = [], 0, 0, 0
    for (start, end), kind, defines in _kinds(block):
        if breaks := block.text.count("\n", position, start):
            line, line_start = line + breaks, block.text.rfind("\n", 0, start) + 1
        position = start
        found.append(Coloured(line, start - line_start + 1, end - line_start + 1, kind, defines))
    return found


def _kinds(block: Block) -> Iterator[tuple[Span, str, bool]]:
    if block.faults:
        return
    names = list(reversed(mentions_in(block)))
    settings = getattr(block.statement, "settings", ())
    formula = formula_of(block.statement)
    for token in _tokens(block):
        start, end = token.span
        while names and names[-1].span.end <= start:
            names.pop()
        if token.kind == "comment":
            yield token.span, "comment", False
        elif setting := next((s for s in settings if s.span.start <= start < s.span.end), None):
            if token.text != "=":
                yield token.span, "property" if start == setting.span.start else "string", False
        elif token.kind in ("attribute", "bound"):
            yield from _parts(token)
        elif names and names[-1].span.start < end:
            yield token.span, _BY_ROLE[names[-1].role], names[-1].defines
        elif kind := _plain_kind(token, bool(formula and formula.span.touches(start))):
            yield token.span, kind, False


def _tokens(block: Block) -> Iterator[Lexeme]:
    line = block.statement
    if not isinstance(line, syntax.TraceLine) or (line.gaps is None and "=" not in block.text):
        return scan(block.text)
    return chain(scan(block.text, 0, line.runs_start), scan_steps(block.text, line.runs_start))


def _parts(token: Lexeme) -> Iterator[tuple[Span, str, bool]]:
    """An attribute's name and value, or a bound's ends."""
    if attribute := token.kind == "attribute" and ATTRIBUTE.match(token.text):
        value = "number" if _NUMBER.fullmatch(attribute[2]) else "string"
        parts = [(attribute.span(1), "property"), (attribute.span(2), value)]
    else:
        ends = _END.finditer(token.text)
        parts = [(end.span(), "parameter" if end[0][0] == "?" else "number") for end in ends]
    yield from ((Span(*span).shifted(token.span.start), kind, False) for span, kind in parts)


def _plain_kind(token: Lexeme, in_formula: bool) -> str | None:
    """Symbols are left to the editor's own grammar, which tells + from - by colour."""
    if token.kind == "duration":
        return "number"
    if token.kind not in ("word", "string"):
        return None
    if token.kind == "word" and not in_formula:
        return "number" if is_number(token.text) else "keyword"
    return "string" if token.kind == "string" else "operator"
