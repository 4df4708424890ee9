"""Decomposition trees, as results show them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from tracelore.htn.model import Atom
from tracelore.htn.plans import call_text
from tracelore_grammar.source import NOWHERE, Place


@dataclass(frozen=True, eq=False)
class Node:
    """A step or a task. It spans the steps `start:end`."""

    call: Atom
    start: int
    end: int
    is_task: bool = False
    method: str | None = None
    children: list[Node] = field(default_factory=list)
    place: Place = NOWHERE
    """Its own line; for an inferred task, that of the step at which it starts."""
    inferred: bool = False

    @property
    def text(self) -> str:
        return call_text(self.call)


def walk(trees: Iterable[Node]) -> Iterator[tuple[int, Node]]:
    """Every node with its depth, in the order of the text."""
    stack = [(0, node) for node in reversed(list(trees))]
    while stack:
        depth, node = stack.pop()
        yield depth, node
        stack += [(depth + 1, child) for child in reversed(node.children)]
