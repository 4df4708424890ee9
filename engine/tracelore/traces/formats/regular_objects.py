"""Large blocks of JSON Lines in which every line is one event, parsed by polars.

The parser returns `None` for a block that it might read differently from the exact reader.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np
import polars as pl

from tracelore.model.attribute import Attribute, Kind, tidy
from tracelore.traces.formats.documents import whole_characters
from tracelore.traces.formats.regular_rows import Piece
from tracelore.traces.formats.series import type_of_times

Shape = dict[str, "Shape | None"]
"""The keys that were seen, each with the keys below it or, for a value, `None`."""
_MEMBER = re.compile(r'(?P<before>\{? *"(?P<name>[^",]*)" *: *)[\w.+-]+(?P<after> *\}?)')
_NUMBER = r"-?(?:0|[1-9][0-9]*)(?:\.[0-9]+)?(?:[eE][-+]?[0-9]+)?"
_PLAIN_TEXTS = r'^\[(?:"[^"\\]*"(?:, "[^"\\]*")*)?\]$'
_TYPES: dict[Kind, type[pl.DataType]] = {Kind.BOOLEAN: pl.Boolean, Kind.INTEGER: pl.Int64}


class JsonRows:
    """For objects with only the keys and types that it has been shown."""

    def __init__(self, is_time: Callable[[str], bool]) -> None:
        self._is_time = is_time
        self.kinds: dict[str, Kind | None] = {}
        """`None` while a column has only empty cells."""
        self._shape: Shape = {}
        self._long_times: set[str] = set()
        self._usable = True

    def see(self, record: Mapping[str, Any], shape: Shape | None = None) -> None:
        """Take note of how an event's keys are nested."""
        shape = self._shape if shape is None else shape
        for key, value in record.items():
            if value is not None:
                below = shape.setdefault(key, {} if isinstance(value, dict) else None)
                if isinstance(value, dict) != (below is not None):
                    self._usable = False
                elif below is not None:
                    self.see(value, below)

    def learn(self, columns: Mapping[str, Attribute]) -> None:
        """Take note of the types that the exact reader found."""
        for name, column in columns.items():
            kind = self.kinds.setdefault(name, None)
            if column.values:
                kind = self.kinds[name] = Kind.common([kind or column.kind, column.kind])
                self._usable &= kind is not Kind.UNTYPED
                is_time = kind is Kind.FLOAT and self._is_time(name)
                if is_time and type_of_times(column.values) == pl.String:
                    self._long_times.add(name)

    def parse(self, data: bytes, lines: int) -> dict[str, Piece] | None:
        leaves = list(_leaves(self._shape, ""))
        names = {name for name, _ in leaves}
        if not (self._usable and data.endswith(b"\n") and len(leaves) == len(names) > 0):
            return None
        if not names <= self.kinds.keys():
            return None
        columns = self._as_csv(data, lines) or self._as_json(data, lines, leaves)
        if not columns or not all(map(self._is_of_its_kind, columns)):
            return None
        pieces = {series.name: self._piece(series) for series in columns}
        for name, piece in pieces.items():
            if isinstance(piece, Attribute) and piece.present.any():
                self.kinds[name] = self.kinds[name] or Kind.TEXT
        return pieces

    def _type(self, name: str) -> type[pl.DataType]:
        kind = self.kinds[name]
        if kind is Kind.FLOAT and self._is_time(name) and name not in self._long_times:
            return pl.Float64
        return _TYPES.get(kind or Kind.TEXT, pl.String)

    def _is_spelt(self, name: str) -> bool:
        """Decimals stay text: `1.10` and `1.1` are different cases, and floats cut times short."""
        return self.kinds[name] is Kind.FLOAT and self._type(name) == pl.String

    def _is_of_its_kind(self, series: pl.Series) -> bool:
        """polars makes text of any value."""
        if self._is_spelt(series.name):
            return bool(series.str.contains(f"^{_NUMBER}$").all())
        return self.kinds[series.name] is not Kind.LIST or series.str.contains(_PLAIN_TEXTS).all()

    def _piece(self, series: pl.Series) -> Piece:
        if series.dtype == pl.Boolean or (series.dtype != pl.String and self._is_time(series.name)):
            return series
        return Attribute.of_series(series.cast(pl.String))

    def _as_csv(self, data: bytes, lines: int) -> list[pl.Series] | None:
        """Objects with no text and the same keys are twice as fast as cells such as `"t":5`."""
        if not {*self.kinds.values()} <= {Kind.FLOAT, *_TYPES}:
            return None
        line = data[: data.index(b"\n")].decode().removesuffix("\r")
        members = list(_MEMBER.finditer(line))
        is_flat = line[:1] + line[-1:] == "{}" and line.count("{") + line.count("}") == 2
        if not is_flat or ",".join(member[0] for member in members) != line:
            return None
        if sorted(member["name"] for member in members) != sorted(self.kinds):
            return None
        names = [member["name"] for member in members]
        schema = {str(at): pl.String for at in range(len(names))}
        cells = pl.scan_csv(data, has_header=False, quote_char=None, schema=schema)
        values = (_values(pl.nth(at), own, self._type(names[at])) for at, own in enumerate(members))
        try:
            columns = cells.select(values).collect(engine="streaming").get_columns()
        except pl.exceptions.PolarsError:
            return None
        if any(series.count() != lines for series in columns):
            return None
        return columns if all(map(self._is_of_its_kind, columns)) else None

    def _as_json(
        self, data: bytes, lines: int, leaves: list[tuple[str, str]]
    ) -> list[pl.Series] | None:
        if b"\\" in data:
            data = whole_characters(data.decode()).encode()
        decimals = {key for name, key in leaves if self._is_spelt(name)}
        try:
            frame = pl.read_ndjson(_quoted(data, decimals), schema=self._schema(self._shape, ""))
        except (pl.exceptions.PolarsError, ValueError):
            return None
        found = [own for series in frame for own in _unnested(series, series.name)]
        columns = [own for own in found if own.dtype != pl.Struct and own.name in self.kinds]
        plain = [own.is_null() for own in columns if self.kinds[own.name] is not Kind.LIST]
        if len(frame) != lines or not plain or pl.select(pl.all_horizontal(plain).any()).item():
            return None
        keys, texts = sum(own.count() for own in found), sum(map(self._count_texts, columns))
        return columns if _is_all_read(data, keys, texts) else None

    def _schema(self, shape: Shape, prefix: str) -> dict[str, Any]:
        return {
            key: self._type(tidy(prefix + key))
            if below is None
            else pl.Struct(self._schema(below, f"{prefix}{key}."))
            for key, below in shape.items()
        }

    def _count_texts(self, series: pl.Series) -> int:
        kind = self.kinds[series.name]
        if kind is Kind.LIST:
            return int(series.str.count_matches('"', literal=True).sum()) // 2
        return series.count() if kind in (Kind.TEXT, None) else 0


def _values(cells: pl.Expr, member: re.Match[str], dtype: type[pl.DataType]) -> pl.Expr:
    """Null unless a cell is written as this member is, and has a value of this type."""
    before, after = member["before"], member["after"]
    if dtype == pl.Boolean:
        values = cells == f"{before}true{after}"
        fits = values | (cells == f"{before}false{after}")
    else:
        values, fits = cells.str.strip_prefix(before), cells.str.starts_with(before)
        if after:
            values, fits = values.str.strip_suffix(after), fits & cells.str.ends_with(after)
    return pl.when(fits).then(values.cast(dtype, strict=False)).alias(member["name"])


def _leaves(shape: Shape, prefix: str) -> Iterator[tuple[str, str]]:
    """Each column's name, and its last key."""
    for key, below in shape.items():
        if below is None:
            yield tidy(prefix + key), key
        else:
            yield from _leaves(below, f"{prefix}{key}.")


def _unnested(series: pl.Series, name: str) -> Iterator[pl.Series]:
    yield series.alias(tidy(name))
    for field in series.struct.fields if series.dtype == pl.Struct else ():
        yield from _unnested(series.struct[field], f"{name}.{field}")


def _quoted(data: bytes, keys: set[str]) -> bytes:
    """With quotes around the numbers under these keys."""
    if not keys:
        return data
    pattern = f'("(?:{"|".join(map(pl.escape_regex, keys))})": ?)({_NUMBER})'
    text = pl.Series([data]).cast(pl.String).str.replace_all(pattern, '${1}"${2}"')
    return bytes(text.cast(pl.Binary).item())


def _is_all_read(data: bytes, keys: int, texts: int) -> bool:
    """polars passes over unknown keys, and makes text of any value. The quotes give that away."""
    text = np.frombuffer(data, np.uint8)
    quotes = np.flatnonzero(text == ord('"'))
    if b"\\" in data:
        quotes = quotes[text[quotes - 1] != ord("\\")]
        if (text[np.flatnonzero(text == ord("\\")) + 1] == ord("\\")).any():
            return _is_all_read(data.replace(b"\\\\", b""), keys, texts)
    values = quotes[text[quotes + 1] == ord(":")] + 2
    values += text[values] == ord(" ")
    nulls = np.count_nonzero(text[values] == ord("n"))
    return len(values) == keys + nulls and len(quotes) == 2 * (len(values) + texts)
