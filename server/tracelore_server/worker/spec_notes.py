"""A checked spec: its count, and a mark at the very state where each trace breaks it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

from tracelore.logic.checking import why
from tracelore.logic.english import english
from tracelore.queries.answers import SpecAnswer
from tracelore.wording import counted
from tracelore_grammar.source import Problem
from tracelore_server.notes import Hint, Note
from tracelore_server.worker.page import Page

MOST_MARKED = 100
MOST_LINKED = 5


def checked(answer: SpecAnswer, page: Page) -> Iterator[Note]:
    result, log = answer.result, answer.checked.log
    spec, total = result.spec, result.satisfied + result.violated
    text = f"{'✗' if result.violated else '✓'} {result.satisfied:,} of {total:,} pass"
    negatives = len(result.caught) + len(result.missed)
    caught = f"catches {len(result.caught):,} of {negatives:,} bad" if negatives else ""
    words = english(spec.formula, events=answer.checked.events)
    yield Hint(
        answer.block.line, text if total else "no traces to check", caught, words, below_block=True
    )

    failures = result.violations.pairs()
    here = (pair for pair in failures if log.sources[pair[0]] == page.document.source)
    for trace, step in islice(here, MOST_MARKED):
        message = f"breaks {spec.title} at step {step}: {why(spec.formula, log, trace).reason}"
        yield Problem(message, page.place_of(log, trace, step), related=(spec.place,))
    if used := [pair for pair in failures if log.sources[pair[0]] != page.document.source]:
        trace, step = used[0]
        message = (
            f"broken by {counted(len(used), 'trace')} of used files, such as "
            f"{page.title(log, trace)} at step {step}: {why(spec.formula, log, trace).reason}"
        )
        places = tuple(page.place_of(log, *pair) for pair in used[:MOST_LINKED])
        yield Problem(message, spec.place, related=places)
