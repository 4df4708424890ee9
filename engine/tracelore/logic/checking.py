"""Checks specs against a log: which traces break each, and at which step."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Progress, no_progress
from tracelore.logic.blame import Blame, blame
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.failure_steps import failure_steps
from tracelore.logic.truth import Truth
from tracelore.logic.vocabulary import NewEvent, new_events, unknown_names
from tracelore.model.displayed import Displayed
from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore.wording import counted, shortened
from tracelore_grammar.formula import Formula
from tracelore_grammar.names import quote
from tracelore_grammar.source import Problem, Severity, did_you_mean

Traces = NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Failures:
    """Traces on which a formula is false, in the log's order, each with its step from 1."""

    traces: Traces
    steps: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.traces)

    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.traces.tolist(), self.steps.tolist(), strict=True))


@dataclass(frozen=True, eq=False)
class SpecResult:
    spec: Spec
    satisfied: int
    violations: Failures
    caught: Failures
    """The negative traces that break it, as they should."""
    missed: Traces
    """The negative traces that satisfy it."""
    earliest: bool
    """False if the automaton was too large to prove that no failure was certain sooner."""

    def __repr__(self) -> str:
        counts = f"{self.satisfied:,} satisfied, {self.violated:,} violated"
        return f"<SpecResult {shortened(self.spec.title)}: {counts}>"

    @property
    def violated(self) -> int:
        return len(self.violations)


@dataclass(frozen=True, eq=False)
class CheckResult(Displayed):
    log: Log
    specs: tuple[SpecResult, ...]
    new_events: tuple[NewEvent, ...]
    problems: tuple[Problem, ...]
    """Names and classes that the specs use and the log lacks. An error marks a likely typo."""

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
        return not len(self.failing)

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
    listed = [Spec(spec) if isinstance(spec, Formula) else spec for spec in specs]
    new = () if allow_new else tuple(new_events(log, declared))
    log = with_comparisons(log, listed)
    checker = _Checker(log)
    results = []
    for done, spec in enumerate(listed):
        progress("checking", done, len(listed))
        results.append(checker.check(spec))
    problems = [*unknown_names(listed, log.propositions, declared), *_unknown_classes(listed, log)]
    return CheckResult(log, tuple(results), new, tuple(problems))


def why(formula: Formula, log: Log, trace: int) -> Blame:
    """What to blame on a trace that breaks the formula."""
    return blame(Truth(formula, log, trace))


def telling_failures(failures: Failures, log: Log, count: int) -> list[tuple[int, int]]:
    """The shortest failing traces that differ from one another, each with its step."""
    chosen: dict[bytes, tuple[int, int]] = {}
    for index in np.argsort(log.lengths[failures.traces], kind="stable")[: 1000 * count]:
        trace = int(failures.traces[index])
        chosen.setdefault(log.word(trace).tobytes(), (trace, int(failures.steps[index])))
        if len(chosen) == count:
            break
    return list(chosen.values())


class _Checker:
    def __init__(self, log: Log) -> None:
        self._log = log
        firsts, self._variant_of = log.variants()
        self._evaluator = Evaluator(log if len(firsts) == len(log) else log.select(firsts))
        self._negative = log.labels == Label.NEGATIVE

    @cached_property
    def _classes(self) -> NDArray[np.object_]:
        return np.array(self._log.classes, object)

    def check(self, spec: Spec) -> SpecResult:
        applies = np.ones(len(self._log), np.bool_)
        if spec.class_name is not None:
            applies = self._classes == spec.class_name
        verdicts = self._evaluator.verdicts(spec.formula)
        holds = verdicts[self._variant_of]
        needed = np.zeros(len(verdicts), np.bool_)
        needed[self._variant_of[applies & ~holds]] = True
        steps = np.zeros(len(verdicts), np.int64)
        steps[needed], earliest = failure_steps(spec.formula, self._evaluator, needed.nonzero()[0])

        def failures(among: NDArray[np.bool_]) -> Failures:
            traces = np.flatnonzero(among & applies & ~holds)
            return Failures(traces, steps[self._variant_of[traces]])

        return SpecResult(
            spec=spec,
            satisfied=int(np.count_nonzero(applies & holds & ~self._negative)),
            violations=failures(~self._negative),
            caught=failures(self._negative),
            missed=np.flatnonzero(applies & holds & self._negative),
            earliest=earliest,
        )


def with_comparisons(log: Log, specs: list[Spec]) -> Log:
    """Add the propositions that test attributes, as mined thresholds do."""
    names = {name for spec in specs for name in spec.formula.propositions()}
    if not log.attributes or names <= set(log.propositions):
        return log
    from tracelore.model.conditions import with_conditions

    return with_conditions(log, sorted(names))


def _unknown_classes(specs: list[Spec], log: Log) -> Iterable[Problem]:
    places = {spec.class_name: spec.place for spec in specs if spec.class_name is not None}
    present = {name for name in log.classes if name is not None} if places else set()
    for name, place in places.items():
        if name not in present:
            message = f"no trace has the class {quote(name)}, so its specs check nothing"
            yield Problem(message + did_you_mean(name, present), place, Severity.WARNING)
