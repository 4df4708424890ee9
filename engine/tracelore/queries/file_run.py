"""A `.lore` file on disk, answered once or whenever it changes."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.queries.answers import Answer, Refusal, SpecAnswer
from tracelore.queries.session import Session
from tracelore.traces.detection import BY_SUFFIX
from tracelore.traces.lore_uses import Stamp, stamp_of
from tracelore.traces.text import Source
from tracelore_grammar.declarations import require_sound
from tracelore_grammar.document import Document
from tracelore_grammar.parser import parse_document

POLL_SECONDS = 0.1


class FileRun:
    def __init__(self, path: str, session: Session | None = None) -> None:
        self._path = path
        self._session = session or Session()
        self._document: Document | None = None
        self._stamp: Stamp = ()

    def answers(self, deadline: Deadline, progress: Progress = no_progress) -> Iterator[Answer]:
        """Read the file as it is now. Raises `InputError` with all its errors, if it has any."""
        self._stamp = stamp_of([self._path])
        if self._document:
            self._session.evidence.refresh(self._document)
        source = Source(self._path)
        if BY_SUFFIX.get(source.suffix, "lore") != "lore":
            raise source.error("run answers the questions of a .lore file; for a log, use mine")
        self._document = parse_document(source.text(), source.name, self._document)
        answers = self._session.answers(require_sound(self._document), deadline, progress)
        return map(_unless_on_nothing, answers)

    def edited(self) -> bool:
        return stamp_of([self._path]) != self._stamp

    def wait_for_change(self) -> None:
        """Until the file, or one that it uses, is no longer as it was read."""
        while not (self.edited() or self._session.evidence.used.outdated()):
            time.sleep(POLL_SECONDS)
        # An editor may empty the file before it writes it.
        time.sleep(POLL_SECONDS / 4)

    @contextmanager
    def until_edited(self) -> Iterator[Deadline]:
        """A deadline that an edit cancels. A used log does not, since it may never stop growing."""
        deadline, over = Deadline(), threading.Event()

        def watch() -> None:
            while not over.wait(POLL_SECONDS):
                if self.edited():
                    deadline.cancel()

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield deadline
        finally:
            over.set()


def _unless_on_nothing(answer: Answer) -> Answer:
    """In an editor, specs without traces are an unfinished file. In a run they must not pass."""
    if isinstance(answer, SpecAnswer):
        faults = [p for p in answer.checked.problems if p.is_error and not p.place.source]
        if faults:
            return Refusal(answer.block, problems=tuple(faults))
    return answer
