"""Cuts traces into one slice for each combination of values of some keys.

With the keys `user` and `file`, the trace

    login(user=7)  open(file=a)  read(user=7, file=a)  tick  read(user=8, file=a)  reset

has two slices, of which a formula that names `reset` sees this:

    user=7, file=a:  login open read reset
    user=8, file=a:  open read reset

Slices are the traces of another `Log`, so whatever works on traces works on them.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.building import distinct_rows
from tracelore.model.column_names import find_column, unknown_column
from tracelore.model.log import Log, ranges
from tracelore_grammar.names import quote
from tracelore_grammar.source import InputError

# A step that several slices share is copied into each, at some 50 bytes a copy: a gigabyte in all.
MOST_COPIES = 20_000_000

Indices = NDArray[np.int64]
Codes = NDArray[np.int32]


class TooManyCopies(InputError):
    """Shared steps times the slices that share them is over the limit."""


@dataclass(frozen=True, eq=False)
class Slices:
    """A log of slices, in order of first appearance, with the way back to the whole."""

    log: Log
    """A trace for each slice. It has its trace's label, and a name such as `run1: fd=3`."""
    whole: Log
    traces: Indices
    """For each slice, its trace in `whole`."""
    _rows: Indices | None
    values: Mapping[str, Attribute]
    """For each key, its value in each slice."""

    @classmethod
    def unsliced(cls, log: Log) -> Slices:
        """Each trace is its own slice."""
        return cls(log, log, np.arange(len(log)), None, {})

    def __len__(self) -> int:
        return len(self.log)

    @property
    def rows(self) -> Indices:
        """For each step of `log`, its index in `whole.steps`."""
        return np.arange(len(self.log.steps)) if self._rows is None else self._rows

    @property
    def per(self) -> tuple[str, ...]:
        return tuple(self.values)

    def key(self, index: int) -> dict[str, str]:
        return {name: values[index] for name, values in self.values.items()}

    def whole_steps(self, slices: Indices | int, steps: Indices | int) -> Indices:
        """Where steps of slices stand in their whole traces. Both count from 1."""
        if self._rows is None:
            return np.asarray(steps)
        rows = self._rows[self.log.offsets[slices] + steps - 1]
        return np.asarray(rows - self.whole.offsets[self.traces[slices]] + 1)


def slice_log(log: Log, per: Sequence[str], named: Collection[str] = ()) -> Slices:
    """`named` are the formula's propositions. With no keys, each trace is its own slice."""
    if not per:
        return Slices.unsliced(log)
    slicer = Slicer(log, per)
    if not slicer.count:
        raise InputError.because(no_slices(per))
    return slicer.slices(named)


def with_keys_of_their_own(log: Log, per: Sequence[str], steps: NDArray[np.bool_]) -> Log:
    """Where one of these steps lacks a key, it gets a value that no other step has."""
    filled = {}
    for name in filter(None, (find_column(key, log.attributes) for key in per)):
        column = log.attributes[name]
        if len(lacking := np.flatnonzero(steps & ~column.present)):
            codes = column.codes.copy()
            codes[lacking] = len(column.values) + np.arange(len(lacking))
            values = [*column.values, *(f"(missing {n + 1})" for n in range(len(lacking)))]
            filled[name] = Attribute(values, codes, column.kind)
    return replace(log, attributes={**log.attributes, **filled}) if filled else log


def keys_of(given: str | Iterable[str]) -> tuple[str, ...]:
    """Keys as users give them: `"pid,fd"`, or several such texts."""
    texts = [given] if isinstance(given, str) else given
    return tuple(dict.fromkeys(filter(None, (k.strip() for t in texts for k in t.split(",")))))


def write_key(key: Mapping[str, str]) -> str:
    return ", ".join(f"{name}={value}" for name, value in key.items())


def no_slices(per: Sequence[str]) -> str:
    if len(per) == 1:
        return f"no step has a value for {quote(per[0])}, so there is no slice"
    return f"no step has all of {', '.join(map(quote, per))}, so there is no slice; use fewer keys"


class Slicer:
    """Slices one log by the same keys for many formulas, and does the work once.

    It works on entries: a step has one for each combination of the values in its lists.
    """

    def __init__(self, log: Log, per: Sequence[str]) -> None:
        self._log, self._per = log, tuple(per)
        self._rows, self._codes, self._values = self._entries()
        self._traces = np.arange(len(log), dtype=np.int32).repeat(log.lengths)[self._rows]
        self._has = np.array([codes != MISSING for codes in self._codes])
        self._full = np.flatnonzero(self._has.all(axis=0)).astype(np.int32)
        self._slice_of_full, self._founders = self._found_slices()
        self._sliced: dict[frozenset[str], Slices] = {}
        self.count = len(self._founders)
        """How many slices there are."""

    @cached_property
    def keyless(self) -> frozenset[str]:
        """The events that never have any of the keys. Named in a formula, they join all slices."""
        return frozenset(self._log.propositions).difference(self._occurrences(keyed=True))

    @cached_property
    def left_out(self) -> Counter[str]:
        """For each other event, how many of its steps have none of the keys."""
        counts = self._occurrences(keyed=False)
        return Counter({name: n for name, n in counts.items() if name not in self.keyless})

    def slices(self, named: Collection[str] = ()) -> Slices:
        shared = self.keyless.intersection(named)
        if shared not in self._sliced:
            self._sliced[shared] = self._slice(shared)
        return self._sliced[shared]

    def _occurrences(self, *, keyed: bool) -> Counter[str]:
        letters = np.bincount(self._log.steps[self._rows[self._has.any(axis=0) == keyed]])
        counts = Counter[str]()
        for letter in np.flatnonzero(letters).tolist():
            counts.update(dict.fromkeys(self._log.states[letter], int(letters[letter])))
        return counts

    def _entries(self) -> tuple[Codes, list[Codes], list[Sequence[str]]]:
        """Each entry's step, for each key its value's code, and each key's values."""
        members = [_attribute(self._log, key).members() for key in self._per]
        length = len(self._log.steps)
        rows = np.arange(length, dtype=np.int32)
        columns: list[Codes] = []
        for owners, values in members:
            if (owners[1:] > owners[:-1]).all():
                codes = np.full(length, MISSING, np.int32)
                codes[owners] = values.codes
                columns.append(codes[rows])
                continue
            counts = np.bincount(owners, minlength=length)
            starts = np.where(counts > 0, np.cumsum(counts) - counts, len(owners))[rows]
            copies = np.maximum(counts, 1)[rows]
            self._allow(int(copies.sum()), "their lists of values")
            codes = np.append(values.codes, np.int32(MISSING))[ranges(starts, copies)]
            rows = np.repeat(rows, copies)
            columns = [*(np.repeat(column, copies) for column in columns), codes]
        return rows, columns, [values.values for _, values in members]

    def _found_slices(self) -> tuple[Codes, Codes]:
        """The slice of each entry that has every key, and each slice's first such entry."""
        groups, count = self._groups(self._full, range(len(self._per)))
        first = np.full(count, len(groups), np.int32)
        np.minimum.at(first, groups, np.arange(len(groups), dtype=np.int32))
        founds = np.zeros(len(groups), np.bool_)
        founds[first] = True
        return (np.cumsum(founds, dtype=np.int32) - 1)[first][groups], self._full[founds]

    def _groups(self, entries: Indices | Codes, keys: Iterable[int]) -> tuple[Codes, int]:
        """Number the entries alike that are of one trace and agree on these keys."""
        columns: list[tuple[Any, int]] = [(self._traces[entries], len(self._log))]
        columns += [(self._codes[key][entries], len(self._values[key])) for key in keys]
        groups, examples = distinct_rows(columns, len(entries))
        return groups, len(examples)

    def _slice(self, shared: frozenset[str]) -> Slices:
        log, (rows, lengths) = self._log, self._members(shared)
        traces = self._traces[self._founders].astype(np.int64)
        values = {
            key: Attribute(own, codes[self._founders])
            for key, own, codes in zip(self._per, self._values, self._codes, strict=True)
        }
        sliced = log.rearranged(traces, rows, lengths)
        return Slices(replace(sliced, names=_Names(log, traces, values)), log, traces, rows, values)

    def _members(self, shared: frozenset[str]) -> tuple[Indices, Indices]:
        """The steps of each slice in turn, and how many each has."""
        log, length = self._log, len(self._log.steps)
        # A slice and a step make one number, so that a plain sort is the stable one.
        pairs = [self._slice_of_full.astype(np.int64) * length + self._rows[self._full]]
        total = len(self._full)
        for entries, keys in self._partial_entries(shared):
            groups, count = self._groups(np.concatenate([self._founders, entries]), keys)
            of_slices, of_entries = groups[: self.count], groups[self.count :]
            sizes = np.bincount(of_slices, minlength=count)
            copies = sizes[of_entries]
            total += int(copies.sum())
            if total > length:
                busiest = log.states[log.steps[self._rows[entries[copies.argmax()]]]]
                self._allow(total, f"shared steps such as {' '.join(map(quote, sorted(busiest)))}")
            joined = np.argsort(of_slices)[ranges((np.cumsum(sizes) - sizes)[of_entries], copies)]
            pairs.append(joined * length + np.repeat(self._rows[entries], copies))
        ordered = np.concatenate(pairs) if pairs[1:] else pairs[0]
        ordered.sort()
        if len(self._rows) > length:  # a list may hold a value twice
            ordered = ordered[np.diff(ordered, prepend=-1) > 0]
        lengths = np.diff(ordered.searchsorted(np.arange(self.count + 1) * length))
        return np.remainder(ordered, max(length, 1), out=ordered), lengths

    def _partial_entries(self, shared: frozenset[str]) -> Iterable[tuple[Indices, list[int]]]:
        """The entries that join slices of others, by the keys that they have."""
        is_shared = np.array([not shared.isdisjoint(s) for s in self._log.states], np.bool_)
        joins = np.logical_or.reduce(self._has)
        if shared:
            joins |= is_shared[self._log.steps[self._rows]]
        joins[self._full] = False
        entries = np.flatnonzero(joins)
        shapes, examples = distinct_rows([(has[entries], 2) for has in self._has], len(entries))
        for shape, example in enumerate(entries[examples].tolist()):
            yield entries[shapes == shape], np.flatnonzero(self._has[:, example]).tolist()

    def _allow(self, steps: int, cause: str) -> None:
        if (copies := steps - len(self._log.steps)) > MOST_COPIES:
            raise TooManyCopies.because(
                f"slicing by {', '.join(map(quote, self._per))} would copy steps {copies:,} times, "
                f"because of {cause}, and the limit is {MOST_COPIES:,}; "
                "split the log into traces with --case, or leave such steps out"
            )


class _Names(Sequence[str]):
    """Made when asked for, since there may be millions and reports show a few."""

    def __init__(self, whole: Log, traces: Indices, values: Mapping[str, Attribute]) -> None:
        self._whole, self._traces, self._values = whole, traces, values

    def __len__(self) -> int:
        return len(self._traces)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return [self[own] for own in range(len(self))[index]]
        trace = int(self._traces[index])
        key = write_key({name: values[index] for name, values in self._values.items()})
        return key if len(self._whole) == 1 else f"{self._whole.title(trace)}: {key}"


def _attribute(log: Log, key: str) -> Attribute:
    if (name := find_column(key, log.attributes)) is None:
        raise unknown_column(
            key,
            log.attributes,
            lambda cause: InputError.because(f"per {key}: {cause}"),
            "attribute",
        )
    return log.attributes[name]
