"""The alternating automaton of Camacho and McIlraith: a state for each subformula."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from tracelore.logic.normal_form import nnf
from tracelore_grammar.formula import Formula, Op


class Move(NamedTuple):
    """A demand that a state accept the trace, from this step or from the next."""

    state: int
    next_step: bool = False
    at_end: bool = False
    """Whether a move to the next step is met when the trace has none."""


@dataclass(frozen=True, slots=True)
class AlternatingState:
    formula: Formula
    choices: tuple[tuple[Move, ...], ...]
    """It accepts if all the moves of some choice are met. A literal has none: it reads the step."""


def to_alternating(formula: Formula) -> tuple[AlternatingState, ...]:
    """The states, the start first. Their number is at most the formula's size."""
    root = nnf(formula)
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
    a, b = Move(number[node.children[0]]), Move(number[node.children[-1]])
    again = Move(number[node], next_step=True, at_end=node.op in (Op.ALWAYS, Op.RELEASE))
    by_operator: dict[Op, tuple[tuple[Move, ...], ...]] = {
        Op.AND: ((a, b),),
        Op.OR: ((a,), (b,)),
        Op.NEXT: ((a._replace(next_step=True),),),
        Op.WEAK_NEXT: ((a._replace(next_step=True, at_end=True),),),
        Op.EVENTUALLY: ((a,), (again,)),
        Op.ALWAYS: ((a, again),),
        Op.UNTIL: ((b,), (a, again)),
        Op.RELEASE: ((b, a), (b, again)),
    }
    return by_operator[node.op]
