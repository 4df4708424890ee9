"""One set of traces that is mined: the instances that hold in it, and their scores."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline
from tracelore.logic.compliance import Tally
from tracelore.logic.patterns.catalogue import for_events
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.window import Edges
from tracelore.mining import evidence
from tracelore.mining.counts.chance import ChanceModel
from tracelore.mining.counts.corpus import Corpus
from tracelore.mining.counts.counting import Counts, Vocabulary, Workers
from tracelore.mining.domains import HoleLimits
from tracelore.mining.instances import Demands, Domains, Filter, Instances, find_instances
from tracelore.mining.options import MineOptions
from tracelore.mining.proofs.prover import Prover
from tracelore.mining.result import Rule
from tracelore.mining.screening import Bar, ByTimes, Screen
from tracelore.mining.timing.delays import Stopwatch
from tracelore.mining.timing.tightening import Tightener
from tracelore.mining.window import Uncut, taken
from tracelore.model.log import Log


class Population:
    def __init__(self, options: MineOptions) -> None:
        self.options = options
        self.corpus = Corpus(Vocabulary())
        self.limits = HoleLimits((), ())
        self.prover = Prover(one_event=True)
        self.demands = Demands(options.least_confidence, options.support, options.vacuous)
        self.identifiers: Collection[str] = ()
        """Attributes that get no thresholds."""
        self.edges: Edges | None = None
        """Of the mined traces, if any is cut."""
        self.uncut = self.corpus.counts
        self.screen = Screen(self.corpus, self.uncut, self.demands, np.zeros(0, np.int32))
        self.sparing = False
        """Whether patterns that nobody asked for may leave out the rarest events."""
        self._chance: tuple[ChanceModel, Counts] | None = None
        self._model_is_current = False
        self._stopwatch: Stopwatch | None = None

    def update(
        self,
        log: Log,
        traces: NDArray[np.intp],
        deadline: Deadline,
        workers: Workers,
        events: Collection[str] | None = None,
        edges: Edges | None = None,
    ) -> None:
        """Mine these traces from now on. Holes range over the `events`, or all of the log's."""
        self.limits = HoleLimits(self.options.hole, log.propositions, events)
        self.corpus.update(log, traces)
        self.prover = Prover(self.corpus.one_event)
        self.corpus.counts.deadline, self.corpus.counts.workers = deadline, workers
        self._model_is_current, self._stopwatch = False, None
        edges = edges and taken(edges, traces)
        self.edges = edges if edges and any(edge.cuts.any() for edge in edges.values()) else None
        self.uncut = Uncut(self.corpus, self.edges) if self.edges else self.corpus.counts
        every = self.corpus.vocabulary.ids(self.limits.everything_allowed)
        self.screen = Screen(self.corpus, self.uncut, self.demands, every)

    @property
    def stopwatch(self) -> Stopwatch:
        self._stopwatch = self._stopwatch or Stopwatch(self.corpus.log)
        return self._stopwatch

    def domains(self, pattern: Pattern) -> Domains:
        ids = self.corpus.vocabulary.ids
        return {hole: ids(self.limits.names(hole, pattern)) for hole in pattern.holes}

    def candidates(self, pattern: Pattern) -> int:
        return math.prod(map(len, self.domains(pattern).values()))

    def instances(
        self, pattern: Pattern, wanted: Filter | None = None, least: float | ByTimes = 0.0
    ) -> Instances:
        """With a `?t`, those that hold at some distance, which `tightened` then finds.

        Some may be left out that cannot reach the `least` score, or that it does not pick.
        """
        counted = pattern
        if pattern.formula.bound_holes():
            counted = Tightener(pattern, self.corpus.log).loosest(pattern)
        domains = self.domains(pattern)
        bar = least if callable(least) else self._bar(least)
        pairs = self.screen.pairs(pattern, domains, bar, self.sparing)
        found = find_instances(self.uncut, counted, domains, self.demands, wanted, pairs)
        if self.sparing and isinstance(bar, Bar):
            found = self.screen.strongest(found)
        return replace(self.settled(found), pattern=pattern)

    def settled(self, found: Instances) -> Instances:
        """Those that meet the demands, given their counts on the traces that no edge cuts."""
        if isinstance(self.uncut, Uncut):
            found = self.uncut.with_cut_traces(found)
        allowed = self.demands.allowed_breaches(found.activated, self.corpus.counts.traces)
        return found.take(found.broken <= allowed)

    def tightened(self, found: Instances) -> Iterator[Instances]:
        if not found.pattern.formula.bound_holes():
            return iter([found])
        tightener = Tightener(found.pattern, self.corpus.log)
        return map(self.settled, tightener.tightest(found, self.uncut, self.demands))

    def rules(self, found: Instances, least_score: float = 0.0) -> list[Rule]:
        if not len(found):
            return []
        counts = self.corpus.counts
        if least_score:
            found = found.take(evidence.at_best(found, counts) >= least_score)
        contrast = evidence.contrast(found, counts)
        scores = contrast.margin
        hopeful = scores >= least_score
        by_chance = evidence.against_chance(found.take(hopeful), counts, self._chance_counts())
        scores[hopeful] = np.minimum(scores[hopeful], by_chance)
        pending = np.zeros_like(found.broken) if found.pending is None else found.pending
        columns = (found.rows, scores, found.activated, found.broken, pending, *contrast)
        names = self.corpus.vocabulary.names
        return [
            Rule(
                pattern=for_events(found.pattern) if self.corpus.one_event else found.pattern,
                names=tuple(names[number] for number in row),
                cases=Tally(activated, activated - broken),
                events=Tally(triggered, met),
                pending=cut,
                support=(activated - broken) / counts.traces,
                score=round(score, 2),
                otherwise=met_elsewhere / elsewhere if elsewhere else None,
                one_event=self.corpus.one_event,
            )
            for row, score, activated, broken, cut, triggered, met, elsewhere, met_elsewhere in zip(
                *(column[scores >= least_score].tolist() for column in columns), strict=True
            )
        ]

    def _bar(self, score: float) -> Bar | None:
        return Bar(score, self._chance_counts().traces) if score else None

    def _chance_counts(self) -> Counts:
        if self._chance is None or not self._model_is_current:
            model, self._model_is_current = ChanceModel.of(self.corpus), True
            if self._chance is None or self._chance[0] != model:
                self._chance = model, model.sample(self.corpus.vocabulary)
        self._chance[1].deadline = self.corpus.counts.deadline
        return self._chance[1]
