"""The traces that a document's questions are about, rebuilt only when an edit touches them."""

from __future__ import annotations

from tracelore.deadline import Progress
from tracelore.model.log import Log
from tracelore.traces.lore import with_plans, written_and_used
from tracelore.traces.lore_uses import UsedLogs
from tracelore_grammar import syntax
from tracelore_grammar.document import Document
from tracelore_grammar.source import InputError, Problem

_READING = syntax.Use | syntax.ReadLine | syntax.EventLine
_EVIDENCE = syntax.Props | syntax.TraceLine | _READING | syntax.Htn | syntax.Domain


class Evidence:
    def __init__(self, generation: int = 0) -> None:
        self.used = UsedLogs()
        self.log = Log.of([])
        self.problems: list[Problem] = []
        self.generation = generation
        """Rises when the traces change, and not when they merely move."""
        self._outdated = False
        self._statements: list[syntax.Statement | None] = []
        self._layout: list[tuple[int, str]] = []

    def refresh(self, document: Document) -> None:
        """Forget the used files that have changed."""
        self._outdated |= self.used.refresh(document)

    def update(self, document: Document, progress: Progress) -> None:
        blocks = [block for block in document.blocks if isinstance(block.statement, _EVIDENCE)]
        layout = [(block.line, block.text) for block in blocks]
        self.refresh(document)
        if layout == self._layout and not self._outdated:
            return
        self.used.progress = progress
        self.log, self.problems = written_and_used(document, self.used)
        try:
            self.log = with_plans(self.log, document)
        except InputError as error:
            self.problems += error.problems
        statements = [block.statement for block in blocks]
        self.generation += self._outdated or statements != self._statements
        self._statements, self._layout, self._outdated = statements, layout, False
