"""Greedy covering: `a & (b | (c & ...))`, where each rule settles some traces and wrongs none."""

from __future__ import annotations

import math
from collections.abc import Generator, Iterator
from typing import NamedTuple

from tracelore.learning.composition.state import CompositionState
from tracelore.learning.search.contexts import Breadth
from tracelore.learning.search.sample import ACCEPTS, MISSES, Objective
from tracelore.learning.search.sites import OPEN
from tracelore.learning.sketch import Fillings, with_filling
from tracelore.logic.simplify import simplified
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op

_KEPT_PER_SIZE = 8
# Added to a rule's size when it is judged, or a literal that settles two traces would always win.
_SIZE_HANDICAP = 4
_MOST_RULE_SIZE = 14
_MOST_RULES = 40
# After so many rules that only memorise, `patch` does the same faster.
_MOST_TRIFLES = 5
_NANOSECONDS_PER_PAIR = 12
_LEAST_WORK_NANOSECONDS = 1e6


class _Side(NamedTuple):
    """One way to join a rule, to settle either negative or positive traces."""

    connective: Op
    neutral: Formula
    objective: Objective
    unsettled: Objective


class _Choice(NamedTuple):
    worth: float
    """The information that the rule gives, for each unit of its size."""
    side: _Side
    rule: Formula


def cover(state: CompositionState, fillings: Fillings, hole: int, work: float) -> Iterator[None]:
    """Fill `OPEN` rule by rule, with this much work for the first. Its hole has one polarity."""
    joins = [(Op.AND, TRUE), (Op.OR, FALSE)][:: state.sketch.polarities[hole]]
    sides = [
        _Side(*joins[0], state.keep_positives, ACCEPTS),
        _Side(*joins[1], state.keep_negatives, MISSES),
    ]
    # However many propositions there are, the first rules may relate two of them.
    work = max(work, len(state.bank.levels[1]) ** 2 * state.sample.width * _NANOSECONDS_PER_PAIR)
    # A list of plain rules is the commonest truth, and mixing sides would fit it by chance.
    for usable in sides[:1], sides:
        if (yield from _Covering(state, fillings, hole, sides).run(usable, work)):
            return


class _Covering:
    def __init__(
        self, state: CompositionState, fillings: Fillings, hole: int, sides: list[_Side]
    ) -> None:
        self._state, self._fillings, self._hole, self._sides = state, fillings, hole, sides

    def run(self, usable: list[_Side], work: float) -> Generator[None, None, bool]:
        """Tells whether a few worthwhile rules did the whole job."""
        state, trifles = self._state, 0
        for _ in range(_MOST_RULES):
            if state.sketch.size(self._fillings) > 1.3 * state.ceiling:
                return False
            choices: list[_Choice] = []
            for side in usable:
                found = yield from self._choices(side, work / 2)
                if found is None:
                    return trifles == 0
                choices += found
            if not choices or trifles == _MOST_TRIFLES:
                break
            worth, side, rule = max(choices, key=lambda choice: choice.worth)
            # A rule that takes more to state than the labels that it explains is memorising.
            trifles += worth < 1
            self._fillings = self._with(Formula(side.connective, rule, OPEN))
            # The first rules are the large true ones, if any. The last mop up exceptions.
            work = max(work * (0.5 if trifles else 0.9), _LEAST_WORK_NANOSECONDS)
        if len(usable) > 1 and state.sketch.is_any_formula:
            ends = (simplified(self._with(end)[0]) for end in (TRUE, FALSE))
            state.patch(min(ends, key=state.sample.cost))
        return False

    def _choices(self, side: _Side, work: float) -> Generator[None, None, list[_Choice] | None]:
        """None if a rule finishes the job."""
        state = self._state
        before = self._cost(side.neutral, side.objective)
        rules = yield from state.fill(
            *(self._fillings, self._hole, side.objective, before - 1),
            most_size=_MOST_RULE_SIZE,
            work=work,
            keep=_KEPT_PER_SIZE,
            breadth=Breadth.RULES,
        )
        state.remember([rule.formula for rule in rules])
        for rule, cost in [(side.neutral, before), *rules]:
            near = cost <= state.tolerance * max(side.objective)
            if near and state.submit(tuple(map(simplified, self._with(rule)))):
                return None
        if side.connective not in state.operators:
            return []
        ours, theirs = (
            self._cost(s.neutral, s.unsettled) for s in sorted(self._sides, key=side.__ne__)
        )
        gains = [
            _entropy(ours, theirs) - _entropy(max(0, ours - before + cost), theirs)
            for _, cost in rules
        ]
        return [
            _Choice(gain / (rule.size + _SIZE_HANDICAP), side, rule)
            for gain, (rule, _) in zip(gains, rules, strict=True)
        ]

    def _with(self, formula: Formula) -> Fillings:
        filled = self._fillings[self._hole].substitute({OPEN: formula})
        return with_filling(self._fillings, self._hole, filled)

    def _cost(self, formula: Formula, objective: Objective) -> int:
        return self._state.sample.cost(self._state.sketch.fill(self._with(formula)), objective)


def _entropy(some: int, others: int) -> float:
    """The information needed to label these traces one by one."""
    return sum(n * math.log((some + others) / n) for n in (some, others) if n)
