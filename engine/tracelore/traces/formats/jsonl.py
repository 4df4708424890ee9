"""JSON Lines, or one JSON array: an object for each event."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tracelore.traces.formats.documents import documents, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.table import Table
from tracelore.traces.text import Source


def read(source: Source, options: ReadOptions) -> Table:
    def records() -> Iterator[tuple[int, dict[str, str]]]:
        for line, document in documents(source, numbers_as_text=True):
            array = _as_array(document)
            for record in [document] if array is None else array:
                if not isinstance(record, dict):
                    raise source.error('expected an object for each event, as {"case": ...}', line)
                if record:
                    yield line if array is None else 0, flatten(record)

    return Table.of_records(source.name, records())


def _as_array(document: Any) -> list[Any] | None:
    """The events of an array, of an array under a lone key, or of an object of columns."""
    if not isinstance(document, dict):
        return document if isinstance(document, list) else None
    lists = document.values()
    if not isinstance(next(iter(lists), None), list) or not all(isinstance(c, list) for c in lists):
        return None
    if len(lists) == 1:
        [only] = lists
        return only if only and isinstance(only[0], dict) else None
    if len(set(map(len, lists))) > 1:
        return None
    return [dict(zip(document, row, strict=True)) for row in zip(*lists, strict=True)] or None
