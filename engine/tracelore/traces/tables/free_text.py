"""Telling whether a column of a table holds lines of a log."""

from __future__ import annotations

import re
from collections.abc import Collection
from itertools import chain
from typing import NamedTuple

from tracelore.model.column_names import find_column, plain, unknown_column
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.columns import names_matching
from tracelore.traces.tables.table import Table

_TEXT_NAMES = ("message|msg", "log|(log)?(line|text|message|entry)|content|textpayload|body|raw")
_EVENT_NAMES = "conceptname|(activity|event|action|task|step|operation)(name|type|label)?"
_SAMPLE = 1000


class FreeText(NamedTuple):
    column: str
    names_events: bool
    is_read: bool
    """Otherwise its cells hold no values, and name events as they stand."""


def free_text(table: Table, options: ReadOptions, keys: Collection[str] | None) -> FreeText | None:
    column = _column(table, options)
    if column is None:
        return None
    events = [find_column(name, table.columns) for name in options.event]
    has_events = options.wide or any(re.fullmatch(_EVENT_NAMES, plain(c)) for c in table.columns)
    names_events = column in events if events else bool(options.text) or not has_events
    wanted = (*options.case, *options.event, *(keys or ()))
    is_searched = any(
        name != NONE and not name.isdecimal() and not find_column(name, table.columns)
        for name in wanted
    )
    sample = table.columns[column].values[:_SAMPLE]
    has_values = any(re.search(r"[\d=]", cell) and not cell.isidentifier() for cell in sample)
    if not (names_events or is_searched or options.text):
        return None
    return FreeText(column, names_events, bool(options.text) or is_searched or has_values)


def _column(table: Table, options: ReadOptions) -> str | None:
    if options.text == NONE or not len(table) or (table.roles and table.roles.by_regex):
        return None
    if options.text:
        if (column := find_column(options.text, table.columns)) is None:
            raise unknown_column(options.text, table.columns, table.error)
        return column
    patterns = _TEXT_NAMES if table.roles is None else ()
    named = chain.from_iterable(names_matching(patterns, tuple(table.columns)))
    return next((name for name in named if _is_text(table, name)), None)


def _is_text(table: Table, name: str) -> bool:
    column = table.columns[name]
    words = re.compile(r"[^\W\d].*\s|\s.*[^\W\d]|[^\W\d\x00-\u0dff]")
    return any(words.search(cell[:200]) for cell in column.values[:_SAMPLE])
