"""A formula that a new trace refutes is often one edit away from the next smallest."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tracelore.learning.composition.beam import MOST_SIZE
from tracelore.learning.composition.moves import Neighbour, Reach, neighbours
from tracelore.learning.composition.state import CompositionState
from tracelore.learning.search.sample import ERRORS
from tracelore.learning.sketch import Fillings

# For each eight words of the sample. With a few propositions, that buys the formulas of size 3.
_BANK_NANOSECONDS = 0.2e6
_REACH = Reach(top=4000, inner=4000)
_MOST_GROWTH = 8


def repair(state: CompositionState, fillings: Fillings) -> Iterator[None]:
    """Offer the smallest of its neighbours that fits, if any does."""
    if (size := state.sketch.size(fillings)) >= MOST_SIZE:
        return
    yield from state.deepen(_BANK_NANOSECONDS * (1 + state.sample.width / 8))
    origin = Neighbour(size, state.tolerance + 1, fillings)
    budgets = np.full(size + _MOST_GROWTH, state.tolerance)
    for neighbour in neighbours(state, origin, ERRORS, budgets, _REACH, 2):
        if neighbour.size > state.ceiling:
            break
        state.submit(neighbour.fillings)
    yield
