"""Draws an outline as the sections of a panel: words, with code or a picture below them."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import assert_never

from tracelore.views import outline as o
from tracelore_server.notes import Section

MOST_ROWS = 40


def sections(outline: o.Outline, mark: str = "") -> Iterator[Section]:
    """`mark` stands before the first."""
    for block in o.blocks(outline):
        match block:
            case o.Line(o.Span(formula, "formula")):
                yield Section(mark, str(formula))
            case o.Line(text) | o.Figures(_, text):
                lead = block.lead if isinstance(block, o.Paragraph) else ""
                yield Section(o.plain((mark, lead, text)).strip())
            case o.Claim(formula, english, label):
                yield Section(f"{mark}{label} {english}".strip(), o.plain(formula))
            case o.Facts():
                yield Section("", "\n".join(f"{name}  {o.plain(f)}" for name, f in block.given))
            case o.Picture(svg, as_text, caption):
                below = _text(as_text, "\n").removeprefix(_text(caption, "\n")).lstrip("\n")
                yield Section(_text(caption, " "), below, svg())
            case o.Section(title, content):
                yield from sections([o.Line(title), content])
            case o.Table(headings, rows):
                shown = [headings, *islice(rows, block.most or MOST_ROWS)]
                lines = ["  ".join(map(o.plain, row[: len(headings)])) for row in shown]
                rest = block.total - len(shown) + 1
                lines += [f"and {rest:,} more"] * bool(rest)
                yield Section(block.title, "\n".join(lines).strip())
            case o.Entries(_, entries):
                for entry in entries:
                    yield from sections([entry.content, entry.below], o.plain(entry.mark))
            case o.Cases():
                pass
            case _:
                assert_never(block)
        mark = ""


def _text(outline: o.Outline, separator: str) -> str:
    lines = (block for block in o.blocks(outline) if isinstance(block, o.Line))
    return separator.join(o.plain(line.text) for line in lines)
