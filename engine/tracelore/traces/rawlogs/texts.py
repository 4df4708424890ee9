"""Lines of text that are yet to be read: those of a file, or of a table's column."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields, replace

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute
from tracelore.model.column_names import find_column
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.tables.columns import roles_of
from tracelore.traces.tables.table import Roles, Table
from tracelore.traces.text import Source, count_bytes
from tracelore_grammar.names import normalize

# No key of a log line can be spelt like these.
EVENT, TIME = "<event>", "<time>"

_BLOCK_BYTES = 1 << 19  # so that numpy's passes over one stay in the cache
_COLOURS = re.compile(rb"\x1b\[[0-9;]*[A-Za-z]")
_CONTROLS = bytes(set(range(0x20)) - set(b"\t\n"))


@dataclass(frozen=True, eq=False)
class RawText(Table):
    """A row for each line of `data`. Its roles name columns that reading will add."""

    data: bytes = b""
    cases: tuple[str, ...] = ()
    """The values of `--case` that apply to the text."""
    events: tuple[str, ...] = ()
    starts_cell: NDArray[np.bool_] | None = None
    """In a table's column, the lines that are the first of their cell."""

    @property
    def names_events(self) -> bool:
        return self.roles is not None and EVENT in self.roles.event

    def plain(self) -> Table:
        return Table(**{own.name: getattr(self, own.name) for own in fields(Table)})


def case_column(rule: str) -> str:
    return f"<case {rule}>"


def file_text(source: Source, options: ReadOptions) -> RawText:
    # Servers log whatever bytes they are sent, so those that are not text are spelt out.
    data = _lines(source.line_blocks(_BLOCK_BYTES, errors="backslashreplace"))
    count = 0 if data.isspace() else count_bytes(data, "\n")
    cases = tuple(rule for rule in options.case if rule not in ("", NONE))
    return RawText(
        source.name,
        {},
        np.arange(1, count + 1, dtype=np.int32),
        roles=Roles(tuple(map(case_column, cases)), (EVENT,), by_regex=True),
        data=data if count else b"",
        cases=cases,
        events=options.event,
    )


def column_text(table: Table, column: str, options: ReadOptions, *, names_events: bool) -> RawText:
    """`--case` and `--event` name columns if there are such, and else apply to the text."""
    cases, events = (
        tuple(text for text in given if text != NONE and not _is_column(text, table))
        for given in (options.case, options.event)
    )
    known = tuple(text for text in options.event if text not in events)
    roles = roles_of(
        table.with_columns(dict.fromkeys(cases, Attribute.constant("-", len(table)))),
        replace(options, event=known or ((column,) if names_events or events else ())),
        alone=False,
    )
    event = (*(name for name in roles.event if name != column), EVENT)
    roles = replace(
        roles,
        case=tuple(case_column(name) if name in cases else name for name in roles.case),
        event=event if names_events or events else roles.event,
        by_regex=True,
    )
    cells = table.columns[column].cells()
    rows = np.arange(len(table)).repeat([cell.count("\n") + 1 for cell in cells])
    pieces = ("\n".join([*cells[at : at + 5000], ""]) for at in range(0, len(cells), 5000))
    columns = {
        name: own for name, own in table.columns.items() if name != column or name in roles.event
    }
    spread = replace(table, columns=columns, roles=roles).take(rows)
    return RawText(
        **{own.name: getattr(spread, own.name) for own in fields(Table)},
        data=_lines(piece.encode(errors="backslashreplace") for piece in pieces),
        cases=cases,
        events=events,
        starts_cell=np.diff(rows, prepend=-1) > 0,
    )


def _is_column(name: str, table: Table) -> bool:
    return name.isdecimal() or find_column(name, table.columns) is not None


def _lines(blocks: Iterable[bytes]) -> bytes:
    """Blocks of whole lines as one text that ends in a line break."""
    lines = io.BytesIO()  # which grows in place, unlike a join
    for block in blocks:
        lines.write(_cleaned(block if block.endswith(b"\n") else block + b"\n"))
    return lines.getvalue()


def _cleaned(data: bytes) -> bytes:
    """Without colours and control characters."""
    if b"\x1b" in data:
        data = _COLOURS.sub(b"", data)
    if not data.isascii():
        data = normalize(data.decode().replace("\xa0", " ").replace("\ufeff", "")).encode()
    # Counting is ten times faster than translating.
    controls = np.count_nonzero(np.frombuffer(data, np.uint8) < ord(" "))
    return data if controls == count_bytes(data, "\n") else data.translate(None, _CONTROLS)
