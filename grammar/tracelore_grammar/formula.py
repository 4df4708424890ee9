"""LTLf formulas and patterns. Equal formulas are one object, so comparing and hashing are free."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import reduce
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from tracelore_grammar.bounds import Bound
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.operators import Op as Op

T = TypeVar("T")

# Reports walk and print the same small formulas many times over, so each remembers the result.
# Doing so for every part of a large formula would take quadratic memory.
_MOST_PARTS_REMEMBERED = 64
_LONGEST_TEXT_REMEMBERED = 400


class Formula:
    """An immutable node: `Formula(Op.UNTIL, a, b)`. Propositions and holes have a `name`."""

    __slots__ = (
        *("__weakref__", "_parts", "_text"),
        *("bound", "children", "has_bounds", "name", "op", "size"),
    )
    __match_args__ = ("op", "children")

    op: Op
    children: tuple[Formula, ...]
    name: str
    bound: Bound | None
    has_bounds: bool
    size: int
    """The number of operators, bounds and literals in the tree of its negation normal form."""
    _parts: tuple[Formula, ...] | None
    _text: str | None

    def __new__(
        cls, op: Op, *children: Formula, name: str = "", bound: Bound | None = None
    ) -> Formula:
        key = (op, children, name, bound)
        with _interning:
            node = _nodes.get(key)
            if node is None:
                row = OPERATORS.get(op)
                if bound and not (row and row.takes_bound):
                    raise ValueError(f"{op.value} takes no bound")
                node = _nodes[key] = super().__new__(cls)
                node.op, node.children, node.name, node.bound = key
                node._parts, node._text = None if children else (), None
                node.has_bounds = bound is not None or any(c.has_bounds for c in children)
                own, *factors = row.size if row else (1,)
                own += bound is not None
                node.size = own + sum(f * c.size for f, c in zip(factors, children, strict=False))
        return node

    def __reduce__(self) -> tuple[Any, ...]:
        # A flat table, since pickle would recurse once for each level of nesting.
        index = {node: position for position, node in enumerate(self.subformulas())}
        rows = [(n.op, [index[c] for c in n.children], n.name, n.bound) for n in index]
        return _from_rows, (rows,)

    def __str__(self) -> str:
        if self._text is not None:
            return self._text
        from tracelore_grammar.formula_printer import print_formula

        text = print_formula(self)
        if len(text) <= _LONGEST_TEXT_REMEMBERED:
            self._text = text
        return text

    def __repr__(self) -> str:
        return f"<Formula {self}>"

    def __invert__(self) -> Formula:
        return Formula(Op.NOT, self)

    def __and__(self, other: Formula) -> Formula:
        return Formula(Op.AND, self, other)

    def __or__(self, other: Formula) -> Formula:
        return Formula(Op.OR, self, other)

    def subformulas(self) -> Iterator[Formula]:
        """Each distinct subformula, left to right, children before parents, at any depth."""
        if self._parts is not None:
            return iter((*self._parts, self))
        done: dict[Formula, None] = {}
        stack = [(self, iter(self.children))]
        while stack:
            for child in stack[-1][1]:
                if child not in done:
                    stack.append((child, iter(child.children)))
                    break
            else:
                done[stack.pop()[0]] = None
        if len(done) <= _MOST_PARTS_REMEMBERED:
            # Without itself, so that it is freed as soon as it is let go.
            self._parts = tuple(done)[:-1]
        return iter(done)

    def fold(self, combine: Callable[[Formula, list[T]], T]) -> T:
        """Compute bottom-up: `combine` gets each distinct node with its children's values."""
        nodes = list(self.subformulas())
        last_parent = {child: node for node in nodes for child in node.children}
        values: dict[Formula, T] = {}
        for node in nodes:
            values[node] = combine(node, [values[child] for child in node.children])
            # A value may be as large as a whole log, so it goes as soon as it is used up.
            for child in node.children:
                if last_parent[child] is node:
                    values.pop(child, None)
        return values[self]

    def shape(self) -> tuple[object, ...]:
        """Equal for formulas that differ only in their names, one for one."""
        place = {node: number for number, node in enumerate(self.subformulas())}
        return tuple((n.op, n.bound, *map(place.__getitem__, n.children)) for n in place)

    def with_children(self, children: Iterable[Formula]) -> Formula:
        return Formula(self.op, *children, name=self.name, bound=self.bound)

    def substitute(self, replacements: Mapping[Formula, Formula]) -> Formula:
        return self.fold(lambda node, kids: replacements.get(node) or node.with_children(kids))

    def propositions(self) -> list[str]:
        return [node.name for node in self.subformulas() if node.op is Op.PROP]

    def holes(self) -> list[Formula]:
        return [node for node in self.subformulas() if node.op in (Op.PROP_HOLE, Op.FORMULA_HOLE)]

    def bounds(self) -> list[Bound]:
        return [n.bound for n in self.subformulas() if n.bound] if self.has_bounds else []

    def uses_clock(self) -> bool:
        """Whether its truth depends on the times of a trace."""
        return any(bound.clock for bound in self.bounds())

    def bound_holes(self) -> list[str]:
        """The names of the `?t` in its bounds, which `holes` leaves out."""
        return list(dict.fromkeys(name for bound in self.bounds() for name in bound.holes))

    def first_hole(self) -> str | None:
        """A hole of any kind, as it is written. A formula with none has a truth value."""
        written = [*map(str, self.holes()), *(f"?{name}" for name in self.bound_holes())]
        return next(iter(written), None)

    def with_bounds(self, change: Callable[[Bound], Bound | None]) -> Formula:
        """Each bound changed, or taken away where `change` gives None."""
        return self.fold(
            lambda n, kids: Formula(n.op, *kids, name=n.name, bound=n.bound and change(n.bound))
        )


_nodes: WeakValueDictionary[tuple[object, ...], Formula] = WeakValueDictionary()
_interning = threading.RLock()

TRUE = Formula(Op.TRUE)
FALSE = Formula(Op.FALSE)
LAST = Formula(Op.LAST)


def prop(name: str) -> Formula:
    return Formula(Op.PROP, name=name)


def conjunction(parts: Iterable[Formula]) -> Formula:
    return reduce(Formula.__and__, list(parts) or [TRUE])


def disjunction(parts: Iterable[Formula]) -> Formula:
    return reduce(Formula.__or__, list(parts) or [FALSE])


def operands(formula: Formula, op: Op) -> list[Formula]:
    """The parts of a nest of one operator: `a & (b & c)` has the `&` operands a, b and c."""
    parts, stack = [], [formula]
    while stack:
        node = stack.pop()
        if node.op is op:
            stack.extend(reversed(node.children))
        else:
            parts.append(node)
    return parts


def _from_rows(rows: list[tuple[Op, list[int], str, Bound | None]]) -> Formula:
    nodes: list[Formula] = []
    for op, children, name, bound in rows:
        nodes.append(Formula(op, *(nodes[child] for child in children), name=name, bound=bound))
    return nodes[-1]
