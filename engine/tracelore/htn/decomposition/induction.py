"""Finding decompositions for the parts of plans that the known methods do not explain."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import partial
from statistics import median

from tracelore.deadline import Deadline, Progress
from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.chart import Cell, Chart, ChartFull, Gap, Grammar, Parts, Region
from tracelore.htn.decomposition.forest import Forest, Rule, rule_of
from tracelore.htn.decomposition.proposals import Proposer
from tracelore.htn.decomposition.readings import TASK, Branch, Reading, best_reading, branches
from tracelore.htn.decomposition.selection import choose_rules
from tracelore.htn.decomposition.spans import Spans
from tracelore.htn.model import Domain

REGIONS_SAMPLED = 80
"""Enough to meet a method that one plan in twenty uses, several times."""
LONGEST_REGION = 48
"""Proposals grow with the cube of a region's length."""
WAYS_IN_ALL = 160_000
WAYS_PER_REGION = 40_000
"""A way takes some tens of microseconds to propose, so these keep a round to seconds."""
WAYS_PER_ITEM = 200
"""Fewer subtasks are proposed for one method while there are more ways than this."""
WIDTHS, NARROWEST = (8, 5), 4
"""The most subtasks of a proposal. Written methods seldom have more than eight."""


def gap_in(history: History, region: Region, reading: Reading) -> Gap:
    """The region; of a long plan, a window from a little before the first loose step."""
    if region.task or len(region.items) <= LONGEST_REGION:
        return Gap(history, region)
    steps = (root for root in reading.roots if not isinstance(root, Branch) and root.given is None)
    loose = next(steps).start
    start = min(root.start for root in reading.roots if root.start >= loose - LONGEST_REGION // 3)
    items = [item for item in region.items if item.start >= start]
    cut = len(items) > LONGEST_REGION
    return Gap(history, Region(tuple(items[:LONGEST_REGION]), start, cut=cut))


def sample(gaps: Sequence[Gap]) -> list[Gap]:
    """Long regions cost the most and teach no more, so they wait their turn."""
    gaps = [gap for gap in gaps if len(gap.region.items) <= 2 * LONGEST_REGION]
    usual = max(20, 1.3 * median([len(gap.region.items) for gap in gaps] or [0]))
    return sorted(gaps, key=lambda gap: len(gap.region.items) > usual)[:REGIONS_SAMPLED]


def induce(
    gaps: Sequence[Gap],
    domain: Domain,
    grammar: Grammar,
    first_round: bool,
    deadline: Deadline,
    progress: Progress,
) -> list[tuple[History, Branch]]:
    """Uses of new methods, which together with the known ones explain the gaps."""
    if not gaps:
        return []
    # Plans that mark an idle task with an action seldom also have tasks with no subtasks.
    marked = not all(action.effects for action in domain.actions.values())
    empty_methods = not (first_round and marked) or bool(grammar.vanishing)
    chart_of = partial(_proposals, domain, grammar, empty_methods)
    widest = next((w for w in WIDTHS if _affordable(partial(chart_of, w), gaps)), NARROWEST)
    ends = (g.history.state(t) for g in gaps for t in (0, len(g.history.plan.steps)))
    forest, charts = Forest(domain, ends), []
    ways_left = WAYS_IN_ALL if first_round else WAYS_IN_ALL // 4
    for done, gap in enumerate(gaps):
        progress("proposing methods", done, len(gaps))
        if deadline.passed() or ways_left < 0:
            break
        chart = chart_of(widest, gap, WAYS_PER_REGION)
        ways_left -= chart.size if chart else WAYS_PER_REGION
        if chart:
            forest.include(chart)
            charts.append(chart)
    if not charts:
        return []
    progress("choosing methods", 0, None)
    served = {structure.task.name for structure in grammar.structures}
    rules = choose_rules(forest, set(domain.tasks) - served, deadline)
    return [(c.spans.history, use) for c in charts for use in _new_uses(c, rules, forest)]


def _proposals(
    domain: Domain, grammar: Grammar, empty_methods: bool, widest: int, gap: Gap, limit: int
) -> Chart | None:
    chart = Chart(gap.region, Spans(gap.history, domain), grammar, limit)
    try:
        return Proposer(chart, widest=widest, empty_methods=empty_methods).fill()
    except ChartFull:
        return None


def _affordable(chart_of: Callable[[Gap, int], Chart | None], gaps: Sequence[Gap]) -> bool:
    ways_left = WAYS_PER_ITEM * sum(len(gap.region.items) + 1 for gap in gaps[:4])
    for gap in gaps[:4]:
        if (chart := chart_of(gap, ways_left)) is None:
            return False
        ways_left -= chart.size
    return True


def _new_uses(chart: Chart, rules: set[Rule], forest: Forest) -> list[Branch]:
    def price(cell: Cell, parts: Parts) -> float:
        if cell.ways[parts]:
            return TASK
        # Scaled down, so that the fewest roots still come first.
        chosen = rule_of(cell, parts) in rules
        return 2 * TASK + forest.use_cost(cell, parts) / 10 if chosen else math.inf

    reading = best_reading(chart, price)
    trees = reading.roots
    if chart.region.task and not reading.explained:
        # A recorded task has to be explained in the end, so what lies below it is still of use.
        recorded = chart.region.given is not None
        trees = next(branches(trees)).parts if recorded else ()
    return [branch for branch in branches(trees) if branch.structure is None]
