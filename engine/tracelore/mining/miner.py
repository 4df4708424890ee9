"""Mines the rules that a log follows, and follows the log as it changes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.logic.normal_form import size
from tracelore.mining import discovery
from tracelore.mining.catalogue import resolve
from tracelore.mining.cluster import workers_at
from tracelore.mining.counterexamples import with_counterexamples
from tracelore.mining.counting import Stopped, Workers
from tracelore.mining.domains import unknown_names
from tracelore.mining.finder import Finder
from tracelore.mining.implication import hide_implied
from tracelore.mining.open_patterns import DEFAULT_SIZE, OpenSearch, is_open
from tracelore.mining.options import MineOptions
from tracelore.mining.pattern import Pattern
from tracelore.mining.result import MineResult, Rule, Separation
from tracelore.mining.search import MAX_INSTANCES, Instances, too_many
from tracelore.mining.separation import Separator, groups_of
from tracelore.mining.thresholds import threshold_rules
from tracelore.traces.building import join
from tracelore.traces.log import Label, Log, Trace
from tracelore_grammar.source import InputError, Problem, Severity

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
        self._finder = Finder(options)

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
            from tracelore.traces.conditions import with_conditions

            log = with_conditions(log, named)
        with workers_at(self.options.scheduler) as workers:
            return _Run(log, self._finder, self._patterns, deadline, progress, workers).result()


@dataclass
class _Run:
    log: Log
    finder: Finder
    asked: Sequence[Pattern]
    deadline: Deadline
    progress: Progress
    workers: Workers
    rules: list[Rule] = field(default_factory=list)
    speculative: list[Rule] = field(default_factory=list)
    """Rules of patterns that nobody spelt out, which need evidence to be listed."""
    thresholds: list[Rule] = field(default_factory=list)
    separations: list[Separation] = field(default_factory=list)
    notes: list[Problem] = field(default_factory=list)
    instances: int = 0
    significant: float = 0.0

    def result(self) -> MineResult:
        options, corpus = self.finder.options, self.finder.corpus
        mined = self.log.labelled(Label.POSITIVE, Label.CLASS_MEMBER)
        if not len(mined):
            raise InputError.because("there is no positive trace to mine; add or relabel some")
        self.progress("indexing", 0, None)
        self.finder.update(self.log, mined, self.deadline, self.workers)
        patterns = self.asked or discovery.default_patterns(corpus.one_event)
        self.finder.limits.check_holes(patterns)
        self.notes += unknown_names(patterns, self.log.propositions)
        separating: list[Rule] = []
        try:
            self._separate()
            if not (self.asked or options.all):
                separating = [each.rule for found in self.separations for each in found.rules]
            if not separating:
                self._search(patterns)
                if options.thresholds:
                    self.thresholds += threshold_rules(self.log, mined, self.asked, self.finder)
        except Stopped:
            pass
        found = _ranked(self.rules + self._supported(), patterns)
        kept = found
        if not options.all:
            kept, finished = hide_implied(found, corpus.one_event, self.deadline, self.progress)
            if not (finished or self.deadline.passed()):
                message = (
                    f"{len(found):,} rules are too many to compare in full, so some that are "
                    "listed may follow from others; --support or --hole leaves fewer"
                )
                self.notes.append(Problem(message, severity=Severity.NOTE))
        ranked = sorted(kept + self.thresholds, key=lambda rule: -rule.score)
        return MineResult(
            log=self.log,
            options=options,
            rules=tuple(separating or with_counterexamples(ranked[: options.top], corpus)),
            traces=corpus.counts.traces,
            events=corpus.counts.steps,
            propositions=tuple(corpus.frequencies),
            implied=len(found) - len(kept),
            by_chance=self.instances - len(found),
            beyond_top=len(ranked) - len(ranked[: options.top]),
            significant_score=self.significant,
            separations=tuple(self.separations),
            complete=not self.deadline.passed(),
            notes=tuple(self.notes),
        )

    def _separate(self) -> None:
        if groups := groups_of(self.log):
            one_event = all(len(letter) <= 1 for letter in self.log.letters)
            patterns = self.asked or discovery.default_patterns(one_event, separating=True)
            options = self.finder.options
            separator = Separator(self.log, patterns, options, self.deadline, self.workers)
            for each in groups:
                self.separations.append(separator.separate(each, self.progress))

    def _search(self, patterns: Sequence[Pattern]) -> None:
        searches = {p: OpenSearch(p, self.finder) for p in patterns if is_open(p)}
        self.significant = discovery.significant_score(
            sum(
                searches[p].candidates if p in searches else self.finder.candidates(p)
                for p in patterns
            )
        )
        best = 0.0
        for done, pattern in enumerate(patterns):
            self.progress(f"mining {pattern.name or pattern.formula}", done, len(patterns))
            speculative = (not self.asked or pattern in searches) and not self.finder.options.all
            for found in self._instances(pattern, searches.get(pattern)):
                least = self._least_score(best) if speculative else 0
                rules = self.finder.rules(found, least)
                (self.speculative if speculative else self.rules).extend(rules)
                best = max([best, *(rule.score for rule in rules if speculative)])
                self.instances += len(found)
                if len(self.rules) + len(self.speculative) > MAX_INSTANCES:
                    raise too_many(pattern, f"more than {MAX_INSTANCES:,} instances that hold")

    def _instances(self, pattern: Pattern, search: OpenSearch | None) -> Iterator[Instances]:
        if search is None:
            yield self.finder.search(pattern)
            return
        if search.max_size < DEFAULT_SIZE and not self.finder.options.max_size:
            message = (
                f"with this many propositions, ?? holes were filled up to size {search.max_size}; "
                "--max-size tries more, and --hole limits the propositions"
            )
            self.notes.append(Problem(message, severity=Severity.NOTE))
        yield from search.instances()

    def _least_score(self, best: float) -> float:
        return discovery.least_score(self.significant, best, self.finder.corpus.counts.traces)

    def _supported(self) -> list[Rule]:
        best = max((rule.score for rule in self.speculative), default=0)
        least = self._least_score(best)
        evident = [rule for rule in self.speculative if rule.score >= least]
        return discovery.without_overreach(evident, self.finder.prover)


def _ranked(rules: Sequence[Rule], patterns: Sequence[Pattern]) -> list[Rule]:
    """Best first. Among equals, the better tested and then the simpler."""
    kinds = dict.fromkeys([*patterns, *(rule.pattern for rule in rules)])
    simplicity = {pattern: (size(pattern.formula), place) for place, pattern in enumerate(kinds)}
    return sorted(
        rules,
        key=lambda rule: (
            (-rule.score, -rule.confidence, -rule.events.met),
            simplicity[rule.pattern],
            rule.names,
        ),
    )


def _matches(log: Log, trace: Trace) -> Iterator[int]:
    """The traces that equal it, the latest first."""
    indices = np.flatnonzero((log.lengths == len(trace)) & (log.labels == trace.label))
    letter_of = {state: letter for letter, state in enumerate(log.states)}
    word = np.array([letter_of.get(state, -1) for state in trace.states])
    same = (log.steps[log.offsets[indices, None] + np.arange(len(trace))] == word).all(axis=1)
    for index in indices[same][::-1].tolist():
        if trace.name in ("", log.names[index]) and trace.class_name == log.classes[index]:
            yield index
