"""The report of `tracelore check`."""

from __future__ import annotations

import textwrap

from rich.text import Text

from tracelore.logic.checking import CheckResult, SpecResult, telling_failures
from tracelore.logic.english import english
from tracelore.views.timeline import timeline
from tracelore.views.wording import check as words
from tracelore.wording import counted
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
    label = words.label(spec)
    total = checked.satisfied + checked.violated
    line(
        Text("✗ ", "bad") if checked.violated else Text("✓ ", "good") if total else "· ",
        text(f"{label}: " if label else "", "heading"),
        text(spec.formula, "formula"),
        Text("" if checked.violated else f"  holds on {counted(total, 'trace')}", "quiet"),
    )
    if checked.violated:
        for row in textwrap.wrap(english(spec.formula, events=result.events), out.width - 2):
            line("  ", text(row))
        breakers = words.breakers(checked, log, NAMES_LISTED)
        line("  ", bar(checked.satisfied / total), " ", text(breakers))
    if catches := words.catches(checked):
        line(Text(f"  {catches}", "quiet"))
    for trace, step in telling_failures(checked.violations, log, examples):
        show_timeline(timeline(spec.formula, log, trace, step))
    if checked.violated and not checked.earliest:
        line(Text(f"  {words.NOT_EARLIEST}", "quiet"))


def _show_new_events(result: CheckResult) -> None:
    events = words.new_events(result)
    if not events:
        return
    line()
    line(Text("✗ ", "bad"), Text(f"{counted(len(events), 'event')} never seen before", "heading"))
    for event in events[:NEW_EVENTS_LISTED]:
        first = f"first in {words.first_seen(event, result.log)}"
        where = f" in {counted(len(event.traces), 'trace')}, {first}"
        line("  ", text(quote(event.name), "formula"), text(where))
    if len(events) > NEW_EVENTS_LISTED:
        line(f"  and {len(events) - NEW_EVENTS_LISTED:,} more")
    line(Text(f"  {words.NEW_EVENT_REMEDY}", "quiet"))


def _show_summary(result: CheckResult) -> None:
    line(Text(words.verdict(result), "good" if result.passed else "bad"))
    if negatives := words.negatives(result, NAMES_LISTED):
        line(text(negatives))
