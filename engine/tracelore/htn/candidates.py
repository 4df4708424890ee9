"""The hierarchies worth trying for a set of plans, the most general first."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from tracelore.deadline import Deadline
from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.hierarchy import Hierarchy
from tracelore.htn.flat.episodes import Episode, episodes_in, with_root_achievements
from tracelore.htn.flat.hierarchies import (
    by_scripts,
    by_subgoals,
    by_trees,
    by_variants,
    has_plain_goals,
)
from tracelore.htn.flat.loops import loop_trees
from tracelore.htn.flat.probes import (
    closing_tasks,
    completions,
    in_sequence,
    on_purpose,
    probes,
    top_tasks,
)
from tracelore.htn.flat.purposes import asides_in, jobs_in
from tracelore.htn.flat.subgoals import Breadth
from tracelore.htn.guards import with_guards
from tracelore.htn.model import Domain
from tracelore.htn.plans import PlacedPlan
from tracelore.htn.trials import unless_outdone

CAUTION = (1.0, 0.4, 0.1)
"""Shares of the usual evidence that a guard needs. With less, more is kept and the search is
narrower, but some new problem may be ruled out by an accident."""
CAUTION_IF_ALIKE = 0.4
"""Variants of one method share its few uses, and nothing but their guards tells them apart."""
MOST_PARAMETERS = 14
"""A variant with more has hundreds of accidents to guard by, and each takes a round to find."""


def guarded(
    hierarchy: Hierarchy,
    tasks: Collection[str],
    deadline: Deadline,
    shares: Sequence[float] = CAUTION,
) -> Iterator[Hierarchy]:
    """With ever stricter guards on the methods of these tasks."""
    for share in shares if tasks else shares[:1]:
        domain = with_guards(hierarchy.domain, hierarchy.uses, tasks, share, deadline)
        yield replace(hierarchy, domain=domain)


def flat_episodes(
    plans: Sequence[tuple[PlacedPlan, History]], domain: Domain
) -> tuple[Domain, list[Episode]]:
    """If the plans record no more than their top-level tasks, those; and what they achieve."""
    episodes, agendas = [], []
    for placed, history in plans:
        top = {item.given for item in placed.plan.items}
        for index, given in enumerate(placed.plan.given):
            if given.exact or index not in top or not (history.determined and domain.fluents):
                return domain, []
            episodes.append(Episode(history, given.call, given.start, given.end, index))
        roots = [call for call in placed.roots if call[0] in domain.tasks]
        agendas += [(history, roots)] if roots and not placed.plan.given else []
    domain = with_root_achievements(domain, agendas)
    return domain, [*episodes, *episodes_in(agendas, domain)]


def beneath(
    episodes: Sequence[Episode], histories: Sequence[History], domain: Domain, deadline: Deadline
) -> Iterator[Hierarchy]:
    # With no goal to say what counts, a plan should stay as close to the known ones as it can.
    free = all(each.plan.has_goal for each in histories)

    def loops(*, joined: bool) -> Hierarchy:
        return by_trees(episodes, loop_trees(episodes, domain, joined=joined), histories, domain)

    if has_plain_goals(episodes, domain):
        yield from (by_subgoals(episodes, histories, domain, breadth) for breadth in Breadth)
        if free and (asides := [jobs for each in episodes for jobs in asides_in(each, domain)]):
            yield by_subgoals(episodes, histories, domain, Breadth.LEAN, asides)
        for nearest in (True, False):
            if variants := by_variants(episodes, histories, domain, nearest=nearest):
                if free:
                    yield variants
                found = variants.domain
                if all(len(method.parameters) <= MOST_PARAMETERS for method in found.methods):
                    yield from guarded(variants, found.tasks, deadline, [CAUTION_IF_ALIKE])
                yield variants
    if free:
        yield from guarded(loops(joined=False), domain.tasks, deadline, CAUTION[:1])
    yield from guarded(loops(joined=True), domain.tasks, deadline)
    if scripts := by_scripts(episodes, histories, domain):
        yield scripts


def safeguarded(inferred: Hierarchy, domain: Domain, deadline: Deadline) -> Hierarchy:
    """A hierarchy inferred with no tree at all, or subgoals in its place if it cannot plan."""
    histories = [parse.history for parse in inferred.parses]
    episodes = completions([history for history in histories if history.determined], domain)
    tops, closing = top_tasks(inferred), closing_tasks(episodes, domain)

    def rivals() -> Iterator[Hierarchy]:
        tidy, loose = (list(in_sequence(episodes, tasks)) for tasks in (closing, tops))
        for shown, taught in ((tidy, on_purpose(episodes, tidy, domain)), (loose, episodes)):
            others = [jobs_in(each, domain, domain.outcome(each.call[0])) for each in taught]
            yield from (by_subgoals(shown, histories, domain, each, others) for each in Breadth)

    return unless_outdone(inferred, rivals(), probes(episodes, tops | closing), deadline)
