"""Minimal deterministic automata whose edges are decision diagrams over the propositions."""

from __future__ import annotations

from collections.abc import Container, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property

Node = tuple[int, int, int]
"""A proposition's number, and where to go if it is false and if it is true.

A place to go is a node's number, or `~state` once the successor is known.
"""


class Verdict(Enum):
    """What is known of a trace that may still go on."""

    VIOLATED = "violated"
    FALSE_SO_FAR = "false so far"
    TRUE_SO_FAR = "true so far"
    SATISFIED = "satisfied"

    # Enum's own hash runs in Python, and a monitor looks up millions of verdicts.
    __hash__ = object.__hash__

    @property
    def certain(self) -> bool:
        return self in (Verdict.VIOLATED, Verdict.SATISFIED)

    @property
    def holds(self) -> bool:
        """The answer if the trace ends here."""
        return self in (Verdict.TRUE_SO_FAR, Verdict.SATISFIED)


@dataclass(frozen=True)
class Dfa:
    """A complete automaton that starts in state 0.

    Traces are never empty, so whether the start state accepts matters only on coming back to it.
    """

    propositions: tuple[str, ...]
    one_event: bool
    """Whether it is meant only for steps at which at most one of the propositions holds."""
    nodes: tuple[Node, ...]
    """Children come before their parents."""
    roots: tuple[int, ...]
    """For each state, where the decision on its successor starts."""
    accepting: tuple[bool, ...]

    def __len__(self) -> int:
        return len(self.roots)

    def step(self, state: int, letter: Container[str]) -> int:
        place = self.roots[state]
        while place >= 0:
            variable, low, high = self.nodes[place]
            place = high if self.propositions[variable] in letter else low
        return ~place

    def accepts(self, letters: Iterable[Container[str]]) -> bool:
        state = 0
        for letter in letters:
            state = self.step(state, letter)
        return self.accepting[state]

    def smallest_letters(self, state: int) -> dict[int, frozenset[str]]:
        """For each successor, a letter with the fewest true propositions that leads to it."""
        letters: dict[int, frozenset[str]] = {}
        queue: list[tuple[int, frozenset[str]]] = [(self.roots[state], frozenset())]
        for place, letter in queue:
            while place not in letters:
                letters[place] = letter
                if place >= 0:
                    variable, place, high = self.nodes[place]
                    queue.append((high, letter | {self.propositions[variable]}))
        return {~place: letter for place, letter in letters.items() if place < 0}

    def verdict(self, state: int) -> Verdict:
        # In a minimal automaton, the states whose answer cannot change are the sinks.
        if self.roots[state] == ~state:
            return Verdict.SATISFIED if self.accepting[state] else Verdict.VIOLATED
        return Verdict.TRUE_SO_FAR if self.accepting[state] else Verdict.FALSE_SO_FAR

    @cached_property
    def dead(self) -> int | None:
        """The state in which failure is certain, if there is one."""
        return next((s for s in range(len(self)) if self.verdict(s) is Verdict.VIOLATED), None)

    @cached_property
    def event_columns(self) -> dict[str | None, tuple[int, ...]]:
        """Each state's successor when one proposition alone holds, or, under None, none does."""
        letters = [(None, []), *((name, [name]) for name in self.propositions)]
        return {e: tuple(self.step(s, letter) for s in range(len(self))) for e, letter in letters}
