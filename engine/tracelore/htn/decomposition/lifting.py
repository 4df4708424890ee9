"""From ground decompositions to the structures of methods."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from difflib import get_close_matches
from operator import ne

from tracelore.htn.model import Atom, Domain, Pattern, Structure, Term

SETTLED = 4
"""An equality between arguments that was seen this often is not taken for a coincidence."""


def lift(calls: Sequence[Atom], constants: Collection[str]) -> Structure:
    """The most specific structure of a task and its subtasks."""
    numbers: dict[str, int] = {}
    task, *subtasks = (
        Pattern(
            call[0],
            tuple([o if o in constants else numbers.setdefault(o, len(numbers)) for o in call[1:]]),
        )
        for call in calls
    )
    return Structure(task, tuple(subtasks))


def generalise(first: Structure, second: Structure) -> Structure:
    """The most specific structure that has both as instances. Their names must be the same."""
    numbers: dict[Hashable, int] = {}

    def merge(a: Term, b: Term) -> Term:
        return a if a == b and isinstance(a, str) else numbers.setdefault((a, b), len(numbers))

    task, *subtasks = (
        Pattern(a.name, tuple(map(merge, a.terms, b.terms)))
        for a, b in zip(first.calls, second.calls, strict=True)
    )
    return Structure(task, tuple(subtasks))


def canonical(structure: Structure) -> Structure:
    return generalise(structure, structure)


def covers(general: Structure, specific: Structure) -> bool:
    """`general` must be canonical."""
    return general.names == specific.names and generalise(general, specific) == general


def merge_structures(seen: Mapping[Structure, int]) -> list[Structure]:
    """Few structures that cover all those seen.

    Two arguments are often equal by chance, which would split one method into several. Yet two
    methods may differ in nothing but their arguments.
    """
    groups: dict[tuple[str, ...], Counter[Structure]] = defaultdict(Counter)
    for structure in sorted(seen, key=lambda s: (s.names, -_variety(s), -seen[s], repr(s))):
        group = groups[structure.names]
        partners = [other for other in group if covers(other, structure)] or [
            other
            for other, count in group.items()
            if min(count, seen[structure]) < SETTLED and _stay_connected(other, structure)
        ]
        if partners:
            group[generalise(partners[0], structure)] += group.pop(partners[0])
        group[generalise(partners[0], structure) if partners else structure] += seen[structure]
    return list(dict.fromkeys(with_free_head(s) for group in groups.values() for s in group))


def _variety(structure: Structure) -> int:
    return len(_variables(structure.calls))


def _variables(calls: Iterable[Pattern]) -> set[int]:
    return {variable for call in calls for variable in call.variables}


def _stay_connected(first: Structure, second: Structure) -> bool:
    """Whether an argument that both pass between calls is still passed once they are merged."""
    merged = generalise(first, second)
    return _passed(first) & _passed(second) <= _passed(merged)


def _passed(structure: Structure) -> set[tuple[int, int]]:
    """The task's arguments that reach a subtask, and the subtasks that share any argument."""
    calls = structure.calls
    others = [_variables((*calls[:index], *calls[index + 1 :])) for index in range(len(calls))]
    return {
        (index, 0 if index else position)
        for index, call in enumerate(calls)
        for position, term in enumerate(call.terms)
        if term in others[index]
    }


def with_free_head(structure: Structure) -> Structure:
    """Arguments that no subtask uses need not be equal: preconditions say what they must be."""
    used = _variables(structure.subtasks)
    terms = tuple(
        term if isinstance(term, str) or term in used else -1 - position
        for position, term in enumerate(structure.task.terms)
    )
    return canonical(Structure(Pattern(structure.task.name, terms), structure.subtasks))


def with_distinct_head(structure: Structure, domain: Domain) -> Structure:
    """Each argument of the task gets its own variable. For a task whose uses never told them apart.

    A subtask then gets the argument that is named most like its own parameter, or else one that no
    subtask has a name for.
    """
    task, names = structure.task, [p.name for p in domain.tasks[structure.task.name].parameters]
    passed_on = {p.name for call in structure.subtasks for p in domain.schema(call.name).parameters}

    def source(term: Term, wanted: str) -> Term:
        same = [
            names[i] for i, own in enumerate(task.terms) if own == term and isinstance(own, int)
        ]
        alike = get_close_matches(wanted, same, n=1) or sorted(same, key=passed_on.__contains__)
        return -1 - names.index(alike[0]) if same else term

    head = tuple(t if isinstance(t, str) else -1 - i for i, t in enumerate(task.terms))
    subtasks = (
        Pattern(name, tuple(map(source, terms, (p.name for p in domain.schema(name).parameters))))
        for name, terms in structure.subtasks
    )
    return canonical(Structure(Pattern(task.name, head), tuple(subtasks)))


def parted_like(rare: Structure, usual: Structure, domain: Domain) -> Structure:
    """Arguments that were equal in a few uses are parted, where a sibling method keeps them apart.

    Only for one of the same form: calls that differ are paired by their parameters' names.
    """
    differing = sum(map(ne, rare.names, usual.names))
    if len(rare.calls) != len(usual.calls) or differing != 1 or len(rare.subtasks) < 2:
        return rare
    model = []
    for own, other in zip(rare.calls, usual.calls, strict=True):
        theirs = dict(zip(domain.schema(other.name).parameters, other.terms, strict=True))
        model.append([theirs.get(each) for each in domain.schema(own.name).parameters])
    pairs = [
        pair
        for c, row in zip(rare.calls, model, strict=True)
        for pair in zip(c.terms, row, strict=True)
    ]
    # An argument with no counterpart goes with the last of its equals that has one.
    fallback = {term: twin for term, twin in pairs if twin is not None}
    head, *subtasks = (
        Pattern(
            call.name,
            tuple(
                fallback.get(t, t) if twin is None else twin
                for t, twin in zip(call.terms, row, strict=True)
            ),
        )
        for call, row in zip(rare.calls, model, strict=True)
    )
    parted = generalise(rare, Structure(head, tuple(subtasks)))
    return parted if _passed(rare) <= _passed(parted) else rare
