"""Cells that hold lists: the cases of a row, the events of a state, or a whole trace."""

from __future__ import annotations

import ast
import json
import re
import warnings
from collections.abc import Mapping
from contextlib import suppress
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, Kind, list_members, tidy
from tracelore.model.column_names import plain
from tracelore.traces.tables.table import Table

SEQUENCE_NAMES = "(event|activity|action)?(sequence|seq|list)|events|activities|actions|steps"
_BARE_LIST = re.compile(r"\[[\w.:-]+(?:,? ?[\w.:-]+)*+\]")
_SET_OR_TUPLE = re.compile(r"[({]'[^']*'(?:, '[^']*')*+,?[)}]")
# Best first, since a name may have a space or a comma in it.
_DELIMITERS = ("->", "→", ">", ";", "|", ",", " ")
_LINK = re.compile("->|[→>;|,]")
# A column is taken for lists by its first few values, so that other columns cost nothing.
_GLANCE = 200


def with_lists(table: Table) -> Table:
    found = lists_among(table.columns)
    return table.with_columns(found) if found else table


def lists_among(columns: Mapping[str, Attribute]) -> dict[str, Attribute]:
    """The columns of lists, as JSON or Python writes them, marked and all spelt as JSON."""
    found = {}
    for name, column in columns.items():
        sample = list(column.values[:_GLANCE]) if column.kind is not Kind.LIST else []
        if not _have_brackets(sample):
            continue
        if any(map(is_list, sample)):
            found[name] = column.map(as_json_list).typed(Kind.LIST)
        elif any(map(is_bracketed, sample)) and all(map(_BARE_LIST.fullmatch, sample)):
            lists = column.map(lambda cell: json.dumps(_events_in(cell, None), ensure_ascii=False))
            found[name] = lists.typed(Kind.LIST)
    return found


def as_json_list(cell: str) -> str:
    return _parsed(cell) or cell


def is_list(cell: str) -> bool:
    return bool(_parsed(cell))


def holds_sequences(name: str, events: Attribute, cases: Attribute) -> bool:
    """Whether each cell is a run of events, rather than one event or the events of one state."""
    is_named_so = bool(re.fullmatch(f"{SEQUENCE_NAMES}|trace|variant", plain(name)))
    sample = list(events.values[:_GLANCE])
    is_any_bracketed = _have_brackets(sample) and any(map(is_bracketed, sample))
    if not (is_named_so or is_any_bracketed or _are_chains(sample)):
        return False
    if not _one_row_each(cases):
        lists = map(list_members, events.values[:_GLANCE] if events.kind is Kind.LIST else ())
        return any(len(set(members)) < len(members) for members in lists)
    return any(map(is_bracketed, events.values)) or _delimiter(events) is not None


def split_sequences(events: Attribute) -> tuple[NDArray[np.intp], Attribute]:
    """The row of each event in these cells, and the events."""
    return events.split(partial(_events_in, delimiter=_delimiter(events)))


def _events_in(cell: str, delimiter: str | None) -> list[str]:
    if as_json := _parsed(cell):
        return list_members(as_json)
    if _BARE_LIST.fullmatch(cell):
        return cell[1:-1].replace(",", " ").split()
    return list(filter(None, map(tidy, cell.split(delimiter)))) if delimiter else [cell]


def _delimiter(events: Attribute) -> str | None:
    text = "".join(cell for cell in events.values[:_GLANCE] if not is_bracketed(cell))
    return next(filter(text.__contains__, _DELIMITERS), None)


def may_be_chain(cell: str) -> bool:
    return bool(_LINK.search(cell))


def _are_chains(cells: list[str]) -> bool:
    """As `a > b > c` and `a > c`, whose parts recur."""
    if not may_be_chain(" ".join(cells)):
        return False
    parts = [part.strip() for cell in cells for part in _LINK.split(cell)]
    return sum(map(may_be_chain, cells)) > 1 and len(set(parts)) < len(parts)


def _one_row_each(cases: Attribute) -> bool:
    return len(cases.compact().values) == len(cases)


def _have_brackets(cells: list[str]) -> bool:
    text = "".join(cells)
    return "[" in text or "(" in text or "{" in text


def is_bracketed(cell: str) -> bool:
    return is_list(cell) or ("," in cell and bool(_BARE_LIST.fullmatch(cell)))


def _parsed(cell: str) -> str | None:
    """The cell as JSON, if it is a list. A lone number in brackets, as `[404]`, is text."""
    if _SET_OR_TUPLE.fullmatch(cell):
        cell = f"[{cell[1:-1]}]"
    if not (cell.startswith("[") and cell.endswith("]")) or cell[1:-1].isdigit():
        return None
    with suppress(ValueError, RecursionError):
        json.loads(cell, parse_int=str)
        return cell
    if cell.startswith(("['", '["', "[[")):
        with suppress(SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
            with warnings.catch_warnings(action="ignore"):
                # numpy prints its arrays with no commas.
                members = ast.literal_eval(re.sub(r"(?<=[^[,\s]')\s+'", ", '", cell))
            return json.dumps(members, ensure_ascii=False) if isinstance(members, list) else None
    return None
