"""The report of `tracelore run`: each answer under its question, in the order of the file."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path
from typing import NoReturn

from rich.text import Text

from tracelore.deadline import Deadline
from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    SpecAnswer,
    latest,
)
from tracelore.queries.file_run import FileRun
from tracelore.views.json.run import answers_json
from tracelore.views.wording import run as words
from tracelore_cli.pages import save_report
from tracelore_cli.status import Status
from tracelore_cli.terminal import (
    err,
    line,
    out,
    progress,
    show_json,
    show_problems,
    show_rest,
    text,
)
from tracelore_grammar.source import InputError

MOST_VERDICTS_SHOWN = 20


def collect(running: FileRun, deadline: Deadline) -> list[Answer]:
    found: dict[int, Answer] = {}
    with progress() as tell:
        for answer in running.answers(deadline, tell):
            found[answer.block.line] = answer
            if isinstance(answer, LearnAnswer) and not answer.final:
                size = f"size {answer.result.size} so far, " if answer.result.size else ""
                tell(
                    f"line {answer.block.line}: {size}none below {answer.result.lower_bound}",
                    0,
                    None,
                )
    return latest(found.values())


def report(answers: Sequence[Answer], *, json: bool, html: Path | None, file: str) -> Status:
    show_problems(dict.fromkeys(problem for answer in answers for problem in answer.problems))
    if json:
        show_json(answers_json(answers))
    else:
        show_answers(answers)
    if html:
        from tracelore.views.pages.run import answers_report

        save_report(html, answers_report(answers), [file])
    if any(answer.bad_input for answer in answers):
        return Status.BAD_INPUT
    return Status.DONE if all(answer.yes for answer in answers) else Status.NO


def keep_reporting(
    running: FileRun, present: Callable[[list[Answer]], Status], json: bool
) -> NoReturn:
    """Until Ctrl-C. With `json`, each version of the file gives one line."""
    while True:
        try:
            with running.until_edited() as deadline:
                answers = collect(running, deadline)
            if deadline.cancelled:
                continue
            _start_screen(json)
            present(answers)
        except InputError as error:
            _start_screen(json)
            show_problems(error.problems)
        sys.stdout.flush()
        err.print(Text(f"\n{time.strftime('%X')} Watching for changes; Ctrl-C stops.", "quiet"))
        running.wait_for_change()


def show_answers(answers: Sequence[Answer]) -> None:
    shown = words.reported(answers)
    for previous, answer in zip([None, *shown], shown, strict=False):
        if previous and not all(isinstance(a, SpecAnswer) and a.yes for a in (previous, answer)):
            line()
        _show(answer)
    if not shown and not any(answer.bad_input for answer in answers):
        line(words.ASKS_NOTHING)


def _show(answer: Answer) -> None:
    block = answer.block
    if not isinstance(answer, SpecAnswer | HtnAnswer):
        line(text(words.question(answer), "heading"), Text(f"  line {block.line}", "quiet"))
    match answer:
        case SpecAnswer():
            from tracelore_cli.reports.check import show_spec

            show_spec(answer.result, answer.checked)
        case LearnAnswer():
            from tracelore_cli.reports.learn import show_learned

            show_learned(answer.result)
            _show_verdicts(answer)
        case MineAnswer():
            from tracelore_cli.reports.mine import show_mined

            show_mined(answer.result)
        case ClassifyAnswer():
            from tracelore_cli.reports.classify import show_classified

            show_classified(answer.result)
        case HtnAnswer():
            from tracelore_cli.reports.htn import show_htn

            show_htn(answer.result)


def _show_verdicts(answer: LearnAnswer) -> None:
    for trace, holds in islice(answer.verdicts.items(), MOST_VERDICTS_SHOWN):
        verdict = Text("accepted", "good") if holds else Text("rejected", "bad")
        line("? ", text(answer.result.log.title(trace)), ": ", verdict)
    show_rest(len(answer.verdicts) - MOST_VERDICTS_SHOWN, "  ")


def _start_screen(json: bool) -> None:
    if out.is_terminal and not json:
        out.clear()
