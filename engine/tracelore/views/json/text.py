"""JSON documents as text, a piece at a time, so that a large one is never held whole.

Beside plain values, a document may hold iterators, which are lists, and `Written` text.
"""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from typing import Any

encode = json.JSONEncoder(allow_nan=False).encode


@dataclass(frozen=True)
class Written:
    """A value that is JSON text already."""

    pieces: Iterable[str]


def pieces(value: Any) -> Iterator[str]:
    if isinstance(value, Written):
        yield from value.pieces
    elif isinstance(value, dict) and _is_lazy(value):
        before = "{"
        for lazy, members in groupby(value.items(), lambda member: _is_lazy(member[1])):
            for key, member in members if lazy else ():
                yield f"{before}{encode(key)}: "
                yield from pieces(member)
                before = ", "
            if not lazy:
                yield before + encode(dict(members))[1:-1]
                before = ", "
        yield "}"
    elif isinstance(value, Iterator):
        yield "["
        for number, member in enumerate(value):
            yield ", " if number else ""
            yield from pieces(member)
        yield "]"
    else:
        yield encode(value)


def _is_lazy(value: Any) -> bool:
    """A plain list holds only plain values."""
    if isinstance(value, dict):
        return any(map(_is_lazy, value.values()))
    return isinstance(value, Written) or hasattr(value, "__next__")
