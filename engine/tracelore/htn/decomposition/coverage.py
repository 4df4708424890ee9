"""Tasks that the plans show can be done, and that the model cannot plan.

A few methods may explain every plan and still leave a task helpless: nothing says which tasks the
plans were made for. Wherever a run of top-level tasks happens to achieve another task, that is a
problem with a known solution, and a test for the model.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.causes import Causes
from tracelore.htn.decomposition.chart import Gap, Region
from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.model import Atom, Basis, Domain, Method
from tracelore.htn.planner import Search, network_of
from tracelore.htn.plans import Item

LONGEST_RUN = 5
MOST_STEPS = 48
"""A test spans a few top-level tasks, and no more steps than induction reads at once."""
TESTS_PER_TASK = 60
STEPS_PER_TEST = 1000
STEPS_PER_TASK = 16_000
"""A sound model solves a test in tens of steps, so only helpless tasks use these up."""


Root = tuple[Atom, int]
"""A top-level task or step, and the time at which it ends."""


def unplannable(domain: Domain, plans: Sequence[tuple[History, tuple[Root, ...]]]) -> list[Gap]:
    direct = (method for method in domain.methods if _aims_at_goal(method, domain))
    served = {m.task.name for m in direct if 20 * m.evidence.plans > len(plans)}
    recorded = {m.task.name for m in domain.methods if m.evidence.basis is not Basis.SUGGESTED}
    tests = defaultdict(list)
    for history, roots in plans:
        for call, start, end in _achievements(Spans(history, domain), roots, served):
            if call[0] not in recorded:
                tests[call[0]].append((history, call, start, end))
    failed: list[list[Gap]] = []
    for of_task in tests.values():
        failed.append(gaps := [])
        steps_left = STEPS_PER_TASK
        for history, call, start, end in of_task[:: 1 + len(of_task) // TESTS_PER_TASK]:
            search = Search(domain, history.members, history.state(start), network_of([call]))
            steps_left -= search.run(STEPS_PER_TEST)
            if search.solution is None:
                items = (Item(history.plan.steps[t], t, t + 1) for t in range(start, end))
                gaps.append(Gap(history, Region(tuple(items), start, call)))
            if steps_left <= 0:
                break
        gaps.sort(key=lambda gap: len(gap.region.items))
    # Tasks take turns, since only the first gaps may be looked at.
    return [gap for turn in zip_longest(*failed) for gap in turn if gap]


def _aims_at_goal(method: Method, domain: Domain) -> bool:
    """Whether a subtask is there for the task's goal, rather than reaching it by the way."""
    goals = {goal.through(method.task) for goal in domain.outcome(method.task.name)}
    return any(
        e.through(call) in goals for call in method.subtasks for e in domain.outcome(call.name)
    )


def _achievements(
    spans: Spans, roots: Sequence[Root], served: set[str]
) -> Iterator[tuple[Atom, int, int]]:
    causes = Causes(spans)
    calls = [call for call in causes.calls if len(set(call[1:])) == len(call) - 1]
    starts = [0, *(end for _, end in roots)]
    for index, (root, end) in enumerate(roots):
        # A task with direct methods is not held to what others achieve by the way.
        meant = (c for c in calls if c[0] not in served or causes.gives(c) <= causes.gives(root))
        for call in meant:
            for start in reversed(starts[max(0, index + 1 - LONGEST_RUN) : index + 1]):
                if causes.done(call, start) or end - start > MOST_STEPS:
                    break
                if spans.allows(call, start, end):
                    yield call, start, end
