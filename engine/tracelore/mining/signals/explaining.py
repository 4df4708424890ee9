"""Rules that together say, for as many cycles as they can, what value a signal has."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.deadline import Deadline
from tracelore.logic.resets import cycles_back, running_for
from tracelore.mining.signals.assumptions import Assumption, AssumptionSearch, Goal, Standard
from tracelore.mining.signals.literals import Literal
from tracelore.mining.signals.recording import Recording, Words, count, next_cycle
from tracelore.model.conditions import signals_in
from tracelore.model.wires import unknown
from tracelore_grammar.formula import Formula, Op, prop

MOST_RULES = 10
"""For one signal. Logic that needs more is not of the shape that is searched."""
FEWEST_TRIGGERS = 10
STRONG_EVIDENCE = 5.0
"""Chance gives as much once in 150 searches."""
WEAK_EVIDENCE = -2.0
WEAK_RULES = 3
"""So many may pass on weak evidence if they leave no cycle unexplained, as chance would not."""


class Finding(NamedTuple):
    assumption: Assumption
    guarantee: Formula
    """About the cycle of the trigger, or with `N` about the next."""


@dataclass
class Explanation:
    scope: Words
    """The cycles to be explained."""
    findings: list[Finding] = field(default_factory=list)

    @property
    def unexplained(self) -> Words:
        left = self.scope
        for finding in self.findings:
            left = left & ~finding.assumption.triggers
        return left

    @property
    def is_complete(self) -> bool:
        return not self.unexplained.any()

    @property
    def cost(self) -> float:
        return sum(finding.assumption.cost for finding in self.findings)

    @property
    def signals(self) -> frozenset[str]:
        parts = (each.signals for f in self.findings for each in f.assumption.literals)
        return frozenset[str]().union(*parts, *(signals_in(f.guarantee) for f in self.findings))


class Explainer:
    def __init__(
        self,
        recording: Recording,
        literals: Sequence[Literal],
        reset: Formula | None,
        deadline: Deadline,
    ) -> None:
        self.recording, self._deadline = recording, deadline
        self.search = AssumptionSearch(recording, literals, reset)
        self.reset, self.running = reset, running_for(reset, 0)
        # A short run cannot show ten of everything.
        self.fewest = min(FEWEST_TRIGGERS, max(3, recording.cycles // 30))

    def scope(self, signal: str, *, ahead: bool) -> Formula:
        """The cycles at which a rule about the signal is put to the test."""
        known = self.running & ~prop(unknown(signal))
        return self.running & Formula(Op.NEXT, known) if ahead else known

    def explain(
        self,
        scope: Formula,
        claims: Sequence[Formula],
        *,
        ahead: bool,
        banned: Collection[str] = (),
        history: bool = True,
        weak: bool = True,
        only: Formula | None = None,
    ) -> Explanation:
        """`claims` are the signal's possible values. No assumption names a `banned` signal.

        Rules must hold throughout `scope`, but `only` may say which of its cycles need one.
        """
        tested = self.recording.words(scope)
        found = Explanation(self.recording.words(scope & only) if only else tested)
        guarantees = [next_cycle(claim) if ahead else claim for claim in claims]
        holds = {each: self._split(each, tested) for each in guarantees}
        literals = self.search.literals
        free = np.array([each.signals.isdisjoint(banned) for each in literals], np.bool_)
        present = np.flatnonzero(
            free & np.array([not each.looks_back for each in literals], np.bool_)
        )
        strong = Standard(self.fewest, STRONG_EVIDENCE)
        self._extend(found, holds, present, strong, MOST_RULES)
        hopeful = Explanation(found.scope, list(found.findings))
        if weak and (found.findings or self.fewest < FEWEST_TRIGGERS):
            self._extend(hopeful, holds, present, Standard(1, WEAK_EVIDENCE), WEAK_RULES)
        if hopeful.is_complete:
            found = hopeful
        elif history:
            self._extend(
                found, holds, np.flatnonzero(free), strong, MOST_RULES - len(found.findings)
            )
        return _without_needless(found)

    def _split(self, guarantee: Formula, cycles: Words) -> tuple[Words, Words]:
        """Those of the cycles at which it is met, and those at which it is broken."""
        if back := cycles_back(guarantee):
            cycles = cycles & self.recording.words(running_for(self.reset, back))
        holds = self.recording.words(guarantee)
        return cycles & holds, cycles & ~holds

    def _extend(
        self,
        found: Explanation,
        holds: dict[Formula, tuple[Words, Words]],
        allowed: NDArray[np.intp],
        standard: Standard,
        most: int,
    ) -> None:
        """Add the rule that explains most of what is left, again and again."""
        hopes = dict.fromkeys(holds, np.inf)
        for _ in range(most):
            left, best = found.unexplained, None
            hopes = {g: min(hope, count(holds[g][0] & left)) for g, hope in hopes.items()}
            for guarantee in sorted(hopes, key=lambda each: -hopes[each]):
                to_beat = best.assumption.worth if best else 0
                if hopes[guarantee] <= to_beat or self._deadline.passed():
                    break
                met, broken = holds[guarantee]
                goal = Goal(met, broken, met & left)
                assumption = self.search.best(goal, allowed, standard, to_beat)
                hopes[guarantee] = assumption.worth if assumption else to_beat
                if assumption and assumption.worth > to_beat:
                    best = Finding(assumption, guarantee)
            if best is None:
                return
            found.findings.append(best)


def _without_needless(found: Explanation) -> Explanation:
    """Later rules may together explain all that an earlier one did."""
    for finding in sorted(found.findings, key=lambda each: -each.assumption.cost):
        others = Explanation(found.scope, [each for each in found.findings if each is not finding])
        if not (others.unexplained & finding.assumption.triggers).any():
            found = others
    return found
