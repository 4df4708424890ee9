"""Which rules are listed: those that separate groups, or else the evident ones, ranked."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tracelore.deadline import Deadline, Progress
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining import discovery
from tracelore.mining.counterexamples import with_counterexamples
from tracelore.mining.counts.counting import Stopped, Workers
from tracelore.mining.domains import absent_constants
from tracelore.mining.instances import MAX_INSTANCES, Instances, too_many
from tracelore.mining.open_patterns import DEFAULT_SIZE, OpenPattern, is_open
from tracelore.mining.population import Population
from tracelore.mining.proofs.implication import hide_implied
from tracelore.mining.result import MineResult, Rule, Separation
from tracelore.mining.separation import MAX_CLASSES, Separator, groups_of
from tracelore.mining.thresholds import threshold_rules
from tracelore.mining.timing.limits import with_delays, with_limits
from tracelore.model.log import Label, Log
from tracelore_grammar.source import InputError, Problem, Severity


@dataclass
class Listing:
    log: Log
    population: Population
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
        options, corpus = self.population.options, self.population.corpus
        mined = self.log.labelled(Label.POSITIVE, Label.CLASS_MEMBER)
        if not len(mined):
            raise InputError.because("there is no positive trace to mine; add or relabel some")
        self.progress("indexing", 0, None)
        self.population.update(self.log, mined, self.deadline, self.workers)
        patterns = self.asked or discovery.default_patterns(corpus.one_event)
        self.population.limits.check_holes(patterns)
        self.notes += absent_constants(patterns, self.log.propositions)
        separating: list[Rule] = []
        try:
            self._separate()
            if not (self.asked or options.all):
                separating = [each.rule for found in self.separations for each in found.rules]
            if not separating:
                self._search(patterns)
                if options.thresholds:
                    self.thresholds += threshold_rules(self.asked, self.population)
        except Stopped:
            pass
        found = _ranked(self.rules + self._supported(), patterns)
        kept = found if options.all else self._without_implied(found)
        ranked = sorted(kept + self.thresholds, key=lambda rule: -rule.score)
        if corpus.log.timed.all() and not separating:
            ranked = self._timed(ranked)
        revived = [rule for rule in ranked if rule.only_timed]
        implied = {rule.formula for rule in found} if revived else set()
        return MineResult(
            log=self.log,
            options=options,
            rules=tuple(separating or with_counterexamples(ranked[: options.top], corpus)),
            traces=corpus.counts.traces,
            events=corpus.counts.steps,
            propositions=tuple(corpus.frequencies),
            implied=len(found) - len(kept) - sum(r.formula in implied for r in revived),
            by_chance=self.instances - len(found) - sum(r.formula not in implied for r in revived),
            beyond_top=len(ranked) - len(ranked[: options.top]),
            significant_score=self.significant,
            separations=tuple(self.separations),
            complete=not self.deadline.passed(),
            notes=tuple(self.notes),
        )

    def _timed(self, rules: list[Rule]) -> list[Rule]:
        options, watch = self.population.options, self.population.stopwatch
        if not (options.deadlines and watch.longest):
            return rules
        self.progress("measuring delays", 0, None)
        with suppress(Stopped):
            if not (self.asked or options.all):
                rules = with_limits(rules, self.population, self.significant)
            rules = list(with_delays(rules, self.population))
        return sorted(rules, key=lambda rule: (rule.only_timed, -rule.score))

    def _without_implied(self, rules: list[Rule]) -> list[Rule]:
        one_event = self.population.corpus.one_event
        kept, finished = hide_implied(rules, one_event, self.deadline, self.progress)
        if not (finished or self.deadline.passed()):
            self._note(
                f"{len(rules):,} rules are too many to compare in full, so some that are listed "
                "may follow from others; --support or --hole leaves fewer"
            )
        return kept

    def _note(self, message: str) -> None:
        self.notes.append(Problem(message, severity=Severity.NOTE))

    def _separate(self) -> None:
        if groups := groups_of(self.log):
            one_event = all(len(letter) <= 1 for letter in self.log.letters)
            patterns = self.asked or discovery.default_patterns(one_event, separating=True)
            options = self.population.options
            separator = Separator(self.log, patterns, options, self.deadline, self.workers)
            for each in groups:
                self.separations.append(separator.separate(each, self.progress))
        elif len(set(self.log.classes) - {None}) > MAX_CLASSES:
            self._note(f"more than {MAX_CLASSES} classes are not separated; --positive picks one")

    def _search(self, patterns: Sequence[Pattern]) -> None:
        searches = {p: OpenPattern(p, self.population) for p in patterns if is_open(p)}
        self.significant = discovery.significant_score(
            sum(
                searches[p].candidates if p in searches else self.population.candidates(p)
                for p in patterns
            )
        )
        best = 0.0
        for done, pattern in enumerate(patterns):
            self.progress(f"mining {pattern.name or pattern.formula}", done, len(patterns))
            speculative = (
                not self.asked or pattern in searches
            ) and not self.population.options.all
            for found in self._instances(pattern, searches.get(pattern)):
                least = self._least_score(best) if speculative else 0
                rules = self.population.rules(found, least)
                (self.speculative if speculative else self.rules).extend(rules)
                best = max([best, *(rule.score for rule in rules if speculative)])
                self.instances += len(found)
                if len(self.rules) + len(self.speculative) > MAX_INSTANCES:
                    raise too_many(pattern, f"more than {MAX_INSTANCES:,} instances that hold")

    def _instances(self, pattern: Pattern, search: OpenPattern | None) -> Iterator[Instances]:
        if search is None:
            yield from self.population.tightened(self.population.instances(pattern))
            return
        if search.max_size < DEFAULT_SIZE and not self.population.options.max_size:
            self._note(
                f"with this many propositions, ?? holes were filled up to size {search.max_size}; "
                "--max-size tries more, and --hole limits the propositions"
            )
        for found in search.instances():
            yield from self.population.tightened(found)

    def _least_score(self, best: float) -> float:
        return discovery.least_score(self.significant, best, self.population.corpus.counts.traces)

    def _supported(self) -> list[Rule]:
        best = max((rule.score for rule in self.speculative), default=0)
        least = self._least_score(best)
        evident = [rule for rule in self.speculative if rule.score >= least]
        return discovery.without_overreach(evident, self.population.prover)


def _ranked(rules: Sequence[Rule], patterns: Sequence[Pattern]) -> list[Rule]:
    """Best first. Among equals, the better tested and then the simpler."""
    kinds = dict.fromkeys([*patterns, *(rule.pattern for rule in rules)])
    simplicity = {pattern: (pattern.formula.size, place) for place, pattern in enumerate(kinds)}
    return sorted(
        rules,
        key=lambda rule: (
            (-rule.score, -rule.confidence, -rule.events.met),
            simplicity[rule.pattern],
            rule.names,
        ),
    )
