"""Draws an outline as HTML."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby, islice
from typing import NamedTuple, assert_never

from tracelore.queries.caller import caller
from tracelore.views import outline as o
from tracelore.views.outline import MOST_ROWS
from tracelore.views.pages.cases import Casebook
from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.wording import percent

MOST_HIDDEN_ROWS = 3000
_MOST_ROWS_UNFILTERED = 12
_LONGEST_HEADLINE = 160
_FILTER = '<input type="search" placeholder="{}" aria-label="Filter the rows"><output></output>'


class _Cell(NamedTuple):
    markup: Html
    value: float | None = None
    """What it sorts by, if not by its text."""


class _Row(NamedTuple):
    cells: Sequence[_Cell]
    below: Content = None
    """Starts at the wide column, and stays with its row."""
    about: str | None = None
    hidden: bool = False


class Drawing:
    def __init__(self, casebook: Casebook) -> None:
        self._casebook = casebook

    def of(self, outline: o.Outline) -> Html:
        """Pictures that follow one another stand side by side, where they fit."""
        runs = groupby(o.blocks(outline), key=lambda block: isinstance(block, o.Picture))
        return html(
            tag("div.gallery", map(self._block, run)) if pictures else html(map(self._block, run))
            for pictures, run in runs
        )

    def _block(self, block: o.Block) -> Content:
        match block:
            case o.Line(text, tone):
                lead = block.lead if isinstance(block, o.Paragraph) else ""
                look = "banner" * isinstance(block, o.Banner)
                return tag(
                    f"p.{tone}.{look}",
                    tag("b", self._text(lead)) if lead else None,
                    self._text(text),
                )
            case o.Claim(formula, english, label):
                length = "long" * (len(o.plain(formula)) > _LONGEST_HEADLINE)
                named = tag("b", label, " ") if label else None
                said = tag("p.sentence", named, english) if label or english else None
                return said, tag(f"p.headline.{length}", self._text(formula))
            case o.Figures(figures):
                split = (figure.partition(" ") for figure in figures)
                return tag(
                    "dl.tiles", (tag("div", tag("dt", t), tag("dd", n)) for n, _, t in split)
                )
            case o.Facts():
                facts = ((tag("dt", name), tag("dd", self._text(f))) for name, f in block.given)
                return tag("dl.facts", facts)
            case o.Picture(svg, _, caption):
                said = self.of(caption)
                return tag("figure", said and tag("figcaption", said), _scroller(Html(svg())))
            case o.Section():
                return _section(self._text(block.title), self.of(block.content), block.look)
            case o.Table():
                rows = [_Row(list(map(self._cell, row))) for row in islice(block.rows, MOST_ROWS)]
                return _titled(block.title, _table(block, block.headings, rows, block.wide))
            case o.Entries():
                return _titled(block.title, self._entries(block))
            case o.Cases():
                number, cut = self._casebook.listing(block)
                said = self.of(o.Line(caller().spelled(cut), "unsure"))
                return tag("details", tag("summary", block.title), said, data_list=number)
        assert_never(block)

    def _entries(self, block: o.Entries) -> Html:
        entries, hidden = list(islice(block.entries, MOST_ROWS)), iter(block.hidden)
        marked = bool(block.headings[0])
        rows = [self._row(entry, marked) for entry in entries]
        rows += (
            self._row(e, marked)._replace(hidden=True) for e in islice(hidden, MOST_HIDDEN_ROWS)
        )
        cut = f"Of the hidden rules, the page has the best {MOST_HIDDEN_ROWS:,}."
        table = _table(block, [*block.headings[not marked :], *entries[0].figures], rows, marked)
        return html(table, tag("p.quiet", cut) if next(hidden, None) else None)

    def _row(self, entry: o.Entry, marked: bool) -> _Row:
        cells = [self._cell(entry.mark)] * marked + [_Cell(self.of(entry.content))]
        cells += map(self._cell, entry.figures.values())
        about = " ".join(str(self._casebook.names[name]) for name in entry.about or ())
        return _Row(cells, self.of(entry.below), None if entry.about is None else about)

    def _cell(self, text: o.Inline) -> _Cell:
        if isinstance(text, o.Bar):
            share = tag("span", percent(text.share))
            return _Cell(tag("span.measured", self._text(text), share), round(text.share, 6))
        return _Cell(self._text(text), text if isinstance(text, int) else None)

    def _text(self, text: o.Inline) -> Html:
        return html(map(self._span, o.spans(text)))

    def _span(self, span: o.Span | o.Bar | o.Chips) -> Content:
        if isinstance(span, o.Bar):
            width = span.share if span.share in (0, 1) else min(max(span.share, 0.03), 0.96)
            return tag(f"span.track.{span.tone}", tag("span", style=f"width:{width:.1%}"))
        if isinstance(span, o.Chips):
            return tag("span.steps", ((tag("span", self._text(item)), " ") for item in span.items))
        words = str(span.text)
        if isinstance(span, o.Case):
            number = self._casebook.case(span.log, span.trace)
            return words if number is None else tag("button.case", words, data_case=number)
        if not words or not span.tone:
            return words
        name = {"formula": "code", "heading": "b"}.get(span.tone, f"span.{span.tone}")
        return tag(name + {o.Badge: ".badge", o.Under: ".under"}.get(type(span), ""), words)


def _section(title: Html, body: Html, look: str) -> Html:
    if look in ("folded", "unfolded"):
        return tag("details", tag("summary", title), body, open="" if look == "unfolded" else None)
    if look in ("card", "cards"):
        return tag(f"div.{look}", title and tag("h3", title), body)
    return tag(f"section.{look}", title and tag("h2", title), body)


def _titled(title: str, body: Html) -> Html:
    return _section(html(title), body, "plain") if title else body


def _scroller(content: Html) -> Html:
    """The keyboard can reach it, and so scroll it."""
    return tag("div.scroller", content, tabindex=0)


def _table(
    block: o.Table | o.Entries, headings: Sequence[str], rows: list[_Row], wide: int
) -> Html:
    matrix = isinstance(block, o.Table) and block.matrix
    kinds = [
        "wide" if at == wide else "figure" * any(row.cells[at].value is not None for row in rows)
        for at in range(len(headings))
    ]
    titles = headings if matrix else [h[:1].upper() + h[1:] for h in headings]
    head = (
        tag(f"th.{kind}", tag("button", h) if h and rows[1:] and not matrix else h, scope="col")
        for h, kind in zip(titles, kinds, strict=True)
    )
    bodies = (_body(row, kinds, titles) for row in rows)
    grid = tag("table", tag("thead", tag("tr", head)) if any(headings) else None, bodies)
    if matrix:
        return tag("div.matrix.frame", _scroller(grid))
    of_rules, shown = rows[0].about is not None, sum(not row.hidden for row in rows)
    box = Html(_FILTER.format("Filter by activity, case or words" if of_rules else "Filter"))
    cut = caller().spelled(f"The first {shown:,} of {block.total:,}; --json lists all.")
    return tag(
        "div.table",
        tag("p.filter", box) if of_rules or shown > _MOST_ROWS_UNFILTERED else None,
        tag("div.frame", grid),
        tag("p.quiet", cut) if block.total > shown else None,
    )


def _body(row: _Row, kinds: Sequence[str], titles: Iterable[str]) -> Html:
    """On a narrow screen the cells are stacked, and those after the first show their labels."""
    cells = (
        tag(f"td.{kind}", markup, data_value=value, data_label=None if kind == "wide" else title)
        for kind, title, (markup, value) in zip(kinds, titles, row.cells, strict=False)
    )
    wide = kinds.index("wide") if "wide" in kinds else 0
    margin = tag("td", colspan=wide) if wide else None
    below = row.below and tag("tr.below", margin, tag("td", row.below, colspan=len(kinds) - wide))
    name, hidden = ("tbody.left-out", "") if row.hidden else ("tbody", None)
    return tag(name, tag("tr", cells), below, data_about=row.about, hidden=hidden)
