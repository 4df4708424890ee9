"""Answers a document's questions, again and again as it changes."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from tracelore.deadline import Deadline, Progress, no_progress
from tracelore.learning.classification.labels import TooFewClasses
from tracelore.learning.options import LearnOptions
from tracelore.queries import questions
from tracelore.queries.answers import Answer, Refusal
from tracelore.queries.evidence import Evidence
from tracelore.queries.questions import Round, Workbench
from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_grammar.source import InputError, Problem, Severity

FIRST_TURN_SECONDS = 0.3


@dataclass
class Session:
    """Broken blocks are ignored. `timeout` is for the lines that set none."""

    timeout: float = LearnOptions.timeout

    def __post_init__(self) -> None:
        self.evidence = Evidence()
        self._workbench = Workbench()

    def begin(self, document: Document, deadline: Deadline, progress: Progress) -> Round:
        """Take in the document's traces, if anything asks about them."""
        if any(isinstance(b.statement, syntax.Question | syntax.Use) for b in document.blocks):
            self.evidence.update(document, progress)
        else:
            self.evidence = Evidence(self.evidence.generation + 1)
        self._workbench.start_round()
        return Round(document, self.evidence, self._workbench, self.timeout, deadline, progress)

    def halt(self) -> None:
        """The user has stopped the searches: only a change to their traces resumes them."""
        self._workbench.halt_searches()

    def answers(
        self, document: Document, deadline: Deadline, progress: Progress = no_progress
    ) -> Iterator[Answer]:
        """Quick answers first. A later answer for a block replaces the earlier one.

        Once the deadline passes, each question gets the best that is known.
        """
        now = self.begin(document, deadline, progress)
        asking = [
            block for block in document.blocks if isinstance(block.statement, syntax.Question)
        ]
        for block, _ in document.statements(syntax.Use):
            yield from _guarded(block, questions.use(now, block))
        for block, _ in document.statements(syntax.PatternLine)[:1]:
            yield from _guarded(block, questions.patterns(now))
        if now.evidence.problems:
            yield from (Refusal(block, problems=tuple(now.evidence.problems)) for block in asking)
            asking = []
        elif document.statements(syntax.SpecLine):
            yield from questions.specs(now)

        searches = [b for b in asking if isinstance(b.statement, syntax.Learn | syntax.Classify)]
        others = [
            (b, questions.mine(now, b)) for b in asking if isinstance(b.statement, syntax.Mine)
        ]
        if domain := questions.htn_block(document):
            others.append((domain, questions.htn(now, domain)))
        if len(searches) + len(others) > 1:
            for block in searches:
                yield from _guarded(block, questions.search(now, block, FIRST_TURN_SECONDS))
        for block, work in others:
            yield from _guarded(block, work)
        for block in searches:
            yield from _guarded(block, questions.search(now, block, math.inf))
        self._workbench.finish_round()


def _guarded(block: Block, answers: Iterator[Answer]) -> Iterator[Answer]:
    """One bad question spoils only itself."""
    try:
        yield from answers
    except TooFewClasses as error:
        # Like `learn` before the first negative trace, the file is unfinished and not wrong.
        yield Refusal(block, problems=(Problem(str(error), block.place(), Severity.WARNING),))
    except InputError as error:
        yield Refusal(block, problems=error.problems)
