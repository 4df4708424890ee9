"""Makes the best formula smaller: cut out a part, and look for a smaller one that does its job."""

from __future__ import annotations

import random
from collections.abc import Iterator

from tracelore.learning.composition.beam import MOST_SIZE, beam_search
from tracelore.learning.composition.moves import Reach
from tracelore.learning.composition.state import CompositionState
from tracelore.learning.search.sample import ERRORS
from tracelore.learning.search.sites import sites
from tracelore.logic.simplify import simplified
from tracelore_grammar.formula import FALSE, TRUE


def refill(state: CompositionState, work: float) -> Iterator[None]:
    """Ask exact search about each subformula, with about this much work in all."""
    turn = 0
    while (fillings := state.champion) and state.ceiling < MOST_SIZE:
        cuts = [site for site in sites(fillings, state.sketch.free) if site.node.size > 1]
        if turn >= len(cuts):
            return
        site, size = cuts[turn], state.ceiling
        rules = yield from state.fill(
            *(site.opened(fillings), site.hole, ERRORS, state.tolerance),
            most_size=site.node.size - 1,
            work=work / len(cuts),
        )
        for rule in rules:
            state.submit(site.replaced(fillings, rule.formula))
        turn += state.ceiling == size
        yield


def regrow(
    state: CompositionState, chance: random.Random, *, width: int, reach: Reach, work: float
) -> Iterator[None]:
    """Drop a few parts at random and let the beam mend the damage, until the work is spent."""
    limit = state.sieve.work + work
    while state.sieve.work < limit and (fillings := state.champion) and state.ceiling < MOST_SIZE:
        weaken = chance.random() < 0.5
        for _ in range(chance.randint(1, 3)):
            site = chance.choice(list(sites(fillings, state.sketch.free)))
            true = weaken == (state.sketch.polarities[site.hole] >= 0)
            fillings = tuple(map(simplified, site.replaced(fillings, TRUE if true else FALSE)))
        one_sided = state.keep_positives if weaken else state.keep_negatives
        objective = chance.choice([one_sided, one_sided, ERRORS])
        state.sieve.work += 20e3 * state.ceiling
        yield from beam_search(state, [fillings], objective, width=width, reach=reach, work=work)
        yield
