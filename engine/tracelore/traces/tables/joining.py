"""Cases and records that occur in several files, or several times."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute
from tracelore.model.building import distinct_rows
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.events import Events
from tracelore.traces.tables.stack import Stack
from tracelore.traces.tables.table import first
from tracelore.wording import counted
from tracelore_grammar.source import InputError


def without_repeated_records(parts: Sequence[Events]) -> list[Events]:
    """Of the rows that have one id, only the last: an exporter may send a record again."""
    if not all(part.table.row_ids for part in parts):
        return list(parts)
    ids, *others = zip(*(part.table.row_ids for part in parts), strict=True)
    every = Attribute.concatenate(ids).distinct()
    repeated, has_id = np.zeros(len(every), np.bool_), np.flatnonzero(every.present)
    codes = every.codes[has_id]
    if len(rows := has_id[np.bincount(codes)[codes] > 1]):
        columns = [every, *(Attribute.concatenate(pieces).distinct() for pieces in others)]
        keys = [(own.codes[rows] - MISSING, len(own.values) + 1) for own in columns]
        records = distinct_rows(keys, len(rows))[0]
        last = np.zeros(len(rows), np.intp)
        np.maximum.at(last, records, rows)
        repeated[rows] = last[records] != rows
    ends = np.cumsum([len(part.table) for part in parts])
    kept = []
    for part, again in zip(parts, np.split(repeated, ends), strict=False):
        part.table.without(again, "repeated record", "of the same span")
        kept.append(part.take(~again) if again.any() else part)
    return [part for part in kept if len(part.table)]


def cases_across_files(stack: Stack, options: ReadOptions) -> tuple[Attribute, bool]:
    """Each row's case, and whether any case goes on in another file."""
    if options.separate_files and options.join_files:
        raise InputError.because("give --separate-files or --join-files, not both")
    own = [part.cases for part in stack.parts]
    if len(own) == 1:
        return own[0].compact(), False
    starts = np.cumsum([0] + [len(case.values) for case in own[:-1]], dtype=np.int32)
    codes = np.concatenate([case.codes for case in own]) + starts[stack.file_of]
    apart = Attribute([name for case in own for name in case.values], codes).compact()
    if options.separate_files or not stack.parts[0].shares_cases:
        return apart, False
    joined = Attribute.concatenate(own).distinct().compact()
    if len(joined.values) == len(apart.values):
        return joined, False
    # A piece is the part of a case that one file has.
    case_of_piece = np.zeros(len(apart.values), np.int32)
    case_of_piece[apart.codes] = joined.codes
    if not options.join_files:
        _require_evidence(stack, apart, case_of_piece)
    if len({bool(part.instants.zoned[0]) for part in stack.parts if part.instants}) > 1:
        raise InputError.because(
            "cases span files, and only some of those give times an offset; "
            "add it to the others, or keep cases apart with --separate-files"
        )
    spanning = np.flatnonzero(np.bincount(case_of_piece) > 1)
    stack.note(
        f'{counted(len(spanning), "case")}, such as "{joined.values[int(spanning[0])]}", '
        "continued across files; --separate-files keeps them apart"
    )
    return joined, True


def _require_evidence(stack: Stack, pieces: Attribute, case_of_piece: NDArray[np.int32]) -> None:
    """Runs are often numbered afresh in each file. Dates, or times that go on, show otherwise."""
    instants = [part.instants for part in stack.parts if part.instants]
    if len(instants) < len(stack.parts):
        cause = "no times show whether it is one run or several"
        order = np.argsort(case_of_piece, kind="stable")
        doubtful = np.diff(case_of_piece[order]) == 0
    elif all(each.are_dates or each.period for each in instants):
        return
    else:
        cause = "its times start again, as if it were another run"
        times = np.concatenate([next(iter(each.readings.values())) for each in instants])
        begins, ends = np.full((2, len(case_of_piece)), [[times.max()], [times.min()]])
        np.minimum.at(begins, pieces.codes, times)
        np.maximum.at(ends, pieces.codes, times)
        order = np.lexsort((begins, case_of_piece))
        doubtful = (np.diff(case_of_piece[order]) == 0) & (begins[order][1:] <= ends[order][:-1])
    if doubtful.any():
        one, other = (first(pieces.codes == p) for p in np.sort(order[first(doubtful) :][:2]))
        raise stack.error(
            f'case "{pieces[other]}" is also in {stack.locate(one)[0].table.source}, and {cause}; '
            "give --separate-files or --join-files",
            other,
        )
