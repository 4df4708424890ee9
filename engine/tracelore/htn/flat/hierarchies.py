"""The hierarchies that could lie beneath the episodes, each with its trees for the plans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.chart import regions_of
from tracelore.htn.decomposition.hierarchy import WIDEST_FALLBACK, Hierarchy, uses_in, with_evidence
from tracelore.htn.decomposition.lifting import lift
from tracelore.htn.decomposition.methods import Example, MethodSet, draft_methods
from tracelore.htn.decomposition.parses import Parse, matched_uses
from tracelore.htn.decomposition.readings import Branch, Reading, branches
from tracelore.htn.flat.episodes import Episode
from tracelore.htn.flat.habits import with_customs
from tracelore.htn.flat.nesting import subgoal_trees
from tracelore.htn.flat.purposes import Job, jobs_in
from tracelore.htn.flat.subgoals import Breadth, Subgoals
from tracelore.htn.held_literals import Use
from tracelore.htn.model import Domain, Method
from tracelore.htn.preconditions import with_method_preconditions

WIDEST_VARIANT = 20
"""With more subtasks the subgoals explain too little to be worth having."""


def has_plain_goals(episodes: Sequence[Episode], domain: Domain) -> bool:
    """Whether each task is there to make certain atoms about its own objects hold, or fail."""
    tasks = [domain.tasks[name] for name in {episode.call[0] for episode in episodes}]
    goals = [goal.pattern for task in tasks for goal in task.achieves]
    own = all(
        any(goal.pattern.variables for goal in t.achieves) or (t.achieves and not t.inferred)
        for t in tasks
    )
    return own and not any(goal.universal for goal in goals)


def by_subgoals(
    episodes: Sequence[Episode],
    histories: Sequence[History],
    domain: Domain,
    breadth: Breadth,
    others: Sequence[list[Job]] = (),
) -> Hierarchy:
    """The `others` are learned from too, but give no trees, so they may overlap."""
    jobs = [jobs_in(e, domain, domain.outcome(e.call[0])) for e in episodes]
    subgoals = Subgoals([*jobs, *others], domain, breadth)
    methods = MethodSet([*domain.methods, *subgoals.methods()])
    trees = subgoal_trees(episodes, jobs, subgoals)
    parses = _parses(episodes, trees, histories, methods)
    uses = uses_in(parses)
    # A method has the evidence of its causal links, even where other steps come between them.
    pairs = zip(methods.methods, with_evidence(methods.methods, uses, ()), strict=True)
    counted = (linked if linked.evidence.uses else parsed for linked, parsed in pairs)
    return Hierarchy(replace(subgoals.domain, methods=tuple(counted)), parses, uses)


def by_variants(
    episodes: Sequence[Episode], histories: Sequence[History], domain: Domain, *, nearest: bool
) -> Hierarchy | None:
    """Subgoals, with a method for each way in which other steps came between them."""
    usual = with_customs(domain, episodes)
    jobs = [jobs_in(e, usual, domain.outcome(e.call[0]), nearest=nearest) for e in episodes]
    subgoals = Subgoals(jobs, usual, Breadth.USUAL)
    trees = subgoal_trees(episodes, jobs, subgoals)
    if _width(trees) > WIDEST_VARIANT:
        return None
    return by_trees(episodes, trees, histories, replace(domain, tasks=subgoals.domain.tasks))


def by_scripts(
    episodes: Sequence[Episode], histories: Sequence[History], domain: Domain
) -> Hierarchy | None:
    """A method for each sequence of actions that did a whole task."""
    trees = [Branch(each.call, each.start, each.end, each.items) for each in episodes]
    return (
        by_trees(episodes, trees, histories, domain) if _width(trees) <= WIDEST_FALLBACK else None
    )


def _width(trees: Sequence[Branch]) -> int:
    return max(len(branch.parts) for branch in branches(trees))


def by_trees(
    episodes: Sequence[Episode],
    trees: Sequence[Branch],
    histories: Sequence[History],
    domain: Domain,
) -> Hierarchy:
    """The methods of a tree for each episode, as if it were recorded. They have no guards yet."""
    examples = [
        Example(episode.history, branch, lift(branch.calls, domain.constants))
        for episode, tree in zip(episodes, trees, strict=True)
        for branch in branches([tree])
    ]
    methods = draft_methods(examples, domain, 0)
    parses = _parses(episodes, trees, histories, methods)
    uses = uses_in(parses)
    domain = replace(domain, methods=tuple(with_evidence(methods.methods, uses, ())))
    return Hierarchy(with_method_preconditions(domain, uses, {}, 0, domain.tasks), parses, uses)


def _parses(
    episodes: Sequence[Episode],
    trees: Sequence[Branch],
    histories: Sequence[History],
    methods: MethodSet,
) -> list[Parse]:
    roots: dict[tuple[History, int | None], list[Branch]] = defaultdict(list)
    for episode, tree in zip(episodes, trees, strict=True):
        own = roots[episode.history, episode.given]
        # Equal plans share one history, and need their trees only once.
        own += [tree] if not own or own[-1].end <= tree.start else []
    parses = []
    for history in histories:
        readings, uses = {}, dict[Branch, tuple[Method, Use]]()
        for region in regions_of(history.plan):
            own = roots[history, region.given]
            uses |= matched_uses(branches(own), history, methods)
            explained = all(branch in uses for branch in branches(own))
            rest = [item for item in region.items if not own or item.start >= own[-1].end]
            explained &= all(item.given is not None for item in rest)
            readings[region] = Reading((*own, *rest), explained)
        parses.append(Parse(history, {}, readings, uses))
    return parses
