"""The search's one inner loop: which of these formulas, in which of these contexts, cost little?

It runs on numpy until the compiled kernel is worth its loading time, and while that compiles, so
nothing ever waits for numba. Both give the same hits, so no answer depends on which ran.
"""

from __future__ import annotations

import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.compiled import Compiled, Native
from tracelore.learning import operators as learned_operators
from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import Matrix, Programs, advance
from tracelore.learning.search.sample import Objective, SampleWords
from tracelore.logic import bits
from tracelore.logic.words import Layout
from tracelore_grammar import operators

Integers = NDArray[np.int64]

# Measured: numpy against the kernel, the Python around one call, and ten times a thread's start.
_NUMPY_SLOWDOWN = 15
_CALL_NANOSECONDS = 40_000
_WORTH_THREADS_NANOSECONDS = 400_000
# A block of one word fits the first cache, and a batch, or a block of long traces, the second.
_BLOCK = 1024
_CACHED_WORDS = 1 << 16


def _kernel() -> Any:
    from tracelore.learning.search.kernel import sift

    return sift


KERNEL = Compiled(
    _kernel,
    "int64(voidptr, int64, int64, CPointer(int64), int64, int64, voidptr, int64, int64, int64,"
    " voidptr, int64, voidptr, int64, voidptr, int64, int64, int64,"
    " voidptr, int64, voidptr, int64)",
    Path(__file__).with_name("kernel.py"),
    *(str(module.__file__) for module in (steps, bits, operators, learned_operators)),
)
_scratch = threading.local()


class Hits(NamedTuple):
    """Ordered by program, then by candidate."""

    program: Integers
    candidate: Integers
    cost: Integers


class Columns(NamedTuple):
    """What programs run on: the sample's layout, and the columns that their operands name."""

    words: SampleWords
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
        work = len(programs) * program_work(columns.words, programs, span, objective, budget)
        self.work += work + _CALL_NANOSECONDS
        search = columns, programs, budgets, candidates, span, objective
        if kernel := KERNEL.if_worth(self._numpy_seconds + work * 1e-9 * _NUMPY_SLOWDOWN):
            threads = self._threads if work > _WORTH_THREADS_NANOSECONDS else 1
            found = _threaded(kernel, threads, *search)
        else:
            started = time.perf_counter()
            found = _interpreted(*search)
            self._numpy_seconds += time.perf_counter() - started
        return Hits(*found[np.argsort(found[:, 0], kind="stable")].T)


def program_work(
    words: SampleWords,
    programs: Programs,
    span: range,
    objective: Objective,
    budget: int | Integers,
) -> float:
    """Roughly the nanoseconds that one of the programs takes."""
    width, words_read = len(words.weight), 1.8 * int(words.cuts[1])
    if not all(objective) or (budget if isinstance(budget, int) else budget.any()):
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


def _threaded(
    kernel: Native,
    threads: int,
    columns: Columns,
    programs: Programs,
    budgets: Integers,
    candidates: Matrix,
    span: range,
    objective: Objective,
) -> Integers:
    words, bank, extras = columns
    table, longest = words.table, words.longest_run
    stride = min(_BLOCK, max(64, _CACHED_WORDS // longest & ~7)) + 8

    def run(part: int) -> Integers:
        # Threads take programs in turn, since neighbours cost about the same.
        every, offset, share = threads, part, span
        if len(programs) < 4 * threads:
            every, offset = 1, 0
            share = span[len(span) * part // threads : len(span) * (part + 1) // threads]
        mine, limits = (np.ascontiguousarray(rows[offset::every]) for rows in (programs, budgets))
        arguments = (
            *(mine.ctypes.data, *mine.shape, limits.ctypes.data, *objective),
            *(candidates.ctypes.data, candidates.shape[1], share.start, share.stop),
            *(bank.ctypes.data, bank.shape[1], extras.ctypes.data, extras.shape[1]),
            *(table.ctypes.data, len(table), longest, words.is_sliced),
        )
        scratch = _aligned_scratch((4 + (1 + steps.REGISTERS) * longest) * stride)
        hits = np.empty((8192, 3), np.int64)
        while (count := kernel(*arguments, hits.ctypes.data, len(hits), scratch, stride)) > len(
            hits
        ):
            hits = np.empty((count, 3), np.int64)
        if every > 1:
            hits[:count, 0] = hits[:count, 0] * every + offset
        return hits[:count]

    if threads == 1:
        return run(0)
    others = [_pool().submit(run, part) for part in range(1, threads)]
    return np.concatenate([run(0), *(other.result() for other in others)])


def _aligned_scratch(words: int) -> int:
    """The address of this thread's own, which is kept so that its pages stay mapped."""
    if len(getattr(_scratch, "words", ())) < words + 8:
        _scratch.words = np.empty(words + 8, np.uint64)
        _scratch.address = (_scratch.words.ctypes.data + 63) & ~63
    return int(_scratch.address)


def _interpreted(
    columns: Columns,
    programs: Programs,
    budgets: Integers,
    candidates: Matrix,
    span: range,
    objective: Objective,
) -> Integers:
    """Programs that differ only in their operands run together, on ever longer runs of words."""
    stages = columns.words.stages
    groups: dict[bytes, list[int]] = {}
    for row, form in enumerate(programs & (steps.KIND_BITS | steps.SOURCE_BITS)):
        groups.setdefault(form.tobytes(), []).append(row)
    found = [np.empty((0, 3), np.int64)]
    batch = _CACHED_WORDS // stages[0][0].stop + 1
    for jobs in map(np.array, groups.values()):
        pairs = len(jobs) * len(span)
        for first in range(0, pairs, batch):
            member, offset = np.divmod(np.arange(first, min(first + batch, pairs)), len(span))
            job, candidate, cost = jobs[member], offset + span.start, np.zeros_like(offset)
            for rows, part in stages:
                x = candidates[rows].take(candidate, 1)
                x = part.in_every_slice(_run(columns, rows, part.layout, programs, job, x))
                wrong = [part.positives[:, None] & ~x, part.negatives[:, None] & x]
                mistakes = np.bitwise_count(wrong) << part.weight[:, None]
                cost += np.dot(objective, mistakes.sum(1, dtype=np.int64))
                kept = np.flatnonzero(cost <= budgets[job])
                job, candidate, cost = job[kept], candidate[kept], cost[kept]
                if not len(kept):
                    break
            found.append(np.column_stack([job, candidate, cost]))
    return np.concatenate(found)


def _run(
    columns: Columns, rows: slice, layout: Layout, programs: Programs, job: Integers, x: Matrix
) -> Matrix:
    registers: dict[int, Matrix] = {}
    for position, step in reversed(list(enumerate(programs[job[0]].tolist()))):
        kind, source = step & steps.KIND_BITS, step & steps.SOURCE_BITS
        if kind == steps.STORE:
            registers[step >> steps.INDEX_SHIFT] = x
        elif kind in steps.UNARY_KINDS:
            x = advance(kind, x, x, layout)
        elif kind != steps.NOTE:
            if source == steps.REGISTER:
                s = registers[step >> steps.INDEX_SHIFT]
            else:
                store = columns.extras if source == steps.EXTRA else columns.bank
                s = store[rows].take(programs[job, position] >> steps.INDEX_SHIFT, 1)
                s = s ^ layout.mask[:, None] if source == steps.NEGATED else s
            x = s if kind == steps.LOAD else advance(kind, x, s, layout)
    return x
