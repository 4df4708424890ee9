"""The names that a document knows, with the types that are declared or that its plans imply."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple, TypeVar

from tracelore.htn.model import ROOT_TYPE, Types
from tracelore_grammar import syntax
from tracelore_grammar.document import Block
from tracelore_grammar.mentions import Role, formula_of
from tracelore_grammar.names import write_name
from tracelore_server.draft import Draft
from tracelore_server.features.memo import per_block
from tracelore_server.notes import Alphabet

S = TypeVar("S")


class _Constant(NamedTuple):
    name: str


_Row = tuple[str | _Constant, ...]
"""An atom's arguments: the type of each that its block declares, and the name of each other."""


class Signature(NamedTuple):
    kind: str
    name: str
    types: tuple[str, ...]
    parameters: tuple[str, ...]
    """As they are shown."""

    def __str__(self) -> str:
        listed = f"({', '.join(self.parameters)})" if self.parameters else ""
        return write_name(self.name) + listed


class Vocabulary:
    """A half-typed block still offers the names that it last had."""

    def __init__(self, draft: Draft, used: Sequence[Alphabet] = ()) -> None:
        self._used = used
        self._blocks = [block for block in draft.sound if block]

    @cached_property
    def declared(self) -> list[str]:
        return [name.text for line in self._all(syntax.Props) for name in line.propositions]

    @cached_property
    def propositions(self) -> list[str]:
        if self.declared:
            return self.declared
        found = {line.name.text for line in self._all(syntax.EventLine)}.union(
            *[line.propositions for line in self._all(syntax.TraceLine)],
            *[alphabet.names for alphabet in self._used],
        )
        for block in self._blocks:
            if not isinstance(block.statement, syntax.TraceLine):
                node = formula_of(block.statement)
                found.update(node.formula.propositions() if node else ())
        return sorted(found)

    @cached_property
    def classes(self) -> list[str]:
        marks = (getattr(block.statement, "mark", None) for block in self._blocks)
        own = {mark.class_name.text for mark in marks if mark and mark.class_name}
        return sorted(own.union(*(alphabet.classes for alphabet in self._used)))

    @cached_property
    def attributes(self) -> dict[str, list[str]]:
        """Each with the values that the file's own traces give it."""
        found: dict[str, dict[str, None]] = {n: {} for log in self._used for n in log.attributes}
        for block in self._blocks:
            if "=" in block.text and isinstance(block.statement, syntax.TraceLine):
                for name, value in (
                    pair for run in block.statement.runs for pair in run.attributes
                ):
                    found.setdefault(name, {})[value] = None
        return {name: list(found[name]) for name in sorted(found)}

    @cached_property
    def patterns(self) -> list[syntax.PatternLine]:
        return list(self._all(syntax.PatternLine))

    @cached_property
    def types(self) -> Types:
        parents: dict[str, str] = {}
        for line in self._all(syntax.Types):
            parent = line.parent.text if line.parent else ROOT_TYPE
            for name in line.names:
                if not Types(parents).fits(parent, name.text):
                    parents[name.text] = parent
        return Types(parents)

    @cached_property
    def type_names(self) -> list[str]:
        used = {kind for each in self.signatures.values() for kind in each.types}
        return sorted(used | {*self.types.parents, *self.types.parents.values()})

    def terms(self, statement: syntax.Statement | None) -> dict[str, str]:
        """The objects and variables that a block may use, with their types."""
        return _typed(self._all(syntax.Objects)) | _own_terms(statement)

    @cached_property
    def signatures(self) -> dict[tuple[Role, str], Signature]:
        seen: dict[tuple[Role, str], set[_Row]] = defaultdict(set)
        for block in self._blocks:
            if isinstance(block.statement, syntax.PlanBlock | syntax.Schema):
                for role, name, types in _uses(block):
                    seen[role, name].add(types)
        found = {key: self._inferred(*key, rows) for key, rows in seen.items()}
        schemas: list[syntax.Schema] = [
            *self._all(syntax.TaskBlock),
            *self._all(syntax.ActionBlock),
        ]
        for schema in schemas:
            terms = _own_terms(schema)
            shown = tuple(f"{variable}: {write_name(kind)}" for variable, kind in terms.items())
            kind = "task" if isinstance(schema, syntax.TaskBlock) else "action"
            signature = Signature(kind, schema.name.text, tuple(terms.values()), shown)
            found[Role.CALL, schema.name.text] = signature
        return found

    def _inferred(self, role: Role, name: str, rows: set[_Row]) -> Signature:
        arity = max(map(len, rows))
        constants = self.terms(None)
        typed = (
            [constants.get(each.name) if isinstance(each, _Constant) else each for each in row]
            for row in rows
            if len(row) == arity
        )
        columns = zip(*typed, strict=True)
        types = tuple(self.types.join([*filter(None, seen)] or [ROOT_TYPE]) for seen in columns)
        kind = "action" if role is Role.CALL else "predicate"
        return Signature(kind, name, types, tuple(map(write_name, types)))

    def _all(self, kind: type[S]) -> Iterator[S]:
        return (block.statement for block in self._blocks if isinstance(block.statement, kind))


def _typed(lines: Iterable[syntax.Objects]) -> dict[str, str]:
    return {
        n.text: line.type.text if line.type else ROOT_TYPE for line in lines for n in line.names
    }


def _own_terms(statement: syntax.Statement | None) -> dict[str, str]:
    if isinstance(statement, syntax.Schema):
        return {p.variable.text: p.type.text if p.type else ROOT_TYPE for p in statement.parameters}
    return _typed(statement.objects if isinstance(statement, syntax.PlanBlock) else ())


@per_block
def _uses(block: Block) -> set[tuple[Role, str, _Row]]:
    statement = block.statement
    calls: set[syntax.Atom] = set()
    facts: set[syntax.Atom] = set()
    if isinstance(statement, syntax.PlanBlock):
        for step in statement.walk():
            if isinstance(step, syntax.Observation):
                facts.update(step.true, step.false)
            else:
                calls.add(step.atom)
    elif isinstance(statement, syntax.Schema):
        calls.update(call.atom for call in statement.calls)
        facts.update(c.atom for c in statement.conditions if c.atom.name != syntax.EQUALS)
    own = _own_terms(statement)
    return {
        (role, atom.name, tuple([own.get(term) or _Constant(term) for term in atom.arguments]))
        for role, atoms in ((Role.CALL, calls), (Role.PREDICATE, facts))
        for atom in atoms
    }
