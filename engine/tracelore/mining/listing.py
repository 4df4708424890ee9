"""Which rules of one population are listed: the evident ones that no others imply, best first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from tracelore.deadline import Progress
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining import discovery
from tracelore.mining.counts.counting import Stopped
from tracelore.mining.instances import MAX_INSTANCES, Instances, too_many
from tracelore.mining.open_patterns import DEFAULT_SIZE, OpenPattern, is_open
from tracelore.mining.population import Population
from tracelore.mining.proofs.implication import hide_implied
from tracelore.mining.result import Rule


@dataclass
class Listing:
    population: Population
    asked: Sequence[Pattern]
    progress: Progress
    only_significant: bool = False
    """Otherwise a log that is too small to prove anything still gets its best rules."""
    found: list[Rule] = field(default_factory=list)
    """The evident rules, implied or not."""
    notes: list[str] = field(default_factory=list)
    instances: int = 0
    significant: float = 0.0
    implied: int = 0
    _speculative: list[Rule] = field(default_factory=list)
    """Rules of patterns that nobody spelt out, which need evidence to be listed."""

    def rules(self) -> list[Rule]:
        population, options = self.population, self.population.options
        self.search()
        kept = self.found if options.all else self._without_implied()
        self.implied = len(self.found) - len(kept)
        with suppress(Stopped):
            if options.thresholds and population.corpus.log.attributes:
                from tracelore.mining.thresholds import threshold_rules

                kept = kept + threshold_rules(self.asked, population)
            if options.deadlines and population.corpus.log.timed.all():
                kept = self._timed(kept)
        return sorted(kept, key=lambda rule: (rule.only_timed, -rule.score))

    @property
    def by_chance(self) -> int:
        return self.instances - len(self.found)

    def search(self) -> None:
        patterns = self.asked or discovery.default_patterns(self.population.corpus.one_event)
        with suppress(Stopped):
            self._search(patterns)
        least = self._least_score(max((rule.score for rule in self._speculative), default=0))
        evident = [rule for rule in self._speculative if rule.score >= least]
        evident = discovery.without_overreach(evident, self.population.prover)
        self.found = _ranked(self.found + evident, patterns)

    def _search(self, patterns: Sequence[Pattern]) -> None:
        population = self.population
        opened = {p: OpenPattern(p, population) for p in patterns if is_open(p)}
        self.significant = discovery.significant_score(
            sum(opened[p].candidates if p in opened else population.candidates(p) for p in patterns)
        )
        best = 0.0
        for done, pattern in enumerate(patterns):
            self.progress(f"mining {pattern.name or pattern.formula}", done, len(patterns))
            speculative = (not self.asked or pattern in opened) and not population.options.all
            least = self._least_score(best) if speculative else 0
            for found in self._instances(pattern, opened.get(pattern), least):
                rules = population.rules(found, self._least_score(best) if speculative else 0)
                (self._speculative if speculative else self.found).extend(rules)
                best = max([best, *(rule.score for rule in rules if speculative)])
                self.instances += len(found)
                if len(self.found) + len(self._speculative) > MAX_INSTANCES:
                    raise too_many(pattern, f"more than {MAX_INSTANCES:,} instances that hold")

    def _instances(
        self, pattern: Pattern, opened: OpenPattern | None, least_score: float
    ) -> Iterator[Instances]:
        if opened and opened.max_size < DEFAULT_SIZE and not self.population.options.max_size:
            self.notes.append(
                f"with this many propositions, ?? holes were filled up to size {opened.max_size}; "
                "--max-size tries more, and --hole limits the propositions"
            )
        population = self.population
        shapes = (
            opened.instances() if opened else [population.instances(pattern, None, least_score)]
        )
        for found in shapes:
            yield from population.tightened(found)

    def _least_score(self, best: float) -> float:
        if self.only_significant:
            return self.significant
        return discovery.least_score(self.significant, best, self.population.corpus.counts.traces)

    def _without_implied(self) -> list[Rule]:
        corpus = self.population.corpus
        deadline = corpus.counts.deadline
        kept, finished = hide_implied(self.found, corpus.one_event, deadline, self.progress)
        if not (finished or deadline.passed()):
            self.notes.append(
                f"{len(self.found):,} rules are too many to compare in full, so some that are "
                "listed may follow from others; --support or --hole leaves fewer"
            )
        return kept

    def _timed(self, rules: list[Rule]) -> list[Rule]:
        population = self.population
        if not population.stopwatch.longest:
            return rules
        from tracelore.mining.time_limits import with_delays, with_limits

        self.progress("measuring delays", 0, None)
        if not (self.asked or population.options.all):
            rules = with_limits(rules, population, self.significant)
            revived = {(r.pattern, r.names) for r in rules if r.only_timed}
            were_implied = sum((r.pattern, r.names) in revived for r in self.found)
            self.implied -= were_implied
            self.instances -= len(revived) - were_implied
        return list(with_delays(rules, population))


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
