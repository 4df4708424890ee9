"""JSON Lines, or one JSON array: an object for each event."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.traces.formats.documents import documents, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.table import Table
from tracelore.traces.text import Source


def read(source: Source, options: ReadOptions) -> Table:
    def records() -> Iterator[tuple[int, dict[str, str]]]:
        for line, document in documents(source, numbers_as_text=True):
            is_array = isinstance(document, list)
            for record in document if is_array else [document]:
                if not isinstance(record, dict):
                    raise source.error('expected an object for each event, as {"case": ...}', line)
                if record:
                    yield 0 if is_array else line, flatten(record)

    return Table.of_records(source.name, records())
