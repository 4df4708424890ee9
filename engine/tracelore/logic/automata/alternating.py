"""The alternating automaton of Camacho and McIlraith: a state for each subformula.

With past operators it is two-way: some moves lead to the step before.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from tracelore.logic.limits import Budget
from tracelore.logic.normal_form import nnf
from tracelore.logic.unrolling import unrolled
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import BEYOND, OPERATORS, PRESENT, A, B, Direction


class Move(NamedTuple):
    """A demand that a state accept the trace, from this step or from a neighbour."""

    state: int
    direction: Direction = PRESENT
    at_edge: bool = False
    """Whether a move to another step is met when the trace has none."""


@dataclass(frozen=True, slots=True)
class AlternatingState:
    formula: Formula
    choices: tuple[tuple[Move, ...], ...]
    """It accepts if all the moves of some choice are met. A literal has none: it reads the step."""


def to_alternating(formula: Formula) -> tuple[AlternatingState, ...]:
    """The states, the start first. With no bounds, they are at most the formula's size."""
    root = nnf(unrolled(formula, Budget()))
    order = [root]
    number = {root: 0}
    for node in order:
        for child in () if node.op is Op.NOT else node.children:
            if number.setdefault(child, len(order)) == len(order):
                order.append(child)
    return tuple(AlternatingState(node, _choices(node, number)) for node in order)


def _choices(node: Formula, number: dict[Formula, int]) -> tuple[tuple[Move, ...], ...]:
    if node.op is Op.NOT or not node.children:
        return ()
    row = OPERATORS[node.op]
    moves = {
        A: Move(number[node.children[0]]),
        B: Move(number[node.children[-1]]),
        BEYOND: Move(number[node if row.recurs else node.children[0]], row.direction, row.at_edge),
    }
    return tuple(tuple(moves[part] for part in parts) for parts in row.expansion)
