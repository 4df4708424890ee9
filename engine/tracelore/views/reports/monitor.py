"""What a monitor counted, once its input has ended."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.monitor import Monitor
from tracelore.views.outline import Inline, Line, Outline, Span, Table
from tracelore.wording import counted

# Of more specs than fit a screen, those that hold everywhere are only counted.
_SPECS_LISTED = 20


def summary(monitor: Monitor) -> Iterator[Outline]:
    broken = set(map(id, monitor.broken()))
    rows: list[list[Inline]] = []
    for spec, tally in zip(monitor.specs, monitor.tallies(), strict=True):
        if len(monitor.specs) <= _SPECS_LISTED or not all(verdict.holds for verdict in tally):
            is_tolerated = tally[Verdict.VIOLATED] and id(spec) not in broken
            remark = Span("  within its tolerance" if is_tolerated else "", "quiet")
            rows.append([*(tally[v] for v in Verdict), (Span(spec.title, "formula"), remark)])
    yield Table([*(v.value for v in Verdict), "spec"], rows, len(rows), wide=4, unwrapped=True)
    if rest := len(monitor.specs) - len(rows):
        yield Line(f"{counted(rest, 'other spec' if rows else 'spec')} held throughout.", "quiet")
