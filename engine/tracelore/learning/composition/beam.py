"""Beam search by size: grow the formulas that make the fewest mistakes for their size."""

from __future__ import annotations

import heapq
from collections.abc import Generator, Iterable
from itertools import count

import numpy as np

from tracelore.learning.composition.moves import Neighbour, Reach, neighbours
from tracelore.learning.composition.workshop import Workshop
from tracelore.learning.pattern import Fillings
from tracelore.learning.search.sample import Objective

MOST_SIZE = 400
_NO_LIMIT = 1 << 50


def beam_search(
    shop: Workshop,
    seeds: Iterable[Fillings],
    objective: Objective,
    *,
    width: int,
    reach: Reach,
    work: float,
) -> Generator[None, None, Fillings | None]:
    """A formula is expanded unless `width` others are as small and as cheap.

    If the work runs out, it returns the cheapest formula that it had still to expand.
    """
    limit = shop.sieve.work + work
    # Row k holds the lowest costs of the formulas that are no larger than k.
    lowest = np.full((min(shop.ceiling, MOST_SIZE), width), _NO_LIMIT)
    smallest_with: dict[int, int] = {}
    queue: list[tuple[int, int, int, Fillings]] = []
    arrivals = count()

    def consider(size: int, cost: int, fillings: Fillings) -> None:
        if cost <= shop.tolerance * max(objective) and shop.submit(fillings):
            return
        if size >= len(lowest) or cost >= lowest[size, -1] or not shop.pattern.admits(fillings):
            return
        verdicts = shop.sample.verdicts(shop.pattern.fill(fillings))
        if smallest_with.get(verdicts, _NO_LIMIT) > size:
            smallest_with[verdicts] = size
            lowest[size:, -1] = np.minimum(lowest[size:, -1], cost)
            lowest[size:].sort(axis=1)
            heapq.heappush(queue, (size, cost, next(arrivals), fillings))

    for seed in seeds:
        cost = shop.sample.cost(shop.pattern.fill(seed), objective)
        consider(shop.pattern.size(seed), cost, seed)
    while queue and shop.sieve.work < limit:
        size, cost, _, fillings = heapq.heappop(queue)
        if size < shop.ceiling and cost <= lowest[size, -1]:
            origin = Neighbour(size, cost, fillings)
            budgets = lowest[: shop.ceiling, -1] - 1
            for neighbour in neighbours(shop, origin, objective, budgets, reach, width):
                consider(*neighbour)
            yield
    return min(queue, key=lambda entry: entry[1:3])[3] if queue else None
