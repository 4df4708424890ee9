"""Dropping inferred methods that the others make needless, by MaxSAT over hitting sets."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

from tracelore.deadline import Deadline
from tracelore.htn.decomposition.chart import Chart
from tracelore.htn.decomposition.readings import TASK, Reading, best_reading
from tracelore.htn.maxsat import Clause, optimum
from tracelore.htn.model import Structure


def redundant_structures(
    optional: Collection[Structure], regions: Sequence[tuple[Chart, Reading]], deadline: Deadline
) -> set[Structure]:
    """The heaviest set without which every region reads as well as it does now."""
    numbers = {structure: n for n, structure in enumerate(sorted(optional, key=repr), 1)}
    costs: dict[Clause, int] = {
        (-n,): 4 + len(structure.subtasks) for structure, n in numbers.items()
    }
    needs: list[Clause] = []
    while not deadline.passed():
        kept = optimum(needs, costs)
        dropped = [structure for structure, n in numbers.items() if n not in kept]
        harmed = next((r for r in regions if dropped and _reads_worse(*r, set(dropped))), None)
        if harmed is None:
            return set(dropped)
        # Put back all that do not mend the region. One of the rest is needed.
        missed = set(dropped)
        for structure in dropped:
            if _reads_worse(*harmed, missed - {structure}):
                missed.remove(structure)
        if not missed:
            break
        needs.append(tuple(sorted(numbers[structure] for structure in missed)))
    return set()


def _reads_worse(chart: Chart, before: Reading, dropped: set[Structure]) -> bool:
    now = best_reading(chart, lambda cell, parts: math.inf if cell.ways[parts] in dropped else TASK)
    return (not now.explained, len(now.roots)) > (not before.explained, len(before.roots))
