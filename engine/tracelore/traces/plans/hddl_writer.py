"""Domains as HDDL, or as plain PDDL when they have no tasks."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from tracelore.htn.model import (
    EQUALS,
    Action,
    Basis,
    Domain,
    Literal,
    Method,
    Parameter,
    Pattern,
    Task,
    quantified_type,
)
from tracelore.traces.plans.spelling import plain, spellings_of, types_in, variables_for
from tracelore_grammar.names import quote

_GUESS = "; No state was seen after this action: its effects are undetermined, and only guessed."


def hddl_text(domain: Domain) -> str:
    return _Writer(domain).text()


class _Writer:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        self._types, self._names = types_in(domain), spellings_of(domain)

    def text(self) -> str:
        domain = self._domain
        parents = {name: domain.types.lineage(name)[1] for name in self._types}
        predicates = [
            self._form(
                self._names["predicate", name],
                [f"?x{index} - {self._type(kind)}" for index, kind in enumerate(kinds, 1)],
            )
            for name, kinds in domain.predicates.items()
        ]
        sections = [
            f"(:requirements {' '.join(self._requirements())})",
            self._section(":types", [self._typed("type", *pair) for pair in parents.items()]),
            self._section(
                ":constants", [self._typed("constant", *pair) for pair in domain.constants.items()]
            ),
            self._section(":predicates", predicates),
            "\n  ".join(map(self._task, domain.tasks.values())),
            *map(self._method, domain.methods),
            *map(self._action, domain.actions.values()),
        ]
        renamed = [
            f"; The {kind} {quote(name)} is written {spelling}.\n"
            for (kind, name), spelling in self._names.items()
            if spelling.lower() != name.lower() and kind != "method"
        ]
        body = "\n\n".join(f"  {section}" for section in sections if section)
        notes = "".join(
            self._annotation(t) for t in domain.tasks.values() if t.requires + t.achieves
        )
        notes = notes and f"\n; What each task requires and achieves. Planners skip this.\n{notes}"
        name = plain(domain.spellings.get(("domain", domain.name), domain.name))
        return f"{''.join(renamed)}(define (domain {name})\n{body})\n{notes}"

    def _requirements(self) -> Iterable[str]:
        domain = self._domain
        blocks: list[Action | Method] = [*domain.actions.values(), *domain.methods]
        literals = [literal for block in blocks for literal in block.requires]
        yield from (":strips", ":typing")
        if domain.tasks:
            yield from (":hierarchy", ":method-preconditions")
        if not all(literal.positive for literal in literals):
            yield ":negative-preconditions"
        if any(literal.pattern.name == EQUALS for literal in literals):
            yield ":equality"
        if any(literal.pattern.universal for literal in literals):
            yield ":universal-preconditions"

    def _task(self, task: Task) -> str:
        return f"(:task {self._names['task', task.name]} {self._parameters(task.parameters)})"

    def _annotation(self, task: Task) -> str:
        variables = variables_for(task.parameters)
        head = self._form(self._names["task", task.name], variables)
        requires, achieves = (self._all(part, variables) for part in (task.requires, task.achieves))
        return f";@ ({head} :requires {requires} :achieves {achieves})\n"

    def _method(self, method: Method) -> str:
        variables = variables_for(method.parameters)
        subtasks = [self._call(call, variables) for call in method.subtasks]
        lines = [
            f"(:method {self._names['method', method.name]}",
            self._parameters(method.parameters),
            f":task {self._call(method.task, variables)}",
            f":precondition {self._all(method.requires, variables)}",
            f":ordered-subtasks {self._form('and', subtasks) if subtasks else '()'})",
        ]
        return "\n    ".join(lines)

    def _action(self, action: Action) -> str:
        variables = variables_for(action.parameters)
        lines = [
            f"(:action {self._names['action', action.name]}",
            self._parameters(action.parameters),
            f":precondition {self._all(action.requires, variables)}",
            f":effect {self._all(action.effects, variables)})",
        ]
        guessed = action.evidence.basis is Basis.UNDETERMINED
        return f"{_GUESS}\n  " * guessed + "\n    ".join(lines)

    def _parameters(self, parameters: Sequence[Parameter]) -> str:
        return f":parameters {self._list(variables_for(parameters), parameters)}"

    def _list(self, variables: Sequence[str], parameters: Sequence[Parameter]) -> str:
        pairs = zip(variables, parameters, strict=True)
        return f"({' '.join(f'{v} - {self._type(p.type)}' for v, p in pairs)})"

    def _all(self, literals: Iterable[Literal], variables: Sequence[str]) -> str:
        # pandaPIparser confuses the variables of two quantifiers if they have one name.
        taken = list(variables)
        parts = [self._literal(literal, taken) for literal in literals]
        return self._form("and", parts) if parts else "()"

    def _literal(self, literal: Literal, variables: list[str]) -> str:
        """Those that it quantifies over join the `variables`."""
        (name, terms), positive = literal
        bound = list(dict.fromkeys(filter(quantified_type, terms)))
        own = [Parameter("each", quantified_type(term)) for term in bound]
        names = variables_for([*(Parameter(variable[1:]) for variable in variables), *own])
        terms = tuple(len(variables) + bound.index(t) if t in bound else t for t in terms)
        head = "=" if name == EQUALS else self._names["predicate", name]
        atom = self._form(head, self._terms(Pattern(name, terms), names))
        text = atom if positive else f"(not {atom})"
        new = names[len(variables) :]
        variables += new
        return f"(forall {self._list(new, own)} {text})" if own else text

    def _call(self, call: Pattern, variables: Sequence[str]) -> str:
        kind = "task" if call.name in self._domain.tasks else "action"
        return self._form(self._names[kind, call.name], self._terms(call, variables))

    def _terms(self, pattern: Pattern, variables: Sequence[str]) -> list[str]:
        constants = self._names
        return [
            constants["constant", t] if isinstance(t, str) else variables[t] for t in pattern.terms
        ]

    def _type(self, name: str) -> str:
        return self._names["type", name]

    def _typed(self, kind: str, name: str, of_type: str) -> str:
        return f"{self._names[kind, name]} - {self._type(of_type)}"

    def _section(self, keyword: str, entries: Sequence[str]) -> str:
        return "\n    ".join([f"({keyword}", *entries]) + ")" if entries else ""

    def _form(self, head: str, rest: Iterable[str]) -> str:
        return f"({' '.join([head, *rest])})"
