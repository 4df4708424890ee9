"""The log that chance would write: the same events as often, in traces as long, in no order."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.counting import Batch, Counts, Vocabulary
from tracelore.mining.counts.packing import Ints

# The random log is several times the real one, so that its own noise hardly lowers a score. Past
# the ample size it is only as large, and past the limits it would take longer than the search.
OVERSAMPLING = 8
LEAST_STEPS, AMPLE_STEPS, MOST_STEPS = 2**13, 2**18, 2**20
MOST_DRAWS = 2**24
LENGTH_QUANTILES = 32
_GRADES_PER_DOUBLING = 16
"""Figures are rounded by up to 2%, which is less than the sample's noise."""


@dataclass(frozen=True)
class ChanceModel:
    """Its figures are rounded, so that a small change to the log seldom changes the model."""

    rates: tuple[tuple[str, float], ...]
    """The share of steps at which each proposition holds."""
    lengths: tuple[int, ...]
    steps: int
    one_event: bool
    gaps: bool
    """Whether some steps have no event."""

    @classmethod
    def of(cls, corpus: Corpus) -> ChanceModel:
        total, frequencies = corpus.counts.steps, corpus.frequencies
        middles = (np.arange(LENGTH_QUANTILES) + 0.5) / LENGTH_QUANTILES
        lengths = np.sort(corpus.log.lengths)[(middles * len(corpus.log)).astype(np.intp)]
        wanted = max(total, min(OVERSAMPLING * total, AMPLE_STEPS))
        most = MOST_STEPS if corpus.one_event else min(MOST_STEPS, MOST_DRAWS // len(frequencies))
        steps = max(LEAST_STEPS, min(most, 1 << round(math.log2(wanted))))
        return cls(
            rates=tuple(
                (name, _rounded(frequencies[name] / total)) for name in sorted(frequencies)
            ),
            lengths=tuple(min(steps // 8, round(_rounded(length))) for length in lengths.tolist()),
            steps=steps,
            one_event=corpus.one_event,
            gaps=sum(frequencies.values()) < total,
        )

    def sample(self, vocabulary: Vocabulary) -> Counts:
        random = np.random.default_rng(0)
        ids = vocabulary.ids([name for name, _ in self.rates]).astype(np.int64)
        rates = np.array([rate for _, rate in self.rates])

        def one_event(steps: Ints) -> tuple[Ints, Ints]:
            scale = 1 if self.gaps else rates.sum()
            drawn = np.searchsorted(np.cumsum(rates), random.random(len(steps)) * scale)
            where = np.flatnonzero(drawn < len(ids))
            return where, ids[drawn[where]]

        def independent(steps: Ints) -> tuple[Ints, Ints]:
            where, drawn = np.nonzero(random.random((len(steps), len(ids)), np.float32) < rates)
            return where, ids[drawn]

        lengths = np.tile(self.lengths, max(1, self.steps // sum(self.lengths)))
        counts = Counts(vocabulary)
        draw = one_event if self.one_event else independent
        counts.include(Batch(lengths, np.ones_like(lengths), draw))
        return counts


def _rounded(value: float) -> float:
    return float(2 ** (round(math.log2(value) * _GRADES_PER_DOUBLING) / _GRADES_PER_DOUBLING))
