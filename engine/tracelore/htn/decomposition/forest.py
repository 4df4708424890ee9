"""The charts of many plans as one acyclic graph in flat arrays, cheap to search again and again.

Costs follow the length of a description of the plans: each task at the top, and each object that
a method has to choose, must be named. The unit is one subtask in the text of a method.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from tracelore.htn.decomposition.chart import Cell, Chart, Parts
from tracelore.htn.decomposition.spans import nesting_order
from tracelore.htn.model import Atom, Domain

Rule = tuple[str, ...]
"""The names of a task and its subtasks."""
Edge = tuple[int, float, list[int]]
"""A rule's number, the cost of one use, and the nodes below."""

TOP = ""
"""Stands for the task in the rule that lets a task be at the top of a plan."""
FREE = 0
"""The number of the rule that is not paid for: known methods, and the joints of the graph."""

TASK = 0.002
"""Only breaks ties, in favour of smaller trees."""
ROOT = 0.1
CHOSEN_OBJECT = 0.15
"""Naming a task or an object is cheap beside a subtask, so a rule pays off after some ten uses."""
STRAIN = 0.3
"""A weak link is taken only where it saves naming two objects."""
UNREAD_ITEM = 0.5
"""At the end of a window, where a task may be cut off."""
LOOSE_STEP = 3.0
FAILED_TEST = 5.0
"""About one short rule: a loose step or failed test that occurs twice is worth a method."""
UNDERIVED_TASK = 20.0
"""Dearer than a new rule: a recorded task must be explained, even if it occurs only once."""


def rule_of(cell: Cell, parts: Parts) -> Rule:
    return (cell.call[0], *[part.call[0] for part in parts])


class Forest:
    """Node `n` has the edges `edges_from[n]:edges_from[n + 1]`, and only earlier nodes below it."""

    def __init__(self, domain: Domain, states: Iterable[frozenset[Atom]]) -> None:
        self.rules: dict[Rule, int] = {(): FREE}
        self.edges_from = [0]
        self.edge_rule: list[int] = []
        self.edge_cost: list[float] = []
        self.parts_from = [0]
        self.parts: list[int] = []
        self.roots: list[int] = []
        self.places: dict[int, set[tuple[int, int]]] = defaultdict(set)
        """For each rule, the charts and end times at which it could be used."""
        self._busy: dict[tuple[int, int], set[tuple[int, int]]] = defaultdict(set)
        self.no_ops = {name for name, action in domain.actions.items() if not action.effects}
        self._implied = _implied_arguments(domain, states)
        self._depth = nesting_order(list(domain.tasks.values()))

    def include(self, chart: Chart) -> None:
        nodes: dict[Cell, int] = {}
        known, steps = _known_cells(chart), chart.spans.history.plan.steps
        working = {time for time, call in enumerate(steps) if call[0] not in self.no_ops}
        for cell in sorted(chart.cells, key=lambda c: self._order(c, c in known)):
            if cell in known:
                nodes[cell] = self._close([(FREE, 0.0, [])])
            elif edges := [
                (*self._within(cell, parts, working), [nodes[part] for part in parts])
                for parts in cell.ways
                if all(part in nodes for part in parts) and self._nests(cell, parts)
            ]:
                nodes[cell] = self._close(edges)
        self.roots.append(self._close(self._endings(chart, nodes)))

    def fillers(self, rule: Rule) -> int:
        """How many of a rule's several subtasks hardly ever have work to do."""
        number, count = self.rules[rule], len(rule) - 1
        busy = (len(self._busy.get((number, position), ())) for position in range(count))
        return sum(8 * places < len(self.places[number]) for places in busy) if count > 1 else 0

    def use_cost(self, cell: Cell, parts: Parts) -> float:
        chosen = {name for part in parts for name in part.call[1:]}.difference(cell.call[1:])
        for part in parts:
            chosen.difference_update([part.call[i + 1] for i in self._implied[part.call[0]]])
        # Recursion on the right names each way point twice; on the left it must not gain by that.
        on_left = bool(parts) and parts[0].call[0] == cell.call[0] != parts[-1].call[0]
        return TASK + STRAIN * (parts in cell.strained) + CHOSEN_OBJECT * (len(chosen) + on_left)

    def _endings(self, chart: Chart, nodes: Mapping[Cell, int]) -> list[Edge]:
        """The ways to account for the whole region."""
        region, whole = chart.region, chart.whole()
        derived: list[Edge] = [(FREE, 0.0, [nodes[whole]])] if whole and whole in nodes else []
        if region.task and region.given is None:
            return [*derived, (FREE, FAILED_TEST, [])]
        prefixes = [self._close([(FREE, 0.0, [])])]
        for ending in chart.ending[1:]:
            cells = [c for same in ending.values() for c in same if c in nodes and c.first < c.last]
            edges = [(*self._at_top(c, chart), [prefixes[c.first], nodes[c]]) for c in cells]
            prefixes.append(self._close(edges))
        if region.task:
            return [*derived, (FREE, UNDERIVED_TASK, [prefixes[-1]])]
        unread = range(len(prefixes) // 2 if region.cut else 1)
        return [(FREE, UNREAD_ITEM * count, [prefixes[-1 - count]]) for count in unread]

    def _order(self, cell: Cell, known: bool) -> tuple[int, int]:
        return cell.last - cell.first, -1 if known else self._depth[cell.call[0]]

    def _nests(self, cell: Cell, parts: Parts) -> bool:
        """Whether a proposal keeps to the order of tasks that span the same items."""
        alike = (p for p in parts if p.first == cell.first and p.last == cell.last)
        own = self._depth[cell.call[0]]
        return bool(cell.ways[parts]) or all(
            p.is_step or self._depth[p.call[0]] < own for p in alike
        )

    def _at_top(self, cell: Cell, chart: Chart) -> tuple[int, float]:
        cost = ROOT + CHOSEN_OBJECT * len(set(cell.call[1:]))
        if cell.is_step:
            return FREE, cost + LOOSE_STEP
        return FREE if chart.region.task else self._number((TOP, cell.call[0]), cell), cost

    def _within(self, cell: Cell, parts: Parts, working: set[int]) -> tuple[int, float]:
        if cell.ways[parts]:
            return FREE, 0.0
        number, place = self._number(rule_of(cell, parts), cell), (len(self.roots), cell.end)
        for position, part in enumerate(parts):
            if not working.isdisjoint(range(part.start, part.end)):
                self._busy[number, position].add(place)
        return number, self.use_cost(cell, parts)

    def _number(self, rule: Rule, cell: Cell) -> int:
        number = self.rules.setdefault(rule, len(self.rules))
        self.places[number].add((len(self.roots), cell.end))
        return number

    def _close(self, edges: Sequence[Edge]) -> int:
        for rule, cost, parts in edges:
            self.edge_rule.append(rule)
            self.edge_cost.append(cost)
            self.parts += parts
            self.parts_from.append(len(self.parts))
        self.edges_from.append(len(self.edge_rule))
        return len(self.edges_from) - 2


def _known_cells(chart: Chart) -> set[Cell]:
    """The items, and the cells that known methods alone derive."""
    known = {cell for cell in chart.cells if cell.item}
    pending = [(c, parts) for c in chart.cells for parts, by in c.ways.items() if by]
    count = -1
    while count < (count := len(known)):
        known.update(cell for cell, parts in pending if known.issuperset(parts))
    return known


def _implied_arguments(domain: Domain, states: Iterable[frozenset[Atom]]) -> dict[str, list[int]]:
    """The arguments of each task and action that the state decides, such as where a truck is."""
    ambiguous = set()
    for state in states:
        rests = Counter((a[:i], a[i + 1 :]) for a in state for i in range(1, len(a)))
        ambiguous |= {(front[0], len(front) - 1) for (front, _), n in rests.items() if n > 1}
    return {
        name: [
            term
            for (predicate, terms), positive in domain.schema(name).requires
            for position, term in enumerate(terms)
            if positive and predicate in domain.fluents
            if isinstance(term, int) and (predicate, position) not in ambiguous
        ]
        for name in (*domain.tasks, *domain.actions)
    }
