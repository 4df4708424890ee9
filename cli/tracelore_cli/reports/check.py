"""The report of `tracelore check`."""

from __future__ import annotations

import textwrap
from collections.abc import Sequence

from rich.text import Text

from tracelore.logic.checking import CheckResult, SpecResult, telling_failures
from tracelore.logic.english import english
from tracelore.traces.log import Log
from tracelore.views.timeline import timeline
from tracelore_cli.reports.timeline import show_timeline
from tracelore_cli.terminal import bar, line, out, text
from tracelore_grammar.names import quote

NAMES_LISTED = 5
NEW_EVENTS_LISTED = 10


def show_check(result: CheckResult, examples: int = 1) -> None:
    """Specs that hold come first, a line each, so that the failures end up next to the prompt."""
    for checked in result.specs:
        if not checked.violated:
            show_spec(checked, result, examples)
    for checked in result.specs:
        if checked.violated:
            line()
            show_spec(checked, result, examples)
    _show_new_events(result)
    line()
    _show_summary(result)


def show_spec(checked: SpecResult, result: CheckResult, examples: int = 1) -> None:
    spec, log = checked.spec, result.log
    label = " ".join(filter(None, [spec.class_name and f"@{spec.class_name}", spec.name]))
    total = checked.satisfied + checked.violated
    line(
        Text("✗ ", "bad") if checked.violated else Text("✓ ", "good") if total else "· ",
        text(f"{label}: " if label else "", "heading"),
        text(spec.formula, "formula"),
        Text("" if checked.violated else f"  holds on {_count(total, 'trace')}", "quiet"),
    )
    if checked.violated:
        for words in textwrap.wrap(english(spec.formula, events=result.events), out.width - 2):
            line("  ", text(words))
        broken = f" broken by {checked.violated:,} of {_count(total, 'trace')}: "
        traces = _titles(log, checked.violations.traces[:NAMES_LISTED].tolist(), checked.violated)
        line("  ", bar(checked.satisfied / total), broken, text(traces))
    if negatives := len(checked.caught) + len(checked.missed):
        caught = f"  catches {len(checked.caught):,} of {_count(negatives, 'negative trace')}"
        line(Text(caught, "quiet"))
    for trace, step in telling_failures(checked.violations, log, examples):
        show_timeline(timeline(spec.formula, log, trace, step))
    if checked.violated and not checked.earliest:
        line(Text("  The automaton is too large to show that no earlier step was fatal.", "quiet"))


def _show_new_events(result: CheckResult) -> None:
    events = [event for event in result.new_events if len(event.traces)]
    if not events:
        return
    line()
    line(Text("✗ ", "bad"), Text(f"{_count(len(events), 'event')} never seen before", "heading"))
    for event in sorted(events, key=lambda event: -len(event.traces))[:NEW_EVENTS_LISTED]:
        first = f"first in {result.log.title(int(event.traces[0]))} at step {event.steps[0]}"
        where = f" in {_count(len(event.traces), 'trace')}, {first}"
        line("  ", text(quote(event.name), "formula"), text(where))
    if len(events) > NEW_EVENTS_LISTED:
        line(f"  and {len(events) - NEW_EVENTS_LISTED:,} more")
    line(Text("  Add them to the spec file's props, or give --allow-new.", "quiet"))


def _show_summary(result: CheckResult) -> None:
    log, specs = result.log, len(result.specs)
    negatives = len(result.caught) + len(result.missed)
    traces = _count(len(log) - negatives, "trace")
    if result.passed:
        line(Text(f"{_count(specs, 'spec')} checked on {traces}: no violations.", "good"))
    else:
        broken = sum(bool(checked.violated) for checked in result.specs)
        failing = f"{len(result.failing):,} of {traces} failing"
        line(Text(f"{broken:,} of {_count(specs, 'spec')} violated; {failing}.", "bad"))
    if negatives:
        missed = _titles(log, result.missed[:NAMES_LISTED].tolist(), len(result.missed))
        caught = f"{len(result.caught):,} of {_count(negatives, 'negative trace')} caught"
        line(text(f"{caught}; missed: {missed}" if missed else f"{caught}."))


def _titles(log: Log, traces: Sequence[int], total: int) -> str:
    return ", ".join([*map(log.title, traces), *["…"] * (total > len(traces))])


def _count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
