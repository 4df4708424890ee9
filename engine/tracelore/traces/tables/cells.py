"""Named cells, gathered in any order and then cut into columns. The cost is that of the cells."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import offsets_of
from tracelore.model.attribute import MISSING, Attribute, Kind, numbering, tidied, tidy
from tracelore.model.packed_text import FEW
from tracelore.model.sparse import column_at
from tracelore_grammar.source import InputError, Place

MOST_NAMES = 5_000


class IntegerCell(str):
    """This class and the next three mark the type of a record's cell."""

    __slots__ = ()


class FloatCell(str):
    __slots__ = ()


class BooleanCell(str):
    __slots__ = ()


class ListCell(str):
    __slots__ = ()


KIND_CODES = {kind: code for code, kind in enumerate(Kind)}
_KINDS = list(Kind)
_KIND_OF_CLASS: dict[type, int] = defaultdict(
    lambda: KIND_CODES[Kind.TEXT],
    {
        IntegerCell: KIND_CODES[Kind.INTEGER],
        FloatCell: KIND_CODES[Kind.FLOAT],
        BooleanCell: KIND_CODES[Kind.BOOLEAN],
        ListCell: KIND_CODES[Kind.LIST],
    },
)
Codes = NDArray[np.int32]


class Cells:
    def __init__(self, source: str) -> None:
        self._source = source
        self._names: dict[str, int] = defaultdict(count().__next__)
        self._texts = numbering()
        self._batches = [(*np.zeros((3, 0), np.int32), np.zeros(0, np.int8))]

    def add_records(self, first_row: int, records: Sequence[Mapping[str, str]]) -> None:
        """A row for each. A cell is text unless its class says otherwise."""
        rows = np.repeat(np.arange(first_row, first_row + len(records)), list(map(len, records)))
        texts = [text for record in records for text in record.values()]
        self.add(rows, chain.from_iterable(records), texts)

    def add(
        self,
        rows: NDArray[np.intp],
        names: Iterable[str],
        texts: Sequence[str],
        kinds: NDArray[np.int8] | None = None,
        picks: NDArray[np.intp] | slice = slice(None),
    ) -> None:
        """Rows must not fall. If cells repeat, list them once, with `picks` to say each row's."""
        if kinds is None:
            kinds = np.frombuffer(bytes(map(_KIND_OF_CLASS.__getitem__, map(type, texts))), np.int8)
        name_codes = numbered(names, self._names, len(texts))
        require_few_names(self._source, self._names)
        text_codes = numbered(texts, self._texts, len(texts))
        self._batches.append(
            (rows.astype(np.int32), name_codes[picks], text_codes[picks], kinds[picks])
        )

    def columns(self, length: int, *, typed: bool = True) -> dict[str, Attribute]:
        """In order of first appearance. Where a row has a name twice, the last counts."""
        rows, names, codes, kinds = map(np.concatenate, zip(*self._batches, strict=True))
        order = np.argsort(names.astype(np.int16), kind="stable")
        bounds = offsets_of(np.bincount(names, minlength=len(self._names))).tolist()
        texts = np.array(list(self._texts)[1:], object)
        # Scratch space for all columns, since one for each would cost as much as all their texts.
        places = np.zeros(len(texts), np.int32)
        columns = {}
        for name, start, stop in zip(self._names, bounds, bounds[1:], strict=False):
            own = order[start:stop]
            own = own[(np.diff(rows[own], append=-1) != 0) & (codes[own] != MISSING)]
            used, renumbered = _in_order_of_appearance(codes[own], places)
            found = np.flatnonzero(np.bincount(kinds[own])).tolist() if typed else ()
            kind = Kind.common(map(_KINDS.__getitem__, found))
            given = Attribute(texts[used].tolist(), renumbered, kind)
            columns[tidy(name)] = column_at(
                rows[own].astype(np.intp), tidied(given), length, len(self._names)
            )
        return columns


def few_columns(
    records: Sequence[Mapping[str, str]], *, typed: bool
) -> dict[str, Attribute] | None:
    """What `Cells` would give, if the records are too few to repay numpy's start on each column."""
    names = dict.fromkeys(chain.from_iterable(records))
    if len(names) * len(records) > FEW:
        return None
    columns = {}
    for name in names:
        texts = [record.get(name, "") for record in records]
        classes = set(map(type, filter(None, texts))) if typed else ()
        kind = Kind.common([_KINDS[_KIND_OF_CLASS[own]] for own in classes])
        columns[tidy(name)] = tidied(Attribute.of(texts, kind))
    return columns


def numbered(texts: Iterable[str], codes: Mapping[str, int], length: int) -> Codes:
    return np.fromiter(map(codes.__getitem__, texts), np.int32, length)


def require_few_names(source: str, names: Collection[str]) -> None:
    """Each name becomes a column, so ids that serve as keys would cost the square of the rows."""
    if len(names) > MOST_NAMES:
        raise InputError.at(
            Place(source),
            f"there are more names of attributes than the limit of {MOST_NAMES:,}, such as "
            f'"{list(names)[-1]}"; if they hold ids, make those values, or leave them out',
        )


def _in_order_of_appearance(codes: Codes, places: Codes) -> tuple[Codes, Codes]:
    """The distinct codes, and for each of `codes` its place among those."""
    every = np.arange(len(codes), dtype=np.int32)
    places[codes] = len(codes)
    np.minimum.at(places, codes, every)
    used = codes[places[codes] == every]
    places[used] = every[: len(used)]
    return used, places[codes]
