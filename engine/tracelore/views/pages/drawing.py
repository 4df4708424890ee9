"""Draws an outline as HTML."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import assert_never

from tracelore.views import outline as o
from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.wording import percent

MOST_ROWS = 1000
_MOST_ROWS_UNFILTERED = 12
_LONGEST_HEADLINE = 160


def drawn(outline: o.Outline) -> Html:
    """Pictures that follow one another stand side by side, where they fit."""
    runs = groupby(o.blocks(outline), key=lambda block: isinstance(block, o.Picture))
    return html(
        tag("div.gallery", map(_block, run)) if pictures else html(map(_block, run))
        for pictures, run in runs
    )


def _block(block: o.Block) -> Content:
    match block:
        case o.Line(text, tone):
            lead = (
                tag("b", _inline(block.lead))
                if isinstance(block, o.Paragraph) and block.lead
                else None
            )
            return tag(f"p.{tone}.{'banner' * isinstance(block, o.Banner)}", lead, _inline(text))
        case o.Claim(formula, english, label):
            length = "long" * (len(o.plain(formula)) > _LONGEST_HEADLINE)
            named = tag("b", label, " ") if label else None
            said = tag("p.sentence", named, english) if label or english else None
            return said, tag(f"p.headline.{length}", _inline(formula))
        case o.Figures(figures):
            split = (figure.partition(" ") for figure in figures)
            return tag(
                "dl.tiles", (tag("div", tag("dt", name), tag("dd", n)) for n, _, name in split)
            )
        case o.Facts():
            return tag("dl.facts", ((tag("dt", n), tag("dd", _inline(f))) for n, f in block.given))
        case o.Picture(svg, _, caption):
            said = drawn(caption)
            return tag("figure", tag("div", Html(svg())), said and tag("figcaption", said))
        case o.Section():
            return _section(_inline(block.title), drawn(block.content), block.look)
        case o.Table():
            rows = ((list(map(_cell, row)), None) for row in block.rows)
            return _titled(block.title, _table(block, block.headings, rows, block.wide))
        case o.Entries():
            return _titled(block.title, _entries(block))
    assert_never(block)


def _section(title: Html, body: Html, look: str) -> Html:
    if look in ("folded", "unfolded"):
        return tag("details", tag("summary", title), body, open="" if look == "unfolded" else None)
    if look in ("card", "cards"):
        return tag(f"div.{look}", title and tag("h3", title), body)
    return tag(f"section.{look}", title and tag("h2", title), body)


def _titled(title: str, body: Html) -> Html:
    return _section(html(title), body, "plain") if title else body


def _entries(block: o.Entries) -> Html:
    entries = list(islice(block.entries, MOST_ROWS))
    marked = bool(block.headings[0])
    rows = (
        (
            [*[_cell(e.mark)] * marked, (drawn(e.content), None), *map(_cell, e.figures.values())],
            drawn(e.below),
        )
        for e in entries
    )
    return _table(block, [*block.headings[not marked :], *entries[0].figures], rows, marked)


Cell = tuple[Html, float | None]
"""Its markup, and the number that it sorts by."""


def _cell(text: o.Inline) -> Cell:
    if isinstance(text, o.Bar):
        return tag("span.measured", _inline(text), tag("span", percent(text.share))), text.share
    return _inline(text), text if isinstance(text, int) else None


def _table(
    block: o.Table | o.Entries,
    headings: Sequence[str],
    rows: Iterable[tuple[list[Cell], Html | None]],
    wide: int,
) -> Html:
    """What is below a row starts at the wide column, and stays with its row."""
    shown, matrix = list(islice(rows, MOST_ROWS)), isinstance(block, o.Table) and block.matrix
    kinds = [
        "wide" if column == wide else "figure" * any(row[column][1] is not None for row, _ in shown)
        for column in range(len(headings))
    ]
    titles = headings if matrix else [h[:1].upper() + h[1:] for h in headings]
    head = (
        tag(f"th.{kind}", tag("button", h) if h and shown[1:] and not matrix else h, scope="col")
        for h, kind in zip(titles, kinds, strict=True)
    )
    bodies = []
    for cells, below in shown:
        row = (
            tag(f"td.{kind}", cell if kind else tag("div.fitted", cell), data_value=value)
            for kind, (cell, value) in zip(kinds, cells, strict=False)
        )
        margin = tag("td", colspan=wide) if wide else None
        spanning = below and tag("tr.below", margin, tag("td", below, colspan=len(kinds) - wide))
        bodies.append(tag("tbody", tag("tr", row), spanning))
    grid = tag("table", tag("thead", tag("tr", head)) if any(headings) else None, bodies)
    search = Html('<input type="search" placeholder="Filter" aria-label="Filter the rows">')
    cut = f"The first {len(shown):,} of {block.total:,}; --json lists all."
    return tag(
        f"div.table.{'matrix' * matrix}",
        search if len(shown) > _MOST_ROWS_UNFILTERED and not matrix else None,
        tag("div.frame", grid),
        tag("p.quiet", cut) if block.total > len(shown) else None,
    )


def _inline(text: o.Inline) -> Html:
    return html(map(_span, o.spans(text)))


def _span(span: o.Span | o.Bar | o.Chips) -> Content:
    if isinstance(span, o.Bar):
        width = span.share if span.share in (0, 1) else min(max(span.share, 0.03), 0.96)
        return tag(f"span.track.{span.tone}", tag("span", style=f"width:{width:.1%}"))
    if isinstance(span, o.Chips):
        return tag("span.steps", ((tag("span", _inline(item)), " ") for item in span.items))
    words = str(span.text)
    if not words or not span.tone:
        return words
    name = {"formula": "code", "heading": "b"}.get(span.tone, f"span.{span.tone}")
    return tag(name + {o.Badge: ".badge", o.Under: ".under"}.get(type(span), ""), words)
