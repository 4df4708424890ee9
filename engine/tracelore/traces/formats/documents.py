"""JSON and JSON Lines, which several formats are written in."""

from __future__ import annotations

import json
import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain
from typing import Any

from tracelore.traces.tables.cells import BooleanCell, FloatCell, IntegerCell, ListCell
from tracelore.traces.text import Source
from tracelore_grammar.source import InputError

PlainLines = Callable[[int], None]
"""Takes the number of a line that is not JSON."""

_TEXT_DECODER = json.JSONDecoder(
    parse_float=FloatCell, parse_int=IntegerCell, parse_constant=FloatCell
)
PLAIN_CELLS = {str, IntegerCell, FloatCell}
_TRUTHS = BooleanCell("false"), BooleanCell("true")
_NUMBER_CELLS: dict[type, type[str]] = {int: IntegerCell, float: FloatCell}
_OPENING = re.compile(r'\{\s*["}]|\[\s*[][{]')
_NEXT_RECORD = re.compile(r"\n*(?:[^\s\"}\]]|\Z)")
_FIRST_ITEM = re.compile(r'\s*\[\s*(\[\s*\{|\{\s*"\w+")')
_PIECE_CHARACTERS = 1 << 18  # so that its objects are still in the processor's cache when used
_NOT_SPACE = re.compile(r"\S")
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})", re.I)


def documents(source: Source, *, numbers_as_text: bool = False) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the source, with its first line."""
    return documents_in(source.text(), 1, source, numbers_as_text, None)


def items(source: Source) -> Iterator[tuple[int, Any]]:
    """As `documents`, with numbers as text, but a long array comes as several short ones."""
    text, start, line = whole_characters(source.text()), 0, 1
    if opening := _FIRST_ITEM.match(text):
        start, line = opening.start(1), 1 + text.count("\n", 0, text.index("["))
        next_item = re.compile(rf",\s*(?={re.escape(opening[1])})")
        # What parses between two commas is balanced, so the second is as deep as the first.
        while comma := next_item.search(text, start + _PIECE_CHARACTERS):
            try:
                piece = _TEXT_DECODER.decode(f"[{text[start : comma.start()]}]")
            except (RecursionError, ValueError):
                break
            yield line, piece
            start = comma.end()
        text = "[" + "\n" * (1 + text.count("\n", 0, start) - line) + text[start:]
    try:
        yield from documents_in(text, line, source, True, None)
    except InputError:
        if opening:  # only the whole text gives the fault's column
            deque(documents(source), 0)
        raise


def whole_characters(text: str) -> str:
    """JavaScript leaves half a character where it cuts a string, and that is no text."""
    if "\\" not in text or not re.search(r"\\u[dD]", text):
        return text
    return _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)


def documents_in(
    text: str, line: int, source: Source, numbers_as_text: bool, on_plain_line: PlainLines | None
) -> Iterator[tuple[int, Any]]:
    """The same for a part of the source, which starts at `line`."""
    text = whole_characters(text)
    decoder = _TEXT_DECODER if numbers_as_text else json.JSONDecoder()
    lines_before, start, end = line - 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        if on_plain_line and not _OPENING.match(text, start):
            on_plain_line(line)
            end = text.find("\n", start) + 1 or len(text)
            continue
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cut_off = error.msg.startswith("Unterminated") or not text[error.pos :].strip()
            remedy = "it is cut off, so fetch or write it again" if cut_off else "mend it there"
            message = f"this is not valid JSON ({error.msg.lower()}); {remedy}"
            fault = source.error(message, lines_before + error.lineno, error.colno)
            end = text.find("\n", start) + 1 or len(text)
            # One broken line among others can be left out, and a broken document cannot.
            if not (on_plain_line and _NEXT_RECORD.match(text, end) and text[start] == "{"):
                raise fault from error
            on_plain_line(line)
            continue
        except (RecursionError, ValueError) as error:
            raise source.error(
                "this JSON is nested too deeply, or has a huge number", line
            ) from error
        yield line, value


def flat(records: Sequence[dict[str, Any]]) -> Sequence[dict[str, str]]:
    """`flatten` for many records, which are often flat already."""
    classes = set(map(type, chain.from_iterable(map(dict.values, records))))
    return records if classes <= PLAIN_CELLS else list(map(flatten, records))


def flatten(record: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """A record's values as text, with dots in the names of nested ones."""
    cells = {}
    for key, value in record.items():
        if isinstance(value, str):
            cells[prefix + key] = value
        elif isinstance(value, dict):
            cells.update(flatten(value, f"{prefix}{key}."))
        elif isinstance(value, bool):
            cells[prefix + key] = _TRUTHS[value]
        elif isinstance(value, list | tuple):
            cells[prefix + key] = ListCell(_as_json(value))
        elif value is not None:
            cells[prefix + key] = _NUMBER_CELLS.get(type(value), str)(value)
    return cells


def _as_json(value: Any) -> str:
    if isinstance(value, IntegerCell | FloatCell):
        return value
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_as_json, value))}]"
    return json.dumps(value, ensure_ascii=False, default=str)
