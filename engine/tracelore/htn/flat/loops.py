"""A hierarchy for tasks that are over when nothing is left to do: take some steps, and go on.

    hunt by strike   strike(?snake, ?head, ?food), hunt
    hunt is done     when there is no mouse

Steps that always come together, or between which something is in hand, can be joined in one
method. Guards are learned as if the trees were recorded.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import reduce
from itertools import pairwise
from operator import or_

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.readings import Branch
from tracelore.htn.flat.episodes import Episode, Shape
from tracelore.htn.held_literals import Use
from tracelore.htn.model import Domain, Literal
from tracelore.htn.plans import Item

Run = tuple[Item, ...]

LONGEST_RUN = 8
"""As many subtasks as any inferred method may have."""
ACCIDENT = 1e-3
"""Two runs are joined if chance would put them together that often less than once in this many."""


def loop_trees(episodes: Sequence[Episode], domain: Domain, *, joined: bool) -> list[Branch]:
    """A tree for each episode."""
    busy = _busy_times({episode.history for episode in episodes}) if joined else {}
    runs = [_runs(episode, busy.get(episode.history, 0)) for episode in episodes]
    while joined and (pair := _inseparable([list(map(_shape, own)) for own in runs])):
        runs = [_joined(own, pair) for own in runs]
    pairs = list(zip(episodes, runs, strict=True))
    cases = _cases([(episode.history, run) for episode, own in pairs for run in own], domain)
    return [_tree(episode, own, cases, domain) for episode, own in pairs]


def _busy_times(histories: Collection[History]) -> dict[History, int]:
    """Those at which something is in hand: an atom of a kind that only ever holds for a moment."""
    lasting = {
        atom[0]
        for history in histories
        for atom, times in history.true.items()
        if times & (1 | 1 << len(history.plan.steps)) or "1" * LONGEST_RUN in f"{times:b}"
    }
    return {
        history: reduce(or_, (t for atom, t in history.true.items() if atom[0] not in lasting), 0)
        for history in histories
    }


def _runs(episode: Episode, busy: int) -> list[Run]:
    runs: list[Run] = []
    for item in episode.items:
        if runs and busy >> item.start & 1 and len(runs[-1]) < LONGEST_RUN:
            runs[-1] += (item,)
        else:
            runs.append((item,))
    return runs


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


def _cases(runs: Sequence[tuple[History, Run]], domain: Domain) -> dict[Shape, Literal]:
    """A step whose uses have nothing in common has several reasons, and one guard cannot say them.

    It gets one method for when the commonest atom holds, and one for the rest.
    """
    uses = defaultdict(list)
    for history, run in (each for each in runs if len(each[1]) == 1):
        uses[run[0].call[0]].append(Use(history, run[0].call[1:], run[0].start))
    cases: dict[Shape, Literal] = {}
    for name, own in uses.items():
        atoms = [a for a in domain.candidates(domain.actions[name].parameters) if a.variables]
        counts = Counter(each for each in map(Literal, atoms) for use in own if use.allows(each))
        for literal, count in counts.most_common(1):
            cases |= {(name,): literal} if count < len(own) else {}
    return cases


def _tree(
    episode: Episode, runs: Sequence[Run], cases: Mapping[Shape, Literal], domain: Domain
) -> Branch:
    """Nothing could guard the end of a task with no known goal, so its last steps end it."""
    call, end = episode.call, episode.end
    done = Branch(call, end, end, (), label=f"{call[0]}-done")
    rest = [done] if domain.tasks[call[0]].achieves or not runs else []
    for run in reversed(runs):
        steps = "-and-".join(dict.fromkeys(_shape(run)))
        label = f"{call[0]}-{'by' if rest else 'ending-with'}-{steps}"
        if case := cases.get(_shape(run)):
            holds = Use(episode.history, run[0].call[1:], run[0].start).allows(case)
            label += f"-{'if' if holds else 'unless'}-{case.pattern.name}"
        rest = [Branch(call, run[0].start, end, (*run, *rest), label=label)]
    return rest[0]
