"""Counts each guess that joined, left out or merged lines."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import numpy as np

from tracelore.traces.rawlogs.batch import Batch
from tracelore.traces.rawlogs.entries import Entries
from tracelore.traces.rawlogs.templates import Template
from tracelore.traces.rawlogs.texts import EVENT
from tracelore.traces.rawlogs.words import VALUE
from tracelore.traces.tables.table import Table, first
from tracelore.wording import and_more, counted, listed

_JOINED = "with no stamp joined to the entry before; --unstamped keep makes events of them"


def note_lines(table: Table, entries: Entries, own: slice) -> None:
    """`table` has a row for each of its `own` lines."""
    for lines, fate in (entries.joined, _JOINED), (entries.early, "before any entry left out"):
        if count := np.count_nonzero(lines[own]):
            table.note(f"{counted(count, 'line')} {fate}", first(lines[own]))


def note_unseen(
    tables: Sequence[Table], new: Collection[Template], saved: Sequence[Template], file: str | None
) -> None:
    names = {template.name for template in new} - {template.name for template in saved}
    for table in tables if saved and names else ():
        events = table.columns.get(EVENT)
        if events and (unseen := [name for name in events.compact().values if name in names]):
            where = file or "the saved ones"
            message = f"{counted(len(unseen), 'template')} not in {where}: {listed(unseen, 5)}"
            table.note(message, first(events.equals(unseen[0])))


def note_merged_words(
    table: Table,
    batch: Batch,
    templates: Sequence[Template | None],
    new: Collection[Template],
    unlisted: int,
) -> None:
    words = {
        word
        for message, template in zip(batch.messages, templates, strict=True)
        if message and template and template in new
        for word, token in zip(message.tokens, template.tokens, strict=True)
        if word not in (token, VALUE)
    }
    if words:
        count, examples = len(words) + unlisted, sorted(words)[:3]
        rest = and_more(count - len(examples))
        table.note(f"{counted(count, 'word')} taken for values: {listed(examples)}{rest}")
