"""The one in-memory form of traces: flat arrays, with each distinct state stored once."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import IntEnum
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.displayed import Displayed
from tracelore.wording import shortened
from tracelore_grammar.names import normalize, quote, write_state
from tracelore_grammar.source import NOWHERE, InputError, Place, Problem

__all__ = ["Attribute", "Label", "Log", "State", "Trace", "offsets_of", "ranges"]

State = frozenset[str]


class Label(IntEnum):
    POSITIVE = 0
    NEGATIVE = 1
    UNLABELLED = 2  # `?`: gets a verdict, teaches nothing
    CLASS_MEMBER = 3  # `@class`, with no other label


@dataclass(frozen=True, slots=True)
class Trace:
    states: tuple[State, ...]
    label: Label = Label.POSITIVE
    name: str = ""
    class_name: str | None = None
    place: Place = NOWHERE

    @classmethod
    def of(cls, states: Iterable[str | Iterable[str]], label: Label = Label.POSITIVE) -> Trace:
        """A string is the state where only it holds."""
        return cls(tuple(frozenset([s] if isinstance(s, str) else s) for s in states), label)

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
    times: NDArray[np.datetime64] | None = None
    """For each step, its instant, if the input gave dates."""
    times_in_utc: bool = False
    """Otherwise the input gave no offsets."""
    templates: Mapping[str, str] = field(default_factory=dict)
    """For each event of a raw log, the text of the lines that it stands for."""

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
        )

    def with_label(self, label: Label) -> Log:
        return replace(self, labels=np.full(len(self), label, np.int8))

    def with_notes(self, *notes: Problem) -> Log:
        return replace(self, notes=(*self.notes, *notes))

    def __len__(self) -> int:
        return len(self.labels)

    def __iter__(self) -> Iterator[Trace]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, trace: int) -> Trace:
        trace = range(len(self))[trace]
        states = tuple(self.states[letter] for letter in self.word(trace).tolist())
        label = Label(self.labels[trace])
        return Trace(states, label, self.names[trace], self.classes[trace], self.place(trace))

    def __repr__(self) -> str:
        counts = f"{len(self):,} traces, {len(self.steps):,} steps"
        return f"<Log of {counts}, {len(self.propositions)} propositions>"

    @cached_property
    def states(self) -> list[State]:
        """`letters`, by name."""
        return [frozenset(self.propositions[p] for p in letter) for letter in self.letters]

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    def word(self, trace: int) -> NDArray[np.int32]:
        return self.steps[self.offsets[trace] : self.offsets[trace + 1]]

    def place(self, trace: int, step: int = 0) -> Place:
        return Place(self.sources[trace], int(self.lines[self.offsets[trace] + step]))

    def title(self, trace: int) -> str:
        """What reports call a trace: its name, else its place, else its number."""
        place = self.place(trace)
        return self.names[trace] or (str(place) if place.line else f"trace {trace + 1}")

    def holds(self, proposition: str) -> NDArray[np.bool_]:
        """For each step, whether the proposition holds. An unknown one holds nowhere."""
        in_letter = np.zeros(len(self.letters), np.bool_)
        in_letter[self._letters_with.get(proposition, [])] = True
        return in_letter[self.steps]

    def labelled(self, *labels: Label) -> NDArray[np.intp]:
        return np.flatnonzero(np.isin(self.labels, labels))

    def select(self, traces: ArrayLike) -> Log:
        """The traces with these indices, in that order, over the same alphabet."""
        chosen = np.asarray(traces, np.intp)
        lengths = self.lengths[chosen]
        rows = ranges(self.offsets[chosen], lengths)
        indices = chosen.tolist()
        return replace(
            self,
            steps=self.steps[rows],
            lines=self.lines[rows],
            offsets=offsets_of(lengths),
            labels=self.labels[chosen],
            names=[self.names[i] for i in indices],
            classes=[self.classes[i] for i in indices],
            sources=[self.sources[i] for i in indices],
            attributes={name: values.take(rows) for name, values in self.attributes.items()},
            times=None if self.times is None else self.times[rows],
        )

    def variants(self) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The first trace with each distinct sequence of states, and each trace's variant."""
        data = self.steps.tobytes()
        bounds = (self.offsets * self.steps.itemsize).tolist()
        seen: dict[bytes, int] = {}
        variant = [seen.setdefault(data[a:b], len(seen)) for a, b in pairwise(bounds)]
        variant_of = np.array(variant, np.intp)
        return np.unique(variant_of, return_index=True)[1], variant_of

    @cached_property
    def _letters_with(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {name: [] for name in self.propositions}
        for number, letter in enumerate(self.letters):
            for proposition in letter:
                found[self.propositions[proposition]].append(number)
        return found


def offsets_of(lengths: ArrayLike) -> NDArray[np.int64]:
    return np.concatenate([np.zeros(1, np.int64), np.cumsum(lengths, dtype=np.int64)])


def ranges(starts: NDArray[np.int64], lengths: NDArray[np.int64]) -> NDArray[np.int64]:
    """The ranges of these starts and lengths, one after another."""
    offsets = offsets_of(lengths)
    return np.arange(offsets[-1]) + np.repeat(starts - offsets[:-1], lengths)
