"""The operators, and what each one means.

A row defines an operator by one step. `a U b` holds if `b` does now, or if `a` does now and
`a U b` does beyond this step, which is never so at the trace's edge:

    Op.UNTIL: _temporal(((B,), (A, BEYOND)), Op.RELEASE, at_edge=False)

The evaluator, automata, SAT clauses, normal forms and simplifier all read these rows.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, IntEnum, auto
from typing import Generic, NamedTuple, TypeVar

T = TypeVar("T")


class Op(Enum):
    TRUE = "true"
    FALSE = "false"
    LAST = "last"
    PROP = "proposition"
    PROP_HOLE = "?"
    FORMULA_HOLE = "??"
    NOT = "!"
    NEXT = "X"
    WEAK_NEXT = "N"
    EVENTUALLY = "F"
    ALWAYS = "G"
    UNTIL = "U"
    RELEASE = "R"
    WEAK_UNTIL = "W"
    YESTERDAY = "Y"
    WEAK_YESTERDAY = "Z"
    ONCE = "O"
    HISTORICALLY = "H"
    SINCE = "S"
    TRIGGER = "T"
    AND = "&"
    OR = "|"
    IMPLIES = "->"
    IFF = "<->"

    # Enum's own hash runs in Python, and operators key every table of formulas.
    __hash__ = object.__hash__


ATOMS = frozenset({Op.PROP, Op.PROP_HOLE, Op.FORMULA_HOLE})
"""Leaves that have a name. They are no operators, and have no row."""


class Direction(IntEnum):
    """Added to a step's number, it gives the step beyond."""

    PAST = -1
    PRESENT = 0
    FUTURE = 1


class Part(IntEnum):
    A = auto()  # the first operand, at this step
    B = auto()
    NOT_A = auto()
    NOT_B = auto()
    BEYOND = auto()  # one step along: the formula itself if it recurs, else its operand, else false


PAST, PRESENT, FUTURE = Direction
A, B, NOT_A, NOT_B, BEYOND = Part

Expansion = tuple[tuple[Part, ...], ...]
"""It holds if all the parts of some choice do."""


class Algebra(NamedTuple, Generic[T]):
    """Truth values of any kind: Booleans, bit vectors, decision diagrams, formulas."""

    true: T
    false: T
    both: Callable[[T, T], T]
    either: Callable[[T, T], T]
    negate: Callable[[T], T]

    def expand(self, expansion: Expansion, operands: Sequence[T], beyond: T | None = None) -> T:
        """The expansion's value at one step."""
        result = None
        for parts in expansion:
            choice = None
            for part in parts:
                if part is BEYOND:
                    assert beyond is not None, "a temporal operator was taken for a connective"
                    value = beyond
                else:
                    value = operands[part is B or part is NOT_B]
                    value = self.negate(value) if part >= NOT_A else value
                choice = value if choice is None else self.both(choice, value)
            choice = self.true if choice is None else choice
            result = choice if result is None else self.either(result, choice)
        return self.false if result is None else result


@dataclass(frozen=True, slots=True)
class Operator:
    arity: int
    expansion: Expansion
    dual: Op | None = None
    """What negation turns it into. Those that negation normal form lacks have none."""
    direction: Direction = PRESENT
    recurs: bool = False
    at_edge: bool = False
    """The value of `BEYOND` where the trace has no step beyond."""
    size: tuple[int, ...] = (1, 1, 1)
    """What it adds in normal form, and how many copies of each operand it makes there."""
    spellings: tuple[str, ...] = ()
    """Other ways to write it."""

    @property
    def takes_bound(self) -> bool:
        return self.direction is not PRESENT and self.dual is not None

    @property
    def settles(self) -> Expansion:
        """The choices that need no other step."""
        return tuple(parts for parts in self.expansion if BEYOND not in parts)

    @property
    def continues(self) -> Expansion:
        """What the other choices ask of this step: it is `settles | (continues & BEYOND)`."""
        rest = (parts for parts in self.expansion if BEYOND in parts)
        return tuple(tuple(part for part in parts if part is not BEYOND) for parts in rest)


def _temporal(expansion: Expansion, dual: Op | None, *spellings: str, at_edge: bool) -> Operator:
    parts = {part for choice in expansion for part in choice}
    arity, recurs = 1 + (B in parts), len(parts) > 1
    return Operator(arity, expansion, dual, FUTURE, recurs, at_edge, spellings=spellings)


_UNTIL = ((B,), (A, BEYOND))
_ROWS = {
    Op.TRUE: Operator(0, ((),), Op.FALSE),
    Op.FALSE: Operator(0, (), Op.TRUE),
    Op.LAST: Operator(0, ((BEYOND,),), direction=FUTURE, at_edge=True, size=(2,)),
    Op.NOT: Operator(1, ((NOT_A,),), size=(0, 1), spellings=("~", "¬")),
    Op.AND: Operator(2, ((A, B),), Op.OR, spellings=("&&", "∧")),
    Op.OR: Operator(2, ((A,), (B,)), Op.AND, spellings=("||", "∨")),
    Op.IMPLIES: Operator(2, ((NOT_A,), (B,)), spellings=("→",)),
    Op.IFF: Operator(2, ((A, B), (NOT_A, NOT_B)), size=(3, 2, 2), spellings=("↔",)),
    Op.NEXT: _temporal(((BEYOND,),), Op.WEAK_NEXT, "X[!]", at_edge=False),
    Op.WEAK_NEXT: _temporal(((BEYOND,),), Op.NEXT, "WX", at_edge=True),
    Op.EVENTUALLY: _temporal(((A,), (BEYOND,)), Op.ALWAYS, "<>", at_edge=False),
    Op.ALWAYS: _temporal(((A, BEYOND),), Op.EVENTUALLY, "[]", at_edge=True),
    Op.UNTIL: _temporal(_UNTIL, Op.RELEASE, at_edge=False),
    Op.RELEASE: _temporal(((B, A), (B, BEYOND)), Op.UNTIL, at_edge=True),
    Op.WEAK_UNTIL: replace(_temporal(_UNTIL, None, at_edge=True), size=(2, 1, 2)),
}

PAST_TWIN: Mapping[Op, Op] = {
    Op.NEXT: Op.YESTERDAY,
    Op.WEAK_NEXT: Op.WEAK_YESTERDAY,
    Op.EVENTUALLY: Op.ONCE,
    Op.ALWAYS: Op.HISTORICALLY,
    Op.UNTIL: Op.SINCE,
    Op.RELEASE: Op.TRIGGER,
}
"""A past operator is its future twin, on the trace read backwards."""
FUTURE_TWIN: Mapping[Op, Op] = {past: future for future, past in PAST_TWIN.items()}


def _mirrored(row: Operator) -> Operator:
    return replace(row, direction=PAST, dual=row.dual and PAST_TWIN[row.dual], spellings=())


OPERATORS: Mapping[Op, Operator] = _ROWS | {
    past: _mirrored(_ROWS[future]) for future, past in PAST_TWIN.items()
}
DUAL: Mapping[Op, Op] = {op: row.dual for op, row in OPERATORS.items() if row.dual}
CONNECTIVES = frozenset(
    op for op, row in OPERATORS.items() if row.arity and row.direction is PRESENT
)
TEMPORAL = frozenset(op for op, row in OPERATORS.items() if row.direction is not PRESENT)
RECURRING = frozenset(op for op, row in OPERATORS.items() if row.recurs)
"""Those that may look any number of steps away."""
