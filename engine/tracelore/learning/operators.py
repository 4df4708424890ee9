"""Operator lists, as `--operators` and `.trace` files give them."""

from __future__ import annotations

import re

from tracelore_grammar.formula import Op
from tracelore_grammar.source import InputError

UNARY = (Op.EVENTUALLY, Op.ALWAYS, Op.NEXT, Op.WEAK_NEXT)
BINARY = (Op.AND, Op.OR, Op.UNTIL, Op.RELEASE)
ALL_OPERATORS = frozenset({Op.NOT, *UNARY, *BINARY})

_SPELLINGS = {op.value: op for op in ALL_OPERATORS} | {
    **dict.fromkeys(["~", "¬"], Op.NOT),
    **dict.fromkeys(["&&", "∧"], Op.AND),
    **dict.fromkeys(["||", "∨", "->", "→"], Op.OR),
    "X[!]": Op.NEXT,
    "WX": Op.WEAK_NEXT,
    "<>": Op.EVENTUALLY,
    "[]": Op.ALWAYS,
}


def parse_operators(text: str | None) -> frozenset[Op]:
    if text is None or text.strip().casefold() in ("all", "all operators"):
        return ALL_OPERATORS
    names = re.findall(r"[^,;\s]+", text)
    for name in names:
        if name.upper() not in _SPELLINGS:
            raise InputError.because(
                f'"{name}" cannot be in an operator list; choose from !,&,|,X,N,F,G,U,R'
            )
    return frozenset(_SPELLINGS[name.upper()] for name in names)
