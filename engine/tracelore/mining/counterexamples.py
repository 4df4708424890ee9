"""Finds a short trace that breaks each rule, and the step at which it does."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts import measures
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.measures import Measure, Rows, Unit, steps_where
from tracelore.mining.counts.packing import STATES_PER_WORD, Block, Ints, Words, with_bits
from tracelore.mining.instances import breach
from tracelore.mining.result import Counterexample, Rule
from tracelore.model.log import ranges


def with_counterexamples(rules: Sequence[Rule], corpus: Corpus) -> list[Rule]:
    rules = list(rules)
    wanting: dict[Pattern, list[int]] = defaultdict(list)
    for index, rule in enumerate(rules):
        if rule.cases.broken and not rule.counterexample:
            wanting[rule.pattern].append(index)
    for pattern, indices in wanting.items():
        measure = _failures(pattern)
        columns = [pattern.holes.index(hole) for hole in measure.formula.holes()]
        rows = np.array([corpus.vocabulary.ids(rules[index].names) for index in indices])
        for row, found in _search(corpus, measure, rows[:, columns]):
            rules[indices[row]] = replace(rules[indices[row]], counterexample=found)
    return rules


def _failures(pattern: Pattern) -> Measure:
    if obligation := pattern.obligation:
        return steps_where(obligation.trigger & ~obligation.guarantee, obligation.backwards)
    return replace(steps_where(breach(pattern)), unit=Unit.START)


def _search(corpus: Corpus, measure: Measure, rows: Rows) -> Iterator[tuple[int, Counterexample]]:
    ids = corpus.vocabulary.named_in(measure.formula)
    wanting = np.ones(len(rows), np.bool_)
    for block, in_log in corpus.examples(measure.backwards):
        open_rows = np.flatnonzero(wanting)
        if not len(open_rows) or corpus.counts.deadline.passed():
            return
        present = in_log >= 0
        states = with_bits(
            len(block.mask), ranges(block.positions[present], block.lengths[present])
        )
        lengths = block.lengths[block.trace_at(np.arange(len(states)) * STATES_PER_WORD)]
        for chosen, words in measures.evaluate(block, measure, ids, rows[open_rows]):
            failing = words & states
            shortest = np.where(failing, lengths, lengths.max() + 1).argmin(axis=1)
            for place in np.flatnonzero(failing.any(axis=1)).tolist():
                row = int(open_rows[chosen[place]])
                wanting[row] = False
                yield row, _read(block, in_log, measure, failing[place], int(shortest[place]))


def _read(block: Block, in_log: Ints, measure: Measure, words: Words, word: int) -> Counterexample:
    trace = int(block.trace_at(word * STATES_PER_WORD + int(words[word]).bit_length() - 1))
    if measure.unit is Unit.START:
        return Counterexample(int(in_log[trace]), None)
    positions = block.positions[trace] + np.arange(block.lengths[trace])
    failed = words[positions // STATES_PER_WORD].view(np.int64) >> positions % STATES_PER_WORD & 1
    in_time = failed if measure.backwards else failed[::-1]
    return Counterexample(int(in_log[trace]), int(in_time.argmax()) + 1)
