"""JSON Lines, or one JSON document with an array: an object for each event."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any

from tracelore.model.attribute import Attribute
from tracelore.traces.formats.documents import documents_in, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.columns import is_event_name, is_time_name, may_be_name, may_be_time
from tracelore.traces.tables.table import Lines, Table, joined_lines, require_few_names
from tracelore.traces.text import WORTH_POLARS, Source, count_bytes
from tracelore.wording import counted, listed
from tracelore_grammar.source import Place, Problem, Severity

Record = dict[str, Any]
_ONE_TO_A_LINE = re.compile(rb"(?:\{[^\n]*\}\r?\n){3}")
_SAMPLE_BYTES = 1 << 14
# The Trace Event Format has these keys, and counts `ts` in microseconds.
_TRACE_EVENT_KEYS = {"ph", "ts", "pid"}


def read(source: Source, options: ReadOptions) -> Table:
    reader = _Reader(source, options)
    blocks = source.line_blocks()
    first = next(blocks, b"")
    if len(first) > WORTH_POLARS and _ONE_TO_A_LINE.match(first):
        table = reader.by_blocks(first, blocks)
    else:
        table = reader.exactly(b"".join([first, *blocks]), 1)
    if reader.skipped:
        message = f"{counted(len(reader.skipped), 'line')} skipped that held no JSON object"
        table.notes.append(
            Problem(message, Place(source.name, reader.skipped[0]), Severity.WARNING)
        )
    return replace(table, time_unit="us" if table.columns.keys() >= _TRACE_EVENT_KEYS else None)


class _Reader:
    def __init__(self, source: Source, options: ReadOptions) -> None:
        self.source, self.options = source, options
        self.skipped: list[int] = []
        self._is_record: dict[tuple[str, ...], bool] = {}

    def skip(self, line: int) -> None:
        if not self.options.skip_incomplete:
            raise self.source.error(
                'this is not a whole JSON object, as {"case": ...}; if it is cut off, fetch it '
                "again, or else leave such lines out with --skip-incomplete",
                line,
            )
        self.skipped.append(line)

    def exactly(self, data: bytes, line: int) -> Table:
        found = documents_in(data.decode(), line, self.source, True, self.skip)
        return Table.of_records(self.source.name, self._records(found), typed=True)

    def by_blocks(self, first: bytes, blocks: Iterator[bytes]) -> Table:
        """polars parses the blocks that have only keys which were read exactly before."""
        from tracelore.traces.formats.regular_rows import JsonRows, Piece
        from tracelore.traces.formats.series import joined

        rows = JsonRows(
            *(partial(test, options=self.options) for test in (may_be_time, may_be_name))
        )
        rows.learn(self.exactly(first[: first.rfind(b"\n", 0, _SAMPLE_BYTES) + 1], 1).columns)
        self.skipped.clear()
        parts: list[tuple[Mapping[str, Piece], Lines]] = []
        line = 1
        for data in chain([first], blocks):
            lines = count_bytes(data, "\n")
            if pieces := rows.parse(data, lines):
                parts.append((pieces, range(line, line + lines)))
            else:
                table = self.exactly(data, line)
                rows.learn(table.columns)
                require_few_names(self.source.name, rows.kinds)
                parts.append((table.columns, table.lines))
            line += lines
        columns = {
            name: joined(
                [
                    part[name] if name in part else Attribute.constant("", len(n))
                    for part, n in parts
                ]
            ).typed(kind)
            for name, kind in rows.kinds.items()
        }
        return Table(self.source.name, columns, joined_lines([lines for _, lines in parts]))

    def _records(self, found: Iterator[tuple[int, Any]]) -> Iterator[tuple[int, dict[str, str]]]:
        opening = list(islice(found, 2))
        for line, document in chain(opening, found):
            if isinstance(document, dict) and self._is_one_event(document, alone=not opening[1:]):
                yield line, flatten(document)
            else:
                yield from ((0, cells) for cells in self._within(document, line))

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
