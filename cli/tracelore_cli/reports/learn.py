"""A learned formula, what was proved about it, and the search while it runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack

from rich.text import Text

from tracelore.learning.result import LearnResult, Outcome
from tracelore.model.log import Label, Log
from tracelore.views.wording import learn as words
from tracelore_cli.terminal import bar, err, line, out, show_rest, table, text
from tracelore_grammar.formula import Formula

_MOST_TRACES_SHOWN = 20
_MOST_CHARACTERS_ON_A_TERMINAL = 1500


def follow(results: Iterator[LearnResult], *, stream: bool = False) -> LearnResult:
    """The last result. A terminal shows the others live; `stream` prints each listed formula."""
    printed = 0
    with ExitStack() as stack:
        status = None
        for result in results:
            if stream and len(result.formulas) > printed:
                stack.close()
                for formula in result.formulas[printed:]:
                    _show_listed(formula)
                printed = len(result.formulas)
            elif err.is_terminal and not printed and result.outcome is Outcome.SEARCHING:
                status = status or stack.enter_context(err.status(""))
                status.update(_progress(result))
    return result


def show_learned(result: LearnResult, *, streamed: bool = False) -> None:
    log = result.log
    if result.formula is None:
        out.print(text(f"No formula: {result.reason}.", "bad"), soft_wrap=not out.is_terminal)
        _show_conflicts(result, log)
        return
    if result.formulas:
        for formula in () if streamed else result.formulas:
            _show_listed(formula)
        line(text(words.listing(result), "good" if result.listed_all else "unsure"))
    else:
        _show_formula(result.formula)
        show_english(result.formula)
    positives, negatives = (len(log.labelled(label)) for label in (Label.POSITIVE, Label.NEGATIVE))
    counts = f" · {positives:,} positive, {negatives:,} negative · {result.seconds:.2f} s"
    line(standing(result), text(counts, "quiet"))
    if result.reason:
        out.print(text(f"Note: {result.reason}.", "unsure"))
    _show_errors(result, log, positives + negatives)


def _show_formula(formula: Formula) -> None:
    written = str(formula)
    if not out.is_terminal or len(written) <= _MOST_CHARACTERS_ON_A_TERMINAL:
        line(text(written, "formula"))
        return
    line(text(written[:_MOST_CHARACTERS_ON_A_TERMINAL], "formula"), " …")
    advice = "Cut short here; a pipe or --json has all of it. If labels may be wrong, try --noise."
    out.print(text(advice, "unsure"))


def show_english(formula: Formula) -> None:
    if sentence := words.short_english(formula):
        out.print(text(sentence))


def standing(result: LearnResult) -> Text:
    return Text(words.standing(result), "good" if result.minimal else "unsure")


def _progress(result: LearnResult) -> Text:
    if result.formula is None:
        return Text(f"searching; none below size {result.lower_bound}", "quiet")
    status = Text.assemble(standing(result), "  ")
    if result.formula.size < 200:
        status.append(text(result.formula, "formula"))
    status.truncate(err.width - 3, overflow="ellipsis")
    return status


def _show_listed(formula: Formula) -> None:
    line(text(f"{formula.size:3}  ", "quiet"), text(formula, "formula"))


def _show_conflicts(result: LearnResult, log: Log) -> None:
    for positive, negative in result.conflicts[:_MOST_TRACES_SHOWN]:
        first, second = words.located(log, positive), words.located(log, negative)
        line(text(f"  + {first}  is the same as  - {second}"))
    show_rest(len(result.conflicts) - _MOST_TRACES_SHOWN, "  ")


def _show_errors(result: LearnResult, log: Log, total: int) -> None:
    if result.misclassified:
        line()
        line(text(words.mistakes(result), "heading"))
        for trace in result.misclassified[:_MOST_TRACES_SHOWN]:
            sign = "+" if log.labels[trace] == Label.POSITIVE else "-"
            line(text(f"  {sign} {words.located(log, trace)}"))
        show_rest(len(result.misclassified) - _MOST_TRACES_SHOWN, "  ")
    if len(result.tradeoff) > 1:
        rows = table("size", "errors", "right", "formula", numeric=("size", "errors"))
        for formula, errors in result.tradeoff:
            shown = text(formula if formula.size < 200 else "the formula above", "formula")
            rows.add_row(str(formula.size), f"{errors:,}", bar(1 - errors / total), shown)
        line()
        out.print(rows)
