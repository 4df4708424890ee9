"""How a domain's names are spelt in HDDL.

PDDL ignores case, so its names are read in lower case. Some of its parsers do not, so they are
written as their files had them. A name from a `.lore` file changes only if HDDL cannot have it.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import count

from tracelore.htn.model import ROOT_TYPE, Atom, Domain, Parameter, Pattern, every, quantified_type
from tracelore.htn.plans import PlanningProblem

Name = tuple[str, str]
"""What kind of thing is named, and its name."""

RESERVED = frozenset(
    {"and", "or", "not", "imply", "forall", "exists", "when", "either", "define", "domain"}
    | {"problem", "object", "number", "assign", "increase", "decrease", "total-cost"}
    | {"always", "sometime", "at-most-once", "sometime-before", "sometime-after"}
)
_IN_PROBLEMS = ("task", "predicate", "type", "constant")


def types_in(domain: Domain) -> list[str]:
    """Every type but the root, each after its ancestors."""
    used = {parameter.type for block in domain.blocks for parameter in block.parameters}
    used.update(*domain.predicates.values(), domain.constants.values())
    lineages = map(domain.types.lineage, [*domain.types.parents, *sorted(used)])
    return list(dict.fromkeys(kind for lineage in lineages for kind in lineage[-2::-1]))


def names_in(domain: Domain) -> Iterator[Name]:
    """Those that problem files use come first."""
    groups: dict[str, Iterable[str]] = {
        "task": domain.tasks,
        "predicate": domain.predicates,
        "type": types_in(domain),
        "constant": domain.constants,
        "action": domain.actions,
        "method": (method.name for method in domain.methods),
    }
    return ((kind, name) for kind, names in groups.items() for name in names)


def spellings_of(domain: Domain) -> dict[Name, str]:
    found = {("type", ROOT_TYPE): domain.spellings.get(("type", ROOT_TYPE), ROOT_TYPE)}
    taken: dict[str, set[str]] = {kind: set() for kind in (*_IN_PROBLEMS, "any")}

    def turn(name: Name) -> tuple[bool, ...]:
        late = name not in domain.spellings, name[0] not in _IN_PROBLEMS
        return *late, plain(name[1]) != name[1], not name[1].islower()

    for kind, name in sorted(names_in(domain), key=turn):
        spelling = domain.spellings.get((kind, name), "")
        if plain(spelling) != spelling:
            # Each kind of name has its own space, but not for every parser. So actions and
            # methods, which problems do not name, also give way to names of other kinds.
            rivals = taken["any"] if kind not in _IN_PROBLEMS else taken[kind]
            spelling = _first_free(plain(name), rivals)
        found[kind, name] = spelling
        for space in ("any", "task" if kind == "action" else kind):
            taken.setdefault(space, set()).add(spelling.lower())
    return found


def variables_for(parameters: Sequence[Parameter]) -> list[str]:
    names: list[str] = []
    for parameter in parameters:
        names.append(_first_free(plain(parameter.name), {name.lower() for name in names}))
    return [f"?{name}" for name in names]


def plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.replace("ß", "ss"))
    letters = "".join(char for char in letters if not unicodedata.combining(char))
    allowed = re.sub(r"[^A-Za-z0-9_-]+", "_", letters)
    return allowed if allowed[:1].isalpha() else f"x{allowed}"


def respelt(problem: PlanningProblem, domain: Domain) -> PlanningProblem:
    """The problem, with the names that the domain's HDDL is read back with.

    It may use those already, or the domain's own.
    """
    written = {name: spelling.lower() for name, spelling in spellings_of(domain).items()}
    names = {(kind, name.lower()): spelling for (kind, name), spelling in written.items()}
    names |= {(kind, spelling): spelling for (kind, _), spelling in written.items()} | written

    def term(name: str) -> str:
        if kind := quantified_type(name):
            return every(names.get(("type", kind), kind), like=name)
        return names.get(("constant", name), name)

    def atom(each: Atom) -> Atom:
        return (names.get(("predicate", each[0]), each[0]), *map(term, each[1:]))

    def call(each: Pattern) -> Pattern:
        name = names.get(("task", each.name)) or names.get(("action", each.name), each.name)
        return Pattern(name, tuple(term(t) if isinstance(t, str) else t for t in each.terms))

    network = problem.network
    parameters = tuple(Parameter(n, names.get(("type", t), t)) for n, t in network.parameters)
    return replace(
        problem,
        objects={term(name): names.get(("type", t), t) for name, t in problem.objects.items()},
        state=frozenset(map(atom, problem.state)),
        network=replace(
            network, parameters=parameters, subtasks=tuple(map(call, network.subtasks))
        ),
        outcome=problem.outcome and frozenset(map(atom, problem.outcome)),
        goal=tuple((atom(each), value) for each, value in problem.goal),
    )


def _first_free(stem: str, taken: set[str]) -> str:
    spellings = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
    return next(s for s in spellings if s.lower() not in taken and s.lower() not in RESERVED)
