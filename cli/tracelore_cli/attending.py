"""A terminal as the caller of the API."""

from __future__ import annotations

import signal
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import TYPE_CHECKING

import typer

from tracelore.deadline import Deadline, Progress
from tracelore.queries.caller import Caller, called_by
from tracelore_cli.status import Status
from tracelore_cli.terminal import progress, show_problems
from tracelore_grammar.source import Problem

if TYPE_CHECKING:
    from tracelore.learning.result import LearnResult


class _Terminal(Caller):
    def __init__(self, live: bool) -> None:
        self._live = live
        self.deadline = Deadline()

    def tell(self, problems: Iterable[Problem]) -> None:
        show_problems(problems)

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
        from tracelore_cli.reports.learn import follow

        return follow(results, stream=listing and self._live)

    @property
    def interrupted(self) -> bool:
        return self.deadline.cancelled


@contextmanager
def attending(*, live: bool) -> Iterator[None]:
    """`live` lets a list be printed as it grows."""
    terminal, previous = _Terminal(live), signal.getsignal(signal.SIGINT)
    try:
        with called_by(terminal):
            yield
    finally:
        signal.signal(signal.SIGINT, previous)
        if terminal.interrupted:
            raise typer.Exit(Status.INTERRUPTED)
