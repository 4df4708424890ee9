"""Names that are probably misspelt. Each is allowed, but would change the domain unnoticed."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence

from tracelore.htn.model import ROOT_TYPE, Domain
from tracelore.htn.plans import PlacedPlan
from tracelore.htn.signatures import Signatures, conditions_of, mentions
from tracelore_grammar.source import Place, Problem, Severity

SHORTEST_SLIP = 3
"""Shorter words differ by a letter on purpose: `in` and `on`, `arm-l` and `arm-r`."""

Usage = tuple[PlacedPlan, Signatures]


def likely_misspellings(
    declared: Domain, usages: Sequence[Usage], plans: Sequence[PlacedPlan]
) -> Iterator[Problem]:
    """`usages` are those of the plans with no fault. A misspelt type is often the fault's cause."""
    kinds = [{kind for _, kind in placed.plan.objects} for placed in plans]
    yield from _unused_in_plans(declared, usages, set().union(*kinds))
    yield from _rare_types(declared, plans, kinds)
    methods_calls = {call.name for method in declared.methods for call in method.structure.calls}
    conditions = {pattern.name for block in declared.blocks for pattern in conditions_of(block)}
    # A condition that no state has is the suspect itself, and was reported above.
    conditions &= {signature[0] for _, usage in usages for signature in usage.predicates}
    calls = {*declared.actions, *declared.tasks, *methods_calls}
    yield from _rare_names(usages, ("action", "task"), calls)
    yield from _rare_names(usages, ("predicate",), conditions | set(declared.predicates))


def _unused_in_plans(
    declared: Domain, usages: Sequence[Usage], object_types: set[str]
) -> Iterator[Problem]:
    seen = {signature[0] for _, usage in usages for signature in usage.predicates}
    seen.update(declared.predicates)
    known = _declared_types(declared) | object_types
    for block in declared.blocks:
        for name in sorted({pattern.name for pattern in conditions_of(block)} - seen):
            yield from _slip(f'"{name}" is in no state', block.place, name, seen)
        for name in sorted({parameter.type for parameter in block.parameters} - known):
            yield from _slip(f'no object has the type "{name}"', block.place, name, known)


def _rare_types(
    declared: Domain, plans: Sequence[PlacedPlan], kinds: Sequence[set[str]]
) -> Iterator[Problem]:
    plans_with = Counter(kind for own in kinds for kind in own)
    common = {kind for kind, count in plans_with.items() if count > 1} | _declared_types(declared)
    common |= {parameter.type for block in declared.blocks for parameter in block.parameters}
    for placed, own in zip(plans, kinds, strict=True):
        for kind in sorted(own - common):
            yield from _slip(f'only this plan has the type "{kind}"', placed.place, kind, common)


def _rare_names(
    usages: Sequence[Usage], roles: tuple[str, ...], written: set[str]
) -> Iterator[Problem]:
    """Names that are used once, and are a slip away from one that is declared or used more."""
    names = [{s[0] for role in roles for s in usage.by_role[role]} for _, usage in usages]
    plans_with = Counter(name for own in names for name in own)
    common = {name for name, plans in plans_with.items() if plans > 1} | written
    everything = {*plans_with, *written}
    suspects = {n for n in everything - common if any(_is_slip(n, other) for other in everything)}
    if not suspects:
        return
    # Only now are single uses counted, which takes a walk through the plans.
    uses = [
        (atom[0], place)
        for placed, _ in usages
        for role, atom, place in mentions(placed)
        if role in roles and atom[0] not in common
    ]
    common |= {name for name, count in Counter(name for name, _ in uses).items() if count > 1}
    for name, place in uses:
        if name in suspects - common:
            yield from _slip(f'"{name}" is used only here', place, name, common)


def _declared_types(declared: Domain) -> set[str]:
    parents = declared.types.parents
    return {*parents, *parents.values(), *declared.constants.values(), ROOT_TYPE}


def _slip(cause: str, place: Place, name: str, known: Iterable[str]) -> Iterator[Problem]:
    if near := sorted(other for other in known if _is_slip(name, other)):
        yield Problem(cause, place, Severity.WARNING).guessing(name, near)


def _is_slip(name: str, other: str) -> bool:
    """One letter added, dropped, changed or swapped with the next; or other case or separators.

    A rare name may well be right, so `unload` beside `load` and `move2` beside `move1` are none.
    """
    if name == other or abs(len(name) - len(other)) > 1:
        return False
    ours, theirs = (re.split(r"[-_\s]", each.casefold()) for each in (name, other))
    if "".join(ours) == "".join(theirs):
        return True
    differing = [pair for pair in zip(ours, theirs, strict=False) if pair[0] != pair[1]]
    if len(ours) != len(theirs) or len(differing) > 1:
        return False
    [(a, b)] = differing
    if max(len(a), len(b)) < SHORTEST_SLIP or re.sub(r"\d", "", a) == re.sub(r"\d", "", b):
        return False
    while a[:1] == b[:1]:
        a, b = a[1:], b[1:]
    return a[1:] in (b, b[1:]) or a == b[1:] or a == b[1::-1] + b[2:]
