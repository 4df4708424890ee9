"""The value of every subformula at one step of a trace that may go on."""

from __future__ import annotations

from collections.abc import Container
from typing import NamedTuple

from tracelore.logic.normal_form import nnf
from tracelore.logic.stepping.residuals import Residual, Wait, joined, junction, replaced
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import TRUE, Formula, Op
from tracelore_grammar.operators import FUTURE, OPERATORS, PAST, PRESENT, Direction

Memory = list[tuple[int, Residual]]
"""For a past operator, the earlier steps that may still settle it: when, and on what terms."""


class Node(NamedTuple):
    """A subformula in negation normal form. Its operands are numbers of earlier nodes."""

    name: str | None
    direction: Direction
    recurs: bool
    for_some: bool
    """It asks for one step or operand, and not for all. A literal: it is not negated."""
    kept: int
    goal: int
    bound: Bound
    looks_ahead: bool


def nodes_of(formula: Formula) -> list[Node]:
    """Operands come first, and the whole formula last."""
    nodes: list[Node] = []

    def add(part: Formula, children: list[int]) -> int:
        if part.op is Op.NOT:
            nodes.append(nodes[children[0]]._replace(for_some=False))
        elif not children:
            # A constant is a literal of a name that no state has.
            name = part.name if part.op is Op.PROP else "\0"
            nodes.append(Node(name, PRESENT, False, part is not TRUE, -1, -1, Bound(), False))
        else:
            row = OPERATORS[part.op]
            for_some = part.op is Op.OR if row.direction is PRESENT else not row.at_edge
            ahead = row.direction is FUTURE or any(nodes[child].looks_ahead for child in children)
            kept, goal = ([-1, *children])[-2:]
            bound = part.bound or Bound()
            nodes.append(Node(None, row.direction, row.recurs, for_some, kept, goal, bound, ahead))
        return len(nodes) - 1

    nnf(formula).fold(add)
    return nodes


def ignores_others(nodes: list[Node]) -> bool:
    """Whether a step with none of its names makes it true, and moves nothing but the clock."""
    values: list[bool | None] = []  # None where it depends on other steps
    for node in nodes:
        if node.name is not None:
            values.append(not node.for_some)
        elif node.direction is PRESENT:
            parts = {values[node.kept], values[node.goal]}
            undecided = None if None in parts else not node.for_some
            values.append(node.for_some if node.for_some in parts else undecided)
        else:
            is_kept = node.kept < 0 or values[node.kept] is node.for_some
            goes_on = node.recurs and is_kept and values[node.goal] is (not node.for_some)
            if not goes_on or not (node.bound.clock or node.bound == Bound()):
                return False
            values.append(None)
    return values[-1] is True


class Step:
    """Works out `values`, and brings the past operators' memories up to date."""

    __slots__ = ("_nodes", "_now", "quiet", "values")

    def __init__(
        self,
        nodes: list[Node],
        memories: dict[int, Memory],
        letter: Container[str],
        now: tuple[int, int],
    ) -> None:
        """`now` is the step's number and its time."""
        self._nodes, self._now = nodes, now
        self.values: list[Residual] = []
        self.quiet = True
        """Whether every wait of an operator that recurs goes on as it is, unless it runs out."""
        values = self.values
        for index, (name, direction, recurs, for_some, kept, goal, bound, _) in enumerate(nodes):
            if name is not None:
                values.append((name in letter) is for_some)
            elif direction is PRESENT:
                values.append(joined(for_some, values[kept], values[goal]))
            elif direction is PAST:
                values.append(self._recall(nodes[index], memories.setdefault(index, [])))
            else:
                here = now[bound.clock]
                closes = None if bound.high is None else here + bound.high
                wait = Wait(index, here + bound.low if bound.low else None, closes)
                values.append(self.advance(wait) if recurs else wait)
                if recurs and (
                    values[goal] is not (not for_some) or not self._keeps(kept, for_some)
                ):
                    self.quiet = False

    def advance(self, wait: Wait) -> Residual:
        """What is left of a wait once this step has been seen."""
        index, opens, closes = wait
        _, _, recurs, for_some, kept, goal, bound, _ = self._nodes[index]
        here = self._now[bound.clock]
        is_open = opens is None or here >= opens
        if (closes is not None and here > closes) or not (recurs or is_open):
            return not for_some
        if not recurs:
            return self.values[goal]
        rest: Residual = Wait(index, None, closes) if is_open and opens is not None else wait
        if here == closes and not bound.clock:
            rest = not for_some
        if kept >= 0:
            rest = joined(not for_some, self.values[kept], rest)
        return joined(for_some, self.values[goal], rest) if is_open else rest

    def _keeps(self, kept: int, for_some: bool) -> bool:
        return kept < 0 or self.values[kept] is for_some

    def _recall(self, node: Node, memory: Memory) -> Residual:
        _, _, recurs, for_some, kept, goal, bound, looks_ahead = node
        here = self._now[bound.clock]
        if looks_ahead:
            memory[:] = [(then, replaced(terms, self.advance)) for then, terms in memory]
        if not recurs:
            before, memory[:] = memory[:], [(here, self.values[goal])]
            return before[0][1] if before and bound.admits(here - before[0][0]) else not for_some
        if not self._keeps(kept, for_some):
            memory[:] = [(then, joined(not for_some, self.values[kept], t)) for then, t in memory]
            memory[:] = [entry for entry in memory if entry[1] is not (not for_some)]
        if (entry := (here, self.values[goal]))[1] is not (not for_some) and [entry] != memory[-1:]:
            memory.append(entry)
        # The first entries are too old, the next lie in the window, and the rest are too recent.
        old = ripe = 0
        while ripe < len(memory) and (age := here - memory[ripe][0]) >= bound.low:
            if bound.high is not None and age > bound.high:
                old = ripe + 1
            elif memory[ripe][1] is for_some:
                old = ripe  # It settles the operator for longer than any before it could.
            ripe += 1
        value = junction(for_some, [terms for _, terms in memory[old:ripe]])
        if bound.high is None and ripe:
            memory[:ripe] = [(memory[0][0], value)]
        else:
            del memory[:old]
        return value
