"""The `.lore` file that each answer goes to at once, so that stopping loses nothing."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tracelore.files import replacing
from tracelore.model.log import Log, Trace
from tracelore.traces.lore import read_lore, write_props, write_trace
from tracelore.traces.text import read_text
from tracelore_grammar.declarations import declared_propositions
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place

_WIDE_BYTE_ORDER_MARKS = (b"\xff\xfe", b"\xfe\xff")


class Journal:
    """Only ever adds to the file, or takes back what it added last."""

    def __init__(self, path: str | Path) -> None:
        self.path = Path(path)
        if self.path.suffix.lower() != ".lore":
            raise self._error("answers are saved as traces; give a name that ends in .lore")
        text = read_text(str(path)) if self.path.exists() else ""
        if self._content().startswith(_WIDE_BYTE_ORDER_MARKS):
            raise self._error("answers can be added only to UTF-8; save this file as UTF-8")
        self.log = read_lore(text, str(path)) if text.strip() else Log.of([])
        """What the file held when it was opened."""
        self._declared = declared_propositions(parse_document(text))
        self._declares = bool(self._declared) or not text.strip()
        self._line_end = "\r\n" if b"\r\n" in self._content() else "\n"
        self._added: list[bytes] = []

    def declare(self, propositions: Sequence[str]) -> None:
        """Also finds out, before any question is asked, whether the file can be written."""
        missing = [name for name in propositions if name not in self._declared]
        self._write(write_props(missing) if missing and self._declares else None)
        self._declared += missing

    def add(self, trace: Trace) -> None:
        self._added.append(self._write(write_trace(trace)))

    def take_back(self) -> None:
        before, found, after = self._content().rpartition(b"\n" + self._added[-1])
        if not found:
            raise self._error("the last answer was changed in this file; correct it there")
        with replacing(self.path) as stream:
            stream.write(before + b"\n" + after)
        self._added.pop()

    def _write(self, line: str | None) -> bytes:
        data = b"" if line is None else (line + self._line_end).encode()
        size = None
        try:
            with self.path.open("a+b") as stream:
                size = stream.tell()
                stream.seek(max(0, size - 1))
                unfinished = bool(data) and stream.read(1) not in (b"", b"\n")
                stream.write(self._line_end.encode() * unfinished + data)
                stream.flush()
                os.fsync(stream.fileno())
        except OSError as error:
            if size is not None:
                # Half of a line would read back as another trace.
                with suppress(OSError):
                    os.truncate(self.path, size)
            lost = f"; this was not saved: {line}" if self._added else "; give another --output"
            raise self._error(f"cannot write this file: {error.strerror}{lost}") from error
        return data

    def _content(self) -> bytes:
        return self.path.read_bytes() if self.path.is_file() else b""

    def _error(self, message: str) -> InputError:
        return InputError.at(Place(str(self.path)), message)
