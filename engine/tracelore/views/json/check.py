"""The JSON document of `check`."""

from __future__ import annotations

from typing import Any

from tracelore.logic.checking import CheckResult, Failures, SpecResult, why
from tracelore.logic.english import english
from tracelore.model.log import Log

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
                "occurrences": _failures_json(Failures(event.traces, event.steps), log),
                "caught": len(event.caught),
            }
            for event in result.new_events
        ],
        "negatives": {
            "caught": len(result.caught),
            "missed": [log.title(trace) for trace in result.missed.tolist()],
        },
        "warnings": [str(problem) for problem in result.problems],
    }


def _spec_json(result: SpecResult, whole: CheckResult) -> dict[str, Any]:
    spec, log = result.spec, whole.log
    violations = _failures_json(result.violations, log)
    for entry, trace in zip(violations[:MOST_EXPLAINED], result.violations.traces, strict=False):
        found = why(spec.formula, log, int(trace))
        entry["blame"] = {"formula": str(found.formula), "step": found.step, "reason": found.reason}
    return {
        "name": spec.name or None,
        "class": spec.class_name,
        "formula": str(spec.formula),
        "english": english(spec.formula, events=whole.events),
        "satisfied": result.satisfied,
        "violated": result.violated,
        "violations": violations,
        "earliest": result.earliest,
        "caught": len(result.caught),
        "missed": len(result.missed),
    }


def _failures_json(failures: Failures, log: Log) -> list[dict[str, Any]]:
    return [{"trace": log.title(trace), "step": step} for trace, step in failures.pairs()]
