"""Beam search by size: grow the formulas that make the fewest mistakes for their size."""

from __future__ import annotations

import heapq
from collections.abc import Generator, Iterable
from itertools import count

import numpy as np

from tracelore.learning.composition.moves import Neighbour, Reach, neighbours
from tracelore.learning.composition.state import CompositionState
from tracelore.learning.search.sample import Objective
from tracelore.learning.sketch import Fillings

MOST_SIZE = 400
_NO_LIMIT = 1 << 50


def beam_search(
    state: CompositionState,
    seeds: Iterable[Fillings],
    objective: Objective,
    *,
    width: int,
    reach: Reach,
    work: float,
    met: list[Fillings] | None = None,
) -> Generator[None, None, Fillings | None]:
    """A formula is expanded unless `width` others are as small and as cheap.

    If the work runs out, it returns the cheapest formula that it had still to expand. Each
    formula that enters the beam is added to `met`.
    """
    limit = state.sieve.work + work
    # Row k holds the lowest costs of the formulas that are no larger than k.
    lowest = np.full((min(state.ceiling, MOST_SIZE), width), _NO_LIMIT)
    smallest_with: dict[int, int] = {}
    queue: list[tuple[int, int, int, Fillings]] = []
    arrivals = count()

    def consider(size: int, cost: int, fillings: Fillings) -> None:
        if cost <= state.tolerance * max(objective) and state.submit(fillings):
            return
        if size >= len(lowest) or cost >= lowest[size, -1] or not state.sketch.admits(fillings):
            return
        verdicts = state.sample.verdicts(state.sketch.fill(fillings))
        if smallest_with.get(verdicts, _NO_LIMIT) > size:
            smallest_with[verdicts] = size
            lowest[size:, -1] = np.minimum(lowest[size:, -1], cost)
            lowest[size:].sort(axis=1)
            heapq.heappush(queue, (size, cost, next(arrivals), fillings))
            if met is not None:
                met.append(fillings)

    for seed in seeds:
        cost = state.sample.cost(state.sketch.fill(seed), objective)
        consider(state.sketch.size(seed), cost, seed)
    while queue and state.sieve.work < limit:
        size, cost, _, fillings = heapq.heappop(queue)
        if size < state.ceiling and cost <= lowest[size, -1]:
            origin = Neighbour(size, cost, fillings)
            budgets = lowest[: state.ceiling, -1] - 1
            for neighbour in neighbours(state, origin, objective, budgets, reach, width):
                consider(*neighbour)
            yield
    return min(queue, key=lambda entry: entry[1:3])[3] if queue else None
