"""From tables of events to traces."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np
from numpy.typing import NDArray

from tracelore.traces import labels
from tracelore.traces.attribute import MISSING, Attribute
from tracelore.traces.building import (
    Letters,
    join,
    join_columns,
    states_of_events,
    states_of_runs,
    states_with_signals,
)
from tracelore.traces.events import Events, events_of
from tracelore.traces.log import Label, Log
from tracelore.traces.options import ReadOptions
from tracelore.traces.ordering import Order, locate, put_in_order
from tracelore.traces.signals import Signals, is_blank, signals_of
from tracelore.traces.table import Table, counted, first, listed
from tracelore_grammar.names import split_atom
from tracelore_grammar.source import InputError, Place, Problem, Severity


def log_of_tables(tables: Sequence[Table], options: ReadOptions, *, alone: bool = True) -> Log:
    parts = [events_of(table, options, alone=alone) for table in tables if len(table)]
    batches = groupby((part for part in parts if len(part.table)), key=_kind)
    log = join([_Grouping(list(batch), options).log() for _, batch in batches])
    return replace(log, notes=(*(note for table in tables for note in table.notes), *log.notes))


def _kind(part: Events) -> tuple[bool, ...]:
    """Only tables of one kind can be stacked."""
    return part.shares_cases, part.names is None, part.instants is None, part.roles.label is None


class _Grouping:
    def __init__(self, parts: Sequence[Events], options: ReadOptions) -> None:
        self.parts, self.options = parts, options
        self.notes: list[Problem] = []
        self.lengths = [len(part.table) for part in parts]
        self.file_of = np.repeat(
            np.arange(len(parts), dtype=np.min_scalar_type(len(parts))), self.lengths
        )
        self.cases = self._cases().compact()

    def log(self) -> Log:
        spanning = self._spanning_cases()
        by_time = spanning or not all(part.table.in_order for part in self.parts)
        order = put_in_order(self.parts, self.cases.codes, self.options, by_time=by_time)
        self._note_times(order)
        taken = [{p.roles.case, p.roles.label, *p.roles.event, *p.roles.time} for p in self.parts]
        attributes = join_columns(
            [
                ({n: c for n, c in part.table.columns.items() if n not in roles}, len(part.table))
                for part, roles in zip(self.parts, taken, strict=True)
            ]
        )
        propositions, (letters, steps) = self._states(attributes, order.rows)
        kept: slice | NDArray[np.intp] = slice(None)
        attributes = {name: column.take(order.rows) for name, column in attributes.items()}
        if self.options.ties == "merge":
            kept = np.flatnonzero(~order.ties)
            letters, steps = states_of_runs(letters, steps, kept)
            attributes = {name: _latest(column, kept) for name, column in attributes.items()}
        rows, starts = order.rows[kept], np.flatnonzero(order.starts_trace[kept])
        offsets = np.append(starts, len(rows))
        files = self.file_of[rows[starts]]
        lines = np.concatenate([part.table.lines for part in self.parts])[rows]
        if spanning:
            lines[self.file_of[rows] != np.repeat(files, np.diff(offsets))] = 0
        classes, verdicts = self._labels(self.cases.codes[rows[starts]])
        dated = all(part.instants and part.instants.are_dates for part in self.parts)
        return Log(
            propositions=tuple(propositions),
            letters=letters,
            steps=steps,
            lines=lines,
            offsets=offsets,
            labels=verdicts,
            names=self._names(rows[starts]),
            classes=classes,
            sources=[self.parts[file].table.source for file in files.tolist()],
            attributes={name: column for name, column in attributes.items() if column.values},
            notes=tuple(self.notes),
            times_in_utc=all(part.instants and part.instants.zoned[0] for part in self.parts),
            times=order.instants[kept].view("datetime64[ns]")
            if dated and order.instants is not None
            else None,
        )

    def _cases(self) -> Attribute:
        cases = [part.cases for part in self.parts]
        if len(cases) == 1:
            return cases[0]
        if self.parts[0].shares_cases and not self.options.separate_files:
            return Attribute.concatenate(cases).distinct()
        starts = np.cumsum([0] + [len(case.values) for case in cases[:-1]], dtype=np.int32)
        codes = np.concatenate([case.codes for case in cases]) + starts[self.file_of]
        return Attribute([name for case in cases for name in case.values], codes)

    def _spanning_cases(self) -> bool:
        if len(self.parts) == 1:
            return False
        last_file = np.zeros(len(self.cases.values), np.int32)
        np.maximum.at(last_file, self.cases.codes, self.file_of)
        spanning = np.unique(self.cases.codes[last_file[self.cases.codes] != self.file_of])
        if not len(spanning):
            return False
        if len({bool(part.instants.zoned[0]) for part in self.parts if part.instants}) > 1:
            raise InputError.because(
                "cases span files, and only some of those give times an offset; "
                "add it to the others, or keep cases apart with --separate-files"
            )
        self._note(
            f'{counted(len(spanning), "case")}, such as "{self.cases.values[int(spanning[0])]}", '
            "continued across files; --separate-files keeps them apart"
        )
        return True

    def _note_times(self, order: Order) -> None:
        if ties := np.count_nonzero(order.ties):
            fate = "kept in file order; --ties merge makes one state of them"
            fate = "merged into one state" if self.options.ties == "merge" else fate
            self._note(f"{counted(ties, 'tie')}: events at the same instant are {fate}")
        if order.goes_back.any() and self.parts[0].table.traces is not None:
            part, row = locate(self.parts, int(order.rows[first(order.goes_back)]))
            message = (
                f"time goes back at {counted(np.count_nonzero(order.goes_back), 'event')}, which "
                f"stay in file order; to sort them, give --time {part.roles.time[0]}"
            )
            self.notes.append(Problem(message, part.table.place(row), Severity.WARNING))

    def _states(
        self, attributes: dict[str, Attribute], rows: NDArray[np.int32]
    ) -> tuple[list[str], tuple[Letters, NDArray[np.int32]]]:
        named = [part.names for part in self.parts if part.names is not None]
        signals = {} if named else signals_of(attributes, categories=self.options.wide)
        if not named:
            self._note_signals(attributes, signals)
        for name in signals:
            attributes.pop(name, None)
        events = Attribute.concatenate(named).compact().take(rows) if named else None
        names = list(events.values) if events else []
        states = states_of_events(events) if events else ([()], np.zeros(len(rows), np.int32))
        signals |= self._defined([*signals, *names])
        if signals:
            states = states_with_signals(states, len(names), (on[rows] for on in signals.values()))
        elif not names:
            message = "no column holds truth values; define some, as in --prop 'hot=temp > 30'"
            raise self.parts[0].table.error(message)
        return [*names, *signals], states

    def _note_signals(self, columns: dict[str, Attribute], signals: Signals) -> None:
        for name, column in columns.items():
            if name in signals and (blank := is_blank(column)).any():
                part, row = locate(self.parts, first(blank))
                message = (
                    f'"{name}" has {counted(np.count_nonzero(blank), "empty cell")}, read as false'
                )
                self.notes.append(Problem(message, part.table.place(row), Severity.WARNING))
        used = {split_atom(name)[0] for name in signals}
        if unused := [name for name in columns if name not in used and name not in signals]:
            self._note(f"not truth values, so kept as attributes for --prop: {listed(unused, 8)}")

    def _defined(self, taken: list[str]) -> Signals:
        if not self.options.prop:
            return {}
        from tracelore.traces.conditions import define_propositions

        columns = join_columns([(part.table.columns, len(part.table)) for part in self.parts])
        return define_propositions(self.options.prop, columns, taken, self._error)

    def _names(self, first_rows: NDArray[np.int32]) -> list[str]:
        cases = self.cases.take(first_rows)
        if not self.options.gap:
            return cases.cells()
        numbers = np.arange(1, len(cases) + 1) - np.searchsorted(cases.codes, cases.codes)
        return [f"{name}#{n}" for name, n in zip(cases.cells(), numbers.tolist(), strict=True)]

    def _labels(self, cases: NDArray[np.int32]) -> tuple[list[str | None], NDArray[np.int8]]:
        columns = [part.table.columns[part.roles.label] for part in self.parts if part.roles.label]
        if not columns:
            if self.options.positive:
                raise InputError.because(
                    "--positive needs a column of labels; name it with --label"
                )
            return [None] * len(cases), np.full(len(cases), Label.POSITIVE, np.int8)
        classes = self._class_of_each_case(
            Attribute.concatenate(columns).distinct().compact()
        ).take(cases)
        known = labels.meanings(classes.values, self.options.positive)
        if known is None:
            # A column that merely has the usual name leaves the traces positive.
            other = Label.CLASS_MEMBER if self.options.label else Label.POSITIVE
            known = dict.fromkeys(classes.values, other)
        elif not self.options.positive:
            sides = [
                f"{label.name.lower()}: {listed(v for v in known if known[v] is label) or 'none'}"
                for label in (Label.POSITIVE, Label.NEGATIVE)
            ]
            self._note(f"labels read as {'; '.join(sides)}; --positive VALUE changes that")
        verdicts = classes.spread([known[value] for value in classes.values], Label.UNLABELLED)
        named = classes.map(lambda value: "" if known[value] is Label.UNLABELLED else value)
        return [name or None for name in named.cells()], verdicts.astype(np.int8)

    def _class_of_each_case(self, column: Attribute) -> Attribute:
        of_case, differs = labels.per_case(column, self.cases)
        if differs.any():
            row = first(differs)
            raise self._error(
                f'case "{self.cases[row]}" is labelled "{column[row]}" here and '
                f'"{of_case[self.cases.codes[row]]}" before; give a case one label',
                row,
            )
        return of_case

    def _error(self, message: str, row: int) -> InputError:
        part, row = locate(self.parts, row)
        return part.table.error(message, row)

    def _note(self, message: str) -> None:
        place = Place(self.parts[0].table.source if len(self.parts) == 1 else "")
        self.notes.append(Problem(message, place, Severity.NOTE))


def _latest(column: Attribute, starts: NDArray[np.intp]) -> Attribute:
    """The last value that each run of merged steps gives."""
    last = np.maximum.reduceat(np.where(column.present, np.arange(len(column)), -1), starts)
    return Attribute(column.values, np.append(column.codes, np.int32(MISSING))[last])
