"""The times of entries, and whether their order is to be trusted more than the file's."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.rawlogs.stamps import as_times, is_newest_first, restart_of
from tracelore.traces.rawlogs.texts import TIME
from tracelore.traces.rawlogs.values import rewritten
from tracelore.traces.tables.instants import DAY, Instants
from tracelore.traces.tables.table import Table, first
from tracelore.traces.tables.times import read_times
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Severity

_USUAL_SHARE = 0.95


def with_stamps(
    table: Table,
    stamped: NDArray[np.bool_],
    stamps: Attribute,
    examples: frozenset[str],
    options: ReadOptions,
) -> Table:
    """`stamps` has one for each `stamped` row. Any other row takes the one before it."""
    if table.roles is None or table.roles.time or NONE in options.time or not len(stamps):
        return table
    if not options.time_format or "%" not in options.time_format:
        stamps = as_times(stamps, examples)
    try:
        column, instants, stamped = _read(table, stamped, stamps, options)
    except InputError as error:
        is_needed = options.gap or options.ties == "merge" or options.time_format
        # Lines that were gathered from several sources are not in the order that they happened in.
        is_mixed = "source" in table.columns and table.columns["source"].compact().values[1:]
        if is_needed or options.order == "time":
            raise
        problem = error.problems[0]
        cause = problem.message.partition(";")[0]
        if is_mixed and not options.order:
            remedy = "mend the stamps, or keep the file's order with --time none"
            raise InputError(replace(problem, message=f"{cause}; {remedy}")) from error
        message = f"times were not read: {cause}"
        table.notes.append(replace(problem, message=message, severity=Severity.WARNING))
        return table
    if lacking := np.count_nonzero(~stamped):
        message = f"{counted(lacking, 'line')} with no stamp given the time of the one before"
        table.note(message, first(~stamped))
    table = replace(
        table.with_columns({TIME: column}),
        roles=replace(table.roles, time=(TIME,)),
        instants=instants,
    )
    if options.order != "file" and is_newest_first(instants):
        table.note("the newest entry comes first, so the file was read from its end")
        return table.take(np.arange(len(table))[::-1])
    if restart := None if options.order else restart_of(instants):
        table.note(f"{restart[1]} here, so entries stay in file order", restart[0])
    return replace(table, in_order=bool(restart))


def _read(
    table: Table, stamped: NDArray[np.bool_], stamps: Attribute, options: ReadOptions
) -> tuple[Attribute, Instants, NDArray[np.bool_]]:
    """A few stamps of another spelling, as from a message's second line, count as none."""
    column = stamps if stamped.all() else stamps.take((np.cumsum(stamped) - 1).clip(0))
    try:
        return column, _instants(table, column, options), stamped
    except InputError:
        spellings = rewritten(rewritten(stamps, r"[\d.,]+ *", "0"), "[A-Za-z]+ *", "a").distinct()
        is_usual = spellings.codes == np.bincount(spellings.codes).argmax()
        if is_usual.all() or is_usual.mean() < _USUAL_SHARE:
            raise
    stamped = stamped.copy()
    stamped[stamped] = is_usual
    return _read(table, stamped, stamps.take(is_usual), options)


def _instants(table: Table, column: Attribute, options: ReadOptions) -> Instants:
    if re.fullmatch(r"\d\d:\d\d:\d\d(\.\d+)?", column[0]) and not options.time_format:
        with suppress(InputError):  # with a day in front, these take the fast way
            instants = read_times(table, rewritten(column, "^", "1970-01-01 "), None)
            return replace(instants, are_dates=False, period=DAY)
    return read_times(table, column, options.time_format, options.time_unit or _unit(column))


def _unit(stamps: Attribute) -> str | None:
    """A small number in brackets counts seconds since the machine started."""
    whole, point, _ = stamps[0].partition(".")
    return "s" if point and whole.isdecimal() and len(whole) < 10 else None
