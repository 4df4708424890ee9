"""Checks specs against a log: which traces break each, and at which step."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Progress, no_progress
from tracelore.logic.blame import Blame, blame
from tracelore.logic.compliance import Compliance, Judge, Tally
from tracelore.logic.failures import Failures
from tracelore.logic.tolerance import tolerates
from tracelore.logic.truth import truth_on
from tracelore.logic.vocabulary import (
    NewEvent,
    attributes_as_names,
    is_threshold,
    misspelt_definitions,
    new_events,
    unknown_classes,
    unknown_names,
    with_comparisons,
)
from tracelore.logic.window import Edges, edges_of
from tracelore.model.displayed import Displayed
from tracelore.model.log import Label, Log
from tracelore.model.slicing import Slicer, Slices, no_slices, with_keys_of_their_own
from tracelore.model.spec import Spec
from tracelore.wording import counted, listed, shortened
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError, Place, Problem, Severity

# Finding the equal traces takes about as long as checking this many specs on them all.
SPECS_WORTH_MERGING = 4

Traces = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class SpecResult:
    """With keys, it counts and numbers slices where it would traces."""

    spec: Spec
    satisfied: int
    violations: Failures
    tolerated: Failures
    """Those that break it, if they are few enough for its tolerance. They are no violations."""
    caught: Failures
    """The negative traces that break it, as they should."""
    missed: Traces
    """The negative traces that do not."""
    pending: Traces
    """The traces that an edge of the log cut before the spec was settled."""
    earliest: bool
    """False if the automaton was too large to prove that no failure was certain sooner."""
    cases: Tally
    """The traces that trigger it, negative and pending ones aside."""
    events: Tally
    """The steps that trigger it; for a rule with no trigger at a step, the same as `cases`."""

    def __repr__(self) -> str:
        counts = f"{self.satisfied:,} satisfied, {self.violated:,} violated"
        pending = f", {len(self.pending):,} pending" if len(self.pending) else ""
        return f"<SpecResult {shortened(self.spec.title)}: {counts}{pending}>"

    @property
    def violated(self) -> int:
        return len(self.violations)

    @property
    def unit(self) -> str:
        """What it counts."""
        return "slice" if self.spec.per else "trace"

    @property
    def slices(self) -> Slices:
        return self.violations.among


@dataclass(frozen=True, eq=False)
class CheckResult(Displayed):
    log: Log
    specs: tuple[SpecResult, ...]
    new_events: tuple[NewEvent, ...]
    problems: tuple[Problem, ...]
    """What the specs need and the log lacks. After an error, a verdict would mean nothing."""

    def __repr__(self) -> str:
        broken = sum(bool(result.violated) for result in self.specs)
        specs, traces = counted(len(self.specs), "spec"), counted(len(self.log), "trace")
        failing = f"{len(self.failing):,} of {traces} failing"
        return f"<CheckResult: {broken:,} of {specs} violated, {failing}>"

    def __bool__(self) -> bool:
        """So that `assert check(...)` cannot pass by mistake."""
        return self.passed

    @property
    def passed(self) -> bool:
        return not len(self.failing) and not any(problem.is_error for problem in self.problems)

    @cached_property
    def failing(self) -> Traces:
        """The traces, negative ones aside, that break a spec or have a new event."""
        violating = [result.violations.traces for result in self.specs]
        return self._union(violating + [event.traces for event in self.new_events])

    @cached_property
    def caught(self) -> Traces:
        """The negative traces that break a spec or have a new event."""
        breaking = [result.caught.traces for result in self.specs]
        return self._union(breaking + [event.caught for event in self.new_events])

    @cached_property
    def missed(self) -> Traces:
        return np.setdiff1d(self.log.labelled(Label.NEGATIVE), self.caught)

    @cached_property
    def events(self) -> bool:
        """Whether the log has one event a step."""
        return all(len(letter) == 1 for letter in self.log.letters)

    def english(self, spec: Spec) -> str:
        from tracelore.logic.english import english, for_each

        if self.log.is_sampled and not spec.per:
            from tracelore.logic.cycle_english import cycle_sentence

            return cycle_sentence(spec.shown)
        return for_each(spec.per, english(spec.shown, events=self.events))

    def _union(self, groups: list[Traces]) -> Traces:
        member = np.zeros(len(self.log), np.bool_)
        for group in groups:
            member[group] = True
        return np.flatnonzero(member)


def check(
    log: Log,
    specs: Iterable[Spec | Formula],
    *,
    declared: Collection[str] = (),
    allow_new: bool = False,
    progress: Progress = no_progress,
) -> CheckResult:
    """If any names are `declared`, the log's other events are new, unless `allow_new`."""
    given = [Spec(spec) if isinstance(spec, Formula) else spec for spec in specs]
    log, unlabelled = _without_guessed_labels(log)
    new = () if allow_new else tuple(new_events(log, declared))
    log, problems = with_comparisons(log, given, declared)
    problems += [*attributes_as_names(given, log), *misspelt_definitions(given, log, declared)]
    problems += [*unknown_names(given, log.propositions, declared), *unknown_classes(given, log)]
    checker = _Checker(log, given, problems)
    results = []
    for done, spec in enumerate(given):
        progress("checking", done, len(given))
        results.append(checker.check(spec))
    if not any(problem.is_error for problem in problems):
        problems += _nothing_checked(log, results, bool(declared) and not allow_new)
    return CheckResult(log, tuple(results), new, tuple(dict.fromkeys([*unlabelled, *problems])))


def why(formula: Formula, log: Log, trace: int) -> Blame:
    """What to blame on a trace that breaks the formula."""
    return blame(truth_on(formula, log, trace))


def _without_guessed_labels(log: Log) -> tuple[Log, list[Problem]]:
    """A column that happens to be named `label` must not excuse a trace from the specs."""
    negative = log.labelled(Label.NEGATIVE).tolist() if log.guessed_labels else []
    guessed = [trace for trace in negative if log.sources[trace] in log.guessed_labels]
    if not guessed:
        return log, []
    labels = log.labels.copy()
    labels[guessed] = Label.POSITIVE
    message = (
        f"the specs apply to every trace, also to the {len(guessed):,} whose label reads as "
        "negative; to expect those to fail, give --label COLUMN"
    )
    note = Problem(message, Place(log.sources[guessed[0]]), Severity.NOTE)
    return replace(log, labels=labels), [note]


def _nothing_checked(log: Log, results: list[SpecResult], seeks_new: bool) -> list[Problem]:
    if not len(log):
        return [Problem("there are no traces to check; add a log to the inputs")]
    if len(log.labelled(Label.NEGATIVE)) == len(log):
        return [Problem("every trace is negative, so none has to satisfy the specs; add others")]
    if seeks_new or any(r.satisfied or r.cases.broken or len(r.pending) for r in results):
        return []
    return [Problem("no spec applies to any of these traces, so there is nothing to check")]


class _Subject:
    """The traces or slices that some specs are checked on, and what those specs share."""

    def __init__(self, slices: Slices, specs: int) -> None:
        self.slices = slices
        self.negative = slices.log.labels == Label.NEGATIVE
        self._merge = specs >= SPECS_WORTH_MERGING
        self._judges: dict[bool, Judge] = {}

    def judge(self, spec: Spec) -> tuple[Compliance, NDArray[np.bool_]]:
        """How the traces comply, and to which of them the spec applies."""
        applies = np.ones(len(self.slices), np.bool_)
        if spec.class_name is not None:
            applies = self._classes == spec.class_name
        # Traces with equal events differ once their times matter.
        merge = self._merge and not spec.formula.uses_clock()
        if merge not in self._judges:
            self._judges[merge] = Judge(self.slices.log, merge=merge)
        edges = self._edges if spec.window and len(self.slices) else None
        judge = self._judges[merge]
        return judge.judge(spec.formula, applies, applies & ~self.negative, edges), applies

    @cached_property
    def _classes(self) -> NDArray[np.object_]:
        return np.array(self.slices.log.classes, object)

    @cached_property
    def _edges(self) -> Edges:
        return edges_of(self.slices)


class _Checker:
    def __init__(self, log: Log, specs: list[Spec], problems: list[Problem]) -> None:
        self._log, self._problems = log, problems
        self._sharing = Counter(spec.per for spec in specs)
        self._whole = Slices.unsliced(log)
        self._slicers: dict[tuple[str, ...], Slicer] = {}
        self._subjects: dict[Slices, _Subject] = {}
        self._told_left_out: set[tuple[tuple[str, ...], str]] = set()

    def check(self, spec: Spec) -> SpecResult:
        """A spec that cannot be checked gives a problem, and spoils no other."""
        try:
            return self._check(spec, self._slices(spec))
        except InputError as error:
            self._problems += (replace(p, message=str(p), place=spec.place) for p in error.problems)
            return self._check(spec, self._nothing)

    @cached_property
    def _nothing(self) -> Slices:
        return Slices.unsliced(self._log.select([]))

    def _check(self, spec: Spec, slices: Slices) -> SpecResult:
        if slices not in self._subjects:
            self._subjects[slices] = _Subject(slices, self._sharing[spec.per])
        subject = self._subjects[slices]
        found, applies = subject.judge(spec)
        negative, is_caught = subject.negative, subject.negative[found.failing]
        missed = applies & negative
        missed[found.failing] = False
        excused = bool(spec.tolerance) and tolerates(spec.tolerance, found.cases)
        broken, tolerated = ~is_caught & (not excused), ~is_caught & excused
        return SpecResult(
            spec=spec,
            satisfied=int(np.count_nonzero(applies & found.holds & ~negative)),
            violations=Failures(slices, found.failing[broken], found.steps.take(broken)),
            tolerated=Failures(slices, found.failing[tolerated], found.steps.take(tolerated)),
            caught=Failures(slices, found.failing[is_caught], found.steps.take(is_caught)),
            missed=np.flatnonzero(missed),
            pending=found.pending[~negative[found.pending]],
            earliest=found.earliest,
            cases=found.cases,
            events=found.events,
        )

    def _slices(self, spec: Spec) -> Slices:
        if not spec.per or not len(self._log):
            return self._whole
        named = spec.formula.propositions()
        if spec.keys_compared:
            events = [self._log.holds(name) for name in named if not is_threshold(name)]
            log = with_keys_of_their_own(self._log, spec.per, np.any(events, axis=0))
            if log is not self._log:
                return Slicer(log, spec.per).slices()
        try:
            if spec.per not in self._slicers:
                self._slicers[spec.per] = Slicer(self._log, spec.per)
            if not (slicer := self._slicers[spec.per]).count:
                raise InputError.because(no_slices(spec.per))
        except InputError as error:
            is_misspelt = error.problems[0].fixes and not any(
                map(self._log.reading.has_attribute, spec.per)
            )
            if is_misspelt or any(self._log.holds(name).any() for name in named):
                raise
            # A quiet day's log may have neither the events of some story nor their key.
            message = f"no step has {listed(spec.per)} or an event that this spec names"
            self._problems.append(Problem(message, spec.place, Severity.WARNING))
            return self._nothing
        for name in named:
            if slicer.left_out[name] and (spec.per, name) not in self._told_left_out:
                self._told_left_out.add((spec.per, name))
                steps = f"{counted(slicer.left_out[name], 'step')} of {listed([name])}"
                message = f"{steps} left out, for want of a value of {listed(spec.per)}"
                self._problems.append(Problem(message, spec.place, Severity.NOTE))
        return slicer.slices(named)
