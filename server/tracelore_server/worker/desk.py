"""Works on the newest revision, and drops it the moment that a newer one arrives."""

from __future__ import annotations

import queue
import time
from collections.abc import Callable

from tracelore.deadline import Deadline
from tracelore.queries.answers import Answer, ClassifyAnswer, LearnAnswer, Refusal, SpecAnswer
from tracelore.queries.session import Session
from tracelore.wording import counted
from tracelore_grammar import syntax
from tracelore_grammar.document import Document
from tracelore_grammar.parser import parse_document
from tracelore_server.messages import Answered, Done, FilesChanged, Peek, Revision, Working
from tracelore_server.notes import Panel
from tracelore_server.worker.annotating import annotate
from tracelore_server.worker.requests import carry_out

PROGRESS_SECONDS = 0.2
FLICKER_SECONDS = 0.1


class Desk:
    def __init__(self, send: Callable[[object], None]) -> None:
        self.send = send
        self._session = Session()
        self._inbox: queue.SimpleQueue[tuple[Revision, Deadline]] = queue.SimpleQueue()
        self._deadline = Deadline()
        self._stopped: Deadline | None = None
        """The deadline of the last round that the user ended."""
        self._started = self._finished = 0
        self._outdated: int | None = None
        self._reported = 0.0
        self._document = parse_document("")
        self._answers: dict[int, Answer] = {}

    def receive(self, revision: Revision) -> None:
        superseded, self._deadline = self._deadline, Deadline()
        self._inbox.put((revision, self._deadline))
        superseded.cancel()

    def stop(self) -> None:
        self._stopped = self._deadline
        self._deadline.cancel()

    def look_at_files(self) -> None:
        """A round that a changed log began runs to its end, as the log may never stop growing."""
        revision = self._started
        if self._finished != revision and self._outdated == revision - 1:
            return
        if self._session.evidence.used.outdated():
            self._outdated = revision
            self.send(FilesChanged(revision))

    def describe(self, peek: Peek) -> Panel | None:
        from tracelore_server.worker.describing import describe

        return describe(self._document, list(self._answers.values()), peek)

    def work(self) -> None:
        while True:
            revision, deadline = self._inbox.get()
            if self._inbox.empty():
                self._answer(revision, deadline)
            if deadline is self._stopped:
                self._session.halt()

    def _answer(self, revision: Revision, deadline: Deadline) -> None:
        self._started = revision.number
        self.send(Working(revision.number, "working"))
        document = parse_document(revision.text, revision.source, self._document)
        self._document, self._answers = document, {}
        self._session.timeout = revision.settings.timeout
        if revision.command:
            now = self._session.begin(document, deadline, self._report)
            if event := carry_out(revision, now):
                self.send(event)
        for answer in self._session.answers(document, deadline, self._report):
            if not self._inbox.empty():
                return
            if _would_flicker(answer):
                continue
            self._answers[answer.block.line] = answer
            notes = tuple(annotate(answer, document, revision.settings))
            self.send(Answered(revision.number, answer.block.line, notes))
            if not answer.final:
                self._report(f"searching for line {answer.block.line}", 0, None)
        self._finished = revision.number
        self.send(Done(revision.number, _summary(document, list(self._answers.values()))))

    def _report(self, stage: str, done: int, total: int | None) -> None:
        if time.monotonic() - self._reported >= PROGRESS_SECONDS:
            self._reported = time.monotonic()
            self.send(Working(self._started, f"{stage}, {done / total:.0%}" if total else stage))


def _would_flicker(answer: Answer) -> bool:
    """Most searches have a formula at once. Until then, the stale hint is better than none."""
    if not isinstance(answer, LearnAnswer) or answer.final:
        return False
    return answer.result.formula is None and answer.result.seconds < FLICKER_SECONDS


def _summary(document: Document, answers: list[Answer]) -> str:
    violated = sum(isinstance(answer, SpecAnswer) and not answer.yes for answer in answers)
    specs = counted(len(document.statements(syntax.SpecLine)), "spec")
    parts = [f"{violated:,} of {specs} violated"] if violated else []
    parts += dict.fromkeys(filter(None, map(_shortfall, answers)))
    return "; ".join(parts) or "up to date"


def _shortfall(answer: Answer) -> str:
    match answer:
        case LearnAnswer() if answer.result.conflicts and not answer.yes:
            return "a trace is both + and -"
        case _ if answer.bad_input or isinstance(answer, Refusal):
            return "some answers have problems"
        case LearnAnswer() if answer.stopped:
            return "search stopped"
        case LearnAnswer() | ClassifyAnswer() if not answer.yes:
            return "no formula found"
    return ""
