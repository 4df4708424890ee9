"""XES (IEEE 1849)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.sax.saxutils import quoteattr

from tracelore.model.attribute import Attribute, Kind
from tracelore.model.log import Log
from tracelore.model.sparse import sparse_merged
from tracelore.traces.formats.xes import KINDS, NAME, TIME
from tracelore.traces.writers.columns import (
    label_columns,
    require_events,
    text_cell,
    time_cells,
    unique_names,
)
from tracelore_grammar.source import InputError

_START = """\
<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
"""
_EXTENSIONS = {
    "concept": "Concept",
    "time": "Time",
    "org": "Organizational",
    "lifecycle": "Lifecycle",
}
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_TAGS = {kind: tag for tag, kind in KINDS.items()}
# For attributes that came with no type. Longer numbers, and those with a leading 0, are ids.
_SHAPES = {
    "int": re.compile(r"-?(0|[1-9]\d{0,14})"),
    "float": re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?"),
    "boolean": re.compile("true|false"),
}
_LEGAL = {
    "int": re.compile(r"[-+]?\d+"),
    "float": re.compile(r"[-+]?(\d+\.?\d*|\.\d+|inf(inity)?|nan)(e[-+]?\d+)?", re.I),
    "boolean": re.compile("true|false|0|1", re.I),
    "date": re.compile(r"\d{4}-.*"),
}


def write_xes(log: Log) -> str:
    prefixes = {"concept", "time", *(key.partition(":")[0] for key in log.attributes)}
    extensions = (
        f'  <extension name="{name}" prefix="{prefix}" '
        f'uri="http://www.xes-standard.org/{prefix}.xesext"/>\n'
        for prefix, name in _EXTENSIONS.items()
        if prefix in prefixes
    )
    return "".join([_START, *extensions, *_traces(log), "</log>\n"])


def _traces(log: Log) -> Iterator[str]:
    events = require_events(log, "xes").map(lambda name: text_cell([name]))
    names = [own or name for own, name in zip(log.names, unique_names(log), strict=True)]
    of_events = [_elements(NAME, events.typed(Kind.TEXT))]
    of_traces = [
        _elements(key, Attribute.of(cells, Kind.TEXT))
        for key, cells in ({NAME: names} | label_columns(log)).items()
    ]
    if log.times is not None and log.timed.any():
        of_events.append(_elements(TIME, time_cells(log, log.times, as_dates=True)))
    for key, column in log.attributes.items():
        at_starts = column.take(log.offsets[:-1])
        if key.startswith("case:") and (at_starts.codes.repeat(log.lengths) == column.codes).all():
            of_traces.append(_elements(key.removeprefix("case:"), at_starts))
        else:
            of_events.append(
                _elements(f"{key} (attribute)" if key in (NAME, TIME) else key, column)
            )
    rows = [f"    <event>{elements}</event>\n" for elements in _side_by_side(of_events)]
    bounds = pairwise(log.offsets.tolist())
    for (start, end), elements in zip(bounds, _side_by_side(of_traces), strict=True):
        yield f"  <trace>{elements}\n{''.join(rows[start:end])}  </trace>\n"


def _side_by_side(columns: list[Attribute]) -> Iterator[str]:
    return map("".join, zip(*(own.cells() for own in sparse_merged(columns, "")), strict=True))


def _elements(key: str, column: Attribute) -> Attribute:
    fitting = (tag for tag, shape in _SHAPES.items() if all(map(shape.fullmatch, column.values)))
    tag = _TAGS.get(column.kind)
    # A key may have had values of several types.
    if tag is None or (tag in _LEGAL and not all(map(_LEGAL[tag].fullmatch, column.values))):
        tag = next(fitting, "string")
    start = f"<{tag} key={_quoted(key)}"
    return column.map(lambda value: f"{start} value={_quoted(value)}/>")


def _quoted(text: str) -> str:
    if _NOT_XML.search(text):
        raise InputError.because(f'XML cannot hold the control character in "{text}"; write csv')
    return quoteattr(text)
