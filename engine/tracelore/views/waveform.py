"""The signals that a formula names, over the cycles around its failure, drawn as waveforms."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from itertools import groupby
from typing import NamedTuple

from tracelore.model.conditions import signals_in
from tracelore.model.log import Log
from tracelore.views import svg
from tracelore.views.outline import Line, Span, Tone
from tracelore_grammar.formula import Formula

BEFORE, AFTER = 4, 3
MOST_CYCLES = 16
"""They fit a terminal's line."""
MOST_SIGNALS = 12
LARGEST_DECIMAL = 9_999
"""Larger values are data words, which engineers read in hexadecimal."""
UNKNOWN = "x"

ROW, HEIGHT, SLANT, MARGIN = 26, 14, 3, 10


class Wave(NamedTuple):
    name: str
    is_bit: bool
    values: list[str]


class Waveform(NamedTuple):
    cycles: list[int]
    """From 1. Where the marks lie far apart, those between them are left out."""
    waves: list[Wave]
    marks: Mapping[int, str]
    failing: int | None


def waveform(
    formula: Formula, log: Log, trace: int, marks: Mapping[int, str], failing: int | None
) -> Waveform:
    length, noted = int(log.lengths[trace]), sorted(marks) or [1]
    cycles = list(range(noted[0] - BEFORE, noted[-1] + AFTER + 1))
    if len(cycles) > MOST_CYCLES:
        cycles = sorted({cycle + near for cycle in noted for near in range(-2, 3)})
    cycles = (
        [c for c in cycles if 1 <= c <= length] if marks else [*range(1, MOST_CYCLES + 1)][:length]
    )
    rows = [int(log.offsets[trace]) + cycle - 1 for cycle in cycles]
    named = signals_in(formula)
    order = [name for name in dict.fromkeys([*log.attributes, *log.propositions]) if name in named]
    return Waveform(cycles, [_wave(log, n, rows) for n in order[:MOST_SIGNALS]], marks, failing)


def _wave(log: Log, name: str, rows: list[int]) -> Wave:
    if name not in log.attributes:
        index = log.propositions.index(name)
        return Wave(name, True, [str(int(index in log.letters[log.steps[row]])) for row in rows])
    cells = (log.attributes[name][row] or UNKNOWN for row in rows)
    shown = (f"0x{int(c):x}" if c.isdecimal() and int(c) > LARGEST_DECIMAL else c for c in cells)
    return Wave(name, name in log.propositions, list(shown))


def waveform_lines(view: Waveform) -> Iterator[Line]:
    width = 1 + max(len(text) for text in _texts(view))
    margin = 2 + max(len(name) for name in ["cycle", *(wave.name for wave in view.waves)])
    numbers = (
        Span(f"{f'…{c}' if _follows_gap(view, c) else c:<{width}}", _tone(view, c))
        for c in view.cycles
    )
    yield Line((Span(f"{'cycle':>{margin}}  ", "quiet"), *numbers))
    for wave in view.waves:
        cells = []
        for value, start, end in _runs(view, wave):
            size = width * (end - start)
            level = {"1": "▔", "0": "▁"}.get(value, UNKNOWN)
            cells.append(level * size if wave.is_bit else f"│{value}".ljust(size))
        yield Line((Span(f"{wave.name:>{margin}}  ", "formula"), "".join(cells)))
    for place, cycle in enumerate(view.cycles):
        if cycle in view.marks:
            yield Line(
                f"{'':{margin + 2 + width * place}}↑ {view.marks[cycle]}", _tone(view, cycle)
            )


def waveform_svg(view: Waveform, title: str) -> str:
    width = max(svg.label_width(text) for text in _texts(view)) + 4 * SLANT
    left = 2 * MARGIN + max(
        svg.label_width(name) for name in ["cycle", *(w.name for w in view.waves)]
    )
    marked = [cycle for cycle in view.cycles if cycle in view.marks]
    bottom, right = ROW * (1 + len(view.waves)), left + width * len(view.cycles)
    parts = [svg.label(left - MARGIN, ROW / 2, "cycle", "end", svg.GREY)]
    for place, cycle in enumerate(view.cycles):
        x = left + width * place
        parts.append(
            svg.stroke(f"M{x:g} {ROW}V{bottom}", 0.7 if _follows_gap(view, cycle) else 0.12)
        )
        parts.append(svg.label(x + width / 2, ROW / 2, str(cycle), "middle", svg.GREY))
        if cycle in view.marks:
            colour = svg.BAD if cycle == view.failing else svg.NOTICE
            y = bottom + ROW * (marked.index(cycle) + 0.5)
            parts.append(
                svg.element("rect", x=x, y=0, width=width, height=bottom, fill=colour, opacity=0.14)
            )
            parts.append(svg.label(x + SLANT, y, f"↑ {view.marks[cycle]}", fill=colour))
            right = max(right, x + SLANT + svg.label_width(f"↑ {view.marks[cycle]}"))
    for row, wave in enumerate(view.waves, 1):
        middle = ROW * (row + 0.5)
        parts.append(svg.label(left - MARGIN, middle, wave.name, "end"))
        parts += _drawn(view, wave, left, width, middle)
    return svg.document(right + MARGIN, bottom + ROW * len(marked), title, parts)


def _drawn(view: Waveform, wave: Wave, left: float, width: float, middle: float) -> Iterator[str]:
    top, bottom, was = middle - HEIGHT / 2, middle + HEIGHT / 2, None
    for value, start, end in _runs(view, wave):
        a, b = left + width * start, left + width * end
        if wave.is_bit and value != UNKNOWN:
            level = top if value == "1" else bottom
            yield svg.stroke(f"M{a:g} {level if was is None else was:g}V{level:g}H{b:g}")
            was = level
            continue
        upper, lower = (
            f"L{x + s:g} {y:g}H{z - s:g}L{z:g} {middle:g}"
            for x, z, y, s in ((a, b, top, SLANT), (b, a, bottom, -SLANT))
        )
        yield svg.stroke(f"M{a:g} {middle:g}{upper}{lower}")
        yield svg.label(
            (a + b) / 2, middle, value, "middle", svg.BAD if value == UNKNOWN else svg.INK
        )
        was = None


def _runs(view: Waveform, wave: Wave) -> Iterator[tuple[str, int, int]]:
    """Each value, with the places from which and before which it holds. A gap ends a run."""
    for (value, _), run in groupby(
        range(len(view.cycles)), lambda p: (wave.values[p], view.cycles[p] - p)
    ):
        places = list(run)
        yield value, places[0], places[-1] + 1


def _texts(view: Waveform) -> list[str]:
    values = (f"│{value}" for wave in view.waves for value in wave.values)
    return [*(f"{'…' * _follows_gap(view, c)}{c}" for c in view.cycles), *values]


def _follows_gap(view: Waveform, cycle: int) -> bool:
    return cycle != view.cycles[0] and cycle - 1 not in view.cycles


def _tone(view: Waveform, cycle: int) -> Tone:
    return "bad" if cycle == view.failing else "unsure" if cycle in view.marks else "quiet"
