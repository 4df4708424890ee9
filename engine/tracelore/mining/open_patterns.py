"""Mines patterns with `??` holes: the weakest assumptions and the strongest guarantees.

Each choice of shapes is an ordinary pattern. Stronger choices are searched first, and an instance
that one of theirs implies is never counted.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations, pairwise, product

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.holes import polarity
from tracelore.logic.patterns.pattern import Pattern
from tracelore.mining.counts.measures import Rows
from tracelore.mining.instances import MAX_CANDIDATES, Domains, Instances
from tracelore.mining.population import Population
from tracelore.mining.shapes import Shape, embeddings, shapes
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.source import InputError

DEFAULT_SIZE = 5
"""The least that takes in a sequence or an until of two propositions."""
COMFORTABLE_CANDIDATES = 40_000_000
"""Some ten seconds of counting."""
MAX_CHOICES = 5000
"""Each choice of shapes costs milliseconds, however few instances it has."""

Choice = tuple[Shape, ...]
"""A shape for each `??` hole."""


@dataclass(frozen=True, eq=False)
class _Found:
    """Which instances of one choice hold, by the place of each name in its hole's domain."""

    pattern: Pattern
    domains: Domains
    keys: NDArray[np.intp]


def is_open(pattern: Pattern) -> bool:
    return any(hole.op is Op.FORMULA_HOLE for hole in pattern.holes)


class OpenPattern:
    def __init__(self, pattern: Pattern, population: Population) -> None:
        self._pattern = pattern
        self._population = population
        self._holes = [hole for hole in pattern.holes if hole.op is Op.FORMULA_HOLE]
        self._polarities = [polarity(pattern.formula, hole) for hole in self._holes]
        options = population.options
        self.max_size = options.max_size or DEFAULT_SIZE
        while not options.max_size and self.max_size > 1 and not self._fits(COMFORTABLE_CANDIDATES):
            self.max_size -= 1
        if not self._fits(10 * MAX_CANDIDATES):
            raise InputError.because(
                f"{pattern.name or pattern.formula} has too many instances up to size "
                f"{self.max_size}; lower --max-size, fix one side, or limit a hole with --hole"
            )

    @property
    def candidates(self) -> int:
        def ways(hole: Formula, shapes: list[Shape]) -> int:
            names = len(self._population.limits.names(hole, self._pattern))
            return sum(math.perm(names, len(shape.formula.holes())) for shape in shapes)

        plain = [hole for hole in self._pattern.holes if hole not in self._holes]
        return math.prod(map(ways, self._holes, self._shapes())) * math.prod(
            len(self._population.limits.names(hole, self._pattern)) for hole in plain
        )

    def instances(self) -> Iterator[Instances]:
        """Those of each choice in turn, without tautologies."""
        better = [
            {shape: list(self._better(shape, shapes, sign)) for shape in shapes}
            for shapes, sign in zip(self._shapes(), self._polarities, strict=True)
        ]

        def stronger(choice: Choice) -> list[tuple[tuple[Shape, tuple[int, ...]], ...]]:
            return list(product(*(each[shape] for each, shape in zip(better, choice, strict=True))))

        held: dict[Choice, _Found] = {}
        for choice in sorted(product(*self._shapes()), key=lambda choice: len(stronger(choice))):
            pattern = self._with_shapes(choice)
            known = [
                (held[other], self._columns(held[other].pattern, pattern, ways))
                for ways in stronger(choice)
                if (other := tuple(shape for shape, _ in ways)) in held
            ]
            found = self._population.instances(
                pattern, partial(self._wanted, choice, pattern, known)
            )
            if len(found) and not self._population.options.all:
                domains = self._population.domains(pattern)
                keys = np.sort(_keys(found.rows, pattern, domains))
                held[choice] = _Found(pattern, domains, keys)
            yield found.take(~self._tautologies(found))

    def _fits(self, candidates: int) -> bool:
        choices = math.prod(map(len, self._shapes()))
        return choices <= MAX_CHOICES and self.candidates <= candidates

    def _shapes(self) -> list[list[Shape]]:
        one_event, within = self._population.corpus.one_event, self._population.options.within
        return [
            [shape for shape in shapes(sign, one_event, within) if shape.size <= self.max_size]
            for sign in self._polarities
        ]

    def _better(
        self, shape: Shape, others: list[Shape], sign: int
    ) -> Iterator[tuple[Shape, tuple[int, ...]]]:
        for other in others:
            for chosen in embeddings(other, shape, sign, self._population.prover):
                yield other, chosen

    def _with_shapes(self, choice: Choice) -> Pattern:
        fillers = {
            hole: shape.formula.substitute(
                {
                    inner: Formula(Op.PROP_HOLE, name=f"{hole.name}\n{inner.name}")
                    for inner in shape.formula.holes()
                }
            )
            for hole, shape in zip(self._holes, choice, strict=True)
        }
        return replace(
            self._pattern,
            formula=self._pattern.formula.substitute(fillers),
            activation=self._pattern.activation.substitute(fillers),
            fillers=tuple(fillers.items()),
        )

    def _columns(
        self, stronger: Pattern, pattern: Pattern, ways: tuple[tuple[Shape, tuple[int, ...]], ...]
    ) -> list[int]:
        """Where, in a row of `pattern`, the names for each hole of `stronger` are."""
        source: dict[Formula, Formula] = {}
        for (_, theirs), (_, ours), (_, chosen) in zip(
            stronger.fillers, pattern.fillers, ways, strict=True
        ):
            source.update(zip(theirs.holes(), (ours.holes()[c] for c in chosen), strict=True))
        return [pattern.holes.index(source.get(hole, hole)) for hole in stronger.holes]

    def _wanted(
        self, choice: Choice, pattern: Pattern, known: list[tuple[_Found, list[int]]], rows: Rows
    ) -> NDArray[np.bool_]:
        wanted = np.ones(len(rows), np.bool_)
        rank = np.argsort(np.argsort(np.array(self._population.corpus.vocabulary.names, object)))
        for shape, (_, filler) in zip(choice, pattern.fillers, strict=True):
            columns = map(pattern.holes.index, filler.holes())
            for left, right in pairwise(columns) if shape.symmetric else ():
                wanted &= rank[rows[:, left]] < rank[rows[:, right]]
        for found, places in known:
            keys = _keys(rows[wanted][:, places], found.pattern, found.domains)
            wanted[wanted] = found.keys.take(np.searchsorted(found.keys, keys), mode="clip") != keys
        return wanted

    def _tautologies(self, found: Instances) -> NDArray[np.bool_]:
        """Only which of an instance's propositions are the same matters."""
        constants = self._population.corpus.vocabulary.ids(found.pattern.constants)
        leaves = np.column_stack([found.rows, np.tile(constants, (len(found), 1))])
        slots = np.tile(np.arange(leaves.shape[1]), (len(found), 1))
        for left, right in reversed(list(combinations(range(leaves.shape[1]), 2))):
            slots[leaves[:, left] == leaves[:, right], right] = left
        kinds, kind_of = np.unique(slots, axis=0, return_inverse=True)
        prover = self._population.prover
        valid = [prover.is_valid((found.pattern, tuple(kind), False)) for kind in kinds.tolist()]
        return np.array(valid, np.bool_)[kind_of]


def _keys(rows: Rows, pattern: Pattern, domains: Domains) -> NDArray[np.intp]:
    keys = np.zeros(len(rows), np.intp)
    for hole, column in zip(pattern.holes, rows.T, strict=True):
        place = np.zeros(domains[hole].max() + 1, np.intp)
        place[domains[hole]] = np.arange(len(domains[hole]))
        keys = keys * len(domains[hole]) + place[column]
    return keys
