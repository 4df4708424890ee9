"""Responses within k cycles, and levels that last k cycles: the work of counters out of sight."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from math import log
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.normal_form import negation
from tracelore.mining.signals.buses import SAMPLED_CYCLES
from tracelore.mining.signals.drafts import Draft, Kind
from tracelore.mining.signals.explaining import FEWEST_TRIGGERS, Explainer
from tracelore.mining.signals.recording import Signal, falls, rises, tested
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import LAST, Formula, Op, prop

LONGEST = 1_000
LEAST_SHARE_AT_EDGE = 0.15
"""A limit that the design keeps is met often. Delays that merely thin out have no limit."""
LEAST_EVIDENCE = 20.0
"""In nats. There are thousands of pairs to choose from, and periodic signals flatter them."""
FALLING_EDGE_WEIGHT = 0.7


class _Limit(NamedTuple):
    evidence: float
    trigger: Formula
    guarantee: Formula


class Latencies:
    def __init__(self, explainer: Explainer, signals: Sequence[Signal]) -> None:
        self._recording = recording = explainer.recording
        # A reset or a run's end cuts a wait short.
        self._cuts = np.flatnonzero(recording.steps(LAST | negation(explainer.running)))
        edges = [e for s in signals if s.width == 1 for e in (rises(prop(s.name)), falls(s.name))]
        self._triggers = {
            edge: np.flatnonzero(recording.steps(tested(edge, explainer.reset)))[:SAMPLED_CYCLES]
            for edge in edges
        }
        self._running = np.flatnonzero(recording.steps(explainer.running))[:SAMPLED_CYCLES]

    def of(self, signal: Signal) -> Iterator[Draft]:
        """For each of its levels, the most telling longest wait and shortest wait."""
        for level in (prop(signal.name), ~prop(signal.name)):
            holding = np.flatnonzero(self._recording.steps(level))
            usual = self._waits(self._running, holding)[0]
            limits = [
                self._limits(trigger, level, *self._waits(cycles, holding), usual)
                for trigger, cycles in self._triggers.items()
                if len(cycles) >= FEWEST_TRIGGERS
            ]
            for rivals in zip(*limits, strict=True):
                best = max(filter(None, rivals), key=_merit, default=None)
                if best and best.evidence >= LEAST_EVIDENCE:
                    yield Draft(best.trigger, best.guarantee, (signal.name,), Kind.LATENCY)

    def _waits(
        self, cycles: NDArray[np.intp], holding: NDArray[np.intp]
    ) -> tuple[NDArray[np.intp], int]:
        """The waits that ended, and the longest that was cut short."""
        ends = np.append(holding, self._recording.cycles)[np.searchsorted(holding, cycles)]
        cuts = self._cuts[np.searchsorted(self._cuts, cycles)]
        return (ends - cycles)[ends < cuts], int((cuts - cycles)[ends >= cuts].max(initial=0))

    def _limits(
        self,
        trigger: Formula,
        level: Formula,
        waits: NDArray[np.intp],
        unanswered: int,
        usual: NDArray[np.intp],
    ) -> tuple[_Limit | None, _Limit | None]:
        if len(waits) < FEWEST_TRIGGERS:
            return None, None
        least, most = int(waits.min()), int(waits.max())
        often = max(FEWEST_TRIGGERS, LEAST_SHARE_AT_EDGE * len(waits))
        longest = shortest = None
        if 1 < most <= LONGEST and unanswered <= most and (waits == most).sum() >= often:
            within = Formula(Op.EVENTUALLY, level | LAST, bound=Bound(0, most))
            longest = _Limit(
                _surprise(len(waits), usual <= most) + (waits == most).sum(), trigger, within
            )
        if 1 < least <= LONGEST and (waits == least).sum() >= often:
            meanwhile = Formula(Op.ALWAYS, negation(level), bound=Bound(0, least - 1))
            shortest = _Limit(
                _surprise(len(waits), usual >= least) + (waits == least).sum(), trigger, meanwhile
            )
        return longest, shortest


def _merit(limit: _Limit) -> float:
    """A pulse's end foretells as much as its start, and people count from the start."""
    return limit.evidence * (1 if limit.trigger.children[0].op is Op.PROP else FALLING_EDGE_WEIGHT)


def _surprise(triggers: int, elsewhere: NDArray[np.bool_]) -> float:
    """Minus the log of the chance that so many arbitrary cycles would all keep the limit."""
    return -triggers * log((elsewhere.sum() + 1) / (len(elsewhere) + 1))
