"""Reading a command's traces: under the guard, in sight of the caller, who hears the notes."""

from __future__ import annotations

from collections.abc import Collection
from typing import Any

from tracelore.file_kinds import Kind
from tracelore.model.log import Log
from tracelore.model.reading import NO_READING, Reading
from tracelore.outputs import guard
from tracelore.queries.caller import caller
from tracelore.traces import loading
from tracelore.traces.options import ReadOptions


def read_log(
    traces: Any,
    negative: Any,
    reading: ReadOptions,
    saved: Reading = NO_READING,
    keys: Collection[str] | None = None,
) -> Log:
    # A file of labels is opened only after the templates are saved.
    guard().protect(filter(None, [reading.label]))
    guard().claim(reading.save_templates, Kind.TEMPLATES)
    with caller().watching() as progress:
        others = () if negative is None else negative
        log = loading.load(traces, reading, progress, negative=others, saved=saved, keys=keys)
    guard().require_replaceable()
    told = [note for side in (traces, negative) if isinstance(side, Log) for note in side.notes]
    caller().tell(note for note in log.notes if note not in told)
    return log
