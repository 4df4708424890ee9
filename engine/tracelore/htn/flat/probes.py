"""Problems and episodes for plans that do not even say which tasks they were made for.

Wherever a step completes what an annotated task achieves, the plan so far is one way to do that
task: an episode to learn from, and a problem that is known to have a solution.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence

from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import times_in
from tracelore.htn.decomposition.hierarchy import Hierarchy
from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.held_literals import spread
from tracelore.htn.model import Domain, Fact
from tracelore.htn.planner import network_of
from tracelore.htn.plans import PlanningProblem
from tracelore_grammar.source import NOWHERE

PLANS = 80
"""As many as the search for methods samples."""
PROBES_PER_TASK = 30
"""Enough to tell a model that fails one problem in five from one that is sound."""
ROOT_SHARE = 0.2
"""A task that is at the top of the inferred trees less often than this may be there by accident."""


def top_tasks(hierarchy: Hierarchy) -> set[str]:
    """Those that problems are likely to ask for: often at the top, or under no other task."""
    domain = hierarchy.domain
    readings = (reading for parse in hierarchy.parses for reading in parse.readings.values())
    roots = Counter(root.call[0] for reading in readings for root in reading.roots)
    below = {c.name for m in domain.methods for c in m.subtasks if c.name != m.task.name}
    often = {name for name, count in roots.items() if count >= ROOT_SHARE * roots.total()}
    return {
        name
        for name, t in domain.tasks.items()
        if t.achieves and (name in often or name not in below)
    }


def closing_tasks(episodes: Sequence[Episode], domain: Domain) -> set[str]:
    """Plans stop when their tasks are done. Of those that a last step completes, the most exact."""
    last = defaultdict(list)
    for episode in episodes:
        goals = domain.outcome(episode.call[0])
        objects = len({variable for goal in goals for variable in goal.pattern.variables})
        last[episode.history].append(((episode.end, not episode.start, objects), episode.call[0]))
    counts = Counter(
        name for own in last.values() for name in {n for key, n in own if key == max(own)[0]}
    )
    return {name for name, count in counts.items() if count >= ROOT_SHARE * len(last)}


def completions(histories: Sequence[History], domain: Domain) -> list[Episode]:
    """Each from the earliest time, since it last held, at which the task could have begun."""
    return [each for history in histories[:PLANS] for each in _completions(history, domain)]


def _completions(history: History, domain: Domain) -> Iterator[Episode]:
    spans = Spans(history, domain)
    for task in (task for task in domain.tasks.values() if task.achieves):
        for call in spans.calls(task.name, {}):
            starts, done = spans.bounds(call)
            for end in (
                times_in(done & ~(done << 1) & ~1) if len({*call[1:]}) == len(call) - 1 else ()
            ):
                since = (done & (1 << end) - 1).bit_length()
                if (start := next(times_in(starts >> since << since), end)) < end:
                    yield Episode(history, call, start, end)


def in_sequence(episodes: Sequence[Episode], tasks: Collection[str]) -> Iterator[Episode]:
    """Those of these tasks, cut so that each starts where the one before it ends."""
    ends: dict[History, int] = defaultdict(int)
    for episode in sorted((e for e in episodes if e.call[0] in tasks), key=lambda e: e.end):
        if (start := ends[episode.history]) < episode.end:
            ends[episode.history] = episode.end
            yield episode._replace(start=start)


def on_purpose(
    episodes: Sequence[Episode], shown: Sequence[Episode], domain: Domain
) -> Iterator[Episode]:
    """Each cut to the `shown` episode in which it ends, unless it is a by-product of that one."""

    def goals(episode: Episode) -> set[Fact]:
        return {goal.ground(episode.call[1:]) for goal in domain.outcome(episode.call[0])}

    around = {(e.history, end): e for e in shown for end in range(e.start + 1, e.end + 1)}
    for episode in episodes:
        outer = around.get((episode.history, episode.end), episode)
        if outer.end > episode.end or goals(outer) & goals(episode):
            yield episode._replace(start=max(episode.start, outer.start))


def probes(episodes: Sequence[Episode], tasks: Collection[str]) -> list[PlanningProblem]:
    """Only from the first state, since no task may start from one in the middle of another."""
    usable = [episode for episode in episodes if not episode.start]
    return [
        PlanningProblem(dict(history.plan.objects), history.state(0), network_of([call]), NOWHERE)
        for task in sorted(tasks)
        for history, call, *_ in spread([e for e in usable if e.call[0] == task], PROBES_PER_TASK)
    ]
