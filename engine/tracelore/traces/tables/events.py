"""From a table's columns to events: each row's case, name, instant and label."""

from __future__ import annotations

import os
from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, Kind, Rows
from tracelore.model.building import combined
from tracelore.model.column_names import find_column
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.columns import cases_of, roles_of
from tracelore.traces.tables.instants import Instants
from tracelore.traces.tables.lists import holds_sequences, split_sequences, with_lists
from tracelore.traces.tables.stages import with_stages
from tracelore.traces.tables.table import Roles, Table, first
from tracelore.traces.tables.time_columns import instants_of_columns
from tracelore.wording import counted, listed
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.source import InputError, Severity

Keys = Collection[str] | None
"""The attributes by which traces will be sliced. None of them, if those are yet to be found."""


@dataclass(frozen=True, eq=False)
class Events:
    """One table's rows, each with one case, and none without the name that it needs."""

    table: Table
    roles: Roles
    cases: Attribute
    names: Attribute | None
    keys: frozenset[str | None]

    @property
    def instants(self) -> Instants | None:
        return self.table.instants

    @property
    def shares_cases(self) -> bool:
        """Whether a case of the same name in another file may be the same case."""
        return bool(self.roles.case)

    def attributes(self) -> dict[str, Attribute]:
        roles = self.roles
        taken = {*roles.case, roles.label, *roles.event, *roles.time} - self.keys
        return {name: column for name, column in self.table.columns.items() if name not in taken}

    def take(self, rows: Rows) -> Events:
        names = None if self.names is None else self.names.take(rows)
        return replace(self, table=self.table.take(rows), cases=self.cases.take(rows), names=names)


def events_of(table: Table, options: ReadOptions, *, alone: bool, keys: Keys = None) -> Events:
    table = with_lists(table)
    key_columns = frozenset(find_column(key, table.columns) for key in keys or ()) - {None}
    roles = roles_of(table, options, alone=alone and keys is None, reserved=key_columns)
    table, roles = with_stages(table, roles, options)
    if _keeps_its_order(table, roles, options) != table.in_order:
        table = replace(table, in_order=not table.in_order)
    table = _complete_rows(table, roles, options)
    table = replace(table, instants=_instants(table, roles, options))
    table = _row_for_each_case(table, roles)
    if roles.case:
        cases = cases_of(table, roles.case)
    elif table.traces is not None and NONE not in options.case:
        cases = table.traces
    else:
        name = os.path.basename(table.source)  # noqa: PTH119 (a Path is slow to make)
        cases = Attribute.constant(escape_unprintable(name), len(table))
    parts = [table.columns[name].pruned().distinct() for name in roles.event]
    events = Events(table, roles, cases, combined(parts, "+") if parts else None, key_columns)
    return _row_for_each_event(events, options)


def _keeps_its_order(table: Table, roles: Roles, options: ReadOptions) -> bool:
    if options.order:
        return options.order == "file"
    # The order that a format gives holds within its own traces.
    is_regrouped = table.traces is not None and bool(options.case and roles.time)
    return table.in_order and not options.time and not is_regrouped


def _instants(table: Table, roles: Roles, options: ReadOptions) -> Instants | None:
    if table.instants is not None and not options.time:
        return table.instants
    needed = options.gap or options.ties == "merge" or options.order == "time"
    if not roles.time and needed:
        raise table.error(
            "--gap, --ties merge and --order time need a time for every event; name it with --time"
        )
    if not roles.time or not len(table):
        return None
    try:
        return instants_of_columns(table, roles.time, options)
    except InputError as error:
        if needed or options.order or not table.in_order:
            raise
        problem = error.problems[0]
        message = f"times were not read: {problem.message.partition(';')[0]}"
        table.notes.append(replace(problem, message=message, severity=Severity.WARNING))
        return None


def _complete_rows(table: Table, roles: Roles, options: ReadOptions) -> Table:
    # A list of cases may be empty. Whether a time is needed depends on the rest of its case.
    single = [name for name in roles.case if table.columns[name].kind is not Kind.LIST]
    needs = [*(("case", (name,)) for name in single), ("event", roles.event)]
    if options.skip_incomplete and not table.in_order:
        needs.append(("time", roles.time[:1]))
    if all(table.columns[name].is_full for _, names in needs for name in names):
        return table
    lacking: dict[str, NDArray[np.bool_]] = {
        f"{role} in {listed(names)}": ~np.any([table.columns[n].present for n in names], axis=0)
        for role, names in needs
        if names
    }
    if not any(rows.any() for rows in lacking.values()):
        return table
    incomplete = np.any(list(lacking.values()), axis=0)
    row = first(incomplete)
    what = next(what for what, rows in lacking.items() if rows[row])
    if not options.skip_incomplete:
        raise table.error(incomplete_row(what), row)
    skipped = counted(np.count_nonzero(incomplete), "row")
    table.note(f"{skipped} skipped; the first has no {what}", row, Severity.WARNING)
    return table.take(~incomplete)


def incomplete_row(lack: str) -> str:
    return f"there is no {lack}; fill it in, or leave such rows out with --skip-incomplete"


def _row_for_each_case(table: Table, roles: Roles) -> Table:
    for name in roles.case:
        if table.columns[name].kind is Kind.LIST:
            rows, cases = table.columns[name].pruned().members()
            once = np.sort(np.unique(rows * len(cases.values) + cases.codes, return_index=True)[1])
            counts = np.bincount(rows[once], minlength=len(table))
            table.without(counts == 0, "row", f'with no case in "{name}"')
            if shared := np.count_nonzero(counts > 1):
                table.note(f"{counted(shared, 'row')} with several cases put in each of them")
            table = table.take(rows[once]).with_columns({name: cases.take(once)})
    return table


def _row_for_each_event(events: Events, options: ReadOptions) -> Events:
    names, columns = events.names, events.roles.event
    if names is None or len(columns) > 1 or options.lists == "state":
        return events
    if not options.lists:
        if events.table.roles or not holds_sequences(columns[0], names, events.cases):
            return events
        events.table.note(
            f'each cell of "{columns[0]}" was read as a sequence of events; '
            "--lists state makes it one step"
        )
    rows, names = split_sequences(names)
    table = events.table
    table.without(np.bincount(rows, minlength=len(table)) == 0, "row", "with an empty sequence")
    if table.instants is not None:  # a row's time says nothing of the gaps within it
        table = replace(table, instants=replace(table.instants, is_clock=False))
    return replace(replace(events, table=table).take(rows), names=names)
