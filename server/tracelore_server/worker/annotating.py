"""An answer as the notes that an editor shows."""

from __future__ import annotations

import os
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    Refusal,
    SpecAnswer,
    UseAnswer,
)
from tracelore.wording import counted
from tracelore_grammar import syntax
from tracelore_grammar.document import Document
from tracelore_grammar.source import Problem
from tracelore_server.notes import Alphabet, Hint, Note
from tracelore_server.settings import Settings
from tracelore_server.worker import formula_notes, plan_notes, rule_notes, spec_notes
from tracelore_server.worker.page import Page

MOST_NAMES = 5_000


def annotate(answer: Answer, document: Document, settings: Settings) -> Iterator[Note]:
    page, line = Page(document), answer.block.line
    folder = f"{Path(document.source).parent}{os.sep}"
    for problem in answer.problems:
        from tracelore_server.features.mending import at_the_name

        marked = at_the_name(page.block_at(problem.place.line), problem)
        # An editor's paths are absolute, and would push the cause out of sight.
        marked = replace(marked, message=marked.message.removeprefix(folder))
        yield from _marked_together(marked, document.source)
    match answer:
        case Refusal() if isinstance(answer.block.statement, syntax.Question):
            cause = answer.problems[0].place.line
            reason = "" if page.block_at(cause) is answer.block else f"see line {cause}"
            yield Hint(line, "no answer", f"✗ {reason or 'see the error'}", below_block=True)
        case UseAnswer(log=log):
            counts = f"{counted(len(log), 'trace')}, {counted(len(log.steps), 'step')}"
            yield Hint(line, counts, below_block=True)
            classes = sorted(filter(None, set(log.classes)))
            yield Alphabet(
                line,
                log.propositions[:MOST_NAMES],
                tuple(classes[:MOST_NAMES]),
                tuple(log.attributes),
                complete=max(len(log.propositions), len(classes)) <= MOST_NAMES,
            )
        case SpecAnswer():
            yield from spec_notes.checked(answer, page)
        case LearnAnswer():
            yield from formula_notes.learned(answer, page, settings.multiline != "off")
        case MineAnswer():
            yield from rule_notes.mined(answer, page, settings.rules, settings.multiline != "off")
        case ClassifyAnswer():
            yield from formula_notes.classified(answer, page)
        case HtnAnswer():
            yield from plan_notes.domain(answer, page)


def _marked_together(problem: Problem, source: str) -> Iterator[Problem]:
    """Lines that conflict are each marked, and each points to the others."""
    places = list(dict.fromkeys([problem.place, *problem.related]))
    for place in places:
        if place.source == source:
            others = tuple(other for other in places if other != place)
            fixes = problem.fixes if place == problem.place else ()
            yield replace(problem, place=place, related=others, fixes=fixes)
