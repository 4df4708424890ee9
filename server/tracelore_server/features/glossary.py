"""Operators and bounds in words, all from the table of operators."""

from __future__ import annotations

from functools import lru_cache

from tracelore.logic.phrasing.clauses import Writer
from tracelore.logic.phrasing.distances import say_bound
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.operators import OPERATORS


def operator_name(op: Op) -> str:
    return op.name.lower().replace("_", " ")


@lru_cache(256)
def operator_meaning(op: Op, bound: Bound | None = None) -> str:
    example = Formula(op, *map(prop, "ab"[: OPERATORS[op].arity]), bound=bound)
    return f"{example}, at a step, means that {Writer('hold').write(example, first=False)}."


def bound_meaning(bound: Bound) -> str:
    looks = f"It looks only at steps that are {say_bound(bound)} away"
    if bound.holes:
        return f"{looks}; mine fills in the tightest value."
    if bound.clock:
        return f"{looks} by the clock, so every trace needs times."
    return f"{looks}. With a unit, such as s or h, it would measure time."
