"""Step bounds spelt out, since automata know only plain operators.

F[1,2] a   becomes   X(a | X a)
"""

from __future__ import annotations

from tracelore.logic.limits import Budget, NeedsClock
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op
from tracelore_grammar.operators import OPERATORS, PAST, PAST_TWIN
from tracelore_grammar.source import InputError


def unrolled(formula: Formula, budget: Budget) -> Formula:
    """The same meaning with no bound. Raises `Undecided` for a clock bound or too long a one."""
    return formula.fold(lambda node, children: _unrolled(node, children, budget))


def _unrolled(node: Formula, children: list[Formula], budget: Budget) -> Formula:
    if not (bound := node.bound):
        return node.with_children(children)
    if bound.holes:
        raise InputError.because(f"?{bound.holes[0]} is a hole; only learn and mine can fill holes")
    if bound.clock:
        raise NeedsClock.because(
            f"{bound} is a bound in clock time, and an automaton sees steps but no times;"
            " count steps instead, as in [<=3], or check the formula against a log"
        )
    row, plain = OPERATORS[node.op], Formula(node.op, *children)
    if not row.recurs:
        return plain if bound.admits(1) else TRUE if row.at_edge else FALSE
    budget.check(states=bound.high or bound.low)
    step = Op.WEAK_NEXT if row.at_edge else Op.NEXT
    step = PAST_TWIN[step] if row.direction is PAST else step
    here_or, meanwhile = (Op.AND, Op.OR) if row.at_edge else (Op.OR, Op.AND)
    *kept, goal = children

    def beyond(rest: Formula) -> Formula:
        return Formula(meanwhile, kept[0], Formula(step, rest)) if kept else Formula(step, rest)

    result = plain if bound.high is None else goal
    for _ in range(bound.low, bound.high or 0):
        result = Formula(here_or, goal, beyond(result))
    for _ in range(bound.low):
        result = beyond(result)
    return result
