"""When `learn` looks for short formulas beside the exact one, and when it leads with one."""

from __future__ import annotations

from tracelore.learning.best import Best
from tracelore.learning.frontier import SHORT_SIZE, Frontier, Row
from tracelore.learning.task import Task

# A rule and an exception to it take more.
_LARGEST_UNDOUBTED = 10
# The search starts once work times size is this: at once for a size in the hundreds, but never
# before the heuristics have had a round.
_DUE = 40e9
_EARLIEST_NANOSECONDS = 150e6
_NANOSECONDS = 500e6
# Few traces support only a very short formula, and are typically being edited.
_NANOSECONDS_AN_EXAMPLE = 1e6
# Beside a formula that may well be the true one, it gets only this share of the work.
_PLAUSIBLE_SIZE = 4 * SHORT_SIZE
_SHARE = 0.015
# Noise can be spent on the rarer label alone. Below this balanced accuracy, it has been.
_NEGLECTFUL = 0.6


def shortening_work(task: Task, best: Best, work: float, *, settled: bool) -> float:
    """How much to spend on short formulas, after so much on exact ones. Zero is not yet."""
    if not (settled or work > _EARLIEST_NANOSECONDS):
        return 0
    full = min(_NANOSECONDS, _NANOSECONDS_AN_EXAMPLE * len(task.examples))
    if task.is_contradictory or wants_closest(task, best):
        return full
    if best.wrong is None or task.examples.lacks_a_label:
        return 0
    if best.errors and task.examples.balanced_accuracy(best.wrong) < _NEGLECTFUL:
        return full
    if best.ceiling > _LARGEST_UNDOUBTED and (settled or work * best.ceiling > _DUE):
        return full if best.ceiling > _PLAUSIBLE_SIZE else max(work * _SHARE, 5e6)
    return 0


def wants_closest(task: Task, best: Best) -> bool:
    return bool(task.options.max_size and task.options.noise and best.formula is None)


def leading_row(frontier: Frontier, best: Best, closest: Frontier | None) -> Row | None:
    """The short formula to show before the answer, if that one explains less."""
    if (row := frontier.tersest()) is None:
        return None
    is_telling = frontier.beats_guessing(row)
    if best.wrong is not None:
        size, errors = best.ceiling, best.examples.by_label(best.wrong)
        is_doubtful = size > max(_LARGEST_UNDOUBTED, row.formula.size) and (
            is_telling or size > 2 * SHORT_SIZE
        )
        if is_doubtful and frontier.is_terser_than(size, *errors):
            return row
        accuracy = best.examples.balanced_accuracy(best.wrong)
    elif closest and closest.rows:
        accuracy = closest.accuracy(closest.rows[-1])
    else:
        return row if frontier.task.is_contradictory else None
    return row if is_telling and accuracy < _NEGLECTFUL < frontier.accuracy(row) else None
