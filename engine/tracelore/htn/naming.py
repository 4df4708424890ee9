"""Names for learned parameters and methods, after the parts that they play."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, count

from tracelore.htn.model import (
    ROOT_TYPE,
    Action,
    Domain,
    Literal,
    Method,
    Parameter,
    Structure,
    Task,
)
from tracelore_grammar.names import is_identifier

_WORD = re.compile(r"[^\W\d_]{2,12}(-[^\W\d_]+)?")
"""A declared name that is worth passing on, unlike `x`, `l1` or `newObj_variable25`."""


def named_parameters(suggestions: Iterable[tuple[str, str]]) -> tuple[Parameter, ...]:
    """Parameters from suggested names and their types. A name that repeats gets a number."""
    parameters: dict[str, Parameter] = {}
    for suggested, kind in suggestions:
        stem = re.split("[-_]", suggested)[0] if suggested == kind else suggested
        stem = stem if is_identifier(stem) and stem != ROOT_TYPE else "x"
        numbered = (f"{stem.rstrip('0123456789')}{number}" for number in count(2))
        name = stem if stem not in parameters else next(n for n in numbered if n not in parameters)
        parameters[name] = Parameter(name, kind)
    return tuple(parameters.values())


def with_role_names(action: Action, domain: Domain) -> Action:
    """A learned action, with parameters named after their roles where types say too little."""
    roles, kinds = _moves(action), [parameter.type for parameter in action.parameters]
    atoms = [each.pattern for each in (*action.requires, *action.effects) if each.positive]
    for name, terms in sorted(atoms, key=lambda atom: atom.name in domain.fluents):
        first, last = (terms[0], terms[-1]) if terms else ("", "")
        if isinstance(first, int) and isinstance(last, int) and last not in roles:
            if len(terms) == 1 and kinds[last] == ROOT_TYPE and name not in domain.fluents:
                roles[last] = name
            elif len(terms) == 2 and kinds[last] in kinds[:last] and first in range(last):
                if name in domain.fluents:
                    roles[last] = name if kinds[last] == ROOT_TYPE else f"{name}-{kinds[last]}"
                elif not roles and kinds[first] == kinds[last] != ROOT_TYPE:
                    roles = {first: "from", last: "to"}
    names = (roles.get(position, kind) for position, kind in enumerate(kinds))
    return replace(action, parameters=named_parameters(zip(names, kinds, strict=True)))


def _moves(action: Action) -> dict[int, str]:
    """Where an atom gives way to one that differs in one term, those are `from` and `to`."""
    roles: dict[int, str] = {}
    for name in dict.fromkeys(effect.pattern.name for effect in action.effects):
        own = sorted((e for e in action.effects if e.pattern.name == name), key=Literal.order)
        if [effect.positive for effect in own] == [True, False]:
            pairs = zip(own[1].pattern.terms, own[0].pattern.terms, strict=True)
            changed = [term for pair in pairs if pair[0] != pair[1] for term in pair]
            free = [term for term in changed if isinstance(term, int) and term not in roles]
            alone = len(action.effects) == len(own)
            # One block is cleared as another is covered, but nothing goes from one to the other.
            if len(changed) == len(free) == 2 and (alone or len(own[0].pattern.terms) > 1):
                prefix = "" if alone else f"{name}-"
                roles |= {free[0]: f"{prefix}from", free[1]: f"{prefix}to"}
    return roles


def method_parameters(structure: Structure, domain: Domain) -> tuple[Parameter, ...]:
    """A parameter takes the task's name for it, or else a subtask's, or else its type's."""
    names: dict[int, list[str]] = defaultdict(list)
    kinds = defaultdict(list)
    for call in structure.calls:
        schema = domain.schema(call.name)
        for position, term in enumerate(call.terms):
            if isinstance(term, int):
                kinds[term].append(schema.parameters[position].type)
                own = [schema.parameters[position].name] if call is structure.task else []
                names[term] += [*own, *_telling_names(schema, position)]
    chosen: list[tuple[str, str]] = []
    for term in sorted(kinds):
        kind, taken = domain.types.narrowest(kinds[term]), {name for name, _ in chosen}
        on_the_way = ["via"] * ({"from", "to"} <= {*names[term], *taken} and "from" in taken)
        options = (*names[term], *on_the_way * bool({"from", "to"} & {*names[term]}))
        chosen.append((next((name for name in options if name not in taken), kind), kind))
    return named_parameters(chosen)


def _telling_names(schema: Task | Action, position: int) -> Iterator[str]:
    name, kind = schema.parameters[position]
    if _WORD.fullmatch(name) and not kind.startswith(name):
        yield name
    if isinstance(schema, Action) and (role := _moves(schema).get(position)):
        yield role


def named_methods(
    methods: Sequence[Method], domain: Domain, taken: Collection[str]
) -> list[Method]:
    """Those with no name are called after the subtasks that set them apart: `get-to-by-drive`."""
    used, named = set(taken), []
    for method in methods:
        task = method.task.name
        rivals = [m for m in methods if m.task.name == task and m is not method]
        stems = [method.name] if method.name else list(_descriptions(method, rivals, domain))
        numbered = (f"{stems[0]}-{number}" for number in count(2))
        name = next(each for each in chain(stems, numbered) if each not in used)
        used.add(name)
        named.append(replace(method, name=name))
    return named


def _descriptions(method: Method, rivals: Sequence[Method], domain: Domain) -> Iterator[str]:
    task, *subtasks = method.structure.names
    if domain.is_idle(method):
        yield f"{task}-already-done"
        return
    shared = {name for rival in rivals for name in rival.structure.names[1:]}
    # The last action is what the others prepare for.
    telling = sorted(
        dict.fromkeys(reversed(subtasks)),
        key=lambda name: (name == task, name in shared, name in domain.tasks),
    )
    yield f"{task}-by-{telling[0]}"
    if task in subtasks:
        yield f"{task}-by-{telling[0]}-again"
    yield from (f"{task}-by-{other}-and-{telling[0]}" for other in telling[1:] if other != task)
