"""From a table's columns to events: each row's case, name, instant and label."""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.building import combined
from tracelore.model.column_names import plain
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.columns import cases_of, roles_of
from tracelore.traces.tables.table import Roles, Table, first
from tracelore.traces.tables.times import Instants, read_times
from tracelore.wording import counted, listed
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.source import InputError, Severity

COMPLETE = "complete"
_STAGE_COLUMNS = ("lifecycletransition", "lifecycle")


@dataclass(frozen=True, eq=False)
class Events:
    """One table's rows, none of which lacks a case, a name or an instant that it needs."""

    table: Table
    roles: Roles
    cases: Attribute
    names: Attribute | None
    instants: Instants | None

    @property
    def shares_cases(self) -> bool:
        """Whether a case of the same name in another file is the same case."""
        return bool(self.roles.case)

    def attributes(self) -> dict[str, Attribute]:
        taken = {*self.roles.case, self.roles.label, *self.roles.event, *self.roles.time}
        return {name: column for name, column in self.table.columns.items() if name not in taken}


def events_of(table: Table, options: ReadOptions, *, alone: bool) -> Events:
    roles = roles_of(table, options, alone=alone)
    table, roles = _with_stages(table, roles, options)
    if options.time:
        table = replace(table, in_order=False)
    elif table.in_order and not all(table.columns[name].present.all() for name in roles.time):
        roles = replace(roles, time=())
    table = _complete_rows(table, roles, options)
    if roles.case:
        cases = cases_of(table, roles.case)
    elif table.traces is not None and NONE not in options.case:
        cases = table.traces
    else:
        cases = Attribute.constant(escape_unprintable(Path(table.source).name), len(table))
    names = (
        combined([table.columns[n].distinct() for n in roles.event], "+") if roles.event else None
    )
    return Events(table, roles, cases, names, _instants(table, roles, options))


def _instants(table: Table, roles: Roles, options: ReadOptions) -> Instants | None:
    needed = options.gap or options.ties == "merge"
    if not roles.time and needed:
        raise table.error("--gap and --ties merge need a time for every event; name it with --time")
    if not roles.time or not len(table):
        return None
    column = combined([table.columns[name] for name in roles.time], " ")
    try:
        return read_times(table, column, options.time_format)
    except InputError as error:
        if needed or not table.in_order:
            raise
        problem = error.problems[0]
        message = (
            f"times were ignored, and events are in file order: {problem.message.partition(';')[0]}"
        )
        table.notes.append(replace(problem, message=message, severity=Severity.WARNING))
        return None


def _with_stages(table: Table, roles: Roles, options: ReadOptions) -> tuple[Table, Roles]:
    name = next((name for name in table.columns if plain(name) in _STAGE_COLUMNS), None)
    if name is None:
        return table, roles
    written = table.columns[name]
    codes = np.where(written.present, written.codes, np.int32(len(written.values)))
    stages = Attribute([*written.values, COMPLETE], codes).map(str.casefold).compact()
    table = replace(table, columns={**table.columns, name: stages})
    if options.lifecycle == "complete":
        completions = stages.equals(COMPLETE)
        if others := np.count_nonzero(~completions):
            table.note(f"{counted(others, 'event')} of other stages than complete left out")
        return table.take(completions), roles
    if name in roles.event:
        return table, roles
    if options.lifecycle == "named":
        return table, replace(roles, event=(*roles.event, name))
    if len(stages.values) > 1:
        table.note(
            f"events have the stages {listed(stages.values)}, and each counts as one occurrence; "
            "--lifecycle complete keeps completions, and --lifecycle named tells stages apart"
        )
    return table, roles


def _complete_rows(table: Table, roles: Roles, options: ReadOptions) -> Table:
    needs = [
        *(("case", (name,)) for name in roles.case),
        ("event", roles.event),
        ("time", roles.time),
    ]
    lacking: dict[str, NDArray[np.bool_]] = {
        f"{role} in {listed(names)}": ~np.any([table.columns[n].present for n in names], axis=0)
        for role, names in needs
        if names
    }
    incomplete = np.any([*lacking.values(), np.zeros(len(table), np.bool_)], axis=0)
    if not incomplete.any():
        return table
    row = first(incomplete)
    what = next(what for what, rows in lacking.items() if rows[row])
    if not options.skip_incomplete:
        message = f"there is no {what}; fill it in, or leave such rows out with --skip-incomplete"
        raise table.error(message, row)
    skipped = counted(np.count_nonzero(incomplete), "row")
    table.note(f"{skipped} skipped; the first has no {what}", row, Severity.WARNING)
    return table.take(~incomplete)
