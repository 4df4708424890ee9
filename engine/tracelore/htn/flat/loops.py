"""A hierarchy for tasks that are over when nothing is left to do: take some steps, and go on.

    hunt by strike   strike(?snake, ?head, ?food), hunt
    hunt is done     when there is no mouse

Steps that always come together can be joined in one method. Guards are learned as if the trees
were recorded.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from tracelore.htn.decomposition.readings import Branch
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.model import Domain
from tracelore.htn.plans import Item

Run = tuple[Item, ...]
Shape = tuple[str, ...]

LONGEST_RUN = 8
"""As many subtasks as any inferred method may have."""
ACCIDENT = 1e-3
"""Two runs are joined if chance would put them together that often less than once in this many."""


def loop_trees(episodes: Sequence[Episode], domain: Domain, *, joined: bool) -> list[Branch]:
    """A tree for each episode."""
    runs: list[list[Run]] = [
        [(Item(history.plan.steps[time], time, time + 1),) for time in range(start, end)]
        for history, _, start, end, _ in episodes
    ]
    while joined and (pair := _inseparable([list(map(_shape, own)) for own in runs])):
        runs = [_joined(own, pair) for own in runs]
    return [_tree(episode, own, domain) for episode, own in zip(episodes, runs, strict=True)]


def _shape(run: Run) -> Shape:
    return tuple(item.call[0] for item in run)


def _inseparable(shapes: Sequence[Sequence[Shape]]) -> tuple[Shape, Shape] | None:
    """Two runs of which the first is always followed by the second."""
    counts = Counter(shape for own in shapes for shape in own)
    pairs = Counter(pair for own in shapes for pair in pairwise(own))
    for (first, second), count in pairs.most_common():
        fits = first != second and len(first + second) <= LONGEST_RUN
        if (
            fits
            and count == counts[first]
            and (counts[second] / counts.total()) ** count < ACCIDENT
        ):
            return first, second
    return None


def _joined(runs: Sequence[Run], pair: tuple[Shape, Shape]) -> list[Run]:
    joined: list[Run] = []
    for run in runs:
        if joined and (_shape(joined[-1]), _shape(run)) == pair:
            joined[-1] += run
        else:
            joined.append(run)
    return joined


def _tree(episode: Episode, runs: Sequence[Run], domain: Domain) -> Branch:
    """Nothing could guard the end of a task with no known goal, so its last steps end it."""
    call, end = episode.call, episode.end
    done = Branch(call, end, end, (), label=f"{call[0]}-done")
    rest = [done] if domain.tasks[call[0]].achieves or not runs else []
    for run in reversed(runs):
        steps = "-and-".join(dict.fromkeys(_shape(run)))
        label = f"{call[0]}-{'by' if rest else 'ending-with'}-{steps}"
        rest = [Branch(call, run[0].start, end, (*run, *rest), label=label)]
    return rest[0]
