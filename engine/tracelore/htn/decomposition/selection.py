"""Choosing a small set of rules that explains the plans and gives every task a use.

A rule is paid for once, however often it is used, which makes this a fixed-charge problem. Slope
scaling solves it locally: spread each rule's cost over its uses, take the cheapest trees at those
prices, and repeat. Seeded shocks then move the search from one local optimum to the next. The
amount of work is fixed, so the answer does not depend on the machine.
"""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from tracelore.deadline import Deadline
from tracelore.htn.decomposition.cheapest import BANNED, PerRule, TreeFinder
from tracelore.htn.decomposition.forest import FREE, TOP, Forest, Rule

RULE = 4
TOP_RULE = 6
"""The fixed cost of a method, and of a task at the top, in subtasks: heads and preconditions."""
RECURSION = 2
"""Recursion can mimic any sequence, so it has to earn its place."""
LEFT_RECURSION = 6
"""Planners that work depth first do not survive it."""
UNROLLING = 4
"""The same subtask twice in a row is more likely recursion."""
FILLER = 6
"""A subtask that never has work to do only soaks up idle steps; half, if it is such a step."""
SURPRISE = 0.1
"""For each nat of the choices among a task's rules."""
NEGLECT, NEGLECT_PER_REGION = 12, 0.6
"""For a task that is never used. It fades as the task is used in `FAIR_SHARE` of the regions."""
FAIR_SHARE = 0.15

DISCOURAGED = 1000.0
"""Dearer than any alternative, yet still there for a region that has none."""
TEMPERATURE = 1.5
"""At first a trial may be worse by a subtask or two; the slack falls to nothing."""
MOST_SHOCKS = 3000
EDGES_VISITED = {True: 1.5e8, False: 2.5e5}
"""The work of all the shocks together, when compiled and when not."""


class _Choice(NamedTuple):
    cost: float
    uses: PerRule


def choose_rules(forest: Forest, neglected: Collection[str], deadline: Deadline) -> set[Rule]:
    """`neglected` are the tasks that have no method yet."""
    uses = _Search(forest, neglected).run(deadline).uses
    return {
        rule for rule, number in forest.rules.items() if rule and rule[0] != TOP and uses[number]
    }


def _cost_of(rule: Rule, forest: Forest) -> float:
    task, *subtasks = rule
    if task == TOP:
        return TOP_RULE
    unrolled = sum(first == second != task for first, second in pairwise(subtasks))
    recursion = RECURSION * subtasks.count(task) + LEFT_RECURSION * (subtasks[:1] == [task])
    fillers = forest.fillers(rule) - sum(name in forest.no_ops for name in subtasks[:-1]) / 2
    return RULE + len(subtasks) + recursion + UNROLLING * unrolled + FILLER * fillers


class _Search:
    def __init__(self, forest: Forest, neglected: Collection[str]) -> None:
        rules = list(forest.rules)
        self._finder = TreeFinder(forest)
        self._random = np.random.default_rng(0)
        self._costs = np.array([_cost_of(rule, forest) if rule else 0.0 for rule in rules])
        self._reach = np.array([max(1, len(forest.places[n])) for n in range(len(rules))], float)
        # Whether a task has work to do is the state's choice, and no use of the task.
        self._working = np.array([not forest.no_ops.issuperset(rule[1:]) for rule in rules])
        tasks, self._task = np.unique([(*rule, TOP)[0] for rule in rules], return_inverse=True)
        self._neglected = np.isin(tasks, list(neglected))
        names = sorted({name for rule in rules for name in rule})
        self._mentions = np.array([[name in rule for rule in rules] for name in names])
        self._regions = len(forest.roots)
        affordable = EDGES_VISITED[self._finder.compiled] / len(forest.edge_rule)
        self._shocks = int(min(MOST_SHOCKS, 4 * (len(rules) - 1), affordable))

    def run(self, deadline: Deadline) -> _Choice:
        best = current = self._settle(self._costs / self._reach)
        for shock in range(self._shocks):
            if deadline.passed():
                break
            trial = self._settle(self._shocked(current))
            slack = TEMPERATURE * (1 - shock / self._shocks) * self._random.exponential()
            if trial.cost < current.cost + slack:
                current = trial
            if trial.cost < best.cost:
                best = trial
        return best

    def _shocked(self, choice: _Choice) -> PerRule:
        """Prices that keep most of the choice, upset a little of it, and tempt with other rules."""
        random, used = self._random, choice.uses > 0
        prices: PerRule = self._costs / self._reach * random.lognormal(0, 1, len(used))
        prices[used] *= random.choice([0.0, 0.1, 1.0])
        related = self._mentions[random.integers(len(self._mentions))]
        unused = np.flatnonzero(self._neglected & (self._by_task(choice.uses) == 0))
        match random.integers(4):
            case 0 if used.any():
                prices[random.choice(np.flatnonzero(used), random.integers(1, 3))] = DISCOURAGED
            case 1:
                prices[related & used & (random.random(len(used)) < 0.7)] = DISCOURAGED
            case 2:
                prices[random.choice(len(used), p=self._reach**2 / (self._reach**2).sum())] = -1
            case _:
                favoured = self._task == random.choice(unused) if len(unused) else related
                prices[favoured] -= random.exponential(0.3)
        prices[FREE] = 0
        return prices

    def _settle(self, prices: PerRule) -> _Choice:
        best = _Choice(math.inf, prices)
        while True:
            cost, uses = self._finder.cheapest(prices)
            used, of_task = uses > 0, self._by_task(uses)
            odds = np.maximum(of_task, 1)[self._task] / np.maximum(uses, 1)
            surprise = SURPRISE * self._working * np.log(odds)
            neglect = np.exp(-of_task[self._neglected] / (FAIR_SHARE * self._regions)).sum()
            cost += (self._costs + surprise * uses)[used].sum()
            cost += (NEGLECT + NEGLECT_PER_REGION * self._regions) * neglect
            if cost >= best.cost - 1e-9:
                return best
            best = _Choice(cost, uses)
            prices = np.where(used, self._costs / np.maximum(uses, 1) + surprise, BANNED)
            # A task's only rule pays for itself, by giving that task a use.
            only = (self._neglected & (self._by_task(used.astype(float)) == 1))[self._task]
            prices[only & used & self._working] = 0
            prices[FREE] = 0

    def _by_task(self, amounts: PerRule) -> PerRule:
        """Totals over each task's working rules."""
        return np.bincount(self._task, amounts * self._working).astype(float)
