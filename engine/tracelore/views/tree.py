"""Decomposition trees as data and as SVG."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from tracelore.htn.trees import Node, walk
from tracelore.views import svg

ROW = 22
INDENT = 20
MARGIN = 8


def tree_data(trees: Iterable[Node]) -> list[dict[str, Any]]:
    """A row for each node, parents first. It is flat, since trees can be thousands deep."""
    return [
        {
            "depth": depth,
            "kind": "task" if node.is_task else "action",
            "call": node.text,
            "method": node.method,
            "inferred": node.inferred,
            "first_step": node.start + 1,
            "steps": node.end - node.start,
            "line": node.place.line,
        }
        for depth, node in walk(trees)
    ]


def tree_svg(trees: Iterable[Node]) -> str:
    """An outline with a row for each node. An inferred task has a hollow mark."""
    rows = list(walk(trees))
    shapes, width = [], 0.0
    parents: list[int] = []
    for row, (depth, node) in enumerate(rows):
        x, y = MARGIN + 5 + depth * INDENT, MARGIN + row * ROW + ROW // 2
        if depth:
            shapes.append(svg.stroke(f"M{x - INDENT} {parents[depth - 1] + 5}V{y}H{x - 5}", 0.4))
        parents[depth:] = [y]
        note, note_x = _note(node), x + 22 + svg.label_width(node.text)
        call = svg.label(x + 10, y, node.text)
        shapes += (
            _mark(node, x, y),
            svg.element("g", call, font_weight=700 if node.is_task else 400),
        )
        shapes.append(svg.label(note_x, y, note, fill=svg.GREY))
        width = max(width, note_x + svg.label_width(note))
    height = 2 * MARGIN + ROW * len(rows)
    return svg.document(round(width) + MARGIN, height, "Decomposition tree", shapes)


def _note(node: Node) -> str:
    if not node.is_task:
        return f"step {node.start + 1}"
    return (node.method or "no method") + ", inferred" * node.inferred


def _mark(node: Node, x: int, y: int) -> str:
    if not node.is_task:
        return svg.element("rect", x=x - 3, y=y - 3, width=6, height=6, fill=svg.INK)
    fill = "none" if node.inferred else svg.INK
    return svg.element("circle", cx=x, cy=y, r=4, fill=fill, stroke=svg.INK)
