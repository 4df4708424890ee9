"""Bolt's JSON: each trace maps a proposition to its values over time."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np

from tracelore.model.building import log_of_arrays, states_of_matrix
from tracelore.model.log import Label, Log
from tracelore.traces.formats.documents import documents
from tracelore.traces.options import ReadOptions
from tracelore.traces.text import Source

GROUPS = {"positive_traces": Label.POSITIVE, "negative_traces": Label.NEGATIVE}


def read(source: Source, options: ReadOptions) -> Log:
    document = _document(source)
    traces = [(key, n, trace) for key in GROUPS for n, trace in enumerate(document[key], 1)]
    if not traces:
        return Log.of([])
    names = document.get("atomic_propositions") or traces[0][2]
    if not isinstance(names, list | dict) or not all(isinstance(name, str) for name in names):
        raise source.error('"atomic_propositions" must be a list of names')
    names = list(dict.fromkeys(names))
    lengths = [_length(source, f"trace {n} of {key}", trace, names) for key, n, trace in traces]
    columns = [list(chain.from_iterable(trace[name] for *_, trace in traces)) for name in names]
    for name, column in zip(names, columns, strict=True):
        if column.count(0) + column.count(1) != len(column):
            odd = next(value for value in column if value not in (0, 1))
            raise source.error(f'"{name}" has the value {odd!r}; only 0 and 1 are allowed')
    states = states_of_matrix(np.array(columns, np.bool_).T)
    labels = [GROUPS[key] for key, *_ in traces]
    return log_of_arrays(source.name, names, states, lengths, np.zeros(sum(lengths)), labels)


def _document(source: Source) -> dict[str, Any]:
    match [document for _, document in documents(source)]:
        case [{"positive_traces": list(), "negative_traces": list()} as document]:
            if str(document.get("trace_type") or "finite").strip().casefold() != "finite":
                raise source.error('"trace_type" is not "finite", and only finite traces are read')
            return dict(document)
    raise source.error('expected one object with the lists "positive_traces" and "negative_traces"')


def _length(source: Source, title: str, trace: Any, names: list[str]) -> int:
    if not isinstance(trace, dict) or trace.keys() != set(names):
        raise source.error(f"{title} must give values for exactly {', '.join(names)}")
    lengths = {len(values) if isinstance(values, list) else 0 for values in trace.values()}
    if len(lengths) != 1 or 0 in lengths:
        raise source.error(f"{title} needs a list for each name, all of one length, at least 1")
    return lengths.pop()
