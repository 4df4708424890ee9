"""Very many values of text, kept in polars."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import stable_order

if TYPE_CHECKING:
    import polars as pl

FEW = 1000
MOST_UNPACKED = 20_000
_COMPARED = 1 << 17  # rows at once, which keeps their copies small


class PackedText(Sequence[str]):
    """Millions of values, kept in polars: as Python strings they would cost gigabytes.

    They may be stored as numbers, and are then spelt out only if their text is asked for.
    """

    def __init__(self, stored: pl.Series, *, are_distinct: bool = False) -> None:
        self.stored, self.are_distinct = stored, are_distinct

    @cached_property
    def series(self) -> pl.Series:
        return self.stored.cast(str)

    @cached_property
    def _first(self) -> list[str]:
        """Many guesses glance at these, and do so again for each file that shares them."""
        return list(PackedText(self.stored[:FEW]))

    @property
    def holds_numbers(self) -> bool:
        return self.stored.dtype.is_numeric()

    def integers(self) -> NDArray[np.int64] | None:
        """The values in a new array, if each is a whole number."""
        if self.stored.dtype.is_float():
            return None
        whole = self.stored.cast(int, strict=False)
        return (
            None
            if whole.null_count()
            else np.concatenate([c.to_numpy() for c in whole.get_chunks()])
        )

    def __len__(self) -> int:
        return len(self.stored)

    def __getitem__(self, index: Any) -> Any:
        if (
            isinstance(index, slice)
            and index == slice(index.stop)
            and 0 <= (index.stop or -1) <= FEW
        ):
            return self._first[index]
        found = self.stored[index]
        if isinstance(index, slice):
            return PackedText(found)
        return "" if found is None else str(found)

    def __iter__(self) -> Iterator[str]:
        # Many a loop over the values ends at the first.
        for start in range(0, len(self), MOST_UNPACKED):
            yield from self.stored[start : start + MOST_UNPACKED].cast(str).fill_null("").to_list()


def first_equal(series: pl.Series, seed: int = 0) -> NDArray[np.int32]:
    """For each row, the first that has its value."""
    first = _first_of_hash(series, seed)
    differs = [
        series.gather(first[at : at + _COMPARED]).ne_missing(series[at : at + _COMPARED]).to_numpy()
        for at in range(0, len(series), _COMPARED)
    ]
    if len(others := np.flatnonzero(np.concatenate(differs))):  # a few hashes collide
        first[others] = others[first_equal(series.gather(others), seed + 1)]
    return first


def _first_of_hash(series: pl.Series, seed: int) -> NDArray[np.int32]:
    # The hashes are shortened, so that they sort fast.
    hashes = (series.hash(seed).to_numpy() >> (len(series).bit_length() + 1)).view(np.int64)
    order = stable_order(hashes)
    hashes.sort()
    starts = np.flatnonzero(np.append(True, hashes[1:] != hashes[:-1])).astype(np.int32)
    first = np.empty_like(order)
    first[order] = order[starts].repeat(np.diff(starts, append=np.int32(len(order))))
    return first


def as_series(values: Sequence[str]) -> pl.Series:
    import polars as pl

    return values.series if isinstance(values, PackedText) else pl.Series(values, dtype=pl.String)
