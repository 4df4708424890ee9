"""Prints a formula so that it parses back to the very same tree."""

from __future__ import annotations

from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import write_name, write_proposition


def print_formula(formula: Formula) -> str:
    """Brackets separate unlike binary operators, so that no reader has to know precedences."""
    written: list[str] = []
    pending: list[Formula | str] = [formula]
    while pending:
        item = pending.pop()
        if isinstance(item, str):
            written.append(item)
        else:
            pending += reversed(_parts(item))
    return "".join(written)


def _parts(node: Formula) -> list[Formula | str]:
    symbol = f"{node.op.value}{node.bound or ''}"
    match node.children:
        case [operand]:
            touches = node.op is Op.NOT or len(operand.children) == 2
            return [symbol if touches else f"{symbol} ", *_bracketed(operand)]
        case [left, right]:
            chained = node.op in (Op.AND, Op.OR) and left.op is node.op
            return [*([left] if chained else _bracketed(left)), f" {symbol} ", *_bracketed(right)]
    if node.op is Op.PROP:
        return [write_proposition(node.name, in_formula=True)]
    if node.op in (Op.PROP_HOLE, Op.FORMULA_HOLE):
        return [symbol + write_name(node.name)]
    return [symbol]


def _bracketed(node: Formula) -> list[Formula | str]:
    return ["(", node, ")"] if len(node.children) == 2 else [node]
