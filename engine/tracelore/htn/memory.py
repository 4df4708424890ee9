"""Finished work, kept for as long as what it depends on stays the same."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar, cast

from tracelore.htn.plans import Plan

T = TypeVar("T")

VERSIONS_KEPT = 4
"""A stage may run several times in one update, and an edit is often undone."""


class Memory:
    def __init__(self) -> None:
        self._done: dict[str, list[tuple[object, Any]]] = {}

    def recall(self, stage: str, inputs: object, compute: Callable[[], T]) -> T:
        """The stage's result for these inputs, which are compared by `==`."""
        versions = self._done.setdefault(stage, [])
        same = (i for i, (known, _) in enumerate(versions) if known == inputs)
        result = compute() if (index := next(same, None)) is None else versions.pop(index)[1]
        versions[:] = [(inputs, result), *versions[: VERSIONS_KEPT - 1]]
        return cast(T, result)

    def forget(self, stage: str) -> None:
        self._done.pop(stage, None)


class PlanMemory(Memory):
    """The work on one plan, which outlives edits to the others."""

    def __init__(self, plan: Plan) -> None:
        super().__init__()
        self.plan = plan
