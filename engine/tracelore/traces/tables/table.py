"""Rows of text as a format gives them, before they are grouped into traces."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, Rows
from tracelore.traces.tables.cells import Cells, few_columns
from tracelore.traces.tables.instants import Instants
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Place, Problem, Severity

Lines = NDArray[np.int32] | range
_RECORDS_AT_ONCE = 2_000  # so that they are still in the processor's cache


@dataclass(frozen=True)
class Roles:
    """Which columns mean what. With no `event`, a row is a state of signals."""

    case: tuple[str, ...] = ()
    event: tuple[str, ...] = ()
    time: tuple[str, ...] = ()
    label: str | None = None
    by_regex: bool = False
    """Whether the reader took the options `case` and `event` as regular expressions."""


@dataclass(frozen=True, eq=False)
class Table:
    source: str
    columns: Mapping[str, Attribute]
    lines: NDArray[np.int32]
    """For each row, its line, or 0."""
    notes: list[Problem] = field(default_factory=list)
    roles: Roles | None = None
    """What the format itself says of its columns."""
    traces: Attribute | None = None
    """Each row's trace, where the format groups the rows itself. Names may repeat."""
    in_order: bool = False
    """Whether the rows' order counts for more than their times."""
    instants: Instants | None = None
    """Each row's time, where the reader has parsed it."""
    time_unit: str | None = None
    """What the format says that numeric times count."""
    row_ids: tuple[Attribute, ...] = ()
    """Rows that have the first and agree in all, in any file, are records of one event."""
    object_types: tuple[str, ...] = ()
    """The columns that the format declares to be keys."""

    @classmethod
    def of_records(
        cls, source: str, records: Iterable[tuple[int, Mapping[str, str]]], *, typed: bool = False
    ) -> Table:
        """From each row's line and cells. Only a batch of them is held at a time.

        If they are `typed`, a cell is text unless its class says otherwise.
        """
        records = iter(records)
        batch = list(islice(records, _RECORDS_AT_ONCE))
        is_all = len(batch) < _RECORDS_AT_ONCE
        if is_all and (columns := few_columns([record for _, record in batch], typed=typed)):
            return cls(source, columns, np.array([line for line, _ in batch], np.int32))
        cells, lines = Cells(source), list[int]()
        while batch:
            cells.add_records(len(lines), [record for _, record in batch])
            lines += [line for line, _ in batch]
            batch = list(islice(records, _RECORDS_AT_ONCE))
        return cls(source, cells.columns(len(lines), typed=typed), np.array(lines, np.int32))

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Rows) -> Table:
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            lines=self.lines[rows],
            traces=None if self.traces is None else self.traces.take(rows),
            instants=None if self.instants is None else self.instants.take(rows),
            row_ids=tuple(column.take(rows) for column in self.row_ids),
        )

    def with_columns(self, columns: Mapping[str, Attribute]) -> Table:
        return replace(self, columns={**self.columns, **columns})

    def without(self, rows: NDArray[np.bool_], noun: str, reason: str) -> Table:
        """Leave rows out, and count them in a note: `2 events` + ` with no name` + ` left out`."""
        if not rows.any():
            return self
        self.note(f"{counted(np.count_nonzero(rows), noun)} {reason} left out", first(rows))
        return self.take(~rows)

    def place(self, row: int | None = None) -> Place:
        return Place(self.source, 0 if row is None else int(self.lines[row]))

    def error(self, message: str, row: int | None = None) -> InputError:
        if row is not None and not self.lines[row]:
            message = f"row {row + 1}: {message}"
        return InputError.at(self.place(row), message)

    def note(
        self, message: str, row: int | None = None, severity: Severity = Severity.NOTE
    ) -> None:
        self.notes.append(Problem(message, self.place(row), severity))


def joined_lines(blocks: Sequence[Lines]) -> NDArray[np.int32]:
    """Blocks with a row on each line give a range, which takes no memory."""
    if all(isinstance(block, range) for block in blocks):
        start = int(blocks[0][0]) if len(blocks[0]) else 0
        return np.arange(start, start + sum(map(len, blocks)), dtype=np.int32)
    return np.concatenate(
        [np.arange(b.start, b.stop, dtype=np.int32) if isinstance(b, range) else b for b in blocks]
    )


def first(rows: NDArray[np.bool_]) -> int:
    return int(rows.argmax())
