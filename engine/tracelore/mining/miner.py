"""Mines the rules that a log follows, and follows the log as it changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.logic.patterns.catalogue import resolve
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts.cluster import workers_at
from tracelore.mining.listing import Listing
from tracelore.mining.options import MineOptions
from tracelore.mining.population import Population
from tracelore.mining.result import MineResult
from tracelore.model.building import join
from tracelore.model.log import Log, Trace
from tracelore_grammar.source import InputError

DEFAULTS = MineOptions()


class Miner:
    """Keeps its counts, so that after a change only the traces that changed are counted."""

    def __init__(
        self, log: Log, options: MineOptions = DEFAULTS, own_patterns: Iterable[Pattern] = ()
    ) -> None:
        self.options = options
        own = list(own_patterns)
        asked = (pattern for text in options.pattern for pattern in resolve(text, own))
        self._patterns = list(dict.fromkeys(asked))
        self._parts = [log]
        self._population = Population(options)

    @property
    def log(self) -> Log:
        self._parts = [join(self._parts)]
        return self._parts[0]

    def update(self, log: Log) -> None:
        self._parts = [log]

    def add(self, traces: Log | Iterable[Trace]) -> None:
        self._parts.append(traces if isinstance(traces, Log) else Log.of(traces))

    def remove(self, traces: Log | Iterable[Trace]) -> None:
        """Remove, for each of these, one trace with its states and label, and any name it has."""
        log = self.log
        kept = np.ones(len(log), np.bool_)
        for trace in traces:
            index = next((index for index in _matches(log, trace) if kept[index]), None)
            if index is None:
                raise InputError.at(trace.place, f"there is no such trace to remove: {trace}")
            kept[index] = False
        self.update(log.select(np.flatnonzero(kept)))

    def mine(
        self, deadline: Deadline | None = None, progress: Progress = no_progress
    ) -> MineResult:
        """Once the deadline passes, the result has the rules found so far and is not `complete`."""
        deadline, log = deadline or Deadline(), self.log
        named = [name for pattern in self._patterns for name in pattern.constants]
        if log.attributes and not set(named).issubset(log.propositions):
            from tracelore.model.conditions import with_conditions

            log = with_conditions(log, named)
        with workers_at(self.options.scheduler, deadline) as workers:
            return Listing(
                log, self._population, self._patterns, deadline, progress, workers
            ).result()


def _matches(log: Log, trace: Trace) -> Iterator[int]:
    """The traces that equal it, the latest first."""
    indices = np.flatnonzero((log.lengths == len(trace)) & (log.labels == trace.label))
    letter_of = {state: letter for letter, state in enumerate(log.states)}
    word = np.array([letter_of.get(state, -1) for state in trace.states])
    same = (log.steps[log.offsets[indices, None] + np.arange(len(trace))] == word).all(axis=1)
    for index in indices[same][::-1].tolist():
        if trace.name in ("", log.names[index]) and trace.class_name == log.classes[index]:
            yield index
