"""A search for each class against the rest. They take turns, so none holds up the others."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from tracelore.deadline import Deadline
from tracelore.learning.classification.class_search import ClassSearch
from tracelore.learning.classification.labels import Membership
from tracelore.learning.classification.result import ClassRule
from tracelore.learning.delegation import delegated
from tracelore.learning.learner import Learner
from tracelore.learning.options import SearchOptions
from tracelore.logic.normal_form import negation, readable
from tracelore.model.log import Log
from tracelore_grammar.source import Problem, refuse_errors

_TURN_SECONDS = 0.25
# For the formulas of each size, over all classes: the folds need as much again, each.
_SIZING_NANOSECONDS = 600e6
_LEAST_SIZING_NANOSECONDS = 160e6


class OneAgainstRest:
    def __init__(self, options: SearchOptions) -> None:
        self._options = delegated(options)
        self.searches: dict[str, ClassSearch] = {}
        self._members: dict[str, int] = {}
        self._waiting: list[str] = []
        self.notes: tuple[Problem, ...] = ()

    @property
    def finished(self) -> bool:
        return not self._waiting

    def rules(self, sizes: Mapping[str, float]) -> tuple[ClassRule, ...]:
        """`sizes` has the most that held-out traces support, for the classes that are in doubt."""
        results = {name: search.result(sizes.get(name)) for name, search in self.searches.items()}
        if len(results) == 1:
            [result] = results.values()
            formula = result.formula and readable(negation(result.formula))
            count = result.same_as and readable(negation(result.same_as))
            results[next(iter(self._members))] = replace(
                result, formula=formula, tradeoff=(), same_as=count
            )
        return tuple(
            ClassRule(n, results[n].formula, k, results[n]) for n, k in self._members.items()
        )

    def update(self, log: Log, membership: Membership, inexact: Collection[str] = ()) -> None:
        """For the `inexact` classes, no exact formula is sought."""
        self._members = dict(zip(membership.names, membership.counts.tolist(), strict=True))
        # Of two classes, one's smallest formula is the negation of the other's. The rarer class
        # is the one learned, since it is usually the one that has something to show.
        unrestricted = not (self._options.pattern or self._options.operators or log.operators)
        self._waiting = list(membership.names[unrestricted and len(membership.names) == 2 :])
        work = max(_SIZING_NANOSECONDS / len(self._waiting), _LEAST_SIZING_NANOSECONDS)
        self.searches = {
            name: ClassSearch(
                self._learner(name, log, membership), work, exactly=name not in inexact
            )
            for name in self._waiting
        }
        self.notes = tuple(refuse_errors(self.searches[self._waiting[0]].learner.misspellings()))

    def improve(self, deadline: Deadline) -> Iterator[None]:
        """Pauses whenever a formula changes. Every class gets a turn, even with no time left."""
        searches = self.searches.values()
        while self._waiting and not (deadline.passed() and all(s.started for s in searches)):
            search = self.searches[name := self._waiting[0]]
            share = deadline.remaining() / len(self._waiting)
            yield from search.take_turn(min(_TURN_SECONDS, max(share, 0.01)), deadline)
            self._waiting = self._waiting[1:] + [name] * (not search.finished)

    def _learner(self, name: str, log: Log, membership: Membership) -> Learner:
        members, total = self._members[name], sum(self._members.values())
        # A budget of half a class would let its formula ignore the class.
        most_noise = max(0, min(members, total - members) - 1) / 2 / max(1, total)
        options = replace(
            self._options,
            noise=min(self._options.noise, most_noise),
            memory=max(0.25, self._options.memory / len(self._waiting)),
        )
        labelled = replace(log, labels=membership.labels(membership.names.index(name)))
        if name not in self.searches:
            return Learner(labelled, options, shortens=False)
        learner = self.searches[name].learner
        learner.options = options
        learner.update(labelled)
        return learner
