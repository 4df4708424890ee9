"""Shapes of formula that English has a better way to say than operator by operator."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from tracelore.logic.patterns.matching import Matcher
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.phrasing.wordings import threshold_patterns, worded_patterns
from tracelore_grammar.formula import Formula, Op, operands
from tracelore_grammar.operators import ATOMS

_COMPARISON = re.compile(r"([\w:.]+) ([<>]) (-?[\d.e+-]+)")


class Window(NamedTuple):
    """`body` holds somewhere, or else everywhere, from `start` to `end` steps ahead."""

    body: Formula
    start: int
    end: int
    somewhere: bool


def find_idiom(formula: Formula, events: bool) -> tuple[str, dict[str, Formula | str]] | None:
    """The wording of the pattern that the formula is an instance of, and what is in each hole."""
    tests = {name: _COMPARISON.fullmatch(name) for name in formula.propositions()}
    for pattern, atoms in (
        _matcher(threshold_patterns).matches(formula) if any(tests.values()) else ()
    ):
        if test := tests.get(atoms["test"].name):
            relation = "above" if test[2] == ">" else "below"
            return pattern.for_states, {**atoms, "test": f"{test[1]} is {relation} {test[3]}"}
    for pattern, atoms in _matcher(worded_patterns).matches(formula):
        apart = events and len(set(atoms.values())) == len(atoms) and not any(tests.values())
        if wording := (apart and pattern.for_events) or pattern.for_states:
            return wording, {**atoms}
    return None


def sequence(formula: Formula) -> list[Formula]:
    """The atoms of `F(a & X F(b & ...))`, or none if the formula has another shape."""
    atoms: list[Formula] = []
    while formula.op is Op.EVENTUALLY and not formula.bound:
        body = formula.children[0]
        if body.op in ATOMS:
            return [*atoms, body]
        if body.op is not Op.AND:
            break
        atom, rest = sorted(body.children, key=lambda part: part.op not in ATOMS)
        if atom.op not in ATOMS or rest.op is not Op.NEXT or rest.bound:
            break
        atoms.append(atom)
        formula = rest.children[0]
    return []


def spelt_out_window(formula: Formula) -> Window | None:
    """Recognise `a | X a | X X a` and `a & N a & N N a`, however they are nested."""
    somewhere = formula.op in (Op.OR, Op.NEXT)
    join, step = (Op.OR, Op.NEXT) if somewhere else (Op.AND, Op.WEAK_NEXT)
    offsets: dict[Formula, set[int]] = {}
    stack = [(formula, 0)]
    while stack:
        node, offset = stack.pop()
        if node.op in (join, step) and not node.bound:
            stack.extend((child, offset + (node.op is step)) for child in node.children)
        else:
            offsets.setdefault(node, set()).add(offset)
    steps, *others = offsets.values()
    if any(other != steps for other in others) or not 1 < len(steps) == max(steps) - min(steps) + 1:
        return None
    body = next((node for node in formula.subformulas() if _joins(node, join, set(offsets))), None)
    return None if body is None else Window(body, min(steps), max(steps), somewhere)


def _joins(formula: Formula, op: Op, parts: set[Formula]) -> bool:
    return set(operands(formula, op)) == parts


@cache
def _matcher(patterns: Callable[[], Iterable[Pattern]]) -> Matcher:
    return Matcher(patterns())
