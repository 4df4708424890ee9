"""The report of a `.lore` file: each answer under its question, in the order of the file."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    SpecAnswer,
)
from tracelore.queries.spellings import in_file
from tracelore.views.outline import Badge, Banner, Inline, Outline, Section, Span, Table, advised
from tracelore.views.traces import case, steps

_MOST_VERDICTS_SHOWN = 20


def outline(answers: Sequence[Answer], full: bool = False) -> Iterator[Outline]:
    """A page gathers the specs in one table."""
    shown = [a for a in answers if isinstance(a, SpecAnswer) or answered(a, full) is not None]
    if full:
        shown.sort(key=lambda answer: not isinstance(answer, SpecAnswer))
    for _, run in groupby(shown, key=lambda answer: isinstance(answer, SpecAnswer)):
        together = list(run)
        if specs := [answer for answer in together if isinstance(answer, SpecAnswer)]:
            from tracelore.views.reports import check

            listed = check.specs([each.result for each in specs], specs[0].checked, full)
            yield Section("Specs" * full, replace(listed, title=""), "answer")
        else:
            yield (
                Section(_title(each, full), advised(answered(each, full), in_file), "answer")
                for each in together
            )
    if not shown and not any(answer.bad_input for answer in answers):
        remedy = "Add a spec, learn, mine or classify line, or a plan."
        yield Banner(f"This file asks nothing. {remedy}", "unsure")


def answered(answer: Answer, full: bool) -> Outline:
    """Of any question but a spec. A report is imported only if it is needed."""
    match answer:
        case LearnAnswer():
            from tracelore.views.reports import learn

            return [learn.outline(answer.result, full), _verdicts(answer, full)]
        case MineAnswer():
            from tracelore.views.reports import mine

            return mine.outline(answer.result, full)
        case ClassifyAnswer():
            from tracelore.views.reports import classify

            return classify.outline(answer.result, full)
        case HtnAnswer():
            from tracelore.views.reports import htn

            return htn.outline(answer.result, full)
    return None


def _title(answer: Answer, full: bool) -> Inline:
    if isinstance(answer, HtnAnswer):
        return "Learned domain" * full
    block = answer.block
    return " ".join(block.text[: block.span.end].split()), Span(f"  line {block.line}", "quiet")


def _verdicts(answer: LearnAnswer, full: bool) -> Table:
    log, title = answer.result.log, "Unlabelled traces"
    said = {True: Badge("accepted", "good"), False: Badge("rejected", "bad")}
    rows: Iterator[list[Inline]] = (
        [case(log, trace), said[holds], steps(log[trace])]
        if full
        else [(f"? {log.title(trace)}: ", said[holds])]
        for trace, holds in answer.verdicts.items()
    )
    headings = ["trace", "verdict", "steps"] if full else [""]
    return Table(
        headings, rows, len(answer.verdicts), title=title, wide=2, most=_MOST_VERDICTS_SHOWN
    )
