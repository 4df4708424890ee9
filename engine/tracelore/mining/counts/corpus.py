"""The traces that are mined, with identical ones counted once."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from tracelore.mining.counts.counting import Batch, Counts, Vocabulary
from tracelore.mining.counts.packing import Ints
from tracelore.model.log import Log, offsets_of, ranges

MAX_BATCHES = 12
"""Each change adds a batch, and each batch a pass to every count. Past this they are merged."""
Variant = bytes
"""As `Log.contents` gives it."""
_STEP = np.dtype(np.int32)


@dataclass(frozen=True, eq=False)
class _Letters:
    """The propositions of state `i` are `members[offsets[i]:offsets[i + 1]]`."""

    members: Ints
    offsets: Ints

    @classmethod
    def of(cls, letters: Sequence[tuple[int, ...]]) -> _Letters:
        members = np.fromiter(chain.from_iterable(letters), np.int64)
        return cls(members, offsets_of([len(letter) for letter in letters]))

    def occurrences(self, word: NDArray[np.int32], steps: Ints) -> tuple[Ints, Ints]:
        letters = word[steps]
        starts = self.offsets[letters]
        sizes = self.offsets[letters + 1] - starts
        if (sizes == 1).all():
            return np.arange(len(steps)), self.members[starts]
        return np.repeat(np.arange(len(steps)), sizes), self.members[ranges(starts, sizes)]


class Corpus:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self.vocabulary = vocabulary
        self.counts = Counts(vocabulary)
        self.one_event = True
        """Whether no step has two propositions."""
        self.frequencies: dict[str, int] = {}
        """At how many steps each proposition that occurs holds."""
        self.log = Log.of([])
        """The traces that are mined, in the order given."""
        self.traces = np.zeros(0, np.intp)
        """Their indices in the log that they are from."""
        self._letters: dict[tuple[int, ...], int] = {}
        self._variants: Counter[Variant] = Counter()

    def update(self, log: Log, traces: NDArray[np.intp]) -> None:
        """Make these the traces, and count only what differs from before."""
        ids = self.vocabulary.ids(log.propositions).tolist()
        renamed = (tuple(sorted(ids[p] for p in letter)) for letter in log.letters)
        codes = [self._letters.setdefault(letter, len(self._letters)) for letter in renamed]
        self.log = log if len(traces) == len(log) else log.select(traces)
        self.traces = traces
        self._note_frequencies(self.log)
        self._change_to(Counter(self.log.contents(codes)))
        self.counts.log = self.log

    def occurrences(self) -> tuple[Ints, Ints]:
        """For each proposition at each step, the step and its id."""
        log = self.log
        steps, own = _Letters.of(log.letters).occurrences(log.steps, np.arange(len(log.steps)))
        return steps, self.vocabulary.ids(log.propositions).astype(np.int64)[own]

    def _note_frequencies(self, log: Log) -> None:
        uses = np.bincount(log.steps, minlength=len(log.letters))
        letters = _Letters.of(log.letters)
        sizes = np.diff(letters.offsets)
        totals = np.bincount(letters.members, np.repeat(uses, sizes), len(log.propositions))
        named = zip(log.propositions, totals.tolist(), strict=True)
        self.frequencies = {name: int(total) for name, total in named if total}
        self.one_event = not (sizes[uses > 0] > 1).any()

    def _change_to(self, variants: Counter[Variant]) -> None:
        before, self._variants = self._variants, variants
        added, removed = (variants - before, before - variants) if before else (variants, before)
        if 2 * (len(added) + len(removed)) > len(variants):
            self.counts = Counts(self.vocabulary)
            added, removed = variants, Counter()
        for changed, sign in ((added, 1), (removed, -1)):
            if changed:
                self.counts.include(self._batch(changed, sign))
        if len(self.counts.batches) > MAX_BATCHES:
            self.counts.batches = [self._batch(variants, 1)]

    def _batch(self, variants: Mapping[Variant, int], sign: int) -> Batch:
        word = np.frombuffer(b"".join(variants), _STEP)
        return Batch(
            lengths=np.fromiter(map(len, variants), np.int64) // _STEP.itemsize,
            weights=np.fromiter(variants.values(), np.int64) * sign,
            occurrences=partial(_Letters.of(list(self._letters)).occurrences, word),
        )
