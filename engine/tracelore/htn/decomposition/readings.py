"""Reading the best decomposition off a chart."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import groupby

from tracelore.htn.decomposition.chart import Cell, Chart, Parts
from tracelore.htn.model import Atom, Structure
from tracelore.htn.plans import Item

Price = Callable[[Cell, Parts], float]
"""What one way to decompose a cell costs; infinite if it may not be used."""

LOOSE_STEP = 1000.0
"""A step under no task."""
ROOT = 1.0
TASK = 0.001
"""Each price outweighs any usual number of the next: loose steps, then roots, then tasks."""


@dataclass(frozen=True, slots=True, eq=False)
class Branch:
    """A task and its subtasks. A subtask that is an `Item` is a step or a recorded task."""

    call: Atom
    start: int
    end: int
    parts: tuple[Branch | Item, ...]
    structure: Structure | None = None
    anchor: Atom | None = None
    label: str = ""
    """The name that the plan gives to its method."""

    @property
    def calls(self) -> tuple[Atom, ...]:
        return (self.call, *[part.call for part in self.parts])


@dataclass(frozen=True)
class Reading:
    """The best decomposition of a region."""

    roots: tuple[Branch | Item, ...]
    explained: bool
    """False if steps are left loose, or a `during` task has no derivation from its items."""


def branches(roots: Iterable[Branch | Item]) -> Iterator[Branch]:
    """Every branch, each before those below it."""
    stack = list(roots)
    while stack:
        if isinstance(node := stack.pop(), Branch):
            yield node
            stack += node.parts


def best_reading(chart: Chart, price: Price) -> Reading:
    costs, choices = _cheapest(chart, price)
    whole, region = chart.whole(), chart.region
    if whole and whole in choices:
        return Reading(_trees([whole], choices), True)
    roots = _tiling(chart, costs)
    trees = _trees(roots, choices)
    if region.task is None:
        return Reading(trees, not any(root.is_step for root in roots))
    if [root.call for root in roots] == [region.task]:
        return Reading(trees, True)
    return Reading((Branch(region.task, region.start, chart.times[-1], trees),), False)


def _cheapest(chart: Chart, price: Price) -> tuple[dict[Cell, float], dict[Cell, Parts]]:
    costs = {cell: 0.0 if cell.item else math.inf for cell in chart.cells}
    choices: dict[Cell, Parts] = {}
    for _, group in groupby(sorted(chart.cells, key=_extent), key=_extent):
        ways = [(cell, parts, price(cell, parts)) for cell in group for parts in cell.ways]
        # Cells of one extent may be each other's subtasks, so repeat until nothing improves.
        improved = True
        while improved:
            improved = False
            for cell, parts, own in ways:
                if (cost := own + sum([costs[part] for part in parts])) < costs[cell]:
                    costs[cell], choices[cell], improved = cost, parts, True
    return costs, choices


def _extent(cell: Cell) -> tuple[int, int]:
    return cell.last - cell.first, cell.first


def _tiling(chart: Chart, costs: Mapping[Cell, float]) -> list[Cell]:
    best: dict[int, tuple[float, Cell]] = {}
    for cell in chart.cells:
        if cell.first < cell.last:
            before = best[cell.first][0] if cell.first else 0.0
            cost = before + costs[cell] + (LOOSE_STEP if cell.is_step else ROOT)
            if cell.last not in best or cost < best[cell.last][0]:
                best[cell.last] = cost, cell
    roots, position = [], len(chart.region.items)
    while position:
        roots.append(best[position][1])
        position = roots[-1].first
    return roots[::-1]


def _trees(roots: list[Cell], choices: Mapping[Cell, Parts]) -> tuple[Branch | Item, ...]:
    order = list(roots)
    for cell in order:
        order += choices.get(cell, ())
    built: dict[Cell, Branch | Item] = {}
    for cell in reversed(order):
        parts = choices.get(cell, ())
        below = tuple(built[part] for part in parts)
        how = cell.ways.get(parts), cell.anchors.get(parts)
        built[cell] = cell.item or Branch(cell.call, cell.start, cell.end, below, *how)
    return tuple(built[root] for root in roots)
