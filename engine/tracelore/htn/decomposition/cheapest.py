"""The cheapest trees of a forest at given prices for its rules, compiled if the forest is large."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.htn.decomposition.forest import Forest

PerRule = NDArray[np.float64]

BANNED = 1e6
"""The price of a rule that may not be used."""
COMPILE_ABOVE = 2500
"""Edges. Below this, importing numba takes longer than the search."""


class TreeFinder:
    def __init__(self, forest: Forest) -> None:
        self.compiled = len(forest.edge_rule) > COMPILE_ABOVE
        self._nodes = len(forest.edges_from) - 1
        self._graph: tuple[Any, ...] = (
            *(forest.edges_from, forest.edge_rule, forest.edge_cost),
            *(forest.parts_from, forest.parts, forest.roots),
        )
        if self.compiled:
            self._graph = tuple(np.array(column) for column in self._graph)

    def cheapest(self, prices: PerRule) -> tuple[float, PerRule]:
        """The cost of the cheapest trees without the prices, and how often they use each rule."""
        uses, nodes = np.zeros(len(prices)), self._nodes
        search: Callable[..., float] = _compiled() if self.compiled else _cheapest_trees
        if self.compiled:
            arrays = np.zeros(nodes), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
            return search(*self._graph, prices, uses, *arrays), uses
        lists = [0.0] * nodes, [0] * nodes, [0] * nodes
        return search(*self._graph, prices.tolist(), uses, *lists), uses


@cache
def _compiled() -> Callable[..., float]:
    import numba

    whole, real = numba.int64[::1], numba.float64[::1]
    signature = (whole, whole, real, whole, whole, whole, real, real, real, whole, whole)
    kernel: Callable[..., float]
    try:
        kernel = numba.njit(signature, cache=True, nogil=True)(_cheapest_trees)
    except (RuntimeError, OSError):  # There is nowhere to keep the cache, or no room.
        kernel = numba.njit(signature, nogil=True)(_cheapest_trees)
    return kernel


def _cheapest_trees(
    edges_from: Any,
    edge_rule: Any,
    edge_cost: Any,
    parts_from: Any,
    parts: Any,
    roots: Any,
    prices: Any,
    uses: Any,
    costs: Any,
    choices: Any,
    visits: Any,
) -> float:
    """It runs on lists as it stands, and on arrays when compiled. The last three are scratch."""
    for node in range(len(costs)):
        best = math.inf
        for edge in range(edges_from[node], edges_from[node + 1]):
            cost = prices[edge_rule[edge]] + edge_cost[edge]
            if cost < BANNED:
                for index in range(parts_from[edge], parts_from[edge + 1]):
                    cost += costs[parts[index]]
                if cost < best:
                    best, choices[node] = cost, edge
        costs[node] = best
    for root in roots:
        visits[root] = 1
    total = 0.0
    for node in range(len(costs) - 1, -1, -1):
        if visits[node]:
            edge = choices[node]
            uses[edge_rule[edge]] += visits[node]
            total += visits[node] * edge_cost[edge]
            for index in range(parts_from[edge], parts_from[edge + 1]):
                visits[parts[index]] += visits[node]
    return total
