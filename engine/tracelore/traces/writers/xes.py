"""XES (IEEE 1849)."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import pairwise
from xml.sax.saxutils import quoteattr

from tracelore.model.attribute import Attribute
from tracelore.model.log import Log
from tracelore.traces.formats.xes import NAME, TIME
from tracelore.traces.writers.columns import label_columns, require_events, time_texts
from tracelore_grammar.source import InputError

_START = """\
<?xml version="1.0" encoding="UTF-8"?>
<log xes.version="1.0" xmlns="http://www.xes-standard.org/">
  <extension name="Concept" prefix="concept" uri="http://www.xes-standard.org/concept.xesext"/>
  <extension name="Time" prefix="time" uri="http://www.xes-standard.org/time.xesext"/>
"""
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")


def write_xes(log: Log) -> str:
    return "".join([_START, *_traces(log), "</log>\n"])


def _traces(log: Log) -> Iterator[str]:
    of_events = [_elements("string", NAME, require_events(log, "xes"))]
    of_traces = [_elements("string", NAME, Attribute.of(log.names))]
    of_traces += [
        _elements("string", k, Attribute.of(cells)) for k, cells in label_columns(log).items()
    ]
    if (times := time_texts(log)) is not None:
        of_events.append([f'<date key="{TIME}" value="{time}"/>' for time in times])
    for key, column in log.attributes.items():
        kind = "float" if all(map(_PLAIN_NUMBER.fullmatch, column.values)) else "string"
        at_starts = column.take(log.offsets[:-1])
        if key.startswith("case:") and (at_starts.codes.repeat(log.lengths) == column.codes).all():
            of_traces.append(_elements(kind, key.removeprefix("case:"), at_starts))
        else:
            of_events.append(_elements(kind, f"{key} (attribute)" if key == NAME else key, column))
    events = [f"    <event>{''.join(parts)}</event>\n" for parts in zip(*of_events, strict=True)]
    bounds = pairwise(log.offsets.tolist())
    for (start, end), *parts in zip(bounds, *of_traces, strict=True):
        yield f"  <trace>{''.join(parts)}\n{''.join(events[start:end])}  </trace>\n"


def _elements(kind: str, key: str, column: Attribute) -> list[str]:
    return column.map(lambda value: f"<{kind} key={_quoted(key)} value={_quoted(value)}/>").cells()


def _quoted(text: str) -> str:
    if _NOT_XML.search(text):
        raise InputError.because(f'XML cannot hold the control character in "{text}"; write csv')
    return quoteattr(text)
