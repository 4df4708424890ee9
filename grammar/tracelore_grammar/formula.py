"""LTLf formulas and patterns. Equal formulas are one object, so comparing and hashing are free."""

from __future__ import annotations

import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import Enum
from functools import reduce
from typing import Any, TypeVar
from weakref import WeakValueDictionary

T = TypeVar("T")


class Op(Enum):
    TRUE = "true"
    FALSE = "false"
    LAST = "last"
    PROP = "proposition"
    PROP_HOLE = "?"
    FORMULA_HOLE = "??"
    NOT = "!"
    NEXT = "X"
    WEAK_NEXT = "N"
    EVENTUALLY = "F"
    ALWAYS = "G"
    UNTIL = "U"
    RELEASE = "R"
    WEAK_UNTIL = "W"
    AND = "&"
    OR = "|"
    IMPLIES = "->"
    IFF = "<->"

    # Enum's own hash runs in Python, and operators key every table of formulas.
    __hash__ = object.__hash__


class Formula:
    """An immutable node: `Formula(Op.UNTIL, a, b)`. Propositions and holes have a `name`."""

    __slots__ = ("__weakref__", "children", "name", "op", "size")
    __match_args__ = ("op", "children")

    op: Op
    children: tuple[Formula, ...]
    name: str
    size: int
    """The number of operators and literals in the tree of its negation normal form."""

    def __new__(cls, op: Op, *children: Formula, name: str = "") -> Formula:
        key = (op, children, name)
        with _interning:
            node = _nodes.get(key)
            if node is None:
                node = _nodes[key] = super().__new__(cls)
                node.op, node.children, node.name = key
                own, *factors = _SIZE_TERMS.get(op, (1, 1, 1))
                node.size = own + sum(f * c.size for f, c in zip(factors, children, strict=False))
        return node

    def __reduce__(self) -> tuple[Any, ...]:
        # A flat table, since pickle would recurse once for each level of nesting.
        index = {node: position for position, node in enumerate(self.subformulas())}
        return _from_rows, ([(n.op, [index[c] for c in n.children], n.name) for n in index],)

    def __str__(self) -> str:
        from tracelore_grammar.formula_printer import print_formula

        return print_formula(self)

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
        seen: set[Formula] = set()
        stack = [(self, False)]
        while stack:
            node, expanded = stack.pop()
            if expanded:
                yield node
            elif node not in seen:
                seen.add(node)
                stack.append((node, True))
                stack.extend((child, False) for child in reversed(node.children))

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

    def with_children(self, children: Iterable[Formula]) -> Formula:
        return Formula(self.op, *children, name=self.name)

    def substitute(self, replacements: Mapping[Formula, Formula]) -> Formula:
        return self.fold(lambda node, kids: replacements.get(node) or node.with_children(kids))

    def propositions(self) -> list[str]:
        return [node.name for node in self.subformulas() if node.op is Op.PROP]

    def holes(self) -> list[Formula]:
        return [node for node in self.subformulas() if node.op in (Op.PROP_HOLE, Op.FORMULA_HOLE)]


# What an operator adds in normal form, and how many copies of each child it makes there.
_SIZE_TERMS = {Op.NOT: (0, 1), Op.LAST: (2,), Op.WEAK_UNTIL: (2, 1, 2), Op.IFF: (3, 2, 2)}

_nodes: WeakValueDictionary[tuple[Op, tuple[Formula, ...], str], Formula] = WeakValueDictionary()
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


def _from_rows(rows: list[tuple[Op, list[int], str]]) -> Formula:
    nodes: list[Formula] = []
    for op, children, name in rows:
        nodes.append(Formula(op, *(nodes[child] for child in children), name=name))
    return nodes[-1]
