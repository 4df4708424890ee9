"""Shapes of formula that English has a better way to say than operator by operator."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import cache, lru_cache
from typing import NamedTuple

from tracelore.logic.patterns.matching import Bindings, Matcher
from tracelore.logic.patterns.pattern import Pattern
from tracelore.logic.phrasing.distances import say_distance
from tracelore.logic.phrasing.wordings import threshold_patterns, worded_patterns
from tracelore_grammar.formula import Formula, Op, operands, prop
from tracelore_grammar.operators import ATOMS

_TEST = re.compile(r"([\w:.]+) ([<>]) (-?[\d.e+-]+)")


class Window(NamedTuple):
    """`body` holds somewhere, or else everywhere, from `start` to `end` steps ahead."""

    body: Formula
    start: int
    end: int
    somewhere: bool


@lru_cache(maxsize=16)  # one sentence asks several times
def find_idiom(formula: Formula, events: bool) -> tuple[str, dict[str, Formula | str]] | None:
    """The wording of the pattern that the formula is an instance of, and what is in each hole."""
    tests = {prop(name): test for name in formula.propositions() if (test := _TEST.fullmatch(name))}
    for pattern, found in _matcher(threshold_patterns).matches(formula) if tests else ():
        if isinstance(atom := found["test"], Formula) and (test := tests.get(atom)):
            said = f"{test[1]} is {'above' if test[2] == '>' else 'below'} {test[3]}"
            return pattern.for_states, _worded(found) | {"test": said}
    for pattern, found in _matcher(worded_patterns).matches(formula):
        apart = events and len(set(found.values())) == len(found) and not tests
        if wording := (apart and pattern.for_events) or pattern.for_states:
            return wording, _worded(found)
    return None


def _worded(found: Bindings) -> dict[str, Formula | str]:
    return {hole: x if isinstance(x, Formula) else say_distance(*x) for hole, x in found.items()}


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
    if formula.op not in (join, step):
        return None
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
