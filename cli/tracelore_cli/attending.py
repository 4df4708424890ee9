"""A terminal as the caller of the API. Rich is loaded only once there is something to show."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager
from typing import TYPE_CHECKING

import typer

from tracelore.deadline import Deadline, Progress
from tracelore.queries.caller import Caller, called_by
from tracelore_cli.progress import progress
from tracelore_cli.status import Status
from tracelore_grammar.source import Problem

if TYPE_CHECKING:
    from rich.text import Text

    from tracelore.learning.result import LearnResult


class _Terminal(Caller):
    def __init__(self, command: Sequence[str], live: bool) -> None:
        self.command = command
        self._live = live
        self.deadline = Deadline()

    def tell(self, problems: Iterable[Problem]) -> None:
        if problems := list(problems):
            from tracelore_cli.terminal import show_problems

            show_problems(problems)

    def spelled(self, advice: str) -> str:
        return advice

    def watching(self) -> AbstractContextManager[Progress]:
        return progress()

    def searching(self, deadline: Deadline | None = None) -> Deadline:
        """Ctrl-C cancels it, so that the command still reports. A second one stops it at once."""

        def cancel(*_: object) -> None:
            signal.signal(signal.SIGINT, signal.default_int_handler)
            self.deadline.cancel()

        signal.signal(signal.SIGINT, cancel)
        return self.deadline

    def follow(self, results: Iterator[LearnResult], listing: bool) -> LearnResult:
        """The results before the last are shown live, and a list is printed as it grows."""
        if not (sys.stderr.isatty() or (listing and self._live)):
            return super().follow(results, listing)
        from tracelore.views.reports.learn import sized
        from tracelore_cli.drawing import draw
        from tracelore_cli.terminal import err

        printed = 0
        with ExitStack() as stack:
            status = None
            for result in results:
                if listing and self._live and len(result.formulas) > printed:
                    stack.close()
                    draw(map(sized, result.formulas[printed:]))
                    printed = len(result.formulas)
                elif err.is_terminal and not printed and result.outcome.value == "searching":
                    status = status or stack.enter_context(err.status(""))
                    status.update(_best_so_far(result))
        return result

    @property
    def interrupted(self) -> bool:
        return self.deadline.cancelled


def _best_so_far(result: LearnResult) -> Text:
    from rich.text import Text

    from tracelore.views.reports.learn import standing
    from tracelore_cli.drawing import styled
    from tracelore_cli.terminal import err

    if result.formula is None:
        return Text(f"searching; none below size {result.lower_bound}", "quiet")
    status = styled((standing(result), "  ", result.formula if result.formula.size < 200 else ""))
    status.truncate(err.width - 3, overflow="ellipsis")
    return status


@contextmanager
def attending(command: Sequence[str], *, live: bool) -> Iterator[None]:
    """`live` lets a list be printed as it grows."""
    terminal, previous = _Terminal(command, live), signal.getsignal(signal.SIGINT)
    try:
        with called_by(terminal):
            yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if terminal.interrupted:
            raise typer.Exit(Status.INTERRUPTED)
