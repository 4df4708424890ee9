"""A log's parts as columns, for the formats that have a row or an element for each step."""

from __future__ import annotations

from collections import Counter
from typing import Literal

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.log import Label, Log, Origin
from tracelore.traces.tables import labels
from tracelore_grammar.source import InputError


def event_column(log: Log) -> Attribute | None:
    """Each step's one proposition, if every step has exactly one."""
    sizes = np.array([len(letter) for letter in log.letters])
    if (sizes[log.steps] != 1).any():
        return None
    firsts = np.array([letter[0] if letter else 0 for letter in log.letters], np.int32)
    return Attribute(log.propositions, firsts[log.steps]).compact()


def require_events(log: Log, format: str) -> Attribute:
    if (events := event_column(log)) is None:
        message = (
            f"{format} needs exactly one event at each step; write lore, csv or texada instead"
        )
        raise InputError.because(message)
    return events


def unique_names(log: Log) -> list[str]:
    """Rows of one name would read back as one trace."""
    taken, seen, names = set(log.names), Counter[str](), []
    for trace, name in enumerate(log.names, 1):
        stem = name or f"trace {trace}"
        unique = stem
        while seen[unique] or (unique != name and unique in taken):
            seen[stem] += 1
            unique = f"{stem} ({seen[stem]})"
        seen[unique] += 1
        names.append(unique)
    return names


def label_columns(log: Log) -> dict[str, list[str]]:
    """For each trace its `label`, and also its `class` if that does not imply the label."""
    signs = [Label.POSITIVE if s == Label.CLASS_MEMBER else Label(s) for s in log.labels.tolist()]
    classes = [name or "" for name in log.classes]
    if not any(classes) and set(signs) == {Label.POSITIVE}:
        return {}
    meaning = labels.meanings(set(classes) - {""}) or {}
    implied = [meaning.get(name, Label.POSITIVE) if name else Label.UNLABELLED for name in classes]
    if any(classes) and implied == signs:
        return {"label": classes}
    return {"label": [sign.name.lower() for sign in signs]} | (
        {"class": classes} if any(classes) else {}
    )


def time_texts(log: Log) -> list[str] | None:
    if log.dates is None or not log.timed.all():
        return None
    ticks = log.dates.view(np.int64)
    units: dict[Literal["s", "ms", "us", "ns"], int] = {
        "s": 10**9,
        "ms": 10**6,
        "us": 10**3,
        "ns": 1,
    }
    unit = next(unit for unit, size in units.items() if not (ticks % size).any())
    return list(
        np.datetime_as_string(
            log.dates, unit, "UTC" if log.origin is Origin.UTC else "naive"
        ).tolist()
    )
