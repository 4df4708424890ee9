"""Raw text logs. This only gathers the text; `rawlogs` reads all files of one input together."""

from __future__ import annotations

from tracelore.traces.options import ReadOptions
from tracelore.traces.rawlogs.texts import file_text
from tracelore.traces.rawlogs.w3c import read_w3c
from tracelore.traces.tables.table import Table
from tracelore.traces.text import Source


def read(source: Source, options: ReadOptions) -> Table:
    text = file_text(source, options)
    table = read_w3c(text, options)
    return text if table is None else table
