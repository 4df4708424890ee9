"""Planning domains: typed STRIPS actions, annotated tasks and totally ordered methods."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum
from functools import cached_property
from itertools import product
from typing import NamedTuple

from tracelore.wording import counted
from tracelore_grammar.source import NOWHERE, Place

Atom = tuple[str, ...]
"""A name and its objects: a ground atom, action or task."""
Fact = tuple[Atom, bool]
"""A ground atom and its truth."""
Term = int | str
"""A parameter, by its position, or a constant."""
Members = Mapping[str, Sequence[str]]
"""The objects of each type."""

ROOT_TYPE = "object"
EQUALS = "\0="
"""The predicate of `?a = ?b`, spelt so that it is no user's name."""
_EVERY = "\1"


def every(kind: str, number: int = 1, *, like: str = "") -> str:
    """A term under `forall`: its literal holds of each object of the type.

    It is spelt so that it is no user's constant. Two of one type have different numbers.
    """
    return f"{like.partition(' ')[0] or _EVERY + str(number)} {kind}"


def quantified_type(term: Term) -> str:
    """The type of a term that `every` made, or else nothing."""
    return term.partition(" ")[2] if isinstance(term, str) and term[:1] == _EVERY else ""


def instances(atom: Atom, members: Members) -> Iterator[Atom] | None:
    """The atoms that one with `every` terms stands for, or None if it has no such term."""
    for term in atom:
        if term[:1] == _EVERY:
            terms = list(dict.fromkeys(filter(quantified_type, atom)))
            rows = product(*(members.get(quantified_type(each), ()) for each in terms))
            return (tuple(row[terms.index(t)] if t in terms else t for t in atom) for row in rows)
    return None


def is_plain(atom: Atom) -> bool:
    """Whether it is one atom that a state can list."""
    return atom[0] != EQUALS and not instances(atom, {})


class Pattern(NamedTuple):
    """An atom, action or task over parameters."""

    name: str
    terms: tuple[Term, ...] = ()

    def ground(self, values: Sequence[str]) -> Atom:
        return (self.name, *[t if isinstance(t, str) else values[t] for t in self.terms])

    def through(self, call: Pattern) -> Pattern:
        """This pattern of a task or action, in the terms of a method that makes the call."""
        terms = tuple(t if isinstance(t, str) else call.terms[t] for t in self.terms)
        return Pattern(self.name, terms)

    @property
    def variables(self) -> list[int]:
        return [term for term in self.terms if isinstance(term, int)]

    @property
    def universal(self) -> bool:
        return any(map(quantified_type, self.terms))

    def order(self) -> tuple[object, ...]:
        """A sort key, since parameters and constants do not compare."""
        return self.name == EQUALS, self.name, [(isinstance(t, str), t) for t in self.terms]


class Literal(NamedTuple):
    pattern: Pattern
    positive: bool = True

    def ground(self, values: Sequence[str]) -> Fact:
        return self.pattern.ground(values), self.positive

    def through(self, call: Pattern) -> Literal:
        return Literal(self.pattern.through(call), self.positive)

    def negated(self) -> Literal:
        return Literal(self.pattern, not self.positive)

    def order(self) -> tuple[object, ...]:
        return not self.positive, *self.pattern.order()


class Parameter(NamedTuple):
    name: str
    type: str = ROOT_TYPE


class Basis(Enum):
    WRITTEN = "written"  # the user's own block
    FORCED = "forced"  # no model without it agrees with the plans
    SUGGESTED = "suggested"  # preferred among the models that agree
    UNDETERMINED = "undetermined"  # an action after which no state is seen: its effects are guesses


@dataclass(frozen=True, slots=True)
class Evidence:
    basis: Basis = Basis.WRITTEN
    plans: int = 0
    uses: int = 0

    def __str__(self) -> str:
        return f"{self.basis.value}, {counted(self.plans, 'plan')}"


@dataclass(frozen=True)
class Types:
    """A tree of types under `ROOT_TYPE`."""

    parents: Mapping[str, str] = field(default_factory=dict)

    def lineage(self, name: str) -> list[str]:
        """The type, then its ancestors."""
        chain = [name]
        while chain[-1] != ROOT_TYPE:
            chain.append(self.parents.get(chain[-1], ROOT_TYPE))
        return chain

    def fits(self, name: str, wanted: str) -> bool:
        return name == wanted or wanted in self.lineage(name)

    def overlap(self, first: str, second: str) -> bool:
        return self.fits(first, second) or self.fits(second, first)

    def join(self, names: Iterable[str]) -> str:
        """The lowest type that all of these fit."""
        first, *others = names
        return next(t for t in self.lineage(first) if all(self.fits(o, t) for o in others))

    def narrowest(self, names: Iterable[str]) -> str:
        return max(names, key=lambda name: len(self.lineage(name)))

    def members(self, objects: Mapping[str, str]) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for name, kind in objects.items():
            for ancestor in self.lineage(kind):
                found.setdefault(ancestor, []).append(name)
        return found


@dataclass(frozen=True)
class Task:
    name: str
    parameters: tuple[Parameter, ...] = ()
    requires: tuple[Literal, ...] = ()
    achieves: tuple[Literal, ...] = ()
    place: Place = field(default=NOWHERE, compare=False)
    inferred: bool = field(default=False, compare=False)
    """Whether what it achieves was read off the plans, rather than written."""


@dataclass(frozen=True)
class Action:
    """Where an action both adds and deletes an atom, the atom ends up true."""

    name: str
    parameters: tuple[Parameter, ...] = ()
    requires: tuple[Literal, ...] = ()
    effects: tuple[Literal, ...] = ()
    place: Place = field(default=NOWHERE, compare=False)
    evidence: Evidence = field(default=Evidence(), compare=False)
    effect_evidence: Mapping[Literal, Evidence] = field(default_factory=dict, compare=False)


class Structure(NamedTuple):
    """A task and its subtasks. Parameters are numbered in order of first occurrence."""

    task: Pattern
    subtasks: tuple[Pattern, ...]

    @property
    def calls(self) -> tuple[Pattern, ...]:
        return (self.task, *self.subtasks)

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(call.name for call in self.calls)

    def bind(self, calls: Sequence[Atom]) -> dict[int, str] | None:
        """The parameters' values that give this task and these subtasks, if there are any."""
        values: dict[int, str] | None = {} if len(calls) == len(self.calls) else None
        for pattern, call in zip(self.calls, calls, strict=False):
            if values is None or pattern.name != call[0]:
                return None
            values = unify(pattern, call, values)
        return values


@dataclass(frozen=True)
class Method:
    name: str
    parameters: tuple[Parameter, ...]
    task: Pattern
    subtasks: tuple[Pattern, ...] = ()
    requires: tuple[Literal, ...] = ()
    place: Place = field(default=NOWHERE, compare=False)
    evidence: Evidence = field(default=Evidence(), compare=False)

    @cached_property
    def structure(self) -> Structure:
        return Structure(self.task, self.subtasks)

    @property
    def written(self) -> bool:
        return self.evidence.basis is Basis.WRITTEN


@dataclass(frozen=True)
class Domain:
    name: str = "learned"
    types: Types = field(default_factory=Types)
    constants: Mapping[str, str] = field(default_factory=dict)
    predicates: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    tasks: Mapping[str, Task] = field(default_factory=dict)
    actions: Mapping[str, Action] = field(default_factory=dict)
    methods: tuple[Method, ...] = ()
    spellings: Mapping[tuple[str, str], str] = field(default_factory=dict, compare=False)
    """How HDDL files wrote the names that came from them, by kind and name in lower case."""

    def methods_of(self, task: str) -> list[Method]:
        return [method for method in self.methods if method.task.name == task]

    def type_of(self, term: Term, parameters: Sequence[Parameter]) -> str:
        if isinstance(term, int):
            return parameters[term].type
        return quantified_type(term) or self.constants.get(term, ROOT_TYPE)

    def schema(self, name: str) -> Task | Action:
        return self.actions.get(name) or self.tasks[name]

    @property
    def blocks(self) -> list[Task | Action | Method]:
        return [*self.tasks.values(), *self.actions.values(), *self.methods]

    def outcome(self, name: str) -> tuple[Literal, ...]:
        """An action's effects, or what a task achieves."""
        return self.actions[name].effects if name in self.actions else self.tasks[name].achieves

    def is_idle(self, method: Method) -> bool:
        """Whether the method does nothing: it has no subtasks, or only actions with no effects."""
        return all(c.name in self.actions and not self.outcome(c.name) for c in method.subtasks)

    def possible_effects(self, name: str) -> set[tuple[str, bool]]:
        """The predicates that an action, or some decomposition of a task, makes true and false."""
        names = [name]
        for each in names:
            names += {call.name for m in self.methods_of(each) for call in m.subtasks} - set(names)
        effects = (e for each in names if each in self.actions for e in self.actions[each].effects)
        return {(effect.pattern.name, effect.positive) for effect in effects}

    @cached_property
    def fluents(self) -> frozenset[str]:
        """The predicates that some action changes."""
        return frozenset(e.pattern.name for a in self.actions.values() for e in a.effects)

    def candidates(self, parameters: Sequence[Parameter]) -> list[Pattern]:
        """Every well-typed atom over distinct parameters and constants."""
        terms: dict[Term, str] = {i: parameter.type for i, parameter in enumerate(parameters)}
        terms.update(self.constants.items())
        found = []
        for name, wanted in self.predicates.items():
            rows: list[tuple[Term, ...]] = [()]
            for kind in wanted:
                fitting = [term for term, own in terms.items() if self.types.fits(own, kind)]
                rows = [(*row, term) for row in rows for term in fitting if term not in row]
            found += [Pattern(name, row) for row in rows]
        return found


def unify(pattern: Pattern, atom: Atom, values: dict[int, str]) -> dict[int, str] | None:
    """`values`, copied and extended so that the pattern's terms are the atom's objects."""
    values = values.copy()
    for term, value in zip(pattern.terms, atom[1:], strict=True):
        if (term if isinstance(term, str) else values.setdefault(term, value)) != value:
            return None
    return values


def in_order(literals: Iterable[Literal]) -> tuple[Literal, ...]:
    return tuple(sorted(set(literals), key=Literal.order))
