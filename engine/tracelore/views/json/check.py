"""The JSON document of `check`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from tracelore.logic.checking import CheckResult, SpecResult
from tracelore.logic.compliance import Tally
from tracelore.logic.failures import Failures
from tracelore_grammar.source import Severity

# Blame evaluates the trace again, so only the first few violations of a spec get it.
MOST_EXPLAINED = 10


def check_json(result: CheckResult) -> dict[str, Any]:
    log = result.log
    return {
        "traces": len(log),
        "passed": result.passed,
        "failing": len(result.failing),
        "specs": [_spec_json(spec, result) for spec in result.specs],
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


def _spec_json(result: SpecResult, whole: CheckResult) -> dict[str, Any]:
    spec = result.spec
    violations = list(failures_json(result.violations))
    for entry, failure in zip(violations[:MOST_EXPLAINED], result.violations, strict=False):
        found = failure.why(spec.shown)
        step = int(failure.among.whole_steps(failure.index, found.step))
        entry["blame"] = {"formula": str(found.formula), "step": step, "reason": found.reason}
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
        "violations": violations,
        "tolerance": spec.tolerance,
        "tolerated": list(failures_json(result.tolerated)),
        "earliest": result.earliest,
        "caught": len(result.caught),
        "missed": len(result.missed),
    }


def failures_json(failures: Failures) -> Iterator[dict[str, Any]]:
    log = failures.among.whole
    lines = log.lines[log.offsets[failures.traces] + failures.steps - 1].tolist()
    values = {key: v.take(failures.indices).cells() for key, v in failures.among.values.items()}
    rows = zip(failures.traces.tolist(), failures.step_lists(), lines, strict=True)
    for number, (trace, steps, line) in enumerate(rows):
        yield {
            "trace": log.title(trace),
            "step": steps[0],
            "steps": steps,
            "line": line or None,
            "key": {key: cells[number] for key, cells in values.items()},
        }
