"""Greedy covering: `a & (b | (c & ...))`, where each rule settles some traces and wrongs none."""

from __future__ import annotations

import math
from collections.abc import Iterator

from tracelore.learning.memorise import memorise
from tracelore.learning.pattern import Fillings, with_filling
from tracelore.learning.sample import ACCEPTS, MISSES
from tracelore.learning.simplify import simplified
from tracelore.learning.workshop import OPEN, Workshop
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op

_KEPT_PER_SIZE = 8
_SIZE_HANDICAP = 4
_MOST_RULES = 120


def cover(shop: Workshop, fillings: Fillings, hole: int, work: float) -> Iterator[None]:
    """Fill `OPEN` rule by rule, with this much work for each. The hole must have one polarity."""
    pattern, sample = shop.pattern, shop.sample
    # The value of the hole that accepts most, and the connective that takes away from it.
    lenient, strict = (TRUE, FALSE)[:: pattern.polarities[hole]]
    narrowing, widening = (Op.AND, Op.OR)[:: pattern.polarities[hole]]

    def put(formula: Formula) -> Fillings:
        return with_filling(fillings, hole, fillings[hole].substitute({OPEN: formula}))

    def finish(formula: Formula) -> bool:
        return shop.submit(tuple(map(simplified, put(formula))))

    for _ in range(_MOST_RULES):
        if pattern.size(fillings) > 1.3 * shop.ceiling or finish(lenient) or finish(strict):
            return
        unsettled = (
            sample.cost(pattern.fill(put(strict)), MISSES),
            sample.cost(pattern.fill(put(lenient)), ACCEPTS),
        )
        choices = []
        sides = (narrowing, lenient, shop.keep_positives), (widening, strict, shop.keep_negatives)
        for op, start, objective in sides:
            budget = sample.cost(pattern.fill(put(start)), objective) - 1
            rules = yield from shop.fill(
                fillings, hole, objective, budget, most_size=20, work=work / 2, keep=_KEPT_PER_SIZE
            )
            shop.remember([rule.formula for rule in rules])
            for rule, cost in rules:
                if cost <= shop.tolerance * max(objective) and finish(rule):
                    return
                settled = min(budget + 1 - cost, unsettled[op is narrowing])
                left = [n - settled * (i == (op is narrowing)) for i, n in enumerate(unsettled)]
                gain = _entropy(*unsettled) - _entropy(*left)
                if op in shop.operators:
                    choices.append((gain / (rule.size + _SIZE_HANDICAP), Formula(op, rule, OPEN)))
        if not choices:
            break
        fillings = put(max(choices, key=lambda choice: choice[0])[1])
    if pattern.is_any_formula and not sample.weighted:
        examples = sample.examples
        wrong = {*examples.wrong(put(TRUE)[0]).tolist(), *examples.wrong(put(FALSE)[0]).tolist()}
        rest = [member for member in sample.members.tolist() if member in wrong]
        if (remainder := memorise(examples, rest, shop.operators)) is not None:
            shop.submit(put(remainder))


def _entropy(positives: int, negatives: int) -> float:
    """The information needed to label these traces one by one."""
    return sum(n * math.log((positives + negatives) / n) for n in (positives, negatives) if n)
