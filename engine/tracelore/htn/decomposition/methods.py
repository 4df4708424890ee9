"""Turning structures into methods, and telling which method a decomposition is a use of."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import reduce
from itertools import chain
from typing import NamedTuple

from tracelore.htn.actions.history import History
from tracelore.htn.decomposition.chart import Cell, Grammar, Parts
from tracelore.htn.decomposition.lifting import (
    SETTLED,
    covers,
    generalise,
    merge_structures,
    parted_like,
    with_distinct_head,
    with_free_head,
)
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
    unify,
)
from tracelore.htn.naming import method_parameters, named_methods

UNUSUAL = 3.0
"""The price of a use that lacks a precondition of all earlier ones: more than one root."""


def new_method(structure: Structure, domain: Domain, name: str = "") -> Method:
    parameters = method_parameters(structure, domain)
    return Method(name, parameters, *structure, evidence=Evidence(Basis.SUGGESTED))


class Example(NamedTuple):
    """A decomposition that a method has to allow."""

    history: History
    branch: Branch
    structure: Structure


_Group = tuple[str, Structure, list[Example]]
"""The name that plans give to a method, if any, its structure, and its examples."""


def draft_methods(examples: Sequence[Example], domain: Domain, noise: float) -> MethodSet:
    """The written methods, and new ones that each require all that held at their examples."""
    drafts = []
    for label, structure, own in _loosened(list(_structures(examples)), domain):
        method = new_method(structure, domain, label)
        candidates = list(map(Literal, domain.candidates(method.parameters)))
        for anchor, uses in _by_anchor(structure, own).items():
            requires = in_order(always_held(candidates, uses, noise))
            drafts.append((replace(method, requires=requires), anchor, label))
    drafts.sort(key=lambda each: _rank(each[0], domain))
    taken = [method.name for method in domain.methods]
    named = list(zip(named_methods([d[0] for d in drafts], domain, taken), drafts, strict=True))
    return MethodSet(
        [*domain.methods, *(method for method, _ in named)],
        {method.name: anchor for method, (_, anchor, _) in named if anchor},
        {method.name: label for method, (_, _, label) in named if label},
    )


def _structures(examples: Sequence[Example]) -> Iterator[_Group]:
    groups = defaultdict(list)
    for example in examples:
        groups[example.branch.label, example.structure.names].append(example)
    labelled = defaultdict(list)
    for (label, names), own in groups.items():
        if label:
            structure = reduce(
                generalise, dict.fromkeys(e.structure for e in own), own[0].structure
            )
            labelled[names].append(structure := with_free_head(structure))
            yield label, structure, own
    seen = Counter(
        example.structure
        for example in examples
        if not any(covers(each, example.structure) for each in labelled[example.structure.names])
    )
    yield from (("", each, groups["", each.names]) for each in merge_structures(seen))


def _loosened(found: Sequence[_Group], domain: Domain) -> Iterator[_Group]:
    """Without the equalities between arguments that are more likely accidents of the plans."""
    for label, structure, own in found:
        siblings = [each for each in found if each[1].task.name == structure.task.name]
        if label and len(own) < SETTLED:
            for _, usual, _ in (each for each in siblings if len(each[2]) >= SETTLED):
                structure = parted_like(structure, usual, domain)
        calls = (example.branch.call for _, _, examples in siblings for example in examples)
        repeated = len(set(structure.task.variables)) < len(structure.task.variables)
        if repeated and all(unify(structure.task, call, {}) is not None for call in calls):
            structure = with_distinct_head(structure, domain)
        yield label, structure, own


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
        self,
        methods: Sequence[Method],
        anchors: Mapping[str, Literal] = {},
        labels: Mapping[str, str] = {},
    ) -> None:
        self.anchors, self._labels = anchors, labels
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
        self, calls: Sequence[Atom], history: History, time: int, label: str = ""
    ) -> tuple[Method, dict[int, str], bool] | None:
        """The method that best fits a decomposition, its values, and whether the use is unusual."""
        unusual = None
        for method in self._by_names.get(tuple([call[0] for call in calls]), ()):
            if label and self._labels.get(method.name, label) != label:
                continue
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
