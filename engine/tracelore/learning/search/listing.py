"""More than one answer: every formula that fits, or the smallest few that differ in meaning."""

from __future__ import annotations

import math
from collections.abc import Generator, Hashable, Iterator
from itertools import count

from tracelore.learning.best import Best, awkwardness
from tracelore.learning.search.bank import Bank
from tracelore.learning.search.bounded import enumeration_for
from tracelore.learning.search.contexts import Breadth
from tracelore.learning.search.enumeration import Enumeration, deepen
from tracelore.learning.search.sample import Sample
from tracelore.learning.search.sieve import Sieve
from tracelore.learning.search.sites import sites
from tracelore.learning.sketch import MOST_PATTERN_SIZE, Fillings, Sketch
from tracelore.logic.limits import Undecided
from tracelore.logic.reasoning import language_key
from tracelore.logic.simplify import simplified
from tracelore_grammar.formula import Formula, Op, conjunction, disjunction, operands

_FOUND_PER_TURN = 20
_NEARBY_HOLE_SIZE = 4
_NEARBY_PER_SCAN = 6
_MOST_STATES = 2000


class Listing:
    """Its bank keeps formulas that behave alike on the traces: they may differ in meaning."""

    def __init__(self, sieve: Sieve, best: Best, operators: frozenset[Op], memory: float) -> None:
        self._sieve, self._best, self._memory = sieve, best, memory
        sample = Sample.first(best.examples, weighted=best.budget > 0)
        self._bank = Bank(sample, operators, merged=False)
        self._meanings: dict[Hashable, tuple[tuple[int, int], Formula]] = {}
        self._seen: set[Hashable] = set()
        self.formulas: list[Formula] = []
        self.complete = False
        self.better: Fillings | None = None
        """The smallest that was met, if it beats the best of a search that stopped early."""

    def every(self, least: int, most: int) -> Iterator[None]:
        """Each formula of these sizes, once for all orders of the operands of & and |."""
        sketch = self._best.sketch
        budget = self._best.budget
        enumeration = enumeration_for(sketch)(
            self._sieve, self._bank, sketch, budget, Breadth.SPELLINGS
        )
        for size in range(least, most + 1):
            if not (yield from deepen(enumeration, size, 0, self._memory)):
                return
            for fillings in _of_size(enumeration, size):
                if fillings is None:
                    yield
                elif self._is_new(fillings) and self._fits(fillings):
                    self.formulas.append(sketch.present(fillings))
        self.complete = True

    def smallest(self, wanted: int, least: int, most: float) -> Iterator[None]:
        """The neighbours of the best formula come first, to have a list if time runs out."""
        best = self._best
        for known in filter(None, (best.fillings, *best.spares)):
            self._add_meaning(known, wanted)
        yield from self._nearby(wanted)
        enumeration = enumeration_for(best.sketch)(
            self._sieve, self._bank, best.sketch, best.budget
        )
        for size in count(least):
            if size > min(most, enumeration.largest_size()) or self._has(wanted, size - 1):
                break
            if not (yield from deepen(enumeration, size, 0, self._memory)):
                return
            for fillings in _of_size(enumeration, size):
                if fillings is not None:
                    self._add_meaning(fillings, wanted)
                elif self._has(wanted, size):
                    break
                else:
                    yield
        self.formulas = [formula for formula in self.formulas if formula.size <= most]
        self.complete = True

    def _nearby(self, wanted: int) -> Iterator[None]:
        best = self._best
        if (
            best.fillings is None
            or best.ceiling > MOST_PATTERN_SIZE
            or best.sketch.has_bounded_holes
        ):
            return
        for extra in range(_NEARBY_HOLE_SIZE):
            for site in sites(best.fillings, best.sketch.free):
                around = Sketch(best.sketch.fill(site.opened(best.fillings)))
                enumeration = Enumeration(self._sieve, self._bank, around, best.budget)
                size = around.least_size + extra * around.occurrences[0]
                if self._has(wanted, size) or not (
                    yield from deepen(enumeration, size, 0, self._memory)
                ):
                    continue
                found = 0
                for filling in _of_size(enumeration, size):
                    if filling is None:
                        yield
                    elif (found := found + 1) > _NEARBY_PER_SCAN * wanted:
                        break
                    else:
                        self._add_meaning(site.replaced(best.fillings, filling[0]), wanted)

    def _has(self, wanted: int, size: float = math.inf) -> bool:
        return len(self.formulas) == wanted and self.formulas[-1].size <= size

    def _add_meaning(self, fillings: Fillings, wanted: int) -> None:
        fillings = tuple(map(simplified, fillings))
        if not self._is_new(fillings) or not self._fits(fillings):
            return
        formula = self._best.sketch.present(fillings)
        try:
            meaning = language_key(formula, max_states=_MOST_STATES)
        except Undecided:
            # No automaton has a clock, so formulas with one count as different.
            if self._meanings and not formula.uses_clock():
                return
            meaning = formula
        rank = formula.size, awkwardness(formula)
        if meaning not in self._meanings or rank < self._meanings[meaning][0]:
            self._meanings[meaning] = rank, formula
            ranked = sorted(self._meanings.values(), key=lambda entry: entry[0])
            self.formulas = [formula for _, formula in ranked[:wanted]]

    def _is_new(self, fillings: Fillings) -> bool:
        spelling = tuple(filling.fold(_unordered) for filling in fillings)
        known = spelling in self._seen
        self._seen.add(spelling)
        return not known

    def _fits(self, fillings: Fillings) -> bool:
        best, size = self._best, self._best.sketch.size
        if best.examples.weight(best.examples.wrong(best.sketch.fill(fillings))) > best.budget:
            return False
        if size(fillings) < (size(self.better) if self.better else best.ceiling):
            self.better = fillings
        return True


def _of_size(enumeration: Enumeration, size: int) -> Generator[Fillings | None, None, None]:
    """What fits the sample, with None where a turn ends."""
    for part in enumeration.parts(size):
        for found in enumeration.scan(part):
            for number, fillings in enumerate(found, 1):
                yield fillings
                if number % _FOUND_PER_TURN == 0:
                    yield None
            yield None


def _unordered(node: Formula, children: list[Formula]) -> Formula:
    node = node.with_children(children)
    if node.op not in (Op.AND, Op.OR):
        return node
    parts = sorted(operands(node, node.op), key=id)
    return conjunction(parts) if node.op is Op.AND else disjunction(parts)
