"""Counts over a changing set of traces. Counts add, so a change costs only its own traces."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache, cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.patterns.pattern import eventually, fill
from tracelore.mining.counts import measures
from tracelore.mining.counts.measures import Measure, Rows, Unit
from tracelore.mining.counts.packing import Block, Ints, Occurrences, pack
from tracelore.model.log import Log
from tracelore_grammar.formula import FALSE, Formula, Op
from tracelore_grammar.operators import OPERATORS

UNLIMITED = np.iinfo(np.int64).max
REMEMBERED_ROWS = 2**20
"""For each measure. Beyond that, instances are counted afresh."""


class Stopped(Exception):
    """The deadline has passed."""


class Vocabulary:
    """Gives each proposition an id that it keeps."""

    def __init__(self) -> None:
        self.names: list[str] = []
        self._ids: dict[str, int] = {}

    def id(self, name: str) -> int:
        if name not in self._ids:
            self._ids[name] = len(self.names)
            self.names.append(name)
        return self._ids[name]

    def ids(self, names: Sequence[str]) -> NDArray[np.int32]:
        return np.array([self.id(name) for name in names], np.int32)

    def named_in(self, formula: Formula) -> dict[str, int]:
        return {name: self.id(name) for name in formula.propositions()}


@dataclass(frozen=True, eq=False)
class Batch:
    """Traces that came together, or went together with negative weights."""

    lengths: Ints
    weights: Ints
    occurrences: Occurrences

    @cached_property
    def blocks(self) -> list[Block]:
        return pack(self.lengths, self.weights, self.occurrences)


class Workers:
    """Where blocks are counted: here, one at a time."""

    def rounds(self, blocks: Sequence[Block]) -> Iterator[Sequence[Block]]:
        """The blocks to count together. Refuted instances drop out between rounds."""
        return ([block] for block in blocks)

    def count(
        self, blocks: Sequence[Block], measure: Measure, ids: Mapping[str, int], rows: Rows
    ) -> Ints:
        return sum((measures.count(block, measure, ids, rows) for block in blocks), _zeros(rows))


@dataclass
class _Tally:
    """What is known of one measure, sorted by key. A count that is not exact is a lower bound."""

    keys: Ints
    rows: Rows
    counts: Ints
    exact: NDArray[np.bool_]


class Counts:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.batches: list[Batch] = []
        self.workers = Workers()
        self.deadline = Deadline()
        self.traces = 0
        self.steps = 0
        self.log: Log | None = None
        """The traces with their times, unless they are random ones."""
        self._evaluator: Evaluator | None = None
        self._tallies: dict[Measure, _Tally] = {}

    def include(self, batch: Batch) -> None:
        for measure, tally in self._tallies.items():
            ids = self.vocabulary.named_in(measure.formula)
            tally.counts += Workers().count(batch.blocks, measure, ids, tally.rows)
        # With removals counted first, a running total never overstates the whole.
        self.batches.insert(len(self.batches) if batch.weights[0] > 0 else 0, batch)
        self.traces += int(batch.weights.sum())
        self.steps += int(batch.weights @ batch.lengths)

    @property
    def evaluator(self) -> Evaluator:
        assert self.log is not None
        if self._evaluator is None or self._evaluator.log is not self.log:
            self._evaluator = Evaluator(self.log)
        return self._evaluator

    def stop_if_late(self) -> None:
        if self.deadline.passed():
            raise Stopped

    def of(
        self, measure: Measure, holes: Sequence[Formula], rows: Rows, limits: Ints | None = None
    ) -> Ints:
        """Each row's count, or just some number above its limit. Columns follow `holes`."""
        if measure.formula is FALSE or not len(rows):
            return _zeros(rows)
        if _has_bounds(measure.formula):
            return self._one_by_one(measure, holes, rows, limits)
        shared, own_holes = _anonymous(measure)
        rows = rows[:, [holes.index(hole) for hole in own_holes]]
        limits = np.full(len(rows), UNLIMITED) if limits is None else limits
        bits = 62 // max(1, len(own_holes))
        if len(self.vocabulary.names) > 2**bits:
            return self._count(shared, rows, limits)
        keys = _zeros(rows)
        for column in rows.T:
            keys = keys << bits | column
        keys, examples, inverse = np.unique(keys, return_index=True, return_inverse=True)
        highest = np.full(len(keys), -1, np.int64)
        np.maximum.at(highest, inverse, limits)
        return self._recall(shared, keys, rows[examples], highest)[inverse]

    def _one_by_one(
        self, measure: Measure, holes: Sequence[Formula], rows: Rows, limits: Ints | None
    ) -> Ints:
        """Packed words have no times. Most rows pass their limit even with no bounds, though."""
        if self.log is None:
            return self.of(
                replace(measure, formula=measure.formula.with_bounds(lambda _: None)), holes, rows
            )
        counts = _zeros(rows)
        if limits is not None:
            surely = replace(measure, formula=measure.formula.fold(_stronger_without_bound))
            counts = self.of(surely, holes, rows, limits)
        for place in np.flatnonzero(counts <= (UNLIMITED if limits is None else limits)).tolist():
            self.stop_if_late()
            names = (self.vocabulary.names[number] for number in rows[place])
            formula = fill(measure.formula, dict(zip(holes, names, strict=True)))
            bits = self.evaluator.bits(
                eventually(formula) if measure.unit is Unit.SOMEWHERE else formula
            )
            counts[place] = (
                bits if measure.unit is Unit.STEPS else bits & self.evaluator.first
            ).bit_count()
        return counts

    def _recall(self, measure: Measure, keys: Ints, rows: Rows, limits: Ints) -> Ints:
        counts, open_rows = _zeros(rows), np.ones(len(rows), np.bool_)
        if tally := self._tallies.get(measure):
            places = np.searchsorted(tally.keys, keys).clip(max=len(tally.keys) - 1)
            counts = tally.counts[places]
            open_rows = (tally.keys[places] != keys) | ~(tally.exact[places] | (counts > limits))
        if open_rows.any():
            keys, rows, limits = keys[open_rows], rows[open_rows], limits[open_rows]
            counts[open_rows] = found = self._count(measure, rows, limits)
            self._remember(measure, _Tally(keys, rows, found, found <= limits))
        return counts

    def _remember(self, measure: Measure, new: _Tally) -> None:
        if old := self._tallies.get(measure):
            keys, chosen = np.unique(np.concatenate([new.keys, old.keys]), return_index=True)
            new = _Tally(
                keys,
                np.concatenate([new.rows, old.rows])[chosen],
                np.concatenate([new.counts, old.counts])[chosen],
                np.concatenate([new.exact, old.exact])[chosen],
            )
        if len(new.keys) <= REMEMBERED_ROWS:
            self._tallies[measure] = new

    def _count(self, measure: Measure, rows: Rows, limits: Ints) -> Ints:
        ids = self.vocabulary.named_in(measure.formula)
        counts, live = _zeros(rows), np.arange(len(rows))
        for batch in self.batches:
            for blocks in self.workers.rounds(batch.blocks):
                self.stop_if_late()
                counts[live] += self.workers.count(blocks, measure, ids, rows[live])
                live = live[counts[live] <= limits[live]]
                if not len(live):
                    return counts
        return counts


@cache
def _has_bounds(formula: Formula) -> bool:
    return bool(formula.bounds())


def _stronger_without_bound(node: Formula, children: list[Formula]) -> Formula:
    """In negation normal form, asking of every step asks more. A bounded promise may never hold."""
    if not node.bound:
        return node.with_children(children)
    return Formula(node.op, *children) if OPERATORS[node.op].at_edge else FALSE


@cache
def _anonymous(measure: Measure) -> tuple[Measure, list[Formula]]:
    """The measure with numbered holes, so that patterns share it, and the holes that it had."""
    holes = measure.formula.holes()
    numbered = {hole: Formula(Op.PROP_HOLE, name=str(place)) for place, hole in enumerate(holes)}
    return replace(measure, formula=measure.formula.substitute(numbered)), holes


def _zeros(rows: Rows) -> Ints:
    return np.zeros(len(rows), np.int64)
