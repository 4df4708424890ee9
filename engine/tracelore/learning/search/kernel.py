"""The sieve as numba compiles it. It is imported only when the cache of compiled code is empty.

Candidates go through a program a block at a time, and a run of words at a time: one word of short
traces, or all the words of a long one. Each step is one short loop of vector instructions over the
block. Candidates drop out as they pass their budget, and the first word or two leave only a few.
"""

from __future__ import annotations

from itertools import product
from typing import Any, NamedTuple

import numpy as np
from numba.extending import register_jitable

from tracelore.learning.search.lanes import (
    at,
    claim,
    count_ones,
    load,
    lowest_bit,
    mirrored,
    negative,
    nonzero,
    spread,
    store,
)
from tracelore.learning.search.programs import (
    BANK,
    EXTRA,
    FEW_PARTNERS,
    INDEX_SHIFT,
    KIND_BITS,
    LANES,
    LOAD,
    NOTE,
    OPERATOR_STEPS,
    REGISTER,
    SCRATCH_ROWS,
    SOURCE_BITS,
    STORE,
    UNARY_KINDS,
)
from tracelore.logic.bits import CONTINUES, SETTLES, shift, until
from tracelore_grammar.operators import OPERATORS

# The columns of `SampleWords.table`.
MASK, LAST, FIRST, POSITIVES, NEGATIVES, WEIGHT, RUN, WHOLE_MASK, WHOLE_LAST, FACTS = range(10)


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
    return rows, -terms


ROWS, TERMS = _tables()
_inlined: Any = register_jitable(forceinline=True, no_cfunc_wrapper=True)
_called: Any = register_jitable(no_cfunc_wrapper=True)
_inlined(shift), _inlined(until)


class Call(NamedTuple):
    """What is the same throughout a call. Arrays are bare pointers, and matrices go by rows."""

    table: Any
    words: int
    longest: int
    is_sliced: int
    bank: Any
    bank_count: int
    extras: Any
    extra_count: int
    candidates: Any
    candidate_count: int
    miss_cost: int
    accept_cost: int
    scratch: Any
    """Rows of `stride`: survivors, their slack, a bit for each that lives, then x and registers."""
    stride: int
    hits: Any
    room: int
    counters: Any
    """Shared by the threads: the pieces of work that were taken, and the hits."""


class Group(NamedTuple):
    """Candidates: `size` columns from `start`, or if that is negative, those of a list."""

    start: int
    size: int
    members: Any
    heads: Any
    """The first word of each member, side by side."""


def sift(
    table: Any,
    words: int,
    longest: int,
    is_sliced: int,
    bank: Any,
    bank_count: int,
    extras: Any,
    extra_count: int,
    candidates: Any,
    candidate_count: int,
    miss_cost: int,
    accept_cost: int,
    scratch: Any,
    stride: int,
    hits: Any,
    room: int,
    counters: Any,
    batch: int,
    programs: Any,
    jobs: int,
    length: int,
    budgets: Any,
    start: int,
    size: int,
    sides: Any,
    places: Any,
    lists: Any,
) -> int:
    """Take `batch` pieces of work at a time until none is left, and return the visits made.

    `sieve.py` has the arguments.
    """
    call = Call(
        table, words, longest, is_sliced, bank, bank_count, extras, extra_count, candidates,
        candidate_count, miss_cost, accept_cost, scratch, stride, hits, room, counters,
    )  # fmt: skip
    # Rows are a cache line longer than a block, or those of a long trace would evict each other.
    block, is_paired = stride - 8, places[0] >= 0
    pieces = jobs if is_paired else jobs * ((size + block - 1) // block)
    _visits(call)[0] = 0
    while True:
        taken = claim(counters, batch)
        if taken >= pieces:
            return _visits(call)[0]  # type: ignore[no-any-return]
        for piece in range(taken, min(taken + batch, pieces)):
            job, offset = piece % jobs, piece // jobs * block
            budget, program = budgets[job], at(programs, job * length)
            span = Group(start, size, lists, lists)
            if is_paired:
                _sift_pairs(call, job, program, length, budget, span, at(sides, 4 * job), places)
            else:
                count = _survivors(call, program, length, budget, span, offset, words)
                _record(call, count, budget, job, 0, 1)


@_inlined  # type: ignore[untyped-decorator]
def _sift_pairs(
    call: Call, job: int, both: Any, length: int, budget: int, span: Group, sides: Any, places: Any
) -> None:
    """The row has two programs: one runs on candidates, and the other on operands.

    `places` has where each names its partner, and the operands' start and size. `sides` has the
    words on which to thin out the candidates and the operands, and gets how many are left of each.
    """
    length, operand_list = length // 2, at(span.members, 2 * (span.size + LANES))
    turned, program = at(both, length), at(operand_list, 2 * (places[3] + LANES))
    operands = Group(places[2], places[3], operand_list, operand_list)
    operands = _thinned(call, turned, length, budget, operands, sides[1])
    if operands.size > FEW_PARTNERS:
        span = _thinned(call, both, length, budget, span, sides[0])
    sides[2], sides[3] = span.size, operands.size

    side = int(operands.size > span.size)
    few, many, place = (span, operands, places[1]) if side else (operands, span, places[0])
    for position in range(length):
        program[position] = both[side * length + position]
    offset = 0
    while offset < many.size:
        for number in range(few.size):
            partner = few.members[number] if few.start < 0 else few.start + number
            program[place] = program[place] & KIND_BITS | BANK | partner << INDEX_SHIFT
            count = _survivors(call, program, length, budget, many, offset, call.words)
            _record(call, count, budget, job, partner, 1 + side)
        offset += call.stride - 8


@_called  # type: ignore[untyped-decorator]
def _thinned(call: Call, program: Any, length: int, budget: int, span: Group, words: int) -> Group:
    if not words:
        return span
    members, heads, size, offset = span.members, at(span.members, span.size + LANES), 0, 0
    while offset < span.size:
        for j in range(_survivors(call, program, length, budget, span, offset, words)):
            members[size], heads[size] = call.scratch[j], call.candidates[call.scratch[j]]
            size += 1
        offset += call.stride - 8
    return Group(-1, size, members, heads)


@_inlined  # type: ignore[untyped-decorator]
def _visits(call: Call) -> Any:
    """This thread's count, in the spare end of the row of bits."""
    return at(call.scratch, 3 * call.stride - 1)


@_inlined  # type: ignore[untyped-decorator]
def _record(call: Call, count: int, budget: int, job: int, partner: int, column: int) -> None:
    """A hit is a program, a candidate, an operand and a cost. The survivors go in `column`."""
    first = claim(at(call.counters, 8), count) if count else 0
    for j in range(min(count, call.room - first)):
        hit = at(call.hits, 4 * (first + j))
        hit[0], hit[column], hit[3 - column] = job, call.scratch[j], partner
        hit[3] = budget - call.scratch[call.stride + j] if budget else 0


@_called  # type: ignore[untyped-decorator]
def _survivors(
    call: Call, program: Any, length: int, budget: int, group: Group, offset: int, words: int
) -> int:
    """How many of the block at `offset` are within the budget. The scratch has them in order."""
    stride, alive, width = call.stride, call.scratch, call.candidate_count
    slack, living, values = (
        at(alive, stride),
        at(alive, 2 * stride),
        at(alive, SCRATCH_ROWS * stride),
    )
    count = min(stride - 8, group.size - offset) if budget >= 0 else 0
    is_listed, members, base = group.start < 0, at(group.members, offset), group.start + offset
    for j in range(0, count if budget else 0, LANES):
        store(slack, j, budget)
    end, left, is_fresh = 0, count, True
    while count and end < words:
        for chunk in range((count + 63) >> 6 if is_fresh else 0):
            living[chunk] = -1 if count - 64 * chunk >= 64 else ~(-1 << (count & 63))
        begin, run = end, call.table[end * FACTS + RUN]
        end += run
        _visits(call)[0] += left * run

        # Whole vectors are read, so the very end of the matrix is copied.
        if not is_listed and (end - 1) * width + base + count + LANES <= call.words * width:
            x, pitch = at(call.candidates, begin * width + base), width
        elif is_listed and end == 1:
            x, pitch = at(group.heads, offset), 0
        else:
            x, pitch = values, stride
            for lane in range(run):
                row = at(call.candidates, (begin + lane) * width)
                for j in range(count):
                    x[lane * stride + j] = row[members[j] if is_listed else base + j]
        x = _run_program(call, program, length, begin, run, x, pitch, count)

        # Only a run's last word has first states.
        _judge(call, at(call.table, (end - 1) * FACTS), x, count, budget)
        left = 0
        for chunk in range((count + 63) >> 6):
            left += count_ones(living[chunk])
        # Under a budget survivors last for many words, and gathering each of those costs more.
        is_fresh = (16 if budget else 4) * left <= count or end >= words
        if is_fresh:
            kept = 0
            for chunk in range((count + 63) >> 6 if left else 0):
                bits = living[chunk]
                while bits:
                    j, bits = 64 * chunk + lowest_bit(bits), bits & (bits - 1)
                    alive[kept], slack[kept] = members[j] if is_listed else base + j, slack[j]
                    kept += 1
            is_listed, members, count = True, alive, left
    return count


@_inlined  # type: ignore[untyped-decorator]
def _judge(call: Call, facts: Any, x: Any, count: int, budget: int) -> None:
    slack, living = at(call.scratch, call.stride), at(call.scratch, 2 * call.stride)
    # The masks let it multiply 32 bits by 32, which every vector unit can.
    miss_cost, accept_cost = call.miss_cost & 0xFFFFFFFF, call.accept_cost & 0xFFFFFFFF
    positives = facts[POSITIVES] if miss_cost else 0
    negatives, weight = facts[NEGATIVES] if accept_cost else 0, facts[WEIGHT]
    for j in range(0, count, LANES):
        wrong = (load(x, j) ^ positives) & (positives | negatives)
        if not budget:
            dead = nonzero(wrong)
        else:
            if miss_cost <= 1 and accept_cost <= 1:
                cost = count_ones(wrong)
            else:
                cost = count_ones(wrong & positives) * miss_cost
                cost = cost + count_ones(wrong & negatives) * accept_cost
            left = load(slack, j) - (cost << weight)
            store(slack, j, left)
            dead = negative(left)
        living[j >> 6] &= ~(dead << (j & 63))


@_inlined  # type: ignore[untyped-decorator]
def _run_program(
    call: Call, program: Any, length: int, begin: int, run: int, source: Any, pitch: int, count: int
) -> Any:
    """On a run of words, `pitch` apart in `source`. Returns the values for its last word."""
    stride = call.stride
    values = at(call.scratch, SCRATCH_ROWS * stride)
    for position in range(length - 1, -1, -1):
        step = program[position]
        kind, origin, index = step & KIND_BITS, step & SOURCE_BITS, step >> INDEX_SHIFT
        if kind == NOTE:
            continue
        direction, recurs, at_edge = ROWS[kind, 0], ROWS[kind, 1], ROWS[kind, 2]
        for turn in range(run):
            # A shift reads its neighbour's operand, and an until its neighbour's result.
            lane = turn if (direction < 0) != (recurs != 0) else run - 1 - turn
            word, x, y = begin + lane, at(source, lane * pitch), at(values, lane * stride)
            linked = direction != 0 and 0 <= lane - direction < run
            facts = at(call.table, word * FACTS)
            mask, edge = facts[MASK], facts[FIRST if direction < 0 else LAST] & -at_edge
            kept = at(y, (1 + index) * call.longest * stride)
            if kind == STORE:
                for j in range(0, count, LANES):
                    store(kept, j, load(x, j))
            elif direction and not recurs:
                beyond = at(x, -direction * pitch)
                for j in range(0, count, LANES):
                    if direction < 0:
                        moved = load(x, j) >> 1 | edge
                        store(y, j, (moved | load(beyond, j) << 63 if linked else moved) & mask)
                    else:
                        after = load(beyond, j) >> 63 | edge if linked else spread(edge)
                        store(y, j, shift(load(x, j), mask, after))
            else:
                s = 0
                if origin == EXTRA:
                    s = call.extras[word * call.extra_count + index]
                elif origin != REGISTER:
                    s = call.bank[word * call.bank_count + index] ^ (0 if origin == BANK else mask)
                beyond = at(y, -direction * stride)
                if origin == REGISTER or direction < 0:
                    for j in range(0, count, LANES):
                        side = load(kept, j) if origin == REGISTER else spread(s)
                        near = load(beyond, j) if linked else spread(0)
                        store(y, j, _any_step(kind, load(x, j), side, mask, edge, near))
                    continue
                # With s fixed, either half is `(x & high) ^ low`.
                a_high, a_low = _in_x(kind, 0, s, mask)
                b_high, b_low = _in_x(kind, 1, s, mask)
                for j in range(0, count, LANES):
                    a, b = load(x, j) & a_high ^ a_low, load(x, j) & b_high ^ b_low
                    if linked:
                        b = until(a, b, load(beyond, j) >> 63 | edge)
                    elif direction:
                        b = until(a, b, spread(edge))
                    store(y, j, b)
        if kind != STORE:
            source, pitch = values, stride

    if not call.is_sliced:
        return at(source, (run - 1) * pitch)
    # With keys, a verdict is `G` over the first states of a trace's slices.
    for lane in range(run):
        x, y = at(source, lane * pitch), at(values, lane * stride)
        facts = at(call.table, (begin + lane) * FACTS)
        for j in range(0, count, LANES):
            holds = (load(x, j) | ~facts[FIRST]) & facts[WHOLE_MASK]
            after = load(y, j - stride) >> 63 if lane else spread(0)
            store(y, j, until(holds, spread(0), after | facts[WHOLE_LAST]))
    return at(values, (run - 1) * stride)


@_inlined  # type: ignore[untyped-decorator]
def _in_x(kind: int, half: int, s: Any, mask: int) -> tuple[Any, Any]:
    high = s & TERMS[kind, half, 3] ^ TERMS[kind, half, 2]
    return high, s & TERMS[kind, half, 1] ^ mask & TERMS[kind, half, 0]


@_inlined  # type: ignore[untyped-decorator]
def _any_step(kind: int, x: Any, s: Any, mask: int, edge: int, beyond: Any) -> Any:
    """A connective is an until that never continues, and the past is the future in a mirror."""
    (a_high, a_low), (b_high, b_low) = _in_x(kind, 0, s, mask), _in_x(kind, 1, s, mask)
    a, b = x & a_high ^ a_low, x & b_high ^ b_low
    if ROWS[kind, 0] < 0:
        return mirrored(until(mirrored(a), mirrored(b), beyond & 1 | mirrored(edge)))
    return until(a, b, beyond >> 63 | edge)
