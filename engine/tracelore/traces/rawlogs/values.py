"""From pieces of lines to columns."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial

import numpy as np

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.packed_text import PackedText
from tracelore.traces.rawlogs.shapes import Indices
from tracelore.traces.rawlogs.texts import EVENT, case_column
from tracelore.traces.tables.table import Table
from tracelore.wording import counted


def gathered(rows: Indices, values: Attribute, length: int) -> Attribute:
    """A column with these values in these rows. A row that has several holds a list."""
    codes = np.full(length, MISSING, np.int32)
    codes[rows] = values.codes
    differs = np.unique(rows[codes[rows] != values.codes])
    if not len(differs):
        return Attribute(values.values, codes)
    shares = np.isin(rows, differs)
    members: dict[int, dict[str, None]] = {row: {} for row in differs.tolist()}
    for row, value in zip(rows[shares].tolist(), values.take(shares).cells(), strict=True):
        members[row][value] = None
    lists = Attribute.of_lists(list(filter(None, own)) for own in members.values())
    codes[differs] = MISSING
    both = Attribute.concatenate([Attribute(values.values, codes), lists])
    places = np.arange(length)
    places[differs] = length + np.arange(len(differs))
    return both.take(places).typed(lists.kind)


def rewritten(column: Attribute, pattern: str, replacement: str) -> Attribute:
    """Replace every match in every value. `${1}` is the first group."""
    if isinstance(column.values, PackedText):
        changed = column.values.series.str.replace_all(pattern, replacement)
        return Attribute(PackedText(changed), column.codes)
    return column.map(
        partial(re.compile(pattern).sub, re.sub(r"\$\{(\d)\}", r"\\g<\1>", replacement))
    )


def keep_named_lines(table: Table, cases: Sequence[str]) -> Table:
    """Leave out and count the entries with no case or event. Some must stay."""
    needs = [(case_column(rule), "with no case", f"--case '{rule}'") for rule in cases]
    if EVENT in table.columns:
        needs.append((EVENT, "that no --event matches", "--event"))
    kept = np.ones(len(table), np.bool_)
    lost: dict[str, int] = {}
    for column, reason, flag in needs:
        lacking = kept & ~table.columns[column].present
        kept &= ~lacking
        if lacking.any() and not kept.any():
            raise table.error(f"no line matches {flag}; mend the key or the regular expression")
        lost[reason] = lost.get(reason, 0) + int(np.count_nonzero(lacking))
    for reason, count in lost.items():
        if count:
            table.note(f"{counted(count, 'line')} {reason} left out")
    return table if kept.all() else table.take(kept)
