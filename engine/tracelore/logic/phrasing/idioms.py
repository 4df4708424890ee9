"""Shapes of formula that English has a better way to say than operator by operator."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tracelore.logic.normal_form import nnf
from tracelore_grammar.formula import Formula, Op, operands

ATOMS = frozenset({Op.PROP, Op.PROP_HOLE, Op.FORMULA_HOLE})
CONNECTIVES = frozenset({Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF})

Bindings = dict[str, Formula]


class Window(NamedTuple):
    """`body` holds somewhere, or else everywhere, from `start` to `end` steps ahead."""

    body: Formula
    start: int
    end: int
    somewhere: bool


def find_idiom(formula: Formula) -> tuple[str, Bindings] | None:
    """The wording of the idiom that the formula is an instance of, and the atom for each hole."""
    candidates = _idioms().get(formula.size, [])
    normal = nnf(formula) if candidates else formula
    for pattern, wording in candidates:
        for bindings in _match(pattern, normal, {}):
            return wording, bindings
    return None


def sequence(formula: Formula) -> list[Formula]:
    """The atoms of `F(a & X F(b & ...))`, or none if the formula has another shape."""
    atoms: list[Formula] = []
    while formula.op is Op.EVENTUALLY:
        body = formula.children[0]
        if body.op in ATOMS:
            return [*atoms, body]
        if body.op is not Op.AND:
            break
        atom, rest = sorted(body.children, key=lambda part: part.op not in ATOMS)
        if atom.op not in ATOMS or rest.op is not Op.NEXT:
            break
        atoms.append(atom)
        formula = rest.children[0]
    return []


def bounded(formula: Formula) -> Window | None:
    """Recognise `a | X a | X X a` and `a & N a & N N a`, however they are nested."""
    somewhere = formula.op in (Op.OR, Op.NEXT)
    join, step = (Op.OR, Op.NEXT) if somewhere else (Op.AND, Op.WEAK_NEXT)
    offsets: dict[Formula, set[int]] = {}
    stack = [(formula, 0)]
    while stack:
        node, offset = stack.pop()
        if node.op in (join, step):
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
def _idioms() -> dict[int, list[tuple[Formula, str]]]:
    from tracelore.logic.phrasing.wordings import WORDINGS
    from tracelore_grammar.parser import parse_formula

    by_size: dict[int, list[tuple[Formula, str]]] = {}
    for text, wording in WORDINGS.items():
        pattern = nnf(parse_formula(text))
        by_size.setdefault(pattern.size, []).append((pattern, wording))
    return by_size


def _match(pattern: Formula, formula: Formula, bindings: Bindings) -> Iterator[Bindings]:
    """Recursion is safe here, since it goes no deeper than the pattern."""
    if pattern.op is Op.PROP_HOLE:
        if formula.op in ATOMS and bindings.get(pattern.name, formula) is formula:
            yield {**bindings, pattern.name: formula}
    elif pattern.op is formula.op and pattern.op in (Op.AND, Op.OR):
        wanted, given = operands(pattern, pattern.op), operands(formula, pattern.op)
        if len(wanted) == len(given):
            yield from _match_parts(wanted, given, bindings, any_order=True)
    elif pattern.op is formula.op:
        yield from _match_parts([*pattern.children], [*formula.children], bindings, any_order=False)


def _match_parts(
    wanted: list[Formula], given: list[Formula], bindings: Bindings, any_order: bool
) -> Iterator[Bindings]:
    if not wanted:
        yield bindings
        return
    for index in range(len(given) if any_order else 1):
        for extended in _match(wanted[0], given[index], bindings):
            rest = given[:index] + given[index + 1 :]
            yield from _match_parts(wanted[1:], rest, extended, any_order)
