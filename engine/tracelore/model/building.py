"""Making logs from arrays, and one log from several."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import chain, pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.log import NO_TIME, Label, Log, Origin, offsets_of
from tracelore.model.packed_text import MOST_UNPACKED
from tracelore.model.reading import Reading
from tracelore.model.sparse import join_columns, sparse_merged
from tracelore.redaction import without_credentials
from tracelore.wording import counted
from tracelore_grammar.names import normalize, quote
from tracelore_grammar.source import Problem, Severity

_ROWS_IN_CACHE = 1 << 16
Letters = Sequence[tuple[int, ...]]


def log_of_arrays(
    source: str,
    propositions: Sequence[str],
    states: tuple[Letters, NDArray[np.int32]],
    lengths: ArrayLike,
    lines: ArrayLike,
    labels: ArrayLike = Label.POSITIVE,
) -> Log:
    """Unnamed traces from one source. `lines` has an entry for each step."""
    offsets = offsets_of(lengths)
    traces = len(offsets) - 1
    return Log(
        propositions=tuple(map(normalize, propositions)),
        letters=states[0],
        steps=states[1],
        lines=np.asarray(lines, np.int32),
        offsets=offsets,
        labels=np.full(traces, labels, np.int8),
        names=[""] * traces,
        classes=[None] * traces,
        sources=[source] * traces,
    )


def states_of_events(events: Attribute) -> tuple[Letters, NDArray[np.int32]]:
    return [(code,) for code in range(len(events.values))], events.codes


def states_of_matrix(holds: NDArray[np.bool_]) -> tuple[Letters, NDArray[np.int32]]:
    """The distinct states and each step's, from a row a step and a column a proposition."""
    codes, examples = distinct_rows([(column, 2) for column in holds.T], len(holds))
    return _members(holds[examples]), codes


def states_of_runs(
    letters: Letters, steps: NDArray[np.int32], starts: NDArray[np.integer[Any]]
) -> tuple[Letters, NDArray[np.int32]]:
    """Merge the steps from each start to the next into one state."""
    merged: dict[tuple[int, ...], int] = {}

    @cache
    def code_of(run: tuple[int, ...]) -> int:
        members = {proposition for letter in run for proposition in letters[letter]}
        return merged.setdefault(tuple(sorted(members)), len(merged))

    word = steps.tolist()
    codes = [code_of(tuple(word[a:b])) for a, b in pairwise([*starts.tolist(), len(word)])]
    return list(merged), np.array(codes, np.int32)


def states_with_signals(
    states: tuple[Letters, NDArray[np.int32]], known: int, signals: Iterable[NDArray[np.bool_]]
) -> tuple[Letters, NDArray[np.int32]]:
    """Add a proposition for each signal, numbered after the `known` ones."""
    letters, steps = states
    added = list(signals)
    old = [(steps, len(letters))] if len(letters) > 1 else []
    codes, examples = distinct_rows([*old, *((signal, 2) for signal in added)], len(steps))
    new = _members(np.array([signal[examples] for signal in added]).T, known)
    return [
        letters[one] + more for one, more in zip(steps[examples].tolist(), new, strict=True)
    ], codes


def _members(holds: NDArray[np.bool_], first: int = 0) -> list[tuple[int, ...]]:
    """For each row, the numbers of the columns that hold."""
    rows, columns = np.nonzero(holds)
    bounds = np.searchsorted(rows, np.arange(len(holds) + 1)).tolist()
    members = (columns + first).tolist()
    return [tuple(members[start:end]) for start, end in pairwise(bounds)]


def distinct_rows(
    columns: Sequence[tuple[NDArray[np.integer] | NDArray[np.bool_], int]], length: int
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Number the combinations of columns, each given with a bound on its values.

    Returns each row's number, and a row that has each number.
    """
    # The narrower the keys, the faster each pass over them.
    combinations = math.prod(size for _, size in columns)
    narrow = np.uint8 if combinations < 2**8 else np.int32 if combinations < 2**31 else np.int64
    keys: NDArray[Any] = np.zeros(length, narrow)
    bound = 1
    for column, size in columns:
        if bound * size >= 2**62:
            keys, bound = np.unique(keys, return_inverse=True)[1], length
        keys *= size
        np.add(keys, column, out=keys, casting="unsafe")
        bound *= size
    if bound > 4 * length:
        _, examples, codes = np.unique(keys, return_index=True, return_inverse=True)
        return codes.astype(np.int32), examples
    example_of = np.full(bound, -1, np.int32)
    for start in range(0, length, _ROWS_IN_CACHE):
        part = keys[start : start + _ROWS_IN_CACHE]
        example_of[part] = np.arange(start, start + len(part), dtype=np.int32)
    used = example_of >= 0
    numbers = keys if used.all() else (np.cumsum(used, dtype=np.int32) - 1)[keys]
    return numbers.astype(np.int32, copy=False), example_of[used].astype(np.intp)


def combined(columns: Sequence[Attribute], separator: str) -> Attribute:
    """Each row's values, joined into one text."""
    columns = list(sparse_merged(columns, separator)) if columns[1:] else columns
    if len(columns) == 1:
        return columns[0]
    keys = [(column.codes - MISSING, len(column.values) + 1) for column in columns]
    codes, examples = distinct_rows(keys, len(columns[0]))
    parts = [column.take(examples) for column in columns]
    if len(examples) > 10 * MOST_UNPACKED:
        import polars as pl

        joined = pl.concat_str(
            [part.series() for part in parts], separator=separator, ignore_nulls=True
        )
        return Attribute.of_series(pl.select(joined).to_series()).take(codes)
    rows = zip(*(part.cells() for part in parts), strict=True)
    return Attribute.of([separator.join(filter(None, cells)) for cells in rows]).take(codes)


def join(logs: Sequence[Log]) -> Log:
    """The traces of every log in turn, over one alphabet."""
    if len(logs) <= 1:
        return logs[0] if logs else Log.of([])
    propositions: dict[str, int] = {}
    letters: dict[tuple[int, ...], int] = {}
    steps = []
    for log in logs:
        ids = [propositions.setdefault(name, len(propositions)) for name in log.propositions]
        renamed = (tuple(sorted(ids[p] for p in letter)) for letter in log.letters)
        codes = [letters.setdefault(letter, len(letters)) for letter in renamed]
        steps.append(np.array(codes, np.int32)[log.steps])
    times, origin = _joined_times(logs)
    operators, notes = _common_operators(logs)
    return Log(
        propositions=tuple(propositions),
        letters=list(letters),
        steps=np.concatenate(steps),
        lines=np.concatenate([log.lines for log in logs]),
        offsets=offsets_of(np.concatenate([log.lengths for log in logs])),
        labels=np.concatenate([log.labels for log in logs]),
        names=list(chain.from_iterable(log.names for log in logs)),
        classes=list(chain.from_iterable(log.classes for log in logs)),
        sources=list(chain.from_iterable(log.sources for log in logs)),
        attributes=join_columns([(log.attributes, len(log.steps)) for log in logs]),
        operators=operators,
        notes=(*chain.from_iterable(log.notes for log in logs), *notes),
        times=times,
        origin=origin,
        has_signal_columns=all(log.has_signal_columns for log in logs),
        wires={name: wire for log in logs for name, wire in log.wires.items()},
        object_types=tuple(dict.fromkeys(name for log in logs for name in log.object_types)),
        templates={name: text for log in logs for name, text in log.templates.items()},
        reading=Reading.common(log.reading for log in logs),
        guessed_labels=frozenset().union(*(log.guessed_labels for log in logs)),
    )


def _joined_times(logs: Sequence[Log]) -> tuple[NDArray[np.int64] | None, Origin]:
    origins = {log.origin for log in logs if log.times is not None}
    if not origins:
        return None, Origin.UNKNOWN
    times = [np.full(len(log.steps), NO_TIME) if log.times is None else log.times for log in logs]
    vaguest = next(origin for origin in reversed(Origin) if origin in origins)
    return np.concatenate(times), vaguest


def redacted(log: Log) -> Log:
    """With no credential in any event's name. Names that differed only there become one."""
    names = tuple(map(without_credentials, log.propositions))
    if names == log.propositions:
        return log
    codes = {name: code for code, name in enumerate(dict.fromkeys(names))}
    letters: dict[tuple[int, ...], int] = {}
    renamed = (tuple(sorted({codes[names[p]] for p in letter})) for letter in log.letters)
    letter_of = np.array([letters.setdefault(letter, len(letters)) for letter in renamed], np.int32)
    changed = [new for old, new in zip(log.propositions, names, strict=True) if old != new]
    note = f"credentials hidden in {counted(len(changed), 'name')}, such as {quote(changed[0])}"
    return replace(
        log.with_notes(Problem(note, severity=Severity.NOTE)),
        propositions=tuple(codes),
        letters=list(letters),
        steps=letter_of[log.steps],
    )


def _common_operators(logs: Sequence[Log]) -> tuple[str | None, list[Problem]]:
    lists = list(dict.fromkeys(log.operators for log in logs if log.operators))
    if len(lists) <= 1:
        return next(iter(lists), None), []
    message = f"the inputs list different operators, and the first list counts: {lists[0]}"
    return lists[0], [Problem(message, severity=Severity.WARNING)]
