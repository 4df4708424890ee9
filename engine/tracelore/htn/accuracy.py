"""Acc_s and Acc_c: how close a learned domain is to the true one (Zhuo et al. 2014)."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from tracelore.htn.decomposition.lifting import canonical
from tracelore.htn.model import (
    EQUALS,
    Action,
    Domain,
    Literal,
    Method,
    Parameter,
    Pattern,
    Structure,
)


@dataclass(frozen=True)
class Accuracy:
    acc_s: float
    """The F1 of the methods' structures."""
    acc_c: float
    """One minus the mean error of the lists of preconditions, adds and deletes."""
    missing_methods: tuple[str, ...]
    extra_methods: tuple[str, ...]


def compare(learned: Domain, true: Domain) -> Accuracy:
    def error(wanted: set[Literal], found: set[Literal], parameters: Sequence[Parameter]) -> float:
        wrong = {literal.pattern for literal in wanted ^ found}
        return min(1, len(wrong) / max(1, len(replace(true, constants={}).candidates(parameters))))

    errors = []
    for name, action in true.actions.items():
        other = learned.actions.get(name, Action(name))
        other = other if len(other.parameters) == len(action.parameters) else Action(name)
        pairs = zip(_lists(action), _lists(other), strict=True)
        errors += [error(wanted, found, action.parameters) for wanted, found in pairs]
    ours, theirs = _by_structure(learned), _by_structure(true)
    for structure in ours.keys() & theirs.keys():
        method, wanted = theirs[structure]
        errors.append(error(wanted, ours[structure][1], method.parameters))
    shared, total = len(ours.keys() & theirs.keys()), len(ours) + len(theirs)
    return Accuracy(
        2 * shared / total if total else 1.0,
        1 - fmean(errors or [0]),
        tuple(theirs[structure][0].name for structure in theirs if structure not in ours),
        tuple(ours[structure][0].name for structure in ours if structure not in theirs),
    )


def _lists(action: Action) -> list[set[Literal]]:
    adds = {effect for effect in action.effects if effect.positive}
    return [_scored(action.requires), adds, set(action.effects) - adds]


def _scored(literals: Iterable[Literal]) -> set[Literal]:
    return {literal for literal in literals if literal.pattern.name != EQUALS}


def _by_structure(domain: Domain) -> dict[Structure, tuple[Method, set[Literal]]]:
    """Methods with one structure count as one, with the preconditions that they share."""
    found: dict[Structure, tuple[Method, set[Literal]]] = {}
    for method in domain.methods:
        patterns = (*method.structure.calls, *(each.pattern for each in method.requires))
        order = list(dict.fromkeys(v for pattern in patterns for v in pattern.variables))
        positions = (order.index(v) if v in order else v for v in range(len(method.parameters)))
        renaming = Pattern("", tuple(positions))
        requires = {literal.through(renaming) for literal in _scored(method.requires)}
        structure = canonical(method.structure)
        found[structure] = method, requires & found.get(structure, (method, requires))[1]
    return found
