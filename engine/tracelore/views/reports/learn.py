"""The report of a learned formula: what it is, and what was proved about it."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.learning.result import LearnResult, Outcome
from tracelore.model.log import Label, Log
from tracelore.views.outline import (
    Badge,
    Banner,
    Bar,
    Claim,
    Figures,
    Inline,
    Line,
    Outline,
    Section,
    Span,
    Table,
)
from tracelore.views.traces import case, steps
from tracelore.wording import counted
from tracelore_grammar.formula import Formula

_MOST_TRACES_SHOWN = 20
_MOST_SIZE_IN_ENGLISH = 30
_LARGEST_ILLUSTRATED = 60
_TIMELINES = 3


def outline(result: LearnResult, full: bool = False, listed: int = 0) -> Iterator[Outline]:
    """`listed` formulas have been shown already, as they were found."""
    log, formula = result.log, result.formula
    positives, negatives = (len(log.labelled(label)) for label in (Label.POSITIVE, Label.NEGATIVE))
    counts = [f"{positives:,} positive", f"{negatives:,} negative"]
    figures = [*(f"{count} traces" for count in counts), f"{result.seconds:.2f} seconds"]
    if formula is None:
        yield Banner(f"No formula: {result.reason or 'the search goes on'}.", "bad")
        yield Figures(figures, ""), _conflicts(result, full)
        return
    if full or not result.formulas:
        yield Section("", [claim(formula), Line(standing(result)) if full else None], "card")
    yield _listed(result, full, listed)
    brief = Span(f" · {', '.join(counts)} · {result.seconds:.2f} s", "quiet")
    yield Figures(figures, (standing(result), brief))
    yield Banner(result.reason and f"Note: {result.reason}.", "unsure")
    yield _mistakes(result, full), _tradeoff(result, positives + negatives)
    if full and result.outcome is not Outcome.TRIVIAL and formula.size <= _LARGEST_ILLUSTRATED:
        yield _illustrations(formula, log)


def claim(formula: Formula, label: str = "") -> Claim:
    return Claim(formula, _short_english(formula), label)


def standing(result: LearnResult) -> Badge:
    shared = f" ({result.shared_size} shared)" if result.shared_size else ""
    proof = "proved smallest" if result.minimal else f"none below {result.lower_bound}, not proved"
    return Badge(f"size {result.size}{shared}, {proof}", "good" if result.minimal else "unsure")


def sized(formula: Formula) -> Line:
    return Line((Span(f"{formula.size:3}  ", "quiet"), formula))


def _short_english(formula: Formula) -> str:
    """Empty if the sentence would be harder to read than the formula."""
    if not 1 < formula.size <= _MOST_SIZE_IN_ENGLISH:
        return ""
    from tracelore.logic.english import english

    sentence = english(formula)
    return sentence if sentence.count("(") <= 1 and "condition 1" not in sentence.lower() else ""


def _listed(result: LearnResult, full: bool, listed: int) -> Iterator[Outline]:
    formulas, complete = result.formulas, result.listed_all
    if full:
        rows: Iterator[list[Inline]] = ([f.size, _short_english(f), f] for f in formulas)
        headings = ["size", "meaning", "formula"]
        yield Table(headings, rows, len(formulas), title="Formulas that fit", wide=1)
    else:
        yield map(sized, formulas[listed:])
    if formulas:
        ending = "the list is complete" if complete else "stopped early: there may be more"
        yield Line(
            f"{counted(len(formulas), 'formula')}; {ending}", "good" if complete else "unsure"
        )


def _conflicts(result: LearnResult, full: bool) -> Table:
    log, pairs = result.log, result.conflicts
    rows = ([_signed(log, a), "is the same as", _signed(log, b), steps(log[a])] for a, b in pairs)
    headings = ["positive", "", "negative", "steps"] if full else [""] * 3
    title = "Traces with both labels"
    return Table(headings, rows, len(pairs), title=title, wide=3, most=_MOST_TRACES_SHOWN)


def _mistakes(result: LearnResult, full: bool) -> Section:
    log, wrong = result.log, result.misclassified
    rows = ([_signed(log, trace), steps(log[trace])] for trace in wrong)
    headings = ["trace", "steps"] if full else [""]
    listed = Table(headings, rows, len(wrong), wide=1, most=_MOST_TRACES_SHOWN)
    return Section(f"Wrong on {len(wrong):,}, which may be mislabelled", listed)


def _signed(log: Log, trace: int) -> Inline:
    title, place = log.title(trace), str(log.place(trace))
    sign = "+" if log.labels[trace] == Label.POSITIVE else "-"
    return f"{sign} ", case(log, trace), "" if place in ("", title) else f" ({place})"


def _tradeoff(result: LearnResult, total: int) -> Table | None:
    rows: list[list[Inline]] = [
        [f.size, errors, Bar(1 - errors / total), f if f.size < 200 else "the formula above"]
        for f, errors in result.tradeoff
    ]
    headings, title = ["size", "errors", "right", "formula"], "What smaller formulas cost"
    return Table(headings, rows, len(rows), title=title, wide=3) if len(rows) > 1 else None


def _illustrations(formula: Formula, log: Log) -> Iterator[Section]:
    from tracelore.logic.checking import check, telling_failures
    from tracelore.views.reports.pictures import automaton_of, failing_cases, failure_timeline

    checked = check(log, [formula])
    caught = checked.specs[0].caught
    timelines = [failure_timeline(formula, each) for each in telling_failures(caught, _TIMELINES)]
    some = f"The shortest {len(timelines)} of {len(caught):,} that differ:" * (
        len(timelines) < len(caught)
    )
    listed = failing_cases(_short_english(formula) or str(formula), formula, caught, "rejected")
    yield Section("Why it rejects negative traces", [listed, Line(some, "quiet"), timelines])
    yield Section("Automaton", automaton_of(formula, one_event=checked.events))
