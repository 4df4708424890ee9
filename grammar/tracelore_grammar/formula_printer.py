"""Prints a formula so that it parses back to the very same tree."""

from __future__ import annotations

from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import write_name, write_proposition


def print_formula(formula: Formula) -> str:
    """Brackets separate unlike binary operators, so that no reader has to know precedences."""
    return formula.fold(_print_node)


def _print_node(node: Formula, parts: list[str]) -> str:
    symbol = node.op.value
    if node.op is Op.PROP:
        return write_proposition(node.name, in_formula=True)
    if node.op in (Op.PROP_HOLE, Op.FORMULA_HOLE):
        return symbol + write_name(node.name)
    if not parts:
        return symbol
    wrapped = [
        f"({text})" if len(child.children) == 2 else text
        for child, text in zip(node.children, parts, strict=True)
    ]
    if len(parts) == 1:
        gap = "" if node.op is Op.NOT or wrapped[0].startswith("(") else " "
        return symbol + gap + wrapped[0]
    if node.op in (Op.AND, Op.OR) and node.children[0].op is node.op:
        wrapped[0] = parts[0]
    return f" {symbol} ".join(wrapped)
