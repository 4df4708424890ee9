"""Where a text table's header is, and what separates its cells."""

from __future__ import annotations

import csv
import io
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

from tracelore.model.attribute import tidy
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.columns import header_score
from tracelore_grammar.source import InputError

SEPARATORS = ",;\t|"
_SAMPLE_ROWS = 200
_MOST_TITLE_ROWS = 30


@dataclass(frozen=True)
class Layout:
    separator: str
    header: list[str]
    header_end: int
    """The header's last line."""
    titles: int
    """How many rows with text stand above the header."""
    score: int
    regularity: float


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
    reader = csv.reader(io.StringIO(head), delimiter=separator, skipinitialspace=True)
    rows: list[tuple[list[str], int]] = []
    with suppress(csv.Error):
        filled = (row for row in reader if any(map(str.strip, row)))
        rows.extend((list(map(tidy, row)), reader.line_num) for row in islice(filled, _SAMPLE_ROWS))
    if not rows:
        return None
    widths = Counter(len(row) for row, _ in rows)
    width = max(widths, key=lambda width: (widths[width], width))
    top = [row for row, _ in rows[:_MOST_TITLE_ROWS]]
    scores = [header_score(row, options) for row in top]
    at = next((i for i, row in enumerate(top) if _could_be_header(row, width)), 0)
    if max(scores) >= 2 and max(scores) > scores[at]:
        at = scores.index(max(scores))
    header, end = rows[at]
    regularity = sum(len(row) == len(header) for row, _ in rows[at:]) / (len(rows) - at)
    return Layout(separator, header, end, at, scores[at], regularity)


def _could_be_header(row: list[str], width: int) -> bool:
    """Titles are short, though a spreadsheet pads them to the table's width."""
    return len(row) >= width and 2 * sum(map(bool, row)) > width
