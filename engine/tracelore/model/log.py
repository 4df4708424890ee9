"""The one in-memory form of traces: flat arrays, with each distinct state stored once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.model.alphabet import Alphabet
from tracelore.model.arrays import Repeated, offsets_of, ranges, stable_order
from tracelore.model.attribute import Attribute, Rows
from tracelore.model.displayed import Displayed
from tracelore.model.reading import NO_READING, Reading
from tracelore.model.sparse import join_columns
from tracelore.model.wires import Wire
from tracelore.wording import counted, shortened
from tracelore_grammar.names import normalize, quote, write_state
from tracelore_grammar.source import NOWHERE, InputError, Place, Problem

__all__ = ["Attribute", "Label", "Log", "State", "Trace", "offsets_of", "ranges"]

T = TypeVar("T")
State = frozenset[str]
NO_TIME = int(np.iinfo(np.int64).min)
"""In `Log.times`, each step of a trace that has no times."""
_BYTE = 256
_NO_LETTER = np.int32(-1).tobytes()

LONG_RUN = 100


class Label(IntEnum):
    POSITIVE = 0
    NEGATIVE = 1
    UNLABELLED = 2  # `?`: gets a verdict, teaches nothing
    CLASS_MEMBER = 3  # `@class`, with no other label


class Origin(Enum):
    """What a log's times count from."""

    UTC = "utc"  # 1970
    LOCAL = "local"  # 1970, in a zone that the input does not give
    UNKNOWN = "unknown"  # they are no dates


@dataclass(frozen=True, slots=True)
class Trace:
    states: tuple[State, ...]
    label: Label = Label.POSITIVE
    name: str = ""
    class_name: str | None = None
    place: Place = NOWHERE

    times: tuple[int, ...] | None = None
    """For each step, nanoseconds since any start."""
    attributes: Mapping[str, Attribute] = field(default_factory=dict, compare=False)

    @classmethod
    def of(
        cls,
        states: Iterable[str | Iterable[str]],
        label: Label = Label.POSITIVE,
        *,
        times: Iterable[int] | None = None,
        attributes: Mapping[str, Iterable[str | Sequence[str]]] | None = None,
    ) -> Trace:
        """A string is the state where only it holds. An attribute has a value, "" or a list of
        values for each step:

            Trace.of(["open", "close"], times=[0, 2_000_000_000], attributes={"fd": ["3", "3"]})
        """
        trace = cls(
            tuple(frozenset([s] if isinstance(s, str) else s) for s in states),
            label,
            times=None if times is None else tuple(times),
            attributes={name: Attribute.of_lists(v) for name, v in (attributes or {}).items()},
        )
        for name, given in {"times": trace.times, **trace.attributes}.items():
            if given is not None and len(given) != len(trace):
                counts = f"{counted(len(given), 'value')} for {counted(len(trace), 'state')}"
                raise InputError.because(f'"{name}" has {counts}; give one for each')
        return trace

    def __len__(self) -> int:
        return len(self.states)

    def __str__(self) -> str:
        return " ".join(map(write_state, self.states))

    def __repr__(self) -> str:
        name = f" {quote(self.name)}" if self.name else ""
        class_name = "" if self.class_name is None else f" of class {quote(self.class_name)}"
        return f"<{self.label.name.lower()} Trace{name}{class_name}: {shortened(self)}>"


@dataclass(frozen=True, eq=False, repr=False)
class Log(Displayed):
    """Trace `i` is the steps `offsets[i]:offsets[i + 1]`, and is never empty."""

    propositions: tuple[str, ...]
    letters: Sequence[tuple[int, ...]]
    """The distinct states, each as sorted indices into `propositions`."""
    steps: NDArray[np.int32]
    """For each step, its index into `letters`."""
    lines: NDArray[np.int32]
    """For each step, its line in the trace's source, or 0."""
    offsets: NDArray[np.int64]
    labels: NDArray[np.int8]
    names: Sequence[str]
    """For each trace; empty when it has none."""
    classes: Sequence[str | None]
    sources: Sequence[str]
    attributes: Mapping[str, Attribute] = field(default_factory=dict)
    operators: str | None = None
    """The operator list that came with the traces, as `--operators` would give it."""
    notes: tuple[Problem, ...] = ()
    times: NDArray[np.int64] | None = None
    """For each step, nanoseconds since `origin` as recorded. Measure with `elapsed` instead."""
    origin: Origin = Origin.UNKNOWN
    wires: Mapping[str, Wire] = field(default_factory=dict)
    """The signals of a waveform, by the names of their attributes."""
    has_signal_columns: bool = False
    """Whether it comes from tables with a row for each state and a column for each signal."""
    object_types: tuple[str, ...] = ()
    """The attributes that the input itself declares to be keys."""
    templates: Mapping[str, str] = field(default_factory=dict)
    """For each event of a raw log, the text of the lines that it stands for."""
    reading: Reading = NO_READING
    guessed_labels: frozenset[str] = frozenset()
    """The sources whose labels come from a column that nobody named as holding them."""

    @classmethod
    def of(cls, traces: Iterable[Trace], propositions: Iterable[str] = ()) -> Log:
        """`propositions` come first in the alphabet, whether they occur or not."""
        traces = list(traces)
        index = {name: i for i, name in enumerate(dict.fromkeys(map(normalize, propositions)))}
        letters: dict[tuple[int, ...], int] = {}
        letter_of: dict[State, int] = {}
        for trace in traces:
            if not trace.states:
                raise InputError.at(trace.place, "a trace needs at least one state; {} is one")
            for state in dict.fromkeys(trace.states):
                if state not in letter_of:
                    ids = {index.setdefault(normalize(n), len(index)) for n in sorted(state)}
                    letter_of[state] = letters.setdefault(tuple(sorted(ids)), len(letters))
        lengths = np.array([len(trace) for trace in traces], np.int64)
        return cls(
            propositions=tuple(index),
            letters=list(letters),
            steps=np.array([letter_of[s] for trace in traces for s in trace.states], np.int32),
            lines=np.repeat(np.array([trace.place.line for trace in traces], np.int32), lengths),
            offsets=offsets_of(lengths),
            labels=np.array([trace.label for trace in traces], np.int8),
            names=[trace.name for trace in traces],
            classes=[trace.class_name for trace in traces],
            sources=[trace.place.source for trace in traces],
            attributes=join_columns([(trace.attributes, len(trace)) for trace in traces]),
            times=_times_of(traces),
        )

    def with_label(self, label: Label) -> Log:
        return replace(self, labels=np.full(len(self), label, np.int8), guessed_labels=frozenset())

    def with_notes(self, *notes: Problem) -> Log:
        return replace(self, notes=(*self.notes, *notes))

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Trace]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, trace: int) -> Trace:
        trace = range(len(self))[trace]
        states = tuple(map(self.states.__getitem__, self.word(trace).tolist()))
        steps = slice(*self.offsets[trace : trace + 2].tolist())
        return Trace(
            states,
            Label(self.labels[trace]),
            self.names[trace],
            self.classes[trace],
            self.place(trace),
            tuple(self.elapsed[steps].tolist()) if self.timed[trace] else None,
            {name: column.take(steps) for name, column in self.attributes.items()},
        )

    def __repr__(self) -> str:
        counts = f"{len(self):,} traces, {len(self.steps):,} steps"
        return f"<Log of {counts}, {len(self.propositions)} propositions>"

    @cached_property
    def alphabet(self) -> Alphabet:
        return Alphabet(self.propositions, self.letters)

    @property
    def states(self) -> list[State]:
        """`letters`, by name."""
        return self.alphabet.states

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @cached_property
    def timed(self) -> NDArray[np.bool_]:
        """For each trace, whether it has times."""
        if self.times is None:
            return np.zeros(len(self), np.bool_)
        return np.asarray(self.times[self.offsets[:-1]] != NO_TIME)

    @cached_property
    def elapsed(self) -> NDArray[np.int64]:
        """For each step, nanoseconds since its trace began: the sum of the gaps, so it never falls.

        It is 0 throughout a trace that is not `timed`.
        """
        if self.steady_times is None:
            return np.zeros(len(self.steps), np.int64)
        return self._since_start(self.steady_times)

    @cached_property
    def steady_times(self) -> NDArray[np.int64] | None:
        """`times`, with every step back made a gap of zero."""
        if self.times is None:
            return None
        falls = self.times[1:] < self.times[:-1]
        falls[self.offsets[1:-1] - 1] = False
        if not falls.any():
            return self.times
        lost = np.append(0, np.cumsum(np.where(falls, -np.diff(self.times), 0)))
        return np.asarray(self.times + self._since_start(lost))

    @property
    def dates(self) -> NDArray[np.datetime64] | None:
        """`times`, if they are dates. A trace with none has NaT."""
        if self.times is None or self.origin is Origin.UNKNOWN:
            return None
        return self.times.view("datetime64[ns]")

    @property
    def is_sampled(self) -> bool:
        """Whether its steps are cycles of signals. Short runs of a table are stories instead."""
        is_long = len(self.steps) >= LONG_RUN * len(self)
        return bool(self.wires) or (self.has_signal_columns and is_long)

    def word(self, trace: int) -> NDArray[np.int32]:
        return self.steps[self.offsets[trace] : self.offsets[trace + 1]]

    def place(self, trace: int, step: int = 0) -> Place:
        return Place(self.sources[trace], int(self.lines[self.offsets[trace] + step]))

    def title(self, trace: int) -> str:
        """What reports call a trace: its name, else its place, else its number."""
        if name := self.names[trace]:
            return name
        place = self.place(trace)
        return str(place) if place.line else f"trace {trace + 1}"

    def holds(self, proposition: str) -> NDArray[np.bool_]:
        """For each step, whether the proposition holds. An unknown one holds nowhere."""
        in_letter = np.zeros(max(len(self.letters), _BYTE), np.bool_)
        in_letter[self.alphabet.letters_with.get(proposition, [])] = True
        if len(self.letters) > _BYTE:
            return in_letter[self.steps]
        return np.frombuffer(self._steps_as_bytes.translate(in_letter.tobytes()), np.bool_)

    def steps_with(self, proposition: str) -> NDArray[np.intp]:
        """Where it holds. Among many letters, this costs only as much as there are such steps."""
        letters = self.alphabet.letters_with.get(proposition, [])
        if len(self.letters) <= _BYTE or len(letters) != 1:
            return np.flatnonzero(self.holds(proposition))
        steps, starts = self._steps_by_letter
        return steps[starts[letters[0]] : starts[letters[0] + 1]]

    def labelled(self, *labels: Label) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.labels, labels))

    def select(self, traces: ArrayLike, *, attributes: bool = True) -> Log:
        """The traces with these indices, in that order, over the same alphabet."""
        chosen = np.asarray(traces, np.intp)
        lengths = self.lengths[chosen]
        rows = ranges(self.offsets[chosen], lengths)
        return self._of_rows(
            chosen, rows, lengths, self.times, self.attributes if attributes else {}
        )

    def rearranged(self, traces: ArrayLike, rows: Rows, lengths: ArrayLike) -> Log:
        """Trace `i` is the next `lengths[i]` of the steps `rows`, which are from `traces[i]`.

        Steps stay as far apart as they were, even where the times went back between them.
        """
        chosen = np.asarray(traces, np.intp)
        return self._of_rows(chosen, rows, lengths, self.steady_times, self.attributes)

    def variants(
        self, *, times: bool = False, labels: bool = False
    ) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first of each set of equal traces, and for each trace the number of its set.

        Equal traces have the same states and, if asked, the same gaps and the same label.
        """
        if len(self) == 1:
            return np.zeros(1, np.intp), np.zeros(1, np.intp)
        contents = self.contents(times=times)
        keys = zip(contents, self.labels.tolist(), strict=True) if labels else contents
        seen: dict[object, int] = {}
        variant_of = np.array([seen.setdefault(key, len(seen)) for key in keys], np.intp)
        return np.unique(variant_of, return_index=True)[1], variant_of

    def contents(self, codes: ArrayLike | None = None, *, times: bool = False) -> list[bytes]:
        """For each trace, bytes that only equal traces share: an int32 for each step's letter.

        `codes` renumbers the letters, so that the traces of several logs can be compared. With
        `times`, a trace that has them gets a marker and its `elapsed` after the letters.
        """
        steps = self.steps if codes is None else np.asarray(codes, np.int32)[self.steps]
        words = self._cut(steps.astype(np.int32, copy=False))
        if not times or self.times is None:
            return words
        parts = zip(words, self._cut(self.elapsed), self.timed.tolist(), strict=True)
        return [word + _NO_LETTER + gaps if timed else word for word, gaps, timed in parts]

    def _cut(self, by_step: NDArray[Any]) -> list[bytes]:
        data = by_step.tobytes()
        return [data[a:b] for a, b in pairwise((self.offsets * by_step.itemsize).tolist())]

    def _of_rows(
        self,
        traces: NDArray[np.intp],
        rows: Rows,
        lengths: ArrayLike,
        times: NDArray[np.int64] | None,
        attributes: Mapping[str, Attribute],
    ) -> Log:
        indices = traces.tolist() if len(self) != 1 else []

        def chosen(items: Sequence[T]) -> Sequence[T]:
            if len(self) == 1:
                return Repeated(items[0], len(traces))
            return [items[i] for i in indices]

        part = replace(
            self,
            steps=self.steps[rows],
            lines=self.lines[rows],
            offsets=offsets_of(lengths),
            labels=self.labels[traces],
            names=chosen(self.names),
            classes=chosen(self.classes),
            sources=chosen(self.sources),
            attributes={name: values.take(rows) for name, values in attributes.items()},
            times=None if times is None else times[rows],
        )
        object.__setattr__(part, "alphabet", self.alphabet)
        return part

    def _since_start(self, by_step: NDArray[np.int64]) -> NDArray[np.int64]:
        starts = by_step[self.offsets[:-1]]
        if not starts.any():
            return by_step
        return by_step - (starts if len(self) == 1 else starts.repeat(self.lengths))

    @cached_property
    def _steps_by_letter(self) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        counts = np.bincount(self.steps, minlength=len(self.letters))
        return stable_order(self.steps).astype(np.intp), offsets_of(counts)

    @cached_property
    def _steps_as_bytes(self) -> bytearray:
        """Translating these is five times as fast as indexing with `steps`."""
        return bytearray(self.steps.astype(np.uint8))


def _times_of(traces: Sequence[Trace]) -> NDArray[np.int64] | None:
    if all(trace.times is None for trace in traces):
        return None
    # No time passes in a trace of one state, so it needs none written.
    times = (t.times or ([0] if len(t) == 1 else [NO_TIME] * len(t)) for t in traces)
    return np.concatenate([np.array(each, np.int64) for each in times])
