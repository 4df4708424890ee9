"""CSV and TSV. `csv` reads them exactly, and polars takes over large blocks of regular rows."""

from __future__ import annotations

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np

from tracelore.model.attribute import Attribute, tidied
from tracelore.model.column_names import find_column
from tracelore.model.numbers import read_number
from tracelore.model.packed_text import PackedText
from tracelore.traces.formats.dialect import Layout, find_layout, names_its_columns
from tracelore.traces.options import ReadOptions
from tracelore.traces.spreadsheet import unguard
from tracelore.traces.tables.columns import may_be_time
from tracelore.traces.tables.table import Lines, Table, joined_lines
from tracelore.traces.text import WORTH_POLARS, Source, count_bytes
from tracelore.wording import counted
from tracelore_grammar.source import Place, Problem, Severity

if TYPE_CHECKING:
    from tracelore.traces.formats.regular_rows import CsvRows

_BLOCKS_AT_ONCE = 2
_WHOLE_TIMES = re.compile(r"\d[T ]\d\d?:\d\d"), re.compile(r"^1\d{9}")
_RULING = "-=+:| "
_RULE = re.compile(rf"(?=.*[-=]{{3}})[{_RULING}]+")
_MOST_CELL = 1 << 24
# Each column of a block has a fixed cost, so the blocks of a wide table are larger.
_LEAST_ROWS, _MOST_BLOCK = 20_000, 1 << 25

Block = tuple[list[Any], Lines]
"""Each column's cells, as an attribute or as polars has them, and each row's line."""


def read(source: Source, options: ReadOptions) -> Table:
    layout = _layout(source, options)
    if layout is None:
        return Table(source.name, {}, np.zeros(0, np.int32))
    csv.field_size_limit(_MOST_CELL)
    rows = _Rows(source, layout, options)
    try:
        blocks = list(rows.blocks())
    except csv.Error as error:
        raise source.error(f"cannot read this table ({error}); is a quote left open?") from error
    columns = {
        name: _unguarded(rows.column(at, [cells.pop(0) for cells, _ in blocks]))
        for at, name in enumerate(_names(layout.header))
    }
    table = Table(source.name, columns, joined_lines([lines for _, lines in blocks]))
    if rows.ends_open and len(blocks[-1][1]):
        _check_last_cell(table, [*columns.values()][-1])
    if rows.short:
        short = f"{counted(len(rows.short), 'row')} with too few cells filled up with empty ones"
        table.notes.append(Problem(short, Place(source.name, min(rows.short)), Severity.NOTE))
    if layout.titles:
        table.note(
            f"{counted(layout.titles, 'row')} above the header on line {layout.header_end} skipped"
        )
    if layout.note:
        table.note(layout.note)
    return _without_fillers(table, layout.header)


def _layout(source: Source, options: ReadOptions) -> Layout | None:
    layout = find_layout(source.head, options)
    if layout is None or options.header:
        return layout
    given = [*options.case, *options.event, *options.time, options.label or ""]
    if not any(name.isdecimal() for name in given):
        if all(read_number(cell) is not None for cell in layout.header):
            message = "the first row holds numbers; add a row of column names, or give --header no"
            raise source.error(message, layout.header_end)
        return layout
    by_name = any(find_column(name, layout.header) for name in given if not name.isdecimal())
    has_names = by_name or names_its_columns(source.head, layout)
    if has_names is None:
        raise source.error(
            "cannot tell whether the first row names the columns; give --header yes or --header no",
            layout.header_end,
        )
    return layout if has_names else find_layout(source.head, replace(options, header="no"))


class _Rows:
    def __init__(self, source: Source, layout: Layout, options: ReadOptions) -> None:
        self.source, self.layout, self.options = source, layout, options
        self.ends_open = False
        self.short: list[int] = []
        """The lines of the rows that lack cells."""
        self._regular: CsvRows | None = None

    def blocks(self) -> Iterator[Block]:
        blocks = _blocks_of_rows(self.source, self.layout.header_end)
        for data, line, lines in blocks:
            self.ends_open = not data.endswith(b"\n")
            if _is_worth_polars(data, lines):
                self._regular = self._parser(data)
                yield from self._side_by_side(chain([(data, line, lines)], blocks))
            else:
                yield self._read(data, line, lines)

    def _side_by_side(self, blocks: Iterator[tuple[bytes, int, int]]) -> Iterator[Block]:
        """polars works on a few blocks while the next is being read."""
        with ThreadPoolExecutor(_BLOCKS_AT_ONCE) as pool:
            working: deque[Future[Block]] = deque()
            for data, line, lines in blocks:
                self.ends_open = not data.endswith(b"\n")
                working.append(pool.submit(self._read, data, line, lines))
                if len(working) > _BLOCKS_AT_ONCE:
                    yield working.popleft().result()
            yield from (future.result() for future in working)

    def column(self, at: int, pieces: list[Any]) -> Attribute:
        return self._regular.column(at, pieces) if self._regular else Attribute.concatenate(pieces)

    def _parser(self, data: bytes) -> CsvRows:
        from tracelore.traces.formats.regular_rows import CsvRows

        are_times = [may_be_time(name, self.options) for name in self.layout.header]
        return CsvRows(data, self.layout.separator, are_times)

    def _read(self, data: bytes, line: int, lines: int) -> Block:
        if pieces := self._regular and self._regular.parse(data, lines):
            return pieces, range(line, line + lines)
        text = data.decode().replace("\r\n", "\n")
        return _read_exactly(self.source, text, line, self.layout, self.short)


def _is_worth_polars(data: bytes, lines: int) -> bool:
    """`csv` pays by the row more than by the byte, so a table of long rows may be larger."""
    return len(data) / 4 + 8 * lines > WORTH_POLARS


def _blocks_of_rows(source: Source, skip: int) -> Iterator[tuple[bytes, int, int]]:
    """UTF-8 that ends where a row ends, with its first line and its number of lines."""
    pending, line, is_first = b"", skip + 1, True
    for block in source.line_blocks():
        pending += block
        if skip:
            *above, pending = pending.split(b"\n", skip)
            skip -= len(above)
            pending = b"" if skip else pending
        in_quotes = b'"' in pending and count_bytes(pending, '"') % 2
        # A lone quote, as in 5" pipe, must not hold back the rest of the file.
        is_whole, lines = not in_quotes or len(pending) > _MOST_CELL, count_bytes(pending, "\n")
        if pending and is_whole and (lines >= _LEAST_ROWS or len(pending) > _MOST_BLOCK):
            yield pending, line, lines
            pending, line, is_first = b"", line + lines, False
    # polars takes only whole lines, so a last one that lacks its end goes alone.
    end = 0 if b'"' in pending else pending.rfind(b"\n") + 1
    if end and _is_worth_polars(pending, lines := count_bytes(pending, "\n")):
        yield pending[:end], line, lines
        pending, line, is_first = pending[end:], line + lines, False
    if pending or is_first:
        yield pending, line, count_bytes(pending, "\n")


def _read_exactly(
    source: Source, text: str, first_line: int, layout: Layout, short: list[int]
) -> Block:
    width, texts = len(layout.header), list(io.StringIO(text))
    reader = csv.reader(texts, delimiter=layout.separator, skipinitialspace=True)
    rows, lines, start = [], [], 0
    for row in reader:
        end, line = reader.line_num, first_line + start
        if (end > start + 1 or end == len(texts)) and not _closes_quotes(texts[start:end], layout):
            raise source.error("a quote opens here and never closes; is the file cut off?", line)
        if len(row) != width:
            found = f"this row has {counted(len(row), 'cell')} and the header has {width}"
            if any(map(str.strip, row[width:])):
                remedy = f"put quotes around text with {layout.separator!r} in it"
                raise source.error(f"{found}; {remedy}", line)
            if any(map(str.strip, row)) and any(layout.header[len(row) :]):
                if not texts[end - 1].endswith("\n"):
                    raise source.error(f"{found}; is the file cut off?", line)
                short.append(line)
            row = (row + [""] * width)[:width]
        rows.append(row)
        lines.append(line)
        start = end
    columns = zip(*rows, strict=True) if rows else [()] * width
    return [tidied(Attribute.of(cells)) for cells in columns], np.array(lines, np.int32)


def _closes_quotes(texts: list[str], layout: Layout) -> bool:
    """Whether a row's quotes end at the ends of cells. A stray one would swallow later rows."""
    if '"' not in "".join(texts):
        return True
    unpadded = [text if layout.separator == " " else re.sub(r'" +', '"', text) for text in texts]
    try:
        list(csv.reader(unpadded, delimiter=layout.separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return False
    return True


def _check_last_cell(table: Table, column: Attribute) -> None:
    """A file that ends with no line end may be cut off inside its last cell."""
    last = column[len(column) - 1]
    others = set(column.take(np.arange(max(len(column) - 1000, 0), len(column) - 1)).cells()) - {""}
    if not last or not others or last in others:
        return
    doubt = f'the file ends in "{last}" with no line end, as if cut off; if it is whole, add one'
    if any(all(map(time.search, others)) and not time.search(last) for time in _WHOLE_TIMES):
        raise table.error(doubt, len(table) - 1)
    if not last[-1].isdigit() and any(other.startswith(last) for other in others):
        table.note(doubt, len(table) - 1, Severity.WARNING)


def _unguarded(column: Attribute) -> Attribute:
    if isinstance(column.values, PackedText) and (
        column.values.holds_numbers or not column.values.series.str.starts_with("'").any()
    ):
        return column
    return column.map(unguard) if "'" in "".join(column.values) else column


def _names(header: list[str]) -> list[str]:
    names: list[str] = []
    for number, cell in enumerate(header, 1):
        name = unguard(cell) or f"column {number}"
        names.append(f"{name} ({number})" if name in names else name)
    return names


def _without_fillers(table: Table, header: list[str]) -> Table:
    """Drop empty rows, the header's rule and repeats, and columns with neither name nor values."""
    if len(table) and all(header):
        title, column = header[0], next(iter(table.columns.values()))
        is_listed = isinstance(column.values, list)
        if is_listed and column.is_full and title not in column.values and column[0].strip(_RULING):
            return table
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
        if repeats.any() and any(header):
            table.without(repeats, "repeat", "of the header")
            filled &= ~repeats
        if len(table) and _RULE.fullmatch("|".join(column[0] for column in columns.values())):
            filled[0] = False
    if filled.all():
        return table
    table = table.take(filled)
    return replace(table, columns={name: c.compact() for name, c in table.columns.items()})
