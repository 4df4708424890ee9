"""The report of the rules of clocked signals."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from tracelore.logic.vocabulary import with_comparisons
from tracelore.mining.signals.assumptions import MOST_LITERALS
from tracelore.mining.signals.literals import CYCLES_BACK
from tracelore.mining.signals.result import SignalResult, SignalRule
from tracelore.views.outline import (
    Banner,
    Claim,
    Entries,
    Entry,
    Figures,
    Inline,
    Line,
    Outline,
    Paragraph,
    Section,
    Span,
)
from tracelore.views.reports.pictures import timeline_of
from tracelore.wording import and_more, counted
from tracelore_grammar.formula import Op

_NAMES_LISTED = 12
_RUNS_LISTED = 4


def outline(result: SignalResult, full: bool = False) -> Iterator[Outline]:
    counts = counted(result.traces, "run"), counted(result.events, "cycle")
    signals = counted(len(result.signals), "signal")
    figures = [counted(len(result.rules), "rule"), *counts, signals]
    yield Figures(figures, Span(f"{', '.join(counts)} of {signals}", "heading"))
    yield Paragraph(_setting(result), "quiet")
    numbers = {rule: number for number, rule in enumerate(result.signal_rules, 1)}
    for is_assumption, title in enumerate(["Guarantees", "Assumptions on the environment"]):
        rules = [rule for rule in numbers if rule.is_assumption == is_assumption]
        entries = [_entry(numbers[rule], rule, result, full) for rule in rules]
        yield Section(title, Entries(("#", "Rule"), entries, len(entries), spaced=False), "flush")
    yield Section("", Paragraph(" ".join(_extent(result)), "quiet" if numbers else "unsure"))
    for separation in result.separations:
        log, _ = with_comparisons(result.log, [each.rule.spec for each in separation.rules if full])
        missed = f"No rule catches {_runs(result, result.missed, full)}." if result.missed else ""
        lines: list[Outline] = []
        for rule, caught, newly, example in separation.rules:
            assert isinstance(rule, SignalRule)
            more = f", {newly:,} of them new" * (newly < caught)
            lines.append(Line((f"{numbers[rule]:>3}. ", rule.plain, f"  catches {caught:,}{more}")))
            lines.append(timeline_of(rule.formula, log, example) if full else None)
        faulty = counted(separation.fitted.caught + separation.fitted.missed, "faulty run")
        enough = f"; {counted(len(separation.rules), 'rule')} will do" * bool(lines)
        title = f"{separation.fitted.caught:,} of {faulty} caught{enough}"
        yield Section(title, [lines, Paragraph(missed, "bad")], "flush")
    if not result.complete:
        yield Banner("Stopped early: rules may be missing.", "unsure")


def _setting(result: SignalResult) -> str:
    said = []
    if result.reset:
        level = "low" if result.reset.op is Op.NOT else "high"
        said.append(f"Rules rest while {result.reset.propositions()[0]} is {level} (--reset).")
    if result.input_signals:
        said.append(f"Inputs: {_names(result.input_signals)} (--input).")
    return " ".join(said)


def _entry(number: int, rule: SignalRule, result: SignalResult, full: bool) -> Entry:
    catches = f"catches {_runs(result, rule.catches, full)}" if rule.catches else ""
    catches += "; fitted to this data, so a good run may break it too" * rule.is_fitted
    if full:
        figures: dict[str, Inline] = {"Triggers": rule.events.met}
        figures |= {"Catches": len(rule.catches)} if result.separations else {}
        return Entry(number, [Claim(rule.plain, rule.english), Line(catches, "good")], figures)
    formula = rule.plain, Span(f"  {counted(rule.events.met, 'trigger')}", "quiet")
    return Entry(
        f"{number:>3}. ", [Paragraph(rule.english), Line(formula), Paragraph(catches, "good")]
    )


def _extent(result: SignalResult) -> Iterator[str]:
    """How far the search went, wherever that may be why something is missing."""
    total = len(result.rules) + result.beyond_top
    if result.beyond_top:
        yield f"{len(result.rules):,} of {counted(total, 'rule')} shown; --all lists them."
    else:
        yield f"{counted(total, 'rule')}." if total else "No rule was found."
    if result.unexplained and total:
        yield f"None was found for {_names(result.unexplained)}."
    if result.unexplained or not total:
        yield (
            f"The search was guided, not exhaustive: it tried assumptions of up to {MOST_LITERALS}"
            f" literals, over a cycle and the {CYCLES_BACK} before, and kept those that never"
            f" failed in {result.fewest_triggers} or more triggers and were unlikely to be chance."
        )


def _names(names: Sequence[str], most: int = _NAMES_LISTED) -> str:
    return ", ".join(names[:most]) + and_more(len(names) - most)


def _runs(result: SignalResult, traces: Sequence[int], full: bool) -> str:
    titles = [result.log.title(trace) for trace in traces]
    return _names(titles, len(titles) if full else _RUNS_LISTED)
