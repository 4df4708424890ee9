"""Putting rows in order: by case, then by instant, then as they came."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.events import Events
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.table import first
from tracelore.traces.tables.times import DAY, ORDERS, read_duration
from tracelore_grammar.source import InputError


@dataclass(frozen=True, eq=False)
class Order:
    """`rows` lists the rows in order, and the other arrays follow it."""

    rows: NDArray[np.int32]
    starts_trace: NDArray[np.bool_]
    ties: NDArray[np.bool_]
    """Where a row has the instant of the one before it in its trace."""
    goes_back: NDArray[np.bool_]
    times: NDArray[np.int64] | None
    """Only if they can be read in one way."""


def put_in_order(
    stack: Stack, cases: NDArray[np.int32], options: ReadOptions, *, by_time: bool
) -> Order:
    as_written = _stable_order(cases)
    starts = np.diff(cases[as_written], prepend=-1) != 0
    parts = stack.parts
    readings = _readings(parts)
    if not readings:
        nowhere = np.zeros(len(cases), np.bool_)
        return Order(as_written, starts, nowhere, nowhere, None)
    period = max(part.instants.period for part in parts if part.instants)
    gap = read_duration(options.gap) if options.gap else None
    orders = []
    for instants in readings.values():
        rows, ordered = as_written, instants[as_written]
        goes_back = np.append(False, ordered[1:] < ordered[:-1]) & ~starts
        if by_time and goes_back.any():
            _check_sortable(stack, options, rows, ordered, goes_back, period)
            rows = _by_time(cases, instants)
            ordered, goes_back = instants[rows], np.zeros_like(goes_back)
        ties = np.append(False, ordered[1:] == ordered[:-1]) & ~starts
        splits = starts if gap is None else starts | (_pauses(ordered, period) > gap)
        orders.append(Order(rows, splits, ties, goes_back, ordered if len(readings) == 1 else None))
    for other in orders[1:]:
        differs = (other.rows != orders[0].rows) | (other.starts_trace != orders[0].starts_trace)
        if differs.any():
            raise _ambiguous_dates(stack, int(orders[0].rows[first(differs)]), list(readings))
    return orders[0]


def _stable_order(keys: NDArray[np.int32]) -> NDArray[np.int32]:
    # Sorting values uses vector instructions, and is several times faster than a stable argsort.
    packed = keys.astype(np.int64) << 32
    packed |= np.arange(len(keys), dtype=np.int32)
    packed.sort()
    return packed.astype(np.int32)


def _by_time(cases: NDArray[np.int32], instants: NDArray[np.int64]) -> NDArray[np.int32]:
    rows = np.argsort(instants, kind="stable").astype(np.int32)
    return rows[_stable_order(cases[rows])]


def _readings(parts: Sequence[Events]) -> dict[str, NDArray[np.int64]]:
    known = [part.instants.readings for part in parts if part.instants]
    if not known:
        return {}
    open_questions = [readings for readings in known if len(readings) > 1]
    orders = [order for order in ORDERS if any(order in readings for readings in open_questions)]
    stacks = {
        order: [readings.get(order, next(iter(readings.values()))) for readings in known]
        for order in orders or [""]
    }
    return {order: s[0] if len(s) == 1 else np.concatenate(s) for order, s in stacks.items()}


def _pauses(instants: NDArray[np.int64], period: int) -> NDArray[np.int64]:
    pauses = np.diff(instants, prepend=instants[0])
    return np.where(pauses < -period // 2, pauses + period, pauses)


def _check_sortable(
    stack: Stack,
    options: ReadOptions,
    rows: NDArray[np.int32],
    instants: NDArray[np.int64],
    goes_back: NDArray[np.bool_],
    period: int,
) -> None:
    """Refuse where a step back in time may mean something other than a row out of place."""
    back = np.diff(instants, prepend=instants[0])
    if period and (wraps := goes_back & (back < -period // 2)).any():
        part, row = stack.locate(int(rows[first(wraps)]))
        unit = "day" if period == DAY else "year"
        message = (
            f"times have no {unit}, and this one may be in the next; add it, or give --time none"
        )
        raise part.table.error(message, row)
    part, row = stack.locate(int(rows[first(goes_back)]))
    has_cases = part.roles.case or part.table.traces is not None or options.case or options.gap
    if not has_cases and (back > 0).any():
        raise part.table.error(
            "time goes back here, as if another trace began; name the cases with --case COLUMN, "
            "or sort the file as one trace with --case none",
            row,
        )


def _ambiguous_dates(stack: Stack, row: int, orders: list[str]) -> InputError:
    part, row = stack.locate(row)
    text = " ".join(part.table.columns[name][row] for name in part.roles.time)
    flags = " or ".join(f"--time-format {order}" for order in orders)
    message = f'dates such as "{text}" are ambiguous, and the traces depend on them; give {flags}'
    return part.table.error(message, row)
