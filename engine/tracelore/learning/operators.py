"""The operators of an answer, and lists of them as `--operators` and `.trace` files give them."""

from __future__ import annotations

import re

from tracelore_grammar.operators import OPERATORS, PAST_TWIN, Op
from tracelore_grammar.source import InputError

_FUTURE = (Op.EVENTUALLY, Op.ALWAYS, Op.AND, Op.OR, Op.UNTIL, Op.NEXT, Op.WEAK_NEXT, Op.RELEASE)
PLAINEST_FIRST = (*_FUTURE, *(PAST_TWIN[op] for op in _FUTURE if op in PAST_TWIN))
"""Those of negation normal form. Of formulas that behave alike, the first in this order is kept."""
UNARY = tuple(op for op in PLAINEST_FIRST if OPERATORS[op].arity == 1)
BINARY = tuple(op for op in PLAINEST_FIRST if OPERATORS[op].arity == 2)
DEFAULT_OPERATORS = frozenset({Op.NOT, *_FUTURE})
PAST_OPERATORS = frozenset(PAST_TWIN.values())

_SPELLINGS = {
    spelling: Op.OR if op is Op.IMPLIES else op
    for op in (*DEFAULT_OPERATORS, *PAST_OPERATORS, Op.IMPLIES)
    for spelling in (op.value, *OPERATORS[op].spellings)
}


def parse_operators(text: str | None, *, past: bool = False) -> frozenset[Op]:
    added = PAST_OPERATORS if past else frozenset()
    if text is None or text.strip().casefold() in ("all", "all operators"):
        return DEFAULT_OPERATORS | added
    names = re.findall(r"[^,;\s]+", text)
    for name in names:
        if name.upper() not in _SPELLINGS:
            raise InputError.because(
                f'"{name}" cannot be in an operator list; choose from !,&,|,X,N,F,G,U,R,Y,Z,O,H,S,T'
            )
    return frozenset(_SPELLINGS[name.upper()] for name in names) | added


def unary_case(op: Op) -> Op:
    """What an operator like `U` is with a constant on its left: `true U a` is `F a`."""
    ours = OPERATORS[op]
    return next(
        unary
        for unary in UNARY
        if (row := OPERATORS[unary]).recurs
        and (row.direction, row.at_edge) == (ours.direction, ours.at_edge)
    )
