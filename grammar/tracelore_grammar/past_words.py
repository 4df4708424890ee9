"""Tells the past operators from propositions of the same names.

People call propositions `S`, `H` or `O`, so these letters are operators only in an operator's
place: `H S b` is the proposition `H` since `b`, and `H S & b` has the proposition `S`.
"""

from __future__ import annotations

import re

from tracelore_grammar.names import FORMULA_WORDS
from tracelore_grammar.operators import FUTURE_TWIN, OPERATORS
from tracelore_grammar.tokens import PARENTHESES, SPELLINGS, is_number, scan

UNARY, BINARY = ({op.value for op in FUTURE_TWIN if OPERATORS[op].arity == n} for n in (1, 2))

_ARGUMENTS = re.compile(PARENTHESES)
_EQUALS = re.compile(r"[^\S\n]*=")


def has_operand(text: str, position: int) -> bool:
    """Whether a formula starts here, just after one of the unary letters."""
    if _are_arguments(text, position):
        return False
    # Each S or T is an operand exactly if what follows it is not.
    flipped = False
    for kind, written, span in scan(text, position):
        if kind == "comment":
            continue
        if kind in ("word", "string") and _EQUALS.match(text, span.end):
            break
        if written not in BINARY:
            return flipped != _starts_operand(kind, SPELLINGS.get(written, written))
        flipped = not flipped
    return flipped


def _starts_operand(kind: str, spelling: str) -> bool:
    if kind in ("word", "string", "hole", "bound"):
        return spelling not in ("U", "R", "W")
    return spelling in ("(", "!", "X", "F", "G")


def _are_arguments(text: str, position: int) -> bool:
    """Whether brackets open here that could hold no formula, as in the atom `O(tank, 2)`."""
    if not (found := _ARGUMENTS.match(text, position)):
        return False
    inside = [token.text for token in scan(text, position + 1, found.end() - 1)]
    if len(inside) != 1:
        return not inside or inside[1] == ","
    is_operator = inside[0].isupper() and FORMULA_WORDS.fullmatch(inside[0])
    return is_number(inside[0]) or bool(is_operator)
