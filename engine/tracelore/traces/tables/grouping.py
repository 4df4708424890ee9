"""From tables of events to traces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.building import (
    join,
    states_of_runs,
)
from tracelore.model.log import Log, Origin
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.classes import classes_of
from tracelore.traces.tables.events import Events, events_of
from tracelore.traces.tables.ordering import Order, put_in_order
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.states import states_of
from tracelore.traces.tables.table import Table, first
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Problem


def log_of_tables(tables: Sequence[Table], options: ReadOptions, *, alone: bool = True) -> Log:
    parts = [events_of(table, options, alone=alone) for table in tables if len(table)]
    if parts and not any(len(part.table) for part in parts):
        message = "every row was left out; check --lifecycle and the columns that were used"
        raise InputError(*tables[0].notes, Problem(message, tables[0].place()))
    batches = groupby((part for part in parts if len(part.table)), key=_kind)
    log = join([_log(Stack(list(batch)), options) for _, batch in batches])
    return replace(log, notes=(*(note for table in tables for note in table.notes), *log.notes))


def _kind(part: Events) -> tuple[bool, ...]:
    """Only tables of one kind can be stacked."""
    return part.shares_cases, part.names is None, part.instants is None, part.roles.label is None


def _log(stack: Stack, options: ReadOptions) -> Log:
    parts = stack.parts
    cases = _cases(stack, options).compact()
    spanning = _span_files(stack, cases)
    by_time = spanning or not all(part.table.in_order for part in parts)
    order = put_in_order(stack, cases.codes, options, by_time=by_time)
    _note_times(stack, order, options)
    propositions, (letters, steps), used = states_of(stack, order.rows, options)
    attributes = {
        name: column.take(order.rows)
        for name, column in stack.attributes().items()
        if column.values and name not in used
    }
    kept: slice | NDArray[np.intp] = slice(None)
    if options.ties == "merge":
        kept = np.flatnonzero(~order.ties)
        letters, steps = states_of_runs(letters, steps, kept)
        attributes = {name: _latest(column, kept) for name, column in attributes.items()}
    rows, starts = order.rows[kept], np.flatnonzero(order.starts_trace[kept])
    offsets, files = np.append(starts, len(rows)), stack.file_of[rows[starts]]
    lines = np.concatenate([part.table.lines for part in parts])[rows]
    if spanning:  # a trace has one source, so the lines of other files cannot be given
        lines[stack.file_of[rows] != np.repeat(files, np.diff(offsets))] = 0
    classes, labels = classes_of(stack, cases, rows[starts], options)
    return Log(
        propositions=tuple(propositions),
        letters=letters,
        steps=steps,
        lines=lines,
        offsets=offsets,
        labels=labels,
        names=_names(cases.take(rows[starts]), options),
        classes=classes,
        sources=[parts[file].table.source for file in files.tolist()],
        attributes=attributes,
        notes=tuple(stack.notes),
        times=None if order.times is None else order.times[kept],
        origin=_origin(parts),
    )


def _origin(parts: Sequence[Events]) -> Origin:
    if not all(part.instants and part.instants.are_dates for part in parts):
        return Origin.UNKNOWN
    return Origin.UTC if all(p.instants and p.instants.zoned[0] for p in parts) else Origin.LOCAL


def _cases(stack: Stack, options: ReadOptions) -> Attribute:
    cases = [part.cases for part in stack.parts]
    if len(cases) == 1:
        return cases[0]
    if stack.parts[0].shares_cases and not options.separate_files:
        return Attribute.concatenate(cases).distinct()
    starts = np.cumsum([0] + [len(case.values) for case in cases[:-1]], dtype=np.int32)
    codes = np.concatenate([case.codes for case in cases]) + starts[stack.file_of]
    return Attribute([name for case in cases for name in case.values], codes)


def _span_files(stack: Stack, cases: Attribute) -> bool:
    if len(stack.parts) == 1:
        return False
    last_file = np.zeros(len(cases.values), stack.file_of.dtype)
    np.maximum.at(last_file, cases.codes, stack.file_of)
    spanning = np.unique(cases.codes[last_file[cases.codes] != stack.file_of])
    if not len(spanning):
        return False
    if len({bool(part.instants.zoned[0]) for part in stack.parts if part.instants}) > 1:
        raise InputError.because(
            "cases span files, and only some of those give times an offset; "
            "add it to the others, or keep cases apart with --separate-files"
        )
    stack.note(
        f'{counted(len(spanning), "case")}, such as "{cases.values[int(spanning[0])]}", '
        "continued across files; --separate-files keeps them apart"
    )
    return True


def _note_times(stack: Stack, order: Order, options: ReadOptions) -> None:
    if ties := np.count_nonzero(order.ties):
        kept = "kept in file order; --ties merge makes one state of them"
        fate = "merged into one state" if options.ties == "merge" else kept
        stack.note(f"{counted(ties, 'tie')}: events at the same instant are {fate}")
    if order.goes_back.any() and stack.parts[0].table.traces is not None:
        stack.warn(
            f"time goes back at {counted(np.count_nonzero(order.goes_back), 'event')}, which "
            f"stay in file order; to sort them, give --time {stack.parts[0].roles.time[0]}",
            int(order.rows[first(order.goes_back)]),
        )


def _names(cases: Attribute, options: ReadOptions) -> list[str]:
    if not options.gap:
        return cases.cells()
    numbers = np.arange(1, len(cases) + 1) - np.searchsorted(cases.codes, cases.codes)
    return [f"{name}#{n}" for name, n in zip(cases.cells(), numbers.tolist(), strict=True)]


def _latest(column: Attribute, starts: NDArray[np.intp]) -> Attribute:
    """The last value that each run of merged steps gives."""
    last = np.maximum.reduceat(np.where(column.present, np.arange(len(column)), -1), starts)
    return replace(column, codes=np.append(column.codes, np.int32(MISSING))[last])
