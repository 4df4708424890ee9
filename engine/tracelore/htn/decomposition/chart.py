"""Every way to decompose a stretch of a plan, packed into one graph.

A stretch is a `Region`: the plan's own lines, or those under a `during`. Its items are the leaves,
so a recorded task is never split. Positions lie between items.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.model import Atom, Pattern, Structure, unify
from tracelore.htn.plans import Item, Plan


class Region(NamedTuple):
    items: tuple[Item, ...]
    start: int
    task: Atom | None = None
    given: int | None = None
    cut: bool = False
    """Whether the plan goes on, so that the last items may belong to an unfinished task."""


class Gap(NamedTuple):
    """A region that the known methods do not explain."""

    history: History
    region: Region


def regions_of(plan: Plan) -> Iterator[Region]:
    for index, given in enumerate(plan.given):
        if not given.exact:
            yield Region(given.items, given.start, given.call, index)
    yield Region(plan.items, 0)


@dataclass(eq=False, slots=True)
class Cell:
    """An item, or a task that could span the items from one position to another."""

    call: Atom
    first: int
    last: int
    start: int
    end: int
    item: Item | None = None
    ways: dict[Parts, Structure | None] = field(default_factory=dict)
    """Each list of subtasks, with the known structure that gives it; None if it is a proposal."""
    strained: set[Parts] = field(default_factory=set)
    """The proposals that rest on a weak link."""
    anchors: dict[Parts, Atom] = field(default_factory=dict)
    """For a proposal that relies on a by-product, the atom that makes it come about."""

    @property
    def is_step(self) -> bool:
        return self.item is not None and self.item.given is None


Parts = tuple[Cell, ...]


class Grammar:
    """Structures, indexed by the subtasks that can be the last to span an item."""

    def __init__(self, structures: Iterable[Structure]) -> None:
        self.structures = tuple(structures)
        self.vanishing: list[Structure] = []
        names: set[str] = set()
        for _ in self.structures:
            self.vanishing = [s for s in self.structures if names.issuperset(s.names[1:])]
            if names == (names := {structure.task.name for structure in self.vanishing}):
                break
        self.ending_with: dict[str, list[tuple[Structure, int]]] = defaultdict(list)
        for structure in self.structures:
            for index, call in reversed(list(enumerate(structure.subtasks))):
                self.ending_with[call.name].append((structure, index))
                if call.name not in names:
                    break

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Grammar) and self.structures == other.structures


class ChartFull(Exception):
    """A chart has more ways than it was allowed."""


class Chart:
    def __init__(self, region: Region, spans: Spans, grammar: Grammar, limit: int) -> None:
        self.region, self.spans, self._grammar = region, spans, grammar
        self.times = [region.start, *(item.end for item in region.items)]
        self.cells: list[Cell] = []
        self.ending: list[dict[str, list[Cell]]] = [defaultdict(list) for _ in self.times]
        self.size = 0
        self._limit = limit
        self._tasks: dict[tuple[Atom, int, int], Cell] = {}

    def fill(
        self,
        propose_empty: Callable[[int], None] | None = None,
        propose: Callable[[Cell], None] | None = None,
    ) -> Chart:
        """Work left to right, so that all the cells that end before a cell starts are there."""
        for position in range(len(self.times)):
            if propose_empty:
                propose_empty(position)
            self._add_empty(position)
            following = len(self.cells)
            if position:
                item = self.region.items[position - 1]
                self._enter(Cell(item.call, position - 1, position, item.start, item.end, item))
            while following < len(self.cells):
                self._add_ending_with(self.cells[following])
                if propose:
                    propose(self.cells[following])
                following += 1
        return self

    def whole(self) -> Cell | None:
        """The region's own task, if it can be derived."""
        return self._tasks.get((self.region.task or (), 0, len(self.region.items)))

    def add(self, call: Atom, first: int, last: int, parts: Parts, by: Structure | None) -> Cell:
        cell = self._tasks.get((call, first, last))
        if cell is None:
            cell = Cell(call, first, last, self.times[first], self.times[last])
            self._tasks[call, first, last] = cell
            self._enter(cell)
        if cell.ways.get(parts) is None and cell not in parts:
            cell.ways[parts] = by
            self.size += 1
            if self.size > self._limit:
                raise ChartFull
        return cell

    def _enter(self, cell: Cell) -> None:
        self.cells.append(cell)
        self.ending[cell.last][cell.call[0]].append(cell)

    def _add_empty(self, position: int) -> None:
        count = -1
        while count < (count := len(self.cells)):
            for structure in self._grammar.vanishing:
                for values, parts in list(self._match(structure.subtasks, {}, position)):
                    self._derive(structure, values, parts, position)

    def _add_ending_with(self, cell: Cell) -> None:
        for structure, index in self._grammar.ending_with.get(cell.call[0], ()):
            subtasks = structure.subtasks
            if (known := unify(subtasks[index], cell.call, {})) is None:
                continue
            for also, after in list(self._match(subtasks[index + 1 :], known, cell.last, True)):
                for values, before in self._match(subtasks[:index], also, cell.first):
                    self._derive(structure, values, (*before, cell, *after), cell.last)

    def _match(
        self, calls: Sequence[Pattern], values: dict[int, str], last: int, empty: bool = False
    ) -> list[tuple[dict[int, str], Parts]]:
        """Runs of cells that match the calls and end at a position."""
        runs: list[tuple[dict[int, str], Parts]] = [(values, ())]
        for call in reversed(calls):
            runs = [
                (more, (cell, *parts))
                for known, parts in runs
                for cell in self.ending[parts[0].first if parts else last].get(call.name, ())
                if not (empty and cell.first < last)
                and (more := unify(call, cell.call, known)) is not None
            ]
        return runs

    def _derive(
        self, structure: Structure, values: dict[int, str], parts: Parts, last: int
    ) -> None:
        first, task = parts[0].first if parts else last, structure.task
        known = {
            index: term if isinstance(term, str) else values[term]
            for index, term in enumerate(task.terms)
            if isinstance(term, str) or term in values
        }
        for call in self.spans.calls(task.name, known):
            allowed = self.spans.allows(call, self.times[first], self.times[last])
            if allowed and (len(known) == len(task.terms) or unify(task, call, {}) is not None):
                self.add(call, first, last, parts, structure)
