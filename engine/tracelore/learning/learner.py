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
from tracelore.learning.operators import parse_operators
from tracelore.learning.options import LearnOptions
from tracelore.learning.pattern import ANY_FORMULA, Fillings, Pattern
from tracelore.learning.proof import Proof
from tracelore.learning.result import LearnResult, Outcome
from tracelore.logic.spec import Spec
from tracelore.logic.vocabulary import unknown_names
from tracelore.traces.building import join
from tracelore.traces.log import Log, State, Trace
from tracelore_grammar.formula import FALSE, TRUE, Formula
from tracelore_grammar.source import InputError, Problem

_LATE_MEMORISING_NANOSECONDS = 5e9
_INTERRUPTED_MEMORISING_NANOSECONDS = 0.3e9


class Learner:
    """Bounds, and formulas that still fit, survive `add`, `remove` and `update`."""

    def __init__(
        self, log: Log | Iterable[Trace] = (), options: LearnOptions | None = None
    ) -> None:
        self.options = options or LearnOptions()
        self.pattern = _pattern_of(self.options)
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
        operators = parse_operators(options.operators or log.operators)
        self.log, self._examples = log, Examples(log, self._letters)
        budget = math.floor(options.noise * self._examples.total + 1e-9)
        # A proposition that is new to the log is false in the old traces, like the constant.
        setting = operators, budget, self.pattern.named and set(log.propositions)
        proof = Proof(self.pattern.least_size)
        if earlier and setting == self._setting and earlier.proof.holds_for(self._examples):
            proof = earlier.proof
        if earlier and earlier.best.fillings:
            self._known = [earlier.best.fillings, *reversed(earlier.best.spares)]
        usable = earlier is not None and earlier.operators == operators
        alphabet = set(log.propositions)
        best = Best(self._examples, self.pattern, budget, options.max_size)
        seeds = []
        for fillings in self._known if usable else []:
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
        return list(unknown_names([Spec(self.pattern.written)], self.log.propositions, ()))

    def learn(self, deadline: Deadline | None = None) -> LearnResult:
        *_, result = self.improve(deadline)
        return result

    def improve(self, deadline: Deadline | None = None) -> Iterator[LearnResult]:
        """Each better formula or bound as it comes, then the final result. Call again to go on."""
        options = self.options
        deadline = Deadline(options.timeout, parent=deadline)
        for result in self._search(deadline):
            if result.outcome is Outcome.SEARCHING:
                yield replace(result, seconds=deadline.elapsed())
        if result.formula is not None and (options.all or options.top):
            yield from self._list(result, deadline)
        else:
            yield replace(result, seconds=deadline.elapsed())

    def alternatives(self, count: int, deadline: Deadline | None = None) -> list[Formula]:
        """Up to `count` formulas that fit and differ in meaning, the smallest that time allows."""
        deadline = Deadline(self.options.timeout, parent=deadline)
        result = self._result()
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
                if attempt.memorising_work < limit:
                    attempt.memorise()
                break
            if shown != (shown := (best.formula, proof.lower_bound)):
                yield replace(self._result(), outcome=Outcome.SEARCHING, reason="")
            self._settled = next(attempt.turns, True) is True
        yield self._result()

    def _list(
        self, result: LearnResult, deadline: Deadline, top: int | None = None
    ) -> Iterator[LearnResult]:
        from tracelore.learning.listing import Listing

        attempt, options = self._current, self.options
        if not len(self._examples):
            yield replace(result, formulas=(TRUE, FALSE)[:top], seconds=deadline.elapsed())
            return
        listing = Listing(attempt.sieve, attempt.best, attempt.operators, attempt.memory * 0.4)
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
            pairs = tuple(tuple(examples.first_trace[list(p)].tolist()) for p in examples.conflicts)
            reason = (
                "the same trace is both positive and negative, so no formula can separate them;"
                " correct a label, record what tells them apart, or allow errors with noise"
            )
            return LearnResult(Outcome.INSEPARABLE, conflicts=pairs, reason=reason)
        if not len(examples) or (self._lacks_a_label and self.pattern.is_any_formula):
            constant = TRUE if examples.positive.all() else FALSE
            if self.pattern.is_any_formula:
                best.offer((constant,))
            return self._result()
        return None

    @property
    def _lacks_a_label(self) -> bool:
        return bool(self._examples.positive.all() or not self._examples.positive.any())

    def _result(self) -> LearnResult:
        attempt = self._current
        best, proof = attempt.best, attempt.proof
        outcome, reason = self._verdict()
        if best.formula is None or best.wrong is None:
            return LearnResult(outcome, lower_bound=proof.lower_bound, reason=reason)
        table = [row for row in attempt.table if row[0].size < best.formula.size]
        return LearnResult(
            outcome,
            best.formula,
            best.formula.size,
            proof.lower_bound,
            misclassified=self._examples.traces(best.wrong) if best.errors else (),
            tradeoff=(*table, (best.formula, best.errors)) if best.budget else (),
            shared_size=best.ceiling if self.options.shared else None,
            reason=reason,
        )

    def _verdict(self) -> tuple[Outcome, str]:
        attempt, positive = self._current, self._examples.positive
        best, proof = attempt.best, attempt.proof
        if not len(positive):
            return Outcome.TRIVIAL, "there are no positive or negative traces to learn from"
        if self._lacks_a_label and best.formula is not None:
            return Outcome.TRIVIAL, _NO_NEGATIVES if positive.all() else _NO_POSITIVES
        cramped = "the memory limit stopped the proof" if attempt.out_of_memory else ""
        if best.formula is not None:
            if best.formula.size <= proof.lower_bound:
                return Outcome.SMALLEST, ""
            fewest = "no formula has fewer distinct subformulas"
            return Outcome.SEPARATES, fewest if best.ceiling <= proof.lower_bound else cramped
        within = " within the pattern" if not self.pattern.is_any_formula else ""
        if proof.exhausted:
            within = within or " with these operators"
            return Outcome.IMPOSSIBLE, f"no formula{within} separates the traces"
        searched = (
            f"no formula{within} of size {proof.lower_bound - 1} or less separates the traces"
        )
        if proof.lower_bound >= best.ceiling:
            return Outcome.IMPOSSIBLE, searched
        stopped = cramped or "the search ran out of time"
        return Outcome.OUT_OF_TIME, f"{stopped}; {searched}" if proof.lower_bound > 1 else stopped


_NO_NEGATIVES = (
    "with no negative traces there is nothing to exclude, so the answer says nothing;"
    " add negative traces, or use mine to find the rules that these follow"
)
_NO_POSITIVES = (
    "with no positive traces there is nothing to accept, so the answer says nothing;"
    " add positive traces"
)


def _pattern_of(options: LearnOptions) -> Pattern:
    if options.pattern is None:
        return Pattern(ANY_FORMULA, shared=options.shared)
    from tracelore_grammar.parser import parse_formula

    return Pattern(parse_formula(options.pattern, "pattern"), shared=options.shared)
