"""Turning structures into methods, and telling which method a decomposition is a use of."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.chart import Cell, Grammar, Parts
from tracelore.htn.decomposition.lifting import merge_structures
from tracelore.htn.decomposition.readings import TASK, Branch
from tracelore.htn.held_literals import Use, always_held
from tracelore.htn.matching import bindings, well_typed
from tracelore.htn.model import (
    Atom,
    Basis,
    Domain,
    Evidence,
    Literal,
    Method,
    Pattern,
    Structure,
    in_order,
)
from tracelore.htn.schemas import named_parameters

UNUSUAL = 3.0
"""The price of a use that lacks a precondition of all earlier ones: more than one root."""


def new_method(structure: Structure, domain: Domain) -> Method:
    """Parameters take the task's names for them, or else their types'."""
    filled = defaultdict(list)
    for call in structure.calls:
        for term, parameter in zip(call.terms, domain.schema(call.name).parameters, strict=True):
            if isinstance(term, int):
                filled[term].append(parameter)
    kinds = {term: domain.types.narrowest(p.type for p in filled[term]) for term in sorted(filled)}
    parameters = named_parameters(
        (filled[term][0].name if term in structure.task.terms else kind, kind)
        for term, kind in kinds.items()
    )
    return Method("", parameters, *structure, evidence=Evidence(Basis.SUGGESTED))


class Example(NamedTuple):
    """A decomposition that a method has to allow."""

    history: History
    branch: Branch
    structure: Structure


def draft_methods(examples: Sequence[Example], domain: Domain, noise: float) -> MethodSet:
    """The written methods, and new ones that each require all that held at their examples."""
    by_names = defaultdict(list)
    for example in examples:
        by_names[example.structure.names].append(example)
    drafts = []
    for structure in merge_structures(Counter(example.structure for example in examples)):
        method = new_method(structure, domain)
        candidates = list(map(Literal, domain.candidates(method.parameters)))
        for anchor, uses in _by_anchor(structure, by_names[structure.names]).items():
            requires = in_order(always_held(candidates, uses, noise))
            drafts.append((replace(method, requires=requires), anchor))
    methods, anchors = list(domain.methods), {}
    for draft, anchor in sorted(drafts, key=lambda each: _rank(each[0], domain)):
        taken = {method.name for method in methods}
        name = next(n for i in count() if (n := f"{draft.task.name}-m{i}") not in taken)
        methods.append(replace(draft, name=name))
        if anchor:
            anchors[name] = anchor
    return MethodSet(methods, anchors)


def use_of(history: History, values: dict[int, str], branch: Branch) -> Use:
    return Use(history, tuple([values[index] for index in sorted(values)]), branch.start)


def _by_anchor(
    structure: Structure, examples: Iterable[Example]
) -> dict[Literal | None, list[Use]]:
    """One structure may serve for different reasons, and then is a method for each."""
    groups: dict[Literal | None, list[Use]] = defaultdict(list)
    for history, branch, _ in examples:
        if (values := structure.bind(branch.calls)) is not None:
            use, anchor = use_of(history, values, branch), None
            if branch.anchor and set(use.values).issuperset(branch.anchor[1:]):
                terms = tuple(map(use.values.index, branch.anchor[1:]))
                anchor = Literal(Pattern(branch.anchor[0], terms))
            groups[anchor].append(use)
    return {None: list(chain(*groups.values()))} if None in groups else groups


def _rank(method: Method, domain: Domain) -> tuple[object, ...]:
    """Base cases come first, for planners that try methods in order."""
    task, *subtasks = method.structure.names
    calls = [call.order() for call in method.structure.calls]
    return list(domain.tasks).index(task), task in subtasks, len(subtasks), calls


class MethodSet:
    """Methods, with the written ones first. Only their preconditions, and anchors, are strict."""

    def __init__(
        self, methods: Sequence[Method], anchors: Mapping[str, Literal] | None = None
    ) -> None:
        self.anchors = anchors or {}
        self.methods = tuple(methods)
        self._by_names: dict[tuple[str, ...], list[Method]] = defaultdict(list)
        for method in methods:
            self._by_names[method.structure.names].append(method)
        self.grammar = Grammar(dict.fromkeys(method.structure for method in methods))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MethodSet) and (self.methods, self.anchors) == (
            other.methods,
            other.anchors,
        )

    def price(self, history: History, cell: Cell, parts: Parts) -> float:
        calls = (cell.call, *[part.call for part in parts])
        found = self.match(calls, history, cell.start)
        return math.inf if found is None else TASK + UNUSUAL * found[2]

    def match(
        self, calls: Sequence[Atom], history: History, time: int
    ) -> tuple[Method, dict[int, str], bool] | None:
        """The method that best fits a decomposition, its values, and whether the use is unusual."""
        unusual = None
        for method in self._by_names.get(tuple([call[0] for call in calls]), ()):
            if (values := method.structure.bind(calls)) is not None:
                if _applies(method, values, history, time):
                    return method, values, False
                anchor = self.anchors.get(method.name)
                if not method.written and (not anchor or _holds([anchor], values, history, time)):
                    unusual = unusual or (method, values, True)
        return unusual


def _holds(
    literals: Iterable[Literal], values: dict[int, str], history: History, time: int
) -> bool:
    row = [values[index] for index in range(len(values))]
    return all(history.might(each.ground(row)) >> time & 1 for each in literals)


def _applies(method: Method, values: dict[int, str], history: History, time: int) -> bool:
    if not method.written:
        return _holds(method.requires, values, history, time)
    members = history.members
    typed = well_typed(method.parameters, values, members)
    found = bindings(
        method.parameters, method.requires, values, members, lambda f: history.might(f) >> time & 1
    )
    return typed and next(found, None) is not None
