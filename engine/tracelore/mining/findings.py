"""Gathers what is found about each subject of a log into one result."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, zip_longest

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline, Progress
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining import discovery
from tracelore.mining.counterexamples import with_counterexamples
from tracelore.mining.counts.counting import Stopped, Workers
from tracelore.mining.listing import Listing
from tracelore.mining.options import MineOptions
from tracelore.mining.population import Population
from tracelore.mining.result import MineResult, Part, Rule, Separation, Unusual
from tracelore.mining.screening import MOST_EVENTS
from tracelore.mining.separation import MAX_CLASSES, Separator, groups_of
from tracelore.mining.subjects import Subject
from tracelore.mining.unusual import unusual_traces
from tracelore.mining.window import is_window, telling_edges
from tracelore.model.log import Label, Log
from tracelore_grammar.source import Problem, Severity


@dataclass
class Findings:
    options: MineOptions
    deadline: Deadline
    progress: Progress
    workers: Workers
    problems: list[Problem] = field(default_factory=list)
    _parts: list[tuple[Part, Population]] = field(default_factory=list)
    _separations: list[Separation] = field(default_factory=list)
    _unusual: list[Unusual] = field(default_factory=list)
    _implied: int = 0
    _by_chance: int = 0
    _passed_over: bool = False

    def add(self, subject: Subject, population: Population) -> None:
        options, slices = self.options, subject.slices
        mined = slices.log.labelled(Label.POSITIVE, Label.CLASS_MEMBER)
        if not len(mined) or (subject.endless and not subject.events):
            return
        window = options.window
        if window is None:
            window = not subject.patterns and (subject.endless or is_window(slices))
        edges = telling_edges(slices) if window else None
        population.sparing = not (subject.patterns or options.hole)
        events = self._commonest(subject) if population.sparing else subject.events
        population.update(slices.log, mined, self.deadline, self.workers, events, edges)
        population.identifiers, corpus = subject.identifiers, population.corpus
        listing = Listing(population, subject.patterns, self.progress, subject.endless)
        rules: list[Rule] = []
        with suppress(Stopped):
            if subject.people:
                from tracelore.mining.people import people_rules

                rules = people_rules(slices, population, self._parts[0][1].corpus)
            else:
                rules = self._separating(subject) or listing.rules()
        self._implied += listing.implied
        self._by_chance += listing.by_chance
        self._passed_over |= population.screen.passed_over
        self._note(*listing.notes, *population.screen.notes())
        if slices.per or window:
            rules = [replace(rule, per=slices.per, window=window) for rule in rules]
        if not (subject.patterns or subject.people or options.all or self._separations):
            with suppress(Stopped):
                self._unusual += unusual_traces(rules, population, slices)
        part = Part(
            slices=slices,
            rules=tuple(rules),
            traces=len(mined),
            events=corpus.counts.steps,
            people=subject.people,
            endless=subject.endless,
            found=tuple(listing.found),
            significant_score=listing.significant,
        )
        self._parts.append((part, population))

    def result(self, log: Log, mined: NDArray[np.intp], asked: Sequence[Pattern]) -> MineResult:
        in_turn = zip_longest(*(part.rules for part, _ in self._parts))
        ranked = [rule for rules in in_turn for rule in rules if rule]
        best = set(ranked if self._separates else islice(ranked, self.options.top))
        parts = []
        for part, population in self._parts:
            rules = [rule for rule in part.rules if rule in best]
            if not self._separates:
                rules = with_counterexamples(rules, population, part.slices)
            parts.append(replace(part, rules=tuple(rules)))
        steps = (log if len(mined) == len(log) else log.select(mined)).steps
        letters = np.flatnonzero(np.bincount(steps)).tolist()
        occurring = frozenset[str]().union(*(log.states[letter] for letter in letters))
        return MineResult(
            log=log,
            options=self.options,
            patterns=tuple(asked),
            parts=tuple(part for part in parts if part.rules or not part.people),
            traces=len(mined),
            events=len(steps),
            propositions=tuple(name for name in log.propositions if name in occurring),
            implied=self._implied,
            by_chance=self._by_chance,
            passed_over=self._passed_over,
            beyond_top=len(ranked) - len(best),
            separations=tuple(self._separations),
            unusual=tuple(sorted(self._unusual, key=lambda each: -each.score)),
            complete=not self.deadline.passed(),
            notes=tuple(dict.fromkeys(self.problems)),
        )

    @property
    def _separates(self) -> bool:
        found = any(separation.rules for separation in self._separations)
        return found and not (self.options.pattern or self.options.all)

    def _separating(self, subject: Subject) -> list[Rule]:
        """The rules that tell labelled groups apart, if those are to stand for all rules."""
        log = subject.slices.log
        if groups := groups_of(log):
            one_event = all(len(letter) <= 1 for letter in log.letters)
            patterns = subject.patterns or discovery.default_patterns(one_event, separating=True)
            separator = Separator(
                subject.slices, subject.events, patterns, self.options, self.deadline, self.workers
            )
            for each in groups:
                self._separations.append(separator.separate(each, self.progress))
        elif len(set(log.classes) - {None}) > MAX_CLASSES:
            self._note(f"more than {MAX_CLASSES} classes are not separated; --positive picks one")
        return [each.rule for found in self._separations for each in found.rules if self._separates]

    def _commonest(self, subject: Subject) -> Collection[str]:
        if len(subject.events) <= MOST_EVENTS:
            return subject.events
        log, steps = subject.slices.log, Counter[str]()
        for state, count in zip(log.states, np.bincount(log.steps).tolist(), strict=False):
            steps.update(dict.fromkeys(sorted(state.intersection(subject.events)), count))
        if len(+steps) > MOST_EVENTS:
            self._note(f"rules are about the {MOST_EVENTS:,} commonest events; --hole picks others")
        return [name for name, _ in steps.most_common(MOST_EVENTS)]

    def _note(self, *messages: str) -> None:
        self.problems += (Problem(message, severity=Severity.NOTE) for message in messages)
