"""Runs of XES traces as programs write them, read with no Python code for each element.

Most tags recur word for word, so only the distinct ones are looked into. Anything else, such as an
entity, a comment or a nested attribute, is left to the XML parser.
"""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.numbering import numbered_pieces
from tracelore.traces.tables.cells import Codes, numbered

_TAG = re.compile(
    r'<(?:(?:date|string|int|float|boolean|id) key="[^"]*+" value="([^"]*+)" ?/|/?event|/?trace)>'
    r"[ \t\n]*+(?![^<])"
)
_HEAD = re.compile(r'<(?:(\w+) key="([^<]*+)|([/\w]+)[^<]*+)')
_MARGIN = re.compile(r"[ \t\n]*<")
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
    values: Sequence[str]
    """Of each distinct tag."""
    head_of: Codes
    """For each distinct tag, its place among `names` and `keys`."""
    names: Sequence[str]
    keys: Sequence[str]
    traces: Elements
    events: Elements
    first_events: NDArray[np.intp]
    lines: int


def plain_traces(text: str) -> PlainTraces | None:
    """`text` starts between two traces, and ends with the end of one."""
    if "&" in text or not _MARGIN.match(text):
        return None
    data = text.encode()
    starts = _places(data, "<") + 1
    codes, tags = numbered_pieces(data, starts, np.diff(starts, append=len(data) + 1) - 1, "<")
    values = _TAG.findall(tags.decode())
    opens, quotes = np.append(_places(tags, "<"), len(tags)), _places(tags, '"')
    if len(values) != len(opens) - 1 or _are_changed_or_refused(tags, quotes):
        return None
    # A tag's head ends with its key, and there are few different ones.
    key_ends = np.append(quotes, [len(tags)] * 2)[np.searchsorted(quotes, opens[:-1]) + 1]
    lengths = np.minimum(key_ends, opens[1:]) - opens[:-1] - 1
    head_of, heads = numbered_pieces(tags, opens[:-1] + 1, lengths, "<")
    names, keys, elements = zip(*_HEAD.findall(heads.decode()), strict=True)
    moves = numbered(elements, _MOVES, len(elements))[head_of][codes]
    after = np.cumsum(moves)
    # A trace's own tags stand between the log and the trace, and all others further in.
    outer = np.minimum(after, after - moves)
    is_attribute = (moves == _ATTRIBUTE) & ((after == _IN_TRACE) | (after == _IN_EVENT))
    is_event, is_trace = (abs(moves) == _EVENT) & (outer == _IN_TRACE), abs(moves) == _TRACE
    if not (is_attribute | is_event | (is_trace & (outer == 0))).all():
        return None
    line_ends = np.diff(np.searchsorted(_places(tags, "\n"), opens))[codes]
    lines = data.count(b"\n", 0, starts[0]) + np.cumsum(line_ends) - line_ends

    def elements_of(move: int, depth: int) -> Elements:
        begins, own = moves == move, is_attribute & (after == depth)
        return Elements(lines[begins], np.cumsum(begins)[own] - 1, codes[own])

    return PlainTraces(
        values,
        head_of,
        names,
        keys,
        elements_of(_TRACE, _IN_TRACE),
        elements_of(_EVENT, _IN_EVENT),
        np.cumsum(moves == _EVENT)[moves == _TRACE],
        int(lines[-1]),
    )


def _are_changed_or_refused(tags: bytes, quotes: NDArray[np.intp]) -> bool:
    """Whether a key or a value has a character that XML does not take as it stands."""
    controls = np.flatnonzero(np.frombuffer(tags, np.uint8) < ord(" "))
    if (np.searchsorted(quotes, controls) % 2).any():
        return True
    return not tags.isascii() and any(refused.encode() in tags for refused in "\ufffe\uffff")


def _places(data: bytes, character: str) -> NDArray[np.intp]:
    return np.flatnonzero(np.frombuffer(data, np.uint8) == ord(character))
