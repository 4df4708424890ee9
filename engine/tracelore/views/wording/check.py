"""The words of a check's report."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.checking import CheckResult, SpecResult
from tracelore.logic.vocabulary import NewEvent
from tracelore.model.log import Log
from tracelore.model.spec import Spec
from tracelore.wording import counted, first_few

NOT_EARLIEST = "The automaton is too large to show that no earlier step was fatal."
NEW_EVENT_REMEDY = "Add them to the spec file's props, or give --allow-new."


def label(spec: Spec) -> str:
    return " ".join(filter(None, [spec.class_name and f"@{spec.class_name}", spec.name]))


def breakers(checked: SpecResult, log: Log, most: int) -> str:
    total = counted(checked.satisfied + checked.violated, "trace")
    names = _titles(log, checked.violations.traces, most)
    return f"broken by {checked.violated:,} of {total}: {names}"


def catches(checked: SpecResult) -> str:
    """Empty if there are no negative traces."""
    negatives = len(checked.caught) + len(checked.missed)
    if not negatives:
        return ""
    return f"catches {len(checked.caught):,} of {counted(negatives, 'negative trace')}"


def new_events(result: CheckResult) -> list[NewEvent]:
    """Those that make a trace fail, the commonest first."""
    events = (event for event in result.new_events if len(event.traces))
    return sorted(events, key=lambda event: -len(event.traces))


def first_seen(event: NewEvent, log: Log) -> str:
    return f"{log.title(int(event.traces[0]))} at step {event.steps[0]}"


def verdict(result: CheckResult) -> str:
    specs = counted(len(result.specs), "spec")
    traces = counted(len(result.log) - len(result.caught) - len(result.missed), "trace")
    if result.passed:
        return f"{specs} checked on {traces}: no violations."
    broken = sum(bool(checked.violated) for checked in result.specs)
    return f"{broken:,} of {specs} violated; {len(result.failing):,} of {traces} failing."


def negatives(result: CheckResult, most: int) -> str:
    """Empty if there are no negative traces."""
    total = len(result.caught) + len(result.missed)
    if not total:
        return ""
    caught = f"{len(result.caught):,} of {counted(total, 'negative trace')} caught"
    missed = _titles(result.log, result.missed, most)
    return f"{caught}; missed: {missed}" if missed else f"{caught}."


def _titles(log: Log, traces: NDArray[np.intp], most: int) -> str:
    return ", ".join(first_few([*map(log.title, traces[: most + 1].tolist())], most))
