"""The search's one inner loop: which of these formulas, in which of these contexts, cost little?

It runs on numpy until the compiled kernel is worth its loading time, and while that compiles, so
nothing ever waits for numba. Both give the same hits, so no answer depends on which ran.
"""

from __future__ import annotations

import os
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.learning.search import native
from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import Programs, advance
from tracelore.learning.search.sample import Matrix, Objective, Words

Integers = NDArray[np.int64]

_NUMPY_SLOWDOWN = 15
_CALL_NANOSECONDS = 40_000
_WORTH_THREADS_NANOSECONDS = 400_000
_NUMPY_BATCH_WORDS = 1 << 16


class Hits(NamedTuple):
    """Ordered by program, then by candidate."""

    program: Integers
    candidate: Integers
    cost: Integers


class Columns(NamedTuple):
    """What programs run on: the sample's layout, and the columns that their operands name."""

    words: Words
    bank: Matrix
    extras: Matrix


class Sieve:
    def __init__(self, jobs: int | None = None) -> None:
        self._threads = min(jobs or _cores(), _cores())
        self._numpy_seconds = 0.0
        self.work = 0.0
        """Estimated nanoseconds, from sizes alone, so that a schedule built on it repeats."""

    def sift(
        self,
        columns: Columns,
        programs: Programs,
        candidates: Matrix,
        span: range,
        objective: Objective,
        budget: int | Integers,
    ) -> Hits:
        """Each program and column in `span` that together cost at most the program's budget."""
        budgets = np.empty(len(programs), np.int64)
        budgets[:] = budget
        work = len(programs) * program_work(columns.words, programs, span, objective, budgets)
        self.work += work + _CALL_NANOSECONDS
        if kernel := native.kernel_if_worth(self._numpy_seconds + work * 1e-9 * _NUMPY_SLOWDOWN):
            threads = self._threads if work > _WORTH_THREADS_NANOSECONDS else 1
            table = _table(columns.words, objective)
            found = _compiled(kernel, threads, columns, programs, budgets, candidates, span, table)
        else:
            started = time.perf_counter()
            found = _interpreted(columns, programs, budgets, candidates, span, objective)
            self._numpy_seconds += time.perf_counter() - started
        return Hits(*found[np.argsort(found[:, 0], kind="stable")].T)


def program_work(
    words: Words, programs: Programs, span: range, objective: Objective, budget: int | Integers
) -> float:
    """Roughly the nanoseconds that one of the programs takes."""
    width = len(words.tier)
    first_verdict = int(np.argmin(words.tier[1:])) + 1 if width > 1 and words.tier[1] else 1
    words_read = 1.8 * first_verdict
    if not all(objective) or np.any(budget):
        words_read += width / (2 if min(objective) == max(objective) else 4)
    return min(width, words_read) * (int(programs.shape[1]) + 3) * (0.05 * len(span) + 5)


@cache
def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores(), "tracelore-sieve")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _table(words: Words, objective: Objective) -> Matrix:
    """A row for each word, in the order in which the kernel unpacks it."""
    if objective not in words.tables:
        missed, accepted = objective
        continues = (words.tier[:, None] > 0).astype(np.uint64)
        words.tables[objective] = np.hstack(
            [
                words.mask,
                words.last,
                words.positives * np.uint64(missed > 0),
                words.negatives * np.uint64(accepted > 0),
                words.weight + np.uint64(max(missed, 1).bit_length() - 1),
                words.weight + np.uint64(max(accepted, 1).bit_length() - 1),
                continues,
                np.roll(continues, -1),
            ]
        )
    return words.tables[objective]


def _compiled(
    kernel: native.Kernel,
    threads: int,
    columns: Columns,
    programs: Programs,
    budgets: Integers,
    candidates: Matrix,
    span: range,
    table: Matrix,
) -> Integers:
    def run(part: int) -> Integers:
        # Threads take programs in turn, since neighbours cost about the same.
        stride, offset, share = threads, part, span
        if len(programs) < 4 * threads:
            stride, offset = 1, 0
            share = span[len(span) * part // threads : len(span) * (part + 1) // threads]
        mine = np.ascontiguousarray(programs[offset::stride]), budgets[offset::stride].copy()
        hits = kernel(*mine, candidates, share, columns.bank, columns.extras, table)
        hits[:, 0] = hits[:, 0] * stride + offset
        return hits

    others = [_pool().submit(run, part) for part in range(1, threads)]
    return np.concatenate([run(0), *(other.result() for other in others)])


def _interpreted(
    columns: Columns,
    programs: Programs,
    budgets: Integers,
    candidates: Matrix,
    span: range,
    objective: Objective,
) -> Integers:
    """Programs that differ only in their operands run together, on ever longer runs of words."""
    words = columns.words
    starts = np.flatnonzero(words.tier == 0).tolist()
    cuts = [starts[i] for i in (0, 2, 8) if i < len(starts)] + [len(words.tier)]
    stages = [(slice(a, b), words[a:b]) for a, b in pairwise(cuts)]
    groups: dict[bytes, list[int]] = {}
    for row, form in enumerate(programs & (steps.KIND_BITS | steps.SOURCE_BITS)):
        groups.setdefault(form.tobytes(), []).append(row)
    found = [np.empty((0, 3), np.int64)]
    batch = _NUMPY_BATCH_WORDS // cuts[1] + 1
    for jobs in map(np.array, groups.values()):
        pairs = len(jobs) * len(span)
        for first in range(0, pairs, batch):
            member, offset = np.divmod(np.arange(first, min(first + batch, pairs)), len(span))
            job, candidate, cost = jobs[member], offset + span.start, np.zeros_like(offset)
            for rows, part in stages:
                x = _run(columns, rows, part, programs, job, candidates[rows].take(candidate, 1))
                mistakes = (
                    np.bitwise_count([part.positives & ~x, part.negatives & x]) << part.weight
                )
                cost += np.dot(objective, mistakes.sum(1, dtype=np.int64))
                kept = np.flatnonzero(cost <= budgets[job])
                job, candidate, cost = job[kept], candidate[kept], cost[kept]
                if not len(kept):
                    break
            found.append(np.column_stack([job, candidate, cost]))
    return np.concatenate(found)


def _run(
    columns: Columns, rows: slice, words: Words, programs: Programs, job: Integers, x: Matrix
) -> Matrix:
    registers: dict[int, Matrix] = {}
    for position, step in reversed(list(enumerate(programs[job[0]].tolist()))):
        kind, source = step & steps.KIND_BITS, step & steps.SOURCE_BITS
        if kind == steps.STORE:
            registers[step >> steps.INDEX_SHIFT] = x
        elif kind == steps.NOT or kind in steps.UNARY_KINDS.values():
            x = advance(kind, x, x, words)
        elif kind != steps.NOTE:
            if source == steps.REGISTER:
                s = registers[step >> steps.INDEX_SHIFT]
            else:
                store = columns.extras if source == steps.EXTRA else columns.bank
                s = store[rows].take(programs[job, position] >> steps.INDEX_SHIFT, 1)
                s = s ^ words.mask if source == steps.NEGATED else s
            x = s if kind == steps.LOAD else advance(kind, x, s, words)
    return x
