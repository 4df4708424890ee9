"""What a log holds, for `tracelore inspect`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.displayed import Displayed
from tracelore.model.keys import Key, rank_keys
from tracelore.model.log import Label, Log, Origin, Trace, offsets_of, ranges
from tracelore.model.slicing import slice_log
from tracelore_grammar.source import Problem

_EXAMPLE_VALUES = 4


@dataclass(frozen=True)
class Frequency:
    name: str
    events: int
    traces: int
    template: str | None


@dataclass(frozen=True)
class Variant:
    traces: int
    first: str
    """The title of the first trace with these states."""
    example: Trace


@dataclass(frozen=True)
class AttributeSummary:
    name: str
    events: int
    range: tuple[float, float] | None
    """If it is numeric."""
    distinct: int
    commonest: tuple[str, ...]


@dataclass(frozen=True)
class Summary(Displayed):
    traces: int
    events: int
    variants: int
    lengths: tuple[int, float, int]
    """The least, the median and the most."""
    labels: dict[str, int]
    classes: dict[str, int]
    period: tuple[str, str] | None
    frequencies: tuple[Frequency, ...]
    commonest: tuple[Variant, ...]
    attributes: tuple[AttributeSummary, ...]
    notes: tuple[Problem, ...]
    keys: tuple[Key, ...] = ()
    """Candidates to slice by, best first."""
    per: tuple[str, ...] = ()
    """If there are any, the traces of this summary are the slices under these keys."""


def summarize(log: Log, variants: int = 5, per: Sequence[str] = ()) -> Summary:
    keys, log = () if per else tuple(rank_keys(log)), slice_log(log, per).log
    firsts, variant_of = log.variants()
    counts = np.bincount(variant_of)
    commonest = [
        (int(counts[v]), int(firsts[v])) for v in np.argsort(-counts, kind="stable")[:variants]
    ]
    lengths = log.lengths if len(log) else np.zeros(1, np.int64)
    return Summary(
        traces=len(log),
        events=len(log.steps),
        variants=len(firsts),
        lengths=(int(lengths.min()), float(np.median(lengths)), int(lengths.max())),
        labels={
            Label(label).name.lower(): n
            for label, n in sorted(Counter(log.labels.tolist()).items())
        },
        classes=dict(Counter(filter(None, log.classes)).most_common()),
        period=_period(log),
        frequencies=_frequencies(log),
        commonest=tuple(Variant(count, log.title(trace), log[trace]) for count, trace in commonest),
        attributes=tuple(_attribute(name, column) for name, column in log.attributes.items()),
        notes=log.notes,
        keys=keys,
        per=tuple(per),
    )


def _period(log: Log) -> tuple[str, str] | None:
    if log.dates is None or not log.timed.any():
        return None
    ends = np.array([np.nanmin(log.dates), np.nanmax(log.dates)])
    in_utc = log.origin is Origin.UTC
    start, end = np.datetime_as_string(ends, "s", "UTC" if in_utc else "naive").tolist()
    return start, end


def _frequencies(log: Log) -> tuple[Frequency, ...]:
    sizes = np.array([len(letter) for letter in log.letters], np.int64)
    members = np.array([p for letter in log.letters for p in letter], np.int64)
    starts, width = offsets_of(sizes), len(log.propositions)
    steps_of_letter = np.bincount(log.steps, minlength=len(sizes))
    events = np.bincount(members, steps_of_letter.repeat(sizes), width).astype(np.int64)
    traces = np.zeros(width, np.int64)
    # In batches, since the pairs of a trace and a proposition can be many.
    for batch in np.array_split(np.arange(len(log)), len(log.steps) // 200_000 + 1):
        if len(batch):
            steps = log.steps[log.offsets[batch[0]] : log.offsets[batch[-1] + 1]]
            counts = sizes[steps]
            at = ranges(starts[steps], counts)
            pairs = np.sort(batch.repeat(log.lengths[batch]).repeat(counts) * width + members[at])
            traces += np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] % width, minlength=width)
    found = (
        Frequency(name, int(events[p]), int(traces[p]), log.templates.get(name))
        for p, name in enumerate(log.propositions)
    )
    return tuple(sorted(found, key=lambda frequency: (-frequency.events, frequency.name)))


def _attribute(name: str, column: Attribute) -> AttributeSummary:
    column = column.distinct()
    counts = np.bincount(column.codes[column.present], minlength=len(column.values))
    commonest = np.argsort(-counts, kind="stable")[:_EXAMPLE_VALUES].tolist()
    finite = () if column.numbers is None else column.numbers[np.isfinite(column.numbers)]
    return AttributeSummary(
        name=name,
        events=int(counts.sum()),
        range=(float(np.min(finite)), float(np.max(finite))) if len(finite) else None,
        distinct=int(np.count_nonzero(counts)),
        commonest=tuple(column.values[code] for code in commonest if counts[code]),
    )
