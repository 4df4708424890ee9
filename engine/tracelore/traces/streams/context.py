"""What a batch of a stream needs of the batches before it."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrivals import Arrivals
from tracelore.traces.tables.ordering import read_gap
from tracelore_grammar.source import InputError

Row = tuple[int, bytes]
"""Its line's number, and its text."""


class EarlierRows:
    """The rows that give a case's next ones carried values, `since_last` and `since_start`."""

    def __init__(self) -> None:
        self._first: dict[str, Row] = {}
        self._latest: dict[str, dict[str, Row]] = {}
        """For each case and column, the latest row with a value."""

    def of(self, cases: Iterable[str] | None) -> set[Row]:
        """None stands for every case."""
        known = self._first.keys() if cases is None else self._first.keys() & cases
        return {row for case in known for row in (self._first[case], *self._latest[case].values())}

    def keep(
        self,
        arrivals: Arrivals,
        filled: Mapping[str, NDArray[np.bool_]],
        row_at: Callable[[int], Row],
    ) -> None:
        """`filled` says for each column which of the steps have a value."""
        cases, lines = arrivals.cases, arrivals.lines
        for case, line in dict(zip(reversed(cases), reversed(lines), strict=True)).items():
            if case not in self._first:
                self._first[case], self._latest[case] = row_at(line), {}
        for column, has_value in filled.items():
            rows: Sequence[int] = np.flatnonzero(has_value).tolist()
            for case, line in {cases[row]: lines[row] for row in rows}.items():
                self._latest[case][column] = row_at(line)


class Pauses:
    """`--gap`: a case that pauses for longer goes on under the next number."""

    def __init__(self, gap: str) -> None:
        self._gap = read_gap(gap)
        self._latest: dict[str, tuple[int, int]] = {}

    def split(self, arrivals: Arrivals) -> Arrivals:
        if arrivals.times is None:
            raise InputError.because("--gap needs a time for every event; name it with --time")
        cases, ended = [], []
        for case, time in zip(arrivals.cases, arrivals.times, strict=True):
            number, before = self._latest.get(case, (1, time))
            if time - before > self._gap:
                ended.append(f"{case}#{number}")
                number += 1
            self._latest[case] = number, time
            cases.append(f"{case}#{number}")
        return replace(arrivals, cases=cases, ended=ended)
