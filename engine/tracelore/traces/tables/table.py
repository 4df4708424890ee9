"""Rows of text as a format gives them, before they are grouped into traces."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, Kind, Rows, join_columns, tidy
from tracelore.traces.tables.instants import Instants
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Place, Problem, Severity

MOST_NAMES = 5_000
Lines = NDArray[np.int32] | range


class IntegerCell(str):
    """This class and the next three mark the type of a record's cell."""


class FloatCell(str): ...


class BooleanCell(str): ...


class ListCell(str): ...


_KINDS: dict[type, Kind] = {
    IntegerCell: Kind.INTEGER,
    FloatCell: Kind.FLOAT,
    BooleanCell: Kind.BOOLEAN,
    ListCell: Kind.LIST,
}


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
    row_ids: Attribute | None = None
    """Rows with one id, in any file, are records of one event."""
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
        batches, lines = [], []
        every_name: dict[str, None] = {}
        while batch := list(islice(records, 50_000)):
            names = dict.fromkeys(chain.from_iterable(cells for _, cells in batch))
            require_few_names(source, every_name := every_name | names)
            columns = {
                tidy(name): _column([cells.get(name, "") for _, cells in batch], typed)
                for name in names
            }
            batches.append((columns, len(batch)))
            lines += [line for line, _ in batch]
        return cls(source, join_columns(batches), np.array(lines, np.int32))

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Rows) -> Table:
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            lines=self.lines[rows],
            traces=None if self.traces is None else self.traces.take(rows),
            instants=None if self.instants is None else self.instants.take(rows),
            row_ids=None if self.row_ids is None else self.row_ids.take(rows),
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


def require_few_names(source: str, names: Collection[str]) -> None:
    """Each name becomes a column, so ids that serve as keys would cost the square of the rows."""
    if len(names) > MOST_NAMES:
        raise InputError.at(
            Place(source),
            f"there are more names of attributes than the limit of {MOST_NAMES:,}, such as "
            f'"{list(names)[-1]}"; if they hold ids, make those values, or leave them out',
        )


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


def _column(cells: list[str], typed: bool) -> Attribute:
    classes = set(map(type, filter(None, cells))) if typed else ()
    kind = Kind.common(_KINDS.get(cell_class, Kind.TEXT) for cell_class in classes)
    return Attribute.of(cells, kind).map(tidy)
