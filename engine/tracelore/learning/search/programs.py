"""A context, such as `G(p | _)`, as a row of integers that can run on many formulas at once.

A program is a list of steps, outermost first, and runs from its end. It starts with the hole's
bit vector, and each step wraps the value so far in one more operator.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.learning.search.sample import Matrix, Words
from tracelore.logic.bits import shift, until
from tracelore_grammar.formula import Op

Programs = NDArray[np.int64]

# What a step does, with x the value so far and s its operand. NOTE does nothing.
NOTE, LOAD, STORE, NOT, NEXT, WEAK_NEXT, AND, OR, EVENTUALLY, S_UNTIL_X, X_UNTIL_S = range(11)
ALWAYS, S_RELEASE_X, X_RELEASE_S = range(11, 14)
KIND_BITS = 0b1111

# Where its operand is: a column of the bank, the same negated, an extra column, or a register.
BANK, NEGATED, EXTRA, REGISTER = (source << 4 for source in range(4))
SOURCE_BITS = 0b11 << 4
INDEX_SHIFT = 6
REGISTERS = 10

UNARY_KINDS = {
    Op.EVENTUALLY: EVENTUALLY,
    Op.ALWAYS: ALWAYS,
    Op.NEXT: NEXT,
    Op.WEAK_NEXT: WEAK_NEXT,
}
BINARY_KINDS = {
    Op.AND: (AND, AND),
    Op.OR: (OR, OR),
    Op.UNTIL: (X_UNTIL_S, S_UNTIL_X),
    Op.RELEASE: (X_RELEASE_S, S_RELEASE_X),
}
"""The step that has x as the left child, and the one that has it as the right child."""
UNTIL_KINDS = (*BINARY_KINDS[Op.UNTIL], *BINARY_KINDS[Op.RELEASE])
OP_OF_KIND = {kind: op for op, kind in UNARY_KINDS.items()} | {
    kind: op for op, kinds in BINARY_KINDS.items() for kind in kinds
}

TOP_BIT = np.uint64(63)


def is_weak(kind: int) -> bool:
    """Whether the step takes what follows a trace's end to be true."""
    return kind == WEAK_NEXT or kind >= ALWAYS


def as_until(kind: int, x: Any, s: Any, mask: Any) -> tuple[Any, Any]:
    """Every step from AND on is one `until`, so one loop serves them all. Gives its operands."""
    if kind == AND:
        return mask ^ mask, x & s
    if kind == OR:
        return mask ^ mask, x | s
    if kind == EVENTUALLY:
        return mask, x
    if kind == S_UNTIL_X:
        return s, x
    if kind == X_UNTIL_S:
        return x, s
    if kind == ALWAYS:
        return x, mask ^ mask
    if kind == S_RELEASE_X:
        return x, x & s
    return s, x & s


def advance(kind: int, x: Matrix, s: Matrix, words: Words) -> Matrix:
    """One operator step on numpy arrays whose first axis is the word; the others broadcast."""
    shape = (-1,) + (1,) * (x.ndim - 1)
    mask = words.mask.reshape(shape)
    if kind == NOT:
        return x ^ mask
    after = words.last.reshape(shape) * np.uint64(is_weak(kind))
    if kind in (NEXT, WEAK_NEXT):
        result = shift(x, mask, after)
        for rows in words.later_tiers:
            result[rows] = shift(x[rows], mask[rows], after[rows] | (x[rows - 1] >> TOP_BIT))
        return result
    a, b = as_until(kind, x, s, mask)
    if kind in (AND, OR):
        return np.asarray(b)
    result = until(a, b, after)
    for rows in words.later_tiers:
        result[rows] = until(a[rows], b[rows], after[rows] | (result[rows - 1] >> TOP_BIT))
    return result


def appended(programs: Programs, steps: Programs | int) -> Programs:
    longer = np.empty((len(programs), programs.shape[1] + 1), np.int64)
    longer[:, :-1] = programs
    longer[:, -1] = steps
    return longer
