"""Mines the rules that a log follows, and follows the log as it changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.logic.patterns.catalogue import resolve
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts.cluster import workers_at
from tracelore.mining.discovery import default_patterns
from tracelore.mining.domains import HoleLimits, absent_constants
from tracelore.mining.findings import Findings
from tracelore.mining.open_patterns import is_open
from tracelore.mining.options import MineOptions
from tracelore.mining.population import Population
from tracelore.mining.result import MineResult, Rule
from tracelore.mining.separation import groups_of
from tracelore.mining.subjects import subjects_of, unused_keys
from tracelore.model.building import join
from tracelore.model.log import Label, Log, Trace
from tracelore_grammar.source import InputError

DEFAULTS = MineOptions()
MOST_HIDDEN = 5000
"""Rules that are no better than chance are mined again to be shown, a millisecond each."""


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
        self._populations: dict[object, Population] = {}

    @property
    def log(self) -> Log:
        self._parts = [join(self._parts)]
        return self._parts[0]

    def update(self, log: Log) -> None:
        self._parts = [log]

    def add(self, traces: Log | Iterable[Trace]) -> None:
        self._parts.append(traces if isinstance(traces, Log) else Log.of(traces))

    def remove(self, traces: Log | Iterable[Trace]) -> None:
        """Remove, for each of these, one trace with its states and label, and any name or times."""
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
        mined = log.labelled(Label.POSITIVE, Label.CLASS_MEMBER)
        if not len(mined):
            raise InputError.because("there is no positive trace to mine; add or relabel some")
        if log.is_sampled or any(map(is_open, self._patterns)):
            from tracelore.mining.signals.mining import mine_signals, suits_signals

            if suits_signals(log, self.options, self._patterns):
                found = mine_signals(log, self.options, self._patterns, deadline, progress)
                # A table's rows may be no cycles at all, and then the patterns have their turn.
                if found.rules or log.wires or self._patterns:
                    return found
        limits = HoleLimits(self.options.hole, log.propositions)
        limits.check_holes(self._patterns or default_patterns(one_event=True))
        progress("indexing", 0, None)
        subjects = subjects_of(log, self.options, self._patterns, bool(groups_of(log)))
        with workers_at(self.options.scheduler, deadline) as workers:
            findings = Findings(self.options, deadline, progress, workers)
            findings.problems += absent_constants(self._patterns, log.propositions)
            findings.problems += unused_keys(log, self.options)
            for subject in subjects:
                topic = subject.slices.per, *subject.patterns[:1]
                findings.add(subject, self._populations.setdefault(topic, Population(self.options)))
            return findings.result(log, mined, self._patterns)


def hidden_rules(result: MineResult) -> list[tuple[Rule, str]]:
    """The instances that are not listed, each "implied" or no better than "chance", best first."""
    listed = {(rule.per, rule.formula) for rule in result.rules}
    implied = {(part.per, r.formula): r for part in result.parts for r in part.found}
    hidden = [
        (replace(r, per=key[0]), "implied") for key, r in implied.items() if key not in listed
    ]
    if 0 < result.by_chance <= MOST_HIDDEN and not result.passed_over:
        options = replace(
            result.options, all=True, top=None, thresholds=False, deadlines=False, scheduler=None
        )
        everything = Miner(result.log, options, result.patterns).mine().rules
        known = listed.union(implied)
        hidden += ((r, "chance") for r in everything if (r.per, r.formula) not in known)
    return hidden


def _matches(log: Log, trace: Trace) -> Iterator[int]:
    """The traces that equal it, the latest first."""
    indices = np.flatnonzero((log.lengths == len(trace)) & (log.labels == trace.label))
    gaps = trace.times and tuple(time - trace.times[0] for time in trace.times)
    letter_of = {state: letter for letter, state in enumerate(log.states)}
    word = np.array([letter_of.get(state, -1) for state in trace.states])
    same = (log.steps[log.offsets[indices, None] + np.arange(len(trace))] == word).all(axis=1)
    for index in indices[same][::-1].tolist():
        alike = trace.name in ("", log.names[index]) and trace.class_name == log.classes[index]
        if alike and gaps in (None, log[index].times):
            yield index
