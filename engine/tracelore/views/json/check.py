"""The JSON document of `check`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.checking import CheckResult, SpecResult
from tracelore.logic.compliance import Tally
from tracelore.logic.failures import Failure, Failures
from tracelore.model.log import Log, ranges
from tracelore.views.json.text import Written, encode
from tracelore_grammar.formula import Formula
from tracelore_grammar.source import Severity

# Blame evaluates the trace again, so only the first few violations of a spec get it.
MOST_EXPLAINED = 10
_FAILURES_IN_A_PIECE = 20_000


def check_json(result: CheckResult) -> dict[str, Any]:
    log, failures = result.log, FailureWriter(result.log)
    return {
        "traces": len(log),
        "passed": result.passed,
        "failing": len(result.failing),
        "specs": (_spec_json(spec, result, failures) for spec in result.specs),
        "new_events": [
            {
                "event": event.name,
                "occurrences": [
                    {"trace": log.title(trace), "step": step} for trace, step in event.pairs()
                ],
                "caught": len(event.caught),
            }
            for event in result.new_events
        ],
        "negatives": {
            "caught": len(result.caught),
            "missed": [log.title(trace) for trace in result.missed.tolist()],
        },
        "warnings": [str(p) for p in result.problems if p.severity is not Severity.NOTE],
    }


def tally_json(tally: Tally) -> dict[str, int]:
    return {"triggered": tally.triggered, "met": tally.met, "broken": tally.broken}


def _spec_json(result: SpecResult, whole: CheckResult, failures: FailureWriter) -> dict[str, Any]:
    spec = result.spec
    blames = [
        _blame_json(each, spec.shown) for each in result.violations.take(np.s_[:MOST_EXPLAINED])
    ]
    return {
        "name": spec.name or None,
        "class": spec.class_name,
        "formula": str(spec.formula),
        "per": list(spec.per),
        "english": whole.english(spec),
        "satisfied": result.satisfied,
        "violated": result.violated,
        "pending": len(result.pending),
        "cases": tally_json(result.cases),
        "events": tally_json(result.events),
        "violations": failures.write(result.violations, blames),
        "tolerance": spec.tolerance,
        "tolerated": failures.write(result.tolerated),
        "earliest": result.earliest,
        "caught": len(result.caught),
        "missed": len(result.missed),
    }


def _blame_json(failure: Failure, formula: Formula) -> dict[str, Any]:
    found = failure.why(formula)
    step = int(failure.among.whole_steps(failure.index, found.step))
    return {"formula": str(found.formula), "step": step, "reason": found.reason}


class FailureWriter:
    """There can be millions, and a dictionary for each takes several times as long as its text."""

    def __init__(self, log: Log) -> None:
        self._log = log
        self._title = cache(lambda trace: encode(log.title(trace)))
        self._further = lru_cache(_FAILURES_IN_A_PIECE)(", {}".format)
        # By row, since many specs fail at the same steps.
        self._openings = np.empty(len(log.steps), object)
        self._opened = np.zeros(len(log.steps), np.bool_)

    def write(self, failures: Failures, blames: Sequence[object] = ()) -> Written:
        """`blames` are for the first few."""
        return Written(self._pieces(failures, blames) if len(failures) else ["[]"])

    def _pieces(self, failures: Failures, blames: Sequence[object]) -> Iterator[str]:
        for start in range(0, len(failures), _FAILURES_IN_A_PIECE):
            some = slice(start, start + _FAILURES_IN_A_PIECE)
            yield ", " if start else "["
            yield self._entries(failures.take(some), blames[some])
        yield "]"

    def _entries(self, failures: Failures, blames: Sequence[object]) -> str:
        """Each is an opening up to its first step, its further steps, and an ending."""
        counts = failures.own_steps.counts
        endings = np.cumsum(counts + 1) - 1
        parts = np.empty(endings[-1] + 1, object)
        parts[endings - counts] = self._opening_of_each(failures)
        further = list(map(self._further, failures.further_steps().tolist()))
        parts[ranges(endings - counts + 1, counts - 1)] = np.array(further, object)
        parts[endings] = '], "key": {}}, '
        if values := failures.among.values:
            cells = zip(*(v.take(failures.indices).cells() for v in values.values()), strict=True)
            keys = (encode(dict(zip(values, row, strict=True))) for row in cells)
            parts[endings] = np.array([f'], "key": {key}}}, ' for key in keys], object)
        for at, blame in zip(endings, blames, strict=False):
            parts[at] = f'{parts[at].removesuffix("}, ")}, "blame": {encode(blame)}}}, '
        return "".join(parts.tolist()).removesuffix(", ")

    def _opening_of_each(self, failures: Failures) -> NDArray[np.object_]:
        rows = self._log.offsets[failures.traces] + failures.steps - 1
        new = np.flatnonzero(~self._opened[rows])
        columns = failures.traces[new], failures.steps[new], self._log.lines[rows[new]]
        texts = [
            f'{{"trace": {self._title(trace)}, "step": {step}, "line": {line or "null"}, '
            f'"steps": [{step}'
            for trace, step, line in zip(*(column.tolist() for column in columns), strict=True)
        ]
        self._openings[rows[new]], self._opened[rows[new]] = np.array(texts, object), True
        return self._openings[rows]
