"""The cheapest trees of a forest at given prices for its rules, compiled if the forest is large."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.compiled import Compiled
from tracelore.htn.decomposition.forest import Forest

PerRule = NDArray[np.float64]

BANNED = 1e6
"""The price of a rule that may not be used."""
COMPILE_ABOVE = 2500
"""Edges. Below this, the search is over before compiled code could help."""


class TreeFinder:
    def __init__(self, forest: Forest) -> None:
        self._native = _COMPILED.load() if len(forest.edge_rule) > COMPILE_ABOVE else None
        self.compiled = self._native is not None
        self._sizes = len(forest.edges_from) - 1, len(forest.roots)
        self._graph: list[Any] = [
            *(forest.edges_from, forest.edge_rule, forest.parts_from, forest.parts, forest.roots),
            forest.edge_cost,
        ]
        if self.compiled:
            arrays = [np.array(column, np.int64) for column in self._graph[:-1]]
            self._graph = [*arrays, np.array(forest.edge_cost, np.float64)]

    def cheapest(self, prices: PerRule) -> tuple[float, PerRule]:
        """The cost of the cheapest trees without the prices, and how often they use each rule."""
        uses, nodes = np.zeros(len(prices)), self._sizes[0]
        if self._native:
            scratch = np.zeros(nodes), np.zeros(nodes, np.int64), np.zeros(nodes, np.int64)
            arrays = *self._graph, np.ascontiguousarray(prices, np.float64), uses, *scratch
            return self._native(*self._sizes, *(array.ctypes.data for array in arrays)), uses
        lists = [0.0] * nodes, [0] * nodes, [0] * nodes
        arguments = [*self._graph, prices.tolist(), uses, *lists]
        return _cheapest_trees(*self._sizes, *arguments), uses


def _cheapest_trees(
    nodes: int,
    root_count: int,
    edges_from: Any,
    edge_rule: Any,
    parts_from: Any,
    parts: Any,
    roots: Any,
    edge_cost: Any,
    prices: Any,
    uses: Any,
    costs: Any,
    choices: Any,
    visits: Any,
) -> float:
    """It runs on lists as it stands, and on pointers when compiled. The last three are scratch."""
    for node in range(nodes):
        best = math.inf
        for edge in range(edges_from[node], edges_from[node + 1]):
            cost = prices[edge_rule[edge]] + edge_cost[edge]
            if cost < BANNED:
                for index in range(parts_from[edge], parts_from[edge + 1]):
                    cost += costs[parts[index]]
                if cost < best:
                    best, choices[node] = cost, edge
        costs[node] = best
    for root in range(root_count):
        visits[roots[root]] = 1
    total = 0.0
    for node in range(nodes - 1, -1, -1):
        if visits[node]:
            edge = choices[node]
            uses[edge_rule[edge]] += visits[node]
            total += visits[node] * edge_cost[edge]
            for index in range(parts_from[edge], parts_from[edge + 1]):
                visits[parts[index]] += visits[node]
    return total


_WHOLE, _REAL = "CPointer(int64), ", "CPointer(float64), "
_SIGNATURE = f"float64(int64, int64, {_WHOLE * 5}{_REAL * 4}{_WHOLE}CPointer(int64))"
_COMPILED = Compiled(lambda: _cheapest_trees, _SIGNATURE, __file__)
