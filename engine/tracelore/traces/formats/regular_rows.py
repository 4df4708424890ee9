"""Large blocks of CSV or JSON Lines in which every line is one plain row, parsed by polars.

Each parser here returns `None` for a block that it might read differently from the exact reader.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

import polars as pl

from tracelore.model.attribute import Attribute, Kind
from tracelore.traces.formats.series import TRUTHS, joined, type_of_times
from tracelore.traces.text import count_bytes

Piece = Attribute | pl.Series
Schema = Mapping[str, type[pl.DataType]]
_PUNCTUATION_TO_COMMAS = bytes.maketrans(b":}", b",,")
_SAMPLE_BYTES = 1 << 18
_JSON_TYPES: dict[Kind, type[pl.DataType]] = {
    Kind.TEXT: pl.String,
    Kind.BOOLEAN: pl.Boolean,
    Kind.INTEGER: pl.Int64,
    Kind.FLOAT: pl.Float64,
}
_SPELLINGS = [TRUTHS, ("False", "True"), ("FALSE", "TRUE")]


class CsvRows:
    def __init__(self, first_block: bytes, separator: str, are_times: Sequence[bool]) -> None:
        self._separator = separator
        self._texts: list[type[pl.DataType]] = [pl.String] * len(are_times)
        self._types = list(self._texts)
        self._truths: list[Sequence[str]] = [("0", "1")] * len(are_times)
        start = first_block[: first_block.rfind(b"\n", 0, _SAMPLE_BYTES) + 1]
        for at, series in enumerate(_frame(start, separator, self._texts) or ()):
            values = set(series.drop_nulls().unique().head(3))
            if are_times[at] and values:
                self._types[at] = type_of_times(series.drop_nulls())
            elif values and values <= {"0", "1"}:
                self._types[at] = pl.UInt8
            elif values and (spelt := [pair for pair in _SPELLINGS if values <= set(pair)]):
                self._types[at], self._truths[at] = pl.Boolean, spelt[0]

    def parse(self, data: bytes, lines: int) -> list[Piece] | None:
        if not data.endswith(b"\n") or (b'"' in data and f'{self._separator} "'.encode() in data):
            return None
        frame = _frame(data, self._separator, self._types)
        if not frame or any((s > 1).any() for s in frame if s.dtype == pl.UInt8):
            frame = _frame(data, self._separator, self._texts)
        if not frame or len(frame[0]) != lines:
            return None
        return [Attribute.of_series(s) if s.dtype == pl.String else s for s in frame]

    def column(self, at: int, pieces: Sequence[Piece]) -> Attribute:
        return joined(pieces, self._truths[at])


class JsonRows:
    """For objects with only the keys and types that `learn` has been shown."""

    def __init__(self, is_time: Callable[[str], bool], is_name: Callable[[str], bool]) -> None:
        self._is_time, self._is_name = is_time, is_name
        self.kinds: dict[str, Kind] = {}
        self._usable = True

    def learn(self, columns: Mapping[str, Attribute]) -> None:
        for name, column in columns.items():
            if column.values:
                kind = self.kinds[name] = Kind.common(
                    [self.kinds.get(name, column.kind), column.kind]
                )
                self._usable &= kind in _JSON_TYPES
                # `1.10` and `1.1` are different cases, and a float cuts a long time short.
                if kind is Kind.FLOAT and (self._is_name(name) or self._is_time(name)):
                    self._usable &= (
                        self._is_time(name) and type_of_times(column.values) != pl.String
                    )

    def parse(self, data: bytes, lines: int) -> dict[str, Piece] | None:
        if not (self._usable and self.kinds and data.endswith(b"\n")):
            return None
        schema = {name: _JSON_TYPES[kind] for name, kind in self.kinds.items()}
        if pl.String not in schema.values() and (plain := _as_csv(data, lines, schema)):
            return {series.name: self._piece(series) for series in plain}
        try:
            frame = pl.read_ndjson(data, schema=schema)
        except (pl.exceptions.PolarsError, ValueError):
            return None
        if len(frame) != lines or not _is_all_read(data, frame):
            return None
        return {series.name: self._piece(series) for series in frame}

    def _piece(self, series: pl.Series) -> Piece:
        if series.dtype == pl.Boolean or (series.dtype != pl.String and self._is_time(series.name)):
            return series
        return Attribute.of_series(series.cast(pl.String))


def _as_csv(data: bytes, lines: int, schema: Schema) -> list[pl.Series] | None:
    """Objects with no text and the same keys are twice as fast to read as `{"t",5,"up",true,`."""
    opening = data[: data.index(b"\n")].translate(_PUNCTUATION_TO_COMMAS, b" \r").decode()
    keys = opening.split(",")[:-1:2]
    names = [key.removeprefix("{")[1:-1] for key in keys]
    if sorted(names) != sorted(schema):
        return None
    types = [dtype for name in names for dtype in (pl.String, schema[name])]
    cells = data.translate(_PUNCTUATION_TO_COMMAS, b" \r" if b" " in data else b"")
    frame = _frame(cells, ",", [*types, pl.Boolean], quote=None)
    if not frame or len(frame[0]) != lines or frame[-1].count():
        return None
    if not all(series.eq_missing(key).all() for series, key in zip(frame[::2], keys, strict=False)):
        return None
    return [series.alias(name) for series, name in zip(frame[1::2], names, strict=True)]


def _frame(
    data: bytes, separator: str, types: Sequence[type[pl.DataType]], quote: str | None = '"'
) -> list[pl.Series] | None:
    try:
        return pl.read_csv(
            data,
            has_header=False,
            separator=separator,
            quote_char=quote if b'"' in data else None,
            schema={str(at): dtype for at, dtype in enumerate(types)},
        ).get_columns()
    except (pl.exceptions.PolarsError, ValueError):
        return None


def _is_all_read(data: bytes, frame: pl.DataFrame) -> bool:
    """polars passes over unknown keys, and makes text of any value. The quotes give that away."""
    keys = sum(series.count() for series in frame)
    texts = sum(series.count() for series in frame if series.dtype == pl.String)
    quotes = count_bytes(data, '"') - (data.count(b'\\"') if b"\\" in data else 0)
    if quotes != 2 * (keys + texts):
        keys += data.count(b":null") + data.count(b": null")
    is_empty = frame.select(pl.all_horizontal(pl.all().is_null()).any()).item()
    return quotes == 2 * (keys + texts) and not (is_empty or (texts and data.count(b'":') != keys))
