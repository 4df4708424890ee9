"""A progress bar that appears on a terminal once the work turns out to be slow."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from tracelore.deadline import Progress, no_progress
from tracelore_grammar.names import escape_unprintable

DELAY_SECONDS = 0.7
FRAME_SECONDS = 0.1


@contextmanager
def progress() -> Iterator[Progress]:
    """Quick work pays only for a thread, and reporting only for a tuple."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    # In the thread, these imports would wait their turn behind the work for seconds.
    from rich import progress as bars

    from tracelore_cli.terminal import err

    latest: tuple[str, int, int | None] = "working", 0, None
    ended = threading.Event()

    def update(stage: str, done: int, total: int | None) -> None:
        nonlocal latest
        latest = stage, done, total

    def show() -> None:
        if ended.wait(DELAY_SECONDS) or not err.is_terminal:
            return
        words = bars.TextColumn("{task.description}", markup=False)
        columns = words, bars.BarColumn(), bars.TimeElapsedColumn()
        with bars.Progress(
            *columns, console=err, auto_refresh=False, transient=True, redirect_stdout=False
        ) as display:
            task = display.add_task("", total=None)
            while not ended.wait(FRAME_SECONDS):
                stage, done, display.tasks[0].total = latest
                display.update(
                    task, description=escape_unprintable(stage), completed=done, refresh=True
                )

    thread = threading.Thread(target=show)
    thread.start()
    try:
        yield update
    finally:
        ended.set()
        thread.join()
