"""A row for each step. States with several propositions get a column of 0s and 1s for each."""

from __future__ import annotations

import io
from typing import TYPE_CHECKING

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.log import Log
from tracelore.traces.formats.xes import NAME, TIME
from tracelore.traces.spreadsheet import guard
from tracelore.traces.tables.columns import is_usual
from tracelore.traces.writers.columns import event_column, label_columns, time_texts, unique_names
from tracelore_grammar.source import InputError

if TYPE_CHECKING:
    import polars as pl


def write_csv(log: Log, separator: str = ",") -> str:
    columns = {guard(name): column.map(guard) for name, column in _columns(log).items()}
    return _frame(columns).write_csv(separator=separator)


def write_tsv(log: Log) -> str:
    return write_csv(log, "\t")


def write_jsonl(log: Log) -> str:
    return _frame(_columns(log)).write_ndjson()


def write_parquet(log: Log) -> bytes:
    _frame(_columns(log)).write_parquet(stream := io.BytesIO())
    return stream.getvalue()


def _frame(columns: dict[str, Attribute]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame({name: column.series() for name, column in columns.items()})


def _columns(log: Log) -> dict[str, Attribute]:
    # The names of the XES standard outrank any attribute that is named like a role.
    is_crowded = any(map(is_usual, log.attributes))
    case, event, time = (f"case:{NAME}", NAME, TIME) if is_crowded else ("case", "event", "time")
    trace_of = np.repeat(np.arange(len(log), dtype=np.int32), log.lengths)
    columns = {case: Attribute(unique_names(log), trace_of)}
    events = event_column(log)
    if events is not None:
        columns[event] = events
    if (times := time_texts(log)) is not None:
        columns[time] = Attribute.of(times)
    if times is not None and not _are_in_order(log):
        # Rows are read in the order of their times, and these must stay as they are.
        columns[f"recorded {time}"] = columns[time]
        columns[time] = Attribute.of(list(map(str, range(len(log.steps)))))
    columns |= {
        name: Attribute.of(cells).take(trace_of) for name, cells in label_columns(log).items()
    }
    if events is None:
        columns |= _signals(log)
    extra = log.attributes.items()
    return columns | {f"{name} (attribute)" if name in columns else name: c for name, c in extra}


def _signals(log: Log) -> dict[str, Attribute]:
    for name in log.propositions:
        if is_usual(name, as_signal=True):
            message = f'a column named "{name}" would not read back as a proposition; write lore'
            raise InputError.because(message)
    return {
        name: Attribute(["0", "1"], log.holds(name).astype(np.int32)) for name in log.propositions
    }


def _are_in_order(log: Log) -> bool:
    backwards = np.flatnonzero(np.diff(np.asarray(log.times).view(np.int64)) < 0) + 1
    return bool(np.isin(backwards, log.offsets).all())
