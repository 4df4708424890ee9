"""What an assumption may be made of."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np

from tracelore.mining.signals.buses import bits_of, number, sample, telling_values
from tracelore.mining.signals.limits import limit_tests
from tracelore.mining.signals.recording import Signal, before
from tracelore_grammar.formula import Formula, prop

CYCLES_BACK = 2
MOST_BUSES_COMPARED = 12
"""Pairs grow as the square, and among many buses most comparisons mean nothing."""
MOST_VALUES_RECALLED = 8
"""A bus with more is a counter or data, whose earlier values add little to its present one."""

# Of two literals that do the same, the cheaper is likelier to be what the designer wrote.
PLAIN, VALUE, BIT, RANGE, PAIR = 1.0, 1.05, 1.15, 1.3, 1.5
EACH_CYCLE_BACK = 0.4


class Literal(NamedTuple):
    formula: Formula
    signals: frozenset[str]
    cost: float
    looks_back: bool = False


def literals_of(signals: Sequence[Signal]) -> list[Literal]:
    found = []
    for signal in signals:
        own = frozenset([signal.name])
        for formula, cost, is_recalled in _own_literals(signal):
            found.append(Literal(formula, own, cost))
            for back in range(1, CYCLES_BACK + 1) if is_recalled else ():
                formula = before(formula)
                found.append(Literal(formula, own, cost + back * EACH_CYCLE_BACK, True))
        if signal.width == 1:
            high, low = prop(signal.name), ~prop(signal.name)
            edges = high & before(low), low & before(high)
            found += (Literal(edge, own, PLAIN + 2 * EACH_CYCLE_BACK, True) for edge in edges)
    buses = [signal for signal in signals if signal.width != 1][:MOST_BUSES_COMPARED]
    for a, b in combinations(buses, 2):
        pair = frozenset([a.name, b.name])
        tests = (f"{a.written} {relation} {b.written}" for relation in _relations(a, b))
        found += (Literal(prop(test), pair, PAIR) for test in tests)
    known = {literal.formula for literal in found}
    limits = {prop(test): frozenset([signal.name]) for signal, test in limit_tests(signals)}
    return found + [Literal(test, own, RANGE) for test, own in limits.items() if test not in known]


def threshold_literals(signal: Signal, shares: Sequence[float]) -> list[Literal]:
    """Cuts through a bus of many values, with these shares of its cycles below them."""
    cuts = np.unique(np.nanquantile(sample(signal.numbers), shares, method="lower"))
    tests = (f"{signal.written} {sign} {number(cut)}" for cut in cuts for sign in ("<=", ">"))
    return [Literal(prop(test), frozenset([signal.name]), RANGE) for test in tests]


def _own_literals(signal: Signal) -> Iterator[tuple[Formula, float, bool]]:
    if signal.width == 1:
        yield from ((f, PLAIN, True) for f in (prop(signal.name), ~prop(signal.name)))
        return
    name, values = signal.written, signal.census[0]
    for value in telling_values(signal):
        is_recalled = len(values) <= MOST_VALUES_RECALLED
        yield prop(f"{name} == {number(value)}"), VALUE, is_recalled
        yield prop(f"{name} != {number(value)}"), VALUE, is_recalled
        if values[1] < value < values[-1]:
            yield from ((prop(f"{name} {s} {number(value)}"), RANGE, False) for s in ("<", ">="))
    for bit in bits_of(signal):
        yield from ((prop(f"{bit} == {value}"), BIT, False) for value in (1, 0))


def _relations(a: Signal, b: Signal) -> list[str]:
    ours, theirs = sample(a.numbers), sample(b.numbers)
    if not (a.width and b.width):
        return ["<", ">=", ">", "<="] * bool((ours < theirs).any() and (ours > theirs).any())
    if a.width != b.width:
        return []
    return ["==", "!="] * bool((ours == theirs).any()) + ["<", ">=", ">", "<="] * (a.width > 2)
