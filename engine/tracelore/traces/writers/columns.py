"""A log's parts as columns, for the formats that have a row or an element for each step."""

from __future__ import annotations

import json
from collections import Counter
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import MISSING, Attribute, Kind, tidy
from tracelore.model.log import NO_TIME, Label, Log, Origin
from tracelore.traces.tables import labels
from tracelore.traces.tables.lists import is_bracketed, may_be_chain
from tracelore_grammar.durations import SECOND, UNITS
from tracelore_grammar.source import InputError

_UNITS: tuple[Literal["s", "ms", "us", "ns"], ...] = ("s", "ms", "us", "ns")
# Seconds past this would be read back as a date. Times that are none start at 0 instead.
_NO_DATE = 9 * 10**17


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
    given = list(map(tidy, log.names))
    taken, seen, names = set(given), Counter[str](), []
    for trace, name in enumerate(given, 1):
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


def event_cells(log: Log) -> Attribute:
    """Each step's event, or the list of its propositions where a bare name would not read back."""
    # In a case of one row, a list is a sequence.
    depth = 2 if (log.lengths == 1).all() else 1
    cells = [text_cell(sorted(state), depth) for state in log.states]
    return Attribute(cells, log.steps).compact()


def text_cell(names: list[str], depth: int = 1) -> str:
    name = names[0] if len(names) == 1 else ""
    if (
        name
        and tidy(name) == name
        and not (is_bracketed(name) or (depth > 1 and may_be_chain(name)))
    ):
        return name
    return json.dumps([names] if depth > 1 else names, ensure_ascii=False)


def goes_back(log: Log) -> bool:
    return log.times is not None and log.times is not log.steady_times


def time_cells(log: Log, times: NDArray[np.int64], *, as_dates: bool) -> Attribute:
    """Dates, or seconds with as many decimals as they need."""
    timed = times != NO_TIME
    ticks = times[timed]
    if log.origin is Origin.UNKNOWN and not 0 <= ticks.min() < _NO_DATE:
        ticks = ticks - ticks.min()
    unit = next(unit for unit in _UNITS if not (ticks % UNITS[unit]).any())
    if as_dates:
        zone: Literal["UTC", "naive"] = "naive" if log.origin is Origin.LOCAL else "UTC"
        texts = np.datetime_as_string(ticks.view("datetime64[ns]"), unit, zone).tolist()
    elif unit == "s":
        texts = list(map(str, (ticks // SECOND).tolist()))
    else:
        digits = 3 * _UNITS.index(unit)
        parts = zip(
            (ticks // SECOND).tolist(), (ticks % SECOND // UNITS[unit]).tolist(), strict=True
        )
        texts = [f"{whole}.{fraction:0{digits}}" for whole, fraction in parts]
    codes = np.where(timed, np.cumsum(timed, dtype=np.int32) - 1, np.int32(MISSING))
    return Attribute(texts, codes, Kind.DATE if as_dates else Kind.FLOAT)
