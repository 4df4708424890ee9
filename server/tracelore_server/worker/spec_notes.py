"""A checked spec: its count, and a mark at the very state where each trace breaks it."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice

import numpy as np

from tracelore.model.slicing import write_key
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
    text += f", {len(result.pending):,} pending" if len(result.pending) else ""
    negatives = len(result.caught) + len(result.missed)
    caught = f"catches {len(result.caught):,} of {negatives:,} bad" if negatives else ""
    words = answer.checked.english(spec)
    yield Hint(
        answer.block.line,
        text if total or len(result.pending) else "no traces to check",
        caught,
        words,
        below_block=True,
    )

    written = np.array([source == page.document.source for source in log.sources], np.bool_)
    is_here = written[result.violations.traces]
    marks = (
        (failure, step, found)
        for failure in map(result.violations.__getitem__, np.flatnonzero(is_here).tolist())
        for step, found in zip(failure.steps, failure.blames(spec.formula), strict=True)
    )
    for failure, step, found in islice(marks, MOST_MARKED):
        key = f" for {write_key(failure.key)}" if failure.key else ""
        message = f"breaks {spec.title}{key} at step {step}: {found.reason}"
        yield Problem(message, page.place_of(log, failure.trace, step), related=(spec.place,))
    if len(used := np.flatnonzero(~is_here)):
        linked = [result.violations[number] for number in used[:MOST_LINKED].tolist()]
        message = (
            f"broken by {counted(len(used), result.unit)} of used files, such as "
            f"{page.failure_title(linked[0])} at step {linked[0].step}: "
            f"{linked[0].why(spec.formula).reason}"
        )
        places = tuple(page.place_of(log, failure.trace, failure.step) for failure in linked)
        yield Problem(message, spec.place, related=places)
