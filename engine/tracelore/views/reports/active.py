"""The report of a formula that was learned by asking, and how far it can be trusted."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from tracelore.learning.active.result import ActiveResult, Ending
from tracelore.traces.lore import write_trace
from tracelore.views.outline import Banner, Inline, Line, Outline, Section, Span, Table
from tracelore.views.reports.learn import claim, standing

_MOST_ROUNDS = 20
_MOST_SIZE_SHOWN = 30


def outline(result: ActiveResult, saved: Path | None, history: bool) -> Iterator[Outline]:
    yield _rounds(result) if history else None
    counts = f"{result.positives:,} positive, {result.negatives:,} negative"
    if result.formula is None:
        yield Section(
            "", [Banner(f"No formula: {result.learned.reason}.", "bad"), Line(counts, "quiet")]
        )
    else:
        figures = standing(result.learned), Span(f" · {counts} · {result.seconds:.2f} s", "quiet")
        yield Section("", [claim(result.formula), Line(figures), _trust(result)])
    if saved:
        resume = "" if result.ending is Ending.EXACT else "; run the same command to go on"
        yield Line(f"The answers are in {saved}{resume}.", "quiet")


def _trust(result: ActiveResult) -> Banner:
    streak = f"It foresaw the last {result.foreseen:,} answers, which is evidence and no proof."
    match result.ending:
        case Ending.EXACT:
            return Banner("It is equivalent to the target.", "good")
        case Ending.CONFIRMED:
            return Banner(streak, "good")
        case Ending.UNRIVALLED:
            return Banner("No question was found that tells another formula from it.", "unsure")
        case Ending.OUT_OF_TIME:
            return Banner("Time ran out, so it is only a guess; raise --timeout.", "unsure")
    cause = "Asking stopped early" if result.ending is Ending.STOPPED else "The questions ran out"
    return Banner(f"{cause}, so it is only a guess.", "unsure")


def _rounds(result: ActiveResult) -> Iterator[Outline]:
    hidden = max(0, len(result.rounds) - _MOST_ROUNDS)
    rows: list[list[Inline]] = []
    for number, step in enumerate(result.rounds[hidden:], hidden + 1):
        short = step.guess is not None and step.guess.size <= _MOST_SIZE_SHOWN
        guess = str(step.guess) if short else Span("a long formula", "quiet")
        rows.append([number, guess, write_trace(step.trace)])
    yield Line(f"{hidden:,} earlier; --json lists all" if hidden else "", "quiet")
    yield Table(["", "guess", "counterexample"], rows, len(rows))
