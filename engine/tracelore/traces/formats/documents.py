"""JSON and JSON Lines, which several formats are written in."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from typing import Any

from tracelore.traces.text import Source

_NOT_SPACE = re.compile(r"\S")
_ESCAPE = re.compile(r"\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w|(\\ud[89a-f][\da-f]{2})", re.I)


def documents(source: Source, *, numbers_as_text: bool = False) -> Iterator[tuple[int, Any]]:
    """Each JSON value in the source, with its first line."""
    text = source.text()
    if re.search(r"\\u[dD]", text):
        # JavaScript leaves half a character where it cuts a string, and that is no text.
        text = _ESCAPE.sub(lambda escape: r"\ufffd" if escape[1] else escape[0], text)
    keep = str if numbers_as_text else None
    decoder = json.JSONDecoder(parse_float=keep, parse_int=keep, parse_constant=keep)
    line, start, end = 1, 0, 0
    while found := _NOT_SPACE.search(text, end):
        line += text.count("\n", start, found.start())
        start = found.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            cut_off = error.msg.startswith("Unterminated") or not text[error.pos :].strip()
            remedy = "it is cut off, so fetch or write it again" if cut_off else "mend it there"
            message = f"this is not valid JSON ({error.msg.lower()}); {remedy}"
            raise source.error(message, error.lineno, error.colno) from error
        except (RecursionError, ValueError) as error:
            raise source.error(
                "this JSON is nested too deeply, or has a huge number", line
            ) from error
        yield line, value


def flatten(record: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """A record's values as text, with dots in the names of nested ones."""
    cells = {}
    for key, value in record.items():
        if isinstance(value, str):
            cells[prefix + key] = value
        elif isinstance(value, dict):
            cells.update(flatten(value, f"{prefix}{key}."))
        elif isinstance(value, bool | list):
            cells[prefix + key] = json.dumps(value, ensure_ascii=False, default=str)
        elif value is not None:
            cells[prefix + key] = str(value)
    return cells
