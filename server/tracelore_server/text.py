"""An open file's lines, and the columns that an editor counts in."""

from __future__ import annotations

from typing import NamedTuple

from tracelore_grammar.document import Block
from tracelore_grammar.parser import with_plain_newlines
from tracelore_grammar.source import Place
from tracelore_grammar.syntax import Span

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Cursor(NamedTuple):
    """Counts from 1, in code points, like a `Place`."""

    line: int
    column: int


class Edit(NamedTuple):
    place: Place
    text: str

    @classmethod
    def within(cls, block: Block, where: Span | int, text: str) -> Edit:
        """Replace a span of a block, or insert at an offset."""
        return cls(block.place(Span(where, where) if isinstance(where, int) else where), text)


class Text:
    """Lines end only where the protocol says. pygls also ends them at U+2028 and form feed."""

    def __init__(self, text: str, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _CODECS[encoding]
        self.replace_all(text)

    def __str__(self) -> str:
        return "\n".join(self.lines)

    def replace_all(self, text: str) -> None:
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.lines = with_plain_newlines(text).split("\n")

    def replace(self, start: Cursor, end: Cursor, text: str) -> None:
        before = self.lines[start.line - 1][: start.column - 1]
        after = self.lines[end.line - 1][end.column - 1 :]
        changed = before + with_plain_newlines(text) + after
        self.lines[start.line - 1 : end.line] = changed.split("\n")

    def cursor(self, line: int, character: int) -> Cursor:
        """From the editor's position, which counts from 0 and may lie past the end."""
        if line >= len(self.lines):
            return Cursor(len(self.lines), len(self.lines[-1]) + 1)
        before = self.lines[line].encode(self._codec, "replace")[: character * self._unit]
        return Cursor(line + 1, len(before.decode(self._codec, "ignore")) + 1)

    def position(self, line: int, column: int) -> tuple[int, int]:
        """The editor's position for a line and a column."""
        index = min(max(line, 1), len(self.lines)) - 1
        return index, self.width(self.lines[index][: max(column - 1, 0)])

    def width(self, text: str) -> int:
        return (
            len(text) if text.isascii() else len(text.encode(self._codec, "replace")) // self._unit
        )
