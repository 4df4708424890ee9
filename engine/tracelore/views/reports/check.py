"""The report of a check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.checking import CheckResult, SpecResult, telling_failures
from tracelore.logic.english import english
from tracelore.logic.vocabulary import NewEvent
from tracelore.model.log import Log
from tracelore.views.outline import (
    Badge,
    Banner,
    Bar,
    Claim,
    Entries,
    Entry,
    Inline,
    Line,
    Outline,
    Section,
    Span,
    Table,
)
from tracelore.views.reports.pictures import MOST_ILLUSTRATED, automaton_of, timeline_of
from tracelore.wording import counted, first_few
from tracelore_grammar.names import quote

_NAMES_LISTED = 5
_NEW_EVENTS_LISTED = 10
# On a page, the worst specs get several timelines.
_TIMELINES, _SPECS_WITH_SEVERAL = 3, 10


def outline(result: CheckResult, full: bool = False, examples: int = 1) -> Outline:
    """The verdict and the failures come where the reader is: atop a page, or by the prompt."""
    parts = [specs(result.specs, result, full, examples), _new_events(result), _verdict(result)]
    return parts[::-1] if full else parts


def specs(
    listed: Sequence[SpecResult], result: CheckResult, full: bool, examples: int = 1
) -> Entries:
    ranked = sorted(listed, key=lambda checked: -checked.violated if full else checked.violated > 0)
    entries = (
        _row(checked, result, rank) if full else _lines(checked, result, examples)
        for rank, checked in enumerate(ranked)
    )
    return Entries(("Verdict", "Spec"), entries, len(listed), "Specs")


def _lines(checked: SpecResult, result: CheckResult, examples: int) -> Entry:
    total = checked.satisfied + checked.violated
    if not checked.violated:
        holds = Span(f"  holds on {counted(total, 'trace')}", "quiet")
        claim = Claim((checked.spec.formula, holds), label=_label(checked))
        return Entry(Span("✓ ", "good") if total else "· ", [claim, _catches(checked)])
    breakers = Line((Bar(checked.satisfied / total), " ", _breakers(checked, result.log)))
    content: list[Outline] = [_claim(checked, result), breakers, _catches(checked)]
    return Entry(Span("✗ ", "bad"), content, below=_timelines(checked, result.log, examples))


def _row(checked: SpecResult, result: CheckResult, rank: int) -> Entry:
    total, broken = checked.satisfied + checked.violated, bool(checked.violated)
    verdict = Badge("holds", "good") if total else Badge("no traces", "quiet")
    figures: dict[str, Inline] = {
        "Satisfied": Bar(checked.satisfied / total, "bad" if broken else "good") if total else "-",
        "Violations": checked.violated,
    }
    evidence: list[Outline] = [Line(_breakers(checked, result.log) * broken, "quiet")]
    if rank < MOST_ILLUSTRATED:
        evidence += _timelines(checked, result.log, _TIMELINES if rank < _SPECS_WITH_SEVERAL else 1)
        evidence.append(automaton_of(checked.spec.formula, one_event=result.events))
    title = "Counterexamples and automaton" if broken else "Automaton"
    return Entry(
        Badge("violated", "bad") if broken else verdict,
        [_claim(checked, result), _catches(checked)],
        figures,
        Section(title, evidence, "unfolded" if broken and not rank else "folded"),
    )


def _claim(checked: SpecResult, result: CheckResult) -> Claim:
    formula = checked.spec.formula
    return Claim(formula, english(formula, events=result.events), _label(checked))


def _label(checked: SpecResult) -> str:
    spec = checked.spec
    label = " ".join(filter(None, [spec.class_name and f"@{spec.class_name}", spec.name]))
    return label and f"{label}:"


def _breakers(checked: SpecResult, log: Log) -> str:
    total = counted(checked.satisfied + checked.violated, "trace")
    return f"broken by {checked.violated:,} of {total}: {_titles(log, checked.violations.traces)}"


def _catches(checked: SpecResult) -> Line:
    negatives = len(checked.caught) + len(checked.missed)
    catches = f"catches {len(checked.caught):,} of {counted(negatives, 'negative trace')}"
    return Line(catches if negatives else "", "quiet")


def _timelines(checked: SpecResult, log: Log, count: int) -> Iterator[Outline]:
    for trace, step in telling_failures(checked.violations, log, count):
        yield timeline_of(checked.spec.formula, log, trace, step)
    if checked.violated and not checked.earliest:
        yield Line("The automaton is too large to show that no earlier step was fatal.", "quiet")


def _new_events(result: CheckResult) -> Outline:
    """Those that make a trace fail, the commonest first."""
    events = sorted((e for e in result.new_events if len(e.traces)), key=lambda e: -len(e.traces))
    if not events:
        return None
    rows = ([_first_seen(event, result.log)] for event in events)
    listed = Table([""], rows, len(events), most=_NEW_EVENTS_LISTED)
    remedy = Line("Add them to the spec file's props, or give --allow-new.", "quiet")
    title = Span("✗ ", "bad"), f"{counted(len(events), 'event')} never seen before"
    return Section(title, [listed, remedy])


def _first_seen(event: NewEvent, log: Log) -> Inline:
    first = f"first in {log.title(int(event.traces[0]))} at step {event.steps[0]}"
    return Span(quote(event.name), "formula"), f" in {counted(len(event.traces), 'trace')}, {first}"


def _verdict(result: CheckResult) -> Section:
    negatives = len(result.caught) + len(result.missed)
    specs, traces = (
        counted(len(result.specs), "spec"),
        counted(len(result.log) - negatives, "trace"),
    )
    broken = sum(bool(checked.violated) for checked in result.specs)
    failing = f"{broken:,} of {specs} violated; {len(result.failing):,} of {traces} failing."
    passing = f"{specs} checked on {traces}: no violations."
    caught = f"{len(result.caught):,} of {counted(negatives, 'negative trace')} caught"
    caught += f"; missed: {_titles(result.log, result.missed)}" if len(result.missed) else "."
    verdict = Banner(passing, "good") if result.passed else Banner(failing, "bad")
    return Section("", [verdict, Line(caught if negatives else "")])


def _titles(log: Log, traces: NDArray[np.intp]) -> str:
    titles = map(log.title, traces[: _NAMES_LISTED + 1].tolist())
    return ", ".join(first_few([*titles], _NAMES_LISTED))
