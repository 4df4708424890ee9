"""The W3C extended log format, whose `#Fields:` lines name the columns of the lines below them."""

from __future__ import annotations

import re
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.building import combined
from tracelore.model.column_names import find_column
from tracelore.model.packed_text import PackedText
from tracelore.model.sparse import join_columns
from tracelore.redaction import is_credential
from tracelore.traces.options import ReadOptions
from tracelore.traces.rawlogs.cases import CaseRule, events_by_regex
from tracelore.traces.rawlogs.outcomes import Telling, told_words
from tracelore.traces.rawlogs.texts import EVENT, RawText, case_column
from tracelore.traces.rawlogs.values import gathered, keep_named_lines
from tracelore.traces.tables.table import Table

if TYPE_CHECKING:
    import polars as pl

_DIRECTIVE = re.compile(rb"\s*#(?:Fields|Version|Software|Date|Remark):")
_OUTCOMES = ("cs-method", "cs-uri-stem", "cs-uri", "sc-status", "action", "protocol")


def read_w3c(text: RawText, options: ReadOptions) -> Table | None:
    """A request is named by its method, route and status, as in any access log."""
    if not _DIRECTIVE.match(text.data):
        return None
    if not re.search(rb"(?m)^[^#\s]", text.data):
        return text.plain().take(np.zeros(0, np.intp))
    if b"#Fields:" not in text.data:
        return None
    import polars as pl

    lines = pl.Series(text.data.decode().split("\n")[:-1]).str.strip_chars()
    is_entry = ~(lines.str.starts_with("#") | (lines == "")).to_numpy()
    starts = np.flatnonzero(lines.str.starts_with("#Fields:").to_numpy()).tolist()
    is_entry[: starts[0]] = False
    parts = [
        _columns(lines[start].split()[1:], lines[start:end].filter(is_entry[start:end]))
        for start, end in zip(starts, [*starts[1:], len(lines)], strict=True)
    ]
    columns, lines = join_columns(parts), lines.filter(is_entry)
    if options.prop:
        columns["line"] = Attribute.of_series(lines)
    for rule in text.cases:
        name = find_column(rule, columns)
        found = None if name else CaseRule(rule).matches(PackedText(lines))
        columns[case_column(rule)] = gathered(*found, len(lines)) if found else columns[name or ""]
    columns |= _events(columns, lines, text)
    time = tuple(name for name in ("date", "time") if name in columns)
    roles = text.roles and replace(text.roles, time=time)
    table = replace(text.plain(), columns=columns, lines=text.lines[is_entry], roles=roles)
    return keep_named_lines(table, text.cases)


def _columns(names: list[str], lines: pl.Series) -> tuple[dict[str, Attribute], int]:
    cells = lines.str.extract_all(r'"[^"]*"|\S+').list
    columns = {
        name: Attribute.of_series(cells.get(at, null_on_oob=True).replace("-", None))
        for at, name in enumerate(names)
        if not is_credential(name.rstrip(")")) and "query" not in name
    }
    return columns, len(lines)


def _events(columns: dict[str, Attribute], lines: pl.Series, text: RawText) -> dict[str, Attribute]:
    given = [find_column(name, columns) for name in text.events]
    if not all(given):
        names, attributes = events_by_regex(text.events, PackedText(lines))
        return attributes | {EVENT: names}
    if given:
        return {EVENT: combined([columns[name].distinct() for name in given if name], "+")}
    words = [
        told_words(columns[name], Telling.ROUTE)
        if "uri" in name
        else columns[name].distinct().map(str.lower)
        for name in _OUTCOMES
        if name in columns
    ]
    if not words:
        raise text.error("no field is a method, address, status or action; give --event FIELD")
    return {EVENT: combined(words, "_")}
