"""Runs of different lengths, kept end to end in one array, and the order of rows."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import repeat
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

T = TypeVar("T")
_GLANCE = 100


class Repeated(Sequence[T]):
    """What a million slices of one trace have in common, kept once. It equals the list."""

    def __init__(self, item: T, length: int) -> None:
        self._item, self._places = item, range(length)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, index: Any) -> Any:
        found = self._places[index]
        return [self._item] * len(found) if isinstance(found, range) else self._item

    def __iter__(self) -> Iterator[T]:
        return repeat(self._item, len(self))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, list | Repeated) and list(self) == list(other)


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    offsets = np.zeros(np.size(lengths) + 1, np.int64)
    np.cumsum(lengths, dtype=np.int64, out=offsets[1:])
    return offsets


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranges of these starts and lengths, one after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)


def stable_order(keys: NDArray[Any]) -> NDArray[np.int32]:
    """Sorting values is several times faster than a stable argsort, if a row's number fits too."""
    if keys.dtype.kind == "f" or not len(keys):
        return np.argsort(keys, kind="stable").astype(np.int32)
    bits, least = len(keys).bit_length(), keys.min()
    span, unit = int(keys.max()) - int(least), 1
    if span >> (63 - bits):  # nanoseconds are mostly whole seconds or milliseconds
        unit = math.gcd(10**9, *keys[:_GLANCE].tolist())
        if span >> 63 or span // unit >> (63 - bits) or (keys % unit).any():
            return np.argsort(keys, kind="stable").astype(np.int32)
    packed: NDArray[np.int64] = np.subtract(keys, least, dtype=np.int64)
    if unit > 1:
        packed //= unit
    packed <<= bits
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    packed &= (1 << bits) - 1
    return packed.astype(np.int32)
