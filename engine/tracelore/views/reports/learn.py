"""The report of a learned formula: what it is, and what was proved about it."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.learning.result import LearnResult, Outcome, ShortFormula
from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore.views.outline import (
    Badge,
    Banner,
    Bar,
    Claim,
    Figures,
    Inline,
    Line,
    Outline,
    Paragraph,
    Section,
    Span,
    Table,
)
from tracelore.views.traces import case, steps
from tracelore.wording import counted
from tracelore_grammar.formula import Formula

_MOST_TRACES_SHOWN = 10
_CONFLICTS_BESIDE_SHORT = 3
_MOST_SIZE_IN_ENGLISH = 30
_LARGEST_ILLUSTRATED = 60
_TIMELINES = 3
TOO_LONG = Span("too long to show; --json gives it whole", "quiet")
_WITH_EXCEPTIONS = "The exact formula, which lists exceptions:"
_WITH_NOISE = "Counting every wrong trace alike, as the noise does:"
_OTHERS = "classify scores short formulas on held-out traces, and mine lists all rules that differ."


def outline(result: LearnResult, full: bool = False, listed: int = 0) -> Iterator[Outline]:
    """`listed` formulas have been shown already, as they were found."""
    log, formula = result.log, result.formula
    positives, negatives = (len(log.labelled(label)) for label in (Label.POSITIVE, Label.NEGATIVE))
    counts = [f"{positives:,} positive", f"{negatives:,} negative"]
    figures = [*(f"{count} traces" for count in counts), f"{result.seconds:.2f} seconds"]
    brief = Span(f" · {', '.join(counts)} · {result.seconds:.2f} s", "quiet")
    if result.short:
        yield _short(result, result.short, full)
    if formula is None:
        exact = " exact" * bool(result.short)
        yield Banner(f"No{exact} formula: {result.reason or 'the search goes on'}.", "bad")
        yield Figures(figures, ""), _conflicts(result, full), Line(_OTHERS * bool(exact), "quiet")
        return
    said = claim(formula, per=result.per)
    if result.short:
        yield Line(_WITH_NOISE if result.misclassified else _WITH_EXCEPTIONS, "heading")
        said = said if full or formula.size <= _LARGEST_ILLUSTRATED else Claim(TOO_LONG)
    if full or not result.formulas:
        yield Section("", [said, same_as(result), Line(standing(result)) if full else None], "card")
    yield _listed(result, full, listed)
    yield Figures(figures, (standing(result), brief)), proved_over(result)
    yield Banner(result.reason and f"Note: {result.reason}.", "unsure")
    yield Line(_OTHERS * bool(result.short), "quiet")
    yield _mistakes(log, result.misclassified, full), _tradeoff(result, positives + negatives)
    if full and result.outcome is not Outcome.TRIVIAL and formula.size <= _LARGEST_ILLUSTRATED:
        yield _illustrations(formula, log, result.per)


def claim(formula: Formula, label: str = "", per: tuple[str, ...] = ()) -> Claim:
    if not per:
        return Claim(formula, _short_english(formula), label)
    from tracelore.logic.english import for_each

    sentence = _short_english(formula)
    return Claim((formula, f" per={','.join(per)}"), sentence and for_each(per, sentence), label)


def same_as(result: LearnResult) -> Paragraph | None:
    if result.same_as is None:
        return None
    return Paragraph(_short_english(result.same_as) or result.same_as, lead="On these traces: ")


def proved_over(result: LearnResult) -> Paragraph | None:
    text = f"The proof is over {result.proved_over}."
    return Paragraph(text, "quiet") if result.proved_over and result.lower_bound > 1 else None


def score(share: float | None) -> str:
    """Only a perfect score reads as 100%."""
    if share is None:
        return "-"
    return "100%" if share == 1 else f"{min(share, 0.999):.1%}"


def standing(result: LearnResult) -> Badge:
    if result.outcome is Outcome.CLOSEST:
        return Badge(f"size {result.size}, the most accurate found", "unsure")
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
        ending = "no smaller one is left out" if complete else "stopped early: there may be more"
        yield Line(
            f"{counted(len(formulas), 'formula')}; {ending}", "good" if complete else "unsure"
        )


def _conflicts(result: LearnResult, full: bool) -> Table:
    log, pairs = result.log, result.conflicts
    same = "is the same as" if result.outcome is Outcome.INSEPARABLE else "has the events of"
    same = "has a slice of" if result.per else same
    rows = ([_signed(log, a), same, _signed(log, b), steps(log[a])] for a, b in pairs)
    headings = ["positive", "", "negative", "steps"] if full else [""] * 3
    title = "Traces with both labels"
    most = _CONFLICTS_BESIDE_SHORT if result.short else _MOST_TRACES_SHOWN
    return Table(headings, rows, len(pairs), title=title, wide=3, most=most)


def _short(result: LearnResult, short: ShortFormula, full: bool) -> Iterator[Outline]:
    size = Badge(f"size {short.formula.size}, the best short formula found", "unsure")
    accuracy = Span(f" · balanced accuracy {score(short.balanced_accuracy)}", "quiet")
    yield Section("", [claim(short.formula, per=result.per), Line((size, accuracy))], "card")
    if not short.beats_guessing:
        yield Banner("Some formula of this size would do as well on random labels.", "unsure")
    yield _mistakes(result.log, short.misclassified, full)


def _mistakes(log: Log, wrong: tuple[int, ...], full: bool) -> Section:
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


def _illustrations(formula: Formula, log: Log, per: tuple[str, ...]) -> Iterator[Section]:
    from tracelore.logic.checking import check
    from tracelore.logic.failures import telling_failures
    from tracelore.views.reports.pictures import automaton_of, failing_cases, failure_timeline

    checked = check(log, [Spec(formula, per=per)])
    caught = checked.specs[0].caught
    timelines = [failure_timeline(formula, each) for each in telling_failures(caught, _TIMELINES)]
    some = f"The shortest {len(timelines)} of {len(caught):,} that differ:" * (
        len(timelines) < len(caught)
    )
    listed = failing_cases(_short_english(formula) or str(formula), formula, caught, "rejected")
    yield Section("Why it rejects negative traces", [listed, Line(some, "quiet"), timelines])
    yield Section("Automaton", automaton_of(formula, one_event=checked.events))
