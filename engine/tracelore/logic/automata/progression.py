"""Determinises a formula on demand, one step of a trace at a time.

A formula unfolds into what it asks of this step and what it leaves for the next:
`a U b` is `b | (a & X(a U b))`. An unfolding is one decision diagram, which tests this step's
propositions, then whether the trace ends here, then the obligations on the next step. So the nodes
just below the propositions are the successors, and no letter is ever enumerated.

A past operator needs what held a step before. That may itself rest on the future, as in `Y F a`,
so a successor remembers it as a diagram over obligations too. A chain of selector variables packs
these memories and the formula's own obligations into one diagram.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

from tracelore.logic.automata.bdd import NO, YES, Bdd
from tracelore.logic.limits import Budget
from tracelore.logic.unrolling import unrolled
from tracelore_grammar.formula import FALSE, Formula, Op
from tracelore_grammar.operators import (
    ATOMS,
    FUTURE_TWIN,
    OPERATORS,
    PRESENT,
    RECURRING,
    TEMPORAL,
    Algebra,
)
from tracelore_grammar.source import InputError


class _Step(NamedTuple):
    """What is known of one step, given the memories with which it is entered."""

    unfolding: dict[Formula, int]
    unfolded: dict[int, int]
    """Diagrams over the obligations on this step, with each obligation unfolded."""


class Progression:
    """With `one_event`, only the first true proposition of a step counts."""

    def __init__(
        self, formula: Formula, propositions: Sequence[str], one_event: bool, budget: Budget
    ) -> None:
        self.bdd = bdd = Bdd(budget)
        self.end = len(propositions)
        """The variable that says the trace ends. Those before it are the propositions."""
        self._variable = {name: number for number, name in enumerate(propositions)}
        self._one_event, self._budget = one_event, budget
        self._diagrams = Algebra(YES, NO, bdd.both, bdd.either, bdd.negate)
        self._obligation: dict[Formula, int] = {FALSE: NO}
        self._meaning: dict[int, Formula] = {}
        self._latest: dict[Op, Formula] = {}
        nodes = list(formula.subformulas())
        self._has_chains = formula.has_bounds
        if self._has_chains:
            nodes = list(unrolled(formula, budget).subformulas())
        self._past = [node for node in nodes if node.op in FUTURE_TWIN]
        self._selectors = range(self.end + 1, self.end + 1 + len(self._past))
        self._unused = deque(range(self._selectors.stop, self._selectors.stop + len(nodes)))
        self._remembering: dict[Formula, None] = {}
        """The subformulas whose unfolding depends on the memories."""
        self._first = first = _Step({}, {NO: NO, YES: YES})
        for node in nodes:
            self._obligation[node] = self._oblige(node)
            first.unfolding[node] = self._unfold(node, first, {})
            if self._past and (node.op in FUTURE_TWIN or self._remembering.keys() & node.children):
                self._remembering[node] = None
        self._steps: dict[tuple[int, ...], _Step] = {}
        self.start = self._packed(first.unfolding[nodes[-1]], first)

    def accepts(self, successor: int) -> bool:
        """Whether the trace may end with the step that led to this node."""
        return self.bdd.nodes[successor][2] == YES

    def advance(self, successor: int) -> int:
        """The unfolding for the step after the one that led to this node."""
        diagram = self.bdd.nodes[successor][1]
        if not self._past:
            return self._unfold_obligations(diagram, self._first)
        memories = []
        for selector in self._selectors:
            diagram, memory = self.bdd.branches(diagram, selector)
            memories.append(memory)
        step = self._step_after(tuple(memories))
        return self._packed(self._unfold_obligations(diagram, step), step)

    def _step_after(self, memories: tuple[int, ...]) -> _Step:
        if memories not in self._steps:
            self._budget.check(operations=len(self._steps) * len(self._first.unfolding) // 4)
            step = self._steps[memories] = _Step(dict(self._first.unfolding), {NO: NO, YES: YES})
            before = dict(zip(self._past, memories, strict=True))
            # A memory speaks only of subformulas within its operator, which come before it.
            for node in self._remembering:
                step.unfolding[node] = self._unfold(node, step, before)
        return self._steps[memories]

    def _packed(self, unfolding: int, step: _Step) -> int:
        """The formula's unfolding, with what the past operators will want to know of this step."""
        if unfolding <= YES or not self._past:
            return unfolding
        bdd, packed = self.bdd, unfolding
        for selector, node in zip(self._selectors[::-1], self._past[::-1], strict=True):
            packed = bdd.choose(bdd.node(selector, NO, YES), step.unfolding[_carried(node)], packed)
        return bdd.choose(bdd.node(self.end, NO, YES), unfolding, packed)

    def _unfold_obligations(self, diagram: int, step: _Step) -> int:
        result = step.unfolded.get(diagram)
        if result is None:
            variable, low, high = self.bdd.nodes[diagram]
            result = step.unfolded[diagram] = self.bdd.choose(
                step.unfolding[self._meaning[variable]],
                self._unfold_obligations(high, step),
                self._unfold_obligations(low, step),
            )
        return result

    def _unfold(self, node: Formula, step: _Step, before: dict[Formula, int]) -> int:
        if node.op is Op.PROP:
            return self._proposition(self._variable[node.name])
        if node.op in ATOMS:
            raise InputError.because(f"{node} is a hole; only learn and mine can fill holes")
        row = OPERATORS[node.op]
        beyond = YES if row.at_edge else NO
        if row.direction > PRESENT:
            beyond = self.bdd.node(self.end, self._obligation[_carried(node)], beyond)
        elif node in before:
            beyond = self._unfold_obligations(before[node], step)
        parts = [step.unfolding[child] for child in node.children]
        return self._diagrams.expand(row.expansion, parts, beyond)

    def _proposition(self, variable: int) -> int:
        diagram = self.bdd.node(variable, NO, YES)
        if self._one_event:
            for earlier in reversed(range(variable)):
                diagram = self.bdd.node(earlier, diagram, NO)
        return diagram

    def _oblige(self, node: Formula) -> int:
        """The diagram that says that the node holds at the next step."""
        if node.op not in TEMPORAL and node.op not in ATOMS:
            parts = [self._obligation[child] for child in node.children]
            return self._diagrams.expand(OPERATORS[node.op].expansion, parts)
        # An outer step of an unrolled bound is tested first, to share the diagram of the rest.
        is_link = self._has_chains and node.children and node.op not in RECURRING
        variable = self._unused.pop() if is_link else self._unused.popleft()
        self._meaning[variable] = node
        return self._with_implications(node, self.bdd.node(variable, NO, YES))

    def _with_implications(self, node: Formula, obligation: int) -> int:
        """Let a stronger obligation absorb a weaker one.

        Without this, nested untils and responses within k steps have a state for every subset of
        their obligations.
        """
        bdd = self.bdd
        if node.op in RECURRING and node.children[-1].op in RECURRING:
            # An operator that its goal alone settles is weaker than that goal.
            is_weaker = any(len(parts) == 1 for parts in OPERATORS[node.op].settles)
            join = bdd.either if is_weaker else bdd.both
            return join(obligation, self._obligation[node.children[-1]])
        if node.children and node.op not in RECURRING:
            earlier, self._latest[node.op] = self._latest.get(node.op), node
            if earlier is not None:
                old, new = (self._obligation[n.children[0]] for n in (earlier, node))
                if bdd.choose(old, new, YES) == YES:
                    return bdd.either(obligation, self._obligation[earlier])
                if bdd.choose(new, old, YES) == YES:
                    return bdd.both(obligation, self._obligation[earlier])
        return obligation


def _carried(node: Formula) -> Formula:
    """The formula that a temporal operator asks about at the step beyond."""
    return node if node.op in RECURRING else node.children[0] if node.children else FALSE
