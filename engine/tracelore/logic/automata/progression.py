"""Determinises a formula on demand, one step of a trace at a time.

A formula unfolds into what it asks of this step and what it leaves for the next:
`a U b` is `b | (a & X(a U b))`. An unfolding is one decision diagram, which tests this step's
propositions, then whether the trace ends here, then the obligations on the next step. So the nodes
just below the propositions are the successors, and no letter is ever enumerated.
"""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.logic.automata.bdd import NO, YES, Bdd
from tracelore.logic.limits import Budget
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.source import InputError

_RECURRING = {Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.RELEASE, Op.WEAK_UNTIL}
_TRUE_AT_END = {Op.WEAK_NEXT, Op.ALWAYS, Op.RELEASE, Op.WEAK_UNTIL}
_CONNECTIVES = {Op.TRUE, Op.FALSE, Op.NOT, Op.AND, Op.OR, Op.IMPLIES, Op.IFF}


class Progression:
    """With `one_event`, only the first true proposition of a step counts."""

    def __init__(
        self, formula: Formula, propositions: Sequence[str], one_event: bool, budget: Budget
    ) -> None:
        self.bdd = Bdd(budget)
        self.end = len(propositions)
        """The variable that says the trace ends. Those before it are the propositions."""
        self._variable = {name: number for number, name in enumerate(propositions)}
        self._one_event = one_event
        self._unfolding: dict[Formula, int] = {}
        self._obligation: dict[Formula, int] = {}
        self._meaning: dict[int, Formula] = {}
        self._latest: dict[Op, Formula] = {}
        self._unfolded = {NO: NO, YES: YES}
        for node in formula.subformulas():
            self._obligation[node] = self._oblige(node)
            self._unfolding[node] = self._unfold(node)
        self.start = self._unfolding[formula]

    def accepts(self, successor: int) -> bool:
        """Whether the trace may end with the step that led to this node."""
        return self.bdd.nodes[successor][2] == YES

    def advance(self, successor: int) -> int:
        """The unfolding for the step after the one that led to this node."""
        return self._unfold_obligations(self.bdd.nodes[successor][1])

    def _unfold_obligations(self, diagram: int) -> int:
        result = self._unfolded.get(diagram)
        if result is None:
            variable, low, high = self.bdd.nodes[diagram]
            result = self._unfolded[diagram] = self.bdd.choose(
                self._unfolding[self._meaning[variable]],
                self._unfold_obligations(high),
                self._unfold_obligations(low),
            )
        return result

    def _unfold(self, node: Formula) -> int:
        bdd, op = self.bdd, node.op
        parts = [self._unfolding[child] for child in node.children]
        if op in _CONNECTIVES:
            return self._connect(op, parts)
        if op is Op.PROP:
            return self._proposition(self._variable[node.name])
        if op is Op.LAST:
            return bdd.node(self.end, NO, YES)
        if not parts:
            raise InputError.because(f"{node} is a hole; only learn and mine can fill holes")
        postponed = node if op in _RECURRING else node.children[0]
        later = bdd.node(self.end, self._obligation[postponed], YES if op in _TRUE_AT_END else NO)
        match op:
            case Op.EVENTUALLY:
                return bdd.either(parts[0], later)
            case Op.ALWAYS:
                return bdd.both(parts[0], later)
            case Op.UNTIL | Op.WEAK_UNTIL:
                return bdd.either(parts[1], bdd.both(parts[0], later))
            case Op.RELEASE:
                return bdd.both(parts[1], bdd.either(parts[0], later))
        return later

    def _proposition(self, variable: int) -> int:
        diagram = self.bdd.node(variable, NO, YES)
        if self._one_event:
            for earlier in reversed(range(variable)):
                diagram = self.bdd.node(earlier, diagram, NO)
        return diagram

    def _oblige(self, node: Formula) -> int:
        """The diagram that says that the node holds at the next step."""
        if node.op in _CONNECTIVES:
            return self._connect(node.op, [self._obligation[child] for child in node.children])
        variable = self.end + 1 + len(self._meaning)
        self._meaning[variable] = node
        return self._with_implications(node, self.bdd.node(variable, NO, YES))

    def _with_implications(self, node: Formula, obligation: int) -> int:
        """Let a stronger obligation absorb a weaker one.

        Without this, nested untils and responses within k steps have a state for every subset of
        their obligations.
        """
        bdd = self.bdd
        if node.op in _RECURRING and node.children[-1].op in _RECURRING:
            join = bdd.both if node.op in (Op.ALWAYS, Op.RELEASE) else bdd.either
            return join(obligation, self._obligation[node.children[-1]])
        if node.op in (Op.NEXT, Op.WEAK_NEXT):
            earlier, self._latest[node.op] = self._latest.get(node.op), node
            if earlier is not None:
                old, new = (self._obligation[n.children[0]] for n in (earlier, node))
                if bdd.choose(old, new, YES) == YES:
                    return bdd.either(obligation, self._obligation[earlier])
                if bdd.choose(new, old, YES) == YES:
                    return bdd.both(obligation, self._obligation[earlier])
        return obligation

    def _connect(self, op: Op, parts: list[int]) -> int:
        match op:
            case Op.AND:
                return self.bdd.both(*parts)
            case Op.OR:
                return self.bdd.either(*parts)
            case Op.NOT:
                return self.bdd.negate(*parts)
            case Op.IMPLIES:
                return self.bdd.choose(parts[0], parts[1], YES)
            case Op.IFF:
                return self.bdd.choose(parts[0], parts[1], self.bdd.negate(parts[1]))
        return YES if op is Op.TRUE else NO
