"""Preconditions, from the completed states in which an action or method was used.

Plans show only what worked, so they never force a precondition: any literal that held at every use
is possible. Keeping them all would bind the model to the accidents of its plans. A literal is kept
if there is a reason for it, or if it rules out other choices too steadily to be an accident.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from tracelore.htn.actions.sightings import between
from tracelore.htn.held_literals import Use, always_held, follows, implied, restrictions, telling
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

    A missing one makes plans fail when they are run, so a positive one that always held is kept,
    unless nothing speaks for it and the others imply it.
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
        kept += _untried(action, own, domain, noise)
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
    for literal in doubtful:
        # Which objects happen to be at hand says nothing lasting, so fixed atoms imply nothing.
        changing = [each for each in kept if each.pattern.name in domain.fluents]
        if not implied(literal, changing, action.parameters, uses):
            kept.append(literal)
    return replace(action, requires=in_order(kept))


def _untried(action: Action, uses: Sequence[Use], domain: Domain, noise: float) -> list[Literal]:
    """An action that deletes what it does not require may destroy more than the plans show.

    So the object that it strikes must be free of each property that no such object ever had.
    """
    blind = (
        e.pattern for e in action.effects if not e.positive and e.negated() not in action.requires
    )
    struck = {atom.terms for atom in blind if len(atom.variables) == len(atom.terms) == 1}
    changed = {effect.pattern for effect in action.effects}
    atoms = (
        a for a in domain.candidates(action.parameters) if a.terms in struck and a not in changed
    )
    return always_held([Literal(atom, False) for atom in atoms], uses, noise)


def _cleared_for(literal: Literal, uses: Sequence[Use]) -> bool:
    """Whether, for a tenth of the uses, the literal was false when the plan began."""
    cleared = sum(use.allows(literal) and not use._replace(time=0).allows(literal) for use in uses)
    return 10 * cleared >= len(uses)


def with_method_preconditions(
    domain: Domain,
    uses: Mapping[str, Sequence[Use]],
    anchors: Mapping[str, Literal],
    noise: float,
    contrasted: Collection[str],
) -> Domain:
    """Subtasks check their own preconditions, so here in doubt one is dropped, but for anchors.

    The methods of the `contrasted` tasks get only those for which there is a reason.
    """

    def conditioned(method: Method) -> Method:
        own = uses[method.name]
        held = always_held(map(Literal, domain.candidates(method.parameters)), own, noise)
        kept = _with_reason(method, held, own, anchors.get(method.name), domain, noise)
        if method.task.name not in contrasted:
            kept = _with_telling(method, held, kept, own, domain, noise)
        return replace(method, requires=in_order(kept))

    return replace(
        domain, methods=tuple(m if m.written else conditioned(m) for m in domain.methods)
    )


def _with_reason(
    method: Method,
    held: Sequence[Literal],
    uses: Sequence[Use],
    anchor: Literal | None,
    domain: Domain,
    noise: float,
) -> list[Literal]:
    """What the subtasks need, and what the task achieves and they do not."""
    task, needed = domain.tasks[method.task.name], _needed_at_start(method, domain)
    kept = [literal for literal in held if literal in needed or literal == anchor]
    for literal in [each for each in reversed(kept) if each.pattern.name not in domain.fluents]:
        rest = [other for other in kept if other != literal]
        kept = (
            rest if not task.inferred and follows(literal, rest, method.parameters, uses) else kept
        )
    goals = [literal.through(method.task) for literal in task.achieves]
    if domain.is_idle(method):
        # With no known goal, anything that held may be the reason why nothing had to be done.
        return [*kept, *(always_held(goals, uses, noise) if goals else held)]
    changed = {e.through(c) for c in method.subtasks for e in domain.outcome(c.name)}
    untouched = [goal for goal in goals if goal not in changed]
    if task.inferred:
        # What inferred subtasks achieve is not all that they do.
        possible = {each for call in method.subtasks for each in domain.possible_effects(call.name)}
        untouched = [
            g
            for g in untouched
            if not g.pattern.universal and (g.pattern.name, g.positive) not in possible
        ]
    return [*kept, *always_held(untouched, uses, noise)]


def _with_telling(
    method: Method,
    held: Sequence[Literal],
    kept: Sequence[Literal],
    uses: Sequence[Use],
    domain: Domain,
    noise: float,
) -> list[Literal]:
    # What a subtask is there to see to, if need be, only happened to hold already.
    ensuring = (call for call in method.subtasks if _may_idle(call.name, domain))
    ensured = {goal.through(call) for call in ensuring for goal in domain.outcome(call.name)}
    others = [literal for literal in held if literal not in kept and literal not in ensured]
    if method.evidence.basis is Basis.SUGGESTED:
        # The parser chose these uses, so only what ties the parameters together can be trusted.
        others = [literal for literal in others if len(literal.pattern.terms) > 1]
    kept = [*kept, *telling(others, kept, method.parameters, uses, _accident)]
    goals = domain.tasks[method.task.name].achieves
    if len(goals) == 1 and not goals[0].pattern.universal and _may_idle(method.task.name, domain):
        # Work is for when the goal does not hold yet. This also stops needless recursion.
        kept += always_held([goals[0].through(method.task).negated()], uses, noise)
    return kept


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
    return any(map(domain.is_idle, domain.methods_of(task)))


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
