"""polars and pandas frames, and Parquet files."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import polars as pl

from tracelore.model.attribute import Attribute, Kind, tidy
from tracelore.traces.formats.series import of_times, of_truths
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.columns import is_time_name
from tracelore.traces.tables.table import Table
from tracelore.traces.text import Source


def read(source: Source, options: ReadOptions) -> Table:
    try:
        frame = pl.read_parquet(io.BytesIO(b"".join(source.byte_blocks())))
    except (pl.exceptions.PolarsError, OSError) as error:
        cause = str(error).splitlines()[0]
        raise source.error(f"this is not a whole Parquet file ({cause}); write it again") from error
    return table_of_frame(frame, source.name)


def table_of_frame(frame: Any, source: str) -> Table:
    if isinstance(frame, pl.LazyFrame):
        frame = frame.collect()
    if not isinstance(frame, pl.DataFrame):
        frame = _from_pandas(frame)
    columns = dict(column for series in frame for column in _columns(series, series.name))
    return Table(source, columns, np.zeros(len(frame), np.int32))


def _from_pandas(frame: Any) -> pl.DataFrame:
    """Column by column, since polars' own conversion needs pyarrow."""
    if any(frame.index.names) and not set(frame.index.names) & set(frame.columns):
        frame = frame.reset_index()
    columns = {}
    for name, series in frame.items():
        if getattr(series.dtype, "tz", None):
            values = pl.Series(series.dt.tz_convert(None).to_numpy()).dt.replace_time_zone("UTC")
        elif isinstance(series.dtype, np.dtype) and series.dtype.kind in "biufMm":
            values = pl.Series(series.to_numpy())
        else:
            codes, distinct = series.factorize()
            values = pl.Series([*map(str, distinct), None], dtype=pl.String).gather(codes)
        columns[str(name)] = values
    return pl.DataFrame(columns)


def _columns(series: pl.Series, name: str) -> Iterator[tuple[str, Attribute]]:
    if series.dtype == pl.Struct:
        for field in series.struct.unnest():
            yield from _columns(field, f"{name}.{field.name}")
    else:
        yield tidy(name), _attribute(series, name).typed(_kind(series.dtype))


def _attribute(series: pl.Series, name: str) -> Attribute:
    if series.dtype == pl.Boolean:
        return of_truths(series)
    if series.dtype.is_signed_integer() and is_time_name(name):
        return of_times(series.cast(pl.Int64))
    return Attribute.of_series(_as_text(series)).settled()


def _kind(dtype: pl.DataType) -> Kind:
    if dtype.is_numeric():
        return Kind.INTEGER if dtype.is_integer() else Kind.FLOAT
    return (
        Kind.BOOLEAN if dtype == pl.Boolean else Kind.TEXT if dtype == pl.String else Kind.UNTYPED
    )


def _as_text(series: pl.Series) -> pl.Series:
    if series.dtype.is_nested() or series.dtype in (pl.Object, pl.Binary):
        cells = [None if cell is None else str(cell) for cell in series.to_list()]
        return pl.Series(cells, dtype=pl.String)
    if series.dtype == pl.Duration:
        series = series.dt.total_nanoseconds() / 1e9
    if series.dtype == pl.Time:
        return series.dt.to_string("%H:%M:%S%.f")
    if series.dtype.is_float():
        # pandas turns whole numbers into floats as soon as one is missing.
        return series.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
    return series.cast(pl.String)
