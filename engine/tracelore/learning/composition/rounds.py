"""Finds formulas too large to prove smallest, by rounds of heuristics with ever more effort."""

from __future__ import annotations

import random
from collections.abc import Iterator
from itertools import islice, product
from typing import NamedTuple

from tracelore.learning.composition.beam import beam_search
from tracelore.learning.composition.covering import cover
from tracelore.learning.composition.moves import Reach
from tracelore.learning.composition.shrinking import refill, regrow
from tracelore.learning.composition.state import CompositionState
from tracelore.learning.search.sample import ERRORS, Objective
from tracelore.learning.search.sites import OPEN
from tracelore.learning.sketch import Fillings, with_filling
from tracelore_grammar.formula import FALSE, TRUE, prop

# The first round ends before a person would notice, and each next one takes three times as long.
_FIRST_WORK_NANOSECONDS = 20e6
# A wide beam runs out of work before it gets this far.
_LONG_SIZE = 60
_MOST_WORK_NANOSECONDS = 20e9


class Effort(NamedTuple):
    work: float
    """For each activity of a round, in nanoseconds."""
    width: int

    @property
    def reach(self) -> Reach:
        return Reach(top=int(self.work / 4e3), inner=500 if self.work < 1e9 else 3000)


def compose(state: CompositionState, earlier: list[Fillings]) -> Iterator[None]:
    """Never ends. `earlier` holds answers from before the traces changed, to be repaired."""
    chance = random.Random(0)
    effort = Effort(_FIRST_WORK_NANOSECONDS, 1)
    unfinished: list[Fillings] = []
    while True:
        for activity in _round(state, earlier, unfinished, chance, effort):
            yield from state.deepen(effort.work / 3)
            yield from activity
            if near_miss := state.refine():
                earlier[:] = [near_miss]
            state.sieve.work += 1e5
            yield
        if effort.work < _MOST_WORK_NANOSECONDS:
            effort = Effort(effort.work * 3, effort.width * 2 + 1)


def _round(
    state: CompositionState,
    earlier: list[Fillings],
    unfinished: list[Fillings],
    chance: random.Random,
    effort: Effort,
) -> Iterator[Iterator[None]]:
    sketch, starts = state.sketch, starts_of(state)
    (work, width), reach = effort, effort.reach
    objectives = [state.keep_positives, state.keep_negatives, ERRORS]

    def beam(objective: Objective) -> Iterator[None]:
        seeds = starts + earlier
        return beam_search(state, seeds, objective, width=width, reach=reach, work=2 * work)

    # Over hundreds of propositions the beam's moves are short, and it needs the cover's rules.
    for objective in [] if state.bank.is_wide else objectives:
        yield beam(objective)
    for hole in sketch.free:
        if sketch.polarities[hole] and starts:
            # With the other holes at their strictest, this one decides.
            others = starts[0]
            for other in sketch.free:
                others = with_filling(
                    others, other, FALSE if sketch.polarities[other] > 0 else TRUE
                )
            yield cover(state, with_filling(others, hole, OPEN), hole, 2 * work)
    for objective in objectives if state.bank.is_wide else []:
        yield beam(objective)
    if state.ceiling > _LONG_SIZE:
        yield _press_on(state, unfinished, starts, effort)
    if sketch.free:
        yield refill(state, work)
        yield regrow(state, chance, width=2, reach=reach, work=work)


def _press_on(
    state: CompositionState, unfinished: list[Fillings], starts: list[Fillings], effort: Effort
) -> Iterator[None]:
    """A wide beam never reaches a very long formula, so a narrow one goes on across rounds."""
    draft = yield from beam_search(
        *(state, unfinished or starts, state.keep_positives),
        width=1,
        reach=effort.reach,
        work=4 * effort.work,
    )
    unfinished[:] = [draft] if draft else []
    if draft and state.sketch.is_any_formula:
        state.patch(draft[0])


def starts_of(state: CompositionState) -> list[Fillings]:
    """Constants in the formula holes, and any propositions in the others."""
    sketch = state.sketch
    names = dict(zip(sketch.named, state.sample.examples.names, strict=False))
    if len(names) < len(sketch.named):
        return []
    choices = [[prop(names[i])] if i in names else [TRUE, FALSE] for i in range(len(sketch.holes))]
    return list(islice(product(*choices), 16))
