"""Putting rows in order: by case, then by instant, then as they came."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import stable_order
from tracelore.model.log import NO_TIME
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.events import Events, incomplete_row
from tracelore.traces.tables.instants import DAY, ORDERS
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.table import first
from tracelore.wording import counted, listed
from tracelore_grammar.durations import LONGEST, read_duration
from tracelore_grammar.source import InputError

AS_WRITTEN = slice(None)
Rows = NDArray[np.int32] | slice
Ticks = NDArray[np.int64]
Flags = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Order:
    """`rows` lists the rows in order, and the arrays follow it."""

    rows: Rows
    starts_trace: Flags
    ties: Flags
    """Where a row has the instant of the one before it in its trace."""
    times: Ticks | None = None
    notes: tuple[tuple[str, int], ...] = ()
    """What was done to get this order, each with the first row that it was done to."""

    def row(self, step: int) -> int:
        return _row(self.rows, step)

    def rows_at(self, steps: NDArray[np.intp]) -> NDArray[np.intp] | NDArray[np.int32]:
        return steps if isinstance(self.rows, slice) else self.rows[steps]


def put_in_order(
    stack: Stack, cases: NDArray[np.int32], options: ReadOptions, *, by_time: bool
) -> Order:
    """Where dates can be read in several ways, what all of those agree on."""
    rows = AS_WRITTEN if (cases[1:] >= cases[:-1]).all() else stable_order(cases)
    grouped = cases[rows]
    starts = np.append(True, grouped[1:] != grouped[:-1])
    readings = _readings(stack.parts)
    if not readings:
        return Order(rows, starts, np.zeros(len(cases), np.bool_))
    sorter = _Sorter(stack, cases, rows, starts, options, by_time)
    order, *others = map(sorter.order, readings.values())
    every_row = np.arange(len(cases) if others else 0)
    for other in others:
        differs = every_row[other.rows] != every_row[order.rows]
        if (differs := differs | (other.starts_trace != order.starts_trace)).any():
            raise stack.error(*_ambiguity(stack, order.row(first(differs)), readings, "the traces"))
    for other in others:
        if (differs := _gaps(other) != _gaps(order)).any():
            message, row = _ambiguity(stack, order.row(first(differs)), readings, "the gaps")
            return replace(order, times=None, notes=(*order.notes, (_unusable(message), row)))
    return order


class _Sorter:
    def __init__(
        self,
        stack: Stack,
        cases: NDArray[np.int32],
        rows: Rows,
        starts: Flags,
        options: ReadOptions,
        by_time: bool,
    ) -> None:
        self.stack, self.cases, self.rows, self.starts = stack, cases, rows, starts
        self.options, self.by_time = options, by_time
        known = [part.instants for part in stack.parts if part.instants]
        self.period = max(instants.period for instants in known)
        self.is_clock = all(instants.is_clock for instants in known)
        self.doubt = max(instants.doubt for instants in known)
        self.breakers = [
            np.concatenate(ranks) for ranks in zip(*(i.tie_breakers for i in known), strict=False)
        ]
        self.notes: list[tuple[str, int]] = []
        if self.doubt and options.gap:
            raise stack.parts[0].table.error(self.doubt)

    def order(self, instants: Ticks) -> Order:
        self.notes = [(_unusable(self.doubt), 0)] if self.doubt else []
        instants = self._whole_cases(self._unwrapped(instants))
        rows, keys = self.rows, [instants, *(self.breakers if self.by_time else ())]
        falls, ties = self._compared(keys, rows)
        if falls.any() and self.by_time:
            rows = self._sorted(keys, falls, ties)
            ties = self._compared(keys, rows)[1]
        elif falls.any():
            message = (
                f"time goes back at {counted(np.count_nonzero(falls), 'event')}, which stay in "
                "file order with a gap of zero; --order time sorts them"
            )
            self.notes.append((message, _row(rows, first(falls))))
        times, starts = instants[rows], self.starts
        if ties.any():
            ties &= times != NO_TIME
        if self.options.gap:
            starts = starts | (np.diff(times, prepend=times[0]) > read_gap(self.options.gap))
        return Order(rows, starts, ties, times if self.is_clock else None, tuple(self.notes))

    def _compared(self, keys: Sequence[NDArray[Any]], rows: Rows) -> tuple[Flags, Flags]:
        """Where a row belongs before the one above it in its case, and where it ties with it."""
        falls, ties = np.zeros(len(self.starts), np.bool_), ~self.starts
        for key in keys:
            ordered = key[rows]
            falls[1:] |= ties[1:] & (ordered[1:] < ordered[:-1])
            ties[1:] &= ~(ordered[1:] > ordered[:-1]) & ~falls[1:]
        return falls, ties

    def _sorted(self, keys: Sequence[NDArray[Any]], falls: Flags, ties: Flags) -> Rows:
        count, row = np.count_nonzero(falls), _row(self.rows, first(falls))
        rises = ~(falls | ties | self.starts)
        self._check_sortable(keys[0][self.rows], falls, rises)
        written = np.arange(len(falls), dtype=np.int32)
        if count > 1 and not rises.any():
            self.notes.append(("the newest row comes first, so the rows were read backwards", row))
            written = written[::-1]
        else:
            moved = f"{counted(count, 'row')} out of time order sorted"
            self.notes.append((f"{moved}; --order file keeps the file's order", row))
        for key in reversed(keys):
            written = written[stable_order(key[written])]
        return written[stable_order(self.cases[written])]

    def _check_sortable(self, instants: Ticks, falls: Flags, rises: Flags) -> None:
        """Refuse where a step back in time may mean something other than a row out of place."""
        back = np.diff(instants, prepend=instants[0])
        if self.period and (wraps := falls & (back < -self.period // 2)).any():
            unit = "day" if self.period == DAY else "year"
            raise self.stack.error(
                f"times have no {unit}, and this one may be in the next; add it, or give "
                "--order file if the rows are in order",
                _row(self.rows, first(wraps)),
            )
        part, row = self.stack.locate(_row(self.rows, first(falls)))
        options, table = self.options, part.table
        is_settled = part.roles.case or table.roles or options.case or options.gap or options.order
        if not is_settled and rises.any():
            raise table.error(
                "time goes back here, as if another trace began; name the cases with --case "
                "COLUMN, or read one trace with --order time to sort it or --order file not to",
                row,
            )

    def _unwrapped(self, instants: Ticks) -> Ticks:
        """In rows that were written as things happened, a far step back is the next day or year."""
        is_chronicle = not self.by_time or all(part.table.roles for part in self.stack.parts)
        if not (self.period and is_chronicle):
            return instants
        timed = np.flatnonzero(instants != NO_TIME)
        turns = -np.rint(np.diff(instants[timed]) / self.period).astype(np.int64)
        if self.period == DAY and not self.by_time:  # a pause may well last over half a day
            turns = turns.clip(0)
        if not (turns > 0).any():
            return instants
        unit = "day" if self.period == DAY else "year"
        steps = counted(np.count_nonzero(turns > 0), "far step")
        self.notes.append(
            (f"{steps} back in time read as the next {unit}", timed[1:][turns > 0][0])
        )
        unwrapped = instants.copy()
        unwrapped[timed[1:]] += np.cumsum(turns) * self.period
        return unwrapped

    def _whole_cases(self, instants: Ticks) -> Ticks:
        """A trace has a time at every step or at none."""
        if instants.min() != NO_TIME:
            return instants
        lacking = instants == NO_TIME
        untimed = np.bincount(self.cases, lacking) > 0
        in_mixed = lacking & (np.bincount(self.cases, ~lacking) > 0)[self.cases]
        options = self.options
        refused = lacking if options.gap or options.ties == "merge" else in_mixed & self.by_time
        if refused.any():
            part, row = self.stack.locate(first(refused))
            raise part.table.error(incomplete_row(f"time in {listed(part.roles.time)}"), row)
        traces = counted(np.count_nonzero(untimed), "trace")
        self.notes.append((f"{traces} read without times, since events lack them", first(lacking)))
        return np.where(untimed[self.cases], NO_TIME, instants)


def _row(rows: Rows, step: int) -> int:
    return step if isinstance(rows, slice) else int(rows[step])


def read_gap(text: str) -> int:
    spelt = text.strip().lower()
    gap = read_duration(f"{spelt}s" if re.fullmatch(r"[\d.]+", spelt) else spelt)
    if gap is None:
        raise InputError.because(f'"{text}" is not a duration; write 500ms, 30s, 5m, 2h or 1d')
    return min(gap, LONGEST)


def _gaps(order: Order) -> Ticks:
    times = np.zeros(len(order.ties), np.int64) if order.times is None else order.times
    return np.where(order.starts_trace, 0, np.diff(times, prepend=0))


def _readings(parts: Sequence[Events]) -> dict[str, Ticks]:
    if not any(part.instants for part in parts):
        return {}
    known = [
        part.instants.readings if part.instants else {"": np.full(len(part.table), NO_TIME)}
        for part in parts
    ]
    open_questions = [readings for readings in known if len(readings) > 1]
    orders = [order for order in ORDERS if any(order in readings for readings in open_questions)]
    stacks = {
        order: [readings.get(order, next(iter(readings.values()))) for readings in known]
        for order in orders or [""]
    }
    return {order: s[0] if len(s) == 1 else np.concatenate(s) for order, s in stacks.items()}


def _unusable(doubt: str) -> str:
    return f"times order the events, but no deadline can use them: {doubt}"


def _ambiguity(stack: Stack, row: int, orders: dict[str, Ticks], what: str) -> tuple[str, int]:
    part, own_row = stack.locate(row)
    text = " ".join(part.table.columns[name][own_row] for name in part.roles.time)
    flags = " or ".join(f"--time-format {order}" for order in orders)
    return f'dates such as "{text}" are ambiguous, and {what} depend on them; give {flags}', row
