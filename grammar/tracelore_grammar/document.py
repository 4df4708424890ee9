"""A parsed file: its blocks, each with a statement or with the faults that spoil it."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeVar

from tracelore_grammar.faults import Fault
from tracelore_grammar.fixes import Fix
from tracelore_grammar.source import InputError, Place, Problem
from tracelore_grammar.syntax import Setting, Span, Statement
from tracelore_grammar.tokens import code_end

S = TypeVar("S")


class Block(NamedTuple):
    """A line at the margin, with the indented, blank and comment lines below it."""

    source: str
    line: int
    text: str
    statement: Statement | None
    """None if the block is broken, or holds only comments. An unchanged block keeps the object."""
    faults: tuple[Fault, ...] = ()

    @property
    def span(self) -> Span:
        """The statement, without the comments and blank lines after it."""
        return Span(0, code_end(self.text))

    def place(self, span: Span | None = None) -> Place:
        """Where a span is in the file; by default, the whole statement."""
        start, end = span or self.span
        line = self.line + self.text.count("\n", 0, start)
        end_line = line + self.text.count("\n", start, end)
        column = start - self.text.rfind("\n", 0, start)
        return Place(self.source, line, column, end_line, end - self.text.rfind("\n", 0, end))

    def problem(self, span: Span, message: str, fixes: tuple[Fix, ...] = ()) -> Problem:
        return Problem(message, self.place(span), fixes=fixes)

    def settings(self, settings: Iterable[Setting]) -> list[tuple[str, str, Place]]:
        """Settings in the form that option classes are built from."""
        return [(setting.name, setting.value, self.place(setting.span)) for setting in settings]


@dataclass(frozen=True, eq=False)
class Document:
    source: str
    blocks: tuple[Block, ...]
    """Their texts, joined by newlines, are the file."""

    @cached_property
    def problems(self) -> tuple[Problem, ...]:
        return tuple(block.problem(*fault) for block in self.blocks for fault in block.faults)

    def statements(self, kind: type[S]) -> list[tuple[Block, S]]:
        """The statements of one class, in order, each with its block."""
        return [
            (b, b.statement) for b in self._by_kind.get(kind, ()) if isinstance(b.statement, kind)
        ]

    def require_valid(self) -> Document:
        if self.problems:
            raise InputError(*self.problems)
        return self

    @cached_property
    def _by_kind(self) -> dict[type, list[Block]]:
        found: dict[type, list[Block]] = {}
        for block in self.blocks:
            found.setdefault(type(block.statement), []).append(block)
        return found
