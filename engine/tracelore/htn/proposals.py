"""Decompositions that no known method gives, proposed from the causal links in a plan.

Annotations alone allow a hundred spans for each true one, and any tiling of each. A proposal must
also make sense:

- Its key subtask brings about something that the task achieves.
- Each subtask before that supplies something that a later one, or the task, still needs.
- At most one subtask follows the key, to tidy up after the others.
- A task with nothing to do has no subtasks, or one action with no effects.

A link through a by-product, rather than through what a subtask is for, makes a proposal strained.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import cache
from itertools import chain
from typing import NamedTuple

from tracelore.htn.causes import Causes, Facts, negations
from tracelore.htn.chart import Cell, Chart, Parts
from tracelore.htn.model import Atom
from tracelore.htn.sightings import between
from tracelore.htn.spans import nesting_order

MOST_EMPTY_SUBTASKS = 2


class _Aim(NamedTuple):
    """Tasks of one name that achieve the same facts, and a subtask that completes them."""

    tasks: list[Atom]
    key: Cell
    by_product: bool


class _Draft(NamedTuple):
    parts: Parts
    needs: Facts
    unmet: Facts
    """What the task achieves and none of the parts does."""
    strained: bool


class Proposer:
    def __init__(self, chart: Chart, *, widest: int, empty_methods: bool) -> None:
        self._chart, self._spans = chart, chart.spans
        self._causes = Causes(chart.spans)
        self._gives, self._needs = self._causes.gives, self._causes.needs
        self._widest, self._empty_methods = widest, empty_methods
        self._depth = nesting_order(list(chart.spans.domain.tasks.values()))
        self._offers_at = cache(self._find_offers)
        self._closed: set[tuple[Atom, Parts]] = set()
        """Proposals that take no subtask to tidy up."""

    def fill(self) -> Chart:
        return self._chart.fill(self._propose_empty if self._empty_methods else None, self._propose)

    def _propose_empty(self, position: int) -> None:
        time = self._chart.times[position]
        for call in self._causes.calls:
            if len(set(call[1:])) == len(call) - 1 and self._spans.allows(call, time, time):
                self._chart.add(call, position, position, (), None)

    def _propose(self, cell: Cell) -> None:
        if cell.is_step and not self._gives(cell.call):
            self._propose_no_op(cell)
            return
        for aim in self._aims(cell):
            unmet = self._gives(aim.tasks[0]) - self._met_by(cell)
            draft = _Draft((cell,), self._needs(cell.call), unmet, aim.by_product)
            self._grow(aim, draft)
            for empty in self._ending_at(cell.last) if unmet else ():
                gives = self._gives(empty.call)
                if empty.first == cell.last and gives and gives <= unmet:
                    self._grow(aim, draft._replace(parts=(cell, empty), unmet=unmet - gives))
        for earlier in self._ending_at(cell.first) if cell.start < cell.end else ():
            if earlier.ways and self._spans.bounds(earlier.call)[1] >> cell.end & 1:
                self._tidy_up(earlier, cell)

    def _propose_no_op(self, cell: Cell) -> None:
        objects = set(cell.call[1:])
        for call in self._causes.calls:
            if objects <= set(call[1:]) and self._spans.allows(call, cell.start, cell.end):
                self._chart.add(call, cell.first, cell.last, (cell,), None)

    def _aims(self, key: Cell) -> Iterable[_Aim]:
        gives = self._gives(key.call)
        made = self._causes.made(key.start, key.end)
        aims: dict[tuple[str, Facts], _Aim] = {}
        for fact in (*sorted(gives), *sorted(self._by_products(key) - gives)):
            for call in self._causes.tasks_achieving(fact):
                goal = self._gives(call)
                if fact in gives:
                    fits = fact in made or gives < goal
                else:
                    fits = self._depth[key.call[0]] < self._depth[call[0]]
                if fits and self._spans.bounds(call)[1] >> key.end & 1:
                    aim = aims.setdefault((call[0], goal), _Aim([], key, fact not in gives))
                    if call not in aim.tasks:
                        aim.tasks.append(call)
        return aims.values()

    def _grow(self, aim: _Aim, draft: _Draft) -> None:
        """Propose the draft for the tasks, and then each way to put one more subtask before it."""
        parts, task = draft.parts, aim.tasks[0]
        first = parts[0].first
        if self._belongs_deeper(aim, parts[0].start):
            return
        if not draft.unmet:
            self._offer(aim, draft)
        left_recursive = parts[0].call[0] == task[0] and parts[0] is not aim.key
        if len(parts) == self._widest or left_recursive:
            return
        empties = sum(part.first == part.last for part in parts)
        # What the task itself requires is for others to supply.
        assumed = frozenset.intersection(*map(self._needs, aim.tasks))
        wanted = draft.needs | draft.unmet | self._relied_on(parts)
        for cell, offered in self._offers_at(first):
            if wanted.isdisjoint(offered):
                continue
            if cell.first == first and (empties == MOST_EMPTY_SUBTASKS or cell.call == task):
                continue
            done = self._causes.done(task, cell.end) and not self._causes.done(task, cell.start)
            if done and not draft.unmet:
                continue
            supplies = self._supplies(cell, task, draft, assumed)
            if supplies or (not draft.strained and self._clears_way(cell, task, parts, assumed)):
                met = self._met_by(cell)
                needs = draft.needs - met | self._needs(cell.call)
                strained = draft.strained or not supplies
                self._grow(aim, _Draft((cell, *parts), needs, draft.unmet - met, strained))

    def _offer(self, aim: _Aim, draft: _Draft) -> None:
        parts, example = draft.parts, aim.tasks[0]
        start = parts[0].start
        incidental = aim.by_product or (aim.key.is_step and self._by_products(aim.key))
        if incidental and self._causes.done(example, start):
            return
        mentioned = self._causes.subjects(example).union(*(part.call[1:] for part in parts))
        for task in aim.tasks:
            if self._spans.bounds(task)[0] >> start & 1 and mentioned.issuperset(task[1:]):
                cell = self._chart.add(task, parts[0].first, parts[-1].last, parts, None)
                # Any sequence of tasks can be passed off as one task that calls itself.
                mimics = aim.key.call[0] == task[0] and not parts[0].is_step and not draft.strained
                if aim.by_product or mimics:
                    cell.strained.add(parts)
                if aim.by_product:
                    self._closed.add((task, parts))

    def _belongs_deeper(self, aim: _Aim, start: int) -> bool:
        """Whether the key is a step that an inner task could stand for."""
        task = aim.tasks[0]
        return aim.key.is_step and any(
            self._depth[job[0]] < self._depth[task[0]]
            and self._spans.bounds(job)[0] & between(start, aim.key.start)
            for job in self._causes.jobs(aim.key.call)
        )

    def _supplies(self, cell: Cell, task: Atom, draft: _Draft, assumed: Facts) -> bool:
        gives, needs = self._gives(cell.call), draft.needs | draft.unmet
        if not cell.is_step:
            useful = gives & needs - assumed
            changed = useful & self._causes.changes(cell.start, cell.end)
            return bool(changed or (useful and gives <= needs))
        if draft.parts[0].call[0] == task[0] and not self._by_products(cell):
            subjects = self._causes.subjects(task)
            needs |= {f for f in self._relied_on(draft.parts) if subjects.intersection(f[0][1:])}
        # An atom with no objects, such as a free hand, would link every step to the next.
        if not any(len(atom) > 1 or len(gives) == 1 for atom, _ in gives & needs - assumed):
            return False
        # A step that does all of another task's job is taken to be under that task.
        jobs = {
            job[0]
            for job in self._causes.jobs(cell.call)
            if self._gives(job) <= needs or self._needs(job)
            if any(other.call == job for other in self._chart.ending[cell.last].get(job[0], ()))
        }
        recursive = any(part.call[0] == task[0] for part in draft.parts)
        return not jobs or (recursive and task[0] in jobs)

    def _clears_way(self, cell: Cell, task: Atom, parts: Parts, assumed: Facts) -> bool:
        """Whether a task changes something about another's own objects, which that relies on."""
        if cell.is_step:
            return False
        subjects = self._causes.subjects(task)
        cleared = self._by_products(cell) & self._relied_on(parts) - assumed
        return any(atom[1:] and subjects.issuperset(atom[1:]) for atom, _ in cleared)

    def _tidy_up(self, earlier: Cell, cell: Cell) -> None:
        """Add the cell to each proposal for the earlier task, if it undoes or ends their work."""
        made = {f for f in self._causes.made(earlier.start, earlier.end) if len(f[0]) > 1}
        undone = made & negations(self._gives(cell.call))
        builds_on = not made.isdisjoint(self._needs(cell.call))
        if cell.is_step:
            steps = self._spans.history.plan.steps[earlier.start : earlier.end]
            familiar = {name for step in steps for name in step[1:]}.issuperset(cell.call[1:])
            tidies = familiar and bool(undone or builds_on)
        else:
            restores = undone & self._causes.changes(earlier.start, earlier.end)
            tidies = bool(restores or (undone and builds_on)) and not self._only_strained(cell)
        for parts in list(earlier.ways) if tidies else ():
            if 0 < len(parts) < self._widest and (earlier.call, parts) not in self._closed:
                longer = (*parts, cell)
                self._closed.add((earlier.call, longer))
                extended = self._chart.add(earlier.call, earlier.first, cell.last, longer, None)
                if not undone:
                    extended.strained.add(longer)

    def _met_by(self, cell: Cell) -> Facts:
        return self._gives(cell.call) | self._causes.changes(cell.start, cell.end)

    def _by_products(self, cell: Cell) -> Facts:
        if self._only_strained(cell):
            return frozenset()
        return self._causes.by_products(cell.call, cell.start, cell.end)

    def _only_strained(self, cell: Cell) -> bool:
        return not cell.item and cell.strained.issuperset(cell.ways)

    def _relied_on(self, parts: Parts) -> Facts:
        """What steps under the subtasks need, if the first subtask is a task with work to do."""
        if parts[0].is_step or parts[0].start == parts[0].end:
            return frozenset()
        return self._causes.inner_needs(parts[0].start, parts[-1].end)

    def _find_offers(self, position: int) -> list[tuple[Cell, Facts]]:
        """The cells that end at a position already passed, each with all that it could supply."""
        return [(c, self._gives(c.call) | self._by_products(c)) for c in self._ending_at(position)]

    def _ending_at(self, position: int) -> list[Cell]:
        return list(chain.from_iterable(self._chart.ending[position].values()))
