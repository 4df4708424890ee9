"""The distinct labelled traces of a log, against which every answer is checked."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Label, Log, State
from tracelore_grammar.formula import Formula

Key = tuple[bool, bytes]
"""A trace's label and content."""
Indices = NDArray[np.intp]


class Examples:
    def __init__(self, log: Log, letters: dict[State, int]) -> None:
        """Examples that share `letters` give equal traces equal keys, whatever their logs."""
        self._traces = log.labelled(Label.POSITIVE, Label.NEGATIVE)
        log = log if len(self._traces) == len(log) else log.select(self._traces)
        first, self._example_of = log.variants(labels=True)
        self.counts = np.bincount(self._example_of)
        self.first_trace = self._traces[first]
        self.log = log if len(first) == len(log) else log.select(first)
        self.positive: NDArray[np.bool_] = self.log.labels == Label.POSITIVE
        contents = self.log.contents([letters.setdefault(s, len(letters)) for s in log.states])
        self.keys: list[Key] = list(zip(self.positive.tolist(), contents, strict=True))
        self.index = {key: number for number, key in enumerate(self.keys)}
        self._evaluator = Evaluator(self.log)

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def total(self) -> int:
        """The number of labelled traces, repeats included."""
        return len(self._traces)

    @property
    def lacks_a_label(self) -> bool:
        return bool(self.positive.all() or not self.positive.any())

    @property
    def check_work(self) -> float:
        """Roughly the nanoseconds that checking a small formula takes."""
        return 1e5 + 3 * len(self.log.steps)

    def wrong(self, formula: Formula) -> Indices:
        return np.flatnonzero(self._evaluator.verdicts(formula) != self.positive)

    def weight(self, examples: Indices) -> int:
        return int(self.counts[examples].sum())

    def traces(self, examples: Indices) -> tuple[int, ...]:
        """Their indices in the original log, repeats included."""
        return tuple(self._traces[np.isin(self._example_of, examples)].tolist())

    def outvoted(self) -> Indices:
        """The rarer side of each conflict: the fewest errors that any formula can make."""
        return np.array(
            [min(pair, key=self.counts.__getitem__) for pair in self.conflicts], np.intp
        )

    @cached_property
    def conflicts(self) -> list[tuple[int, int]]:
        """Pairs of a positive and a negative example with the same states."""
        return [
            (number, self.index[False, content])
            for number, (positive, content) in enumerate(self.keys)
            if positive and (False, content) in self.index
        ]
