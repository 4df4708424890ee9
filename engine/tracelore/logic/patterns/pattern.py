"""A pattern is a formula with holes, and the condition under which a trace puts it to the test."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

from tracelore_grammar.formula import TRUE, Formula, Op, disjunction, operands, prop
from tracelore_grammar.operators import TEMPORAL
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

MOST_PARTS = 1_000
"""Every part is evaluated for every instance."""
OWN = "own"
"""The family of the patterns that users define."""
_parsed = cache(parse_formula)  # rows share most of their activations


class Obligation(NamedTuple):
    """A rule read step by step: wherever `trigger` holds, `guarantee` must."""

    trigger: Formula
    guarantee: Formula


class Row(NamedTuple):
    """A built-in pattern as its table has it. A wording has a `{field}` for each hole."""

    name: str
    formula: str
    activation: str
    for_events: str = ""
    """Its wording where no two propositions hold at one step."""
    for_states: str = ""
    """Its wording elsewhere, if the clause for each operator would be clumsy."""
    spellings: tuple[str, ...] = ()
    """Other formulas with the same meaning."""


@dataclass(frozen=True)
class Pattern:
    formula: Formula
    activation: Formula
    """True of the traces that activate an instance."""
    name: str = ""
    family: str = ""
    for_events: str = ""
    for_states: str = ""
    spellings: tuple[Formula, ...] = ()
    fillers: tuple[tuple[Formula, Formula], ...] = ()
    """Each `??` hole that the user wrote, with the shape that stands in for it here."""
    distances: tuple[tuple[str, str], ...] = ()
    """Each `?t` that the user wrote in a bound, with the distance that fills it here."""

    def __hash__(self) -> int:
        # Patterns key every table of proofs, and hashing all the fields shows in profiles.
        return id(self.formula)

    @classmethod
    def of(cls, formula: Formula, name: str = "", activation: Formula | None = None) -> Pattern:
        if (parts := sum(1 for _ in formula.subformulas())) > MOST_PARTS:
            raise InputError.because(
                f"this pattern has {parts:,} subformulas; the limit is {MOST_PARTS:,}"
            )
        return cls(formula, activation or activation_of(formula), name)

    @classmethod
    def of_row(cls, row: Row, family: str) -> Pattern:
        formula, activation, *spellings = map(_parsed, (*row[1:3], *row.spellings))
        wordings = row.for_events, row.for_states
        return cls(formula, activation, row.name, family, *wordings, tuple(spellings))

    @cached_property
    def holes(self) -> tuple[Formula, ...]:
        """In order of name, which is the order of a template's arguments."""
        return tuple(sorted(self.formula.holes(), key=lambda hole: hole.name))

    @cached_property
    def constants(self) -> tuple[str, ...]:
        return tuple(self.formula.propositions())

    @cached_property
    def has_automaton(self) -> bool:
        return not (self.formula.uses_clock() or self.formula.bound_holes())

    @cached_property
    def obligation(self) -> Obligation | None:
        if self.family == OWN and self.activation is not activation_of(self.formula):
            return None  # its triggers could lie in traces that do not count
        if sides := invariant_sides(self.formula):
            return Obligation(*sides)
        awaited = _awaited_sides(self.formula)
        if awaited and all(n.op not in TEMPORAL for side in awaited for n in side.subformulas()):
            return Obligation(awaited[0], Formula(Op.ONCE, awaited[1]))
        return None

    def must_differ(self, a: Formula, b: Formula) -> bool:
        """Holes inside a `??` hole's filling differ only from each other."""
        return all((a in shape.holes()) == (b in shape.holes()) for _, shape in self.fillers)

    def instance(self, *names: str) -> Formula:
        """The formula with a proposition for each of `holes`."""
        return fill(self.formula, dict(zip(self.holes, names, strict=True)))


def fill(formula: Formula, names: Mapping[Formula, str]) -> Formula:
    return formula.substitute({hole: prop(name) for hole, name in names.items()})


def eventually(formula: Formula) -> Formula:
    return Formula(Op.EVENTUALLY, formula)


def whenever(trigger: Formula, guarantee: Formula) -> Formula:
    return Formula(Op.ALWAYS, Formula(Op.IMPLIES, trigger, guarantee))


def activation_of(formula: Formula) -> Formula:
    if sides := _awaited_sides(formula):
        return eventually(sides[0])
    if formula.op is Op.ALWAYS and (sides := implication_sides(formula.children[0])):
        return Formula(Op.EVENTUALLY, sides[0], bound=formula.bound)
    sides = implication_sides(formula)
    return sides[0] if sides else TRUE


def invariant_sides(formula: Formula) -> tuple[Formula, Formula] | None:
    """The a and g of `G(a -> g)`."""
    everywhere = formula.op is Op.ALWAYS and not formula.bound
    return implication_sides(formula.children[0]) if everywhere else None


def implication_sides(formula: Formula) -> tuple[Formula, Formula] | None:
    """The a and g of `a -> g`, or of `!a | g`."""
    if formula.op is Op.IMPLIES:
        return formula.children[0], formula.children[1]
    first, *rest = operands(formula, Op.OR)
    return (first.children[0], disjunction(rest)) if rest and first.op is Op.NOT else None


def _awaited_sides(formula: Formula) -> tuple[Formula, Formula] | None:
    """The a and b of `!a W b`."""
    if formula.op is Op.WEAK_UNTIL and formula.children[0].op is Op.NOT:
        return formula.children[0].children[0], formula.children[1]
    return None
