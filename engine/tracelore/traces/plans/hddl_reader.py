"""Reading totally ordered, typed STRIPS domains and problems, in HDDL or PDDL."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from tracelore.htn.model import (
    EQUALS,
    ROOT_TYPE,
    Action,
    Atom,
    Domain,
    Literal,
    Method,
    Parameter,
    Pattern,
    Task,
    Types,
    every,
)
from tracelore.htn.plans import PlanningProblem
from tracelore.traces.plans.sexpressions import Form, read_forms
from tracelore_grammar.source import InputError, Place

_COSTS = ("increase", "decrease")


def definition_kind(text: str) -> str | None:
    """Whether the text defines a `domain` or a `problem`."""
    match = re.match(r"(?:\s|;.*\n)*\(\s*define\s*\(\s*(domain|problem)\b", text, re.IGNORECASE)
    return match[1].lower() if match else None


def read_problem(text: str, source: str) -> PlanningProblem:
    definition = _definition(text, source, "problem")
    sections = {section.head: section for section in definition.forms()}
    objects, initial, network, domain, goal = (
        sections.get(name, Form(definition.place))
        for name in (":objects", ":init", ":htn", ":domain", ":goal")
    )
    wanted, unread = [], None
    for part in (part for form in goal.forms() for part in form.conjuncts()):
        try:
            wanted += [each.ground(()) for each in _Scope(goal, {}).conditions(part)]
        except InputError:
            unread = part.place
    scope = _Scope(network, network.field(":parameters").typed_names())
    return PlanningProblem(
        objects.typed_names(1),
        frozenset(form.atom() for form in initial.forms() if form.head not in ("=", "not")),
        scope.method("", Pattern("")),
        initial.place,
        domain.atom()[-1] if domain else "",
        tuple(wanted),
        goal.place,
        unread,
    )


def read_domain(text: str, source: str, *, actions: bool = True, methods: bool = True) -> Domain:
    """Actions that are not wanted keep only their parameters, and methods are skipped."""
    definition = _definition(text, source, "domain")
    types = _TypeTree(definition)
    constants: dict[str, str] = {}
    predicates, tasks, own_actions, own_methods = {}, {}, {}, []
    for section in definition.forms():
        if section.head == ":constants":
            constants |= section.typed_names(1)
        elif section.head == ":predicates":
            predicates = {
                form.head: tuple(form.typed_names(1, types.widened).values())
                for form in section.forms()
            }
        elif section.head in (":task", ":action") or (section.head == ":method" and methods):
            if len(section) < 2 or not isinstance(name := section[1], str):
                raise section.error(f"expected a name after {section.head}")
            scope = _Scope(section, section.field(":parameters").typed_names(0, types.union))
            if section.head == ":task":
                tasks[name] = Task(name, scope.parameters, place=section.place)
            elif section.head == ":method":
                own_methods.append(scope.method(name, scope.pattern(section.field(":task").atom())))
            else:
                own_actions[name] = (
                    scope.action(name) if actions else Action(name, scope.parameters)
                )
    notes = "\n".join(line[2:] if line.startswith(";@") else "" for line in text.split("\n"))
    for note in read_forms(notes, source).forms():
        task = _annotated(note, tasks)
        tasks[task.name] = task
    name = definition.forms()[0].atom()[-1]
    return Domain(
        name, Types(types.parents), constants, predicates, tasks, own_actions, tuple(own_methods)
    )


def _definition(text: str, source: str, kind: str) -> Form:
    if definition_kind(text) != kind:
        raise InputError.at(
            Place(source), f"expected a file that starts with (define ({kind} NAME)"
        )
    return read_forms(text, source).forms()[0]


class _TypeTree:
    def __init__(self, definition: Form) -> None:
        self.parents: dict[str, str] = {}
        for section in (form for form in definition.forms() if form.head == ":types"):
            for name, parent in section.typed_names(1, self.widened).items():
                if name != ROOT_TYPE:
                    if Types(self.parents).fits(parent, name):
                        message = f'the type "{name}" is its own ancestor; give it another parent'
                        raise section.error(message)
                    self.parents[name] = parent

    def widened(self, either: Form) -> str:
        """The lowest type above the choices. For a predicate, that allows no more plans."""
        return Types(self.parents).join(either.atom()[1:] or [ROOT_TYPE])

    def union(self, either: Form) -> str:
        """A type of exactly the choices. Few planners read `either`, so it joins the tree."""
        above, choices = self.widened(either), sorted(set(either.atom()[1:]))
        if above in choices or {n for n, p in self.parents.items() if p == above} == {*choices}:
            return above
        if {self.parents.get(choice, ROOT_TYPE) for choice in choices} != {above}:
            message = "the types of this either have different parents; give them one of their own"
            raise either.error(message)
        name = "-or-".join(choices)
        self.parents |= {name: above, **dict.fromkeys(choices, name)}
        return name


def _annotated(note: Form, tasks: Mapping[str, Task]) -> Task:
    name, *variables = note.forms()[0].atom() if note.forms() else ("",)
    if name not in tasks or len(variables) != len(tasks[name].parameters):
        raise note.error("expected a task of this domain, with a variable for each parameter")
    scope = _Scope(note, dict.fromkeys(variables, ROOT_TYPE))
    requires, achieves = scope.literals(":requires"), scope.literals(":achieves")
    return replace(tasks[name], requires=requires, achieves=achieves)


def _network(section: Form) -> tuple[Atom, ...]:
    ordered = section.field(":ordered-subtasks", ":ordered-tasks")
    calls = {}
    for index, form in enumerate((ordered or section.field(":subtasks", ":tasks")).conjuncts()):
        labelled = len(form) == 2 and form.head and form.forms()
        calls[form.head if labelled else str(index)] = (
            form.forms()[0] if labelled else form
        ).atom()
    if ordered:
        return tuple(calls.values())
    before = [
        [w for w in form.atom() if w != "<"] for form in section.field(":ordering").conjuncts()
    ]
    order = []
    while calls:
        later = {pair[-1] for pair in before if pair and pair[0] in calls}
        first = [label for label in calls if label not in later]
        if len(first) != 1:
            raise section.error("these subtasks are not totally ordered; use :ordered-subtasks")
        order.append(calls.pop(first[0]))
    return tuple(order)


class _Scope:
    def __init__(self, section: Form, variables: Mapping[str, str]) -> None:
        self._section = section
        self._positions = {name: index for index, name in enumerate(variables)}
        self.parameters = tuple(Parameter(name[1:], kind) for name, kind in variables.items())

    def literals(self, keyword: str) -> tuple[Literal, ...]:
        return tuple(self.conditions(self._section.field(keyword)))

    def conditions(self, form: Form, bound: Mapping[str, str] = {}) -> Iterator[Literal]:
        """`bound` has the type of each variable of an enclosing `forall`."""
        for part in form.conjuncts():
            if part.head == "forall" and len(part.forms()) == 2:
                variables, body = part.forms()
                yield from self.conditions(body, {**bound, **variables.typed_names()})
            elif part.head not in _COSTS:
                atom, positive = part.literal()
                own = list(dict.fromkeys(term for term in atom if term in bound))
                terms = (every(bound[t], own.index(t) + 1) if t in own else t for t in atom)
                yield Literal(self.pattern(tuple(terms)), positive)

    def action(self, name: str) -> Action:
        requires, effects = self.literals(":precondition"), self.literals(":effect")
        if any(effect.pattern.universal for effect in effects):
            raise self._section.field(":effect").error('"forall" is not supported in an effect')
        return Action(name, self.parameters, requires, effects, self._section.place)

    def method(self, name: str, task: Pattern) -> Method:
        subtasks = tuple(map(self.pattern, _network(self._section)))
        requires = self.literals(":precondition") + self.literals(":constraints")
        return Method(name, self.parameters, task, subtasks, requires, self._section.place)

    def pattern(self, atom: Atom) -> Pattern:
        for term in atom[1:]:
            if term.startswith("?") and term not in self._positions:
                raise self._section.error(f"{term} is not a parameter; add it to :parameters")
        terms = tuple(self._positions.get(term, term) for term in atom[1:])
        return Pattern(EQUALS if atom[0] == "=" and len(terms) == 2 else atom[0], terms)
