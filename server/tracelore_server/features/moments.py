"""What a hover says within a trace: where and when a step is, and what holds there."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from contextlib import suppress

from tracelore.logic.vocabulary import with_comparisons
from tracelore.model.log import Log
from tracelore.model.slicing import slice_log, write_key
from tracelore.model.spec import Spec
from tracelore.traces.lore import usable_specs, written_log
from tracelore_grammar import syntax
from tracelore_grammar.declarations import declared_propositions
from tracelore_grammar.durations import say_duration
from tracelore_grammar.source import InputError, refuse_errors
from tracelore_grammar.states import run_spans
from tracelore_server.draft import Draft, Spot
from tracelore_server.features.explaining import truth_at
from tracelore_server.notes import STALE, Learned, Section

MOST_FORMULAS = 6
MOST_SLICES = 3
"""A step that lacks a key may be in thousands."""


def moment(
    draft: Draft, spot: Spot, line: syntax.TraceLine, learned: Sequence[tuple[Learned, bool]]
) -> Iterator[Section]:
    spans = run_spans(spot.block.text, line.runs_start)
    index = bisect_left(spans, spot.offset, key=lambda span: span.end)
    if index == len(spans) or spot.offset < spans[0].start:
        return
    step = 1 + sum(run.times for run in line.runs[:index])
    elapsed = say_duration(sum(line.gaps[: index + 1]), exactly=True) if line.gaps else ""
    if not spans[index].touches(spot.offset):
        if line.gaps and line.gaps[index]:
            gap = say_duration(line.gaps[index], exactly=True)
            yield Section(f"Step {step:,} comes {gap} after the one before, and {elapsed} in.")
        return
    log, specs = written_log([spot.block]), _specs(draft, learned)
    when = f", {elapsed} after the start" if elapsed and step > 1 else ""
    yield Section(f"Step {step:,} of {len(log.steps):,}{when}." + " At this step:" * bool(specs))
    for title, spec in specs[:MOST_FORMULAS]:
        try:
            yield from _truths(title, spec, log, step, declared_propositions(draft.document))
        except InputError as error:
            yield Section(f"{title}: {error.problems[0].message.partition(';')[0]}.")


def _specs(draft: Draft, learned: Sequence[tuple[Learned, bool]]) -> list[tuple[str, Spec]]:
    found = [
        (f"Learned at line {each.line}{f' ({STALE})' * stale}", Spec(each.formula, per=each.per))
        for each, stale in learned
    ]
    with suppress(InputError):
        found += [(f"Spec at line {b.line}", spec) for b, spec in usable_specs(draft.document)[0]]
    return found


def _truths(title: str, spec: Spec, log: Log, step: int, declared: list[str]) -> Iterator[Section]:
    log, problems = with_comparisons(log, [spec], declared)
    refuse_errors(problems)
    slices = slice_log(log, spec.per, spec.formula.propositions())
    rows = (slices.rows == step - 1).nonzero()[0][:MOST_SLICES].tolist()
    if not rows:
        yield Section(f"{title}: this step is in none of its slices.")
    for row in rows:
        index = int(slices.log.offsets.searchsorted(row, "right")) - 1
        own_step = row - int(slices.log.offsets[index]) + 1
        key = f", for {write_key(slices.key(index))}" if spec.per else ""
        yield Section(f"{title}{key}:", truth_at(spec.formula, slices.log, index, own_step))
