"""The events of several tables, one below the other, with each row still traceable to its file."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.sparse import join_columns
from tracelore.traces.tables.events import Events
from tracelore_grammar.source import InputError, Place, Problem, Severity


class Stack:
    def __init__(self, parts: Sequence[Events]) -> None:
        self.parts = parts
        self.notes: list[Problem] = []
        files = np.arange(len(parts), dtype=np.min_scalar_type(len(parts)))
        self.file_of = np.repeat(files, [len(part.table) for part in parts])

    def columns(self) -> dict[str, Attribute]:
        return join_columns([(part.table.columns, len(part.table)) for part in self.parts])

    def attributes(self) -> dict[str, Attribute]:
        """The columns that have no role."""
        return join_columns([(part.attributes(), len(part.table)) for part in self.parts])

    def lines(self) -> NDArray[np.int32]:
        lines = [part.table.lines for part in self.parts]
        return lines[0] if len(lines) == 1 else np.concatenate(lines)

    def locate(self, row: int) -> tuple[Events, int]:
        """The table that a row is from, and its row there."""
        file = self.file_of[row]
        return self.parts[int(file)], row - int(self.file_of.searchsorted(file))

    def error(self, message: str, row: int) -> InputError:
        part, row = self.locate(row)
        return part.table.error(message, row)

    def note(self, message: str) -> None:
        place = Place(self.parts[0].table.source if len(self.parts) == 1 else "")
        self.notes.append(Problem(message, place, Severity.NOTE))

    def note_at(self, message: str, row: int) -> None:
        part, row = self.locate(row)
        self.notes.append(Problem(message, part.table.place(row), Severity.NOTE))
