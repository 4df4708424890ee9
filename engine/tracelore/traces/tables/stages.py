"""Activities that are logged at several stages, such as their start and their completion."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.column_names import plain
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.table import Roles, Table
from tracelore.wording import listed

COMPLETE = "complete"
_COLUMNS = ("lifecycletransition", "lifecycle", "lifecycleid")
_STARTS = frozenset({"start", "started", "begin"})
_ENDS = frozenset({COMPLETE, "completed", "end", "ended", "finish", "finished"})
# The standard model of XES.
_OTHER_STAGES = frozenset(
    {"schedule", "assign", "reassign", "suspend", "resume", "withdraw", "unknown"}
    | {"autoskip", "manualskip", "ate_abort", "pi_abort", "abort_activity", "abort_case"}
)
_STAGES = _STARTS | _ENDS | _OTHER_STAGES


def stage_column(table: Table, roles: Roles) -> str | None:
    """The column that is named so, or else the one that holds only stages."""
    named = (name for name in table.columns if plain(name) in _COLUMNS)
    holding = (
        name
        for name, column in table.columns.items()
        if name not in (*roles.case, roles.label) and (name,) != roles.event
        if _holds_stages(column)
    )
    return next(named, None) or next(holding, None)


def with_stages(table: Table, roles: Roles, options: ReadOptions) -> tuple[Table, Roles]:
    name = stage_column(table, roles)
    if name is None:
        return table, roles
    written = table.columns[name]
    codes = np.where(written.present, written.codes, np.int32(len(written.values)))
    stages = Attribute([*written.values, COMPLETE], codes, written.kind)
    stages = stages.map(str.casefold).compact()
    if options.lifecycle != "all" or plain(name) in _COLUMNS:
        table = table.with_columns({name: stages})
    if options.lifecycle == "complete":
        others = ~stages.where(_ENDS.__contains__)
        return table.without(others, "event", "of other stages than complete"), roles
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


def _holds_stages(column: Attribute) -> bool:
    if len(column.values) > len(_STAGES):
        return False
    values = set(map(str.casefold, column.values))
    return bool(values & _STARTS and values & _ENDS) or (values <= _STAGES and COMPLETE in values)
