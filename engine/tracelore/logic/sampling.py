"""Traces drawn uniformly from those of one length that satisfy a formula."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from random import Random

from tracelore.deadline import Deadline
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.limits import MAX_STATES, Budget
from tracelore.model.log import State, Trace
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import InputError


class Sampler:
    """Counts and draws the traces over the formula's propositions and any further ones.

    With `one_event`, exactly one of those holds at each step. For traces that break a formula,
    give its negation.
    """

    def __init__(
        self,
        formula: Formula,
        propositions: Iterable[str] = (),
        *,
        one_event: bool = False,
        max_states: int = MAX_STATES,
        deadline: Deadline | None = None,
    ) -> None:
        self._dfa = to_dfa(formula, one_event=one_event, max_states=max_states, deadline=deadline)
        self._names = list(dict.fromkeys([*self._dfa.propositions, *propositions]))
        self._budget = Budget(max_states, deadline)
        self._completions = [[int(accepts) for accepts in self._dfa.accepting]]
        """By steps left and state, the number of ways to end in an accepting state."""
        self._weights: list[list[int]] = []

    def count(self, length: int) -> int:
        """How many traces of this length satisfy the formula."""
        while len(self._completions) <= length:
            self._budget.check()
            self._completions.append(self._one_step_earlier(self._completions[-1]))
        return self._completions[length][0] if length > 0 else 0

    def sample(self, length: int, rng: Random) -> Trace:
        if not self.count(length):
            raise InputError.because(f"no trace of {length} steps fits; try another length")
        draw = self._draw_event if self._dfa.one_event else self._draw_state
        state, letters = 0, []
        for left in reversed(range(length)):
            letters.append(draw(state, left, rng))
            state = self._dfa.step(state, letters[-1])
        return Trace(tuple(letters))

    def _one_step_earlier(self, completions: list[int]) -> list[int]:
        dfa = self._dfa
        if dfa.one_event:
            return [sum(self._by_event(state, completions)) for state in range(len(dfa))]
        # A place weighs the completions of all letters, were each decided from there. Negative
        # places index this list from its end, where the states are.
        weights = [0] * len(dfa.nodes) + [n << len(self._names) for n in reversed(completions)]
        for number, (_, low, high) in enumerate(dfa.nodes):
            weights[number] = (weights[low] + weights[high]) // 2
        self._weights.append(weights)
        return [weights[root] for root in dfa.roots]

    def _by_event(self, state: int, completions: Sequence[int]) -> list[int]:
        columns = self._dfa.event_columns
        return [completions[columns.get(name, columns[None])[state]] for name in self._names]

    def _draw_event(self, state: int, left: int, rng: Random) -> State:
        weights = self._by_event(state, self._completions[left])
        # Counts outgrow floats, so `Random.choices` will not do.
        ticket, index = rng.randrange(sum(weights)), 0
        while (ticket := ticket - weights[index]) >= 0:
            index += 1
        return frozenset([self._names[index]])

    def _draw_state(self, state: int, left: int, rng: Random) -> State:
        weights, place = self._weights[left], self._dfa.roots[state]
        values = [bool(rng.getrandbits(1)) for _ in self._names]
        while place >= 0:
            variable, low, high = self._dfa.nodes[place]
            values[variable] = rng.randrange(weights[low] + weights[high]) < weights[high]
            place = high if values[variable] else low
        return frozenset(name for name, value in zip(self._names, values, strict=True) if value)
