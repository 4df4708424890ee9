"""One open document: its text, its worker, and the answers that have come back."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from itertools import islice
from typing import Literal, Protocol

from tracelore.wording import counted
from tracelore_grammar import syntax
from tracelore_grammar.source import Problem
from tracelore_server.board import Board, N
from tracelore_server.draft import Draft
from tracelore_server.messages import (
    Answered,
    Asked,
    Done,
    Event,
    FilesChanged,
    Revision,
    Stop,
    Working,
)
from tracelore_server.notes import Alphabet, Command, Panel
from tracelore_server.settings import Settings
from tracelore_server.supervisor import Worker
from tracelore_server.text import Text

State = Literal["working", "ready", "stale", "failed"]

PATIENCE_SECONDS = 20
"""A worker that takes longer to turn to a new revision is stuck, and is replaced."""
CRASHES_PER_REVISION = 3
MOST_FINDINGS = 1_000
"""An editor stalls on many more marks, and nobody reads them."""
_NEEDS_WORKER = (
    *(syntax.SpecLine, syntax.Learn, syntax.Mine, syntax.Classify, syntax.Use, syntax.PatternLine),
    *(syntax.PlanBlock, syntax.TaskBlock, syntax.ActionBlock, syntax.MethodBlock, syntax.Htn),
)


class Audience(Protocol):
    def answers_changed(self, file: OpenFile) -> None: ...

    def status_changed(self, file: OpenFile) -> None: ...

    def asked(self, file: OpenFile, question: Asked) -> None: ...


class OpenFile:
    def __init__(self, uri: str, source: str, text: Text, audience: Audience) -> None:
        self.uri, self.source, self.text = uri, source, text
        self.version = 0
        self.settings = Settings()
        self.draft = Draft("", source)
        self._audience = audience
        self._board = Board()
        self._revision = Revision(0, source, "", self.settings)
        self._state: State = "ready"
        self._activity = ""
        self._worker: Worker | None = None
        self._watchdog: asyncio.TimerHandle | None = None
        self._crashes = 0

    @property
    def status(self) -> tuple[State, str]:
        if self._state == "ready" and self.draft.spoiled:
            return "stale", f"{counted(len(self.draft.spoiled), 'block')} with errors"
        return self._state, self._activity

    def notes(self, kind: type[N]) -> Iterator[tuple[N, bool]]:
        return self._board.notes(kind, self.draft, self._revision.number)

    def used(self) -> list[Alphabet]:
        return [alphabet for alphabet, _ in self.notes(Alphabet)]

    def problems(self) -> list[Problem]:
        findings = islice((problem for problem, _ in self.notes(Problem)), MOST_FINDINGS)
        return sorted(dict.fromkeys([*self.draft.problems, *findings]), key=lambda p: p.place)

    def update(self, version: int, settings: Settings) -> None:
        """Take in changes to `text`. Half-typed text that means nothing new starts no work."""
        self.version, self.settings = version, settings
        self.draft = Draft(str(self.text), self.source, self.draft)
        if (self.draft.sound_text, settings) != (self._revision.text, self._revision.settings):
            self.revise()

    def revise(self, command: Command | None = None, line: int = 0) -> None:
        number, text = self._revision.number + 1, self.draft.sound_text
        self._revision = Revision(number, self.source, text, self.settings, command, line)
        self._crashes = 0
        if self._worker or any(map(self.draft.document.statements, _NEEDS_WORKER)):
            self._send()

    def stop(self) -> None:
        if self._worker and self._state == "working":
            self._worker.send(Stop())

    async def peek(self, line: int, *, pictures: bool, seconds: float) -> Panel | None:
        stale = self.draft.evidence_is_spoiled or self.draft.number_at(line) in self.draft.spoiled
        return await self._worker.peek(line, pictures, stale, seconds) if self._worker else None

    def close(self) -> None:
        self._call_off_watchdog()
        if self._worker:
            self._worker.kill()
        self._worker = None

    def _send(self) -> None:
        self._state, self._activity = "working", "working"
        self._worker = self._worker or Worker(self._on_event, self._replace_worker)
        self._worker.send(self._revision)
        self._call_off_watchdog()
        self._watchdog = asyncio.get_running_loop().call_later(
            PATIENCE_SECONDS, self._replace_worker
        )

    def _on_event(self, event: Event) -> None:
        if event.revision != self._revision.number:
            return
        self._call_off_watchdog()
        match event:
            case Working():
                self._activity = event.activity
            case Answered():
                self._board.post(self.draft, event.revision, event.line, event.notes)
            case Done():
                self._board.drop_older_than(event.revision)
                self._state, self._activity = "ready", event.summary
            case Asked():
                self._audience.asked(self, event)
            case FilesChanged():
                self.revise()
        if not isinstance(event, Working):
            self._audience.answers_changed(self)
        if not isinstance(event, Answered):
            self._audience.status_changed(self)

    def _replace_worker(self) -> None:
        self.close()
        self._crashes += 1
        # A new number makes the dead worker's answers stale, interim ones included.
        number = self._revision.number + 1
        self._revision = Revision(number, self.source, self._revision.text, self.settings)
        if self._crashes < CRASHES_PER_REVISION:
            self._send()
        else:
            self._state = "failed"
            self._activity = "the worker keeps crashing; see the server's log, or edit to try again"
        self._audience.answers_changed(self)
        self._audience.status_changed(self)

    def _call_off_watchdog(self) -> None:
        if self._watchdog:
            self._watchdog.cancel()
