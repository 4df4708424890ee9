"""The formulas that a `??` hole ranges over, as shapes with `?` holes of their own."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations

from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.proofs.prover import Prover
from tracelore_grammar.formula import TRUE, Formula, Op, operands
from tracelore_grammar.parser import parse_formula

_ASSUMPTIONS = [
    *("true", "?p", "?p & X F ?q", "?p & X ?q", "?p & X F ?p", "?p & X ?p"),
    *("?p & X F(?q & X F ?r)", "?p & X(?q & X ?r)"),
]
_GUARANTEES = [
    *("last", "X ?p", "F ?p", "X F ?p", "N !?p", "G !?p", "N G !?p"),
    *("X(?p | ?q)", "F(?p | ?q)", "!?p U ?q", "X(!?p U ?q)", "X(?p U ?q)"),
    *("X(?p | ?q | ?r)", "F(?p | ?q | ?r)", "X(?p & X ?q)", "F(?p & X F ?q)"),
]
# These say nothing, or nothing new, where each step has one event.
_STATE_ASSUMPTIONS = ["!?p", "?p & ?q", "?p & !?q", "!?p & !?q", "?p & ?q & ?r", "!?p & X ?p"]
_STATE_GUARANTEES = [
    *("?p", "!?p", "N ?p", "G ?p", "F !?p", "?p | ?q", "?p U ?q", "?p W ?q", "?p | ?q | ?r"),
]
BOUNDED_RESPONSE_SIZE = 2
"""However many steps it spans, it is as simple an idea as `F p`."""


@dataclass(frozen=True)
class Shape:
    formula: Formula
    size: int
    """What `--max-size` limits: the formula's size, or `BOUNDED_RESPONSE_SIZE`."""

    @property
    def pattern(self) -> Pattern:
        return Pattern(self.formula, TRUE)

    @property
    def symmetric(self) -> bool:
        """Whether the order of its propositions is of no account."""
        body = self.formula
        while len(body.children) == 1:
            body = body.children[0]
        parts = operands(body, body.op) if body.op in (Op.AND, Op.OR) else []
        literals = {part.op for part in parts} in ({Op.PROP_HOLE}, {Op.NOT})
        return literals and len(parts) == len(self.formula.holes())


@cache
def shapes(polarity: int, one_event: bool, within: int) -> tuple[Shape, ...]:
    """Assumptions for a hole of negative polarity, guarantees for a positive one, else both."""
    texts, bounded = [], []
    if polarity <= 0:
        texts += _ASSUMPTIONS if one_event else _ASSUMPTIONS + _STATE_ASSUMPTIONS
    if polarity >= 0:
        texts += _GUARANTEES if one_event else _GUARANTEES + _STATE_GUARANTEES
        bounded = list(_bounded_responses(one_event, within))
    formulas = map(parse_formula, dict.fromkeys(texts))
    return (
        *(Shape(formula, formula.size) for formula in formulas),
        *(Shape(formula, BOUNDED_RESPONSE_SIZE) for formula in bounded),
    )


def embeddings(better: Shape, shape: Shape, polarity: int, prover: Prover) -> list[tuple[int, ...]]:
    """Each choice of the shape's propositions with which `better` makes a stronger rule."""
    slots = tuple(range(len(shape.pattern.holes)))
    if better is shape:
        return [slots]
    found = []
    for chosen in permutations(slots, len(better.pattern.holes)) if polarity else ():
        claims = (better.pattern, chosen, False), (shape.pattern, slots, False)
        stronger, weaker = claims[::polarity]
        if prover.implies(stronger, weaker) and not prover.implies(weaker, stronger):
            found.append(chosen)
    return found


def _bounded_responses(one_event: bool, within: int) -> Iterator[Formula]:
    response = window = Formula(Op.PROP_HOLE, name="p")
    for steps in range(1, within + 1):
        later = Formula(Op.NEXT, window)
        window = response | later
        if steps > 1:
            yield later
        if not one_event:
            yield window
