"""Turning structures into methods, and telling which method a decomposition is a use of."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import count

from tracelore.htn.chart import Cell, Grammar, Parts
from tracelore.htn.history import History
from tracelore.htn.matching import bindings
from tracelore.htn.model import Atom, Basis, Domain, Evidence, Method, Structure
from tracelore.htn.readings import TASK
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


def named_in_order(methods: Iterable[Method], domain: Domain) -> list[Method]:
    """Name new methods. Base cases come first, for planners that try methods in order."""
    tasks, taken = list(domain.tasks), {method.name for method in domain.methods}

    def rank(method: Method) -> tuple[object, ...]:
        task, *subtasks = method.structure.names
        calls = [call.order() for call in method.structure.calls]
        return tasks.index(task), task in subtasks, len(subtasks), calls

    named = []
    for method in sorted(methods, key=rank):
        name = next(n for i in count() if (n := f"{method.task.name}-m{i}") not in taken)
        taken.add(name)
        named.append(replace(method, name=name))
    return named


class MethodSet:
    """Methods, with the written ones first. Their preconditions are strict; the others' are not."""

    def __init__(self, methods: Sequence[Method]) -> None:
        self.methods = tuple(methods)
        self._by_structure: dict[Structure, list[Method]] = defaultdict(list)
        self._by_names: dict[tuple[str, ...], list[Method]] = defaultdict(list)
        for method in methods:
            self._by_structure[method.structure].append(method)
            self._by_names[method.structure.names].append(method)
        self.grammar = Grammar(self._by_structure)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, MethodSet) and self.methods == other.methods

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
                if not method.written:
                    unusual = unusual or (method, values, True)
        return unusual


def _applies(method: Method, values: dict[int, str], history: History, time: int) -> bool:
    if not method.written:
        row = [values[index] for index in range(len(values))]
        return all(history.might(each.ground(row)) >> time & 1 for each in method.requires)
    members = history.members
    typed = all(name in members.get(method.parameters[i].type, ()) for i, name in values.items())
    found = bindings(
        method.parameters, method.requires, values, members, lambda f: history.might(f) >> time & 1
    )
    return typed and next(found, None) is not None
