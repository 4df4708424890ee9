"""What holds at each row: its event or its signals, and the propositions that the user defined."""

from __future__ import annotations

import ast
import re
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, tidy
from tracelore.model.building import Letters, states_of_events, states_with_signals
from tracelore.model.signals import Signals, is_blank, signals_of
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.table import first
from tracelore.wording import counted, listed
from tracelore_grammar.names import split_atom

_TEXT = r"""(?:"(?:[^"\\]|\\["\\nt])*+"|'(?:[^'\\]|\\['\\nt])*+')"""
_LIST = re.compile(rf"\[(?:{_TEXT}(?:, ?{_TEXT})*+)?\]")


def states_of(
    stack: Stack, rows: NDArray[np.int32], options: ReadOptions
) -> tuple[list[str], tuple[Letters, NDArray[np.int32]], set[str]]:
    """The propositions, the states of `rows`, and the columns that became propositions."""
    if named := [part.names for part in stack.parts if part.names is not None]:
        events = Attribute.concatenate(named).distinct().compact().take(rows)
        (names, states), signals = _event_states(events), {}
    else:
        names, states, signals = [], ([()], np.zeros(len(rows), np.int32)), _signals(stack, options)
    used = set(signals)
    if options.prop:
        from tracelore.model.conditions import define_propositions

        signals |= define_propositions(options.prop, stack.columns(), {*names, *used}, stack.error)
    if signals:
        states = states_with_signals(states, len(names), (on[rows] for on in signals.values()))
    elif not names:
        message = "no column holds truth values; define some, as in --prop 'hot=temp > 30'"
        raise stack.parts[0].table.error(message)
    return [*names, *signals], states, used


def _event_states(events: Attribute) -> tuple[list[str], tuple[Letters, NDArray[np.int32]]]:
    """A cell that is a list of names is the state in which they all hold."""
    if not any(map(_LIST.fullmatch, events.values)):
        return list(events.values), states_of_events(events)
    codes: dict[str, int] = {}
    letters: dict[tuple[int, ...], int] = {}
    letter_of = []
    for cell in events.values:
        letter = sorted({codes.setdefault(name, len(codes)) for name in _members(cell)})
        letter_of.append(letters.setdefault(tuple(letter), len(letters)))
    return list(codes), (list(letters), np.array(letter_of, np.int32)[events.codes])


def _members(cell: str) -> list[str]:
    with suppress(SyntaxError, ValueError):
        if _LIST.fullmatch(cell):
            return list(filter(None, map(tidy, ast.literal_eval(cell))))
    return [cell]


def _signals(stack: Stack, options: ReadOptions) -> Signals:
    columns = stack.attributes()
    signals = signals_of(columns, categories=options.wide)
    for name, column in columns.items():
        if name in signals and (blank := is_blank(column)).any():
            cells = counted(np.count_nonzero(blank), "empty cell")
            stack.warn(f'"{name}" has {cells}, read as false', first(blank))
    used = {*signals, *(split_atom(name)[0] for name in signals)}
    if unused := [name for name in columns if name not in used]:
        stack.note(f"not truth values, so kept as attributes for --prop: {listed(unused, 8)}")
    return signals
