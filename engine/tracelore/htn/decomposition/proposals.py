"""Decompositions that no known method gives, proposed from the causal links in a plan.

Annotations alone allow a hundred spans for each true one, and any tiling of each. A proposal must
also make sense:

- Its key subtask brings about something that the task achieves.
- Each subtask before that supplies something that a later one, or the task, still needs.
- At most one subtask follows the key, to tidy up after the others, with one more to prepare it.
- It does not start between two steps of which the first only prepares the second.
- A task with nothing to do has no subtasks, or one action with no effects.

One link may go through a by-product, rather than through what a subtask is for, and one action with
no effects may stand anywhere.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import chain
from typing import NamedTuple

from tracelore.htn.actions.sightings import between
from tracelore.htn.decomposition.causes import Causes, Facts, negations
from tracelore.htn.decomposition.chart import Cell, Chart, Parts
from tracelore.htn.decomposition.spans import nesting_order
from tracelore.htn.model import Atom, Fact

MOST_EMPTY_SUBTASKS = 2
"""Any number of tasks may be idle at one time; each one more multiplies the proposals."""


class _Aim(NamedTuple):
    """Tasks of one name that achieve the same facts, and a subtask that completes them."""

    tasks: list[Atom]
    key: Cell
    anchor: Atom | None
    """Why the key completes them, if it does so only as a by-product."""


class _Draft(NamedTuple):
    parts: Parts
    needs: Facts
    unmet: Facts
    """What the task achieves and none of the parts does."""
    anchor: Atom | None
    met: Facts = frozenset()
    """What the parts before the key see to."""
    padded: bool = False


class Proposer:
    def __init__(self, chart: Chart, *, widest: int, empty_methods: bool) -> None:
        self._chart, self._spans = chart, chart.spans
        self._causes = Causes(chart.spans)
        self._gives, self._needs = self._causes.gives, self._causes.needs
        self._widest, self._empty_methods = widest, empty_methods
        self._depth = nesting_order(list(chart.spans.domain.tasks.values()))
        self._offers_at = cache(self._find_offers)
        self._tidied: set[tuple[Atom, Parts]] = set()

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
            draft = _Draft((cell,), self._needs(cell.call), unmet, aim.anchor)
            self._grow(aim, draft)
            for empty in self._ending_at(cell.last) if unmet else ():
                gives = self._gives(empty.call)
                if empty.first == cell.last and gives and gives <= unmet:
                    self._grow(aim, draft._replace(parts=(cell, empty), unmet=unmet - gives))
        for earlier in self._ending_at(cell.first) if cell.start < cell.end else ():
            self._tidy_up(earlier, (cell,))
            if cell.is_step and self._gives(earlier.call) & self._needs(cell.call):
                for worker in self._ending_at(earlier.first) if not earlier.is_step else ():
                    self._tidy_up(worker, (earlier, cell))

    def _propose_no_op(self, cell: Cell) -> None:
        objects = set(cell.call[1:])
        for call in self._causes.calls:
            if objects <= set(call[1:]) and self._spans.allows(call, cell.start, cell.end):
                self._chart.add(call, cell.first, cell.last, (cell,), None)

    def _aims(self, key: Cell) -> Iterable[_Aim]:
        gives = self._gives(key.call)
        made = self._causes.made(key.start, key.end)
        aims: dict[tuple[str, Facts], _Aim] = {}
        for fact in (*sorted(gives), *sorted(self._by_products(key).keys() - gives)):
            anchor = None if fact in gives else self._by_products(key)[fact]
            for call in self._causes.tasks_achieving(fact):
                goal = self._gives(call)
                if fact in gives:
                    fits = fact in made or gives < goal
                else:
                    fits = self._depth[key.call[0]] < self._depth[call[0]]
                if fits and self._spans.bounds(call)[1] >> key.end & 1:
                    aim = aims.setdefault((call[0], goal), _Aim([], key, anchor))
                    if call not in aim.tasks:
                        aim.tasks.append(call)
        return aims.values()

    def _grow(self, aim: _Aim, draft: _Draft) -> None:
        """Propose the draft for the tasks, and then each way to put one more subtask before it."""
        parts, task = draft.parts, aim.tasks[0]
        first = parts[0].first
        if self._belongs_deeper(aim, parts[0].start):
            return
        if not draft.unmet and not (parts[0].is_step and not self._gives(parts[0].call)):
            self._offer(aim, draft)
        left_recursive = parts[0].call[0] == task[0] and parts[0] is not aim.key
        if len(parts) == self._widest or left_recursive:
            return
        empties = sum(part.first == part.last for part in parts)
        # What the task itself requires is for others to supply.
        assumed = frozenset.intersection(*map(self._needs, aim.tasks))
        wanted = draft.needs | draft.unmet | self._relied_on(parts)
        for cell, offered in self._offers_at(first):
            if cell.is_step and not offered and not draft.padded:
                self._grow(aim, draft._replace(parts=(cell, *parts), padded=True))
            if wanted.isdisjoint(offered):
                continue
            if cell.first == first and (empties == MOST_EMPTY_SUBTASKS or cell.call == task):
                continue
            done = self._causes.done(task, cell.end) and not self._causes.done(task, cell.start)
            if done and not draft.unmet:
                continue
            anchor = draft.anchor
            if not self._supplies(cell, task, draft, assumed):
                anchor = None if draft.anchor else self._clears_way(cell, task, parts, assumed)
                if anchor is None:
                    continue
            met = self._met_by(cell)
            needs, unmet = draft.needs - met | self._needs(cell.call), draft.unmet - met
            self._grow(
                aim, _Draft((cell, *parts), needs, unmet, anchor, draft.met | met, draft.padded)
            )

    def _offer(self, aim: _Aim, draft: _Draft) -> None:
        parts, example, key = draft.parts, aim.tasks[0], aim.key
        start = parts[0].start
        incidental = aim.anchor or (key.is_step and self._causes.is_mixed(key.call))
        if incidental and self._causes.done(example, start):
            return
        if draft.anchor and not self._spans.history.holds((draft.anchor, True)) >> start & 1:
            return
        if (in_hand := self._causes.in_hand(start)) and in_hand.isdisjoint(self._needs(example)):
            return
        # Any sequence of tasks can be passed off as one task that calls itself.
        mimics = key.call[0] == example[0] and not parts[0].is_step and not draft.anchor
        mentioned = self._causes.subjects(example).union(*(part.call[1:] for part in parts))
        for task in aim.tasks:
            if self._spans.bounds(task)[0] >> start & 1 and mentioned.issuperset(task[1:]):
                self._add(task, parts, draft.anchor, bool(aim.anchor or mimics))

    def _add(self, task: Atom, parts: Parts, anchor: Atom | None, strained: bool) -> None:
        cell = self._chart.add(task, parts[0].first, parts[-1].last, parts, None)
        if anchor:
            cell.anchors[parts] = anchor
        if strained:
            cell.strained.add(parts)

    def _belongs_deeper(self, aim: _Aim, start: int) -> bool:
        """Whether the key is a step that an inner task could stand for."""
        task, before = aim.tasks[0], between(start, aim.key.start)
        return aim.key.is_step and any(
            self._depth[job[0]] < self._depth[task[0]]
            and self._spans.bounds(job)[0] & before
            and not self._causes.done_times(job) & before
            for job in self._causes.jobs(aim.key.call)
        )

    def _supplies(self, cell: Cell, task: Atom, draft: _Draft, assumed: Facts) -> bool:
        gives, needs = self._gives(cell.call), draft.needs | draft.unmet
        if not cell.is_step:
            subjects, inner = self._causes.subjects(task), self._relied_on(draft.parts)
            if cell.call[0] != task[0]:
                needs |= {f for f in gives & inner - draft.met if subjects.issuperset(f[0][1:])}
            useful = gives & needs - assumed
            changed = useful & self._causes.changes(cell.start, cell.end)
            return bool(changed or (useful and gives <= needs))
        if draft.parts[0].call[0] == task[0] and not self._causes.is_mixed(cell.call):
            subjects = self._causes.subjects(task)
            needs |= {f for f in self._relied_on(draft.parts) if subjects.intersection(f[0][1:])}
        # An atom with no objects, such as a free hand, would link every step to the next.
        if not any(len(atom) > 1 or len(gives) == 1 for atom, _ in gives & needs - assumed):
            return False
        if self._releases(draft.parts[0], cell):
            return True
        # A step that does all of another task's job is taken to be under that task.
        jobs = {
            job[0]
            for job in self._causes.jobs(cell.call)
            if self._gives(job) <= needs or self._needs(job)
            if any(other.call == job for other in self._chart.ending[cell.last].get(job[0], ()))
        }
        recursive = any(part.call[0] == task[0] for part in draft.parts)
        return not jobs or (recursive and task[0] in jobs)

    def _clears_way(self, cell: Cell, task: Atom, parts: Parts, assumed: Facts) -> Atom | None:
        """The anchor of a by-product about the task's own objects, which it relies on."""
        subjects, relied_on = self._causes.subjects(task), self._relied_on(parts) - assumed
        for fact, anchor in self._by_products(cell).items():
            if fact in relied_on and subjects.issuperset(fact[0][1:]):
                return anchor
        return None

    def _tidy_up(self, earlier: Cell, tail: Parts) -> None:
        """Add the tail to each proposal for the earlier task, if it undoes or ends their work."""
        cell = tail[-1]
        if not earlier.ways or not self._spans.bounds(earlier.call)[1] >> cell.end & 1:
            return
        changes = self._causes.changes(earlier.start, earlier.end)
        made = {f for f in self._causes.made(earlier.start, earlier.end) if len(f[0]) > 1}
        undoes = negations(self._gives(cell.call))
        builds_on = not made.isdisjoint(self._needs(cell.call))
        releases = self._releases(cell, earlier)
        if len(tail) > 1 or releases:
            tidies = releases
        elif cell.is_step:
            steps = self._spans.history.plan.steps[earlier.start : earlier.end]
            familiar = {name for step in steps for name in step[1:]}.issuperset(cell.call[1:])
            tidies = familiar and bool(made & undoes or builds_on)
        else:
            restores = made & undoes & changes
            tidies = bool(restores or (made & undoes and builds_on)) and not self._only_strained(
                cell
            )
        for parts in list(earlier.ways) if tidies else ():
            longer, weak = (*parts, *tail), parts in earlier.strained
            fits = len(tail) < len(longer) <= self._widest and (releases or not weak)
            if fits and (earlier.call, parts) not in self._tidied:
                self._tidied.add((earlier.call, longer))
                self._add(
                    earlier.call, longer, earlier.anchors.get(parts), weak or not made & undoes
                )

    def _releases(self, step: Cell, earlier: Cell) -> bool:
        """Whether a step gives back what was taken, such as a hand, and uses up what was made."""
        undone = negations(self._gives(step.call)) & self._causes.changes(
            earlier.start, earlier.end
        )
        return step.is_step and {value for _, value in undone} == {True, False}

    def _met_by(self, cell: Cell) -> Facts:
        return self._gives(cell.call) | self._causes.changes(cell.start, cell.end)

    def _by_products(self, cell: Cell) -> Mapping[Fact, Atom]:
        if cell.is_step or self._only_strained(cell):
            return {}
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
        return [
            (c, self._gives(c.call) | self._by_products(c).keys())
            for c in self._ending_at(position)
        ]

    def _ending_at(self, position: int) -> list[Cell]:
        return list(chain.from_iterable(self._chart.ending[position].values()))
