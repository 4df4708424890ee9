"""A column of text, with each distinct value stored once."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from tracelore.model.numbers import read_numbers
from tracelore_grammar.names import normalize

if TYPE_CHECKING:
    import polars as pl

MISSING = -1
_PADDING = "\0\ufeff" + "".join(filter(str.isspace, map(chr, range(0x3001))))
FEW = 1000
MOST_UNPACKED = 20_000
Rows = NDArray[np.integer[Any]] | NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Attribute:
    """A value for each step: `values[codes[step]]`, or none where the code is -1.

    Values are distinct, except in a huge column whose values mostly differ anyway.
    """

    values: Sequence[str]
    codes: NDArray[np.int32]

    @classmethod
    def of(cls, cells: Collection[str]) -> Attribute:
        """An empty cell has no value."""
        index = numbering()
        codes = np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
        return cls(list(index)[1:], codes)

    @classmethod
    def of_series(cls, series: pl.Series, *, distinct: bool = False) -> Attribute:
        """From polars text. Unless `distinct`, values that mostly differ are not compared."""
        import polars as pl

        most = max(MOST_UNPACKED, len(series) // 2)
        if not distinct and cast(int, series.approx_n_unique()) > most:
            column = cls(PackedText(series), np.arange(len(series), dtype=np.int32))
        else:
            categories = pl.Categories.random()
            numbered = series.cast(pl.Categorical(categories))
            values = categories.to_series()
            column = cls(
                PackedText(values),
                numbered.to_physical().cast(pl.Int32).fill_null(MISSING).to_numpy(),
            )
            if len(values) <= (MOST_UNPACKED if distinct else FEW):
                return cls(values.to_list(), column.codes).map(tidy).compact()
        trimmed = as_series(column.values).str.strip_chars()
        trimmed = trimmed.set(trimmed == "", None)
        if not trimmed.null_count():
            return cls(PackedText(trimmed), column.codes)
        codes = np.where(column.spread(trimmed.is_null().to_numpy(), True), MISSING, column.codes)
        return cls(PackedText(trimmed), codes)

    @classmethod
    def constant(cls, value: str, length: int) -> Attribute:
        return cls.of([value]).take(np.zeros(length, np.int8))

    @classmethod
    def concatenate(cls, parts: Sequence[Attribute]) -> Attribute:
        if len(parts) == 1:
            return parts[0]
        if any(isinstance(part.values, PackedText) for part in parts):
            import polars as pl

            starts = np.cumsum([0, *(len(part.values) for part in parts)]).tolist()
            codes = [
                np.where(part.present, part.codes + start, MISSING)
                for part, start in zip(parts, starts, strict=False)
            ]
            values = PackedText(pl.concat([as_series(part.values) for part in parts]))
            return cls(values, np.concatenate(codes))
        index = numbering()
        codes = [part.spread(list(map(index.__getitem__, part.values)), MISSING) for part in parts]
        return cls(list(index)[1:], np.concatenate(codes, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, step: int) -> str:
        code = int(self.codes[step])
        return "" if code == MISSING else self.values[code]

    @property
    def present(self) -> NDArray[np.bool_]:
        return self.codes > MISSING

    @cached_property
    def numbers(self) -> NDArray[np.float64] | None:
        """For each step its number, or NaN; `None` unless the attribute is numeric."""
        if isinstance(self.values, PackedText):
            plain = self.values.series.cast(float, strict=False)
            if plain.null_count() == self.values.series.null_count():
                return self.spread(plain.to_numpy(), np.nan)
        numbers = read_numbers(self.values)
        return None if numbers is None else self.spread(numbers, np.nan)

    def cells(self) -> list[str]:
        return list(map([*self.values, ""].__getitem__, self.codes.tolist()))

    def series(self) -> pl.Series:
        return as_series(self.values).extend_constant(None, 1).gather(self.codes)

    def spread(self, by_value: Sequence[Any] | NDArray[Any], missing: Any) -> NDArray[Any]:
        """Turn something known of each value into an array over the steps."""
        is_typed = isinstance(by_value, np.ndarray) or len(by_value)
        known = np.asarray(by_value, None if is_typed else type(missing))
        return np.append(known, np.array(missing, known.dtype))[self.codes]

    def where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        return self.spread([bool(test(value)) for value in self.values], False)

    def equals(self, text: str) -> NDArray[np.bool_]:
        if isinstance(self.values, PackedText):
            return self.spread(self.values.series.eq_missing(text).to_numpy(), False)
        return self.where(text.__eq__)

    def take(self, rows: Rows) -> Attribute:
        return Attribute(self.values, self.codes[rows])

    def map(self, change: Callable[[str], str]) -> Attribute:
        """Change each value. Those that become equal merge, and empty ones go."""
        changed = Attribute.of([change(value) for value in self.values])
        if len(changed.values) == len(self.values):
            return Attribute(changed.values, self.codes)
        return Attribute(changed.values, self.spread(changed.codes, MISSING))

    def distinct(self) -> Attribute:
        """The same column, with no value stored twice."""
        if not isinstance(self.values, PackedText):
            return self
        merged = Attribute.of_series(self.values.series, distinct=True)
        return Attribute(merged.values, self.spread(merged.codes, MISSING))

    def settled(self) -> Attribute:
        """With distinct values, unless they mostly differ anyway."""
        return self.distinct() if len(self.values) <= max(MOST_UNPACKED, len(self) // 2) else self

    def is_compact(self) -> bool:
        """Whether every value occurs."""
        occurs = np.zeros(len(self.values) + 1, np.bool_)
        occurs[self.codes] = True
        return bool(occurs[:-1].all())

    def compact(self) -> Attribute:
        """Only the values that occur, in order of first appearance."""
        first = np.full(len(self.values) + 1, len(self), np.int32)
        np.minimum.at(first, self.codes, np.arange(len(self), dtype=np.int32))
        used = np.argsort(first[:-1])[: np.count_nonzero(first[:-1] < len(self))]
        renumbered = np.full(len(first), MISSING, np.int32)
        renumbered[used] = np.arange(len(used))
        if isinstance(self.values, PackedText):
            return Attribute(PackedText(self.values.series.gather(used)), renumbered[self.codes])
        return Attribute([self.values[code] for code in used.tolist()], renumbered[self.codes])


class PackedText(Sequence[str]):
    """Millions of values, kept in polars: as Python strings they would cost gigabytes."""

    def __init__(self, series: pl.Series) -> None:
        self.series = series

    def __len__(self) -> int:
        return len(self.series)

    def __getitem__(self, index: Any) -> Any:
        found = self.series[index]
        return PackedText(found) if isinstance(index, slice) else found or ""

    def __iter__(self) -> Iterator[str]:
        return iter(self.series.fill_null(""))


def as_series(values: Sequence[str]) -> pl.Series:
    import polars as pl

    return values.series if isinstance(values, PackedText) else pl.Series(values, dtype=pl.String)


def tidy(cell: str) -> str:
    """A cell without the padding that exports add."""
    return normalize(cell.strip(_PADDING).replace("\xa0", " "))


def numbering() -> dict[str, int]:
    """Gives each new text the next code, at the speed of a look-up."""
    return defaultdict(count().__next__, {"": MISSING})
