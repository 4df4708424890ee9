"""Domains as HDDL, or as plain PDDL when they have no tasks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Sequence
from itertools import count

from tracelore.htn.model import (
    EQUALS,
    ROOT_TYPE,
    Action,
    Domain,
    Literal,
    Method,
    Parameter,
    Pattern,
    Task,
)
from tracelore_grammar.names import quote

RESERVED = frozenset(
    {"and", "or", "not", "imply", "forall", "exists", "when", "either", "define", "domain"}
    | {"problem", "object", "number", "assign", "increase", "decrease", "total-cost"}
    | {"always", "sometime", "at-most-once", "sometime-before", "sometime-after"}
)


class _Spellings:
    """Distinct lower-case ASCII names. One that is already such a name keeps its spelling."""

    def __init__(self, names: Iterable[tuple[str, str]]) -> None:
        self.of: dict[tuple[str, str], str] = {}
        # PDDL gives each kind of name its own space, but some readers do not.
        taken = set(RESERVED)
        for kind, name in sorted(dict.fromkeys(names), key=lambda n: _plain(n[1]) != n[1]):
            stem = _plain(name)
            spellings = (f"{stem}-{number}" if number > 1 else stem for number in count(1))
            self.of[kind, name] = next(each for each in spellings if each not in taken)
            taken.add(self.of[kind, name])


def _plain(name: str) -> str:
    letters = unicodedata.normalize("NFKD", name.casefold())
    letters = "".join(char for char in letters if not unicodedata.combining(char))
    plain = re.sub(r"[^a-z0-9_-]+", "_", letters)
    return plain if plain[:1].isalpha() else f"x{plain}"


def hddl_text(domain: Domain) -> str:
    return _Writer(domain).text()


class _Writer:
    def __init__(self, domain: Domain) -> None:
        self._domain = domain
        used = {parameter.type for block in domain.blocks for parameter in block.parameters}
        used.update(*domain.predicates.values(), domain.constants.values())
        lineages = map(domain.types.lineage, [*domain.types.parents, *sorted(used)])
        self._types = list(dict.fromkeys(t for lineage in lineages for t in lineage[-2::-1]))
        # Problem files name tasks, predicates, types and constants, so those choose first.
        self._names = _Spellings(
            [
                *(("task", name) for name in domain.tasks),
                *(("predicate", name) for name in domain.predicates),
                *(("type", name) for name in self._types),
                *(("constant", name) for name in domain.constants),
                *(("action", name) for name in domain.actions),
                *(("method", method.name) for method in domain.methods),
            ]
        ).of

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
            if spelling != name and kind != "method"
        ]
        body = "\n\n".join(f"  {section}" for section in sections if section)
        notes = "".join(
            self._annotation(t) for t in domain.tasks.values() if t.requires + t.achieves
        )
        notes = notes and f"\n; What each task requires and achieves. Planners skip this.\n{notes}"
        return f"{''.join(renamed)}(define (domain {_plain(domain.name)})\n{body})\n{notes}"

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

    def _task(self, task: Task) -> str:
        return f"(:task {self._names['task', task.name]} {self._parameters(task.parameters)})"

    def _annotation(self, task: Task) -> str:
        variables = _variables(task.parameters)
        head = self._form(self._names["task", task.name], variables)
        requires, achieves = (self._all(part, variables) for part in (task.requires, task.achieves))
        return f";@ ({head} :requires {requires} :achieves {achieves})\n"

    def _method(self, method: Method) -> str:
        variables = _variables(method.parameters)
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
        variables = _variables(action.parameters)
        lines = [
            f"(:action {self._names['action', action.name]}",
            self._parameters(action.parameters),
            f":precondition {self._all(action.requires, variables)}",
            f":effect {self._all(action.effects, variables)})",
        ]
        return "\n    ".join(lines)

    def _parameters(self, parameters: Sequence[Parameter]) -> str:
        pairs = zip(_variables(parameters), parameters, strict=True)
        return f":parameters ({' '.join(f'{v} - {self._type(p.type)}' for v, p in pairs)})"

    def _all(self, literals: Iterable[Literal], variables: Sequence[str]) -> str:
        parts = []
        for pattern, positive in literals:
            name = "=" if pattern.name == EQUALS else self._names["predicate", pattern.name]
            atom = self._form(name, self._terms(pattern, variables))
            parts.append(atom if positive else f"(not {atom})")
        return self._form("and", parts) if parts else "()"

    def _call(self, call: Pattern, variables: Sequence[str]) -> str:
        kind = "task" if call.name in self._domain.tasks else "action"
        return self._form(self._names[kind, call.name], self._terms(call, variables))

    def _terms(self, pattern: Pattern, variables: Sequence[str]) -> list[str]:
        constants = self._names
        return [
            constants["constant", t] if isinstance(t, str) else variables[t] for t in pattern.terms
        ]

    def _type(self, name: str) -> str:
        return name if name == ROOT_TYPE else self._names["type", name]

    def _typed(self, kind: str, name: str, of_type: str) -> str:
        return f"{self._names[kind, name]} - {self._type(of_type)}"

    def _section(self, keyword: str, entries: Sequence[str]) -> str:
        return "\n    ".join([f"({keyword}", *entries]) + ")" if entries else ""

    def _form(self, head: str, rest: Iterable[str]) -> str:
        return f"({' '.join([head, *rest])})"


def _variables(parameters: Sequence[Parameter]) -> list[str]:
    spellings = _Spellings(("", parameter.name) for parameter in parameters).of
    return [f"?{spellings['', parameter.name]}" for parameter in parameters]
