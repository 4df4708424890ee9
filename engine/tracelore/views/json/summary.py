"""The JSON document of `inspect`."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any

from tracelore.traces.summary import Summary


def summary_json(summary: Summary) -> dict[str, Any]:
    return {
        "traces": summary.traces,
        "events": summary.events,
        "activities": len(summary.frequencies),
        "variants": summary.variants,
        "lengths": dict(zip(("least", "median", "most"), summary.lengths, strict=True)),
        "labels": summary.labels,
        "classes": summary.classes,
        "period": summary.period,
        "frequencies": list(map(asdict, summary.frequencies)),
        "commonest": [
            {"traces": v.traces, "first": v.first, "states": list(map(sorted, v.example.states))}
            for v in summary.commonest
        ],
        "attributes": list(map(asdict, summary.attributes)),
        "per": list(summary.per),
        "keys": [
            {
                "per": list(key.per),
                "good": key.is_good,
                "order": key.order,
                "slices": key.slices,
                "events": key.events,
                "kinds": key.kinds,
                "examples": list(key.examples),
            }
            for key in summary.keys
        ],
        "notes": [
            {
                "severity": n.severity.value,
                "source": n.place.source,
                "line": n.place.line,
                "message": n.message,
            }
            for n in summary.notes
        ],
    }
