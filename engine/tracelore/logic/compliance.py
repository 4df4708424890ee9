"""How a log complies with one formula: which traces break it, and how often it is triggered."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.logic.failure_steps import failure_steps
from tracelore.logic.patterns.pattern import Pattern, activation_of
from tracelore.logic.window import Edges, Lenient
from tracelore.model.log import Log
from tracelore_grammar.formula import Formula, Op

Traces = NDArray[np.intp]
Ints = NDArray[np.int64]
Truths = NDArray[np.bool_]


class Tally(NamedTuple):
    triggered: int
    met: int

    @property
    def broken(self) -> int:
        return self.triggered - self.met

    @property
    def rate(self) -> float:
        return self.met / self.triggered if self.triggered else 1.0


@dataclass(frozen=True, eq=False)
class StepLists:
    """Some steps of each of several traces: those of trace `i` are `steps[starts[i]:ends[i]]`."""

    steps: Ints
    """Each counts from 1 in its trace."""
    starts: Ints
    ends: Ints

    @classmethod
    def singles(cls, steps: Ints) -> StepLists:
        return cls(steps, np.arange(len(steps)), np.arange(len(steps)) + 1)

    @classmethod
    def where(cls, holds: Truths, log: Log) -> StepLists:
        rows = np.flatnonzero(holds)
        bounds = np.searchsorted(rows, log.offsets)
        rows -= -1 if len(log) == 1 else np.repeat(log.offsets[:-1] - 1, np.diff(bounds))
        return cls(rows, bounds[:-1], bounds[1:])

    def __getitem__(self, index: int) -> Ints:
        return self.steps[self.starts[index] : self.ends[index]]

    @property
    def firsts(self) -> Ints:
        return self.steps[self.starts]

    @property
    def counts(self) -> Ints:
        return self.ends - self.starts

    def take(self, traces: Traces | Truths | slice) -> StepLists:
        return StepLists(self.steps, self.starts[traces], self.ends[traces])


@dataclass(frozen=True, eq=False)
class Compliance:
    holds: Truths
    pending: Traces
    """The traces on which it is false only for want of what lies beyond the log's edges."""
    failing: Traces
    steps: StepLists
    """For each failing trace: every step at which the body of a `G` fails, else the one step."""
    earliest: bool
    cases: Tally
    events: Tally


class Judge:
    """Judges many formulas on one log. With `merge`, equal traces are evaluated once."""

    def __init__(self, log: Log, *, merge: bool = False) -> None:
        self._log = log
        self._variant_of = np.arange(len(log))
        if merge:
            firsts, variant_of = log.variants()
            if len(firsts) <= len(log) // 2:
                log, self._variant_of = log.select(firsts), variant_of
        self._sample = log

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._sample)

    def judge(
        self, formula: Formula, applies: Truths, counted: Truths, edges: Edges | None = None
    ) -> Compliance:
        """Failures are sought where it `applies`, and the tallies are of the `counted` traces."""
        pattern = Pattern(formula, activation_of(formula))
        evaluator, variant_of = self._evaluator, self._variant_of
        holds = evaluator.verdicts(formula)[variant_of]
        false = np.flatnonzero(applies & ~holds)
        # From here on only the traces on which it is false matter, as `blamer` numbers them.
        blamer, numbers = evaluator, variant_of[false]
        fails = np.ones(len(false), np.bool_)
        if edges is not None and len(false):
            own_edges = {side: edge.take(false) for side, edge in edges.items()}
            blamer, numbers = Lenient(self._log.select(false), own_edges), np.arange(len(false))
            fails = ~blamer.verdicts(formula)
        failing, pending = false[fails], false[~fails]
        steps, earliest = _failing_steps(formula, blamer, numbers[fails])

        activated = evaluator.verdicts(pattern.activation)[variant_of]
        met = int(np.count_nonzero(counted & activated & holds))
        broken = int(np.count_nonzero(counted[failing]))
        cases = events = Tally(met + broken, met)
        if obligation := pattern.obligation:
            met = self._count(obligation.trigger & obligation.guarantee, counted)
            breaches = steps
            if formula.op is not Op.ALWAYS and len(failing):
                breach = blamer.steps(~obligation.trigger | obligation.guarantee)
                breaches = StepLists.where(~breach, blamer.log).take(numbers[fails])
            events = Tally(met + int(breaches.counts[counted[failing]].sum()), met)
        return Compliance(holds, pending, failing, steps, earliest, cases, events)

    def _count(self, formula: Formula, counted: Truths) -> int:
        """At how many steps of the counted traces it holds."""
        if self._sample is self._log and counted.all():
            return self._evaluator.bits(formula).bit_count()
        counts = StepLists.where(self._evaluator.steps(formula), self._sample).counts
        return int(counts[self._variant_of[counted]].sum())


def _failing_steps(
    formula: Formula, evaluator: Evaluator, traces: Traces
) -> tuple[StepLists, bool]:
    if formula.op is Op.ALWAYS and not formula.bound and len(traces):
        broken = ~evaluator.steps(formula.children[0])
        return StepLists.where(broken, evaluator.log).take(traces), True
    wanted = np.zeros(len(evaluator.log), np.bool_)
    wanted[traces] = True
    steps = np.zeros(len(wanted), np.int64)
    steps[wanted], earliest = failure_steps(formula, evaluator, np.flatnonzero(wanted))
    return StepLists.singles(steps[traces]), earliest
