"""The search's one inner loop: which of these formulas, in which of these contexts, cost little?

It runs on numpy until the compiled kernel is worth its loading time, and while that compiles, so
nothing ever waits for numba. Both give the same hits, so no answer depends on which ran.
"""

from __future__ import annotations

import math
import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tracelore.compiled import Compiled, Native
from tracelore.learning import operators as learned_operators
from tracelore.learning.search import plain
from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import Integers, Matrix, Programs
from tracelore.learning.search.requests import CACHED_WORDS, Columns, Pairing, Request
from tracelore.learning.search.sample import Objective, SampleWords
from tracelore.logic import bits
from tracelore_grammar import operators

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

# Measured: numpy against the kernel, the Python around one call, and ten times a thread's start.
_NUMPY_SLOWDOWN = 15
_CALL_NANOSECONDS = 40_000
_WORTH_THREADS_NANOSECONDS = 400_000
# Measured, for one step on one word: its setting up, and each candidate.
_STEP_NANOSECONDS = 4.0
_CANDIDATE_NANOSECONDS = 0.03
# The same where the survivors of earlier words are scattered.
_VISIT_NANOSECONDS = 0.05
# Threads take this much at a time, so that they seldom meet at the counter and end together.
_PIECE_NANOSECONDS = 10_000
# A block of one word fits the first cache.
_BLOCK = 1024
_USUAL_HITS = 1 << 16
# Measured: the share of pairs that is left to try when no mistake is allowed.
_PAIRS_LEFT = 0.03


def _kernel() -> Any:
    from tracelore.learning.search.kernel import sift

    return sift


# Those of `kernel.sift` in order, with a star for each array.
_ARGUMENTS = "*...*.*.*...*.*.*.*..*..***"
KERNEL = Compiled(
    _kernel,
    f"int64({', '.join('CPointer(int64)' if kind == '*' else 'int64' for kind in _ARGUMENTS)})",
    *(Path(__file__).with_name(name) for name in ("kernel.py", "lanes.py")),
    *(str(module.__file__) for module in (steps, bits, operators, learned_operators)),
)
_buffers = threading.local()
_UNPAIRED = np.array([-1], np.int64)


class Hits(NamedTuple):
    """Ordered by program, then by candidate."""

    program: Integers
    candidate: Integers
    cost: Integers


class Sieve:
    def __init__(self, jobs: int | None = None) -> None:
        self._threads = min(jobs or _cores(), _cores())
        self.work = 0.0
        """Estimated nanoseconds, from counts alone, so that a schedule built on it repeats."""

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
        request = Request(columns, programs, budgets, candidates, span, objective, [])
        found = self._found(request, work)
        self.work += _CALL_NANOSECONDS + max(work, _visiting_work(request, programs))
        return Hits(found[:, 0], found[:, 1], found[:, 3])

    def sift_pairs(
        self,
        columns: Columns,
        programs: Programs,
        place: int,
        operands: range,
        span: range,
        objective: Objective,
        budget: int,
        *,
        thins: bool,
    ) -> tuple[Programs, Hits]:
        """The same with each of `operands` at one step of each program, after which all are unary.

        Both ranges are of the bank. If it `thins`, nothing may cost less in either place than the
        operand that the step has now. Then what fails even beside that is left out of every pair,
        and few pairs remain. Returns the programs that have hits.
        """
        words, sides = columns.words, np.zeros((len(programs), 4), np.int64)
        if thins:
            # Beside the best right operand, the left one of an until makes no difference.
            kinds = programs[:, place] & steps.KIND_BITS
            sides[:, 0] = _thinning_words(words, operands, budget) * ~steps.X_LEADS[kinds]
            sides[:, 1] = _thinning_words(words, span, budget) * ~steps.S_LEADS[kinds]
        both, turned_place = steps.with_turned(programs, place)
        budgets = np.full(len(programs), budget)
        pairing = Pairing(place, turned_place, operands, sides)
        request = Request(columns, both, budgets, columns.bank, span, objective, [], pairing)
        guess = len(programs) * pairs_work(
            words, programs, operands, span, objective, budget, thins
        )
        found = self._found(request, guess)
        runs = int(3 * len(programs) + sides[:, 2:].min(axis=1).sum())
        setting_up = runs * _steps_run(words, programs, objective, budget) * _STEP_NANOSECONDS
        self.work += 3 * _CALL_NANOSECONDS + setting_up + _visiting_work(request, programs)
        is_new = np.ones(len(found), np.bool_)
        is_new[1:] = (found[1:, :3:2] != found[:-1, :3:2]).any(axis=1)
        filled = steps.with_operands(programs[found[is_new, 0]], place, found[is_new, 2])
        return filled, Hits(np.cumsum(is_new) - 1, found[:, 1], found[:, 3])

    def _found(self, request: Request, work: float) -> Integers:
        if not len(request.programs):
            return np.empty((0, 4), np.int64)
        if kernel := KERNEL.if_worth(work * 1e-9 * _NUMPY_SLOWDOWN):
            threads = self._threads if work > _WORTH_THREADS_NANOSECONDS else 1
            found = _threaded(kernel, threads, request, work)
        else:
            with KERNEL.standing_in():
                found = plain.sift(request)
        program, candidate, operand, _ = found.T
        width = request.candidates.shape[1]
        return found[np.argsort((program * width + operand) * width + candidate)]


def program_work(
    words: SampleWords,
    programs: Programs,
    span: range,
    objective: Objective,
    budget: int | Integers,
) -> float:
    """Roughly the nanoseconds that one of the programs takes."""
    each = _STEP_NANOSECONDS + _CANDIDATE_NANOSECONDS * len(span)
    return _steps_run(words, programs, objective, budget) * each


def pairs_work(
    words: SampleWords,
    programs: Programs,
    operands: range,
    span: range,
    objective: Objective,
    budget: int,
    thins: bool,
) -> float:
    """The same with each of these operands. Only running it tells how many are thinned out."""
    runs = 2 + len(operands) * (_PAIRS_LEFT if thins and not budget else 0.5)
    return runs * program_work(words, programs, span, objective, budget)


def _visiting_work(request: Request, programs: Programs) -> float:
    """Where events are rare, most formulas are right on most traces, and last far longer."""
    return sum(request.visits) * (int(programs.shape[1]) + 3) * _VISIT_NANOSECONDS


def _steps_run(
    words: SampleWords, programs: Programs, objective: Objective, budget: int | Integers
) -> float:
    """Before the usual candidate drops out, counting each word apart."""
    width, words_read = len(words.weight), 1.5 * int(words.cuts[1])
    if not all(objective) or (budget if isinstance(budget, int) else budget.any()):
        words_read += width / (2 if min(objective) == max(objective) else 4)
    return min(width, words_read) * (int(programs.shape[1]) + 3)


def _thinning_words(words: SampleWords, partners: range, budget: int) -> int:
    """Each word drops fewer than the last, and so pays only if each that drops had many partners.

    Under a budget, mistakes take most of the words to add up.
    """
    return (
        len(words.weight)
        if budget
        else min(len(words.weight), math.isqrt(len(partners) // 2) + 1, 16)
    )


@cache
def _cores() -> int:
    usable = getattr(os, "sched_getaffinity", None)
    return len(usable(0)) if usable else os.cpu_count() or 1


@cache
def _pool() -> ThreadPoolExecutor:
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(_cores(), "tracelore-sieve")


if hasattr(os, "register_at_fork"):
    # A forked child inherits the pool but not its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def _threaded(
    kernel: Native, threads: int, request: Request, work: float, room: int = _USUAL_HITS
) -> Integers:
    """Threads take pieces as they come free, so one that is kept waiting delays no other."""
    (words, bank, extras), programs, budgets, candidates, span, objective, visits, pairing = request
    table, longest = words.table, words.longest_run
    block = min(_BLOCK, max(64, CACHED_WORDS // longest & -64))
    rows = steps.SCRATCH_ROWS + (1 + steps.REGISTERS) * longest
    # The two counters have a cache line each.
    counters, hits = np.zeros(16, np.int64), np.empty((room, 4), np.int64)
    if pairing:
        pieces, sides, operands = len(programs), pairing.sides, pairing.operands
        places = np.array([pairing.place, pairing.turned_place, operands.start, len(operands)])
        listed = 2 * (len(span) + len(operands) + 2 * steps.LANES) + programs.shape[1]
    else:
        pieces, sides, places, listed = len(programs) * (len(span) // block + 1), hits, _UNPAIRED, 0
    programs = np.ascontiguousarray(programs)

    def run() -> None:
        scratch = _aligned_scratch(rows * (block + 8) + listed)
        count = kernel(
            *(table.ctypes.data, len(table), longest, words.is_sliced),
            *(bank.ctypes.data, bank.shape[1], extras.ctypes.data, extras.shape[1]),
            *(candidates.ctypes.data, candidates.shape[1], *objective, scratch, block + 8),
            *(hits.ctypes.data, room, counters.ctypes.data),
            int(pieces * _PIECE_NANOSECONDS / (work + 1)) + 1,
            *(programs.ctypes.data, *programs.shape, budgets.ctypes.data, span.start, len(span)),
            *(sides.ctypes.data, places.ctypes.data, scratch + 8 * rows * (block + 8)),
        )

        visits.append(count)

    others = [_pool().submit(run) for _ in range(1, threads)]
    run()
    for other in others:
        if not other.cancel():
            other.result()
    if (found := int(counters[8])) <= room:
        return hits[:found]
    visits.clear()
    return _threaded(kernel, threads, request, work, found)


def _aligned_scratch(words: int) -> int:
    """The address of this thread's own, which is kept so that its pages stay mapped."""
    if len(getattr(_buffers, "words", ())) < words + 8:
        _buffers.words = np.empty(words + 8, np.uint64)
        _buffers.address = (_buffers.words.ctypes.data + 63) & ~63
    return int(_buffers.address)
