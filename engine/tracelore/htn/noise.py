"""Wrong observations: how common they are, and which they are."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from tracelore.htn.actions.action_model import Case
from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import Claim, Sightings, step_claims
from tracelore.htn.decomposition.parses import Parse
from tracelore.htn.held_literals import tolerance
from tracelore.htn.model import Domain
from tracelore.htn.options import HtnOptions
from tracelore.htn.plans import Plan, call_text
from tracelore.htn.result import ExplainedPlan, WrongObservation
from tracelore_grammar.source import Problem

LEAST_NOISE = 0.005
"""An estimate of zero would make every observation hard, though the user allowed for errors."""


def estimate_noise(cases: Sequence[Case], domain: Domain, allowed: float) -> float:
    """The share of wrong atoms, at most that allowed. A generous allowance would blur the model."""
    if not allowed:
        return 0.0
    constants = domain.constants
    counts = [s.recall("flips", constants, partial(_flips, s.plan, domain)) for _, s in cases]
    flips, pairs = sum(f for f, _ in counts), sum(p for _, p in counts)
    if pairs < 20 / allowed:
        return allowed
    # Rounded, so that a small edit leaves the work on the other plans valid.
    return min(allowed, max(LEAST_NOISE, round(0.6 * flips / pairs, 2)))


def _flips(plan: Plan, domain: Domain) -> tuple[int, int]:
    """Of the atoms seen twice with no step between that could change them, how many differ."""
    flips = pairs = 0
    atoms = [(atom, set(atom[1:]).difference(domain.constants)) for atom in plan.atoms]
    for first, second in pairwise(plan.observations):
        steps = [set(call[1:]) for call in plan.steps[first.time : second.time]]
        for atom, objects in atoms:
            before, after = first.says(atom), second.says(atom)
            if None not in (before, after) and not any(objects <= step for step in steps):
                flips, pairs = flips + (before != after), pairs + 1
    return flips, pairs


def settled(parse: Parse, domain: Domain) -> History:
    """The plan's states, with the initial values that its steps and methods require."""
    plan, methods = parse.history.plan, {method.name: method for method in domain.methods}
    claims = [*parse.history.sightings.claims, *step_claims(plan, domain)]
    for method, (_, values, time) in parse.uses.values():
        if len(values) == len(method.parameters):
            claims += [Claim(each.ground(values), time) for each in methods[method.name].requires]
    return History(Sightings(plan, claims), domain, noisy=True)


def wrong_observations(plans: Sequence[ExplainedPlan]) -> tuple[WrongObservation, ...]:
    return tuple(
        WrongObservation(call_text(atom), value, plan.source.observation_places[index])
        for plan in plans
        for index, (atom, value) in plan.history.overruled()
    )


def excess_noise(
    plans: Sequence[ExplainedPlan],
    wrong: Sequence[WrongObservation],
    domain: Domain,
    options: HtnOptions,
) -> Iterator[Problem]:
    observed = sum(_atoms_observed(plan.history, domain) for plan in plans) if wrong else 0
    if len(wrong) > tolerance((options.noise or 0) * observed):
        message = (
            f"the best model found overrules {len(wrong):,} of {observed:,} observed atoms "
            f"({len(wrong) / observed:.1%}), more than --noise {options.noise:g} allows; raise it"
        )
        yield Problem(message, wrong[0].place)


def _atoms_observed(history: History, domain: Domain) -> int:
    """A complete state speaks of every well-typed atom."""
    possible = sum(
        math.prod(len(history.members.get(kind, ())) for kind in kinds)
        for kinds in domain.predicates.values()
    )
    seen = history.plan.observations
    return sum(possible if each.complete else len(each.true) + len(each.false) for each in seen)
