"""The sieve as numba compiles it. It is imported only when the cache of compiled code is empty.

Candidates go through a program a block at a time, and a run of words at a time: one word of short
traces, or all the words of a long one. Each step is one short loop over the block, which becomes
vector instructions. Candidates drop out as they pass their budget, and the first word or two
leave only a few.
"""

from __future__ import annotations

from itertools import product
from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable

from tracelore.learning.search.programs import (
    BANK,
    EXTRA,
    INDEX_SHIFT,
    KIND_BITS,
    LOAD,
    NOTE,
    OPERATOR_STEPS,
    REGISTER,
    REGISTERS,
    SOURCE_BITS,
    STORE,
    UNARY_KINDS,
)
from tracelore.logic.bits import CONTINUES, SETTLES, shift, until
from tracelore_grammar.operators import OPERATORS

ZERO: Any = np.uint64(0)
ONE: Any = np.uint64(1)
TOP: Any = np.uint64(63)


def _tables() -> tuple[Any, Any]:
    """The table of operators by kind, with `continues` and `settles` as polynomials in x and s."""
    rows, terms = np.zeros((KIND_BITS + 1, 4), np.int64), np.zeros((KIND_BITS + 1, 2, 4), np.int64)
    terms[LOAD, 1, 1] = 1
    for kind, (op, x_on_the_left) in OPERATOR_STEPS.items():
        row, order = OPERATORS[op], 1 if x_on_the_left or kind in UNARY_KINDS else -1
        rows[kind, :3] = row.direction, row.recurs, row.at_edge
        for half, truth in enumerate((CONTINUES[op], SETTLES[op])):
            pairs = (pair[::order] for pair in product((0, 1), repeat=2))
            none, s, x, both = (truth(a, b, 1) for a, b in pairs)
            terms[kind, half] = none, none ^ s, none ^ x, none ^ s ^ x ^ both
    return rows, (-terms).view(np.uint64)


ROWS, TERMS = _tables()
_inlined: Any = register_jitable(forceinline=True)
_inlined(shift), _inlined(until)


@intrinsic  # type: ignore[untyped-decorator]
def _count_ones(_: Any, word: Any) -> Any:
    return numba.int64(word), lambda context, builder, types, values: builder.ctpop(values[0])


@intrinsic  # type: ignore[untyped-decorator]
def _mirrored(_: Any, word: Any) -> Any:
    return word(word), lambda context, builder, types, values: builder.bitreverse(values[0])


@_inlined  # type: ignore[untyped-decorator]
def _in_x(kind: int, half: int, s: Any, mask: Any) -> tuple[Any, Any]:
    """With s fixed, either half is `(x & high) ^ low`, which needs no branch in a loop."""
    high = TERMS[kind, half, 2] ^ (TERMS[kind, half, 3] & s)
    return high, (TERMS[kind, half, 0] & mask) ^ (TERMS[kind, half, 1] & s)


def sift(
    program_data: Any,
    jobs: int,
    length: int,
    budgets: Any,
    miss_cost: int,
    accept_cost: int,
    candidate_data: Any,
    candidate_count: int,
    start: int,
    stop: int,
    bank_data: Any,
    bank_count: int,
    extra_data: Any,
    extra_count: int,
    table_data: Any,
    words: int,
    longest: int,
    is_sliced: int,
    hit_data: Any,
    room: int,
    scratch: Any,
    stride: int,
) -> int:
    """Count the hits, and write as many as fit. `Sieve.sift` has the meaning of the arguments."""
    programs = numba.carray(program_data, (jobs, length), np.int64)
    candidates = numba.carray(candidate_data, (words, candidate_count), np.uint64)
    bank = numba.carray(bank_data, (words, bank_count), np.uint64)
    extras = numba.carray(extra_data, (words, extra_count), np.uint64)
    table = numba.carray(table_data, (words, 9), np.uint64)
    hits = numba.carray(hit_data, (room, 3), np.int64)
    slack = numba.carray(scratch, stride, np.int64)
    rows = numba.carray(scratch, (4 + (1 + REGISTERS) * longest, stride), np.uint64)
    alive, carry, values = rows[1], rows[2], rows[4:]
    found = 0
    # Rows are a cache line longer than a block, or those of a long trace would evict each other.
    for base in range(start, stop, stride - 8):
        for job in range(jobs):
            count = block = min(stride - 8, stop - base)
            for j in range(count):
                slack[j] = budgets[job]
            end: Any = 0
            while end < words and count:
                begin, run = end, np.int64(table[end, 6])
                end += run
                data = candidates, bank, extras, table, programs[job], rows, longest
                if run == 1:
                    # Inlined with a constant, the loops over words vanish.
                    _run_program(data, begin, 1, base, count, count == block)
                else:
                    _run_program(data, begin, run, base, count, count == block)

                # With keys, a verdict is `G` over the first states of a trace's slices.
                for lane in range(run if is_sliced else 0):
                    x, linked, word = values[lane], ONE if lane else ZERO, begin + lane
                    first, whole, edge = table[word, 2], table[word, 7], table[word, 8]
                    for j in range(count):
                        x[j] = until((x[j] | ~first) & whole, ZERO, edge | (carry[j] & linked))
                        carry[j] = x[j] >> TOP

                # Only a run's last word has first states.
                x, weight = values[run - 1], np.int64(table[end - 1, 5])
                positives = table[end - 1, 3] if miss_cost else ZERO
                negatives = table[end - 1, 4] if accept_cost else ZERO
                left = 0
                if miss_cost <= 1 and accept_cost <= 1:
                    for j in range(count):
                        wrong = (x[j] ^ positives) & (positives | negatives)
                        slack[j] -= _count_ones(wrong) << weight
                        left += slack[j] >= 0
                else:
                    for j in range(count):
                        # The masks let it multiply 32 bits by 32, which every vector unit can.
                        cost = _count_ones(positives & ~x[j]) * (miss_cost & 0xFFFFFFFF)
                        cost += _count_ones(negatives & x[j]) * (accept_cost & 0xFFFFFFFF)
                        slack[j] -= cost << weight
                        left += slack[j] >= 0
                if left == 0:
                    count = 0
                elif left * 16 <= count:
                    left = 0
                    for j in range(count):
                        alive[left] = np.uint64(base + j) if count == block else alive[j]
                        slack[left] = remaining = slack[j]
                        left += remaining >= 0
                    count = left

            for j in range(count):
                if slack[j] >= 0:
                    if found < room:
                        hits[found, 0] = job
                        hits[found, 1] = base + j if count == block else np.int64(alive[j])
                        hits[found, 2] = budgets[job] - slack[j]
                    found += 1
    return found


@_inlined  # type: ignore[untyped-decorator]
def _run_program(data: Any, begin: int, run: Any, base: int, count: int, is_whole: bool) -> None:
    """On a run of words, for a whole block of candidates or for those that are still alive."""
    candidates, bank, extras, table, program, rows, longest = data
    alive, carry, side, values = rows[1], rows[2], rows[3], rows[4:]
    for lane in range(run):
        x = values[lane]
        if is_whole:
            for j in range(count):
                x[j] = candidates[begin + lane, np.uint64(base + j)]
        else:
            for j in range(count):
                x[j] = candidates[begin + lane, alive[j]]

    for position in range(len(program) - 1, -1, -1):
        step = program[position]
        kind, source, index = step & KIND_BITS, step & SOURCE_BITS, step >> INDEX_SHIFT
        if kind == NOTE:
            continue
        direction, recurs, at_edge = ROWS[kind, 0], ROWS[kind, 1], ROWS[kind, 2]
        for turn in range(run):
            lane = int(run - 1 - turn) if direction < 0 else turn
            word, x = begin + lane, values[lane]
            mask, linked = table[word, 0], ONE if turn else ZERO
            edge = table[word, 2 if direction < 0 else 1] if at_edge else ZERO
            if source == EXTRA:
                s = extras[word, index]
            elif source == REGISTER:
                s = ZERO
            else:
                s = bank[word, index] ^ (ZERO if source == BANK else mask)

            if kind == STORE:
                for j in range(count):
                    values[(1 + index) * longest + lane, j] = x[j]
            elif direction and not recurs:
                _shift(x, count, direction, run, mask, edge, carry, linked)
            elif source == REGISTER:
                kept = values[(1 + index) * longest + lane]
                _any_step(x, kept, count, kind, mask, edge, carry, linked)
            elif direction < 0:
                for j in range(count):
                    side[j] = s
                _any_step(x, side, count, kind, mask, edge, carry, linked)
            else:
                a_high, a_low = _in_x(kind, 0, s, mask)
                b_high, b_low = _in_x(kind, 1, s, mask)
                if not direction:
                    for j in range(count):
                        x[j] = (x[j] & b_high) ^ b_low
                elif turn:
                    below = values[lane - 1]
                    for j in range(count):
                        a, b = (x[j] & a_high) ^ a_low, (x[j] & b_high) ^ b_low
                        x[j] = until(a, b, edge | (below[j] >> TOP))
                else:
                    for j in range(count):
                        a, b = (x[j] & a_high) ^ a_low, (x[j] & b_high) ^ b_low
                        x[j] = until(a, b, edge)


@_inlined  # type: ignore[untyped-decorator]
def _shift(
    x: Any, count: int, direction: int, run: int, mask: Any, edge: Any, carry: Any, linked: Any
) -> None:
    if direction < 0:
        for j in range(count):
            x[j], carry[j] = ((x[j] >> ONE) | edge | ((carry[j] & linked) << TOP)) & mask, x[j]
    elif run > 1:
        for j in range(count):
            x[j], carry[j] = shift(x[j], mask, edge | (carry[j] & linked)), x[j] >> TOP
    else:
        for j in range(count):
            x[j] = shift(x[j], mask, edge)


@_inlined  # type: ignore[untyped-decorator]
def _any_step(
    x: Any, s: Any, count: int, kind: int, mask: Any, edge: Any, carry: Any, linked: Any
) -> None:
    """A connective is an until that never continues, and the past is the future in a mirror."""
    past = ROWS[kind, 0] < 0
    edge = _mirrored(edge) if past else edge
    for j in range(count):
        a_high, a_low = _in_x(kind, 0, s[j], mask)
        b_high, b_low = _in_x(kind, 1, s[j], mask)
        a, b = (x[j] & a_high) ^ a_low, (x[j] & b_high) ^ b_low
        if past:
            a, b = _mirrored(a), _mirrored(b)
        value = until(a, b, edge | (carry[j] & linked))
        x[j], carry[j] = _mirrored(value) if past else value, value >> TOP
