"""Delete effects that sparse observations neither show nor rule out.

The fewest effects that fit the plans leave an atom true once nobody looks at it again, and a
planner then uses it twice. A delete too many can only lose plans, so where an action requires an
atom that is never seen or needed after it, the action is taken to use it up.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Collection, Sequence
from dataclasses import replace

from tracelore.htn.actions.history import History
from tracelore.htn.actions.sightings import step_claims
from tracelore.htn.model import Atom, Basis, Domain, Evidence, Literal, in_order


def with_likely_deletes(
    domain: Domain, learned: Collection[str], histories: Sequence[History]
) -> Domain:
    doubtful = {
        name: {
            literal
            for literal in action.requires
            if literal.positive and literal.pattern.name in domain.fluents
            if literal not in action.effects and literal.negated() not in action.effects
        }
        for name, action in domain.actions.items()
        if name in learned and action.evidence.basis is not Basis.UNDETERMINED
    }
    for history in histories:
        if not any(doubtful.values()):
            return domain
        needed: dict[Atom, int] = defaultdict(int)
        for (atom, positive), time, _ in step_claims(history.plan, domain):
            needed[atom] |= positive << time
        for time, call in enumerate(history.plan.steps, 1):
            for literal in list(doubtful.get(call[0], ())):
                atom = literal.pattern.ground(call[1:])
                if _outlives(atom, time, needed[atom], history):
                    doubtful[call[0]].remove(literal)
    actions = dict(domain.actions)
    for name, literals in ((name, own) for name, own in doubtful.items() if own):
        action = actions[name]
        guess = Evidence(Basis.SUGGESTED, 0, action.evidence.uses)
        evidence = {
            **action.effect_evidence,
            **dict.fromkeys(map(Literal.negated, literals), guess),
        }
        actions[name] = replace(
            action,
            effects=in_order(evidence),
            evidence=replace(action.evidence, basis=Basis.SUGGESTED),
            effect_evidence=evidence,
        )
    return replace(domain, actions=actions)


def _outlives(atom: Atom, time: int, needed: int, history: History) -> bool:
    """Whether it is seen or needed from this time on, before any step adds it again."""
    again = history.made.get((atom, True), 0) >> time
    return bool((history.sightings.known(atom)[0] | needed) >> time & (again & -again) - 1)
