"""The smallest formula that separates positive from negative traces, kept up as they change."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tracelore.deadline import Deadline
from tracelore.learning.attempt import Attempt
from tracelore.learning.best import Best
from tracelore.learning.examples import Examples
from tracelore.learning.memorise import memorising_work
from tracelore.learning.operators import parse_operators
from tracelore.learning.options import LearnOptions
from tracelore.learning.outcomes import inseparable, result_of
from tracelore.learning.proof import Proof
from tracelore.learning.result import LearnResult, Outcome
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.sketch import ANY_FORMULA, Fillings, Sketch
from tracelore.logic.vocabulary import unknown_names
from tracelore.model.building import join
from tracelore.model.log import Log, State, Trace
from tracelore.model.spec import Spec
from tracelore_grammar.formula import FALSE, TRUE, Formula
from tracelore_grammar.source import InputError, Problem

# A late answer beats none, within reason. After Ctrl-C the user is waiting.
_LATE_MEMORISING_NANOSECONDS = 5e9
_INTERRUPTED_MEMORISING_NANOSECONDS = 0.3e9


class Learner:
    """Bounds, and formulas that still fit, survive `add`, `remove` and `update`."""

    def __init__(
        self, log: Log | Iterable[Trace] = (), options: LearnOptions | None = None
    ) -> None:
        self.options = options or LearnOptions()
        self.sketch = _sketch_of(self.options)
        self._letters: dict[State, int] = {}
        self._setting: object = None
        self._known: list[Fillings] = []
        self._attempt: Attempt | None = None
        self.update(log if isinstance(log, Log) else Log.of(log))

    def add(self, *traces: Trace) -> None:
        self.update(join([self.log, Log.of(traces)]))

    def remove(self, *traces: Trace) -> None:
        """Remove one trace with the same states and label for each that is given."""
        unwanted = Counter((trace.states, trace.label) for trace in traces)
        kept = []
        for number, trace in enumerate(self.log):
            if unwanted[trace.states, trace.label] > 0:
                unwanted[trace.states, trace.label] -= 1
            else:
                kept.append(number)
        if missing := +unwanted:
            raise InputError.because(
                f"there is no such trace to remove: {Trace(*next(iter(missing)))}"
            )
        self.update(self.log.select(kept))

    def update(self, log: Log) -> None:
        """Learn from this log from now on."""
        options, earlier = self.options, self._attempt
        operators = parse_operators(options.operators or log.operators, past=options.past)
        self.log, self._examples = log, Examples(log, self._letters)
        budget = math.floor(options.noise * self._examples.total + 1e-9)
        # A proposition that is new to the log is false in the old traces, like the constant.
        setting = operators, budget, self.sketch.named and set(log.propositions)
        proof = Proof(self.sketch.least_size)
        if earlier and setting == self._setting and earlier.proof.holds_for(self._examples):
            proof = earlier.proof
        if earlier and earlier.operators != operators:
            self._known = []
        elif earlier and earlier.best.fillings:
            self._known = [earlier.best.fillings, *reversed(earlier.best.spares)]
        alphabet = set(log.propositions)
        best = Best(self._examples, self.sketch, budget, options.max_size)
        seeds = []
        for fillings in self._known:
            if alphabet.issuperset(name for part in fillings for name in part.propositions()):
                seeds.append(fillings)
                if best.offer(fillings) is None:
                    break
        self._setting = setting
        self._attempt = Attempt(best, proof, options, operators, seeds[:1])
        self._settled = (
            best.formula is not None and best.ceiling == proof.lower_bound and not budget
        )

    def misspellings(self) -> list[Problem]:
        """The names in the pattern that no trace has."""
        return list(unknown_names([Spec(self.sketch.written)], self.log.propositions, ()))

    def learn(self, deadline: Deadline | None = None) -> LearnResult:
        *_, result = self.improve(deadline)
        return result

    def improve(self, deadline: Deadline | None = None) -> Iterator[LearnResult]:
        """Each better formula or bound as it comes, then the final result. Call again to go on."""
        options = self.options
        deadline = Deadline(options.timeout, parent=deadline)
        for found in self._search(deadline):
            result = replace(found, log=self.log)
            if result.outcome is Outcome.SEARCHING:
                yield replace(result, seconds=deadline.elapsed())
        if result.formula is not None and (options.all or options.top):
            yield from self._list(result, deadline)
        else:
            yield replace(result, seconds=deadline.elapsed())

    def alternatives(self, count: int, deadline: Deadline | None = None) -> list[Formula]:
        """Up to `count` formulas that fit and differ in meaning, the smallest that time allows."""
        deadline = Deadline(self.options.timeout, parent=deadline)
        result = result_of(self._current)
        if result.formula is None:
            *_, result = self._search(Deadline(deadline.remaining() / 2, parent=deadline))
        if result.formula is not None:
            *_, result = self._list(result, deadline, count)
        return list(result.formulas)

    def _search(self, deadline: Deadline) -> Iterator[LearnResult]:
        attempt = self._current
        best, proof, options = attempt.best, attempt.proof, self.options
        if verdict := self._without_search():
            yield verdict
            return
        if options.top:
            # The listing needs time too.
            deadline = Deadline(deadline.remaining() * 0.7, parent=deadline)
        enough = math.inf if options.first else options.stop_size or 0
        shown: object = None
        while not self._settled and not (best.formula is not None and best.ceiling <= enough):
            if deadline.passed():
                limit = (
                    _INTERRUPTED_MEMORISING_NANOSECONDS
                    if deadline.cancelled
                    else _LATE_MEMORISING_NANOSECONDS
                )
                if memorising_work(self._examples) < limit:
                    attempt.memorise()
                break
            if shown != (shown := (best.formula, proof.lower_bound)):
                yield replace(result_of(self._current), outcome=Outcome.SEARCHING, reason="")
            self._settled = next(attempt.turns, True) is True
        yield result_of(self._current)

    def _list(
        self, result: LearnResult, deadline: Deadline, top: int | None = None
    ) -> Iterator[LearnResult]:
        from tracelore.learning.search.listing import Listing

        attempt, options = self._current, self.options
        if not len(self._examples):
            yield replace(result, formulas=(TRUE, FALSE)[:top], seconds=deadline.elapsed())
            return
        listing = Listing(
            Sieve(options.jobs), attempt.best, attempt.operators, attempt.memory * 0.4
        )
        least = attempt.proof.lower_bound
        if top := top or options.top:
            turns = listing.smallest(top, least, options.max_size or math.inf)
        else:
            turns = listing.every(least, options.max_size or attempt.best.ceiling)
        searching = replace(result, outcome=Outcome.SEARCHING)
        for _ in turns:
            if deadline.passed():
                break
            if len(listing.formulas) != len(searching.formulas):
                searching = replace(searching, formulas=tuple(listing.formulas))
                yield replace(searching, seconds=deadline.elapsed())
        if listing.better:
            attempt.best.offer(listing.better)
            result = replace(result_of(attempt), log=self.log)
        formulas = tuple(listing.formulas or filter(None, [result.formula]))
        yield replace(
            result, formulas=formulas, listed_all=listing.complete, seconds=deadline.elapsed()
        )

    @property
    def _current(self) -> Attempt:
        assert self._attempt is not None
        return self._attempt

    def _without_search(self) -> LearnResult | None:
        examples, best = self._examples, self._current.best
        if examples.weight(examples.outvoted()) > best.budget:
            return inseparable(examples)
        if examples.lacks_a_label and self.sketch.is_any_formula:
            best.offer((TRUE if examples.positive.all() else FALSE,))
        elif len(examples):
            return None
        return result_of(self._current)


def _sketch_of(options: LearnOptions) -> Sketch:
    if options.pattern is None:
        return Sketch(ANY_FORMULA, shared=options.shared)
    from tracelore_grammar.parser import parse_formula

    return Sketch(parse_formula(options.pattern, "pattern"), shared=options.shared)
