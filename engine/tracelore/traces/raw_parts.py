"""Finds the parts of an input that hold lines of text, and has those read."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from tracelore.deadline import Progress
from tracelore.model.reading import Reading
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.rawlogs.stream import TextStream
from tracelore.traces.readers import Part
from tracelore.traces.saved_reading import settings_of
from tracelore.traces.tables.free_text import free_text
from tracelore.traces.tables.table import Table


def with_texts_read(
    sides: list[list[Part]],
    options: ReadOptions,
    saved: Reading,
    keys: Collection[str] | None,
    progress: Progress,
    stream: TextStream | None = None,
) -> tuple[list[list[Part]], Reading, dict[str, str]]:
    """The parts, how they were read with each guess settled, and a template for each event."""
    tables = [part for side in sides for part in side if isinstance(part, Table)]
    fields = {table: field for table in tables if (field := free_text(table, options, keys))}
    read = {table: field for table, field in fields.items() if field.is_read}
    if len(columns := {field.column for field in read.values()}) == 1 or (fields and not read):
        # Whether a column's cells hold values must not change the names of tomorrow's events.
        is_named = any(field.names_events for field in fields.values())
        options = replace(options, text=min(columns, default=NONE) if is_named else options.text)
    if not read and not any(table.roles and table.roles.by_regex for table in tables):
        return sides, Reading(settings_of(options)), {}
    from tracelore.traces.rawlogs.reader import LineReader
    from tracelore.traces.rawlogs.texts import RawText, column_text

    texts = {
        table: column_text(
            table, read[table].column, options, names_events=read[table].names_events
        )
        if table in read
        else table
        for table in tables
    }
    unread = {table: text for table, text in texts.items() if isinstance(text, RawText)}
    reader = (stream and stream.reader) or LineReader(options, saved, keys or (), stream)
    if stream:
        stream.reader = reader
    done: dict[Part, Part] = {}
    if unread:
        done.update(zip(unread, reader.read(list(unread.values()), progress), strict=True))
    options = replace(options, unstamped="keep" if reader.unstamped == "keep" else None)
    templates = reader.catalogue.templates
    reading = Reading(settings_of(options), tuple((own.name, own.text) for own in templates))
    shown = {own.name: own.shown for own in reversed(templates)}
    return [[done.get(part, part) for part in side] for side in sides], reading, shown
