"""Tables that `report.js` sorts and filters."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from tracelore.views.pages.markup import Content, Html, html, tag
from tracelore.views.pages.parts import Tone, bar, paragraph
from tracelore.wording import percent

MOST_ROWS = 1000
_MOST_ROWS_UNFILTERED = 12


@dataclass(frozen=True)
class Figure:
    """A cell that sorts by its value, and not by its text."""

    value: float
    content: Content


@dataclass(frozen=True)
class Row:
    cells: Sequence[Figure | Content]
    below: Content = None
    """Spans the table, and stays with its row."""


def number(value: int) -> Figure:
    return Figure(value, f"{value:,}")


def share(value: float, tone: Tone = "") -> Figure:
    return Figure(value, bar(value, percent(value), tone))


def table(headings: Sequence[str], rows: Iterable[Row], total: int, *, wide: int = 0) -> Html:
    """The first rows of `total`, or nothing if there are none. Column `wide` takes spare room."""
    shown = list(islice(rows, MOST_ROWS))
    if not shown:
        return html()
    kinds = [
        "wide" if column == wide else "figure" if isinstance(cell, Figure) else ""
        for column, cell in enumerate(shown[0].cells)
    ]
    head = (
        tag(f"th.{kind}", tag("button", heading) if heading and total > 1 else heading, scope="col")
        for heading, kind in zip(headings, kinds, strict=True)
    )
    grid = tag("table", tag("thead", tag("tr", head)), (_body(row, kinds) for row in shown))
    search = Html('<input type="search" placeholder="Filter" aria-label="Filter the rows">')
    rest = f"The first {len(shown):,} of {total:,}; --json lists all." * (total > len(shown))
    return tag(
        "div.table",
        search if len(shown) > _MOST_ROWS_UNFILTERED else None,
        tag("div.frame", grid),
        paragraph(rest, "quiet"),
    )


def _body(row: Row, kinds: Sequence[str]) -> Html:
    """What is below a row starts at the wide column."""
    below, wide = html(row.below), kinds.index("wide")
    margin = tag("td", colspan=wide) if wide else None
    spanning = below and tag("tr.below", margin, tag("td", below, colspan=len(kinds) - wide))
    return tag("tbody", tag("tr", map(_cell, row.cells, kinds)), spanning)


def _cell(cell: Figure | Content, kind: str) -> Html:
    if isinstance(cell, Figure):
        return tag(f"td.{kind}", cell.content, data_value=cell.value)
    return tag(f"td.{kind}", cell if kind else tag("div.fitted", cell))
