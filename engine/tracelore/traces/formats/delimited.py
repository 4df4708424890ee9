"""CSV and TSV. `csv` reads them exactly, and polars takes over large blocks of regular rows."""

from __future__ import annotations

import csv
import io
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.attribute import Attribute, tidy
from tracelore.traces.formats.dialect import Layout, find_layout
from tracelore.traces.numbers import read_number
from tracelore.traces.options import ReadOptions
from tracelore.traces.spreadsheet import unguard
from tracelore.traces.table import Table, counted
from tracelore.traces.text import Source

_WORTH_POLARS = 3_000_000  # characters that `csv` reads in the time it takes to import polars
_MOST_CELL = 1 << 28

Block = tuple[list[Attribute], NDArray[np.int32]]


def read(source: Source, options: ReadOptions) -> Table:
    layout = find_layout(source.head, options)
    if layout is None:
        return Table(source.name, {}, np.zeros(0, np.int32))
    if all(read_number(cell) is not None for cell in layout.header):
        raise source.error(
            "the first row holds numbers; add a row of column names", layout.header_end
        )
    csv.field_size_limit(_MOST_CELL)
    blocks = [
        (len(text) > _WORTH_POLARS and _read_regular(text, line, lines, layout))
        or _read_exactly(source, text, line, layout)
        for text, line, lines in _blocks_of_rows(source, layout.header_end)
    ]
    lines = np.concatenate([lines for _, lines in blocks])
    columns = {}
    for name in _names(layout.header):
        column = Attribute.concatenate([cells.pop(0) for cells, _ in blocks])
        column = column.distinct() if 4 * len(column.values) <= len(column) else column
        columns[name] = column.map(unguard) if isinstance(column.values, list) else column
    table = Table(source.name, columns, lines)
    if layout.titles:
        table.note(
            f"{counted(layout.titles, 'row')} above the header on line {layout.header_end} skipped"
        )
    return _without_fillers(table, layout.header)


def _blocks_of_rows(source: Source, skip: int) -> Iterator[tuple[str, int, int]]:
    """Text that ends where a row ends, with its first line and its number of lines."""
    pending, line = "", skip + 1
    for block in source.text_blocks():
        pending += block
        if skip:
            pending, skip = "".join(pending.split("\n", skip)[skip:]), 0
        end = pending.rfind("\n") + 1
        if '"' not in pending or pending.count('"', 0, end) % 2 == 0:
            lines = pending.count("\n")
            yield pending[:end], line, lines
            pending, line = pending[end:], line + lines
    yield pending, line, pending.count("\n")


def _read_exactly(source: Source, text: str, first_line: int, layout: Layout) -> Block:
    width = len(layout.header)
    ended = False

    def lines_of_text() -> Iterator[str]:
        nonlocal ended
        yield from io.StringIO(text)
        ended = True

    reader = csv.reader(lines_of_text(), delimiter=layout.separator, skipinitialspace=True)
    rows, lines, line = [], [], first_line
    for row in reader:
        if ended:
            raise source.error("a quote opens here and never closes; is the file cut off?", line)
        if len(row) != width:
            found = f"this row has {counted(len(row), 'cell')} and the header has {width}"
            if any(map(str.strip, row[width:])):
                raise source.error(
                    f"{found}; put quotes around text with {layout.separator!r} in it", line
                )
            is_unfinished = not text.endswith("\n") and reader.line_num > text.count("\n")
            if is_unfinished and any(map(str.strip, row)) and any(layout.header[len(row) :]):
                raise source.error(f"{found}; is the file cut off?", line)
            row = (row + [""] * width)[:width]
        rows.append(row)
        lines.append(line)
        line = first_line + reader.line_num
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [Attribute.of(cells).map(tidy) for cells in columns], np.array(lines, np.int32)


def _read_regular(text: str, first_line: int, lines: int, layout: Layout) -> Block | None:
    """`None` unless each line is one plain row."""
    import polars as pl

    if not text.endswith("\n") or ('"' in text and f'{layout.separator} "' in text):
        return None
    schema = {str(number): pl.String for number in range(len(layout.header))}
    try:
        frame = pl.read_csv(
            text.encode(), has_header=False, separator=layout.separator, schema=schema
        )
    except (pl.exceptions.PolarsError, ValueError):
        return None
    if len(frame) != lines:
        return None
    columns = [Attribute.of_series(series) for series in frame]
    return columns, np.arange(first_line, first_line + lines, dtype=np.int32)


def _names(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = unguard(cell) or f"column {number}"
        names.append(f"{name} ({number})" if name in names else name)
    return names


def _without_fillers(table: Table, header: list[str]) -> Table:
    """Drop empty rows, repeats of the header, and columns with neither name nor values."""
    filled = np.zeros(len(table), np.bool_)
    repeats = np.ones(len(table), np.bool_)
    columns = {}
    for title, (name, column) in zip(header, table.columns.items(), strict=True):
        filled |= column.present
        if title and repeats.any():
            repeats &= column.equals(title)
        if title or column.values:
            columns[name] = column
    table = replace(table, columns=columns)
    if len(columns) > 1:
        filled &= ~repeats
    if filled.all():
        return table
    table = table.take(filled)
    return replace(table, columns={name: c.compact() for name, c in table.columns.items()})
