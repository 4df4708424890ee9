"""Event names that differ only as typing slips do. They stay distinct, and the user is told."""

from __future__ import annotations

import unicodedata

from tracelore.model.log import Log
from tracelore.traces.tables.table import first
from tracelore.wording import listed
from tracelore_grammar.source import NOWHERE, Place, Problem, Severity

_MOST_WARNINGS = 3
_MOST_NAMES = 20_000


def lookalike_warnings(log: Log) -> list[Problem]:
    alike: dict[str, list[str]] = {}
    for name in log.propositions[:_MOST_NAMES]:
        key = " ".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")
        alike.setdefault(key, []).append(name)
    groups = [names for key, names in alike.items() if len(names) > 1 and len(key) > 1]
    return [
        Problem(
            f"{listed(names)} differ only in letter case, spacing or a final period, and count as "
            "different events; if they are one, spell them alike",
            _rarest_place(log, names),
            Severity.WARNING,
        )
        for names in groups[:_MOST_WARNINGS]
    ]


def _rarest_place(log: Log, names: list[str]) -> Place:
    holds = min(map(log.holds, names), key=lambda steps: int(steps.sum()))
    if not holds.any():
        return NOWHERE
    trace = int(log.offsets.searchsorted(first(holds), side="right")) - 1
    return log.place(trace, first(holds) - int(log.offsets[trace]))
