"""Finds the cuts of signals that tell the labels apart, by growing a decision tree.

A split asks whether a signal is above its cut at the first step, at any step, or at some event:
`F(request & G[<=2s] !reply)`. Each node screens all of these on a sample of its traces, and cuts
the best few exactly. Only what beats chance is kept, so a log whose times and columns say nothing
gives the search nothing more to try. The tree is there to find cuts that matter only together.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from tracelore.learning.examples import Flags, Indices
from tracelore.learning.terms.signals import Duration, Signal
from tracelore.logic.cuts import Floats, log_likelihood
from tracelore.logic.normal_form import negation
from tracelore.logic.simplify import simplified
from tracelore.model.log import Log
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, prop

Terms = dict[Formula, Signal]
"""Each holds where its signal is above some cut."""

# A node's sample has about this many numbers, which take 20 ms to screen.
_SCREENED_NUMBERS = 400_000
_MOST_NODES = 12
_MOST_DEPTH = 4
_CUT_EXACTLY = 6
# A comparison is a new proposition, and the search slows with a power of their number.
_MOST_TERMS = 12
# Beyond one bit for each doubling of the questions asked. Chance then passes one node in 20.
_SPARE_BITS = 4
# A cut far worse than the node's best is likely its shadow, as time is of a trace's length.
_LEAST_SHARE_OF_BEST = 0.5
# However few the traces, a gap this wide between the labels is no accident.
_WIDE_GAP = 1 / 3


class Question(NamedTuple):
    """The signal's highest value in a trace, among the steps where `scope` holds."""

    signal: Signal
    scope: Formula | None
    """None is the first step."""


class Split(NamedTuple):
    question: Question
    low: float
    high: float
    bits: float
    """What it tells of the labels."""

    @property
    def term(self) -> Formula:
        return self.question.signal.above(self.low, self.high)

    @property
    def rule(self) -> Formula:
        scope = self.question.scope
        return self.term if scope is None else simplified(Formula(Op.EVENTUALLY, scope & self.term))


@dataclass
class Findings:
    terms: Terms = field(default_factory=dict)
    rules: list[Formula] = field(default_factory=list)
    """The splits that beat chance, as formulas."""
    trees: list[Formula] = field(default_factory=list)
    """The tree down to each depth, as a formula."""

    @property
    def hints(self) -> list[Formula]:
        return self.rules + self.trees


class Splitter:
    def __init__(
        self,
        log: Log,
        owners: Indices,
        positive: Flags,
        signals: Sequence[Signal],
        events: Sequence[str],
    ) -> None:
        """`owners` ascends. It numbers the labelled trace of which each of the log's is a slice."""
        self._log, self._owners, self._positive, self._signals = log, owners, positive, signals
        self._scopes = [None, TRUE, *map(prop, events)]
        self._answers: dict[Question, Floats] = {}
        self._scoped: dict[Formula | None, tuple[Indices, Indices, Indices]] = {}
        self._chance_bits = math.log2(len(signals) * len(self._scopes) + 1) + _SPARE_BITS

    def grow(self, *, desperate: bool) -> Findings:
        """If `desperate`, the events cannot separate the traces, so any cut that can is taken."""
        findings, tree = Findings(), dict[int, Formula]()
        nodes = {1: np.arange(len(self._positive))}
        waiting = [1]
        for _ in range(_MOST_NODES):
            if not (waiting := [n for n in waiting if self._entropy(nodes[n])]):
                break
            waiting.remove(node := max(waiting, key=lambda n: self._entropy(nodes[n])))
            splits = self.best_splits(traces := nodes[node])
            kept = [s for s in splits if self._beats_chance(s, traces, node == 1, desperate)]
            for split in kept:
                is_term = split.question.signal.is_term
                if split.bits >= _LEAST_SHARE_OF_BEST * kept[0].bits and (
                    not is_term or len(findings.terms) < _MOST_TERMS or split.term in findings.terms
                ):
                    findings.terms |= {split.term: split.question.signal} if is_term else {}
                    findings.rules.append(split.rule)
            if kept and kept[0].rule in findings.rules:
                tree[node], above = kept[0].rule, self._answer(kept[0].question) > kept[0].low
                nodes |= {2 * node: traces[~above[traces]], 2 * node + 1: traces[above[traces]]}
                waiting += [2 * node, 2 * node + 1] if node.bit_length() < _MOST_DEPTH else []

        def written(node: int, depth: int) -> Formula:
            if not depth or node not in tree:
                return TRUE if self._positive[nodes[node]].mean() > self._positive.mean() else FALSE
            yes, no = written(2 * node + 1, depth - 1), written(2 * node, depth - 1)
            if TRUE in (yes, no):
                return (tree[node] if yes is TRUE else negation(tree[node])) | (yes & no)
            return (tree[node] & yes) | (negation(tree[node]) & no)

        depths = range(1, max(tree, default=0).bit_length() + 1)
        findings.trees = [simplified(written(1, depth)) for depth in depths]
        return findings

    def best_splits(self, traces: Indices) -> list[Split]:
        """Best first. No two have one signal or part the traces alike."""
        positive = self._positive[traces]
        splits: dict[bytes, Split] = {}
        for question in self._screened(traces) if self._signals else ():
            answers = self._answer(question)[traces]
            bits, low, high = (part[0] for part in _best_cuts(answers[None], positive, positive))
            if bits > 0:
                above = answers > low
                parting = (above ^ above[0]).tobytes()
                splits.setdefault(parting, Split(question, float(low), float(high), float(bits)))
        return sorted(splits.values(), key=lambda split: -round(split.bits, 6))

    def _beats_chance(self, split: Split, traces: Indices, is_root: bool, desperate: bool) -> bool:
        answers, signal = self._answer(split.question)[traces], split.question.signal
        known = np.isfinite(answers)
        above, positive = answers[known] > split.low, self._positive[traces][known]
        # A cut must say more than that the number exists, which events can say.
        bits = _gain(positive[above].sum(), above.sum(), positive.sum(), len(positive))
        if min(float(bits), split.bits) >= self._chance_bits:
            return True
        is_wide = split.high - split.low >= _WIDE_GAP * np.ptp(answers[known])
        is_perfect = is_root and bits > 0 and split.bits > self._entropy(traces) - 1e-6
        return bool(is_perfect and (desperate or (is_wide and isinstance(signal, Duration))))

    def _screened(self, traces: Indices) -> Iterator[Question]:
        sample = self._sample(traces)
        slices = np.flatnonzero(np.isin(self._owners, sample))
        log, owners = self._log.select(slices), np.searchsorted(sample, self._owners[slices])
        matrix = np.array([signal.values(log) for signal in self._signals])
        positive = self._positive[sample]
        bits = np.zeros((len(self._scopes), len(matrix)))
        for number, scope in enumerate(self._scopes):
            steps, starts, having = _in_scope(log, owners, scope)
            if len(having) > 1:
                answers = np.maximum.reduceat(matrix[:, steps], starts, axis=1)
                bits[number] = _best_cuts(answers, positive[having], positive)[0]
        bits = bits.round(6)
        for signal in np.argsort(-bits.max(axis=0), kind="stable")[:_CUT_EXACTLY].tolist():
            yield Question(self._signals[signal], self._scopes[int(bits[:, signal].argmax())])

    def _sample(self, traces: Indices) -> Indices:
        """As many of one label as of the other, where there are enough."""
        steps_each = len(self._log.steps) / len(self._positive)
        most = max(20, int(_SCREENED_NUMBERS / len(self._signals) / steps_each))
        shuffled = np.random.default_rng(0).permutation(traces)
        positive = self._positive[shuffled]
        rank = np.where(positive, np.cumsum(positive), np.cumsum(~positive))
        return np.sort(shuffled[np.argsort(rank, kind="stable")[:most]])

    def _answer(self, question: Question) -> Floats:
        if question not in self._answers:
            if (scope := question.scope) not in self._scoped:
                self._scoped[scope] = _in_scope(self._log, self._owners, scope)
            steps, starts, having = self._scoped[scope]
            answers = self._answers[question] = np.full(len(self._positive), -np.inf)
            if len(having):
                values = question.signal.values(self._log)
                answers[having] = np.maximum.reduceat(values[steps], starts)
        return self._answers[question]

    def _entropy(self, traces: Indices) -> float:
        return -float(log_likelihood(self._positive[traces].sum(), np.array(len(traces))))


def _in_scope(log: Log, owners: Indices, scope: Formula | None) -> tuple[Indices, Indices, Indices]:
    """The steps, where each labelled trace's begin among them, and those traces."""
    if scope is None:
        steps = log.offsets[:-1]
    else:
        steps = (
            np.arange(len(log.steps)) if scope is TRUE else np.flatnonzero(log.holds(scope.name))
        )
    owner = owners.repeat(log.lengths)[steps]
    starts = np.flatnonzero(np.diff(owner, prepend=-1))
    return steps, starts, owner[starts]


def _best_cuts(answers: Floats, positive: Flags, of_all: Flags) -> tuple[Floats, Floats, Floats]:
    """For each row, its best cut's bits and gap. Traces that have no column are below every cut."""
    order = np.argsort(-answers, axis=1)
    falling = np.take_along_axis(answers, order, axis=1)
    high, low = falling[:, :-1], falling[:, 1:]
    row, column = np.nonzero((low < high) & (low > -np.inf) & (high < np.inf))
    above = np.cumsum(positive[order], axis=1)[row, column]
    bits = np.zeros(low.shape)
    bits[row, column] = _gain(above, column + 1, of_all.sum(), len(of_all))
    best = np.arange(len(bits)), bits.argmax(axis=1)
    return bits[best], low[best], high[best]


def _gain(positives: Any, traces: Any, all_positives: Any, total: int) -> Floats:
    """The bits that knowing one side of a cut saves in stating the labels."""
    rest = log_likelihood(all_positives - positives, total - traces)
    whole = log_likelihood(np.array(all_positives), np.array(total))
    return np.asarray(log_likelihood(positives, traces) + rest - whole)
