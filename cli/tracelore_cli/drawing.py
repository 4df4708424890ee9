"""Draws an outline on a terminal."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, islice
from typing import assert_never, cast

from rich.cells import cell_len
from rich.padding import Padding
from rich.text import Text

from tracelore.views import outline as o
from tracelore_cli.terminal import out, table, text
from tracelore_grammar.names import escape_unprintable

_BAR_WIDTH = 10
_NARROWEST = 20
_LONGEST_FORMULA = 1500
"""On a terminal, where a longer one would push the rest of the report out of sight."""
_LINES_PRINTED_AT_ONCE = 20
_GLUE = "\ue000"
"""Stands for a space where a line must not break. It is unprintable, so no name has it."""

Row = Text | Padding | str | None
"""A string is ready to print, and None asks for an empty line."""


def draw(outline: o.Outline) -> None:
    # A call of `print` costs several times what a line does.
    for is_text, rows in groupby(_spaced(_rows(outline, 0)), lambda row: isinstance(row, Text)):
        if is_text:
            while lines := list(islice(rows, _LINES_PRINTED_AT_ONCE)):
                out.print(Text("\n").join(cast(list[Text], lines)), soft_wrap=True)
        for row in rows:
            out.out(row) if isinstance(row, str) else out.print(row)


def _spaced(rows: Iterator[Row]) -> Iterator[Text | Padding | str]:
    """With one empty line for each gap between two rows."""
    started = gap = False
    for row in rows:
        if row is None:
            gap = started
            continue
        yield from (Text(), row) if gap else (row,)
        started, gap = True, False


def styled(parts: o.Inline, tone: str = "", glue: str = " ") -> Text:
    whole = Text(style=tone)
    for part in o.spans(parts):
        if isinstance(part, o.Bar):
            filled = round(part.share * _BAR_WIDTH)
            filled = filled if part.share in (0, 1) else min(max(filled, 1), _BAR_WIDTH - 1)
            whole.append("█" * filled, part.tone or "good").append(
                "░" * (_BAR_WIDTH - filled), "quiet"
            )
        elif isinstance(part, o.Chips):
            items = [styled(item) for item in part.items]
            for item in items:
                item.plain = re.sub(r"(?<=\S) ", glue, item.plain)
            whole.append(Text(part.separator).join(items))
        else:
            whole.append("\n  " * (isinstance(part, o.Under) and bool(part.text)))
            whole.append(text(part.text, part.tone))
    return whole


def _rows(outline: o.Outline, indent: int) -> Iterator[Row]:
    for block in o.blocks(outline):
        match block:
            case o.Paragraph(parts, tone, lead, hang):
                yield from _wrapped(styled(parts, tone, _GLUE), indent, styled(lead), hang)
            case o.Banner(parts, tone) if out.is_terminal:
                yield from _wrapped(styled(parts, tone), indent, Text())
            case o.Line(parts, tone):
                yield Text.assemble(" " * indent, styled(parts, tone))
            case o.Claim():
                yield from _rows(_claim(block), indent)
            case o.Figures(_, sentence):
                yield from _rows(o.Line(sentence), indent)
            case o.Facts():
                width = max([8, *map(len, block.named)])
                for name, fact in block.given:
                    label = Text(f"{name:{width}} ", "quiet")
                    yield from _wrapped(styled(fact, "", _GLUE), indent + block.indent, label)
            case o.Picture(_, as_text):
                yield from _headed(_rows(as_text, indent))
            case o.Section(title, content, look):
                yield None
                yield from _rows(o.Line(title, "heading"), indent)
                inset = 2 if title and look not in ("flush", "answer") else 0
                yield from _headed(_rows(content, indent + inset), look == "flush")
            case o.Table():
                yield from _table(block, indent)
            case o.Entries():
                for entry in block.entries:
                    yield from _entry(entry, indent, block.spaced)
            case o.Cases():
                pass
            case _:
                assert_never(block)


def _headed(rows: Iterator[Row], spaced: bool = False) -> Iterator[Row]:
    """Without a gap between them and their heading, unless `spaced`."""
    return rows if spaced else dropwhile(lambda row: row is None, rows)


def _claim(claim: o.Claim) -> Iterator[o.Line]:
    label, written = o.Span(claim.label and f"{claim.label} ", "heading"), o.plain(claim.formula)
    if out.is_terminal and len(written) > _LONGEST_FORMULA:
        yield o.Line((label, o.Span(written[:_LONGEST_FORMULA], "formula"), " …"))
        advice = "a pipe or --json has all of it. If labels may be wrong, try --noise."
        yield o.Paragraph(f"Cut short here; {advice}", "unsure")
    else:
        yield o.Line((label, claim.formula))
    yield o.Paragraph(claim.english)


def _entry(entry: o.Entry, indent: int, spaced: bool) -> Iterator[Row]:
    mark = styled(entry.mark)
    first, *rest = _rows([entry.content, entry.below], indent + len(mark))
    assert isinstance(first, Text)
    gap = [None] if spaced and rest else []
    yield from [*gap, Text.assemble(" " * indent, mark, first[indent + len(mark) :]), *rest, *gap]


def _wrapped(whole: Text, indent: int, lead: Text, hang: int = 0) -> Iterator[Text]:
    """A word that is too long for a row stays whole."""
    room, cuts = max(_NARROWEST, out.width - indent - lead.cell_len), [0]
    for word in re.finditer(r"\S+", whole.plain):
        used = cell_len(whole.plain[cuts[-1] : word.end()]) + hang * (len(cuts) > 1)
        if used > room and word.start() > cuts[-1]:
            cuts.append(word.start())
    whole.plain = whole.plain.replace(_GLUE, " ")
    for number, row in enumerate(whole.divide(cuts[1:])):
        row.rstrip()
        yield Text.assemble(" " * indent, " " * (lead.cell_len + hang) if number else lead, row)


def _table(block: o.Table, indent: int) -> Iterator[Row]:
    rows = [row[: len(block.headings)] for row in islice(block.rows, block.most)]
    right = [isinstance(cell, int) or (block.matrix and n > 0) for n, cell in enumerate(rows[0])]
    if any(block.headings):
        yield None
    if block.unwrapped or not any(block.headings):
        yield from _unwrapped(block, rows, right, indent)
    else:
        grid = table()
        for heading, is_right in zip(block.headings, right, strict=True):
            grid.add_column(text(heading), justify="right" if is_right else "left", overflow="fold")
        for row in rows:
            grid.add_row(*map(styled, row))
        wider = out.options.update_width(2 * out.width)
        if block.narrow is not None and out.measure(grid, options=wider).maximum > out.width:
            yield from _rows(block.narrow, indent)
            return
        yield Padding(grid, (0, 0, 0, indent), expand=False)
    if rest := block.total - len(rows):
        yield Text(f"{' ' * indent}and {rest:,} more; {block.rest}", "quiet")


def _unwrapped(
    block: o.Table, rows: list[Sequence[o.Inline]], right: list[bool], indent: int
) -> Iterator[Row]:
    """A table with headings may have very many rows, so those are plain strings."""
    if not any(block.headings):
        yield from (Text(" " * indent) + Text("  ").join(map(styled, row)) for row in rows)
        return
    cells = [block.headings, *([escape_unprintable(o.plain(c)) for c in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    layout = "  ".join(f"{{:{'>' if r else '<'}{w}}}" for r, w in zip(right, widths, strict=True))
    heading, *lines = (" " * indent + layout.format(*row).rstrip() for row in cells)
    yield from (Text(heading, "quiet"), "\n".join(lines))
