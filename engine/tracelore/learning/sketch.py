"""The shape that an answer must have: the user's pattern, or else one hole for any formula."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import lru_cache, partial

from tracelore.logic.holes import extreme, occurrences, polarity
from tracelore.logic.normal_form import nnf, readable
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op
from tracelore_grammar.source import InputError

Fillings = tuple[Formula, ...]
"""A formula in negation normal form for each hole of a pattern, then a `distance` for each `?t`."""

ANY_FORMULA = Formula(Op.FORMULA_HOLE, name="formula")
MOST_PATTERN_SIZE = 200
MOST_READ_SIZE = 500
"""Nobody reads a larger formula, so no time goes into its wording."""
# Each update presents the last answer again.
_readable = lru_cache(maxsize=256)(readable)


class Sketch:
    def __init__(self, written: Formula = ANY_FORMULA, *, shared: bool = False) -> None:
        """If `shared`, a subformula that repeats within a filling counts once in its size."""
        self.written, self.shared = written, shared
        self.holes, self.distances = written.holes(), written.bound_holes()
        self.clock_bounds = [bound for bound in written.bounds() if bound.clock]
        self.has_bounded_holes = any(n.bound and n.first_hole() for n in written.subformulas())
        if not written.first_hole():
            raise InputError.because(
                "a pattern needs a hole: ?a for a proposition or ??a for any formula;"
                " to test a finished formula, use check or a spec"
            )
        self.least_size = written.size
        if self.least_size > MOST_PATTERN_SIZE:
            raise InputError.because(
                f"this pattern has size {self.least_size}; the limit is {MOST_PATTERN_SIZE}"
            )
        self.normal = nnf(written)
        self.occurrences = [sum(occurrences(written, hole)) for hole in self.holes]
        self.polarities = [polarity(written, hole) for hole in self.holes]
        """1 where a hole is never negated, -1 where it always is, and 0 where it is both."""
        self.named = [i for i, hole in enumerate(self.holes) if hole.op is Op.PROP_HOLE]
        self.free = [i for i, hole in enumerate(self.holes) if hole.op is Op.FORMULA_HOLE]

    @property
    def is_any_formula(self) -> bool:
        return self.written.op is Op.FORMULA_HOLE

    def fill(self, fillings: Sequence[Formula]) -> Formula:
        if self.is_any_formula:
            return fillings[0]
        formula = self.written.substitute(dict(zip(self.holes, fillings, strict=False)))
        for name, carrier in zip(self.distances, fillings[len(self.holes) :], strict=True):
            formula = formula.with_bounds(partial(_filled, name, *carrier.bounds()))
        return formula

    def present(self, fillings: Fillings) -> Formula:
        """The answer as it is shown: the user's own wording, with readable fillings."""
        return self.fill([_readable(f) if f.size <= MOST_READ_SIZE else f for f in fillings])

    def size(self, fillings: Fillings) -> int:
        sizes = [_distinct_parts(filling) if self.shared else filling.size for filling in fillings]
        pairs = zip(self.occurrences, sizes, strict=False)
        return self.least_size + sum(count * (size - 1) for count, size in pairs)

    def admits(self, fillings: Fillings) -> bool:
        """Whether its `?` holes hold different propositions."""
        names = {fillings[hole] for hole in self.named if fillings[hole].op is Op.PROP}
        return len(names) == len(self.named)

    def divisions(self, total: int) -> Iterator[tuple[int, ...]]:
        """Each way to give the holes sizes so that the whole has this size."""

        def share(hole: int, spare: int) -> Iterator[tuple[int, ...]]:
            if hole == len(self.holes):
                yield from [()] if spare == 0 else []
                return
            count = self.occurrences[hole]
            for extra in range(spare // count + 1 if hole in self.free else 1):
                for rest in share(hole + 1, spare - extra * count):
                    yield (1 + extra, *rest)

        return share(0, total - self.least_size)

    def extreme(self, holes: Sequence[int], *, hopeful: bool) -> Formula:
        """The pattern at its weakest or strongest, whatever fills these holes."""
        return extreme(
            self.written, tuple(self.holes[h] for h in holes), TRUE if hopeful else FALSE
        )


def distance(value: int, on_clock: bool) -> Formula:
    """What fills a `?t`. Only its bound counts, but as a formula it goes wherever fillings do."""
    return Formula(Op.NEXT, TRUE, bound=Bound(value, value, on_clock))


def _filled(name: str, value: Bound, bound: Bound) -> Bound:
    return bound.filled(name, value.low, clock=value.clock)


def with_filling(fillings: Fillings, hole: int, formula: Formula) -> Fillings:
    return (*fillings[:hole], formula, *fillings[hole + 1 :])


def _distinct_parts(formula: Formula) -> int:
    """`!p` is one literal, so the `p` inside it does not count."""
    nodes = [node for node in formula.subformulas() if node.op is not Op.NOT]
    return len({formula, *(child for node in nodes for child in node.children)})
