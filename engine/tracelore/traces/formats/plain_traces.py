"""Runs of XES traces as programs write them, read with no Python code for each element.

Most tags recur word for word, so only the distinct ones are looked into. Anything else, such as an
entity, a comment or a nested attribute, is left to the XML parser.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import count, repeat

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.tables.cells import Codes, numbered

_TAG = re.compile(
    r'<(?:(date|string|int|float|boolean|id) key="([^"]*+)" value="([^"]*+)" ?/|(/?event|/?trace))>'
    r"[ \t\n]*+(?![^<])"
)
_CHANGED_OR_REFUSED = re.compile(r"[\x00-\x1f\ufffe\uffff]")
_ATTRIBUTE, _EVENT, _TRACE = 0, 1, 2
# Summed up, these say where a tag stands: 0 in the log, 2 in a trace, and 3 in an event.
_MOVES = {"": _ATTRIBUTE, "event": _EVENT, "/event": -_EVENT, "trace": _TRACE, "/trace": -_TRACE}
_IN_TRACE, _IN_EVENT = _TRACE, _TRACE + _EVENT


@dataclass(frozen=True)
class Elements:
    lines: NDArray[np.int64]
    """For each element, the line ends before it."""
    rows: NDArray[np.intp]
    """For each attribute, its element."""
    tags: Codes
    """For each attribute, its place among the distinct tags."""

    def distinct(self) -> tuple[list[int], NDArray[np.intp]]:
        """The tags that occur, and for each attribute its place among those."""
        first = np.full(self.tags.max(initial=0) + 1, len(self.tags))
        np.minimum.at(first, self.tags, np.arange(len(self.tags)))
        used = np.argsort(first)[: np.count_nonzero(first < len(self.tags))]
        first[used] = np.arange(len(used))
        return used.tolist(), first[self.tags]


@dataclass(frozen=True)
class PlainTraces:
    attributes: tuple[Sequence[str], Sequence[str], Sequence[str]]
    """The names, the keys and the values of the distinct tags."""
    traces: Elements
    events: Elements
    first_events: NDArray[np.intp]
    lines: int


def plain_traces(text: str) -> PlainTraces | None:
    """`text` starts between two traces, and ends with the end of one."""
    margin, *tags = text.split("<")
    if margin.strip(" \t\n") or "&" in text:
        return None
    distinct: dict[str, int] = defaultdict(count().__next__)
    codes = numbered(tags, distinct, len(tags))
    found = _TAG.findall("<" + "<".join(distinct))
    if len(found) != len(distinct):
        return None
    names, keys, values, elements = zip(*found, strict=True)
    written = "".join(keys + values)
    if not written.isprintable() and _CHANGED_OR_REFUSED.search(written):
        return None
    moves = numbered(elements, _MOVES, len(elements))[codes]
    after = np.cumsum(moves)
    # A trace's own tags stand between the log and the trace, and all others further in.
    outer = np.minimum(after, after - moves)
    is_attribute = (moves == _ATTRIBUTE) & ((after == _IN_TRACE) | (after == _IN_EVENT))
    is_event, is_trace = (abs(moves) == _EVENT) & (outer == _IN_TRACE), abs(moves) == _TRACE
    if not (is_attribute | is_event | (is_trace & (outer == 0))).all():
        return None
    line_ends = np.fromiter(map(str.count, distinct, repeat("\n")), np.int64, len(distinct))[codes]
    lines = margin.count("\n") + np.cumsum(line_ends) - line_ends

    def elements_of(move: int, depth: int) -> Elements:
        opens, own = moves == move, is_attribute & (after == depth)
        return Elements(lines[opens], np.cumsum(opens)[own] - 1, codes[own])

    return PlainTraces(
        (names, keys, values),
        elements_of(_TRACE, _IN_TRACE),
        elements_of(_EVENT, _IN_EVENT),
        np.cumsum(moves == _EVENT)[moves == _TRACE],
        int(lines[-1]),
    )
