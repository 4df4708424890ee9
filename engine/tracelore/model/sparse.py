"""Columns that few rows have a value in, as when each kind of event brings keys of its own."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import groupby
from typing import cast

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute, Kind, Rows

# With fewer columns, spelling them all out costs little, and using them costs less.
_MANY_COLUMNS = 64
_ROWS_FOR_A_VALUE = 16
_SPELT_OUT_AT_ONCE = 8


class SparseAttribute(Attribute):
    """Stores only the rows that have a value, and spells out `codes` while they are in use."""

    _rows: NDArray[np.intp]
    _given: NDArray[np.int32]
    _length: int

    def __init__(
        self, values: Sequence[str], codes: NDArray[np.int32], kind: Kind = Kind.UNTYPED
    ) -> None:
        rows = np.flatnonzero(codes > MISSING)
        vars(self).update(
            values=values, kind=kind, _rows=rows, _given=codes[rows], _length=len(codes)
        )

    @classmethod
    def at(cls, rows: NDArray[np.intp], given: Attribute, length: int) -> SparseAttribute:
        """`given` has the cell of each of `rows`, which rise."""
        column = cls(given.values, given.codes, given.kind)
        vars(column).update(_rows=rows[column._rows], _length=length)
        return column

    @property
    def codes(self) -> NDArray[np.int32]:
        return _codes_of(self)

    @property
    def numbers(self) -> NDArray[np.float64] | None:
        return None if self._given_numbers is None else _numbers_of(self)

    @cached_property
    def _given_numbers(self) -> NDArray[np.float64] | None:
        return self._cells.numbers

    @property
    def _cells(self) -> Attribute:
        return Attribute(self.values, self._given, self.kind)

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, step: int) -> str:
        step = range(self._length)[step]
        at = int(self._rows.searchsorted(step))
        return self._cells[at] if step in self._rows[at : at + 1] else ""

    def members(self) -> tuple[NDArray[np.intp], Attribute]:
        places, values = self._cells.members()
        return self._rows[places], values

    def map(self, change: Callable[[str], str]) -> Attribute:
        return self.at(self._rows, self._cells.map(change), self._length)

    def take(self, rows: Rows | slice) -> Attribute:
        if isinstance(rows, slice) and (span := range(self._length)[rows]).step == 1:
            if len(span) == self._length:
                return self
            within = slice(*self._rows.searchsorted([span.start, span.stop]))
            return self.at(self._rows[within] - span.start, self._cells.take(within), len(span))
        if isinstance(rows, slice) or len(rows) * _ROWS_FOR_A_VALUE > self._length:
            return SparseAttribute(self.values, self.codes[rows], self.kind)
        # A few rows, such as one trace's, must not cost as much as all.
        wanted = np.asarray(rows, np.intp) % max(self._length, 1)
        places = self._rows.searchsorted(wanted)
        is_given = np.append(self._rows, -1)[places] == wanted
        codes = np.append(self._given, np.int32(MISSING))[np.where(is_given, places, -1)]
        return Attribute(self.values, codes, self.kind)


@lru_cache(_SPELT_OUT_AT_ONCE)
def _codes_of(column: SparseAttribute) -> NDArray[np.int32]:
    return _spelt_out(column._rows, column._given, len(column))


@lru_cache(_SPELT_OUT_AT_ONCE)
def _numbers_of(column: SparseAttribute) -> NDArray[np.float64]:
    numbers = np.full(len(column), np.nan)
    numbers[column._rows] = column._given_numbers
    return numbers


def _spelt_out(rows: NDArray[np.intp], given: NDArray[np.int32], length: int) -> NDArray[np.int32]:
    codes = np.full(length, MISSING, np.int32)
    codes[rows] = given
    return codes


def is_sparse(cells: int, length: int, width: int) -> bool:
    """Of a column with so many cells, in a table of this length and width."""
    return width >= _MANY_COLUMNS and cells * _ROWS_FOR_A_VALUE < length


def column_at(rows: NDArray[np.intp], given: Attribute, length: int, width: int) -> Attribute:
    """A column of a table of this length and width, from its cells at `rows`, which rise."""
    if len(rows) == length:
        return given
    if is_sparse(len(rows), length, width):
        return SparseAttribute.at(rows, given, length)
    return Attribute(given.values, _spelt_out(rows, given.codes, length), given.kind)


def sparse_merged(columns: Iterable[Attribute], separator: str) -> Iterator[Attribute]:
    """For joining each row's cells: sparse columns that stand together are joined beforehand."""
    for are_sparse, run in groupby(columns, lambda column: isinstance(column, SparseAttribute)):
        if not are_sparse:
            yield from run
            continue
        by_row: dict[int, list[str]] = defaultdict(list)
        for column in cast(Iterable[SparseAttribute], run):
            for row, cell in zip(column._rows.tolist(), column._cells.cells(), strict=True):
                by_row[row].append(cell)
        rows = sorted(by_row)
        given = Attribute.of([separator.join(by_row[row]) for row in rows])
        yield SparseAttribute.at(np.array(rows, np.intp), given, len(column))


def join_columns(parts: Sequence[tuple[Mapping[str, Attribute], int]]) -> dict[str, Attribute]:
    """Stack tables of the given lengths. A column is empty where a table lacks it."""
    if len(parts) == 1:
        return dict(parts[0][0])
    pieces: dict[str, list[tuple[int, Attribute]]] = {}
    length = 0
    for columns, rows in parts:
        for name, column in columns.items():
            pieces.setdefault(name, []).append((length, column))
        length += rows
    return {name: _stacked(own, length, len(pieces)) for name, own in pieces.items()}


def _stacked(pieces: Sequence[tuple[int, Attribute]], length: int, width: int) -> Attribute:
    """Each piece comes with the row at which it starts."""
    columns = [column for _, column in pieces]
    cells = [own._cells if isinstance(own, SparseAttribute) else own for own in columns]
    given = Attribute.concatenate(cells)
    if len(given) == length:
        return given
    rows = [
        start + (own._rows if isinstance(own, SparseAttribute) else np.arange(len(own)))
        for start, own in pieces
    ]
    return column_at(np.concatenate(rows), given, length, width)
