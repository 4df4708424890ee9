"""Measures how much the slices of a log under some key look like stories.

Surprise is the mean cost in bits of guessing each event from the one before it. Each event is
guessed from the counts of all the others, so that small slices earn nothing by being few.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.building import distinct_rows

Numbers = NDArray[np.integer[Any]]
# Whole slices are sampled down to about this many steps, which settle any share to a percent.
_SAMPLED_STEPS = 40_000


@dataclass(frozen=True)
class Stories:
    slices: int
    told: int
    """The slices with two or more kinds of event."""
    kinds: frozenset[int]
    """The letters in those."""
    recurring: float
    """The share of steps that are in those."""
    novel: float
    """Of their steps, the share that are the first of their kind in their slice."""
    unsliced: float
    """The surprise at their steps, going by the step before in the whole trace."""
    sliced: float
    shuffled: float
    """The surprise if each slice's steps came in any order."""
    by_kind: float
    """How surely an event's kind alone tells the key's value, as it does a logger's."""

    @property
    def order(self) -> float:
        """The share of the surprise that is gone because the steps come in an order."""
        return max(1 - self.sliced / self.shuffled, 0) if self.shuffled else 0.0


def stories_of(letters: Numbers, traces: Numbers, values: Numbers) -> Stories:
    """For each step that has the key, in order: its letter, its trace, and its value's code."""
    slice_of, examples = distinct_rows(
        [(traces, int(traces[-1]) + 1), (values, int(values.max()) + 1)], len(values)
    )
    random = np.random.default_rng(0)
    chosen = _sample(slice_of, len(examples), random)
    start = int(letters.max()) + 1
    before = np.where(
        (chosen > 0) & (traces[chosen - 1] == traces[chosen]), letters[chosen - 1], start
    )
    order = np.argsort(slice_of[chosen], kind="stable")
    rows, before = chosen[order], before[order]
    slices, own = slice_of[rows], letters[rows]
    firsts = distinct_rows([(slices, len(examples)), (own, start)], len(rows))[1]
    kinds = np.bincount(slices[firsts], minlength=len(examples))
    in_story = kinds[slices] > 1
    if not in_story.any():
        return Stories(len(examples), 0, frozenset(), 0.0, 0.0, 0.0, 0.0, 0.0, 1.0)
    same_value = _others_alike(own, values[rows]) / np.maximum(_others_alike(own), 1)
    slices, own, before = slices[in_story], own[in_story], before[in_story]
    is_first = np.append(True, slices[1:] != slices[:-1])
    mixed = own[np.lexsort((random.random(len(own)), slices))]
    return Stories(
        slices=len(examples),
        told=int(np.count_nonzero(kinds > 1)) * len(examples) // int(np.count_nonzero(kinds)),
        kinds=frozenset(np.unique(own).tolist()),
        recurring=float(in_story.mean()),
        novel=float(kinds[kinds > 1].sum() / len(own)),
        unsliced=_surprise(before, own),
        sliced=_surprise(np.where(is_first, start, np.roll(own, 1)), own),
        shuffled=_surprise(np.where(is_first, start, np.roll(mixed, 1)), mixed),
        by_kind=float(same_value.mean()),
    )


def _sample(slice_of: Numbers, count: int, random: np.random.Generator) -> NDArray[np.intp]:
    """Some whole slices if they are many, and otherwise the start of each."""
    if len(slice_of) <= _SAMPLED_STEPS:
        return np.arange(len(slice_of))
    share = max(_SAMPLED_STEPS / len(slice_of), 200 / count)
    return np.flatnonzero((random.random(count) < share)[slice_of])[: 2 * _SAMPLED_STEPS]


def _surprise(contexts: Numbers, letters: Numbers) -> float:
    overall = (_others_alike(letters) + 1) / (len(letters) + int(letters.max()) + 1)
    chances = (_others_alike(contexts, letters) + overall) / (_others_alike(contexts) + 1)
    return float(-np.log2(chances).mean())


def _others_alike(*columns: Numbers) -> Numbers:
    """For each row, how many other rows are equal to it."""
    rows = distinct_rows([(column, int(column.max()) + 1) for column in columns], len(columns[0]))[
        0
    ]
    return np.bincount(rows)[rows] - 1
