"""Predicates, actions and tasks, read off the plans, with the lowest types that fit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TypeVar

from tracelore.htn.model import ROOT_TYPE, Action, Domain, Method, Pattern, Task, Types
from tracelore.htn.naming import named_parameters
from tracelore.htn.signatures import Signature, Signatures, conditions_of

Block = TypeVar("Block", Task, Action, Method)


def infer_schemas(
    declared: Domain, usages: Sequence[Signatures], signatures: Mapping[str, Action] = {}
) -> Domain:
    """The declared domain, with an empty schema for each name that only the plans use.

    `signatures` are actions of which only the parameters are declared.
    """
    types = declared.types
    predicates = _joined(
        types,
        {signature for usage in usages for signature in usage.predicates}.union(
            _signature(pattern, block, declared)
            for block in declared.blocks
            for pattern in conditions_of(block)
        ),
    )
    predicates |= declared.predicates
    subtasks = {_signature(c, m, declared) for m in declared.methods for c in m.structure.calls}
    used_actions = {signature for usage in usages for signature in usage.actions}
    used_tasks = {signature for usage in usages for signature in usage.tasks}
    calls = _joined(types, used_actions | used_tasks | subtasks)
    tasks = {name: _typed(task, predicates, types) for name, task in declared.tasks.items()}
    actions = {name: _typed(each, predicates, types) for name, each in declared.actions.items()}
    used = {signature[0] for signature in used_actions}
    actions = {name: each for name, each in signatures.items() if name in used} | actions
    for name in sorted({signature[0] for signature in used_tasks} - set(tasks)):
        tasks[name] = Task(name, named_parameters(zip(calls[name], calls[name], strict=True)))
    for name in sorted(set(calls) - set(tasks) - set(actions)):
        actions[name] = Action(name, named_parameters(zip(calls[name], calls[name], strict=True)))
    schemas: dict[str, Task | Action] = {**tasks, **actions}
    calls = {name: tuple(p.type for p in schema.parameters) for name, schema in schemas.items()}
    methods = tuple(_typed(method, predicates, types, calls) for method in declared.methods)
    return replace(declared, predicates=predicates, tasks=tasks, actions=actions, methods=methods)


def _signature(pattern: Pattern, block: Task | Action | Method, domain: Domain) -> Signature:
    """An untyped parameter says nothing about a type, and is left empty."""
    kinds = [domain.type_of(term, block.parameters) for term in pattern.terms]
    return (pattern.name, *["" if kind == ROOT_TYPE else kind for kind in kinds])


def _joined(types: Types, signatures: Iterable[Signature]) -> dict[str, tuple[str, ...]]:
    rows = defaultdict(list)
    for name, *kinds in sorted(signatures):
        rows[name].append(kinds)
    return {
        name: tuple(
            types.join([kind for kind in column if kind] or [ROOT_TYPE])
            for column in zip(*seen, strict=True)
        )
        for name, seen in rows.items()
    }


def _typed(
    block: Block,
    predicates: Mapping[str, Sequence[str]],
    types: Types,
    calls: Mapping[str, Sequence[str]] | None = None,
) -> Block:
    """The block, with each parameter narrowed to the types of the positions that it fills."""
    uses = [(pattern, predicates[pattern.name]) for pattern in conditions_of(block)]
    if calls and isinstance(block, Method):
        uses += [(call, calls[call.name]) for call in block.structure.calls]
    parameters = list(block.parameters)
    for pattern, kinds in uses:
        for term, kind in zip(pattern.terms, kinds, strict=True):
            if isinstance(term, int) and types.fits(kind, parameters[term].type):
                parameters[term] = parameters[term]._replace(type=kind)
    return replace(block, parameters=tuple(parameters))
