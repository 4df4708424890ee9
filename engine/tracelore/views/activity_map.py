"""A log's activities as a column of nodes, with its best rules as arrows between them.

[ order ]---------.      Each arrow has a row of its own at both of its nodes, and a lane of its
[ pay   ]<--2 h---'      own between them, so that no label is crossed and a phone is wide enough.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tracelore.redaction import for_sharing
from tracelore.views import svg

_LINES = re.compile(r".{1,22}$|.{0,21}[\W_]|.{22}")
"""A long name is never cut. It takes more lines, broken between words if it can be."""
_LINE, _PORT, _GAP, _LANE, _MARGIN = 17, 15, 9, 9, 4


class Arrow(NamedTuple):
    source: str
    target: str
    label: str
    certain: bool
    meaning: str


def map_svg(names: Sequence[str], arrows: Sequence[Arrow]) -> str:
    # A secret that is broken over two lines could no longer be found.
    lines = {name: _LINES.findall(for_sharing(name)) or [name] for name in names}
    right = _MARGIN + 20 + max(svg.label_width(row) for rows in lines.values() for row in rows)
    lanes = _lanes(names, arrows)
    first_lane = right + 20 + max([0, *(svg.label_width(arrow.label) * 0.85 for arrow in arrows)])
    parts, top = [], float(_MARGIN)
    ports: dict[tuple[Arrow, str], float] = {}
    for name in names:
        meeting = sorted(
            (arrow for arrow in arrows if name in arrow[:2]),
            key=lambda arrow: _from_top(names, name, arrow, lanes[arrow]),
        )
        height = max(len(lines[name]) * _LINE + 11, len(meeting) * _PORT + 4)
        for at, arrow in enumerate(meeting):
            ports[arrow, name] = top + height / 2 + (at - (len(meeting) - 1) / 2) * _PORT
        parts.append(_node(name, lines[name], top, right - _MARGIN, height))
        top += height + _GAP
    for arrow, lane in lanes.items():
        ends = ports[arrow, arrow.source], ports[arrow, arrow.target]
        parts.append(
            svg.element("g", "".join(_arrow(arrow, right, first_lane + lane * _LANE, *ends)))
        )
    width = first_lane + max(lanes.values(), default=0) * _LANE + _MARGIN
    return svg.document(width, top, "Activities, and the best rules between them", parts, "group")


def _lanes(names: Sequence[str], arrows: Sequence[Arrow]) -> dict[Arrow, int]:
    """Short arrows go nearest to the nodes."""
    spans = {arrow: range(*sorted(map(names.index, arrow[:2]))) for arrow in arrows}
    deepest, lanes = [0] * len(names), {}
    for arrow, span in sorted(spans.items(), key=lambda item: len(item[1])):
        lanes[arrow] = max(deepest[gap] for gap in span) + 1
        deepest[span.start : span.stop] = [lanes[arrow]] * len(span)
    return lanes


def _from_top(names: Sequence[str], name: str, arrow: Arrow, lane: int) -> tuple[bool, int]:
    downwards = min(arrow[:2], key=names.index) == name
    return downwards, -lane if downwards else lane


def _node(name: str, lines: list[str], top: float, width: float, height: float) -> str:
    box = svg.element("rect", x=_MARGIN, y=top, width=width, height=height, rx=7)
    first = top + height / 2 - (len(lines) - 1) * _LINE / 2
    text = (svg.label(_MARGIN + 10, first + at * _LINE, row) for at, row in enumerate(lines))
    content = svg.element("title", svg.escaped(name)) + box + "".join(text)
    return svg.element(
        "g", content, class_="activity", role="button", tabindex=0, aria_pressed="false"
    )


def _arrow(arrow: Arrow, x: float, lane: float, start: float, end: float) -> Iterator[str]:
    turn = 6 if end > start else -6
    path = f"M{x:g} {start:g}H{lane - 6:g}q6 0 6 {turn}V{end - turn:g}q0 {turn} -6 {turn}H{x + 4:g}"
    yield svg.element("title", svg.escaped(arrow.meaning))
    yield svg.element(
        "g", svg.stroke(path, 0.6), stroke_dasharray="none" if arrow.certain else "4 3"
    )
    yield svg.arrowhead(x, end, 180)
    yield svg.element("g", svg.label(x + 12, end - 7.5, arrow.label), font_size=11)
