"""A formula's minimal automaton as a picture.

States stand in a row. Loops go above it, an edge to the right-hand neighbour runs straight, and
every other edge has a lane below. Labels lie between the states, where no line crosses them.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from tracelore.logic.automata.dfa import Dfa, Verdict
from tracelore.logic.automata.edges import Edge, listable_edges
from tracelore.views import svg
from tracelore.wording import counted

MOST_STATES = 16
MOST_EDGES = 60
_MOST_ARROWS = 8
_LONGEST_GUARD = 70

RADIUS = 19
LANE = 26
ROW_Y = 78
MARGIN = 12
DEAD_END = "A step with no arrow makes failure certain."


@dataclass(frozen=True, slots=True)
class AutomatonView:
    """The automaton without its dead state. One too large to draw has no states or edges here."""

    size: int
    """The number of states, the dead one included."""
    states: dict[int, Verdict]
    """From left to right, the start first."""
    edges: tuple[Edge, ...]
    has_dead_end: bool

    @property
    def counted(self) -> str:
        """In words that agree with the picture."""
        if self.states and self.has_dead_end:
            return f"{counted(len(self.states), 'state')} and a dead end that is not drawn"
        return counted(self.size, "state")

    @property
    def tangled(self) -> bool:
        """Whether a table of its moves is easier to read than its picture."""
        wordy = any(len(str(edge.guard)) > _LONGEST_GUARD for edge in self.edges)
        return wordy or sum(edge.source != edge.target for edge in self.edges) > _MOST_ARROWS


def automaton_view(dfa: Dfa) -> AutomatonView:
    if edges := listable_edges(dfa, MOST_STATES):
        live = [state for state in range(len(dfa)) if state != dfa.dead or state == 0]
        live.sort(key=lambda state: dfa.verdict(state).certain)
        shown = tuple(edge for edge in edges if edge.target in live)
        if len(shown) <= MOST_EDGES:
            states = {state: dfa.verdict(state) for state in live}
            return AutomatonView(len(dfa), states, shown, len(live) < len(dfa))
    return AutomatonView(len(dfa), {}, (), dfa.dead is not None)


def automaton_svg(view: AutomatonView) -> str:
    title = f"An automaton with {view.counted}"
    if not view.states:
        note = f"{title}, too large to draw."
        width = svg.label_width(note) + 2 * MARGIN
        return svg.document(width, 32, title, [svg.label(MARGIN, 16, note)])
    layout = _Layout(view)
    parts = [svg.stroke(f"M{layout.x[0] - RADIUS - 24:g} {ROW_Y}h22")]
    parts.append(svg.arrowhead(layout.x[0] - RADIUS, ROW_Y, 0))
    for edge in view.edges:
        parts += layout.draw(edge)
    for state, verdict in view.states.items():
        parts += _state(layout.x[state], state, verdict)
    width, height = layout.width, layout.height
    if view.has_dead_end:
        parts.append(svg.label(MARGIN, height + 4, DEAD_END))
        width, height = max(width, svg.label_width(DEAD_END) + 2 * MARGIN), height + 22
    return svg.document(width, height, title, parts)


class _Layout:
    def __init__(self, view: AutomatonView) -> None:
        self._column = {state: column for column, state in enumerate(view.states)}
        loops = [2.0 * RADIUS] * len(view.states)
        gaps = [50.0] * len(view.states)
        for edge in view.edges:
            left, right = self._span(edge)
            room = svg.label_width(str(edge.guard))
            if left == right:
                loops[left] = max(loops[left], room)
            else:
                gaps[self._label_gap(edge)] = max(gaps[self._label_gap(edge)], room + 28)
        strides = [
            max(gap + 2 * RADIUS, (a + b) / 2 + 20)
            for gap, a, b in zip(gaps, loops, loops[1:], strict=False)
        ]
        first = MARGIN + max(RADIUS + 24, loops[0] / 2)
        self._centres = list(accumulate(strides, initial=first))
        self.x = dict(zip(view.states, self._centres, strict=True))
        self._lanes = self._assign_lanes(view.edges)
        self.width = self._centres[-1] + loops[-1] / 2 + MARGIN
        self.height = ROW_Y + RADIUS + LANE * max(self._lanes.values(), default=0) + 18.0

    def draw(self, edge: Edge) -> Iterator[str]:
        start, end, text = self.x[edge.source], self.x[edge.target], str(edge.guard)
        if start == end:
            top = ROW_Y - RADIUS + 2
            yield svg.stroke(f"M{start - 9:g} {top}c-14 -36 32 -36 19 -3")
            yield svg.arrowhead(start + 9, top, 108)
            yield svg.label(start, top - 40, text, "middle")
            return
        y = float(ROW_Y)
        if edge in self._lanes:
            y += RADIUS + LANE * self._lanes[edge]
            (x0, y0), (x1, y1) = self._port(edge, edge.source), self._port(edge, edge.target)
            turn = math.copysign(8, end - start)
            down = f"M{x0:g} {y0:g}V{y - 8:g}q0 8 {turn:g} 8"
            yield svg.stroke(f"{down}H{x1 - turn:g}q{turn:g} 0 {turn:g} -8V{y1 + 2:g}")
            yield svg.arrowhead(x1, y1, -90)
        else:
            yield svg.stroke(f"M{start + RADIUS:g} {y:g}H{end - RADIUS - 2:g}")
            yield svg.arrowhead(end - RADIUS, y, 0)
        gap = self._label_gap(edge)
        middle = (self._centres[gap] + self._centres[gap + 1]) / 2
        yield svg.label(middle, y - 10, text, "middle")

    def _span(self, edge: Edge) -> tuple[int, int]:
        a, b = self._column[edge.source], self._column[edge.target]
        return min(a, b), max(a, b)

    def _label_gap(self, edge: Edge) -> int:
        """The gap beside the source, on the side of the target."""
        source = self._column[edge.source]
        return source - (self._column[edge.target] < source)

    def _assign_lanes(self, all_edges: tuple[Edge, ...]) -> dict[Edge, int]:
        """Short edges go nearest to the row."""
        lanes: dict[Edge, int] = {}
        deepest = [0] * len(self._column)
        for edge in sorted(all_edges, key=lambda edge: len(range(*self._span(edge)))):
            if self._column[edge.target] - self._column[edge.source] not in (0, 1):
                left, right = self._span(edge)
                lanes[edge] = max(deepest[left:right]) + 1
                deepest[left:right] = [lanes[edge]] * (right - left)
        return lanes

    def _port(self, edge: Edge, state: int) -> tuple[float, float]:
        """Where an edge meets the underside of a state. Deeper lanes are nearer its middle."""

        def from_left(other: Edge) -> tuple[bool, int]:
            rightwards = self._span(other)[0] == self._column[state]
            return rightwards, -self._lanes[other] if rightwards else self._lanes[other]

        meeting = sorted((e for e in self._lanes if state in (e.source, e.target)), key=from_left)
        offset = (meeting.index(edge) - (len(meeting) - 1) / 2) * min(11, 36 / len(meeting))
        return self.x[state] + offset, ROW_Y + math.sqrt(RADIUS**2 - offset**2)


def _state(x: float, state: int, verdict: Verdict) -> Iterator[str]:
    colour = svg.GOOD if verdict.holds else svg.INK
    ring: dict[str, str | float] = {"cx": x, "cy": ROW_Y, "stroke": colour, "stroke_width": 1.5}
    hint = svg.element("title", verdict.value)
    yield svg.element("circle", hint, r=RADIUS, fill=colour, fill_opacity=0.1, **ring)
    if verdict.holds:
        yield svg.element("circle", "", r=RADIUS - 4, fill="none", **ring)
    yield svg.label(x, ROW_Y, str(state), "middle")
