"""Formulas of one size that fit some traces, as clauses.

This follows Camacho and McIlraith, "Learning Interpretable Models Expressed in Linear Temporal
Logic" (ICAPS 2019). Each hole is a skeleton of numbered nodes, root first. `run(trace, step,
node, truth)` says that the node must have that truth value there, and only implications are
needed. Making a node false takes the row of its dual operator.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cache
from itertools import combinations, product

from pysat.card import CardEnc, EncType
from pysat.formula import IDPool

from tracelore.learning.operators import BINARY, UNARY
from tracelore.learning.sketch import Sketch
from tracelore.model.log import State
from tracelore.sat_calls import shielded
from tracelore_grammar.formula import FALSE, TRUE, Formula, Op, prop
from tracelore_grammar.operators import BEYOND, DUAL, OPERATORS, A, B, Part

Clause = list[int]
Node = tuple[int, int]
"""A hole, and a position in its skeleton."""


class Encoding:
    def __init__(
        self,
        sketch: Sketch,
        sizes: Sequence[int],
        propositions: Sequence[str],
        operators: frozenset[Op],
    ) -> None:
        self._sketch, self._sizes = sketch, sizes
        assert not sketch.written.bounds(), "no clause has a bound"
        self._pool = IDPool()
        self._names = [prop(name) for name in propositions]
        self._literals = [TRUE, FALSE, *self._names]
        self._literals += [~name for name in self._names if Op.NOT in operators]
        self._operators = [op for op in (*UNARY, *BINARY) if op in operators]
        self._nodes = [(hole, s) for hole, size in enumerate(sizes) for s in range(size)]

    def structure(self) -> Iterator[Clause]:
        """Each node has one type and the children that it needs; in a tree, also one parent."""
        parents: dict[Node, list[int]] = {node: [] for node in self._nodes if node[1]}
        for node in self._nodes:
            yield from self._exactly_one([self._is(node, kind) for kind in self._types_of(node)])
            for side in 0, 1:
                needing = [op for op in self._operators_of(node) if side == 0 or op in BINARY]
                needs = [self._is(node, op) for op in needing]
                links = {c: self._link(node, side, c) for c in self._children(node, side)}
                yield from ([-need, *links.values()] for need in needs)
                yield from ([-link, *needs] for link in links.values())
                yield from self._at_most(1, list(links.values()))
                for child, link in links.items():
                    parents[child].append(link)
        for links_in in parents.values():
            yield from [links_in] if self._sketch.shared else self._exactly_one(links_in)
        for first, second in combinations(self._sketch.named, 2):
            for name in self._names:
                yield [-self._is((first, 0), name), -self._is((second, 0), name)]

    def example(
        self, example: int, slices: Mapping[int, Sequence[State]], positive: bool
    ) -> Iterator[Clause]:
        """Unless `excused(example)`, the formula holds in all its slices, or fails in one."""
        roots = [self._run(trace, 0, self._sketch.normal, positive) for trace in slices]
        for part in [[root] for root in roots] if positive else [roots]:
            yield [self.excused(example), *part]
        for trace, states in slices.items():
            yield from self._trace(trace, states, positive)

    def _trace(self, trace: int, states: Sequence[State], positive: bool) -> Iterator[Clause]:
        sketch = self._sketch
        truths: dict[Formula, set[bool]] = {sketch.normal: {positive}}
        for part in reversed(list(sketch.normal.subformulas())):
            for child in part.children:
                truths.setdefault(child, set()).update(
                    t != (part.op is Op.NOT) for t in truths[part]
                )
            for truth in truths[part]:
                for step in range(len(states)):
                    yield from self._fixed_part(trace, states, step, part, truth)
        for node in self._nodes:
            for truth in truths[sketch.holes[node[0]]]:
                for step in range(len(states)):
                    yield from self._skeleton_node(trace, states, step, node, truth)

    def suffix_labels(self, trace: int, states: tuple[State, ...]) -> Iterator[Clause]:
        """For holes of size 0, which may be anything but must treat equal suffixes alike."""
        suffix = 0
        for step in reversed(range(len(states))):
            suffix = self._id("suffix", states[step], suffix)
            for hole in self._sketch.free:
                label = self._id("label", hole, suffix)
                yield [-self._run(trace, step, (hole, 0), True), label]
                yield [-self._run(trace, step, (hole, 0), False), -label]

    def demands(
        self, model: Sequence[int], hole: int, traces: Sequence[tuple[State, ...]]
    ) -> dict[tuple[State, ...], bool]:
        """The suffixes on which the model needs the hole to be true, or false."""
        return {
            states[step:]: truth
            for trace, states in enumerate(traces)
            for step in range(len(states))
            for truth in (True, False)
            if model[self._run(trace, step, (hole, 0), truth) - 1] > 0
        }

    def excused(self, trace: int) -> int:
        return self._id("excused", trace)

    def error_budget(self, copies: dict[int, int], budget: int) -> Iterator[Clause]:
        """`copies` tells how often each trace occurs."""
        yield from ([-self.excused(trace)] for trace, count in copies.items() if count > budget)
        errors = [self.excused(t) for t, n in copies.items() if n <= budget for _ in range(n)]
        yield from self._at_most(budget, errors)

    def decode(self, model: Sequence[int]) -> dict[int, Formula]:
        """The filling of each hole that has a skeleton."""
        true = {literal for literal in model if literal > 0}
        built: dict[Node, Formula] = {}
        for node in reversed(self._nodes):
            kind = next(kind for kind in self._types_of(node) if self._is(node, kind) in true)
            children = [
                built[child]
                for side in (0, 1)
                for child in self._children(node, side)
                if self._link(node, side, child) in true
            ]
            built[node] = Formula(kind, *children) if isinstance(kind, Op) else kind
        return {hole: built[hole, 0] for hole, size in enumerate(self._sizes) if size}

    def _fixed_part(
        self, trace: int, states: Sequence[State], step: int, part: Formula, truth: bool
    ) -> Iterator[Clause]:
        here = self._run(trace, step, part, truth)
        if part in self._sketch.holes:
            yield [-here, self._run(trace, step, (self._sketch.holes.index(part), 0), truth)]
        elif part.op is Op.NOT:
            yield [-here, self._run(trace, step, part.children[0], not truth)]
        elif not part.children:
            yield from [[-here]] if _holds(part, states[step]) != truth else []
        else:
            operands = part.children[0], part.children[-1]
            for row in self._rows(trace, len(states), step, part.op, truth, part, *operands):
                yield [-here, *row]

    def _skeleton_node(
        self, trace: int, states: Sequence[State], step: int, node: Node, truth: bool
    ) -> Iterator[Clause]:
        here = self._run(trace, step, node, truth)
        for literal in self._literals_of(node):
            if _holds(literal, states[step]) != truth:
                yield [-here, -self._is(node, literal)]
        # A variable for "this node's first child" saves repeating each row for each choice.
        for side in 0, 1:
            wanted = self._run(trace, step, (node, side), truth)
            for child in self._children(node, side):
                yield [
                    -wanted,
                    -self._link(node, side, child),
                    self._run(trace, step, child, truth),
                ]
        for op in self._operators_of(node):
            for row in self._rows(trace, len(states), step, op, truth, node, (node, 0), (node, 1)):
                yield [-here, -self._is(node, op), *row]

    def _rows(
        self, trace: int, length: int, step: int, op: Op, truth: bool, *parts: Hashable
    ) -> list[Clause]:
        """What an operator asks of itself and of its two operands."""
        op = op if truth else DUAL[op]
        row = OPERATORS[op]
        inside = 0 <= (beyond := step + row.direction) < length
        variables = {A: self._run(trace, step, parts[1], truth)}
        variables[B] = self._run(trace, step, parts[2], truth)
        if inside and row.direction:
            variables[BEYOND] = self._run(trace, beyond, parts[not row.recurs], truth)
        return [[variables[part] for part in clause] for clause in _clauses(op, inside)]

    def _children(self, node: Node, side: int) -> list[Node]:
        hole, position = node
        later = [(hole, child) for child in range(position + 1, self._sizes[hole])]
        if self._sketch.shared:
            return later
        # A tree can always be numbered so that a first child follows its parent.
        return later[1:] if side else later[:1]

    def _types_of(self, node: Node) -> list[Op | Formula]:
        return [*self._operators_of(node), *self._literals_of(node)]

    def _operators_of(self, node: Node) -> list[Op]:
        return [op for op in self._operators if self._children(node, int(op in BINARY))]

    def _literals_of(self, node: Node) -> list[Formula]:
        return self._names if node[0] in self._sketch.named else self._literals

    def _is(self, node: Node, kind: Op | Formula) -> int:
        return self._id("is", node, kind)

    def _link(self, node: Node, side: int, child: Node) -> int:
        return self._id("child", node, side, child)

    def _run(self, trace: int, step: int, part: Hashable, truth: bool) -> int:
        return self._id("run", trace, step, part, truth)

    def _id(self, *meaning: Hashable) -> int:
        return int(self._pool.id(meaning))

    def _exactly_one(self, literals: Clause) -> list[Clause]:
        return [literals, *self._at_most(1, literals)]

    def _at_most(self, bound: int, literals: Clause) -> list[Clause]:
        if len(literals) <= bound:
            return []
        method = EncType.seqcounter if bound == 1 else EncType.kmtotalizer
        encoded = shielded(CardEnc.atmost, literals, bound, vpool=self._pool, encoding=method)
        return list(encoded.clauses)


@cache
def _clauses(op: Op, inside: bool) -> list[list[Part]]:
    """The operator's row in conjunctive form, for a step that has one beyond it or has none."""
    row = OPERATORS[op]
    choices = row.expansion if inside else row.settles + row.continues * row.at_edge
    clauses = dict.fromkeys(map(frozenset, product(*choices)))
    return [sorted(clause) for clause in clauses if not any(other < clause for other in clauses)]


def _holds(literal: Formula, state: State) -> bool:
    if literal.op is Op.NOT:
        return literal.children[0].name not in state
    return literal.name in state if literal.op is Op.PROP else literal is TRUE
