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

Integers = NDArray[np.int64]
Programs = Integers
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

# What the kernel and its callers agree on: the words of a vector, and its own rows of the scratch.
LANES, SCRATCH_ROWS = 16, 3
FEW_PARTNERS = 2
"""With no more operands than this, thinning out the candidates costs more than it saves."""


def kind_of(op: Op, x_on_the_left: bool = False) -> int:
    return _KINDS[op, x_on_the_left and op not in CONNECTIVES and op in BINARY]


_TURNED, X_LEADS = np.arange(KIND_BITS + 1), np.zeros(KIND_BITS + 1, np.bool_)
for _kind in UNTIL_KINDS:
    _op, X_LEADS[_kind] = OPERATOR_STEPS[_kind]
    _TURNED[_kind] = kind_of(_op, not X_LEADS[_kind])
S_LEADS = X_LEADS[_TURNED]
"""By kind, whether it is an until or its like with x on the left, and with s on the left."""


def turned(steps: Programs) -> Programs:
    """With x and s in each other's places."""
    return np.asarray(steps & ~KIND_BITS | _TURNED[steps & KIND_BITS])


def with_turned(programs: Programs, place: int) -> tuple[Programs, int]:
    """Each beside the program that takes the operand at `place` as its x, and x as an operand.

    Also tells where the second names that operand. Only unary steps may come after `place`.
    """
    count, length = programs.shape
    if place == length - 1:
        return np.hstack([programs, programs[:, :place], turned(programs[:, place:])]), place
    both = np.zeros((count, 2, length + 2), np.int64)
    both[:, :, :length] = programs[:, None]
    both[:, 1, place] = programs[:, place] & KIND_BITS | REGISTER
    both[:, 1, length] = programs[:, place] & ~KIND_BITS | LOAD
    both[:, 1, length + 1] = STORE | REGISTER
    return both.reshape(count, 2 * length + 4), length


def with_operands(programs: Programs, place: int, columns: Integers) -> Programs:
    """Changes them, to have these columns of the bank at one step."""
    programs[:, place] = programs[:, place] & KIND_BITS | columns << INDEX_SHIFT
    return programs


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
