"""The report of `tracelore patterns`."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from rich.text import Text

from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.patterns.sentences import pattern_sentence
from tracelore_cli.terminal import line, out, table, text

_HEADINGS = {"declare": "Declare's templates", "dwyer": "Dwyer's patterns", "own": "Your patterns"}


def show_catalogue(patterns: Sequence[Pattern]) -> None:
    for family, members in groupby(patterns, key=lambda pattern: pattern.family):
        rows = table(_HEADINGS[family], "")
        rows.columns[0].no_wrap = True
        for pattern in members:
            rows.add_row(text(pattern.name, "formula"), text(pattern_sentence(pattern)))
        out.print(rows)
        line()
    line(Text("tracelore patterns NAME shows a pattern's formula and activation.", "quiet"))
    line(Text("mine --pattern takes a name, or declare or dwyer for a whole family.", "quiet"))


def show_patterns(patterns: Sequence[Pattern]) -> None:
    for number, pattern in enumerate(patterns):
        if number:
            line()
        line(
            text(f"{pattern.name}: " if pattern.name else "", "heading"),
            text(pattern_sentence(pattern)),
        )
        line(Text("  formula       ", "quiet"), text(pattern.formula, "formula"))
        line(Text("  activated by  ", "quiet"), text(pattern.activation))
