"""From all the plans to each action's effects, setting aside the plans that conflict."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from tracelore.deadline import Deadline
from tracelore.htn.actions.conflicts import Witness, conflict_problem
from tracelore.htn.actions.effects import EffectProblem
from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import Sightings, step_claims, task_claims
from tracelore.htn.actions.transitions import Slots, Tally, Transition, tally_plan
from tracelore.htn.memory import PlanMemory
from tracelore.htn.model import Basis, Domain, Evidence, Literal, in_order
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import PlacedPlan, Plan
from tracelore_grammar.source import Problem

Case = tuple[PlacedPlan, PlanMemory]


@dataclass(frozen=True)
class ActionModel:
    domain: Domain
    cases: list[Case]
    """The plans that it agrees with."""
    sightings: list[Sightings]
    conflicts: list[Problem]


def learn_effects(
    domain: Domain,
    written: Domain,
    cases: Sequence[Case],
    options: HtnOptions,
    noise: float,
    deadline: Deadline,
) -> ActionModel:
    """`domain` has the schemas, and `written` the blocks that are held fixed."""
    sightings = [_sightings(kept, domain) for _, kept in cases]
    given = not noise and written.actions.keys() >= domain.actions.keys()
    if given and all(
        history_of(kept, seen, domain, noise).agrees
        for (_, kept), seen in zip(cases, sightings, strict=True)
    ):
        return ActionModel(domain, list(cases), sightings, [])
    changing = set(domain.fluents).union(*(each.changing for each in sightings))
    changing |= set(domain.predicates).difference(*(each.watched for each in sightings))
    slots = Slots(domain, changing)
    inputs = slots.patterns, bool(noise)
    tallies = {
        index: kept.recall(
            "tally", (seen, inputs), partial(tally_plan, seen, slots, noisy=bool(noise))
        )
        for index, ((_, kept), seen) in enumerate(zip(cases, sightings, strict=True))
    }

    def problem_of(predicate: str) -> EffectProblem:
        total = Tally()
        for of_plan in tallies.values():
            if predicate in of_plan:
                total.include(of_plan[predicate])
        return EffectProblem(predicate, total, slots, written.actions)

    def showing(predicate: str, transition: Transition) -> list[int]:
        shown = {index: t[predicate].transitions for index, t in tallies.items() if predicate in t}
        return [index for index in shown if transition in shown[index]]

    conflicts = []
    problems = {}
    for predicate in sorted(changing):
        problems[predicate] = problem_of(predicate)
        while core := problems[predicate].conflict():
            shown = {transition: showing(predicate, transition) for transition in core}
            # The rarest transition is the likeliest mistake; of equals, the latest.
            core.sort(key=lambda transition: (len(shown[transition]), -shown[transition][0]))
            witnesses = [
                Witness(cases[i][0], sightings[i], t, tallies[i][predicate].transitions[t])
                for t in core
                for i in shown[t][:1]
            ]
            conflicts.append(conflict_problem(witnesses, slots, written))
            for index in shown[core[0]]:
                del tallies[index]
            problems[predicate] = problem_of(predicate)
    if conflicts:
        problems = {predicate: problem_of(predicate) for predicate in problems}

    support = Counter(
        c for of_plan in tallies.values() for t in of_plan.values() for c in t.changes
    )
    uses = Counter(call[0] for index in tallies for call in cases[index][0].plan.steps)
    effects: dict[str, dict[Literal, Evidence]] = defaultdict(dict)
    for problem in problems.values():
        for slot, positive, basis in problem.solve(options, noise, deadline):
            name, pattern = slots.all[slot]
            evidence = Evidence(basis, support[slot, positive], uses[name])
            effects[name][Literal(pattern, positive)] = evidence
    actions = dict(domain.actions)
    watched = set().union(*(_watched_actions(cases[index][0].plan) for index in tallies))
    for name in set(actions) - set(written.actions):
        forced = {evidence.basis for evidence in effects[name].values()} == {Basis.FORCED}
        basis = Basis.FORCED if forced else Basis.SUGGESTED
        actions[name] = replace(
            actions[name],
            effects=in_order(effects[name]),
            evidence=Evidence(basis if name in watched else Basis.UNDETERMINED),
            effect_evidence=effects[name],
        )
    agreeing = [cases[index] for index in tallies], [sightings[index] for index in tallies]
    return ActionModel(replace(domain, actions=actions), *agreeing, conflicts)


def history_of(kept: PlanMemory, seen: Sightings, domain: Domain, noise: float) -> History:
    inputs = domain.actions, domain.types, domain.constants, {*domain.predicates}, bool(noise)
    return kept.recall("history", (seen, inputs), partial(History, seen, domain, noisy=bool(noise)))


def _watched_actions(plan: Plan) -> set[str]:
    """Those after which a state is seen. A goal says too little of what they did."""
    last = max((seen.time for seen in plan.observations if not plan.is_goal(seen)), default=0)
    return {call[0] for call in plan.steps[:last]}


def _sightings(kept: PlanMemory, domain: Domain) -> Sightings:
    def gather() -> Sightings:
        claims = (*task_claims(kept.plan, domain), *step_claims(kept.plan, domain))
        return Sightings(kept.plan, claims)

    return kept.recall("sightings", (domain.tasks, domain.actions), gather)
