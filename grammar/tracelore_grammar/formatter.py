"""Lays a file out in the one standard way. It changes spacing and spelling, never meaning."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby

from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_grammar.mentions import formula_of
from tracelore_grammar.names import quote
from tracelore_grammar.parser import parse_document
from tracelore_grammar.plan_layout import plan_lines
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import (
    SPELLINGS,
    Lexeme,
    read_attribute,
    read_string,
    scan,
    scan_steps,
    write_attribute,
)

LEVEL = "  "
CONTINUATION = "    "
_NO_SPACE_AFTER = {"{", "(", "!", "*"}
_NO_SPACE_BEFORE = {"}", "(", ")", ",", ":", "*"}


def format_document(document: Document) -> str:
    """The whole text. A broken block is kept exactly as it is."""
    text = "\n".join(format_block(block) for block in document.blocks).lstrip("\n")
    return text if text.endswith("\n") or not text else f"{text}\n"


def format_block(block: Block) -> str:
    if block.faults:
        return block.text
    tidy = re.sub(r"\n{3,}", "\n\n", "\n".join(_lines(block)))
    tidy = re.sub(r"\n\n\Z", "\n", tidy)
    if tidy == block.text:
        return tidy
    # A formatter must never lose anything, even to a bug of its own.
    same = [b.statement for b in parse_document(tidy).blocks] == [block.statement]
    return tidy if same else block.text


def _lines(block: Block) -> Iterator[str]:
    """Line breaks stay where the writer put them."""
    text = block.text
    indents = _indents(block)
    tokens = _tokens(block)
    starts = [0, *(match.end() for match in re.finditer("\n", text))]
    by_line = {
        start: list(line)
        for start, line in groupby(tokens, lambda token: text.rfind("\n", 0, token.span.start) + 1)
    }
    indent_below = _comment_indents(starts, by_line, indents)
    indent = ""
    for start in starts:
        line = by_line.get(start, [])
        comment = line.pop() if line and line[-1].kind == "comment" else None
        code = ""
        if line:
            indent = indents.get(line[0].span.start, indent)
            own_line = line[0].span.start in indents or line[0].text in ("}", ")")
            code = (indent if own_line else indent + CONTINUATION) + _joined(line)
            if start == 0 and (column := _aligned_states(block)):
                states = [token for token in line if token.span.start >= column]
                code = _joined(line[: -len(states)]).ljust(column - 1) + " " + _joined(states)
        if comment is None:
            yield code
        elif code:
            # A comment keeps its column if it can, since writers line comments up.
            yield code.ljust(comment.span.start - start - 2) + "  " + comment.text.rstrip()
        else:
            at_margin = comment.span.start == start
            yield ("" if at_margin else indent_below[start]) + comment.text.rstrip()


def _aligned_states(block: Block) -> int | None:
    """The column of a named trace's states, if its writer has lined them up with spaces."""
    line = block.statement
    if not isinstance(line, syntax.TraceLine) or line.name is None:
        return None
    heading = block.text[: line.runs_start]
    return len(heading) if heading.endswith("  ") and "\n" not in heading else None


def _comment_indents(
    starts: list[int], by_line: dict[int, list[Lexeme]], indents: dict[int, str]
) -> dict[int, str]:
    """An indented comment lines up with the step below it."""
    found, indent = {}, LEVEL
    for start in reversed(starts):
        if line := by_line.get(start):
            indent = indents.get(line[0].span.start, indent) or LEVEL
        found[start] = indent
    return found


def _indents(block: Block) -> dict[int, str]:
    """The indentation of each token that starts a statement, a clause or a step."""
    indents = {0: ""}
    if isinstance(block.statement, syntax.PlanBlock):
        body = block.text.find("\n") + 1 or len(block.text)
        widths: list[int] = []
        for line in plan_lines(block.text[body:]):
            widths = [width for width in widths if width < len(line.indent)] + [len(line.indent)]
            indents[body + line.span.start] = LEVEL * len(widths)
    elif isinstance(block.statement, syntax.Schema):
        previous = ""
        for kind, text, span in scan(block.text):
            if text in ("requires", "achieves", "effects", "subtasks", "task") and previous != ",":
                indents.setdefault(span.start, LEVEL)
            previous = previous if kind == "comment" else text
    return indents


def _tokens(block: Block) -> list[Lexeme]:
    """The block's tokens, with each formula and each setting as one."""
    units = [_setting(block, setting) for setting in getattr(block.statement, "settings", ())]
    if node := formula_of(block.statement):
        if "\n" in block.text[node.span.start : node.span.end]:
            units += _as_written(block.text, node.span)
        else:
            units.append(Lexeme("unit", str(node.formula), node.span))
    if isinstance(trace := block.statement, syntax.TraceLine) and (trace.gaps or "=" in block.text):
        details = scan_steps(block.text, trace.runs_start)
        units += [_detail(token) for token in details if token.kind in ("attribute", "duration")]
    tokens, position = [], 0
    for unit in sorted(units, key=lambda unit: unit.span):
        tokens += [*scan(block.text, position, unit.span.start), unit]
        position = unit.span.end
    tokens += scan(block.text, position)
    if tokens and tokens[0].kind == "hole":
        # In `?today: ...`, the question mark is a label.
        tokens[:1] = [*scan(block.text, 0, 1), *scan(block.text, 1, tokens[0].span.end)]
    return tokens


def _as_written(text: str, span: Span) -> Iterator[Lexeme]:
    """A formula over several lines was laid out with care, so each line of it stays as it is."""
    tokens = scan(text, *span)
    for (_, is_comment), group in groupby(
        tokens, lambda token: (text.rfind("\n", 0, token.span.start), token.kind == "comment")
    ):
        line = list(group)
        whole = Span(line[0].span.start, line[-1].span.end)
        yield Lexeme("comment" if is_comment else "unit", text[whole.start : whole.end], whole)


def _setting(block: Block, setting: syntax.Setting) -> Lexeme:
    was_quoted = block.text[setting.span.end - 1] in '"“”'
    value = quote(setting.value) if was_quoted else setting.value
    return Lexeme("unit", f"{setting.name}={value}", setting.span)


def _detail(token: Lexeme) -> Lexeme:
    if token.kind == "attribute":
        return token._replace(text=write_attribute(*read_attribute(token.text, token.span)))
    return token


def _joined(line: list[Lexeme]) -> str:
    parts: list[str] = []
    for token in line:
        text = _spelling(token)
        if parts and parts[-1] not in _NO_SPACE_AFTER and text not in _NO_SPACE_BEFORE:
            parts.append(" ")
        parts.append(text)
    return "".join(parts)


def _spelling(token: Lexeme) -> str:
    if token.kind == "string" and not token.text.startswith('"'):
        return quote(read_string(token.text, token.span))
    return SPELLINGS.get(token.text, token.text)
