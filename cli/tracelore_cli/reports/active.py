"""A formula that was learned by asking, and how far it can be trusted."""

from __future__ import annotations

from pathlib import Path

from rich.text import Text

from tracelore.learning.active.result import ActiveResult, Ending
from tracelore.traces.lore import write_trace
from tracelore_cli.reports.learn import show_english, standing
from tracelore_cli.terminal import line, out, table, text

_MOST_ROUNDS = 20
_MOST_SIZE_SHOWN = 30


def show_active(result: ActiveResult, *, saved: Path | None = None, history: bool = False) -> None:
    if history and result.rounds:
        _show_rounds(result)
    counts = f"{result.positives:,} positive, {result.negatives:,} negative"
    if result.formula is None:
        out.print(text(f"No formula: {result.learned.reason}.", "bad"))
        line(text(counts, "quiet"))
    else:
        line(text(result.formula, "formula"))
        show_english(result.formula)
        line(standing(result.learned), text(f" · {counts} · {result.seconds:.2f} s", "quiet"))
        out.print(_trust(result))
    if saved:
        resume = "" if result.ending is Ending.EXACT else "; run the same command to go on"
        line(text(f"The answers are in {saved}{resume}.", "quiet"))


def _trust(result: ActiveResult) -> Text:
    streak = f"It foresaw the last {result.foreseen:,} answers, which is evidence and no proof."
    match result.ending:
        case Ending.EXACT:
            return Text("It is equivalent to the target.", "good")
        case Ending.CONFIRMED:
            return Text(streak, "good")
        case Ending.UNRIVALLED:
            return Text("No question was found that tells another formula from it.", "unsure")
        case Ending.OUT_OF_TIME:
            return Text("Time ran out, so it is only a guess; raise --timeout.", "unsure")
    cause = "Asking stopped early" if result.ending is Ending.STOPPED else "The questions ran out"
    return Text(f"{cause}, so it is only a guess.", "unsure")


def _show_rounds(result: ActiveResult) -> None:
    rows = table("", "guess", "counterexample", numeric=("",))
    hidden = max(0, len(result.rounds) - _MOST_ROUNDS)
    if hidden:
        rows.add_row("", text(f"{hidden:,} earlier; --json lists all", "quiet"))
    for number, step in enumerate(result.rounds[hidden:], hidden + 1):
        short = step.guess is not None and step.guess.size <= _MOST_SIZE_SHOWN
        guess = text(step.guess) if short else Text("a long formula", "quiet")
        rows.add_row(Text(str(number), "quiet"), guess, text(write_trace(step.trace)))
    out.print(rows)
    line()
