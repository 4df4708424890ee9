"""A context, such as `G(p | _)`, as a row of integers that can run on many formulas at once.

A program is a list of steps, outermost first, and runs from its end. It starts with the hole's
bit vector, x, and each step wraps x in one more operator, perhaps with a side operand, s:

    G(p | _)  is  [kind_of(G), kind_of(|) | BANK | p's column << INDEX_SHIFT]
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tracelore.learning.operators import BINARY, UNARY
from tracelore.logic.words import Layout, Words
from tracelore_grammar.formula import Formula
from tracelore_grammar.operators import CONNECTIVES, Op

Programs = NDArray[np.int64]
Matrix = Words
"""A row for each word of a sample and a column for each formula."""

# What a step does: nothing, put s for x, keep x in a register, or one of the operators.
NOTE, LOAD, STORE = range(3)
OPERATOR_STEPS = dict(
    enumerate(
        [(op, False) for op in (Op.NOT, *UNARY, *BINARY)]
        + [(op, True) for op in BINARY if op not in CONNECTIVES],
        STORE + 1,
    )
)
"""For each further kind, its operator, and whether x is the left of two operands."""
KIND_BITS = 0b11111
OP_OF_KIND = {kind: op for kind, (op, _) in OPERATOR_STEPS.items()}
_KINDS = {step: kind for kind, step in OPERATOR_STEPS.items()}
UNARY_KINDS = frozenset(kind for kind, op in OP_OF_KIND.items() if op not in BINARY)
UNTIL_KINDS = tuple(k for k, op in OP_OF_KIND.items() if op in BINARY and op not in CONNECTIVES)
AND, OR = _KINDS[Op.AND, False], _KINDS[Op.OR, False]

# Where s is: a column of the bank, the same negated, an extra column, or a register.
BANK, NEGATED, EXTRA, REGISTER = (source << 5 for source in range(4))
SOURCE_BITS = 0b11 << 5
INDEX_SHIFT = 7
REGISTERS = 10


def kind_of(op: Op, x_on_the_left: bool = False) -> int:
    return _KINDS[op, x_on_the_left and op not in CONNECTIVES and op in BINARY]


def joined(kind: int, s: Formula | None, x: Formula) -> Formula:
    """The formula that one step makes of x. A unary step has no side operand."""
    op, x_on_the_left = OPERATOR_STEPS[kind]
    return Formula(op, *((x,) if s is None else (x, s) if x_on_the_left else (s, x)))


def advance(kind: int, x: Matrix, s: Matrix, layout: Layout) -> Matrix:
    """One operator step on numpy arrays whose first axis is the word; the others broadcast."""
    op, x_on_the_left = OPERATOR_STEPS[kind]
    a, b = (x, s) if x_on_the_left or kind in UNARY_KINDS else (s, x)
    word_last, word_first = (*range(1, x.ndim), 0), (-1, *range(x.ndim - 1))
    return layout.apply(op, a.transpose(word_last), b.transpose(word_last)).transpose(word_first)


def appended(programs: Programs, steps: Programs | int) -> Programs:
    longer = np.empty((len(programs), programs.shape[1] + 1), np.int64)
    longer[:, :-1] = programs
    longer[:, -1] = steps
    return longer
