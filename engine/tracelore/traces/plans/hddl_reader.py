"""Reading totally ordered, typed STRIPS domains and problems, in HDDL or PDDL."""

from __future__ import annotations

import re
from collections.abc import Mapping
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
    # A goal's quantifiers and disjunctions promise no single atom.
    wanted = [part for form in goal.forms() for part in form.conjuncts() if part.is_literal()]
    return PlanningProblem(
        objects.typed_names(1),
        frozenset(form.atom() for form in initial.forms() if form.head not in ("=", "not")),
        _network(network),
        initial.place,
        domain.atom()[-1] if domain else "",
        tuple(part.literal() for part in wanted),
        goal.place,
    )


def read_domain(text: str, source: str, *, declarations_only: bool = False) -> Domain:
    """With `declarations_only`, actions and methods are skipped, whatever they contain."""
    definition = _definition(text, source, "domain")
    parents: dict[str, str] = {}
    constants: dict[str, str] = {}
    predicates, tasks, actions, methods = {}, {}, {}, []
    for section in definition.forms():
        if section.head == ":types":
            _declare_types(section, parents)
        elif section.head == ":constants":
            constants |= section.typed_names(1)
        elif section.head == ":predicates":
            predicates = {f.head: tuple(f.typed_names(1).values()) for f in section.forms()}
        elif section.head == ":task":
            scope = _Scope(section)
            tasks[scope.name] = Task(scope.name, scope.parameters, place=section.place)
        elif section.head == ":action" and not declarations_only:
            scope = _Scope(section)
            requires, effects = scope.literals(":precondition"), scope.literals(":effect")
            actions[scope.name] = Action(
                scope.name, scope.parameters, requires, effects, section.place
            )
        elif section.head == ":method" and not declarations_only:
            methods.append(_Scope(section).method())
    notes = "\n".join(line[2:] if line.startswith(";@") else "" for line in text.split("\n"))
    for note in read_forms(notes, source).forms():
        task = _annotated(note, tasks)
        tasks[task.name] = task
    name = definition.forms()[0].atom()[-1]
    return Domain(name, Types(parents), constants, predicates, tasks, actions, tuple(methods))


def _definition(text: str, source: str, kind: str) -> Form:
    if definition_kind(text) != kind:
        raise InputError.at(
            Place(source), f"expected a file that starts with (define ({kind} NAME)"
        )
    return read_forms(text, source).forms()[0]


def _declare_types(section: Form, parents: dict[str, str]) -> None:
    for name, parent in section.typed_names(1).items():
        if name != ROOT_TYPE:
            if Types(parents).fits(parent, name):
                raise section.error(
                    f'the type "{name}" is its own ancestor; give it another parent'
                )
            parents[name] = parent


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
    def __init__(self, section: Form, variables: Mapping[str, str] | None = None) -> None:
        self._section = section
        if variables is None:
            if len(section) < 2 or not isinstance(section[1], str):
                raise section.error(f"expected a name after {section.head}")
            variables = section.field(":parameters").typed_names()
            self.name = section[1]
        self._positions = {name: index for index, name in enumerate(variables)}
        self.parameters = tuple(Parameter(name[1:], kind) for name, kind in variables.items())

    def literals(self, keyword: str) -> tuple[Literal, ...]:
        forms = (f for f in self._section.field(keyword).conjuncts() if f.head not in _COSTS)
        return tuple(Literal(self._pattern(a), sign) for a, sign in map(Form.literal, forms))

    def method(self) -> Method:
        section = self._section
        task = self._pattern(section.field(":task").atom())
        subtasks = tuple(map(self._pattern, _network(section)))
        requires = self.literals(":precondition") + self.literals(":constraints")
        return Method(self.name, self.parameters, task, subtasks, requires, section.place)

    def _pattern(self, atom: Atom) -> Pattern:
        for term in atom[1:]:
            if term.startswith("?") and term not in self._positions:
                raise self._section.error(f"{term} is not a parameter; add it to :parameters")
        terms = tuple(self._positions.get(term, term) for term in atom[1:])
        return Pattern(EQUALS if atom[0] == "=" and len(terms) == 2 else atom[0], terms)
