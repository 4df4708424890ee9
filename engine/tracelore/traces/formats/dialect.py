"""Where a text table's header is, and what separates its cells."""

from __future__ import annotations

import csv
import io
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tracelore.model.attribute import are_tidy, tidy
from tracelore.model.numbers import read_number
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.columns import header_scores
from tracelore_grammar.source import InputError

SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    header_end: int
    """The header's last line, or 0 if the columns are only numbered."""
    titles: int
    """How many rows with text stand above the header."""
    score: int
    regularity: float
    note: str = ""


def find_layout(head: str, options: ReadOptions) -> Layout | None:
    """Of the ways that `csv` can split the text, the one with a known header and even rows."""
    layouts = [_layout(head, separator, options) for separator in _separators(head, options)]
    return max(
        filter(None, layouts),
        key=lambda one: (one.score, len(one.header) > 1, one.regularity, len(one.header)),
        default=None,
    )


def has_header(head: str, options: ReadOptions) -> bool:
    layout = find_layout(head, options)
    return layout is not None and layout.score >= 2 and layout.regularity > 0.5


def _separators(head: str, options: ReadOptions) -> str:
    given = {"tab": "\t", "\\t": "\t"}.get(options.separator or "", options.separator)
    if given is not None and (len(given) != 1 or given in '"\r\n'):
        raise InputError.because(f"separator must be one character or the word tab, not {given!r}")
    return given or "".join(filter(head.__contains__, SEPARATORS)) or ","


def _layout(head: str, separator: str, options: ReadOptions) -> Layout | None:
    rows = _rows(head, separator)
    if not rows:
        return None
    cells = [row for row, _ in rows]
    widths, top = list(map(len, cells)), cells[:_MOST_TITLE_ROWS]
    width = max(sorted(set(widths), reverse=True), key=widths.count)
    scores = header_scores(top, options)
    at = next((i for i, row in enumerate(top) if _could_be_header(row, width)), 0)
    if max(scores) >= 2 and max(scores) > scores[at]:
        at = scores.index(max(scores))
    body, note = cells[at + 1 :], ""
    if options.header == "no":
        regularity = widths.count(width) / len(rows)
        return Layout(separator, [""] * width, 0, 0, 0, regularity)
    if at and _lacks_last_heading(rows[at - 1][0], [rows[at][0], *body]) and not scores[at] > 1:
        at, body = at - 1, [rows[at][0], *body]
    header, end = rows[at]
    if _lacks_last_heading(header, body):
        header, note = [*header, ""], f'the last column has no heading, and is "column {width}"'
    regularity = (1 + widths[at + 1 :].count(len(header))) / (1 + len(body))
    return Layout(separator, header, end, at, scores[at], regularity, note)


def _lacks_last_heading(header: list[str], body: list[list[str]]) -> bool:
    """Every row has one more cell, of text.

    A number there may be the rest of a decimal, and R leaves out the first heading instead, above
    the rows' numbers.
    """
    if len(header) < 2 or not all(header) or set(map(len, body)) != {len(header) + 1}:
        return False
    is_numbered = [row[0] for row in body] == [str(n) for n in range(1, len(body) + 1)]
    return not is_numbered and any(row[-1] and read_number(row[-1]) is None for row in body)


def names_its_columns(head: str, layout: Layout) -> bool | None:
    """Whether the first row is a header, where the rows below it show that."""
    rows = [row for row, _ in _rows(head, layout.separator) if len(row) == len(layout.header)]
    columns = list(zip(*rows[1:], strict=True))
    pairs = list(zip(layout.header, columns, strict=False))
    if any(not _is_value(title) and all(map(_is_value, cells)) for title, cells in pairs):
        return True
    if any(map(_is_value, layout.header)) or any(title in cells for title, cells in pairs):
        return False
    return True if layout.score > 1 else None


def _is_value(cell: str) -> bool:
    return bool(re.match(r"[-+.]?\d", cell))


def _rows(head: str, separator: str) -> list[tuple[list[str], int]]:
    """The first rows that are not empty, each with its last line."""
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    rows: list[tuple[list[str], int]] = []
    with suppress(csv.Error):
        filled = ((row, reader.line_num) for row in reader if "".join(row).strip())
        rows.extend(islice(filled, _SAMPLE_ROWS))
    if are_tidy([cell for row, _ in rows for cell in row if cell]):
        return rows
    return [(list(map(tidy, row)), line) for row, line in rows]


def _could_be_header(row: list[str], width: int) -> bool:
    """Titles are short, though a spreadsheet pads them to the table's width."""
    return len(row) >= width and 2 * sum(map(bool, row)) > width
