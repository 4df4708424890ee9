"""Actions' effects by weighted MaxSAT, after Zhuo, Muñoz-Avila and Yang (2014).

No clause mentions two predicates, so each predicate is a small problem of its own. Agreement with
the plans is hard. Among the models that agree, few effects are preferred, and the paper's other
families of constraints decide which ones.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from operator import ne

from pysat.formula import IDPool
from pysat.solvers import Glucose3

from tracelore.deadline import Deadline
from tracelore.htn.actions.transitions import Slots, Tally, Transition
from tracelore.htn.maxsat import Clause, optimum
from tracelore.htn.model import Action, Basis, Literal
from tracelore.htn.options import HtnOptions
from tracelore.sat_calls import shielded

EFFECT_COST = 20
"""The unit of the weights. The preferences below are smaller, so alone they only break ties."""
DELETES_WHAT_IT_REQUIRES = 8
ADDS_NOTHING_IT_REQUIRES = 2
ADDS_NOTHING_TRUE = 8
"""These three are the paper's action constraints. Real domains break them, so they are soft."""
SEEN_BEFORE = 3
"""For each plan, up to `MOST_PLANS`: enough to pay for the effects that keep the atom true."""
MOST_PLANS = 25
"""Beyond this many plans a coincidence is no likelier to be a precondition."""
MOVES = 24
"""An action that adds an atom gives up the one of that predicate which it requires."""
SEEN_AFTER = 2
SUPPLIES_NEXT_STEP = 4
SUPPLIES_LATER_SIBLING = 3
"""These three are the weakest evidence: by-standing atoms satisfy them as well as effects do."""
VOTE = 2 * EFFECT_COST
"""What a transition weighs with noise, when one observation at each end speaks for it."""


class EffectProblem:
    """Which of one predicate's slots are added, and which deleted."""

    def __init__(
        self, predicate: str, tally: Tally, slots: Slots, written: Mapping[str, Action]
    ) -> None:
        self._tally = tally
        self._slots = {
            n: slot for n, slot in enumerate(slots.all) if slot.pattern.name == predicate
        }
        self._pool = IDPool()
        self._adds = {number: self._pool.id(("adds", number)) for number in self._slots}
        self._deletes = {number: self._pool.id(("deletes", number)) for number in self._slots}
        self._fixed: list[Clause] = []
        for number, (action, pattern) in self._slots.items():
            adds, deletes = self._adds[number], self._deletes[number]
            if action in written:
                effects = written[action].effects
                self._fixed.append((adds if Literal(pattern) in effects else -adds,))
                self._fixed.append((deletes if Literal(pattern, False) in effects else -deletes,))
            else:
                self._fixed.append((-adds, -deletes))
        self._agreement = {t: list(self._clauses(t)) for t in tally.transitions}
        self._hard = sorted({*self._fixed, *(c for cs in self._agreement.values() for c in cs)})

    def _clauses(self, transition: Transition) -> Iterator[Clause]:
        """The plan constraints: the last effect among the touches, if any, gives the value."""
        before, touches, after = transition
        gives, takes = (self._adds, self._deletes) if after else (self._deletes, self._adds)
        later: set[int] = set()
        for touch in reversed(touches):
            here = {gives[slot] for slot in touch}
            # Within one step, an add overrides a delete.
            overriding = sorted(later | here if after else later)
            yield from ((-takes[slot], *overriding) for slot in touch)
            later |= here
        if before is not None and before != after:
            yield tuple(sorted(later))

    def conflict(self) -> list[Transition]:
        """Transitions that no effects explain together, none of them needlessly; or nothing."""
        if () in self._hard:
            return [min(t for t, clauses in self._agreement.items() if () in clauses)]
        with Glucose3(bootstrap_with=self._hard) as solver:
            if shielded(solver.solve):
                return []
        # Short transitions come first, since they make the plainest explanation.
        ordered = sorted(self._agreement, key=lambda t: (len(t.touches), repr(t)))
        switches = {self._pool.id(transition): transition for transition in ordered}
        with Glucose3(bootstrap_with=self._fixed) as solver:
            for switch, transition in switches.items():
                solver.append_formula([(-switch, *c) for c in self._agreement[transition]])
            shielded(solver.solve, list(switches))
            core = sorted(solver.get_core())
            for switch in core[::-1]:
                if not shielded(solver.solve, rest := [other for other in core if other != switch]):
                    core = rest
        return [switches[switch] for switch in core]

    def solve(
        self, options: HtnOptions, noise: float, deadline: Deadline
    ) -> Iterator[tuple[int, bool, Basis]]:
        """The slots that are added, or deleted. There must be no conflict."""
        hard = self._hard if options.uses("plan") else self._fixed
        soft: Counter[Clause] = Counter()
        for variable in (*self._adds.values(), *self._deletes.values()):
            soft[(-variable,)] = EFFECT_COST
        if noise:
            self._weigh_votes(soft, noise)
        definitions = self._weigh_preferences(soft, options)
        chosen = optimum([*hard, *definitions], soft, deadline)
        with Glucose3(bootstrap_with=hard) as solver:
            for number in self._slots:
                for variable, positive in (
                    (self._adds[number], True),
                    (self._deletes[number], False),
                ):
                    if variable in chosen:
                        avoidable = shielded(solver.solve, [-variable])
                        basis = Basis.SUGGESTED if avoidable else Basis.FORCED
                        yield number, positive, basis

    def _weigh_preferences(self, soft: Counter[Clause], options: HtnOptions) -> list[Clause]:
        """Add the soft constraints, and give the clauses that define their variables."""
        tally = self._tally
        possible = {need for need, _ in tally.needs} | {*tally.seen_before, *self._slots}
        requires = {
            need: self._pool.id(("requires", need))
            for need in sorted(possible - tally.refuted, key=repr)
        }
        definitions = {
            (-requires[need], *clause)
            for need, transition in tally.needs
            if need in requires
            for clause in self._clauses(transition)
        }
        if options.uses("state"):
            for need in tally.seen_before.keys() & requires.keys():
                plans = min(tally.seen_before[need], MOST_PLANS) if isinstance(need, int) else 1
                soft[(requires[need],)] = SEEN_BEFORE * plans
            for slot in tally.seen_after:
                soft[(-self._adds[slot],)] -= SEEN_AFTER
        for slot in self._slots if options.uses("action") else ():
            required = (requires[slot],) if slot in requires else ()
            soft[(-self._deletes[slot], *required)] += DELETES_WHAT_IT_REQUIRES
            soft[(-self._adds[slot],)] += ADDS_NOTHING_TRUE * (slot in tally.seen_before)
            if required:
                soft[-self._adds[slot], -requires[slot]] += ADDS_NOTHING_IT_REQUIRES
                for other in self._moves(slot):
                    soft[-self._adds[other], -requires[slot], self._deletes[slot]] += MOVES
        supplied = defaultdict(list)
        for slot, need in tally.links:
            of_step = isinstance(need, int)
            if need in requires and options.uses("task" if of_step else "decomposition"):
                supplied[slot, of_step].append(requires[need])
        for (slot, of_step), needs in sorted(supplied.items()):
            supplies = self._pool.id(("supplies", slot, of_step))
            definitions |= {(-supplies, self._adds[slot]), (-supplies, *sorted(needs))}
            soft[(supplies,)] = SUPPLIES_NEXT_STEP if of_step else SUPPLIES_LATER_SIBLING
        return sorted(definitions)

    def _moves(self, slot: int) -> Iterator[int]:
        """The action's other slots that differ in one argument, as the places of a truck do."""
        action, pattern = self._slots[slot]
        for number, other in self._slots.items():
            moved = sum(map(ne, other.pattern.terms, pattern.terms)) == 1
            if other.action == action and moved and number in self._tally.refuted:
                yield number

    def _weigh_votes(self, soft: Counter[Clause], noise: float) -> None:
        """With noise the plan constraints are soft, and an effect must beat what noise feigns."""
        feigned: dict[int, list[float]] = defaultdict(lambda: [0.0, 0.0])
        for (transition, first, last), count in self._tally.votes.items():
            before, touches, after = transition
            for clause in self._clauses(transition):
                strength = last if clause[0] < 0 else min(first, last)
                soft[clause] += count * VOTE * strength**2
            if before == after:
                # Had the first sighting been wrong, this would have looked like a change.
                chance, weight = noise**first / (1 - noise), VOTE * min(first, last) ** 2
                for slot in {slot for touch in touches for slot in touch}:
                    moments = feigned[(self._adds if after else self._deletes)[slot]]
                    moments[0] += count * chance * weight
                    moments[1] += count * chance * weight**2
        for variable, (mean, variance) in feigned.items():
            soft[(-variable,)] += round(mean + 4 * math.sqrt(variance))
