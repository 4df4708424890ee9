"""A learner for each class against the rest. They take turns, so none holds up the others."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from tracelore.deadline import Deadline
from tracelore.learning.classification.labels import Membership, outvoted_warning
from tracelore.learning.classification.margin import steadiest
from tracelore.learning.classification.result import ClassRule
from tracelore.learning.delegation import Turn, delegated
from tracelore.learning.learner import Learner
from tracelore.learning.options import SearchOptions
from tracelore.learning.result import LearnResult, Outcome
from tracelore.logic.normal_form import negation, readable
from tracelore.model.log import Log
from tracelore_grammar.source import Problem, refuse_errors

_TURN_SECONDS = 0.25
_NOT_STARTED = LearnResult(Outcome.SEARCHING)


class OneAgainstRest:
    def __init__(self, options: SearchOptions) -> None:
        self._options = delegated(options)
        self._learners: dict[str, Learner] = {}
        self._results: dict[str, LearnResult] = {}
        self._members: dict[str, int] = {}
        self._waiting: list[str] = []
        self.notes: tuple[Problem, ...] = ()

    @property
    def finished(self) -> bool:
        return not self._waiting

    @property
    def rules(self) -> tuple[ClassRule, ...]:
        results = [self._results.get(name) or self._mirrored() for name in self._members]
        pairs = zip(self._members.items(), results, strict=True)
        return tuple(ClassRule(name, r.formula, members, r) for (name, members), r in pairs)

    def update(self, log: Log, membership: Membership) -> None:
        outvoted = membership.outvoted(log)
        self.notes = (outvoted_warning(log, membership, outvoted),) if outvoted else ()
        membership = membership.without(np.array([trace for trace, _ in outvoted], np.intp))
        self._members = dict(zip(membership.names, membership.counts.tolist(), strict=True))
        # Of two classes, one's smallest formula is the negation of the other's. The rarer class
        # is the one learned, since it is usually the one that has something to show.
        unrestricted = not (self._options.pattern or self._options.operators or log.operators)
        self._waiting = list(membership.names[unrestricted and len(membership.names) == 2 :])
        self._learners = {name: self._learner(name, log, membership) for name in self._waiting}
        self._results = dict.fromkeys(self._waiting, _NOT_STARTED)
        self.notes += tuple(refuse_errors(self._learners[self._waiting[0]].misspellings()))

    def improve(self, deadline: Deadline) -> Iterator[None]:
        """Pauses whenever a formula changes. Every class gets a turn, even with no time left."""
        while self._waiting and not (deadline.passed() and self._all_started):
            name = self._waiting[0]
            share = deadline.remaining() / len(self._waiting)
            turn = Turn(min(_TURN_SECONDS, max(share, 0.01)), parent=deadline)
            for result in self._learners[name].improve(turn):
                earlier, self._results[name] = self._results[name], result
                if result.formula is not earlier.formula:
                    yield
            unfinished = turn.cut_short(result)
            if result.outcome is Outcome.SMALLEST:
                self._results[name] = steadiest(self._learners[name], result, deadline)
                unfinished = deadline.passed()
            self._waiting = self._waiting[1:] + [name] * unfinished

    @property
    def _all_started(self) -> bool:
        return all(result.outcome is not Outcome.SEARCHING for result in self._results.values())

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
        if (learner := self._learners.get(name)) is None:
            return Learner(labelled, options)
        learner.options = options
        learner.update(labelled)
        return learner

    def _mirrored(self) -> LearnResult:
        [result] = self._results.values()
        formula = result.formula and readable(negation(result.formula))
        return replace(result, formula=formula, tradeoff=())
