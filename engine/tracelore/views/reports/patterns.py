"""The catalogue of patterns."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import groupby

from tracelore.logic.instance_text import pattern_sentence
from tracelore.logic.patterns.pattern import Pattern
from tracelore.views.outline import Facts, Line, Outline, Section, Span, Table

_HEADINGS = {"declare": "Declare's templates", "dwyer": "Dwyer's patterns", "own": "Your patterns"}


def catalogue(patterns: Sequence[Pattern]) -> Iterator[Outline]:
    for family, members in groupby(patterns, key=lambda pattern: pattern.family):
        rows = [(Span(each.name, "formula"), pattern_sentence(each)) for each in members]
        yield Table([_HEADINGS[family], ""], rows, len(rows), wide=1)
    advice = (
        "tracelore patterns NAME shows a pattern's formula and activation.",
        "mine --pattern takes a name, or declare or dwyer for a whole family.",
    )
    yield Section("", (Line(each, "quiet") for each in advice))


def in_full(pattern: Pattern) -> Section:
    said = Line((Span(pattern.name and f"{pattern.name}: ", "heading"), pattern_sentence(pattern)))
    facts = Facts({"formula": pattern.formula, "activated by": str(pattern.activation)}, indent=2)
    return Section("", [said, facts])
