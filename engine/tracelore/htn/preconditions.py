"""Preconditions, from the completed states in which an action or method was used.

Plans show only what worked, so they never force a precondition: any literal that held at every use
is possible. Keeping them all would bind the model to the accidents of its plans. A literal is kept
if there is a reason for it, or if it rules out other choices too steadily to be an accident.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from tracelore.htn.actions.sightings import between
from tracelore.htn.held_literals import Use, always_held, follows, restrictions, telling
from tracelore.htn.model import EQUALS, Action, Basis, Domain, Literal, Method, in_order

ACCIDENT = 2e-4
"""A literal is no accident if chance would make it hold at every use less often than this."""
ACCIDENT_OF_A_PROPERTY = ACCIDENT**3
"""Planners favour easy cases, so a property of one object tells less than it seems to."""
ACCIDENT_OF_AN_OBSTACLE = 0.1
"""Missing an obstacle gives plans that fail."""


def with_action_preconditions(
    domain: Domain, uses: Mapping[str, Sequence[Use]], noise: float
) -> Domain:
    """Give preconditions to the actions whose uses these are.

    A missing one makes plans fail when they are run, so in doubt a positive one is kept.
    """
    actions = dict(domain.actions)
    for name in uses:
        actions[name] = _with_positive(actions[name], uses[name], domain, noise)
    wanted = {each.pattern.name for a in actions.values() for each in a.requires if each.positive}
    clearing = [a for a in actions.values() if not any(effect.positive for effect in a.effects)]
    cleared = {effect.pattern.name for action in clearing for effect in action.effects}
    obstacles = {EQUALS, *domain.predicates} - wanted - domain.fluents
    for name, own in uses.items():
        action = actions[name]
        # A negative one needs a reason: the predicate has no other part to play, or an action
        # does nothing but clear it away.
        suspects = [
            literal
            for literal in restrictions(domain, action.parameters)
            if literal.pattern.name in obstacles
            or (literal.pattern.name in cleared and _cleared_for(literal, own))
        ]
        held = always_held(suspects, own, noise)
        kept = [*action.requires, *(each for each in held if each.pattern.name in cleared)]
        others = [each for each in held if each not in kept]
        kept += telling(others, kept, action.parameters, own, _obstacle_accident)
        actions[name] = replace(action, requires=in_order(kept))
    return replace(domain, actions=actions)


def _with_positive(action: Action, uses: Sequence[Use], domain: Domain, noise: float) -> Action:
    held = always_held(map(Literal, domain.candidates(action.parameters)), uses, noise)
    doubtful = [
        literal
        for literal in held
        if literal.pattern.name in domain.fluents
        and len(literal.pattern.terms) < 2
        and literal.negated() not in action.effects
        and not _supplied(literal, uses)
    ]
    kept = [literal for literal in held if literal not in doubtful]
    kept += telling(doubtful, kept, action.parameters, uses, _accident)
    return replace(action, requires=in_order(kept))


def _cleared_for(literal: Literal, uses: Sequence[Use]) -> bool:
    """Whether, for a tenth of the uses, the literal was false when the plan began."""
    cleared = sum(use.allows(literal) and not use._replace(time=0).allows(literal) for use in uses)
    return 10 * cleared >= len(uses)


def with_method_preconditions(
    domain: Domain, uses: Mapping[str, Sequence[Use]], anchors: Mapping[str, Literal], noise: float
) -> Domain:
    """Subtasks check their own preconditions, so here in doubt one is dropped, but for anchors."""
    methods = (
        m if m.written else _conditioned(m, uses[m.name], anchors.get(m.name), domain, noise)
        for m in domain.methods
    )
    return replace(domain, methods=tuple(methods))


def _conditioned(
    method: Method, uses: Sequence[Use], anchor: Literal | None, domain: Domain, noise: float
) -> Method:
    held = always_held(map(Literal, domain.candidates(method.parameters)), uses, noise)
    task, needed = domain.tasks[method.task.name], _needed_at_start(method, domain)
    kept = [literal for literal in held if literal in needed or literal == anchor]
    for literal in [each for each in reversed(kept) if each.pattern.name not in domain.fluents]:
        rest = [other for other in kept if other != literal]
        kept = rest if follows(literal, rest, method.parameters, uses) else kept
    changed = {e.through(c) for c in method.subtasks for e in domain.outcome(c.name)}
    goals = [literal.through(method.task) for literal in task.achieves]
    kept += always_held([goal for goal in goals if goal not in changed], uses, noise)
    # What a subtask is there to see to, if need be, only happened to hold already.
    ensuring = (call for call in method.subtasks if _may_idle(call.name, domain))
    ensured = {goal.through(call) for call in ensuring for goal in domain.outcome(call.name)}
    others = [literal for literal in held if literal not in kept and literal not in ensured]
    if method.evidence.basis is Basis.SUGGESTED:
        # The parser chose these uses, so only what ties the parameters together can be trusted.
        others = [literal for literal in others if len(literal.pattern.terms) > 1]
    kept += telling(others, kept, method.parameters, uses, _accident)
    if len(goals) == 1 and _may_idle(task.name, domain):
        # Work is for when the goal does not hold yet. This also stops needless recursion.
        kept += always_held([goals[0].negated()], uses, noise)
    return replace(method, requires=in_order(kept))


def _needed_at_start(method: Method, domain: Domain) -> set[Literal]:
    """What the task requires, and what subtasks do that no earlier subtask could supply."""
    needed = {literal.through(method.task) for literal in domain.tasks[method.task.name].requires}
    supplied: set[tuple[str, bool]] = set()
    for call in method.subtasks:
        needs = (literal.through(call) for literal in domain.schema(call.name).requires)
        needed.update(each for each in needs if (each.pattern.name, True) not in supplied)
        supplied |= domain.possible_effects(call.name)
    return needed


def _may_idle(task: str, domain: Domain) -> bool:
    """Whether the task has a method that changes nothing."""
    return any(
        not any(call.name in domain.tasks or domain.outcome(call.name) for call in method.subtasks)
        for method in domain.methods_of(task)
    )


def _supplied(literal: Literal, uses: Sequence[Use]) -> bool:
    """Whether an earlier step brought the literal about, for at least a third of the uses."""
    supplied = sum(
        bool(history.made.get(literal.ground(values), 0) & between(0, time))
        for history, values, time in uses
    )
    return 3 * supplied >= len(uses)


def _accident(literal: Literal) -> float:
    return ACCIDENT if len(literal.pattern.terms) > 1 else ACCIDENT_OF_A_PROPERTY


def _obstacle_accident(literal: Literal) -> float:
    return ACCIDENT if literal.pattern.name == EQUALS else ACCIDENT_OF_AN_OBSTACLE
