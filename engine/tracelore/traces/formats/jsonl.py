"""JSON Lines, or one JSON document with an array: an object for each event."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from tracelore.model.arrays import offsets_of
from tracelore.model.attribute import Kind
from tracelore.model.sparse import column_at
from tracelore.traces.formats.documents import PLAIN_CELLS, documents_in, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.cells import require_few_names
from tracelore.traces.tables.columns import is_event_name, is_time_name, may_be_time
from tracelore.traces.tables.table import Lines, Table, joined_lines
from tracelore.traces.text import WORTH_POLARS, Source, count_bytes
from tracelore.wording import counted, listed
from tracelore_grammar.source import Place, Problem, Severity

if TYPE_CHECKING:
    from tracelore.traces.formats.regular_objects import JsonRows
    from tracelore.traces.formats.regular_rows import Piece

Record = dict[str, Any]
_ONE_TO_A_LINE = re.compile(rb"(?:\{[^\n]*\}\r?\n){3}")
_SAMPLE_BYTES = 1 << 16
_PARTS = 8
# polars pays for every key on every line, and Python only for those that a line has.
_MOSTLY_EMPTY = 20
# The Trace Event Format has these keys, and counts `ts` in microseconds.
_TRACE_EVENT_KEYS = {"ph", "ts", "pid"}


def read(source: Source, options: ReadOptions) -> Table:
    reader = _Reader(source, options)
    blocks = source.line_blocks()
    first = next(blocks, b"")
    if len(first) > WORTH_POLARS and _ONE_TO_A_LINE.match(first):
        table = reader.by_blocks(first, blocks)
    else:
        table = reader.exactly([b"".join([first, *blocks])], 1)
    if reader.skipped:
        message = f"{counted(len(reader.skipped), 'line')} skipped that held no JSON object"
        table.notes.append(
            Problem(message, Place(source.name, reader.skipped[0]), Severity.WARNING)
        )
    return replace(table, time_unit="us") if table.columns.keys() >= _TRACE_EVENT_KEYS else table


class _Reader:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.skipped: list[int] = []
        self._rows: JsonRows | None = None
        self._is_record: dict[tuple[str, ...], bool] = {}

    def skip(self, line: int) -> None:
        if not self.options.skip_incomplete:
            raise self.source.error(
                'this is not a whole JSON object, as {"case": ...}; if it is cut off, fetch it '
                "again, or else leave such lines out with --skip-incomplete",
                line,
            )
        self.skipped.append(line)

    def exactly(self, blocks: Iterable[bytes], line: int) -> Table:
        records = self._records(self._documents(blocks, line))
        return Table.of_records(self.source.name, records, typed=True)

    def by_blocks(self, first: bytes, blocks: Iterator[bytes]) -> Table:
        """polars parses the blocks that have only keys which were read exactly before."""
        start = first[: first.rfind(b"\n", 0, _SAMPLE_BYTES) + 1]
        sample = self.exactly([start], 1).columns
        self.skipped.clear()
        cells = sum(np.count_nonzero(column.present) for column in sample.values())
        if _MOSTLY_EMPTY * cells < len(sample) * count_bytes(start, "\n"):
            return self.exactly(chain([first], blocks), 1)
        from tracelore.traces.formats.regular_objects import JsonRows
        from tracelore.traces.formats.series import joined

        rows = self._rows = JsonRows(partial(may_be_time, options=self.options))
        parts: list[tuple[Mapping[str, Piece], Lines]] = []
        line, is_regular = 1, True
        for block in chain([start, first[len(start) :]], blocks):
            # What is new is mostly rare, so only the lines around it are read exactly.
            pending = [block] if block else []
            while pending:
                data = pending.pop()
                lines = count_bytes(data, "\n")
                if pieces := rows.parse(data, lines):
                    parts.append((pieces, range(line, line + lines)))
                elif is_regular and data is block and len(data) > _SAMPLE_BYTES:
                    pending += reversed(_cut_up(data))
                    continue
                else:
                    table = self.exactly([data], line)
                    rows.learn(table.columns)
                    require_few_names(self.source.name, rows.kinds)
                    parts.append((table.columns, table.lines))
                is_regular, line = bool(pieces) or block is start, line + lines
        starts = offsets_of([len(lines) for _, lines in parts]).tolist()
        columns = {}
        for name, kind in rows.kinds.items():
            having = [at for at, (part, _) in enumerate(parts) if name in part]
            given = joined([parts[at][0][name] for at in having]).typed(kind or Kind.UNTYPED)
            if len(given) < starts[-1]:
                places = np.concatenate([np.arange(*starts[at : at + 2]) for at in having])
                has = given.present
                given = column_at(places[has], given.take(has), starts[-1], len(rows.kinds))
            columns[name] = given
        return Table(self.source.name, columns, joined_lines([lines for _, lines in parts]))

    def _documents(self, blocks: Iterable[bytes], line: int) -> Iterator[tuple[int, Any]]:
        for data in blocks:
            yield from documents_in(data.decode(), line, self.source, True, self.skip)
            line += count_bytes(data, "\n")

    def _records(self, found: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, dict[str, str]]]:
        opening = list(islice(found, 2))
        seen: set[tuple[str, ...]] = set()
        for line, document in chain(opening, found):
            is_object = isinstance(document, dict)
            if is_object and document and PLAIN_CELLS.issuperset(map(type, document.values())):
                cells = document
            elif is_object and self._is_one_event(document, alone=not opening[1:]):
                cells = flatten(document)
            else:
                yield from ((0, cells) for cells in self._within(document, line))
                continue
            if self._rows and (keys := (*document, *cells)) not in seen:
                seen.add(keys)
                self._rows.see(document)
            yield line, cells

    def _is_one_event(self, record: Record, *, alone: bool = False) -> bool:
        """A file's only object may have a name and a time of its own, beside its events."""
        kinds = set(map(type, record.values()))
        if list not in kinds and dict not in kinds:
            return bool(record)
        if _as_columns(record):
            return False
        plain = tuple(key for key, value in record.items() if not isinstance(value, list | dict))
        if alone or plain not in self._is_record:
            self._is_record[plain] = any(
                key in self.options.event
                or is_event_name(key, surely=alone)
                or (is_time_name(key) and not alone)
                for key in plain
            )
        return self._is_record[plain] or not any(_arrays(record))

    def _within(self, value: Any, line: int) -> Iterable[dict[str, str]]:
        if isinstance(value, list):
            return chain.from_iterable(self._item(item, line) for item in value)
        if not value:
            return ()
        if columns := _as_columns(value):
            return map(flatten, columns)
        arrays = dict(_arrays(value))
        chosen = [name for name in arrays if "event" in name.casefold()] or list(arrays)
        if chosen[1:]:
            message = f"{listed(chosen)} could each hold the events; save the right array alone"
            raise self.source.error(message, line)
        shared = flatten({k: v for k, v in value.items() if not isinstance(v, list | dict)})
        return (_under(shared, cells) for cells in self._within(arrays[chosen[0]], line))

    def _item(self, item: Any, line: int) -> Iterable[dict[str, str]]:
        if not isinstance(item, dict):
            raise self.source.error('expected an object for each event, as {"case": ...}', line)
        return [flatten(item)] if self._is_one_event(item) else self._within(item, line)


def _cut_up(data: bytes) -> list[bytes]:
    """Into parts of whole lines."""
    stream = io.BytesIO(data)
    return list(iter(lambda: stream.read(len(data) // _PARTS) + stream.readline(), b""))


def _under(shared: dict[str, str], cells: dict[str, str]) -> dict[str, str]:
    """What stands beside an array holds for each of its events."""
    return {f"case:{key}" if key in cells else key: v for key, v in shared.items()} | cells


def _arrays(record: Record, prefix: str = "") -> Iterator[tuple[str, list[Any]]]:
    """The arrays of objects in it, however deep."""
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _arrays(value, f"{prefix}{key}.")
        elif isinstance(value, list) and value and isinstance(value[0], dict):
            yield prefix + key, value


def _as_columns(record: Record) -> list[Record]:
    """The rows of an object whose values are all lists of one length."""
    lists = record.values()
    if not all(isinstance(column, list) for column in lists) or len(set(map(len, lists))) != 1:
        return []
    if len(lists) == 1 or any(_arrays(record)):
        return []
    return [dict(zip(record, row, strict=True)) for row in zip(*lists, strict=True)]
