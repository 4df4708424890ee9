"""From polars' columns to attributes.

Millions of truth values and times never become text on the way, which would take most of the time.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import cast

import numpy as np
import polars as pl

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.packed_text import PackedText
from tracelore.traces.tables.numeric_times import DIGITS_OF_A_FLOAT

TRUTHS = ("false", "true")


def of_truths(series: pl.Series, spellings: Sequence[str] = TRUTHS) -> Attribute:
    """From Booleans, or from 0s and 1s."""
    # Fresh memory is most of the cost, so the codes stay narrow until they enter a log.
    whole = series.cast(pl.Int8).fill_null(MISSING) if series.null_count() else series
    codes = np.concatenate([chunk.to_numpy().view(np.int8) for chunk in whole.get_chunks()])
    column = Attribute(spellings, codes)
    return column if (codes == 0).any() and (codes == 1).any() else column.compact()


def of_times(series: pl.Series) -> Attribute:
    """From numbers."""
    if not series.null_count():
        return Attribute(PackedText(series), np.arange(len(series), dtype=np.int32))
    present = series.is_not_null().to_numpy()
    codes = np.where(present, np.cumsum(present, dtype=np.int32) - 1, np.int32(MISSING))
    return Attribute(PackedText(series.drop_nulls()), codes)


def type_of_times(sample: Sequence[str] | pl.Series) -> type[pl.DataType]:
    """The type that holds times such as these exactly. A leading zero may be that of a date."""
    texts = pl.Series(sample, dtype=pl.String)
    if texts.str.contains(r"^-?(0|[1-9][0-9]*)$").all():
        return pl.Int64
    is_short = texts.str.len_bytes() <= DIGITS_OF_A_FLOAT
    is_decimal = texts.str.contains(r"^-?(0|[1-9][0-9]*)(\.[0-9]+)?$")
    return pl.Float64 if (is_decimal & is_short).all() else pl.String


def joined(pieces: Sequence[Attribute | pl.Series], truths: Sequence[str] = TRUTHS) -> Attribute:
    """One column from its blocks. Those that are still series hold truth values or times."""
    columns: list[Attribute] = []
    if len(dtypes := {piece.dtype for piece in pieces if isinstance(piece, pl.Series)}) == 1:
        pieces = [_as_type(piece, dtype, truths) for dtype in dtypes for piece in pieces]
    for dtype, run in groupby(pieces, lambda piece: getattr(piece, "dtype", None)):
        if dtype is None:
            columns += cast(Iterable[Attribute], run)
        else:
            series = pl.concat(cast(list[pl.Series], list(run)), rechunk=False)
            is_truth = dtype in (pl.Boolean, pl.UInt8)
            columns.append(of_truths(series, truths) if is_truth else of_times(series))
    return Attribute.concatenate(columns).settled()


def _as_type(
    piece: Attribute | pl.Series, dtype: pl.DataType, truths: Sequence[str]
) -> Attribute | pl.Series:
    """If that loses nothing. A few rows of text would otherwise make text of millions."""
    if isinstance(piece, pl.Series) or dtype.is_float():
        return piece
    texts = piece.series()
    if dtype == pl.Int64:
        numbers = texts.cast(dtype, strict=False)
        return numbers if numbers.cast(pl.String).equals(texts) else piece
    return (texts == truths[1]).cast(dtype) if set(piece.values) <= set(truths) else piece
