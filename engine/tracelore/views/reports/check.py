"""The report of a check."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.checking import CheckResult, SpecResult
from tracelore.logic.failures import Failure, only_by_bounds, telling_failures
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
from tracelore.views.reports.pictures import (
    MOST_ILLUSTRATED,
    automaton_of,
    failing_cases,
    failure_timeline,
)
from tracelore.views.traces import case
from tracelore.wording import counted, first_few, percent
from tracelore_grammar.names import quote

_NAMES_LISTED = 5
_NEW_EVENTS_LISTED = 10
_TRIGGERS_LISTED = 10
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
    if not checked.violated:
        claim = Claim(
            (_written(checked), Span(f"  {_holding(checked)}", "quiet")), "", _label(checked)
        )
        return Entry(Span("✓ ", "good") if checked.cases.met else "· ", [claim, _catches(checked)])
    breakers = Line((Bar(checked.cases.rate), " ", _breakers(checked)))
    content: Outline = [_claim(checked, result), breakers, _pending(checked), _catches(checked)]
    return Entry(Span("✗ ", "bad"), content, below=_timelines(checked, examples))


def _row(checked: SpecResult, result: CheckResult, rank: int) -> Entry:
    cases, broken = checked.cases, bool(checked.violated)
    idle = (
        "pending" if len(checked.pending) else "not triggered" if checked.satisfied else "no traces"
    )
    verdict = Badge("holds", "good") if cases.met else Badge(idle, "quiet")
    figures: dict[str, Inline] = {
        "Comply when triggered": Bar(cases.rate, "bad" if broken else "good")
        if cases.triggered
        else "-",
        "Triggered": cases.triggered,
        "Violations": checked.violated,
    }
    evidence: list[Outline] = [Line(_breakers(checked) if broken else "", "quiet")]
    if rank < MOST_ILLUSTRATED:
        evidence += _timelines(checked, _TIMELINES if rank < _SPECS_WITH_SEVERAL else 1)
        evidence.append(automaton_of(checked.spec.shown, one_event=result.events))
    title = "Counterexamples and automaton" if broken else "Automaton"
    spec, claim = checked.spec, _claim(checked, result)
    rule = f"{claim.label} {claim.english}".strip()
    below: list[Outline] = [
        failing_cases(rule, spec.shown, checked.violations),
        failing_cases(rule, spec.shown, checked.caught, "caught negative"),
        Section(title, evidence, "unfolded" if broken and not rank else "folded"),
    ]
    written = Line(f"{spec.place.source}, line {spec.place.line}" * bool(spec.place.line), "quiet")
    return Entry(
        Badge("violated", "bad") if broken else verdict,
        [claim, _pending(checked), _catches(checked), written],
        figures,
        below,
        spec.formula.propositions(),
    )


def _claim(checked: SpecResult, result: CheckResult) -> Claim:
    return Claim(_written(checked), result.english(checked.spec), _label(checked))


def _written(checked: SpecResult) -> Inline:
    return Span(checked.spec.written, "formula") if checked.spec.per else checked.spec.shown


def _label(checked: SpecResult) -> str:
    spec = checked.spec
    label = " ".join(filter(None, [spec.class_name and f"@{spec.class_name}", spec.name]))
    return label and f"{label}:"


def _holding(checked: SpecResult) -> str:
    held, triggered = checked.satisfied, checked.cases.triggered
    pending = f"; {len(checked.pending):,} pending" * bool(len(checked.pending))
    if broken := len(checked.tolerated):
        share = f"{broken:,} of {counted(triggered, checked.unit)}"
        tolerance = percent(checked.spec.tolerance)
        return f"broken by {share}, which a tolerance of {tolerance} allows{pending}"
    said = f"holds on {counted(held, checked.unit)}"
    if held and triggered < held:
        said += f", triggered in {triggered:,}" if triggered else ", but is never triggered"
    return said + pending


def _breakers(checked: SpecResult) -> str:
    """The share is of the traces that put the spec to the test, since the others cannot fail."""
    cases, events = checked.cases, checked.events
    which = " that trigger it" if cases.triggered > 1 else " that triggers it"
    which *= cases.triggered < checked.satisfied + checked.violated
    share = f"{percent(cases.rate)} comply: {cases.met:,} of "
    share += f"{counted(cases.triggered, checked.unit)}{which}"
    if events != cases:
        share += f", and {events.met:,} of {counted(events.triggered, 'trigger')}"
    if checked.spec.tolerance:
        share += f", far from its tolerance of {percent(checked.spec.tolerance)}"
    failures = islice(checked.violations, _NAMES_LISTED + 1)
    titles = [f"{f.title} ({_where(f)})" if f.key else f.title for f in failures]
    return f"{share}; broken by {', '.join(first_few(titles, _NAMES_LISTED))}"


def _where(failure: Failure) -> str:
    return f"line {failure.place.line}" if failure.place.line else f"step {failure.step}"


def _pending(checked: SpecResult) -> Line:
    if not len(checked.pending):
        return Line("")
    titles = _titles(checked.slices.log, checked.pending)
    return Line(f"{len(checked.pending):,} pending, cut by the log's edge: {titles}", "quiet")


def _catches(checked: SpecResult) -> Line:
    negatives = len(checked.caught) + len(checked.missed)
    catches = f"catches {len(checked.caught):,} of {counted(negatives, 'negative trace')}"
    return Line(catches if negatives else "", "quiet")


def _timelines(checked: SpecResult, count: int) -> Iterator[Outline]:
    late = None
    if checked.violated > 1 and count:
        late = only_by_bounds(checked.violations, checked.spec.formula)
        if 0 < (timing := int(late.sum())) < len(late):
            yield Line(
                f"{timing:,} broken only by the bound, and {len(late) - timing:,} without it too."
            )
    for failure in telling_failures(checked.violations, count, late):
        yield failure_timeline(checked.spec.shown, failure)
        yield _other_triggers(checked, failure)
    if checked.violated and not checked.earliest:
        yield Line("The automaton is too large to show that no earlier step was fatal.", "quiet")


def _other_triggers(checked: SpecResult, failure: Failure) -> Iterator[Line]:
    """A log is often one long trace, whose first failure is not all that there is to know."""
    if len(failure.own_steps) == 1:
        return
    steps, blames = failure.steps, failure.blames(checked.spec.shown)
    for number, found in islice(enumerate(blames), 1, _TRIGGERS_LISTED):
        line = failure.among.log.place(failure.index, int(failure.own_steps[number]) - 1).line
        at = f" (line {line})" * (line != failure.place.line)
        yield Line(f"also at step {steps[number]}{at}: {found.reason}")
    if (rest := len(steps) - _TRIGGERS_LISTED) > 0:
        yield Line(f"and at {counted(rest, 'more step')}; --json lists all", "quiet")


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
    count, first = f" in {counted(len(event.traces), 'trace')}", case(log, int(event.traces[0]))
    name = Span(quote(event.name), "formula")
    return name, f"{count}, first in ", first, f" at step {event.steps[0]}"


def _verdict(result: CheckResult) -> Section:
    negatives = len(result.caught) + len(result.missed)
    specs, traces = (
        counted(len(result.specs), "spec"),
        counted(len(result.log) - negatives, "trace"),
    )
    broken = sum(bool(checked.violated) for checked in result.specs)
    new = sum(bool(len(event.traces)) for event in result.new_events)
    causes = [f"{broken:,} of {specs} violated"] * bool(broken or not new)
    causes += [f"{counted(new, 'event')} never seen before"] * bool(new)
    keyed = {(c.spec.per, i) for c in result.specs if c.spec.per for i in c.violations.indices}
    where = f"{len(result.failing):,} of {traces} failing"
    where += f", in {counted(len(keyed), 'slice')}" * bool(keyed)
    failing = f"{', and '.join(causes)}; {where}."
    passing = f"{specs} checked on {traces}: no violations."
    caught = f"{len(result.caught):,} of {counted(negatives, 'negative trace')} caught"
    caught += f"; missed: {_titles(result.log, result.missed)}" if len(result.missed) else "."
    verdict = Banner(passing, "good") if result.passed else Banner(failing, "bad")
    cut = {(c.spec.per, index) for c in result.specs for index in c.pending.tolist()}
    pending = f"{len(cut):,} pending: cut by the log's edge before a spec was settled."
    return Section("", [verdict, Line(pending if cut else ""), Line(caught if negatives else "")])


def _titles(log: Log, traces: NDArray[np.intp]) -> str:
    titles = map(log.title, traces[: _NAMES_LISTED + 1].tolist())
    return ", ".join(first_few([*titles], _NAMES_LISTED))
