"""From the spans of any tracing format to a table: by trace, by start, and parents first."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute, Kind, numbering, tidied
from tracelore.model.log import NO_TIME
from tracelore.traces.tables.cells import Cells, Codes, numbered
from tracelore.traces.tables.instants import Instants
from tracelore.traces.tables.table import Roles, Table, first
from tracelore.wording import counted, listed
from tracelore_grammar.names import normalize
from tracelore_grammar.source import Severity

UNNAMED = "unknown"  # as Zipkin calls such a span
_FIELDS = ("name", "service", "kind", "status", "duration_ms", "trace", "start")
_OWN = "attributes."
Ticks = NDArray[np.int64]


class Spans:
    def __init__(self, source: str, *, ids_are_shared: bool) -> None:
        """Zipkin's client and server share an id, and so more must agree in a repeated record."""
        self.attributes = Cells(source)
        self._source, self._ids_are_shared = source, ids_are_shared
        self._lines: list[int] = []
        self._starts: list[Ticks] = []
        self._durations: list[Ticks] = []
        self._codes: dict[str, list[Codes]] = defaultdict(list)
        self._numberings: dict[str, dict[str, int]] = defaultdict(numbering)
        self._numberings["parent"] = self._numberings["id"]

    def __len__(self) -> int:
        return len(self._lines)

    def add(
        self, lines: Sequence[int], starts: Ticks, durations: Ticks, **fields: Sequence[str]
    ) -> None:
        """Times are nanoseconds. A start that is not known is 0, and such a duration `NO_TIME`."""
        if starts.min(initial=0) < 0:
            raise OverflowError
        self._lines += lines
        self._starts.append(starts)
        self._durations.append(durations)
        for name, texts in fields.items():
            self._codes[name].append(numbered(texts, self._numberings[name], len(texts)))

    def table(self) -> Table:
        if not self._lines:
            return Table(self._source, {}, np.zeros(0, np.int32))
        fields = {
            name: Attribute(list(self._numberings[name])[1:], np.concatenate(codes), Kind.TEXT)
            for name, codes in self._codes.items()
        }
        written = np.concatenate(self._starts)
        order, starts = _placed(fields["trace"], fields["id"], fields["parent"], written)
        fields = {name: column.take(order) for name, column in fields.items()}
        starts = starts[order]
        own = self.attributes.columns(len(self))
        columns = {_OWN + n if n in _FIELDS else n: column.take(order) for n, column in own.items()}
        columns |= {name: tidied(fields[name]) for name in ("name", "service", "kind", "status")}
        columns["name"] = _names(fields["name"])
        columns["duration_ms"] = _milliseconds(np.concatenate(self._durations)[order])
        columns["trace"] = tidied(fields["trace"])
        columns["start"] = Attribute.of_integers(starts, np.ones(len(self), np.bool_))
        later = {n: first(column.present) for n, column in columns.items() if n not in _FIELDS}
        columns = dict(sorted(columns.items(), key=lambda named: later.get(named[0], 0)))
        sides = (*(fields[name] for name in ("service", "kind", "name")), columns["start"])
        if not self._ids_are_shared:
            sides = (Attribute.constant("", len(self)),) * len(sides)
        table = Table(
            self._source,
            columns,
            np.array(self._lines, np.int32)[order],
            roles=Roles(("trace",), ("name",), ("start",)),
            instants=Instants({"": np.where(starts, starts, NO_TIME)}, np.ones(1, np.bool_)),
            row_ids=(fields["id"], fields["trace"], *sides),
        )
        _note_repairs(table, written, fields["name"])
        return table


def _names(written: Attribute) -> Attribute:
    """Programs write these names, so spaces in them are kept."""
    codes = np.where(written.present, written.codes, np.int32(len(written.values)))
    names = Attribute([*written.values, " "], codes).compact()
    return names.map(lambda name: normalize(name) if name.strip() else UNNAMED)


def _milliseconds(durations: Ticks) -> Attribute:
    known = durations != NO_TIME
    codes = np.full(len(durations), MISSING, np.int32)
    distinct, codes[known] = np.unique(durations[known], return_inverse=True)
    return Attribute(list(map(repr, (distinct / 1e6).tolist())), codes, Kind.FLOAT).compact()


def _note_repairs(table: Table, starts: Ticks, names: Attribute) -> None:
    if untimed := np.count_nonzero(starts == 0):
        message = (
            f"{counted(untimed, 'span')} with no time placed at the start of a parent or trace"
        )
        table.note(message, severity=Severity.WARNING)
    if unnamed := np.count_nonzero(~names.where(str.strip)):
        table.note(f'{counted(unnamed, "span")} with no name read as "{UNNAMED}"')
    if clashes := [name for name in _FIELDS if _OWN + name in table.columns]:
        renamed = listed(_OWN + name for name in clashes)
        table.note(f"the spans' own attributes {listed(clashes)} are named {renamed}")


def _placed(
    traces: Attribute, ids: Attribute, parents: Attribute, written: Ticks
) -> tuple[NDArray[np.intp], Ticks]:
    """The spans' order, and each one's start: its own, its parent's, or else its trace's."""
    order = np.lexsort((written, traces.codes))
    is_tied = (np.diff(written[order]) == 0) & (np.diff(traces.codes[order]) == 0)
    if written.all() and not is_tied.any():
        return order, written
    timed_first = order[np.argsort(written[order] == 0, kind="stable")]
    trace = traces.codes.astype(np.int64) - MISSING
    earliest = np.zeros(len(traces.values) + 1, np.int64)
    occurring, firsts = np.unique(trace[timed_first], return_index=True)
    earliest[occurring] = written[timed_first[firsts]]
    # Of the spans that share an id, the first to start is the parent.
    width = len(ids.values) + 1
    keys, firsts = np.unique((trace * width + ids.codes)[timed_first], return_index=True)
    wanted = trace * width + parents.codes
    found = keys.searchsorted(wanted).clip(max=len(keys) - 1)
    has_parent = parents.present & (keys[found] == wanted)
    above = np.where(has_parent, timed_first[firsts[found]], np.arange(len(written)))
    starts, depths = written, has_parent.astype(np.int64)
    # Each round doubles how far up a span has looked. Their number also ends a cycle of parents.
    for _ in range(len(written).bit_length() + 1):
        starts, rises = np.where(starts, starts, starts[above]), depths[above]
        if not rises.any():
            break
        depths, above = depths + rises, above[above]
    starts = np.where(starts, starts, earliest[trace])
    return np.lexsort((depths, starts, trace)), starts
