"""The sieve on numpy. It gives what the kernel does, some fifteen times more slowly."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from tracelore.learning.search import programs as steps
from tracelore.learning.search.programs import Integers, Matrix, Programs, advance
from tracelore.learning.search.requests import CACHED_WORDS, Columns, Pairing, Request
from tracelore.logic.words import Layout

Trials = tuple[Integers, Integers]
"""A program and a candidate for each."""


def sift(request: Request) -> Integers:
    """A row for each hit: its program, candidate, operand and cost."""
    if request.pairing:
        return _sift_pairs(request, request.pairing)
    return _among(request, request.programs, request.span)


def _sift_pairs(request: Request, pairing: Pairing) -> Integers:
    programs, turned = np.hsplit(request.programs, 2)
    sides, jobs = pairing.sides, np.arange(len(programs))
    owners, operands = _thinned(request, turned, pairing.operands, sides[:, 1], jobs)
    sides[:, 3] = np.bincount(owners, minlength=len(jobs))
    words = np.where(sides[:, 3] > steps.FEW_PARTNERS, sides[:, 0], 0)
    holders, candidates = _thinned(request, programs, request.span, words, jobs[sides[:, 3] > 0])
    counts = np.bincount(holders, minlength=len(jobs))
    sides[:, 2] = np.where(words, counts, len(request.span))

    filled = steps.with_operands(programs[owners], pairing.place, operands)
    request = request._replace(budgets=request.budgets[owners])
    firsts = (np.cumsum(counts) - counts)[owners]
    hits = _affordable(request, filled, firsts, counts[owners], candidates)
    hits[:, 0], hits[:, 2] = owners[hits[:, 0]], operands[hits[:, 0]]
    return hits


def _thinned(
    request: Request, programs: Programs, span: range, words: Integers, jobs: Integers
) -> Trials:
    """For each of these programs in order, the candidates that pass on its number of words."""
    tested = jobs[words[jobs] > 0]
    live = np.ones((len(jobs), len(span)), np.bool_)
    if len(tested):
        columns = request.columns._replace(words=request.columns.words.head(int(words.max())))
        request = request._replace(columns=columns, budgets=request.budgets[tested])
        hits, rows = _among(request, programs[tested], span), jobs.searchsorted(tested)
        live[rows] = False
        live[rows[hits[:, 0]], hits[:, 1] - span.start] = True
    row, offset = np.nonzero(live)
    return jobs[row], offset + span.start


def _among(request: Request, programs: Programs, span: range) -> Integers:
    firsts = np.zeros(len(programs), np.int64)
    return _affordable(
        request, programs, firsts, firsts + len(span), np.arange(span.start, span.stop)
    )


def _affordable(
    request: Request, programs: Programs, firsts: Integers, counts: Integers, listed: Integers
) -> Integers:
    """Each program runs on its own stretch of `listed`, and on ever longer runs of words."""
    columns, found = request.columns, [np.empty((0, 4), np.int64)]
    stages = columns.words.stages
    for job, offset in _trials(programs, counts, CACHED_WORDS // stages[0][0].stop + 1):
        candidate, cost = listed[firsts[job] + offset], np.zeros_like(job)
        for rows, part in stages:
            x = request.candidates[rows].take(candidate, 1)
            x = part.in_every_slice(_run(columns, rows, part.layout, programs, job, x))
            wrong = [part.positives[:, None] & ~x, part.negatives[:, None] & x]
            mistakes = np.bitwise_count(wrong) << part.weight[:, None]
            missed, accepted = mistakes.astype(np.int64)
            costs = missed * request.objective[0] + accepted * request.objective[1]
            totals, budgets = cost + costs.cumsum(axis=0), request.budgets[job]
            request.visits.append(int(np.count_nonzero(totals - costs <= budgets)))
            kept = np.flatnonzero((cost := totals[-1]) <= budgets)
            job, candidate, cost = job[kept], candidate[kept], cost[kept]
            if not len(kept):
                break
        else:
            found.append(np.column_stack([job, candidate, np.zeros_like(job), cost]))
    return np.concatenate(found)


def _trials(programs: Programs, counts: Integers, batch: int) -> Iterator[Trials]:
    """Programs that differ only in their operands run together."""
    groups: dict[bytes, list[int]] = {}
    for row, form in enumerate(programs & (steps.KIND_BITS | steps.SOURCE_BITS)):
        groups.setdefault(form.tobytes(), []).append(row)
    for jobs in map(np.array, groups.values()):
        ends = np.cumsum(counts[jobs])
        starts = ends - counts[jobs]
        for first in range(0, ends[-1], batch):
            last = min(first + batch, ends[-1])
            shares = np.maximum(np.minimum(ends, last) - np.maximum(starts, first), 0)
            yield jobs.repeat(shares), np.arange(first, last) - starts.repeat(shares)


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
