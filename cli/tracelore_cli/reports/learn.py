"""A learned formula, what was proved about it, and the search while it runs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack

from rich.text import Text

from tracelore.learning.result import LearnResult, Outcome
from tracelore.traces.log import Label, Log
from tracelore_cli.terminal import bar, err, line, out, table, text
from tracelore_grammar.formula import Formula

_MOST_TRACES_SHOWN = 20
_MOST_CHARACTERS_ON_A_TERMINAL = 1500
_MOST_SIZE_IN_ENGLISH = 30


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


def show_learned(result: LearnResult, log: Log, *, streamed: bool = False) -> None:
    if result.formula is None:
        line(text(f"No formula: {result.reason}.", "bad"))
        _show_conflicts(result, log)
        return
    if result.formulas:
        for formula in () if streamed else result.formulas:
            _show_listed(formula)
        count = f"{len(result.formulas):,} formula{'s' * (len(result.formulas) > 1)}"
        ending = "the list is complete" if result.listed_all else "stopped early: there may be more"
        line(text(f"{count}; {ending}", "good" if result.listed_all else "unsure"))
    else:
        _show_formula(result.formula)
        if result.formula.size <= _MOST_SIZE_IN_ENGLISH and result.outcome is not Outcome.TRIVIAL:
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
    from tracelore.logic.english import english

    # A sentence that needs nested brackets is harder to read than the formula.
    if (sentence := english(formula)).count("(") <= 1:
        out.print(text(sentence))


def standing(result: LearnResult) -> Text:
    shared = f" ({result.shared_size} shared)" if result.shared_size else ""
    if result.minimal:
        return Text(f"size {result.size}{shared}, proved smallest", "good")
    return Text(
        f"size {result.size}{shared}, none below {result.lower_bound}, not proved", "unsure"
    )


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
        line("  + ", _where(log, positive), "  is the same as  - ", _where(log, negative))
    _show_rest(len(result.conflicts))


def _show_errors(result: LearnResult, log: Log, total: int) -> None:
    if result.misclassified:
        line()
        line(text(f"Wrong on {len(result.misclassified):,}, which may be mislabelled", "heading"))
        for trace in result.misclassified[:_MOST_TRACES_SHOWN]:
            line("  + " if log.labels[trace] == Label.POSITIVE else "  - ", _where(log, trace))
        _show_rest(len(result.misclassified))
    if len(result.tradeoff) > 1:
        rows = table("size", "errors", "right", "formula", numeric=("size", "errors"))
        for formula, errors in result.tradeoff:
            shown = text(formula if formula.size < 200 else "the formula above", "formula")
            rows.add_row(str(formula.size), f"{errors:,}", bar(1 - errors / total), shown)
        line()
        out.print(rows)


def _show_rest(count: int) -> None:
    if count > _MOST_TRACES_SHOWN:
        line(text(f"  and {count - _MOST_TRACES_SHOWN:,} more; --json lists all", "quiet"))


def _where(log: Log, trace: int) -> Text:
    title, place = log.title(trace), str(log.place(trace))
    return text(title if place in ("", title) else f"{title} ({place})")
