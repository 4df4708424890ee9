"""Syntax trees.

A node's `span` counts characters from the start of its block, so a block that moves keeps its
tree; `Block.place` turns a span into lines and columns. Spans take no part in comparisons: two
nodes are equal when they say the same, however they are laid out.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from tracelore_grammar.formula import Formula
from tracelore_grammar.names import atom_text

EQUALS = "="
"""The predicate of `?a = ?b`, and of `?a != ?b` as a negative literal."""


class Span(NamedTuple):
    start: int
    end: int

    def shifted(self, offset: int) -> Span:
        return Span(self.start + offset, self.end + offset)

    def touches(self, offset: int) -> bool:
        return self.start <= offset <= self.end


class Atom(NamedTuple):
    """In tasks, actions and methods, an argument that starts with `?` is a variable."""

    name: str
    arguments: tuple[str, ...] = ()

    @property
    def proposition(self) -> str:
        return atom_text(self.name, self.arguments)


@dataclass(frozen=True, slots=True)
class Node:
    span: Span = field(compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Name(Node):
    text: str


@dataclass(frozen=True, slots=True)
class Setting(Node):
    name: str
    value: str


@dataclass(frozen=True, slots=True)
class Mark(Node):
    """A label: the sign `+`, `-` or `?`, a class, or both. With no sign, `sign` is empty."""

    sign: str
    class_name: Name | None


@dataclass(frozen=True, slots=True)
class FormulaNode(Node):
    formula: Formula
    children: tuple[FormulaNode, ...] = field(default=(), compare=False, repr=False)
    depth: int = field(default=1, compare=False, repr=False)

    def walk(self) -> Iterator[FormulaNode]:
        """Every node as it was written, parents first, left to right."""
        stack = [self]
        while stack:
            node = stack.pop()
            yield node
            stack.extend(reversed(node.children))


# Traces and questions


class Run(NamedTuple):
    """A state of a trace, and how often it repeats."""

    state: frozenset[str]
    times: int
    attributes: tuple[tuple[str, str], ...] = ()
    """Names and values. A name that repeats has a list of values."""


@dataclass(frozen=True, slots=True)
class Props:
    propositions: tuple[Name, ...]


@dataclass(frozen=True, slots=True)
class TraceLine:
    mark: Mark
    name: Name | None
    runs: tuple[Run, ...]
    propositions: frozenset[str] = field(compare=False, repr=False)
    runs_start: int = field(compare=False, repr=False)
    """Where the runs begin; `states.run_spans` finds each one."""
    gaps: tuple[int, ...] | None = None
    """For each run the nanoseconds that pass before it, if the trace has any duration."""


@dataclass(frozen=True, slots=True)
class Use:
    path: Name
    settings: tuple[Setting, ...]
    mark: Mark | None


@dataclass(frozen=True, slots=True)
class ReadLine:
    """Options for reading any log that the file's rules are applied to."""

    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class EventLine:
    """The lines of a raw log that an event stands for."""

    name: Name
    templates: tuple[Name, ...]


@dataclass(frozen=True, slots=True)
class SpecLine:
    class_name: Name | None
    name: Name | None
    formula: FormulaNode
    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class Learn:
    name: Name | None
    pattern: FormulaNode | None
    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class Mine:
    name: Name | None
    pattern: FormulaNode | Name | None
    """A name refers to the catalogue, or to a `pattern` statement."""
    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class Classify:
    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class PatternLine:
    name: Name
    formula: FormulaNode
    settings: tuple[Setting, ...]


# Plans and their domain


@dataclass(frozen=True, slots=True)
class Htn:
    """Options for learning the domain."""

    settings: tuple[Setting, ...]


@dataclass(frozen=True, slots=True)
class Types:
    names: tuple[Name, ...]
    parent: Name | None


@dataclass(frozen=True, slots=True)
class Objects:
    names: tuple[Name, ...]
    type: Name | None


@dataclass(frozen=True, slots=True)
class Parameter:
    variable: Name
    """Its text starts with `?`."""
    type: Name | None


@dataclass(frozen=True, slots=True)
class Literal(Node):
    atom: Atom
    positive: bool = True


@dataclass(frozen=True, slots=True)
class TaskBlock:
    name: Name
    parameters: tuple[Parameter, ...]
    requires: tuple[Literal, ...]
    achieves: tuple[Literal, ...]

    @property
    def conditions(self) -> tuple[Literal, ...]:
        return self.requires + self.achieves

    @property
    def calls(self) -> tuple[Literal, ...]:
        return ()


@dataclass(frozen=True, slots=True)
class ActionBlock:
    name: Name
    parameters: tuple[Parameter, ...]
    requires: tuple[Literal, ...]
    effects: tuple[Literal, ...]

    @property
    def conditions(self) -> tuple[Literal, ...]:
        return self.requires + self.effects

    @property
    def calls(self) -> tuple[Literal, ...]:
        return ()


@dataclass(frozen=True, slots=True)
class MethodBlock:
    name: Name
    parameters: tuple[Parameter, ...]
    task: Literal
    requires: tuple[Literal, ...]
    subtasks: tuple[Literal, ...]

    @property
    def conditions(self) -> tuple[Literal, ...]:
        return self.requires

    @property
    def calls(self) -> tuple[Literal, ...]:
        return (self.task, *self.subtasks)


@dataclass(frozen=True, slots=True)
class Observation(Node):
    true: frozenset[Atom]
    false: frozenset[Atom]
    complete: bool


@dataclass(frozen=True, slots=True)
class ActionStep(Node):
    atom: Atom


@dataclass(frozen=True, slots=True, eq=False)
class TaskStep(Node):
    """Its span covers the atom alone. `pass` leaves no step."""

    atom: Atom
    during: bool
    steps: tuple[PlanStep, ...]

    def _outline(self) -> tuple[object, ...]:
        """Flat, since comparing thousands of levels by recursion would overflow the stack."""
        steps: list[PlanStep] = [self]
        for step in steps:
            steps += step.steps if isinstance(step, TaskStep) else ()
        return tuple(
            (s.atom, s.during, len(s.steps)) if isinstance(s, TaskStep) else s for s in steps
        )

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TaskStep) and self._outline() == other._outline()

    def __hash__(self) -> int:
        return hash(self._outline())


PlanStep = Observation | ActionStep | TaskStep


@dataclass(frozen=True, slots=True)
class PlanBlock:
    mark: Mark | None
    name: Name | None
    objects: tuple[Objects, ...]
    steps: tuple[PlanStep, ...]

    def walk(self) -> Iterator[PlanStep]:
        """Every step at every depth, in the order of the text."""
        stack = list(reversed(self.steps))
        while stack:
            step = stack.pop()
            yield step
            if isinstance(step, TaskStep):
                stack.extend(reversed(step.steps))


Question = SpecLine | Learn | Mine | Classify
Schema = TaskBlock | ActionBlock | MethodBlock
Domain = Types | Objects | Schema | PlanBlock
Statement = Props | TraceLine | Use | ReadLine | EventLine | Question | PatternLine | Htn | Domain
