"""Large blocks of CSV in which every line is one plain row, parsed by polars.

The parser returns `None` for a block that it might read differently from the exact reader.
"""

from __future__ import annotations

from collections.abc import Sequence

import polars as pl

from tracelore.model.attribute import Attribute
from tracelore.traces.formats.series import TRUTHS, joined, type_of_times

Piece = Attribute | pl.Series
_SAMPLE_BYTES = 1 << 18
_SPELLINGS = [TRUTHS, ("False", "True"), ("FALSE", "TRUE")]


class CsvRows:
    def __init__(self, first_block: bytes, separator: str, are_times: Sequence[bool]) -> None:
        self._separator = separator
        self._texts: list[type[pl.DataType]] = [pl.String] * len(are_times)
        self._types = list(self._texts)
        self._truths: list[Sequence[str]] = [("0", "1")] * len(are_times)
        start = first_block[: first_block.rfind(b"\n", 0, _SAMPLE_BYTES) + 1]
        for at, series in enumerate(parse_csv(start, separator, self._texts) or ()):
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
        frame = parse_csv(data, self._separator, self._types)
        if not frame or any((s > 1).any() for s in frame if s.dtype == pl.UInt8):
            frame = parse_csv(data, self._separator, self._texts)
        if not frame or len(frame[0]) != lines:
            return None
        return [Attribute.of_series(s) if s.dtype == pl.String else s for s in frame]

    def column(self, at: int, pieces: Sequence[Piece]) -> Attribute:
        return joined(pieces, self._truths[at])


def parse_csv(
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
