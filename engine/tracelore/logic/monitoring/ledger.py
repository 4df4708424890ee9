"""What the verdicts of a case or slice come to: which are excused, which are news, and the counts.

Verdicts are bytes, with one code for each formula, so thousands of specs take a few calls.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import groupby
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.monitoring.automata import CODE, VERDICTS

SILENT = len(VERDICTS)
"""In place of a verdict's code: there is nothing to report."""
MET = "met"
Counts = Counter[Verdict | str]
"""How many have each verdict and, with a tolerance, how many triggered the spec and `MET` it."""

_CODES_KEPT = 1 << 17
_VIOLATED = CODE[Verdict.VIOLATED]
_HOLDS = np.array([verdict.holds for verdict in VERDICTS])
_ENDED = bytes(CODE[Verdict.SATISFIED] if v.holds else _VIOLATED for v in VERDICTS).ljust(256)
# A bit for each verdict lets one operation on integers compare those of all the specs.
_FLAG = bytes(1 << code for code in range(SILENT + 1)).ljust(256)
_FLAGGED = re.compile(rb"[^\0]")
_flags = int.from_bytes


class Ledger:
    def __init__(
        self,
        specs: int,
        reportable: Sequence[Collection[Verdict]],
        twins: Mapping[int, int],
        activations: Mapping[int, int],
        ending_in_silence: Sequence[int],
    ) -> None:
        """The first formulas are the `specs`; `reportable` has the verdicts to tell of each."""
        self._specs, self._width = specs, len(reportable)
        self._silencing: list[tuple[slice, bytes]] = []
        for verdicts, alike in groupby(enumerate(reportable), itemgetter(1)):
            rows = [index for index, _ in alike]
            table = bytes(CODE[v] if v in verdicts else SILENT for v in VERDICTS).ljust(256)
            self._silencing.append((slice(rows[0], rows[-1] + 1), table))
        self.want([VERDICTS] * specs)
        self._twins, self._activations = _pairs(twins), _pairs(activations)
        self._ending = np.array(ending_in_silence, np.intp)
        self._kept = _CODES_KEPT // max(self._width, 1) + 1
        self.excused = lru_cache(self._kept)(self._excused)
        self.silence = bytes([SILENT]) * self._width
        self._uncounted: dict[bytes, int] = {}
        self._counts = np.zeros((specs, len(VERDICTS) + 1), np.int64)

    def want(self, wanted: Sequence[Collection[Verdict]]) -> None:
        """For each spec, the only verdicts that `changes` lists."""
        self._wanted = _flags(bytes(sum(1 << CODE[v] for v in own) for own in wanted), "little")

    def news(self, codes: bytes) -> bytes:
        """With silence for what is not reportable."""
        return b"".join([codes[rows].translate(table) for rows, table in self._silencing])

    def changes(self, told: bytes, codes: bytes) -> list[tuple[int, Verdict]]:
        """The specs whose verdicts are not as they were told."""
        old, new = _flags(told.translate(_FLAG), "little"), _flags(codes.translate(_FLAG), "little")
        changed = (new & self._wanted & ~old).to_bytes(self._specs, "little")
        return [(at, VERDICTS[codes[at]]) for at in map(re.Match.start, _FLAGGED.finditer(changed))]

    def ended(self, codes: bytes, cut: bool) -> bytes:
        """The verdicts if no step follows."""
        return self.excused(codes.translate(_ENDED), cut, False)

    def count(self, codes: bytes) -> None:
        """Those of a case or slice that is gone."""
        self._uncounted[codes] = self._uncounted.get(codes, 0) + 1
        if len(self._uncounted) > self._kept:
            self._counts += self._sum(self._uncounted)
            self._uncounted.clear()

    def tallies(self, still_open: Iterable[bytes]) -> list[Counts]:
        """For each spec, the counts of these and of all that are gone."""
        counts = self._counts + self._sum(self._uncounted) + self._sum(Counter(still_open))
        return [Counts(dict(zip([*VERDICTS, MET], row, strict=True))) for row in counts.tolist()]

    def _excused(self, codes: bytes, cut: bool, over: bool) -> bytes:
        """If it is `over`, what is owed is lost. If it is `cut`, unseen steps may explain that."""
        own = np.frombuffer(codes, np.uint8).copy()
        if over:
            own[self._ending[~_HOLDS[own[self._ending]]]] = _VIOLATED
        if cut:
            specs, twins = self._twins
            explained = (own[specs] == _VIOLATED) & (own[twins] != _VIOLATED)
            own[specs[explained]] = CODE[Verdict.FALSE_SO_FAR]
        return own.tobytes()

    def _sum(self, times: Mapping[bytes, int]) -> NDArray[np.int64]:
        counts, items = np.zeros_like(self._counts), list(times.items())
        specs, activations = self._activations
        for start in range(0, len(items), self._kept):
            rows, weights = zip(*items[start : start + self._kept], strict=True)
            codes = np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), self._width)
            for code in range(len(VERDICTS)):
                counts[:, code] += np.array(weights) @ (codes[:, : self._specs] == code)
            is_met = _HOLDS[codes[:, specs]] & _HOLDS[codes[:, activations]]
            counts[specs, -1] += np.array(weights) @ is_met
        return counts


def _pairs(partners: Mapping[int, int]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    return np.array(list(partners), np.intp), np.array(list(partners.values()), np.intp)
