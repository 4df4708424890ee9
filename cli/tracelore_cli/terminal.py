"""The one look of every report. Reports go to standard output, all else to standard error."""

from __future__ import annotations

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from rich.console import Console
from rich.text import Text
from rich.theme import Theme

from tracelore.deadline import Progress, no_progress
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.source import Problem

if TYPE_CHECKING:
    from rich.table import Table

THEME = Theme(
    {
        "heading": "bold",
        "formula": "bold cyan",
        "good": "green",
        "bad": "red",
        "unsure": "yellow",
        "quiet": "dim",
        "error": "bold red",
        "warning": "yellow",
        "note": "dim",
    }
)
PROGRESS_DELAY_SECONDS = 0.7

# Markup, emoji codes and highlighting are off, so that users' text stays text.
out = Console(theme=THEME, markup=False, emoji=False, highlight=False)
err = Console(theme=THEME, markup=False, emoji=False, highlight=False, stderr=True)


def text(value: object, style: str = "") -> Text:
    """Anything that came from a user, made safe to show."""
    return Text(escape_unprintable(str(value)), style)


def line(*parts: Text | str) -> None:
    """Print without wrapping, so that a formula or path can be copied whole."""
    out.print(Text.assemble(*parts), soft_wrap=True)


def table(*columns: str, numeric: Iterable[str] = ()) -> Table:
    from rich.table import Table

    result = Table(box=None, pad_edge=False, header_style="quiet")
    for column in columns:
        result.add_column(column, justify="right" if column in numeric else "left", overflow="fold")
    return result


def show_problems(problems: Iterable[Problem]) -> None:
    for problem in problems:
        place, severity = str(problem.place), problem.severity.value
        parts = [text(f"{place}: " if place else "", "heading"), Text(f"{severity}: ", severity)]
        # A pipe gets one line for each, and a terminal breaks between words.
        err.print(Text.assemble(*parts, text(problem.message)), soft_wrap=not err.is_terminal)


@contextmanager
def progress() -> Iterator[Progress]:
    """A progress bar that appears on a terminal once the work turns out to be slow."""
    if not err.is_terminal:
        yield no_progress
        return
    from rich import progress as bars

    columns = bars.TextColumn("{task.description}", markup=False), bars.BarColumn()
    display = bars.Progress(
        *columns, bars.TimeElapsedColumn(), console=err, transient=True, redirect_stdout=False
    )
    task = display.add_task("working", total=None)

    def update(stage: str, done: int, total: int | None) -> None:
        display.tasks[0].total = total
        display.update(task, description=escape_unprintable(stage), completed=done)

    timer = threading.Timer(PROGRESS_DELAY_SECONDS, display.start)
    timer.start()
    try:
        yield update
    finally:
        timer.cancel()
        timer.join()
        display.stop()
