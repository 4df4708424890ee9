"""One trace against one formula: the steps that matter, and which subformulas hold at them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.blame import Blame, blame
from tracelore.logic.checking import check
from tracelore.logic.failures import Failure
from tracelore.logic.truth import Truth, truth_on
from tracelore.logic.vocabulary import is_threshold
from tracelore.model.log import Label, Log, State
from tracelore.views import svg
from tracelore.views.traces import state_text
from tracelore.wording import first_few
from tracelore_grammar.durations import say_duration
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.source import Place

if TYPE_CHECKING:
    from tracelore.views.waveform import Waveform

MOST_COLUMNS = 4
SHOWN_WHOLE = 10
CONTEXT = 2

ROW = 22
COLUMN = 20
MARGIN = 10
MOST_BYSTANDERS = 6
"""How many of a state's propositions are shown that the formula does not name."""


@dataclass(frozen=True, slots=True)
class Moment:
    """Steps `first` to `last`, counted from 1, that are all alike."""

    first: int
    last: int
    count: int
    """How many they are. Those of a slice are not adjacent in the whole trace."""
    state: State
    """Without what would only be clutter."""
    values: tuple[bool, ...]
    """For each of the timeline's columns, whether it holds here."""
    skipped: int
    """How many steps just before this one are left out."""
    note: str
    failing: bool
    time: str
    """Since the trace began, if it has times."""

    @property
    def steps(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}-{self.last}"

    @property
    def text(self) -> str:
        repeats = f" ×{self.count}" if self.count > 1 else ""
        return state_text(self.state) + repeats


@dataclass(frozen=True, slots=True)
class Timeline:
    title: str
    place: Place
    """Where the failing step is written, or else the trace."""
    step: int | None
    """The step at which the formula fails, or None if it holds."""
    blame: Blame | None
    columns: tuple[Formula, ...]
    moments: tuple[Moment, ...]
    waveform: Waveform | None = None
    """For clocked signals, in place of the moments."""

    @property
    def summary(self) -> str:
        return "holds" if self.blame is None else f"fails at step {self.step}: {self.blame.reason}"


def timeline_of_failure(formula: Formula, failure: Failure) -> Timeline:
    """A slice shows its own steps, under their numbers in the whole trace."""
    numbers, step = failure.numbers, int(failure.own_steps[0])
    view = timeline(formula, failure.among.log, failure.index, step, numbers)
    if numbers is None:
        return view
    moments = (
        replace(m, first=int(numbers[m.first - 1]), last=int(numbers[m.last - 1]))
        for m in view.moments
    )
    return replace(view, step=failure.step, moments=tuple(moments))


def timeline(
    formula: Formula,
    log: Log,
    trace: int,
    step: int | None = None,
    numbers: NDArray[np.int64] | None = None,
) -> Timeline:
    """Giving the `step` at which the trace fails, if it is known, saves finding it again."""
    truth = truth_on(formula, log, trace, numbers)
    found = None if truth.at(formula, 1) else blame(truth, step)
    notes: dict[int, str] = {}
    if found is None:
        step = None
    else:
        if step is None:
            [result] = check(log.select([trace]).with_label(Label.POSITIVE), [formula]).specs
            step = int(result.violations.steps[0])
        if found.step > 1 or not found.lasts:
            notes[found.step] = "from here on" if found.lasts else "to blame"
        if found.near_miss:
            notes[found.near_miss.step] = "out of bounds"
        if found.trigger:
            notes[found.trigger.step] = "triggered"
        notes[step] = "fails here" if found.step <= step else "triggered"
    columns = _columns(formula, found)
    place = log.place(trace, (step or 1) - 1)
    if log.is_sampled and numbers is None:
        from tracelore.views.waveform import waveform

        drawn = waveform(formula, log, trace, notes, max(found.step, step or 1) if found else None)
        return Timeline(log.title(trace), place, step, found, columns, (), drawn)
    moments = tuple(_moments(log, trace, truth, columns, notes, step))
    return Timeline(log.title(trace), place, step, found, columns, moments)


def _columns(formula: Formula, found: Blame | None) -> tuple[Formula, ...]:
    if found is None:
        return tuple(formula.subformulas())[-MOST_COLUMNS:]
    trigger = [found.trigger.formula] if found.trigger else []
    awaited = [found.awaited] if found.awaited else []
    # `F a` and `G a` show no more than `a` does.
    plain = found.formula.op in (Op.EVENTUALLY, Op.ALWAYS)
    parts = [*trigger, *awaited, *found.formula.children, *[found.formula] * (not plain)]
    return tuple(dict.fromkeys(parts))[:MOST_COLUMNS]


def _moments(
    log: Log,
    trace: int,
    truth: Truth,
    columns: tuple[Formula, ...],
    notes: dict[int, str],
    failing: int | None,
) -> Iterator[Moment]:
    """Runs of like steps: all of a short trace, else its ends and those around the noted steps."""
    word = log.word(trace)
    opens_run = np.zeros(len(word) + 1, np.bool_)
    for row in (word, *map(truth.steps, columns)):
        opens_run[1:-1] |= row[1:] != row[:-1]
    opens_run[[0, -1, *notes, *(step - 1 for step in notes)]] = True
    bounds = np.flatnonzero(opens_run)
    runs = len(bounds) - 1
    shown = {0, runs - 1, *range(SHOWN_WHOLE if runs <= SHOWN_WHOLE or not notes else 0)}
    for centre in np.searchsorted(bounds, [step - 1 for step in notes]).tolist():
        shown.update(range(centre - CONTEXT, centre + CONTEXT + 1))
    # A gap takes a line, so it never stands for a single run.
    shown |= {run + 1 for run in shown if run + 2 in shown}
    previous, named = 0, frozenset(truth.formula.propositions())
    for run in sorted(run for run in shown if 0 <= run < runs):
        first, last = int(bounds[run]) + 1, int(bounds[run + 1])
        values = tuple(truth.at(column, first) for column in columns)
        state, skipped = _telling(log.states[word[first - 1]], named), first - previous - 1
        elapsed = int(log.elapsed[log.offsets[trace] + first - 1]) if log.timed[trace] else None
        time = "" if elapsed is None else f"+{say_duration(elapsed)}"
        note = notes.get(first, "")
        yield Moment(
            first, last, last - first + 1, state, values, skipped, note, first == failing, time
        )
        previous = last


def _telling(state: State, named: State) -> State:
    """The thresholds of other rules say nothing about this one."""
    others = sorted(name for name in state - named if not is_threshold(name))
    return state & named | frozenset(first_few(others, MOST_BYSTANDERS))


def timeline_svg(view: Timeline) -> str:
    """Time runs downwards, so that long event names fit a narrow panel."""
    if view.waveform:
        from tracelore.views.waveform import waveform_svg

        return waveform_svg(view.waveform, f"{view.title} {view.summary}")
    left = MARGIN + max(svg.label_width(moment.steps) for moment in view.moments) + 20
    centres = [left + COLUMN * column for column in range(len(view.columns))]
    text_at = centres[-1] + COLUMN
    note_at = text_at + max(svg.label_width(m.text) for m in view.moments) + 16
    time_at = note_at + max(svg.label_width(m.note and f"← {m.note}  ") for m in view.moments)
    height = ROW * (1 + len(centres) + sum(1 + bool(moment.skipped) for moment in view.moments))
    width = MARGIN + max(
        time_at + max(svg.label_width(m.time) for m in view.moments),
        text_at + max(svg.label_width(str(column)) for column in view.columns),
    )
    y, parts = ROW * -0.2, []
    for x, column in zip(centres, view.columns, strict=True):
        y += ROW
        parts.append(svg.stroke(f"M{x + 8:g} {y:g}H{x:g}V{height - ROW:g}", opacity=0.35))
        parts.append(svg.label(x + 12, y, str(column)))
    for moment in view.moments:
        if moment.skipped:
            y += ROW
            parts.append(svg.label(text_at, y, f"⋮ {moment.skipped:,} steps"))
        y += ROW
        if moment.note:
            parts += _note(moment, y, note_at, width)
        parts.append(svg.label(left - 20, y, moment.steps, "end"))
        parts += (_dot(x, y, value) for x, value in zip(centres, moment.values, strict=True))
        parts.append(svg.label(text_at, y, moment.text))
        parts += [svg.label(time_at, y, moment.time, fill=svg.GREY)] * bool(moment.time)
    return svg.document(width, height, f"{view.title} {view.summary}", parts)


def _note(moment: Moment, y: float, x: float, width: float) -> list[str]:
    colour = svg.BAD if moment.failing else svg.NOTICE
    band = svg.element(
        "rect", x=2, y=y - ROW / 2, width=width - 4, height=ROW, rx=4, fill=colour, opacity=0.12
    )
    return [band, svg.label(x, y, f"← {moment.note}", fill=colour)]


def _dot(x: float, y: float, value: bool) -> str:
    return svg.element(
        "circle", cx=x, cy=y, r=5.5 if value else 2, fill=svg.GOOD if value else svg.INK
    )
