"""A column of text, with each distinct value stored once."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import cached_property
from itertools import accumulate, count
from typing import TYPE_CHECKING, Any, cast

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import offsets_of, ranges
from tracelore.model.numbers import read_number, read_numbers
from tracelore.model.packed_text import FEW, MOST_UNPACKED, PackedText, as_series, first_equal
from tracelore_grammar.names import normalize

if TYPE_CHECKING:
    import polars as pl

MISSING = -1
_PADDING = "\0\ufeff" + "".join(filter(str.isspace, map(chr, range(0x3001))))
_FEW_CHUNKS = 8  # polars gathers from so many about as fast as from one, and a copy is spared
Rows = NDArray[np.integer[Any]] | NDArray[np.bool_]


class Kind(Enum):
    """The type that a format gave an attribute. Values are text whatever it is."""

    UNTYPED = "untyped"
    TEXT = "text"
    INTEGER = "integer"
    FLOAT = "float"
    BOOLEAN = "boolean"
    DATE = "date"
    ID = "id"
    LIST = "list"  # a JSON array, or one bare member

    @classmethod
    def common(cls, kinds: Iterable[Kind]) -> Kind:
        """The narrowest type that holds values of all of these."""
        given = set(kinds)
        if len(given) == 1:
            return given.pop()
        if cls.LIST in given:
            return cls.LIST
        return cls.FLOAT if given == {cls.INTEGER, cls.FLOAT} else cls.UNTYPED


@dataclass(frozen=True, eq=False)
class Attribute:
    """A value for each step: `values[codes[step]]`, or none where the code is -1.

    Values are distinct, except in a huge column whose values mostly differ anyway.
    """

    values: Sequence[str]
    codes: NDArray[np.int32]
    kind: Kind = Kind.UNTYPED

    @classmethod
    def of(cls, cells: Collection[str], kind: Kind = Kind.UNTYPED) -> Attribute:
        """An empty cell has no value."""
        index = numbering()
        codes = np.fromiter(map(index.__getitem__, cells), np.int32, len(cells))
        return cls(list(index)[1:], codes, kind)

    @classmethod
    def of_integers(cls, numbers: NDArray[np.int64], present: NDArray[np.bool_]) -> Attribute:
        """None that is present is negative."""
        codes, given = np.full(len(numbers), MISSING, np.int32), numbers[present]
        if given.max(initial=0) < 4 * len(given):
            occurs = np.bincount(given) > 0
            values, codes[present] = np.flatnonzero(occurs), (np.cumsum(occurs) - 1)[given]
        else:
            values, codes[present] = np.unique(given, return_inverse=True)
        if len(values) <= MOST_UNPACKED:
            return cls(list(map(str, values.tolist())), codes, Kind.INTEGER)
        import polars as pl

        return cls(PackedText(pl.Series(values).cast(pl.String)), codes, Kind.INTEGER)

    @classmethod
    def of_lists(cls, cells: Iterable[str | Sequence[str]]) -> Attribute:
        """Each step has any number of values. A string is one value."""
        lists = [[cell] if isinstance(cell, str) else cell for cell in cells]
        if all(len(members) < 2 for members in lists):
            return cls.of(["".join(members) for members in lists])
        return cls.of([list_cell(members) for members in lists], Kind.LIST)

    @classmethod
    def of_series(cls, series: pl.Series, *, distinct: bool = False) -> Attribute:
        """From polars text. Unless `distinct`, values that mostly differ are not compared."""
        import polars as pl

        most = max(MOST_UNPACKED, len(series) // 2)
        if not distinct and len(series) > most and cast(int, series.approx_n_unique()) > most:
            column = cls(PackedText(series), np.arange(len(series), dtype=np.int32))
        else:
            numbered = series.cast(pl.Categorical(pl.Categories.random()))
            codes = numbered.to_physical().cast(pl.Int32).fill_null(MISSING).to_numpy()
            # The categories themselves can only be listed at Python's speed.
            example = np.zeros(codes.max(initial=MISSING) + 2, np.uint32)
            example[codes] = np.arange(len(codes), dtype=np.uint32)
            values = numbered.gather(example[:-1]).cast(pl.String)
            column = cls(PackedText(values), codes)
            if len(values) <= (MOST_UNPACKED if distinct else FEW):
                return tidied(cls(values.to_list(), column.codes)).compact()
        trimmed = _tidy_series(as_series(column.values))
        if (is_empty := trimmed == "").any():
            trimmed = trimmed.set(is_empty, None)
        if not trimmed.null_count():
            return cls(PackedText(trimmed), column.codes)
        codes = np.where(column.spread(trimmed.is_null().to_numpy(), True), MISSING, column.codes)
        return cls(PackedText(trimmed), codes)

    @classmethod
    def constant(cls, value: str, length: int) -> Attribute:
        return (
            cls([value], np.zeros(length, np.int32))
            if value
            else cls([], np.full(length, MISSING, np.int32))
        )

    @classmethod
    def concatenate(cls, parts: Sequence[Attribute]) -> Attribute:
        parts = [part for part in parts if len(part)] or parts[:1]
        if len(parts) == 1:
            return parts[0]
        kind = Kind.common(part.kind for part in parts if len(part.values))
        # Parts that were cut from one column share its values, which must count only once.
        shared = {id(part.values): part.values for part in parts}
        if any(isinstance(values, PackedText) for values in shared.values()):
            import polars as pl

            sizes = accumulate(map(len, shared.values()), initial=0)
            starts = dict(zip(shared, map(np.int32, sizes), strict=False))
            codes = [np.where(p.present, p.codes + starts[id(p.values)], MISSING) for p in parts]
            values = PackedText(pl.concat(list(map(as_series, shared.values()))))
            return cls(values, np.concatenate(codes), kind)
        index = numbering()
        renumbered = {
            key: np.array([*map(index.__getitem__, values), MISSING], np.int32)
            for key, values in shared.items()
        }
        codes = [renumbered[id(part.values)][part.codes] for part in parts]
        return cls(list(index)[1:], np.concatenate(codes), kind)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, step: int) -> str:
        code = int(self.codes[step])
        return "" if code == MISSING else self.values[code]

    @property
    def present(self) -> NDArray[np.bool_]:
        return self.codes > MISSING

    @property
    def is_full(self) -> bool:
        """Whether every step has a value."""
        return not np.count_nonzero(self.codes == MISSING)

    @cached_property
    def numbers(self) -> NDArray[np.float64] | None:
        """For each step its number, or NaN; `None` unless the attribute is numeric."""
        if isinstance(self.values, PackedText):
            plain = self.values.stored.cast(float, strict=False)
            if plain.null_count() == self.values.stored.null_count():
                return self.spread(plain.to_numpy(), np.nan)
        numbers = read_numbers(self.values)
        return None if numbers is None else self.spread(numbers, np.nan)

    def cells(self) -> list[str]:
        if len(self) < len(self.values) // FEW:
            return [self[step] for step in range(len(self))]
        return list(map([*self.values, ""].__getitem__, self.codes.tolist()))

    def members(self) -> tuple[NDArray[np.intp], Attribute]:
        """Every pair of a step and one of its values: the steps, rising, and the values.

        The cells `a`, none and `["b", "a"]` give the steps 0, 2, 2 and the values a, b, a.
        """
        if self.kind is not Kind.LIST:
            steps = np.flatnonzero(self.present)
            return steps, (self if len(steps) == len(self) else self.take(steps)).distinct()
        return self.split(list_members)

    def split(self, parts_of: Callable[[str], Sequence[str]]) -> tuple[NDArray[np.intp], Attribute]:
        """As `members`, for any way to cut a cell up."""
        lists = [parts_of(value) for value in self.values]
        flat = Attribute.of([member for members in lists for member in members])
        sizes = np.array([len(members) for members in lists], np.int64)
        counts = self.spread(sizes, 0)
        places = ranges(self.spread(offsets_of(sizes)[:-1], 0), counts)
        return np.repeat(np.arange(len(self)), counts), flat.take(places)

    def typed(self, kind: Kind) -> Attribute:
        return replace(self, kind=kind)

    def series(self) -> pl.Series:
        return as_series(self.values).extend_constant(None, 1).gather(self.codes)

    def spread(self, by_value: Sequence[Any] | NDArray[Any], missing: Any) -> NDArray[Any]:
        """Turn something known of each value into an array over the steps."""
        is_typed = isinstance(by_value, np.ndarray) or len(by_value)
        known = np.asarray(by_value, None if is_typed else type(missing))
        return np.append(known, np.array(missing, known.dtype))[self.codes]

    def where(self, test: Callable[[str], object]) -> NDArray[np.bool_]:
        passes = [bool(test(value)) for value in self.values]
        if sum(passes) > 1:
            return self.spread(passes, False)
        # Comparing is several times faster than looking up.
        return np.asarray(self.codes == [*passes, True].index(True))

    def equals(self, text: str) -> NDArray[np.bool_]:
        if isinstance(self.values, PackedText):
            if self.values.holds_numbers and read_number(text) is None:
                return np.zeros(len(self), np.bool_)
            return self.spread(self.values.series.eq_missing(text).to_numpy(), False)
        return np.zeros(len(self), np.bool_) if text not in self.values else self.where(text.__eq__)

    def take(self, rows: Rows | slice) -> Attribute:
        return Attribute(self.values, self.codes[rows], self.kind)

    def map(self, change: Callable[[str], str]) -> Attribute:
        """Change each value. Those that become equal merge, and empty ones go."""
        changed = Attribute.of([change(value) for value in self.values])
        if len(changed.values) == len(self.values):
            return Attribute(changed.values, self.codes, self.kind)
        return Attribute(changed.values, self.spread(changed.codes, MISSING), self.kind)

    def distinct(self) -> Attribute:
        """The same column, with no value stored twice."""
        if not isinstance(self.values, PackedText) or self.values.are_distinct:
            return self
        series = self.values.series
        are_many = cast(int, series.approx_n_unique()) > 2 * MOST_UNPACKED
        merged = _numbered_by_hash(series) if are_many else self.of_series(series, distinct=True)
        return Attribute(merged.values, self.spread(merged.codes, MISSING), self.kind)

    def settled(self) -> Attribute:
        """With distinct values, unless they mostly differ anyway."""
        return self.distinct() if len(self.values) <= max(MOST_UNPACKED, len(self) // 2) else self

    def is_spelt_out(self) -> bool:
        """Whether the values are simply the cells, in order."""
        codes = self.codes
        return len(codes) == len(self.values) and not (
            (len(codes) and codes[0]) or np.count_nonzero(codes[1:] <= codes[:-1])
        )

    def is_compact(self) -> bool:
        """Whether every value occurs."""
        if len(self) < len(self.values):
            return False
        occurs = np.zeros(len(self.values) + 1, np.bool_)
        occurs[self.codes] = True
        return bool(occurs[:-1].all())

    def pruned(self) -> Attribute:
        """With no more values than steps, as one file's part of a larger column may have."""
        return self.compact() if len(self) < len(self.values) else self

    def compact(self) -> Attribute:
        """Only the values that occur, in order of first appearance."""
        if len(self.values) == 1 and self.present.any():
            return self
        if len(self) < min(FEW, len(self.values)):  # it must not cost as much as all the values
            index = defaultdict(count().__next__, {MISSING: MISSING})
            codes = np.array(list(map(index.__getitem__, self.codes.tolist())), np.int32)
            if not (isinstance(self.values, PackedText) and self.values.holds_numbers):
                return Attribute([self.values[code] for code in list(index)[1:]], codes, self.kind)
        first = np.full(len(self.values) + 1, len(self), np.int32)
        np.minimum.at(first, self.codes, np.arange(len(self), dtype=np.int32))
        used = np.argsort(first[:-1])[: np.count_nonzero(first[:-1] < len(self))]
        renumbered = np.full(len(first), MISSING, np.int32)
        renumbered[used] = np.arange(len(used))
        if isinstance(self.values, PackedText):
            values: Sequence[str] = PackedText(self.values.stored.gather(used))
        else:
            values = [self.values[code] for code in used.tolist()]
        return Attribute(values, renumbered[self.codes], self.kind)


def _tidy_series(texts: pl.Series) -> pl.Series:
    """As `tidy`."""
    if (texts.str.len_bytes() == texts.str.len_chars()).all():
        return texts.str.strip_chars("".join(filter(str.isascii, _PADDING)))
    trimmed = texts.str.strip_chars(_PADDING).str.replace_all("\xa0", " ", literal=True)
    return trimmed.str.normalize("NFC")


def _numbered_by_hash(series: pl.Series) -> Attribute:
    """For many values, several times as fast as categories."""
    series = series.rechunk() if series.n_chunks() > _FEW_CHUNKS else series
    first, given = first_equal(series), series.is_not_null().to_numpy()
    is_first = (first == np.arange(len(first), dtype=np.int32)) & given
    codes = np.where(given, (np.cumsum(is_first, dtype=np.int32) - 1)[first], np.int32(MISSING))
    return Attribute(PackedText(series.filter(is_first), are_distinct=True), codes)


def list_cell(members: Sequence[str]) -> str:
    """The cell of a `Kind.LIST` attribute that has these values."""
    if len(members) > 1 or (members and members[0].startswith("[")):
        return json.dumps(list(members), ensure_ascii=False)
    return "".join(members)


def list_members(cell: str) -> list[str]:
    """The values in a cell of a `Kind.LIST` attribute, in order and with repeats."""
    try:
        members = json.loads(cell, parse_int=str, parse_float=str) if cell[:1] == "[" else [cell]
    except (ValueError, RecursionError):
        return [cell]
    given = (member for member in members if member not in (None, ""))
    return [m if isinstance(m, str) else json.dumps(m, ensure_ascii=False) for m in given]


def tidy(cell: str) -> str:
    """A cell without the padding that exports add."""
    return normalize(cell.strip(_PADDING).replace("\xa0", " "))


def are_tidy(cells: Iterable[str]) -> bool:
    """One look at them all mostly shows that none is empty, and that `tidy` would change none."""
    joined = "|".join(["", *cells, ""])
    is_plain = joined.isascii() and joined.isprintable()
    return is_plain and "| " not in joined and " |" not in joined and "||" not in joined


def tidied(column: Attribute) -> Attribute:
    return column if are_tidy(column.values) else column.map(tidy)


def numbering() -> dict[str, int]:
    """Gives each new text the next code, at the speed of a look-up."""
    return defaultdict(count().__next__, {"": MISSING})
