"""Evaluates many instances of one formula on a block: a row of words for each instance."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.holes import needed_holes
from tracelore.logic.normal_form import nnf
from tracelore.logic.words import Words
from tracelore.mining.counts.packing import Block, Ints
from tracelore_grammar.formula import Formula, Op

Rows = NDArray[np.int32]
"""A row for each instance, with a proposition's id for each hole."""

CHUNK_WORDS = 16_000
"""Few enough for a formula's intermediate values to stay in the processor's cache."""
TABLE_WORDS = 2**21
"""The most for one subformula's table: 16 MB."""
SPARSE_SAVING = 60_000
SPARSE_SLOWDOWN = 3
"""Picking out words pays if it saves that many, when each that is left costs this much more."""


class Unit(Enum):
    START = auto()  # traces where the formula holds at the first step
    SOMEWHERE = auto()  # traces where it holds at any step
    STEPS = auto()  # steps where it holds


@dataclass(frozen=True)
class Measure:
    """Something to count. The formula is in negation normal form; rows follow its `holes()`."""

    formula: Formula
    unit: Unit


@cache
def traces_where(formula: Formula) -> Measure:
    normal = nnf(formula)
    if normal.op is Op.EVENTUALLY and not normal.bound:
        return Measure(normal.children[0], Unit.SOMEWHERE)
    return Measure(normal, Unit.START)


@cache
def steps_where(formula: Formula) -> Measure:
    return Measure(nnf(formula), Unit.STEPS)


def count(block: Block, measure: Measure, ids: Mapping[str, int], rows: Rows) -> Ints:
    """`ids` numbers the propositions that the formula names."""
    needed = needed_holes(measure.formula)
    if not needed or block.starts is not None or len(rows) * len(block.weights) < SPARSE_SAVING:
        return _count_all_words(block, measure, ids, rows)
    # Instances that need the same rare proposition are evaluated only on the words that have it.
    anchors = block.row_of.take(rows[:, list(needed)], mode="clip")
    rarest = anchors[np.arange(len(rows)), block.words_with[anchors].argmin(axis=1)]
    sharing = np.bincount(rarest, minlength=len(block.table))
    skipped = sharing * (len(block.weights) - SPARSE_SLOWDOWN * block.words_with)
    sparse = (skipped > SPARSE_SAVING) & (block.words_with > 0)
    counts = np.zeros(len(rows), np.int64)
    rest = ~sparse[rarest]
    counts[rest] = _count_all_words(block, measure, ids, rows[rest])
    if sparse.any():
        order, starts = np.argsort(rarest, kind="stable"), np.cumsum(sharing) - sharing
        for anchor in np.flatnonzero(sparse).tolist():
            chosen = order[starts[anchor] : starts[anchor] + sharing[anchor]]
            counts[chosen] = _count_all_words(block.only_with(anchor), measure, ids, rows[chosen])
    return counts


def _count_all_words(block: Block, measure: Measure, ids: Mapping[str, int], rows: Rows) -> Ints:
    counts = np.zeros(len(rows), np.int64)
    for chosen, words in _evaluate(block, measure, ids, rows):
        weights = block.weights
        if measure.unit is not Unit.SOMEWHERE:
            hits = np.bitwise_count(words)
        elif block.starts is None:
            # Any bit of a trace carries into its guard.
            hits = np.bitwise_count((words + block.layout.mask) & ~block.layout.mask)
        else:
            starts = block.starts
            hits, weights = np.bitwise_or.reduceat(words, starts, axis=1) != 0, weights[starts]
        if weights[0] == weights[-1]:
            counts[chosen] = hits.sum(axis=1, dtype=np.uint32) * weights[0]
        else:
            counts[chosen] = np.einsum("ij,j->i", hits, weights)
    return counts


def _evaluate(
    block: Block, measure: Measure, ids: Mapping[str, int], rows: Rows
) -> Iterator[tuple[Ints, Words]]:
    """Chunks of rows with the steps that the measure counts. Rows left out have no such step."""
    local = block.row_of.take(rows.T, mode="clip")
    possible = np.flatnonzero(local[list(needed_holes(measure.formula))].all(axis=0))
    if not len(possible):
        return
    evaluation = _Evaluation(block, ids)
    columns = dict(zip(_holes(measure.formula), local[:, possible], strict=True))
    for start, words in evaluation.chunks(measure.formula, columns, len(possible)):
        chosen = possible[start : start + len(words)]
        yield chosen, words & block.layout.first if measure.unit is Unit.START else words


@cache
def _holes(formula: Formula) -> list[Formula]:
    return formula.holes()


class _Evaluation:
    """A subformula with few holes is computed once for all their values, and then looked up."""

    def __init__(self, block: Block, ids: Mapping[str, int]) -> None:
        self._block = block
        self._ids = ids
        self._values = len(block.table)

    def chunks(
        self, formula: Formula, columns: Mapping[Formula, Ints], rows: int
    ) -> Iterator[tuple[int, Words]]:
        tables: dict[Formula, tuple[Words, Ints]] = {}
        computed = []
        needed = {formula}
        for node in reversed(_nodes(formula)):
            if node not in needed:
                continue
            if node.op is Op.PROP_HOLE:
                tables[node] = self._block.table, columns[node]
            elif node is not formula and self._worth_a_table(node, rows):
                tables[node] = self._table(node), self._keys(node, columns, rows)
            else:
                computed.append(node)
                needed.update(node.children)
        width = len(self._block.weights)
        size = max(1, CHUNK_WORDS // width)
        for start in range(0, rows, size):
            values = {
                node: table.take(keys[start : start + size], axis=0)
                for node, (table, keys) in tables.items()
            }
            for node in reversed(computed):
                values[node] = self._apply(node, [values[child] for child in node.children])
            yield start, values[formula].reshape(-1, width)

    def _worth_a_table(self, node: Formula, rows: int) -> bool:
        entries: int = self._values ** len(_holes(node))
        return 1 < entries <= rows // 2 and entries * len(self._block.weights) <= TABLE_WORDS

    def _table(self, node: Formula) -> Words:
        holes = _holes(node)
        every = np.indices([self._values] * len(holes)).reshape(len(holes), -1)
        parts = self.chunks(node, dict(zip(holes, every, strict=True)), every.shape[1])
        return np.concatenate([words for _, words in parts])

    def _keys(self, node: Formula, columns: Mapping[Formula, Ints], rows: int) -> Ints:
        keys = np.zeros(rows, np.int64)
        for hole in _holes(node):
            keys = keys * self._values + columns[hole]
        return keys

    def _apply(self, node: Formula, values: Sequence[Words]) -> Words:
        block = self._block
        if node.op is not Op.PROP:
            return block.layout.apply(node.op, *values)
        row: Words = block.table[block.row_of.take(self._ids[node.name], mode="clip")]
        return row


@cache
def _nodes(formula: Formula) -> list[Formula]:
    return list(formula.subformulas())
