"""Slow, obvious definitions that the fast code is held to, and random inputs for them."""

from dataclasses import replace
from functools import cache
from itertools import accumulate

from tracelore.model.log import Label, Trace
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import FALSE, LAST, TRUE, Formula, Op, prop
from tracelore_grammar.operators import OPERATORS, PAST

EVERY_OPERATOR = [op for op, row in OPERATORS.items() if row.arity]
FUTURE_ONLY = [op for op in EVERY_OPERATOR if OPERATORS[op].direction is not PAST]
UNARY = [op for op in FUTURE_ONLY if OPERATORS[op].arity == 1]
BINARY = [op for op in FUTURE_ONLY if OPERATORS[op].arity == 2]


def holds(formula, states, step=0, times=None):
    """The textbook definition, on a sequence of sets of names. It never reads the table."""
    return truth(formula, states, times)(step)


def truth(formula, states, times=None):
    """The function from a step to the formula's value there."""
    end = len(states)

    def within(bound, i, j):
        if bound is None:
            return True
        distance = abs(times[j] - times[i]) if bound.clock else abs(j - i)
        return bound.low <= distance and (bound.high is None or distance <= bound.high)

    @cache
    def at(node, i):
        a, b = (*node.children, None, None)[:2]
        later, earlier = range(i, end), range(i, -1, -1)

        def seen(steps):
            return (j for j in steps if within(node.bound, i, j))

        def until(steps, value=True):
            for j in steps:
                if at(b, j) == value and within(node.bound, i, j):
                    return True
                if at(a, j) != value:
                    return False
            return False

        return {
            Op.TRUE: lambda: True,
            Op.FALSE: lambda: False,
            Op.LAST: lambda: i == end - 1,
            Op.PROP: lambda: node.name in states[i],
            Op.NOT: lambda: not at(a, i),
            Op.AND: lambda: at(a, i) and at(b, i),
            Op.OR: lambda: at(a, i) or at(b, i),
            Op.IMPLIES: lambda: not at(a, i) or at(b, i),
            Op.IFF: lambda: at(a, i) == at(b, i),
            Op.NEXT: lambda: any(at(a, j) for j in seen(later[1:2])),
            Op.WEAK_NEXT: lambda: all(at(a, j) for j in seen(later[1:2])),
            Op.EVENTUALLY: lambda: any(at(a, j) for j in seen(later)),
            Op.ALWAYS: lambda: all(at(a, j) for j in seen(later)),
            Op.UNTIL: lambda: until(later),
            Op.RELEASE: lambda: not until(later, value=False),
            Op.WEAK_UNTIL: lambda: until(later) or all(at(a, j) for j in later),
            Op.YESTERDAY: lambda: any(at(a, j) for j in seen(earlier[1:2])),
            Op.WEAK_YESTERDAY: lambda: all(at(a, j) for j in seen(earlier[1:2])),
            Op.ONCE: lambda: any(at(a, j) for j in seen(earlier)),
            Op.HISTORICALLY: lambda: all(at(a, j) for j in seen(earlier)),
            Op.SINCE: lambda: until(earlier),
            Op.TRIGGER: lambda: not until(earlier, value=False),
        }[node.op]()

    return lambda step: at(formula, step)


def random_formula(rng, names, nodes, operators=FUTURE_ONLY, bounds=()):
    """`bounds` may name "steps" and "clock"; then most temporal operators get one."""
    if nodes == 1:
        return rng.choice([TRUE, FALSE, LAST]) if rng.random() < 0.1 else prop(rng.choice(names))
    arity = 1 if nodes == 2 or rng.random() < 0.45 else 2
    left = nodes - 1 if arity == 1 else rng.randint(1, nodes - 2)
    sizes = [left, nodes - 1 - left][:arity]
    children = [random_formula(rng, names, size, operators, bounds) for size in sizes]
    op = rng.choice([op for op in operators if OPERATORS[op].arity == arity])
    is_bounded = bounds and OPERATORS[op].takes_bound and rng.random() < 0.7
    bound = random_bound(rng, rng.choice(bounds) == "clock") if is_bounded else None
    return Formula(op, *children, bound=bound)


def random_bound(rng, clock):
    """A few steps, or a few of the nanoseconds that `with_random_times` gives."""
    low = rng.choice([0, 0, rng.randint(1, 3)])
    return Bound(low, rng.choice([None, *range(low, low + 4)]), clock)


def random_trace(rng, names, length, label=Label.POSITIVE, density=0.5):
    return Trace.of([[n for n in names if rng.random() < density] for _ in range(length)], label)


def with_random_times(rng, trace):
    """Many steps are at one instant."""
    gaps = [rng.choice([0, 0, 1, 1, 2, 5]) for _ in trace.states[1:]]
    return replace(trace, times=tuple(accumulate(gaps, initial=0)))
