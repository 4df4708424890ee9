"""Follows one formula along many traces, each a step at a time, with memory for one window.

    stepper = Stepper(parse_formula("G(ask -> F[<=2s] reply)"))
    run = stepper.start()
    stepper.step(run, {"ask"}, 0, tag="line 1")
    stepper.wait(run, 3 * SECOND)  # [Failure("line 1", 1)]

A verdict is certain once the steps so far settle it operator by operator. An automaton may know
sooner, since it also sees that `F a & G !a` can never hold.
"""

from __future__ import annotations

import heapq
from collections.abc import Callable, Container, Iterable
from dataclasses import dataclass, field
from itertools import count
from math import inf
from typing import Any, NamedTuple

from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.stepping.residuals import Residual, Wait, replaced, waits
from tracelore.logic.stepping.steps import Memory, Step, ignores_others, nodes_of
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.source import InputError

LONGEST_UNROLLED = 8
"""An automaton may need 2^k states for a bound of k steps, so longer bounds are stepped."""


class Failure(NamedTuple):
    """Steps at which the body of `G body` is false. Any other formula fails at its first step."""

    tag: Any
    """What came with the earliest of them. Tags rise with the steps."""
    steps: int


@dataclass(slots=True)
class Run:
    steps: int = 0
    time: int | None = None
    """No step can come before this."""
    failed: bool = False
    memories: dict[int, Memory] = field(default_factory=dict)
    open: dict[Residual, Failure] = field(default_factory=dict)
    """What must still come true, and what fails if it does not."""
    alarms: list[tuple[float, int, Residual]] = field(default_factory=list)
    """A heap of the open residuals, by how long quiet steps leave them as they are."""


def suits_automaton(formula: Formula) -> bool:
    return all(not b.clock and (b.high or b.low) <= LONGEST_UNROLLED for b in formula.bounds())


class Stepper:
    """Each call that takes a run changes it, and returns the failures that became certain."""

    def __init__(self, formula: Formula) -> None:
        if hole := formula.first_hole():
            raise InputError.because(f"{hole} is a hole; only learn and mine can fill holes")
        self._every_step = formula.op is Op.ALWAYS and not formula.bound
        self._nodes = nodes_of(formula.children[0] if self._every_step else formula)
        self._by_clock = formula.uses_clock()
        self._order = count()
        self._names = frozenset(formula.propositions())
        self._ignores_others = self._every_step and self._by_clock and ignores_others(self._nodes)
        self.step(run := Run(), ())
        self.sleeps = self.is_at_rest(run, 0)
        """Whether a run at rest stays so until a step has one of its names."""

    def start(self) -> Run:
        return Run()

    def step(
        self, run: Run, letter: Container[str], time: int = 0, tag: Any = None
    ) -> list[Failure]:
        """`time` is in nanoseconds. One that lies back counts as no gap."""
        run.steps += 1
        run.time = time = time if run.time is None else max(time, run.time)
        if not (self._every_step or run.open or run.steps == 1):
            return []
        step = Step(self._nodes, run.memories, letter, (run.steps, time))
        now = time if self._by_clock else run.steps + 1
        failures = self._revisit(run, now if step.quiet else inf, step.advance) if run.open else []
        if step.values[-1] is not True and (self._every_step or run.steps == 1):
            failures += self._keep(run, step.values[-1], Failure(tag, 1))
        return failures

    def passes_over(self, run: Run, letter: Iterable[str], time: int) -> bool:
        """Whether this step would change nothing, so that the run need not take it."""
        is_due = bool(run.alarms) and run.alarms[0][0] < time
        return self._ignores_others and not is_due and self._names.isdisjoint(letter)

    def is_done(self, run: Run, now: int) -> bool:
        """Whether it may be let go: its verdict is final, or a new run can wake in its place."""
        if not self._every_step:
            return bool(run.steps) and not run.open
        return self.sleeps and self.is_at_rest(run, now)

    def wait(self, run: Run, now: int) -> list[Failure]:
        """Learn that no further step comes before `now`."""
        if run.time is None or now <= run.time or not self._by_clock:
            return []
        run.time = now

        def unless_late(wait: Wait) -> Residual:
            return self._at_end(wait) if self._deadline(wait) < now else wait

        return self._revisit(run, now, unless_late)

    def close(self, run: Run) -> list[Failure]:
        """End the trace. `run.failed` is then its verdict."""
        return self._revisit(run, inf, self._at_end)

    def due(self, run: Run) -> int | None:
        """The instant after which `wait` may have something to settle."""
        if not (self._by_clock and run.alarms):
            return None
        first = run.alarms[0][0]
        if run.time is not None and first < run.time:
            first = min(self._deadline(wait) for residual in run.open for wait in waits(residual))
        return None if first == inf else int(first)

    def verdict(self, run: Run) -> Verdict:
        if run.failed:
            return Verdict.VIOLATED
        if run.steps and not (run.open or self._every_step):
            return Verdict.SATISFIED
        holds = all(replaced(residual, self._at_end) for residual in run.open)
        return Verdict.TRUE_SO_FAR if holds else Verdict.FALSE_SO_FAR

    def is_at_rest(self, run: Run, now: int) -> bool:
        """Whether a new run would do as well, for steps that come at `now` or later."""
        if run.failed or run.open or (run.steps and not self._every_step):
            return False
        for index, memory in run.memories.items():
            node = self._nodes[index]
            oldest = (
                -inf if node.bound.high is None or not node.bound.clock else now - node.bound.high
            )
            if any(then >= oldest and terms is not (not node.for_some) for then, terms in memory):
                return False
        return True

    def _revisit(self, run: Run, now: float, value: Callable[[Wait], Residual]) -> list[Failure]:
        """Work again on the residuals whose alarms lie before `now`."""
        woken: Iterable[tuple[Residual, Failure]]
        if now == inf:
            woken, run.open, run.alarms = run.open.items(), {}, []
        else:
            alarms = []
            while run.alarms and run.alarms[0][0] < now:
                alarms.append(heapq.heappop(run.alarms))
            alarms.sort(key=lambda alarm: alarm[1])
            woken = [(residual, run.open.pop(residual)) for *_, residual in alarms]
        return [f for old, risk in woken for f in self._keep(run, replaced(old, value), risk)]

    def _keep(self, run: Run, residual: Residual, risk: Failure) -> list[Failure]:
        if residual is False:
            run.failed = True
            return [risk]
        if earlier := run.open.get(residual):
            # An alarm may wake an old residual that then equals a newer one.
            tag = earlier.tag if risk.tag is None else min(earlier.tag, risk.tag)
            run.open[residual] = Failure(tag, earlier.steps + risk.steps)
        elif residual is not True:
            run.open[residual] = risk
            alarm = min(map(self._alarm, waits(residual)))
            heapq.heappush(run.alarms, (alarm, next(self._order), residual))
        return []

    def _alarm(self, wait: Wait) -> float:
        node = self._nodes[wait.node]
        ends = [end for end in (wait.closes, wait.opens) if end is not None]
        if not node.recurs or (ends and node.bound.clock != self._by_clock):
            return -inf
        # With no end, it is looked at when it opens, to merge it with those that opened before.
        return ends[0] if ends else inf

    def _deadline(self, wait: Wait) -> float:
        return inf if wait.closes is None or not self._nodes[wait.node].bound.clock else wait.closes

    def _at_end(self, wait: Wait) -> bool:
        return not self._nodes[wait.node].for_some
