"""Chooses a formula's size by how the formulas of each size do on traces that were held out."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

import numpy as np

from tracelore.deadline import Deadline
from tracelore.learning.classification.labels import Codes, Membership
from tracelore.learning.classification.one_against_rest import OneAgainstRest
from tracelore.learning.classification.result import SizeRow
from tracelore.learning.classification.rules import verdicts_of
from tracelore.learning.examples import Flags
from tracelore.learning.frontier import SHORT_SIZE, Frontier
from tracelore.learning.options import SearchOptions
from tracelore.model.log import Log

# A smaller size is taken unless a larger is better by this many standard errors of the difference.
_DOUBT = 0.75
# One that is too large to read at a glance, such as a high count, must be better beyond doubt.
_DOUBT_OF_LONG = 3.0


class Fold:
    """Some traces that are held out, and a search on all the others."""

    def __init__(
        self, log: Log, membership: Membership, traces: Codes, options: SearchOptions
    ) -> None:
        self.log, self.membership, self.traces = log, membership, traces
        # A start from formulas that have seen the fold would flatter the score.
        self.search = OneAgainstRest(options)

    @property
    def finished(self) -> bool:
        return bool(self.search.searches) and self.search.finished

    @property
    def is_ready(self) -> bool:
        """Whether it has all the formulas that it will have, if not yet the best."""
        searches = self.search.searches.values()
        return self.finished or (bool(searches) and all(s.has_formula for s in searches))

    def improve(self, deadline: Deadline, inexact: Collection[str]) -> None:
        if not self.search.searches:
            self.search.update(self.log, self.membership.without(self.traces), inexact)
        for _ in self.search.improve(deadline):
            pass

    def held_out(self, name: str, sizes: Sequence[int]) -> _HeldOut:
        members = self.membership.codes[self.traces] == self.membership.names.index(name)
        formulas = [self.search.searches[name].formula_within(size) for size in sizes]
        return _HeldOut(members, verdicts_of(formulas, self.log, self.traces) == members)


class Sizing:
    def __init__(self, frontiers: Mapping[str, Frontier], folds: Sequence[Fold]) -> None:
        self._frontiers = frontiers
        self._sizes = {name: [row.formula.size for row in f.rows] for name, f in frontiers.items()}
        self._tried = {
            name: {fold: fold.held_out(name, sizes) for fold in folds}
            for name, sizes in self._sizes.items()
            if len(folds) > 1
        }

    def choices(self, without: Fold | None = None) -> dict[str, int]:
        return {name: self._pooled(name, without).choice(self._sizes[name]) for name in self._tried}

    def rows(self, name: str) -> tuple[SizeRow, ...]:
        if (frontier := self._frontiers.get(name)) is None:
            return ()
        held = self._pooled(name).accuracies() if name in self._tried else repeat(None)
        pairs = zip(frontier.rows, held, strict=False)
        chosen = frontier.best_within(self.choices().get(name))
        rows = (SizeRow(r.formula, frontier.accuracy(r), score, r is chosen) for r, score in pairs)
        return tuple(row for row in rows if row.training > 0.5)

    def _pooled(self, name: str, without: Fold | None = None) -> _HeldOut:
        folds = [held for fold, held in self._tried[name].items() if fold is not without]
        return _HeldOut(*(np.concatenate(parts, axis=-1) for parts in zip(*folds, strict=True)))


class _HeldOut(NamedTuple):
    """For the traces of some folds."""

    members: Flags
    right: Flags
    """A row for each of some sizes: whether the fold's best formula within it was right."""

    def accuracies(self) -> list[float]:
        """Balanced, for each size."""
        return list(np.mean([side.mean(axis=1) for side in self._sides], axis=0).tolist())

    def choice(self, sizes: Sequence[int]) -> int:
        accuracies = self.accuracies()
        short = range(max(1, sum(size <= SHORT_SIZE for size in sizes)))
        best = max(short, key=accuracies.__getitem__)
        chosen = next(n for n in short if self._advantage(best, n) <= _DOUBT)
        top = int(np.argmax(accuracies))
        return sizes[
            top if top not in short and self._advantage(top, best) > _DOUBT_OF_LONG else chosen
        ]

    @property
    def _sides(self) -> list[Flags]:
        return [self.right[:, side] for side in (self.members, ~self.members) if side.any()]

    def _advantage(self, better: int, worse: int) -> float:
        """In standard errors of the difference, since both were tried on the same traces."""
        gains = [side[better].astype(float) - side[worse] for side in self._sides]
        error = math.sqrt(sum(gain.var() / len(gain) for gain in gains))
        return float(sum(gain.mean() for gain in gains)) / max(error, 1e-9)
