"""From whatever a user has to one `Log`."""

from __future__ import annotations

import os
from importlib import import_module
from typing import Any

from tracelore.deadline import Progress, no_progress
from tracelore.traces.building import join
from tracelore.traces.detection import expand, format_of
from tracelore.traces.log import Label, Log
from tracelore.traces.options import ReadOptions
from tracelore.traces.text import Source

_MODULES = {"trace": "scarlet", "csv": "delimited", "tsv": "delimited"}


def load(
    sources: Any, options: ReadOptions = ReadOptions(), progress: Progress = no_progress
) -> Log:
    names = [sources] if isinstance(sources, str | os.PathLike) else sources
    logs = []
    for negative, group in ((False, names), (True, options.negative)):
        for file in (file for name in group for file in expand(name)):
            source = Source(file, options.encoding, progress)
            kind = format_of(source, options)
            reader = import_module(f"tracelore.traces.formats.{_MODULES.get(kind, kind)}")
            log = reader.read(source, options)
            logs.append(log.with_label(Label.NEGATIVE) if negative else log)
    return join(logs)
