"""The smallest formula that separates positive from negative traces, kept up as they change."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

from tracelore.deadline import Deadline
from tracelore.learning.attempt import Attempt
from tracelore.learning.best import Best
from tracelore.learning.frontier import Frontier, is_convincing, pruned
from tracelore.learning.keyless import with_keyless_events
from tracelore.learning.memorise import memorising_work
from tracelore.learning.operators import parse_operators
from tracelore.learning.options import LearnOptions
from tracelore.learning.outcomes import result_of
from tracelore.learning.proof import Proof
from tracelore.learning.result import LearnResult, Outcome
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.shortening import shortening_work, wants_closest
from tracelore.learning.sketch import ANY_FORMULA, Fillings, Sketch
from tracelore.learning.task import Task
from tracelore.logic.normal_form import negation
from tracelore.logic.vocabulary import unknown_names
from tracelore.model.building import join
from tracelore.model.log import Log, State, Trace
from tracelore.model.spec import Spec
from tracelore_grammar.formula import FALSE, TRUE, Formula
from tracelore_grammar.source import InputError, Problem

# A late answer beats none, within reason. After Ctrl-C the user is waiting.
_LATE_MEMORISING_NANOSECONDS = 5e9
_INTERRUPTED_MEMORISING_NANOSECONDS = 0.3e9


# Terms are looked for only if the events have given no convincing answer after this much work.
_EVENTS_FIRST_NANOSECONDS = 150e6
# Proving again with the cuts centred doubles the time, so it is done only for a quick proof.
_QUICK_PROOF_NANOSECONDS = 1e9


class Learner:
    """Bounds, and formulas that still fit, survive `add`, `remove` and `update`."""

    task: Task

    def __init__(
        self,
        log: Log | Iterable[Trace] = (),
        options: LearnOptions | None = None,
        *,
        shortens: bool = True,
    ) -> None:
        """If it `shortens`, an answer that lists exceptions comes with the best short formula."""
        self.options, self._shortens = options or LearnOptions(), shortens
        self.sketch = _sketch_of(self.options)
        self._letters: dict[State, int] = {}
        self._setting: object = None
        self._known: list[Fillings] = []
        self._attempt: Attempt | None = None
        self._undoubted: Best | None = None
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
        options = self.options
        operators = parse_operators(options.operators or log.operators, past=options.past)
        self._begin(Task(log, options, self.sketch, operators, self._letters, {}))
        self.log, self._spent = log, 0.0
        self._hints: list[Formula] | None = None
        self._frontiers: dict[bool, Frontier] = {}
        self._is_widened = self._is_centred = False

    def misspellings(self) -> list[Problem]:
        """The names in the pattern that no trace has."""
        log, problems = self.task.compared
        return [*problems, *unknown_names([Spec(self.sketch.written)], log.propositions, ())]

    @property
    def best(self) -> Best:
        return self._current.best

    @property
    def work(self) -> float:
        """The estimated nanoseconds of search for an exact answer, since the last update."""
        return self._spent + self._current.work

    def frontier(self, work: float, *, balanced: bool = True) -> Frontier | None:
        """A search for short formulas that need not fit, if the pattern allows one."""
        self._widen()
        if self.sketch.has_bounded_holes or self.task.examples.lacks_a_label:
            return None
        if self._hints is None and work > _EVENTS_FIRST_NANOSECONDS:
            self._hints = self.task.with_terms()[1].hints
        best = self.best
        own = pruned(best.fillings[0]) if best.fillings and self.sketch.is_any_formula else []
        return Frontier(self.task, [*(self._hints or ()), *own], work, balanced=balanced)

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
        if result.fits and (options.all or options.top):
            yield from self._list(result, deadline)
        else:
            yield replace(result, seconds=deadline.elapsed())

    def alternatives(self, count: int, deadline: Deadline | None = None) -> list[Formula]:
        """Up to `count` formulas that fit and differ in meaning, the smallest that time allows."""
        deadline = Deadline(self.options.timeout, parent=deadline)
        result = self._result()
        if not result.fits:
            *_, result = self._search(Deadline(deadline.remaining() / 2, parent=deadline))
        if result.fits:
            *_, result = self._list(result, deadline, count)
        return list(result.formulas)

    def _begin(self, task: Task, seed: Fillings | None = None) -> None:
        earlier, examples = self._attempt, task.examples
        # A proposition that is new to the log is false in the old traces, like the constant.
        names = self.sketch.named and set(examples.names)
        setting = task.operators, task.budget, names, set(task.terms), task.joined
        proof = Proof(self.sketch.least_size)
        if earlier and setting == self._setting and earlier.proof.holds_for(examples):
            proof = earlier.proof
        if earlier and earlier.best.fillings:
            self._known = [earlier.best.fillings, *reversed(earlier.best.spares)]
        best = Best(examples, self.sketch, task.budget, self.options.max_size)
        seeds = []
        # The values of `?t` are never kept, since new traces move the gap that they are in.
        for fillings in [] if self.sketch.distances else [seed] if seed else self._known:
            if all(map(task.can_judge, fillings)):
                seeds.append(fillings)
                if best.offer(fillings) is None:
                    break
        if examples.lacks_a_label and self.sketch.is_any_formula:
            best.offer((TRUE if examples.positive.all() else FALSE,))
        self.task, self._setting = task, setting
        self._attempt = Attempt(best, proof, self.options, task.operators, seeds[:1])
        is_proved = best.formula is not None and best.ceiling == proof.lower_bound
        is_trivial = not len(examples) or (examples.lacks_a_label and self.sketch.is_any_formula)
        self._settled = is_trivial or task.is_contradictory or (is_proved and not task.budget)

    def _restart(self, task: Task, seed: Fillings | None = None) -> None:
        self._spent = self.work
        self._begin(task, seed)

    def _search(self, deadline: Deadline) -> Iterator[LearnResult]:
        options = self.options
        if options.top:
            # The listing needs time too.
            deadline = Deadline(deadline.remaining() * 0.7, parent=deadline)
        if self.task.is_contradictory:
            self._widen()
        enough = math.inf if options.first else options.stop_size or 0
        may_shorten = self._shortens and not (
            enough or self.sketch.has_bounded_holes or self._is_undoubted
        )
        shown: object = None
        while (best := self.best).formula is None or best.ceiling > enough:
            if deadline.passed():
                self._hurry(deadline)
                yield replace(self._result(), has_more_to_try=self._has_more_to_try(may_shorten))
                return
            if not self._settled and shown != (shown := (best.formula, self._lower_bound)):
                interim = self._result(final=False)
                yield replace(interim, outcome=Outcome.SEARCHING, reason="")
            if not self._take_turn(may_shorten=may_shorten):
                break
        result = self._result()
        if may_shorten and self._frontiers and result.minimal and not (result.short or best.errors):
            self._undoubted = best
        yield result

    @property
    def _is_undoubted(self) -> bool:
        """No short formula explained more than this one, and added traces bring it no errors."""
        earlier, best = self._undoubted, self.best
        return (
            earlier is not None
            and earlier.formula is best.formula
            and not best.errors
            and earlier.examples.index.keys() <= best.examples.index.keys()
        )

    def _take_turn(self, *, may_shorten: bool) -> bool:
        """One short piece of work, if there is any left."""
        attempt = self._current
        if not self._is_widened and (self._settled or attempt.work > _EVENTS_FIRST_NANOSECONDS):
            self._widen()
        elif frontier := next((f for f in self._frontiers.values() if not f.finished), None):
            next(frontier.turns, None)
            if frontier.finished and frontier.rows and frontier.task is self.task:
                attempt.best.offer(frontier.rows[-1].fillings)
        elif may_shorten and self._is_widened and (work := self._frontier_work()):
            balanced = not self._frontiers
            frontier = self.frontier(work, balanced=balanced)
            assert frontier is not None
            self._frontiers[balanced] = frontier
        elif not self._settled:
            self._settled = next(attempt.turns, True) is True
        elif (
            attempt.best.fillings
            and attempt.work < _QUICK_PROOF_NANOSECONDS
            and not self._is_centred
        ):
            self._is_centred = True
            task, fillings = self.task.centred(attempt.best.fillings)
            if task is not self.task:
                self._restart(task, fillings)
        else:
            return False
        return True

    def _has_more_to_try(self, may_shorten: bool) -> bool:
        if not self._is_widened and (self.task.has_more_than_events or self.task.keyless):
            return True
        unfinished = not all(frontier.finished for frontier in self._frontiers.values())
        return unfinished or (may_shorten and bool(self._frontier_work()))

    def _hurry(self, deadline: Deadline) -> None:
        """Time is up, so make sure of an answer."""
        limit = (
            _INTERRUPTED_MEMORISING_NANOSECONDS
            if deadline.cancelled
            else _LATE_MEMORISING_NANOSECONDS
        )
        if not self._settled and memorising_work(self.task.examples) < limit:
            self._current.memorise()

    def _widen(self) -> None:
        """Let formulas use more than the events, unless those have given a convincing answer."""
        best, was_widened, self._is_widened = self.best, self._is_widened, True
        has_more = self.task.has_more_than_events or self.task.keyless
        if was_widened or not has_more or self.task.examples.lacks_a_label:
            return
        if best.ceiling <= self._lower_bound and is_convincing(best):
            return
        task = with_keyless_events(self.task, best.ceiling, _EVENTS_FIRST_NANOSECONDS)
        if task.has_more_than_events and not self.options.events_only:
            task, findings = task.with_terms()
            self._hints = findings.hints
        if task is not self.task:
            self._restart(task)
            for hint in self._hints or () if self.sketch.is_any_formula else ():
                for side in filter(task.can_judge, (hint, negation(hint))):
                    self.best.offer((side,))

    def _frontier_work(self) -> float:
        """For the next search for short formulas, if one is due. The balanced one is first."""
        task, best = self.task, self.best
        if len(self._frontiers) > wants_closest(task, best) or task.examples.lacks_a_label:
            return 0
        return shortening_work(task, best, self.work, settled=self._settled)

    def _result(self, *, final: bool = True) -> LearnResult:
        return result_of(self.task, self._current, self._frontiers, final=final)

    @property
    def _lower_bound(self) -> int:
        return self._current.proof.lower_bound

    def _list(
        self, result: LearnResult, deadline: Deadline, top: int | None = None
    ) -> Iterator[LearnResult]:
        from tracelore.learning.search.listing import Listing

        attempt, options = self._current, self.options
        if not len(self.task.examples):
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
            result = replace(self._result(), log=self.log)
        named = (f for f in listing.formulas if self.task.joined <= set(f.propositions()))
        formulas = tuple(named) or tuple(filter(None, [result.formula]))
        yield replace(
            result, formulas=formulas, listed_all=listing.complete, seconds=deadline.elapsed()
        )

    @property
    def _current(self) -> Attempt:
        assert self._attempt is not None
        return self._attempt


def _sketch_of(options: LearnOptions) -> Sketch:
    if options.pattern is None:
        return Sketch(ANY_FORMULA, shared=options.shared)
    from tracelore_grammar.parser import parse_formula

    pattern = parse_formula(options.pattern, "pattern")
    if pattern.bounds() and (options.shared or options.engine == "sat"):
        raise InputError.because("the SAT engine takes no bounds; leave out --engine and --shared")
    return Sketch(pattern, shared=options.shared)
