"""Inputs that are already in memory: logs, frames, and plain lists of traces."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from tracelore.model.log import Log, State, Trace
from tracelore.traces.tables.table import Table
from tracelore_grammar.source import InputError


def is_one_input(sources: Any) -> bool:
    """Whether this is an input itself, as a list of traces is, rather than a list of inputs."""
    if not isinstance(sources, list | tuple):
        return True
    return not all(isinstance(item, str | os.PathLike | Log) or _is_frame(item) for item in sources)


def read_object(given: Any) -> Log | Table:
    """A trace is a sequence of states. A state is an event, or a collection of propositions."""
    if isinstance(given, Log):
        return given
    if _is_frame(given):
        from tracelore.traces.formats.frames import table_of_frame

        return table_of_frame(given, "<frame>")
    if isinstance(given, Trace):
        return Log.of([given])
    if isinstance(given, Mapping):
        return Log.of(replace(_trace(t, f'trace "{n}"'), name=str(n)) for n, t in given.items())
    if not isinstance(given, Iterable):
        raise InputError.because(
            f"cannot read a {type(given).__name__}; give paths, frames or traces"
        )
    items = list(given)
    if items and all(isinstance(item, Mapping) for item in items):
        from tracelore.traces.formats.documents import flatten

        return Table.of_records("<records>", ((0, flatten(item)) for item in items), typed=True)
    return Log.of(_trace(item, f"trace {number}") for number, item in enumerate(items, 1))


def _is_frame(given: Any) -> bool:
    return any(kind.__name__ in ("DataFrame", "LazyFrame") for kind in type(given).__mro__)


def _trace(given: Any, title: str) -> Trace:
    if isinstance(given, Trace):
        return given
    if isinstance(given, str | bytes | Mapping | set | frozenset) or not isinstance(
        given, Iterable
    ):
        raise InputError.because(f'{title} must be a list of states, as ["open", {{"a", "b"}}]')
    if not (states := tuple(_state(state, title) for state in given)):
        raise InputError.because(f"{title} is empty; a trace needs at least one state")
    return Trace(states)


def _state(given: Any, title: str) -> State:
    if isinstance(given, str) or (hasattr(given, "__index__") and not isinstance(given, Iterable)):
        return frozenset([str(given)])
    if isinstance(given, Mapping) and all(holds in (0, 1) for holds in given.values()):
        return frozenset(str(name) for name, holds in given.items() if holds)
    if isinstance(given, Iterable) and not isinstance(given, Mapping):
        names = list(given)
        if all(isinstance(name, str) for name in names):
            return frozenset(names)
    raise InputError.because(
        f"{title} has the state {given!r}; give a name, a set of names, or a dict of truth values"
    )
