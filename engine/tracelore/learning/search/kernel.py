"""The sieve as numba compiles it. Only `native` imports this, and only when its cache is empty.

Candidates go through a program a block at a time, word by word. Each step is one short loop over
the block, which becomes vector instructions. Candidates drop out as they pass their budget, and
the first word or two leave only a few.
"""

from __future__ import annotations

from typing import Any

import numba
import numpy as np
from numba.extending import intrinsic, register_jitable

from tracelore.learning.search.native import BLOCK, SCRATCH_ROWS
from tracelore.learning.search.programs import (
    BANK,
    EXTRA,
    INDEX_SHIFT,
    KIND_BITS,
    LOAD,
    NEXT,
    NOT,
    NOTE,
    OR,
    REGISTER,
    SOURCE_BITS,
    STORE,
    TOP_BIT,
    WEAK_NEXT,
    as_until,
    is_weak,
)
from tracelore.logic.bits import shift, until

ZERO: Any = np.uint64(0)

for _function in (shift, until, as_until, is_weak):
    register_jitable(forceinline=True)(_function)


@intrinsic  # type: ignore[untyped-decorator]
def _count_ones(_: Any, word: Any) -> Any:
    return numba.int64(word), lambda context, builder, types, values: builder.ctpop(values[0])


def sift(
    program_data: Any,
    jobs: int,
    length: int,
    budgets: Any,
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
    hit_data: Any,
    room: int,
    scratch: Any,
) -> int:
    """Count the hits, and write as many as fit. `Sieve.sift` has the meaning of the arguments."""
    programs = numba.carray(program_data, (jobs, length), np.int64)
    candidates = numba.carray(candidate_data, (words, candidate_count), np.uint64)
    bank = numba.carray(bank_data, (words, bank_count), np.uint64)
    extras = numba.carray(extra_data, (words, extra_count), np.uint64)
    table = numba.carray(table_data, (words, 8), np.uint64)
    hits = numba.carray(hit_data, (room, 3), np.int64)
    slack = numba.carray(scratch, BLOCK, np.int64)
    rows = numba.carray(scratch, (SCRATCH_ROWS + length, BLOCK), np.uint64)
    x, alive, registers, carries = rows[1], rows[2], rows[3:], rows[SCRATCH_ROWS:]
    found = 0
    for base in range(start, stop, BLOCK):
        for job in range(len(programs)):
            count = block = min(BLOCK, stop - base)
            for j in range(count):
                slack[j] = budgets[job]
            for word in range(len(table)):
                mask, last, positives = table[word, 0], table[word, 1], table[word, 2]
                negatives, miss_cost, accept_cost = table[word, 3], table[word, 4], table[word, 5]
                continues, goes_on = table[word, 6], table[word, 7]
                if count == block:
                    for j in range(count):
                        x[j] = candidates[word, np.uint64(base + j)]
                else:
                    for j in range(count):
                        x[j] = candidates[word, alive[j]]

                for position in range(programs.shape[1] - 1, -1, -1):
                    step = programs[job, position]
                    kind, source, index = step & KIND_BITS, step & SOURCE_BITS, step >> INDEX_SHIFT
                    if kind == NOTE:
                        continue
                    after = last if is_weak(kind) else ZERO
                    if source == EXTRA:
                        s = extras[word, index]
                    elif source == REGISTER:
                        s = ZERO
                    else:
                        s = bank[word, index] ^ (ZERO if source == BANK else mask)

                    if kind == LOAD:
                        for j in range(count):
                            x[j] = registers[index, j] if source == REGISTER else s
                    elif kind == STORE:
                        for j in range(count):
                            registers[index, j] = x[j]
                    elif kind == NOT:
                        for j in range(count):
                            x[j] ^= mask
                    elif kind == NEXT or kind == WEAK_NEXT:  # noqa: SIM109
                        if continues | goes_on:
                            for j in range(count):
                                carry = carries[position, j] & continues
                                carries[position, j] = x[j] >> TOP_BIT
                                x[j] = shift(x[j], mask, after | carry)
                        else:
                            for j in range(count):
                                x[j] = shift(x[j], mask, after)
                    elif source == REGISTER:
                        for j in range(count):
                            a, b = as_until(kind, x[j], registers[index, j], mask)
                            x[j] = until(a, b, after | (carries[position, j] & continues))
                            carries[position, j] = x[j] >> TOP_BIT
                    else:
                        # With s fixed, each operand is `(x & high) | low`: no branch in the loop.
                        a_high, b_high = as_until(kind, mask, s, mask)
                        a_low, b_low = as_until(kind, ZERO, s, mask)
                        if kind <= OR:
                            for j in range(count):
                                x[j] = (x[j] & b_high) | b_low
                        elif continues | goes_on:
                            for j in range(count):
                                a, b = (x[j] & a_high) | a_low, (x[j] & b_high) | b_low
                                x[j] = until(a, b, after | (carries[position, j] & continues))
                                carries[position, j] = x[j] >> TOP_BIT
                        else:
                            for j in range(count):
                                a, b = (x[j] & a_high) | a_low, (x[j] & b_high) | b_low
                                x[j] = until(a, b, after)

                if not positives | negatives:
                    continue
                left = 0
                for j in range(count):
                    slack[j] -= (_count_ones(positives & ~x[j]) << np.int64(miss_cost)) + (
                        _count_ones(negatives & x[j]) << np.int64(accept_cost)
                    )
                    left += slack[j] >= 0
                if left == 0:
                    count = 0
                    break
                if left * 16 <= count and not goes_on:
                    left = 0
                    for j in range(count):
                        alive[left] = np.uint64(base + j) if count == block else alive[j]
                        slack[left] = remaining = slack[j]
                        left += remaining >= 0
                    count = left

            for j in range(count):
                if slack[j] >= 0:
                    if found < len(hits):
                        hits[found, 0] = job
                        hits[found, 1] = base + j if count == block else np.int64(alive[j])
                        hits[found, 2] = budgets[job] - slack[j]
                    found += 1
    return found


def compiled() -> Any:
    """`sift` as a C function. It cannot raise or allocate, so its code needs nothing of numba's."""
    address, number = numba.types.voidptr, numba.int64
    matrix = address, number
    arguments = (*matrix, number, numba.types.CPointer(number), *matrix, number, number)
    return numba.cfunc(number(*arguments, *matrix * 4, address), error_model="numpy")(sift)
