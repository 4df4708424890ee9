"""Errors at a span of text, before that text's place in a file is known."""

from __future__ import annotations

from typing import NamedTuple

from tracelore_grammar.fixes import Fix, Rewriting
from tracelore_grammar.syntax import Span


class Fault(NamedTuple):
    span: Span
    message: str
    fixes: tuple[Fix, ...] = ()


class BadSyntax(Exception):
    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    @classmethod
    def at(cls, span: Span, message: str) -> BadSyntax:
        return cls(Fault(span, message))

    def mended_by(self, text: str, where: Span | int | None = None) -> BadSyntax:
        """With the text that should stand in a span, at an offset, or else at the fault."""
        [fault] = self.faults
        span = Span(where, where) if isinstance(where, int) else where or fault.span
        fix = Rewriting(*span.shifted(-fault.span.start), text)
        return BadSyntax(fault._replace(fixes=(fix,)))

    def shifted(self, offset: int) -> list[Fault]:
        """The faults of a piece, as faults of the text in which it starts at `offset`."""
        return [fault._replace(span=fault.span.shifted(offset)) for fault in self.faults]
