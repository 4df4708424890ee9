"""From bytes as they arrive to steps, in whichever format the first lines show."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from typing import cast, get_args

from tracelore.logic.monitoring.names import refuse_looking_back
from tracelore.model.arrivals import Arrivals
from tracelore.model.spec import SpecFile
from tracelore.options import describe
from tracelore.traces.detection import format_of
from tracelore.traces.formats.dialect import find_layout
from tracelore.traces.options import Format, ReadOptions
from tracelore.traces.saved_reading import options_under
from tracelore.traces.streams.batches import BatchReader
from tracelore.traces.streams.lines import LineReader
from tracelore.traces.streams.options import StreamFormat, StreamOptions
from tracelore.traces.text import STANDARD_INPUT, Source
from tracelore_grammar.source import InputError, Place, Problem
from tracelore_grammar.tokens import STRING

_NOT_SEPARATORS = re.compile(rf"\{{.*\}}|\w\(.*\)|#.*|{STRING}")
# What a file's first lines would be taken for, where they may as well be a stream's states.
_LIKE_LINES = ("lore", "words", "texada", "trace", "plan")


class StreamReader:
    def __init__(self, options: StreamOptions, rules: SpecFile, *, timed: bool) -> None:
        """If `timed`, the steps need times."""
        self._options, self._rules, self._timed = options, rules, timed
        self._reader: BatchReader | LineReader | None = None
        self._blank = b""

    def read(self, chunk: bytes) -> Iterable[Arrivals]:
        if self._reader is None:
            chunk = self._blank = self._blank + chunk
            if not chunk.strip():
                return []
            self._reader = self._reader_for(
                Source(STANDARD_INPUT, self._options.encoding, data=chunk)
            )
        return self._reader.read(chunk)

    def rest(self) -> Iterable[Arrivals]:
        """What was held back, now that the input has ended."""
        return self._reader.rest() if isinstance(self._reader, BatchReader) else []

    def notes(self, *, final: bool = False) -> list[Problem]:
        reader = self._reader
        if isinstance(reader, BatchReader):
            return reader.notes(final=final)
        if final and reader and reader.elapsed is not None and not reader.has_durations:
            message = (
                "no line gave a duration, so the bounds in clock time were not put to the test; "
                "write the time between steps, as in 120ms reply, or give --live"
            )
            return [Problem(message, Place(reader.source))]
        return []

    def _reader_for(self, source: Source) -> BatchReader | LineReader:
        if not source.is_plain:
            raise source.error("a stream must be plain text; unpack it, or convert it to UTF-8")
        given, rules = self._options.for_files(), self._rules
        options = options_under(rules.reading, given)
        names = {name for spec in rules.specs for name in spec.formula.propositions()}
        format = self._options.format or self._format_of(source, options, names)
        if format in ("lore", "events", None):
            for info in describe(ReadOptions).values():
                if (info.is_given(given) and info.field != "reset") or (
                    info.field == "prop" and options.prop
                ):
                    raise source.error(
                        f"--{info.name} is for tables and raw logs, and the input was read as "
                        "lines of states; leave it out, or give --format"
                    )
            reader = LineReader(source.name, format, names)
            reader.elapsed = {} if self._timed and not self._options.live else None
            return reader
        refuse_looking_back(options.prop)
        if options.ties == "merge":
            raise source.error("the rules merge ties, which a stream cannot wait for; use check")
        return BatchReader(replace(options, format=cast(Format, format)), rules.reading, rules.keys)

    def _format_of(
        self, source: Source, options: ReadOptions, names: Collection[str]
    ) -> StreamFormat | None:
        """None for lines of states or events."""
        found: str = "words"
        with suppress(InputError):
            found = format_of(source, options)
        head = source.head.lstrip().partition("\n")[0].strip()
        has_cells = re.search(r"[,;\t]", _NOT_SEPARATORS.sub("", head).strip())
        is_header = has_cells and ": " not in head and head not in names
        # A file has its name to tell a table from a raw log, and a stream has only its first line.
        layout = find_layout(head, options) if is_header and not options.format else None
        if found == "log" and layout and layout.score:
            return "csv"
        if found in get_args(StreamFormat) and (options.format or found not in _LIKE_LINES):
            return cast(StreamFormat, found)
        if found not in _LIKE_LINES:
            raise source.error(f"{found} is not written a step at a time; give it to check")
        if self._rules.reading.templates:
            return "log"
        return "csv" if is_header else None
