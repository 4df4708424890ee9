"""Clauses for the operators that have a bound, and for those that look back."""

from __future__ import annotations

from tracelore.logic.phrasing.distances import say_bound, say_distance
from tracelore.logic.phrasing.shapes import Clause, Shape
from tracelore_grammar.formula import Formula
from tracelore_grammar.operators import FUTURE, OPERATORS


def window_clause(node: Formula, operands: list[Clause], first: bool, absent: str = "") -> Clause:
    """As seen from some step ("then"), or from the `first`.

    `absent` lists the names that the first of two operands denies, if that is all that it does.
    """
    row = OPERATORS[node.op]
    first = first and row.direction is FUTURE
    if not row.recurs:
        return _neighbour(node, operands[0], first)
    *kept, goal = operands
    if not kept:
        return _everywhere(node, goal, first) if row.at_edge else _somewhere(node, goal, first)
    start = "the start" if first else "then"
    between = (
        f"from {start} to just before it" if row.direction is FUTURE else "after it up to then"
    )
    if row.at_edge:
        always = _everywhere(node, goal, first).text
        return Clause(f"{always}, except at a step where {kept[0].upto()} somewhere {between}")
    if absent and goal.shape is Shape.PLAIN:
        when = f"from {start} until that" if row.direction is FUTURE else "since"
        return Clause(f"{_somewhere(node, goal, first).text}, with no {absent} {when}", Shape.TIMED)
    if kept[0].shape is goal.shape is Shape.PLAIN:
        reached = _somewhere(node, goal, first).text
        return Clause(f"{reached}, and {kept[0].text} at every step {between}")
    reached = f"there is a step {_where(node, first)} at which {goal.upto()}"
    return Clause(f"{reached}, and at every step {between}, {kept[0].upto()}")


def _neighbour(node: Formula, body: Clause, first: bool) -> Clause:
    row = OPERATORS[node.op]
    step = "step 2" if first else "the next step" if row.direction is FUTURE else "the step before"
    if node.bound:
        comes = f"{step} comes {_where(node, first)}"
        return Clause(
            f"if {comes}, there {body.upto()}"
            if row.at_edge
            else f"{comes}, and there {body.upto()}"
        )
    if row.at_edge and body.shape <= Shape.DENIAL:
        return Clause(f"{body.text} at {step}, if there is one")
    if row.at_edge:
        return Clause(f"if there is a step before, there {body.upto()}")
    if body.shape is Shape.PLAIN:
        return Clause(f"{body.text} at {step}", Shape.TIMED)
    return Clause(f"there is a step just before, at which {body.upto()}")


def _somewhere(node: Formula, body: Clause, first: bool) -> Clause:
    if body.shape is not Shape.PLAIN:
        return Clause(f"there is a step {_where(node, first)} at which {body.upto()}")
    if not node.bound:
        return Clause(f"{body.text} then or earlier", Shape.TIMED)
    when = _within(node, first) or f"at some point {_where(node, first)}"
    return Clause(f"{body.text} {when}", Shape.TIMED)


def _everywhere(node: Formula, body: Clause, first: bool) -> Clause:
    steps = "up to then"
    if node.bound:
        steps = (node.bound.clock and _within(node, first)) or f"that is {_where(node, first)}"
    if body.shape is Shape.DENIAL:
        return Clause(f"{body.text} at any step {steps}", Shape.TIMED)
    if body.shape is Shape.PLAIN and " or " not in body.text:
        return Clause(f"{body.text} at every step {steps}", Shape.TIMED)
    return Clause(f"at every step {steps}, {body.upto()}")


def _where(node: Formula, first: bool) -> str:
    if not node.bound:
        return "up to then"
    ahead = OPERATORS[node.op].direction is FUTURE
    return (
        f"{say_bound(node.bound)} {'after the start' if first else 'later' if ahead else 'earlier'}"
    )


def _within(node: Formula, first: bool) -> str | None:
    """The short way to say `[<=b]`."""
    if (
        not node.bound
        or node.bound.strict
        or node.bound.ends[0] is not None
        or not node.bound.ends[1]
    ):
        return None
    distance = say_distance(node.bound.ends[1], node.bound.clock)
    if first:
        return f"within {distance} of the start"
    which = "next" if OPERATORS[node.op].direction is FUTURE else "last"
    if node.bound.clock:
        return f"within the {which} {distance}"
    if node.bound.high == 1:
        return "then or at the next step" if which == "next" else "then or at the step before"
    return f"then or within the {which} {distance}"
