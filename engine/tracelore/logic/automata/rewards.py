"""Reward machines for reinforcement learning (Toro Icarte et al., ICML 2018)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tracelore.logic.automata.dfa import Dfa
from tracelore.logic.automata.edges import Edge


@dataclass(frozen=True)
class RewardMachine:
    """An episode's rewards add up to 1 if it satisfies the formula, and to 0 if not.

    Entering the accepting states pays 1 and leaving them takes it back, so that no loop earns
    anything. The start is a state of its own if the automaton's start accepts.
    """

    propositions: tuple[str, ...]
    states: int
    start: int
    terminal: tuple[int, ...]
    """The states after which no reward can change."""
    transitions: tuple[tuple[Edge, int], ...]


def reward_machine(dfa: Dfa, edges: Sequence[Edge]) -> RewardMachine:
    worth = [int(accepts) for accepts in dfa.accepting]
    start = 0
    if dfa.accepting[0]:
        start = len(worth)
        worth.append(0)
        edges = [*edges, *(Edge(start, e.target, e.guard) for e in edges if e.source == 0)]
    return RewardMachine(
        propositions=dfa.propositions,
        states=len(worth),
        start=start,
        terminal=tuple(state for state in range(len(dfa)) if dfa.verdict(state).certain),
        transitions=tuple((edge, worth[edge.target] - worth[edge.source]) for edge in edges),
    )


def reward_machine_json(machine: RewardMachine) -> dict[str, Any]:
    return {
        "propositions": list(machine.propositions),
        "states": machine.states,
        "start": machine.start,
        "terminal": list(machine.terminal),
        "transitions": [
            {"from": edge.source, "to": edge.target, "when": str(edge.guard), "reward": reward}
            for edge, reward in machine.transitions
        ],
    }
