"""The places in a formula where another could stand, each with the steps that lead to it."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from tracelore.learning.operators import BINARY, UNARY
from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import joined, kind_of
from tracelore.learning.sketch import Fillings, with_filling
from tracelore.logic.simplify import build
from tracelore_grammar.formula import Formula, Op

OPEN = Formula(Op.FORMULA_HOLE, name="")
"""Marks the place in a formula that is being filled. No user's hole has this name."""
Step = tuple[int, Formula | None]
"""A kind of step with its side operand."""


class Site(NamedTuple):
    """A subformula of one filling, with the steps that lead down to it."""

    hole: int
    node: Formula
    path: tuple[Step, ...]

    @property
    def is_top(self) -> bool:
        """Whether only & and | are above it."""
        return all(kind in (steps.AND, steps.OR) for kind, _ in self.path)

    def replaced(self, fillings: Fillings, formula: Formula) -> Fillings:
        return with_filling(fillings, self.hole, wrapped(self.path, formula))

    def opened(self, fillings: Fillings) -> Fillings:
        formula = OPEN
        for kind, s in reversed(self.path):
            formula = joined(kind, s, formula)
        return with_filling(fillings, self.hole, formula)


def sites(fillings: Fillings, holes: list[int]) -> Iterator[Site]:
    stack = [Site(hole, fillings[hole], ()) for hole in holes]
    while stack:
        hole, node, path = site = stack.pop()
        yield site
        if node.op in UNARY and not node.bound:
            stack.append(Site(hole, node.children[0], (*path, (kind_of(node.op), None))))
        elif node.op in BINARY and not node.bound:
            left, right = node.children
            stack.append(Site(hole, left, (*path, (kind_of(node.op, True), right))))
            stack.append(Site(hole, right, (*path, (kind_of(node.op), left))))


def wrapped(path: tuple[Step, ...], formula: Formula) -> Formula:
    for kind, s in reversed(path):
        formula = build(steps.OP_OF_KIND[kind], *joined(kind, s, formula).children)
    return formula
