"""Keeps the cases that an edge of the log cuts short from counting against a rule.

Rules are sought among the uncut traces. The cut ones then count for a rule, or against it, or are
pending where the missing part could still have made it hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.normal_form import nnf
from tracelore.logic.patterns.pattern import Pattern, fill
from tracelore.logic.window import Edges, Lenient, edges_of
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.counting import Counts
from tracelore.mining.counts.measures import Measure, Rows
from tracelore.mining.counts.packing import Ints
from tracelore.mining.instances import Instances, breach, tallied
from tracelore.model.slicing import Slices
from tracelore_grammar.durations import LONGEST
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import OPERATORS, TEMPORAL

MOST_CUT = 1 / 3
"""If an edge may have cut more of the traces, pauses are too long beside the log to tell a cut case
from a finished one, and excusing them all would let any rule through."""


def is_window(slices: Slices) -> bool:
    """A trace that is written on one line was recorded whole. One that is spread may not be."""
    log = slices.log
    firsts, lasts = log.offsets[:-1], log.offsets[1:] - 1
    spread = (log.lines[firsts] != log.lines[lasts]).any()
    written = any(source.endswith(".lore") for source in set(log.sources))
    return bool(slices.per) or (
        not written and len(log) > 1 and bool(spread or log.dates is not None)
    )


def telling_edges(slices: Slices) -> Edges:
    edges = edges_of(slices)
    for side, edge in edges.items():
        if edge.cuts.mean() > MOST_CUT:
            edges[side] = replace(
                edge, cuts=np.zeros_like(edge.cuts), silence=np.full_like(edge.silence, LONGEST)
            )
    return edges


def taken(edges: Edges, traces: NDArray[np.intp]) -> Edges:
    return {side: edge.take(traces) for side, edge in edges.items()}


class Uncut(Counts):
    """The counts of a corpus, less those of its cut traces."""

    def __init__(self, whole: Corpus, edges: Edges) -> None:
        """`edges` are of the corpus's traces, and cut some."""
        super().__init__(whole.vocabulary)
        self.edges = edges
        cut = np.flatnonzero(np.any([edge.cuts for edge in edges.values()], axis=0))
        corpus = Corpus(whole.vocabulary)
        corpus.update(whole.log, cut)
        self._whole, self._cut = whole.counts, corpus.counts
        self._cut.deadline = whole.counts.deadline
        self.lenient = Lenient(corpus.log, taken(edges, cut))
        self.cut = frozenset(cut.tolist())
        self.traces = len(whole.log) - len(cut)

    def of(
        self, measure: Measure, holes: Sequence[Formula], rows: Rows, limits: Ints | None = None
    ) -> Ints:
        in_cut = self._cut.of(measure, holes, rows)
        return (
            self._whole.of(measure, holes, rows, None if limits is None else limits + in_cut)
            - in_cut
        )

    def with_cut_traces(self, found: Instances) -> Instances:
        pattern = found.pattern
        cut = tallied(self._cut, pattern, found.rows)
        pending = np.zeros(len(found), np.int64)
        for place in np.flatnonzero(cut.broken).tolist() if _may_be_pending(pattern) else ():
            self._cut.stop_if_late()
            names = (self.vocabulary.names[number] for number in found.rows[place])
            kept = fill(~breach(pattern), dict(zip(pattern.holes, names, strict=True)))
            pending[place] = cut.broken[place] - np.count_nonzero(~self.lenient.verdicts(kept))
        activated, broken = found.activated + cut.activated, found.broken + cut.broken
        return Instances(pattern, found.rows, activated - pending, broken - pending, pending)


@cache
def _may_be_pending(pattern: Pattern) -> bool:
    """What must always hold, and waits for nothing, is broken for good."""
    normal = nnf(pattern.formula)
    waits = (
        node.op in TEMPORAL and not OPERATORS[node.op].at_edge for node in normal.subformulas()
    )
    return normal.op is not Op.ALWAYS or bool(normal.bound) or any(waits)
