"""Errors at a span of text, before that text's place in a file is known."""

from __future__ import annotations

from typing import NamedTuple

from tracelore_grammar.syntax import Span


class Fault(NamedTuple):
    span: Span
    message: str


class BadSyntax(Exception):
    def __init__(self, *faults: Fault) -> None:
        super().__init__(*faults)
        self.faults = faults

    @classmethod
    def at(cls, span: Span, message: str) -> BadSyntax:
        return cls(Fault(span, message))

    def shifted(self, offset: int) -> list[Fault]:
        """The faults of a piece, as faults of the text in which it starts at `offset`."""
        return [Fault(span.shifted(offset), message) for span, message in self.faults]
