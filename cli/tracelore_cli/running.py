"""Answering a file for `tracelore run`, once or after each change."""

from __future__ import annotations

import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

from rich.text import Text

from tracelore.deadline import Deadline
from tracelore.queries.answers import (
    Answer,
    Answers,
    LearnAnswer,
    latest,
)
from tracelore.queries.file_run import FileRun
from tracelore.views.json.run import answers_json
from tracelore.views.reports.run import outline
from tracelore_cli.presenting import present
from tracelore_cli.progress import progress
from tracelore_cli.status import Status
from tracelore_cli.terminal import err, out, show_problems
from tracelore_grammar.source import InputError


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
    whole = Answers(answers)
    show_problems(whole.problems)
    present(whole, outline(answers), answers_json, json, html, [file])
    if any(answer.bad_input for answer in answers):
        return Status.BAD_INPUT
    return Status.DONE if all(answer.yes for answer in answers) else Status.NO


def keep_reporting(
    running: FileRun, show: Callable[[list[Answer]], Status], json: bool
) -> NoReturn:
    """Until Ctrl-C. With `json`, each version of the file gives one line."""
    while True:
        try:
            with running.until_edited() as deadline:
                answers = collect(running, deadline)
            if deadline.cancelled:
                continue
            _start_screen(json)
            show(answers)
        except InputError as error:
            _start_screen(json)
            show_problems(error.problems)
        sys.stdout.flush()
        err.print(Text(f"\n{time.strftime('%X')} Watching for changes; Ctrl-C stops.", "quiet"))
        running.wait_for_change()


def _start_screen(json: bool) -> None:
    if out.is_terminal and not json:
        out.clear()
