"""Proves implications between instances of patterns, whose propositions are numbered slots.

A few thousand probe traces suggest the premises, and automata confirm the proof.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cache, lru_cache, reduce
from operator import and_

import numpy as np

from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.limits import Undecided
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.reasoning import counterexample
from tracelore.logic.words import to_integer
from tracelore.mining.counts.packing import Ints
from tracelore.model.building import log_of_arrays, states_of_matrix
from tracelore.model.log import Trace
from tracelore_grammar.formula import Formula, prop

Claim = tuple[Pattern, tuple[int, ...], bool]
"""A pattern, a slot for each hole and then each constant, and whether the log has exceptions."""
Proof = list[int] | None
"""The places of the premises that imply a goal."""

# A claim's probes are a set of a few thousand bits, so that one AND compares two claims.
SHORT_PROBES = RANDOM_PROBES = 2000
LONGEST_PROBE = 12
MAX_STATES = 2000
"""A proof that needs more is given up, which only leaves a rule listed."""
CACHED = 2**16
# In units of one look at a claim's probes.
PROBING_EFFORT = 100
AUTOMATON_EFFORT = {True: 100, False: 1000}


class Prover:
    def __init__(self, one_event: bool) -> None:
        self.one_event = one_event
        self.effort = 0
        """The work so far, had nothing been cached beforehand."""
        self._models: dict[tuple[Claim, int], int] = {}
        self._refutations: dict[tuple[tuple[Claim, ...], Claim], Trace | bool] = {}

    def everything(self, slots: int) -> int:
        return (1 << len(_probes(slots, self.one_event).log)) - 1

    def models(self, claim: Claim, slots: int) -> int:
        """The set of probes that satisfy the claim."""
        self.effort += 1
        if (found := self._models.get((claim, slots))) is None:
            self.effort += PROBING_EFFORT
            found = _probes_where(_formula(claim), slots, self.one_event)
            self._models[claim, slots] = found
        return found

    def is_valid(self, claim: Claim) -> bool:
        if not claim[0].has_automaton:
            return False
        slots = _slots_in(claim)
        plausible = self.models(claim, slots) == self.everything(slots)
        return plausible and self._refutation([], claim) is False

    def implies(self, premise: Claim, goal: Claim) -> bool:
        if not (premise[0].has_automaton and goal[0].has_automaton):
            return False
        slots = max(_slots_in(premise), _slots_in(goal))
        plausible = not self.models(premise, slots) & ~self.models(goal, slots)
        return plausible and self._refutation([premise], goal) is False

    def prove_from_one(self, goal: Claim, premises: Iterable[Claim], slots: int) -> Proof:
        """From no premise, or else from the first that suffices."""
        doubt = self.everything(slots) & ~self.models(goal, slots)
        if not doubt and self._refutation([], goal) is False:
            return []
        activating = self._activating_probes(goal, slots)
        for place, claim in enumerate(premises):
            allowed = self.models(claim, slots)
            suffices = not doubt & allowed and not _excludes(claim, activating, allowed)
            if suffices and self._refutation([claim], goal) is False:
                return [place]
        return None

    def prove_jointly(self, goal: Claim, premises: Iterable[Claim], slots: int) -> Proof:
        """From a few of the premises, of which earlier ones are preferred."""
        doubt = self.everything(slots) & ~self.models(goal, slots)
        activating = self._activating_probes(goal, slots)
        claims = list(premises)
        models = [self.models(claim, slots) for claim in claims]
        usable = []
        for place, claim in enumerate(claims):
            if not _excludes(claim, activating, models[place]):
                activating &= models[place]
                usable.append(place)
        chosen = _fewest(doubt, usable, models)
        while chosen is not None:
            refutation = self._refutation([claims[place] for place in chosen], goal)
            if not isinstance(refutation, Trace):
                return None if refutation else chosen
            against = next((p for p in usable if self._rejects(claims[p], refutation)), None)
            chosen = None if against is None or against in chosen else [*chosen, against]
        return None

    def _activating_probes(self, goal: Claim, slots: int) -> int:
        return _probes_where(_activation(goal), slots, self.one_event)

    def _refutation(self, premises: Sequence[Claim], goal: Claim) -> Trace | bool:
        """A trace against the implication; `False` if there is none, `True` if undecided."""
        key = tuple(premises), goal
        if key not in self._refutations:
            self.effort += AUTOMATON_EFFORT[self.one_event] * (1 + len(premises))
            given = tuple(map(_formula, premises))
            self._refutations[key] = _decide(given, _formula(goal), self.one_event)
        return self._refutations[key]

    def _rejects(self, claim: Claim, trace: Trace) -> bool:
        try:
            dfa = to_dfa(_formula(claim), one_event=self.one_event, max_states=MAX_STATES)
        except Undecided:
            return False
        return not dfa.accepts(trace.states)


def _excludes(premise: Claim, activating: int, allowed: int) -> bool:
    """A rule with exceptions may deny that the goal is ever activated, though the log shows it is.

    A proof by way of that would hide a rule that says something, so it does not count.
    """
    return premise[2] and activating != 0 and not activating & allowed


def _fewest(doubt: int, usable: Sequence[int], models: Sequence[int]) -> list[int] | None:
    """Premises that leave no doubtful probe, and of which none can be spared."""
    chosen, left = [], doubt
    for place in usable:
        if left & models[place] != left:
            left &= models[place]
            chosen.append(place)
    if left:
        return None
    for place in chosen[::-1]:
        if not reduce(and_, (models[other] for other in chosen if other != place), doubt):
            chosen.remove(place)
    return chosen


def _slots_in(claim: Claim) -> int:
    return max(claim[1], default=0) + 1


def _slots(claim: Claim) -> dict[Formula, Formula]:
    pattern, slots, _ = claim
    leaves = [*pattern.holes, *map(prop, pattern.constants)]
    return {leaf: prop(str(slot)) for leaf, slot in zip(leaves, slots, strict=True)}


@lru_cache(CACHED)
def _formula(claim: Claim) -> Formula:
    return claim[0].formula.substitute(_slots(claim))


@lru_cache(CACHED)
def _activation(claim: Claim) -> Formula:
    return claim[0].activation.substitute(_slots(claim))


@lru_cache(CACHED)
def _decide(premises: tuple[Formula, ...], goal: Formula, one_event: bool) -> Trace | bool:
    try:
        return counterexample(premises, goal, one_event=one_event, max_states=MAX_STATES) or False
    except Undecided:
        return True


@lru_cache(CACHED)
def _probes_where(formula: Formula, slots: int, one_event: bool) -> int:
    return to_integer(_probes(slots, one_event).verdicts(formula))


@cache
def _probes(slots: int, one_event: bool) -> Evaluator:
    """Every short trace, and random longer ones that each favour a few of the slots."""
    letters = slots + 1 if one_event else 2**slots
    words = [
        np.indices([letters] * length).reshape(length, -1).T
        for length in range(1, LONGEST_PROBE)
        if letters**length <= SHORT_PROBES
    ]
    codes: Ints = np.concatenate([np.zeros(0, np.int64), *(word.ravel() for word in words)])
    random = np.random.default_rng(0)
    lengths = random.integers(2, LONGEST_PROBE + 1, RANDOM_PROBES)
    leanings = np.repeat(random.random((RANDOM_PROBES, slots + 1)), lengths, axis=0)
    draws = random.random(leanings.shape)
    if one_event:
        events = np.concatenate([codes, np.argmax(draws * np.sqrt(leanings), axis=1)])
        holds = events[:, None] == np.arange(slots)
    else:
        short = (codes[:, None] >> np.arange(slots) & 1).astype(np.bool_)
        holds = np.concatenate([short, (draws < leanings**2)[:, :slots]])
    every_length = [*(word.shape[1] for word in words for _ in word), *lengths.tolist()]
    names = [str(slot) for slot in range(slots)]
    lines = np.zeros(len(holds))
    return Evaluator(log_of_arrays("", names, states_of_matrix(holds), every_length, lines))
