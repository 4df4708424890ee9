"""With keys, an event that has none is in every slice if the formula names it, and else in none.

So the slices depend on the answer. A short search with all such events shows which it names.
"""

from __future__ import annotations

from dataclasses import replace

from tracelore.learning.attempt import Attempt
from tracelore.learning.best import Best
from tracelore.learning.frontier import SHORT_SIZE
from tracelore.learning.proof import Proof
from tracelore.learning.task import Task
from tracelore.model.slicing import TooManyCopies


def with_keyless_events(task: Task, ceiling: int, work: float) -> Task:
    """The same task, unless those events resolve its conflicts or give a size below `ceiling`."""
    if not task.keyless:
        return task
    trial = replace(task, joined=task.keyless)
    try:
        if trial.is_contradictory:
            return task
    except TooManyCopies:
        return task
    best = Best(trial.examples, task.sketch, trial.budget, min(ceiling - 1, 2 * SHORT_SIZE))
    attempt = Attempt(best, Proof(task.sketch.least_size), task.options, task.operators, [])
    for _ in attempt.turns:
        if attempt.work > work:
            break
    if best.formula and (named := task.keyless.intersection(best.formula.propositions())):
        narrow = replace(task, joined=named)
        return trial if narrow.is_contradictory else narrow
    return trial if task.is_contradictory else task
