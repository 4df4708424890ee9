"""What holds at each row: its event or its signals, and the propositions that the user defined."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute, list_members
from tracelore.model.building import Letters, states_of_events, states_with_signals
from tracelore.model.signals import Signals, is_blank, is_on, is_switch, signals_of
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.lists import as_json_list, is_list
from tracelore.traces.tables.ordering import Order
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.table import first
from tracelore.wording import counted, listed
from tracelore_grammar.names import normalize, split_atom

States = tuple[Letters, NDArray[np.int32]]
Columns = dict[str, Attribute]


def states_of(
    stack: Stack, order: Order, options: ReadOptions
) -> tuple[list[str], States, Columns]:
    """The propositions, and for the rows in order their states and their attributes."""
    columns = _in_order(stack.attributes(), order)
    if named := [part.names for part in stack.parts if part.names is not None]:
        events = Attribute.concatenate(named).distinct().compact().take(order.rows)
        (names, states), signals = _event_states(events), {}
    else:
        columns = _filled(stack, columns, order, options)
        names, states = [], ([()], np.zeros(len(order.ties), np.int32))
        signals = _signals(stack, columns, options)
    attributes = {
        name: _widened(column)
        for name, column in columns.items()
        if column.values and name not in signals
    }
    if options.prop:
        from tracelore.model.conditions import Timing, define_propositions

        signals |= define_propositions(
            options.prop,
            _in_order(stack.columns(), order) | columns,
            {*names, *signals},
            lambda message, step: stack.error(message, order.row(step)),
            Timing(order.times, order.starts_trace),
        )
    if signals:
        states = states_with_signals(states, len(names), signals.values())
    elif not named:
        message = "no column holds truth values; define some, as in --prop 'hot=temp > 30'"
        raise stack.parts[0].table.error(message)
    return [*names, *signals], states, attributes


def _widened(column: Attribute) -> Attribute:
    """A reader may keep the codes of truth values narrow."""
    if len(column.values) > 2 or column.codes.dtype == np.int32:
        return column
    return replace(column, codes=column.codes.astype(np.int32))


def _in_order(columns: Mapping[str, Attribute], order: Order) -> Columns:
    return {name: column.take(order.rows) for name, column in columns.items()}


def _event_states(events: Attribute) -> tuple[list[str], States]:
    """A cell that is a list of names is the state in which they all hold."""
    if not any(map(is_list, events.values)):
        return list(events.values), states_of_events(events)
    codes: dict[str, int] = {}
    letters: dict[tuple[int, ...], int] = {}
    letter_of = []
    for cell in events.values:
        names = map(normalize, list_members(as_json_list(cell))) if is_list(cell) else [cell]
        letter = sorted({codes.setdefault(name, len(codes)) for name in names})
        letter_of.append(letters.setdefault(tuple(letter), len(letters)))
    return list(codes), (list(letters), np.array(letter_of, np.int32)[events.codes])


def _filled(stack: Stack, columns: Columns, order: Order, options: ReadOptions) -> Columns:
    """The columns with their empty cells dealt with. Many recorders write only what changes."""
    keys = {key for part in stack.parts for key in part.keys}
    gaps = {
        name: blank
        for name, column in columns.items()
        if name not in keys and column.values and (blank := is_blank(column)).any()
    }
    if options.blanks == "carry":
        return columns | {
            name: _carried(columns[name], blank, order.starts_trace) for name, blank in gaps.items()
        }
    for name, blank in gaps.items() if options.blanks is None else ():
        column, row = columns[name], order.row(first(blank))
        cells = f'"{name}" has {counted(np.count_nonzero(blank), "empty cell")}'
        if not is_switch(column):
            stack.note_at(f"{cells}, with no value; --blanks carry repeats the one before", row)
        elif not (is_on(column) | blank).all():
            raise stack.error(
                f"{cells} beside false ones, as if only changes were recorded; give --blanks "
                "carry to repeat the value before, or --blanks false",
                row,
            )
        else:
            stack.note_at(f"{cells}, read as false; --blanks carry repeats the value before", row)
    return columns


def _carried(column: Attribute, blank: NDArray[np.bool_], starts: NDArray[np.bool_]) -> Attribute:
    latest = np.maximum.accumulate(np.where(blank & ~starts, 0, np.arange(len(column))))
    return replace(column, codes=np.where(blank, np.int32(MISSING), column.codes)[latest])


def _signals(stack: Stack, columns: Columns, options: ReadOptions) -> Signals:
    keys = {key for part in stack.parts for key in part.keys}
    free = {name: column for name, column in columns.items() if name not in keys}
    signals = signals_of(free, categories=options.wide)
    used = {*signals, *(split_atom(name)[0] for name in signals)}
    if unused := [name for name in free if name not in used]:
        stack.note(f"not truth values, so kept as attributes for --prop: {listed(unused, 8)}")
    return signals
