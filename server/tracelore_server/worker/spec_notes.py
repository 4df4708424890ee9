"""A checked spec: its count, and a mark at the very state where each trace breaks it."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice

import numpy as np

from tracelore.model.slicing import slice_log, write_key
from tracelore.queries.answers import SpecAnswer
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Problem
from tracelore_server.notes import Hint, Note
from tracelore_server.worker.page import Page

MOST_MARKED = 100
MARKED_IN_A_FILE = 5000
"""Editors show a thousand or so, and each takes a fifth of a millisecond at every edit."""
MOST_LINKED = 5


def checked(answer: SpecAnswer, page: Page) -> Iterator[Note]:
    words = answer.checked.english(answer.result.spec)
    if answer.bad_input:
        yield Hint(answer.block.line, "no verdict", "✗ see the error", words, below_block=True)
        yield from _untimed(answer, page) if answer.result.spec.formula.uses_clock() else ()
    else:
        yield _count(answer, words)
        yield from _violations(answer, page)


def _count(answer: SpecAnswer, words: str) -> Hint:
    result = answer.result
    pending, tolerated, cases = len(result.pending), len(result.tolerated), result.cases
    total = result.satisfied + result.violated + tolerated
    among = counted(total, result.unit) if result.spec.per else f"{total:,}"
    text = f"{'✗' if result.violated else '✓'} {result.satisfied:,} of {among} pass"
    text += f", {tolerated:,} tolerated" if tolerated else ""
    text += f", {pending:,} pending" if pending else ""
    negatives = len(result.caught) + len(result.missed)
    caught = f"catches {len(result.caught):,} of {negatives:,} bad" if negatives else ""
    if cases.triggered < total:
        triggered = counted(cases.triggered, result.unit)
        words += f"\nIt is triggered in {triggered}, and met in {cases.met:,} of them."
    text = text if total or pending else "no traces to check"
    return Hint(answer.block.line, text, caught, words, below_block=True)


def _untimed(answer: SpecAnswer, page: Page) -> Iterator[Problem]:
    log, spec = answer.checked.log, answer.result.spec
    message = (
        "this trace has no times, which a bound in clock time needs; "
        "write durations between its states, as in: request 120ms reply"
    )
    lacking = []
    with suppress(InputError):
        slices = slice_log(log, spec.per, spec.formula.propositions())
        lacking = np.unique(slices.traces[~slices.log.timed]).tolist()
    for trace in islice((each for each in lacking if page.block_of(log, each)), MOST_MARKED):
        yield Problem(message, page.place_of(log, trace), related=(spec.place,))


def _violations(answer: SpecAnswer, page: Page) -> Iterator[Problem]:
    result, log, spec = answer.result, answer.checked.log, answer.result.spec
    most = min(MOST_MARKED, max(MARKED_IN_A_FILE // len(answer.checked.specs), 1))
    sources = map(log.sources.__getitem__, result.violations.traces.tolist())
    is_here = np.fromiter(map(page.document.source.__eq__, sources), np.bool_)
    marks = (
        (failure, step, found)
        for failure in result.violations.take(np.flatnonzero(is_here)[:most])
        for step, found in zip(failure.steps, failure.blames(spec.shown), strict=True)
    )
    for failure, step, found in islice(marks, most):
        key = f" for {write_key(failure.key)}" if failure.key else ""
        message = f"breaks {spec.name or spec.shown}{key} at step {step}: {found.reason}"
        misses = [found.near_miss.step] if found.near_miss else []
        steps = [step, *(int(failure.among.whole_steps(failure.index, own)) for own in misses)]
        place, *related = (page.place_of(log, failure.trace, each) for each in steps)
        yield Problem(message, place, related=(*related, spec.place))
    if len(used := np.flatnonzero(~is_here)):
        linked = [result.violations[number] for number in used[:MOST_LINKED].tolist()]
        message = (
            f"broken by {counted(len(used), result.unit)} of used files, such as "
            f"{page.failure_title(linked[0])} at step {linked[0].step}: "
            f"{linked[0].why(spec.shown).reason}"
        )
        places = tuple(page.place_of(log, failure.trace, failure.step) for failure in linked)
        yield Problem(message, spec.place, related=places)
