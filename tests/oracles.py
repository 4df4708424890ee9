"""Slow, obvious definitions that the fast code is held to, and random inputs for them."""

from functools import cache

from tracelore.model.log import Label, Trace
from tracelore_grammar.formula import FALSE, LAST, TRUE, Formula, Op, prop

UNARY = [Op.NOT, Op.NEXT, Op.WEAK_NEXT, Op.EVENTUALLY, Op.ALWAYS]
BINARY = [Op.AND, Op.OR, Op.UNTIL, Op.RELEASE, Op.WEAK_UNTIL, Op.IMPLIES, Op.IFF]


def holds(formula, states, step=0):
    """LTLf by its textbook definition, on a sequence of sets of names."""
    end = len(states)

    def until(a, b, start, value=True):
        for i in range(start, end):
            if at(b, i) == value:
                return True
            if at(a, i) != value:
                return False
        return False

    @cache
    def at(node, i):
        a, b = (*node.children, None, None)[:2]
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
            Op.NEXT: lambda: i + 1 < end and at(a, i + 1),
            Op.WEAK_NEXT: lambda: i + 1 == end or at(a, i + 1),
            Op.EVENTUALLY: lambda: any(at(a, j) for j in range(i, end)),
            Op.ALWAYS: lambda: all(at(a, j) for j in range(i, end)),
            Op.UNTIL: lambda: until(a, b, i),
            Op.RELEASE: lambda: not until(a, b, i, value=False),
            Op.WEAK_UNTIL: lambda: until(a, b, i) or all(at(a, j) for j in range(i, end)),
        }[node.op]()

    return at(formula, step)


def random_formula(rng, names, nodes):
    if nodes == 1:
        return rng.choice([TRUE, FALSE, LAST]) if rng.random() < 0.1 else prop(rng.choice(names))
    if nodes == 2 or rng.random() < 0.45:
        return Formula(rng.choice(UNARY), random_formula(rng, names, nodes - 1))
    left = rng.randint(1, nodes - 2)
    children = random_formula(rng, names, left), random_formula(rng, names, nodes - 1 - left)
    return Formula(rng.choice(BINARY), *children)


def random_trace(rng, names, length, label=Label.POSITIVE, density=0.5):
    return Trace.of([[n for n in names if rng.random() < density] for _ in range(length)], label)
