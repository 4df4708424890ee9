"""A few rules that one group of traces follows and the others break.

Precision and recall are measured on traces that the choice of rules has not seen.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from tracelore.deadline import Deadline, Progress
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counterexamples import with_counterexamples
from tracelore.mining.counts.counting import Workers
from tracelore.mining.covering import Cover, Groups, Pick, detection
from tracelore.mining.instances import Instances
from tracelore.mining.open_patterns import OpenPattern, is_open
from tracelore.mining.options import MineOptions
from tracelore.mining.population import Population
from tracelore.mining.result import SeparatingRule, Separation
from tracelore.model.log import Label, Log
from tracelore.model.slicing import Slices

MAX_RULES = 8
"""A screenful."""
MAX_CLASSES = 20
"""Each is mined twice. More are rather identifiers than classes."""
LEAST_TO_HOLD_OUT = 5
"""On each side. A rate measured on fewer says nothing."""


def groups_of(log: Log) -> list[Groups]:
    """Positive against negative traces, or else each class against the others."""
    if len(negative := log.labelled(Label.NEGATIVE)):
        return [Groups(None, log.labelled(Label.POSITIVE, Label.CLASS_MEMBER), negative)]
    members: dict[str, list[int]] = defaultdict(list)
    if any(log.classes):
        for trace in log.labelled(Label.POSITIVE, Label.CLASS_MEMBER).tolist():
            if name := log.classes[trace]:
                members[name].append(trace)
    if not 1 < len(members) <= MAX_CLASSES:
        return []
    everyone = np.array([trace for traces in members.values() for trace in traces], np.intp)
    return [
        Groups(name, np.array(traces, np.intp), np.setdiff1d(everyone, traces))
        for name, traces in sorted(members.items())
    ]


class Separator:
    def __init__(
        self,
        slices: Slices,
        events: Collection[str],
        patterns: Sequence[Pattern],
        options: MineOptions,
        deadline: Deadline,
        workers: Workers,
    ) -> None:
        self._slices, self._log, self._events = slices, slices.log, events
        self._patterns, self._options = patterns, options
        self._deadline, self._workers = deadline, workers

    def separate(self, groups: Groups, progress: Progress) -> Separation:
        held_out = None
        if split := self._split(groups):
            progress("separating, with traces held out", 0, None)
            held_out = detection(self._choose(split[0])[1], split[1])
        progress("separating", 0, None)
        population, picks = self._choose(groups)
        rules = [
            replace(
                population.rules(p.instance)[0], class_name=groups.class_name, per=self._slices.per
            )
            for p in picks
        ]
        rules = with_counterexamples(rules, population, self._slices)
        at_large, separating = groups.outsiders, []
        for rule, pick in zip(rules, picks, strict=True):
            caught = at_large[pick.broken_by[at_large]]
            example = int(caught[self._log.lengths[caught].argmin()])
            in_all = int(pick.broken_by[groups.outsiders].sum())
            separating.append(SeparatingRule(rule, in_all, len(caught), example))
            at_large = at_large[~pick.broken_by[at_large]]
        return Separation(groups.class_name, tuple(separating), detection(picks, groups), held_out)

    def _split(self, groups: Groups) -> tuple[Groups, Groups] | None:
        random = np.random.default_rng(self._options.seed)
        (held_in, kept_in), (held_out, kept_out) = halves = [
            np.split(random.permutation(traces), [round(len(traces) * self._options.holdout)])
            for traces in (groups.insiders, groups.outsiders)
        ]
        if min(len(part) for half in halves for part in half) < LEAST_TO_HOLD_OUT:
            return None
        return (
            replace(groups, insiders=kept_in, outsiders=kept_out),
            replace(groups, insiders=held_in, outsiders=held_out),
        )

    def _choose(self, groups: Groups) -> tuple[Population, list[Pick]]:
        population = Population(self._options)
        population.update(self._log, groups.insiders, self._deadline, self._workers, self._events)
        candidates = [found for found in self._candidates(population) if len(found)]
        cover = Cover(self._log, groups, population.corpus, self._options.top or MAX_RULES)
        return population, cover.choose(candidates)

    def _candidates(self, population: Population) -> Iterator[Instances]:
        for pattern in self._patterns:
            loose = (
                OpenPattern(pattern, population).instances()
                if is_open(pattern)
                else [population.instances(pattern)]
            )
            for found in loose:
                yield from population.tightened(found)
