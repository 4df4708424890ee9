"""From tables of events to traces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.building import join, states_of_runs
from tracelore.model.log import Log, Origin
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.classes import classes_of
from tracelore.traces.tables.events import Events, Keys, events_of
from tracelore.traces.tables.joining import cases_across_files, without_repeated_records
from tracelore.traces.tables.ordering import Order, put_in_order
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.stages import stage_column
from tracelore.traces.tables.states import states_of
from tracelore.traces.tables.table import Table
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Problem


def log_of_tables(tables: Sequence[Table], options: ReadOptions, keys: Keys = None) -> Log:
    alone = len(tables) == 1
    parts = [events_of(table, options, alone=alone, keys=keys) for table in tables if len(table)]
    if parts and not any(len(part.table) for part in parts):
        message = "every row was left out; check --lifecycle and the columns that were used"
        raise InputError(*tables[0].notes, Problem(message, tables[0].place()))
    _check_flags(parts, options)
    kinds: dict[tuple[bool, ...], list[Events]] = {}
    for part in parts:
        if len(part.table):
            kinds.setdefault(_kind(part), []).append(part)
    log = join([_log(Stack(without_repeated_records(kind)), options) for kind in kinds.values()])
    return replace(log, notes=(*(note for table in tables for note in table.notes), *log.notes))


def _kind(part: Events) -> tuple[bool, ...]:
    """Only tables of one kind can be stacked."""
    return part.shares_cases, part.names is None, part.roles.label is None


def _check_flags(parts: Sequence[Events], options: ReadOptions) -> None:
    """A flag that no table could obey is a mistake."""
    if not parts:
        return
    if options.lifecycle != "all" and not any(stage_column(p.table, p.roles) for p in parts):
        fault = "--lifecycle needs a column of stages such as start and complete, and found none"
    elif options.blanks and all(part.names is not None for part in parts):
        fault = "--blanks is for tables of signals, and this one has events"
    elif options.wide and options.event:
        fault = "--wide is for tables with no column of events, and --event names one"
    elif options.lists == "sequence" and all(part.names is None for part in parts):
        fault = "--lists is for a column of events, and this table has signals"
    elif (options.time_unit or options.time_format) and not any(
        part.roles.time or part.instants for part in parts
    ):
        flag = "--time-unit" if options.time_unit else "--time-format"
        raise parts[0].table.error(f"{flag} needs a column of times; name it with --time")
    else:
        return
    raise parts[0].table.error(f"{fault}; leave the flag out")


def _log(stack: Stack, options: ReadOptions) -> Log:
    parts = stack.parts
    cases, spanning = cases_across_files(stack, options)
    is_sorted = spanning or not all(part.table.in_order for part in parts)
    by_time = is_sorted and options.order != "file"
    order = put_in_order(stack, cases.codes, options, by_time=by_time)
    _note_order(stack, order, options)
    propositions, (letters, steps), attributes = states_of(stack, order, options)
    kept: slice | NDArray[np.intp] = slice(None)
    if options.ties == "merge":
        kept = np.flatnonzero(~order.ties)
        letters, steps = states_of_runs(letters, steps, kept)
        attributes = {name: _latest(column, kept) for name, column in attributes.items()}
    first_rows = order.rows_at(np.flatnonzero(order.starts_trace))
    offsets = np.append(np.flatnonzero(order.starts_trace[kept]), len(steps))
    files, lines = stack.file_of[first_rows], stack.lines()[order.rows][kept]
    if spanning:  # a trace has one source, so the lines of other files cannot be given
        lines[stack.file_of[order.rows][kept] != np.repeat(files, np.diff(offsets))] = 0
    classes, labels = classes_of(stack, cases, first_rows, options)
    return Log(
        propositions=tuple(propositions),
        letters=letters,
        steps=steps,
        lines=lines,
        offsets=offsets,
        labels=labels,
        names=_names(cases.take(first_rows), options),
        classes=classes,
        sources=[parts[file].table.source for file in files.tolist()],
        attributes=attributes,
        notes=tuple(stack.notes),
        guessed_labels=frozenset(
            () if options.label or options.positive else (part.table.source for part in parts)
        ),
        times=None if order.times is None else order.times[kept],
        origin=_origin(parts),
        has_signal_columns=all(part.names is None for part in parts),
        object_types=tuple(
            dict.fromkeys(n for part in parts for n in part.table.object_types if n in attributes)
        ),
    )


def _origin(parts: Sequence[Events]) -> Origin:
    known = [part.instants for part in parts if part.instants]
    if not (known and all(each.are_dates and len(each.readings) == 1 for each in known)):
        return Origin.UNKNOWN
    return Origin.UTC if all(each.zoned[0] for each in known) else Origin.LOCAL


def _note_order(stack: Stack, order: Order, options: ReadOptions) -> None:
    for message, row in order.notes:
        stack.note_at(message, row)
    has_instants = order.times is not None or options.ties == "merge"
    if has_instants and (ties := np.count_nonzero(order.ties)):
        kept = "kept in file order; --ties merge makes one state of them"
        fate = "merged into one state" if options.ties == "merge" else kept
        stack.note(f"{counted(ties, 'tie')}: events at the same instant are {fate}")


def _names(cases: Attribute, options: ReadOptions) -> list[str]:
    if not options.gap:
        return cases.cells()
    numbers = np.arange(1, len(cases) + 1) - np.searchsorted(cases.codes, cases.codes)
    return [f"{name}#{n}" for name, n in zip(cases.cells(), numbers.tolist(), strict=True)]


def _latest(column: Attribute, starts: NDArray[np.intp]) -> Attribute:
    """The last value that each run of merged steps gives."""
    last = np.maximum.reduceat(np.where(column.present, np.arange(len(column)), -1), starts)
    return replace(column, codes=np.append(column.codes, np.int32(MISSING))[last])
