"""A row for each step.

States with several propositions get a column of 0s and 1s for each, where that reads back as the
same log, and are lists of events where it does not.
"""

from __future__ import annotations

import io
import json
import re
from itertools import starmap
from typing import TYPE_CHECKING

import numpy as np

from tracelore.model.attribute import Attribute, Kind, tidy
from tracelore.model.column_names import plain
from tracelore.model.log import Log, Origin
from tracelore.model.signals import is_switch
from tracelore.model.sparse import sparse_merged
from tracelore.traces.formats.xes import NAME, TIME
from tracelore.traces.spreadsheet import guard
from tracelore.traces.tables.columns import may_get_a_role
from tracelore.traces.tables.lists import is_list
from tracelore.traces.writers.columns import (
    event_cells,
    event_column,
    goes_back,
    label_columns,
    text_cell,
    time_cells,
    unique_names,
)

if TYPE_CHECKING:
    import polars as pl

# More columns than this are mostly zeros, and lists are shorter.
_MOST_SIGNALS = 200
_EVENT_COLUMNS = ("event", NAME)
_BARE_IN_JSON = {
    Kind.INTEGER: re.compile(r"-?(0|[1-9][0-9]*)"),
    Kind.FLOAT: re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?"),
    Kind.BOOLEAN: re.compile("true|false"),
}


def write_csv(log: Log, separator: str = ",") -> str:
    columns = {guard(name): column.map(guard) for name, column in _columns(log).items()}
    return _frame(columns).write_csv(separator=separator)


def write_tsv(log: Log) -> str:
    return write_csv(log, "\t")


def write_jsonl(log: Log) -> str:
    import polars as pl

    members = sparse_merged(starmap(_json_members, _columns(log).items()), ",")
    row = pl.concat_str(pl.all(), separator=",", ignore_nulls=True)
    lines = _frame({str(n): column for n, column in enumerate(members)}).select(row)
    return "{" + "}\n{".join(lines.to_series()) + "}\n"


def write_parquet(log: Log) -> bytes:
    _frame(_columns(log)).write_parquet(stream := io.BytesIO())
    return stream.getvalue()


def _json_members(name: str, column: Attribute) -> Attribute:
    key, kind = _json(name), column.kind

    def value(cell: str) -> str:
        if kind is Kind.LIST and (name not in _EVENT_COLUMNS or is_list(cell)):
            return cell if is_list(cell) else _json([cell])
        is_bare = kind in _BARE_IN_JSON and _BARE_IN_JSON[kind].fullmatch(cell)
        return cell if is_bare else _json(cell)

    return column.map(lambda cell: f"{key}:{value(cell)}")


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _frame(columns: dict[str, Attribute]) -> pl.DataFrame:
    import polars as pl

    return pl.DataFrame({name: column.series() for name, column in columns.items()})


def _columns(log: Log) -> dict[str, Attribute]:
    # The names of the XES standard outrank any attribute that is named like a role.
    is_crowded = any(may_get_a_role(*attribute) for attribute in log.attributes.items())
    case, event, time = (f"case:{NAME}", NAME, TIME) if is_crowded else ("case", "event", "time")
    trace_of = np.repeat(np.arange(len(log), dtype=np.int32), log.lengths)
    columns = {case: Attribute([text_cell([name]) for name in unique_names(log)], trace_of)}
    as_signals = not is_crowded and _reads_back_as_signals(log)
    if not as_signals:
        columns[event] = event_cells(log).typed(Kind.LIST)
    columns |= _times(log, time, is_crowded=is_crowded)
    columns |= {
        name: Attribute.of(cells).take(trace_of) for name, cells in label_columns(log).items()
    }
    for name in log.propositions if as_signals else ():
        columns[name] = Attribute(["0", "1"], log.holds(name).astype(np.int32), Kind.INTEGER)
    taken, extra = set(map(plain, columns)), log.attributes.items()
    return columns | {f"{n} (attribute)" if plain(n) in taken else n: c for n, c in extra}


def _times(log: Log, name: str, *, is_crowded: bool) -> dict[str, Attribute]:
    """Rows are read in the order of their times, and so those must never go back."""
    if log.times is None or log.steady_times is None or not log.timed.any():
        numbers = [str(step) for step in range(1, len(log.steps) + 1) if is_crowded]
        return {"trace:position": Attribute.of(numbers, Kind.INTEGER)} if is_crowded else {}
    as_dates = log.origin is not Origin.UNKNOWN
    cells = time_cells(log, log.steady_times, as_dates=as_dates)
    # A reader asks about a fraction that may be a spreadsheet's time of day.
    columns = {f"{name}_s" if "." in cells.values[0] and not as_dates else name: cells}
    if goes_back(log):
        columns[f"recorded {name}"] = time_cells(log, log.times, as_dates=as_dates)
    return columns


def _reads_back_as_signals(log: Log) -> bool:
    """Beside columns of 0s and 1s, only plain numbers are attributes."""
    switch = Attribute.of(["1"])
    return (
        event_column(log) is None
        and 0 < len(log.propositions) <= _MOST_SIGNALS
        and all(tidy(n) == n and not may_get_a_role(n, switch) for n in log.propositions)
        and all(c.numbers is not None and not is_switch(c) for c in log.attributes.values())
    )
