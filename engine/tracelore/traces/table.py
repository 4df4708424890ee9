"""Rows of text as a format gives them, before they are grouped into traces."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.attribute import Attribute, Rows
from tracelore_grammar.names import normalize
from tracelore_grammar.source import InputError, Place, Problem, Severity


@dataclass(frozen=True)
class Roles:
    """Which columns mean what. With no `event`, a row is a state of signals."""

    case: str | None = None
    event: tuple[str, ...] = ()
    time: str | None = None
    label: str | None = None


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
    """Each row's trace, where the format groups and orders the rows itself. Names may repeat."""

    @classmethod
    def of_records(
        cls, source: str, records: Sequence[Mapping[str, str]], lines: Iterable[int]
    ) -> Table:
        names = dict.fromkeys(name for record in records for name in record)
        columns = {
            tidy(name): Attribute.of([record.get(name, "") for record in records]).map(tidy)
            for name in names
        }
        return cls(source, columns, np.fromiter(lines, np.int32, len(records)))

    def __len__(self) -> int:
        return len(self.lines)

    def take(self, rows: Rows) -> Table:
        return replace(
            self,
            columns={name: column.take(rows) for name, column in self.columns.items()},
            lines=self.lines[rows],
            traces=None if self.traces is None else self.traces.take(rows),
        )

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


def tidy(cell: str) -> str:
    """A cell without the padding that exports add."""
    return normalize(cell.strip().strip("\0").replace("\xa0", " "))


def first(rows: NDArray[np.bool_]) -> int:
    return int(rows.argmax())


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(names: Iterable[str], most: int = 30) -> str:
    quoted = [f'"{name}"' for name in names]
    return ", ".join(quoted[:most]) + (f" and {len(quoted) - most} more" * (len(quoted) > most))
