"""Chooses a few instances so that outsiders break some and insiders none: a weighted set cover."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.measures import traces_where
from tracelore.mining.evidence import Floats
from tracelore.mining.instances import Instances
from tracelore.mining.result import Detection
from tracelore.model.log import Log

Traces = NDArray[np.intp]

STRICT_PRICE, EVEN_PRICE = 30.0, 1.0
"""What a share of false alarms costs, in shares of outsiders caught. Outsiders are often far
rarer in life than in a labelled sample, so strict rules stand unless even ones do much better."""
WORTH_LENIENCY = 0.05
"""Much better is this much more recall, net of false alarms."""
UNSEEN_ALARMS = 0.5
"""A rule that no insider has broken yet will still be broken by some, so each rule has a cost."""
MOST_COST = 0.005
"""Or a small sample would price every rule out."""
PRICE_OF_SIZE = 0.005
"""Only enough to break ties in favour of the shorter rule."""


@dataclass(frozen=True, eq=False)
class Groups:
    class_name: str | None
    insiders: Traces
    outsiders: Traces


class Pick(NamedTuple):
    instance: Instances
    broken_by: NDArray[np.bool_]
    """For each trace of the log."""


def detection(picks: Sequence[Pick], groups: Groups) -> Detection:
    caught, alarms = (
        int(np.any([pick.broken_by[traces] for pick in picks], axis=0).sum())
        for traces in (groups.outsiders, groups.insiders)
    )
    return Detection(caught, len(groups.outsiders) - caught, alarms, len(groups.insiders) - alarms)


class Cover:
    def __init__(self, log: Log, groups: Groups, insiders: Corpus, most_rules: int) -> None:
        self._log, self._groups, self._most_rules = log, groups, most_rules
        self._insiders = insiders
        self._evaluator = Evaluator(log)
        self._at_large, self._accepted = (Corpus(insiders.vocabulary) for _ in range(2))

    def choose(self, candidates: Sequence[Instances]) -> list[Pick]:
        strict = self._best_at(STRICT_PRICE, candidates)
        to_beat = self._worth(strict, EVEN_PRICE) + WORTH_LENIENCY
        lenient = self._best_at(EVEN_PRICE, candidates) if to_beat < 1 else []
        return lenient if self._worth(lenient, EVEN_PRICE) > to_beat else strict

    def _best_at(self, price: float, candidates: Sequence[Instances]) -> list[Pick]:
        """Greed for value for money keeps false alarms down, and greed for gain the rules few."""
        covers = (self._greedy(candidates, price, by_ratio) for by_ratio in (True, False))
        pruned = [self._pruned(picks, price) for picks in covers]
        return max(pruned, key=lambda picks: self._worth(picks, price))

    def _greedy(self, candidates: Sequence[Instances], price: float, by_ratio: bool) -> list[Pick]:
        picks: list[Pick] = []
        outsiders, insiders = self._groups.outsiders, self._groups.insiders
        at_large, accepted = outsiders, insiders
        while len(at_large) and len(picks) < self._most_rules:
            self._follow(self._at_large, at_large)
            self._follow(self._accepted, accepted)
            useful: list[tuple[Instances, Floats]] = []
            for found in candidates:
                caught = _breakers(found, self._at_large) / len(outsiders)
                may_pay = caught > self._cost(price)
                found, caught = found.take(may_pay), caught[may_pay]
                cost = price * _breakers(found, self._accepted) / len(insiders) + self._cost(price)
                merit = caught / cost if by_ratio else caught - cost
                merit /= 1 + PRICE_OF_SIZE * found.pattern.formula.size
                if len(found):
                    useful.append((found, np.where(caught > cost, merit, 0)))
            best = max(useful, key=lambda each: each[1].max(), default=None)
            if best is None or not best[1].any():
                break
            picks.append(pick := self._pick(*best))
            candidates = [found for found, _ in useful]
            at_large, accepted = (some[~pick.broken_by[some]] for some in (at_large, accepted))
        return picks

    def _follow(self, corpus: Corpus, traces: Traces) -> None:
        corpus.update(self._log, traces)
        corpus.counts.deadline = self._insiders.counts.deadline
        corpus.counts.workers = self._insiders.counts.workers

    def _pick(self, found: Instances, merit: Floats) -> Pick:
        """Of the best, the one that most traces bear out."""
        instance = found.take(np.lexsort((-found.activated, -merit))[:1])
        names = [self._insiders.vocabulary.names[number] for number in instance.rows[0]]
        return Pick(instance, ~self._evaluator.verdicts(found.pattern.instance(*names)))

    def _pruned(self, picks: list[Pick], price: float) -> list[Pick]:
        """Later picks can leave an earlier one not worth its cost."""
        for pick in picks[::-1]:
            others = [other for other in picks if other is not pick]
            if self._worth(others, price) >= self._worth(picks, price):
                picks = others
        return picks

    def _worth(self, picks: Sequence[Pick], price: float) -> float:
        found = detection(picks, self._groups)
        alarms = found.false_alarms / len(self._groups.insiders)
        return found.recall - price * alarms - self._cost(price) * len(picks)

    def _cost(self, price: float) -> float:
        return min(MOST_COST, price * UNSEEN_ALARMS / len(self._groups.insiders))


def _breakers(found: Instances, corpus: Corpus) -> Floats:
    breaks = traces_where(~found.pattern.formula)
    return corpus.counts.of(breaks, found.pattern.holes, found.rows).astype(np.float64)
