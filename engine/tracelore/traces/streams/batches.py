"""Reads a stream a batch at a time with the readers of files.

Each batch is made into a small file that stands alone. The first one fixes what is guessed.

    time,case,event      the header, from the first batch
    23:59:58,7,pay       the last row so far, which shows that the next is on the next day
    00:00:03,7,ship      the lines that have just arrived
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from tracelore.model.arrays import stable_order
from tracelore.model.arrivals import Arrivals
from tracelore.model.attribute import Attribute
from tracelore.model.column_names import find_column, unknown_column
from tracelore.model.log import NO_TIME, Log
from tracelore.model.reading import Reading
from tracelore.model.signals import is_blank
from tracelore.traces.formats.dialect import find_layout
from tracelore.traces.loading import load
from tracelore.traces.options import NONE, ReadOptions
from tracelore.traces.rawlogs.stream import TextStream
from tracelore.traces.streams.chunks import LONGEST_LINE
from tracelore.traces.streams.context import EarlierRows, Pauses, Row
from tracelore.traces.tables.cells import require_few_names
from tracelore.traces.tables.columns import roles_of
from tracelore.traces.tables.lists import with_lists
from tracelore.traces.tables.table import Table
from tracelore.traces.text import STANDARD_INPUT, Source
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Problem, Severity

# If this many lines have given no step, the flags that leave lines out are wrong.
MOST_LINES_WITHOUT_A_STEP = 10_000

_QUOTED_CELL = re.compile(rb'(?<![^,;\t|\n]) *"(?:[^"]|"")*+("|\Z)')
_LEFT_OUT = re.compile(r"([\d,]+) (\w+?)s? (.*(?:left out|skipped).*)")
_WHOLE_TRACES = ("words", "texada")

T = TypeVar("T")


class BatchReader:
    def __init__(self, options: ReadOptions, saved: Reading, keys: Collection[str]) -> None:
        """`options` has the format, and what `saved` says is already in it."""
        self._options = replace(options, order="file", gap=None, label=None)
        if options.format in ("csv", "tsv", "jsonl"):  # in a batch, any case may have one row
            self._options = replace(self._options, lists=options.lists or "state")
        self._saved, self._keys = replace(saved, settings=()), keys or None
        self._format, self._own_clocks = options.format, options.order == "file"
        self._pauses = Pauses(options.gap) if options.gap else None
        self._is_table, self._header = self._format in ("csv", "tsv"), b""
        self._held, self._lines = b"", 0
        self._columns: dict[str, None] = {}
        self._tested = list(_attributes_in(options.prop))
        self._table: Table | None = None
        self._is_settled, self._text = False, TextStream()
        self._last: Row | None = None
        self._last_time: int | None = None
        looks_back = options.blanks == "carry" or any("since_" in prop for prop in options.prop)
        self._earlier = EarlierRows() if looks_back else None
        self._notes: list[Problem] = []
        self._left_out = Counter[tuple[str, str]]()

    def read(self, chunk: bytes) -> Iterator[Arrivals]:
        self._held += chunk
        try:
            end = self._whole_records(self._held)
            yield from self._read(end, final=False) if end else ()
        except InputError as error:
            # The steps before a bad line still get their verdicts, as if they had come sooner.
            good = max(0, error.problems[0].place.line - 1 - self._lines)
            if end := sum(map(len, self._held.splitlines(keepends=True)[:good])):
                with suppress(InputError):
                    yield from self._read(end, final=False)
            raise

    def rest(self) -> list[Arrivals]:
        return self._read(len(self._held), final=True) if self._held.strip() else []

    def notes(self, *, final: bool) -> list[Problem]:
        """Those of the first batch, and at the end the count of all that was left out."""
        notes, self._notes = self._notes, []
        for (noun, fate), count in self._left_out.items() if final else ():
            notes.append(Problem(f"{counted(count, noun)} {fate}", severity=Severity.NOTE))
        if final and (unfinished := self._text.settled_pieces.unfinished):
            message = f"{counted(unfinished, 'line')} left out, since the rest never came"
            notes.append(Problem(message, severity=Severity.NOTE))
        for name in self._tested if final and self._is_settled else ():
            if find_column(name, self._columns) is None:
                notes += unknown_column(
                    name, self._columns, InputError.because, "attribute"
                ).problems
        return notes

    def _whole_records(self, data: bytes) -> int:
        if self._format == "texada":
            return max((end.end() for end in re.finditer(rb"(?m)^ *-- *\n", data)), default=0)
        if self._is_table and data.count(b'"') % 2 and len(data) < LONGEST_LINE:
            cells = _QUOTED_CELL.findall(data)
            return 0 if cells and not cells[-1] else len(data)
        return len(data)

    def _read(self, end: int, *, final: bool) -> list[Arrivals]:
        data = self._held[:end]
        context = self._context(data)
        try:
            log = self._load(context, data)
        except InputError as error:
            if self._may_be_too_few(error) and not final:
                return []
            raise
        if not len(log) and not final:  # as when only the first piece of an entry has come
            return []
        self._text.settle()
        head = b"".join([self._header, *(text for _, text in context)]).count(b"\n")
        if not self._is_settled:
            self._settle(data)
        arrivals = self._arrivals(log, head)
        if len(arrivals) and not arrivals.ended:
            self._remember(arrivals, data, self._lines - head)
        self._take_notes(log.notes)
        if text := dict(log.reading.settings).get("text"):
            self._options = replace(self._options, text=text)
        self._held, self._lines = self._held[end:], self._lines + data.count(b"\n")
        return [self._pauses.split(arrivals) if self._pauses else arrivals]

    def _context(self, data: bytes) -> list[Row]:
        if self._last is None or self._earlier is None:
            return [self._last] if self._last else []
        cases = None
        # Reading it once tells whose rows it needs, unless it cannot be read without them.
        with suppress(InputError):
            cases = _cases_of(self._load([self._last], data), 0)
        return sorted({*self._earlier.of(cases), self._last})

    def _load(self, context: list[Row], data: bytes) -> Log:
        head = b"".join([self._header, *(text for _, text in context)])
        source = Source(STANDARD_INPUT, self._options.encoding, data=head + data)
        self._table, self._text.repeated = None, head.count(b"\n")
        try:
            return load(
                source,
                self._options,
                saved=self._saved,
                keys=self._keys,
                adjust=self._padded,
                stream=self._text,
            )
        except InputError as error:
            shift = self._lines - head.count(b"\n")
            raise InputError(*(_moved(problem, shift) for problem in error.problems)) from None

    def _padded(self, table: Table) -> Table:
        """A column that other batches have is empty here, and not unknown."""
        absent = [name for name in self._tested if find_column(name, table.columns) is None]
        if self._format == "jsonl":
            absent += [name for name in self._columns if name not in table.columns]
        self._columns |= dict.fromkeys(table.columns)
        require_few_names(table.source, self._columns)
        self._table = table
        if self._is_table or not absent:
            return table
        return table.with_columns(dict.fromkeys(absent, Attribute.constant("", len(table))))

    def _may_be_too_few(self, error: InputError) -> bool:
        """Whether the fault may only be that no line so far has given a step."""
        options = self._options
        leaves_out = self._format == "log" or options.skip_incomplete or options.lifecycle != "all"
        is_empty = self._table is not None and not len(self._table)
        is_empty |= not self._held.strip() or (leaves_out and not error.problems[-1].place.line)
        return is_empty and not self._last and self._held.count(b"\n") < MOST_LINES_WITHOUT_A_STEP

    def _settle(self, data: bytes) -> None:
        self._is_settled, options, table = True, self._options, self._table
        if self._format == "log" and (fields := re.findall(rb"(?m)^#Fields:.*\n", data)):
            self._header = fields[-1]
        if self._is_table:
            layout = find_layout(Source(STANDARD_INPUT, options.encoding, data=data).head, options)
            assert layout is not None
            lines = data.splitlines(keepends=True)[: layout.header_end]
            self._header = b"".join(lines[-1:] if layout.titles else lines)
            options = replace(options, separator=layout.separator)
            options = replace(options, header="yes" if layout.header_end else "no")
        if table is not None and table.roles is None:
            reserved = [find_column(key, table.columns) for key in self._keys or ()]
            with suppress(InputError):
                table = replace(with_lists(table), notes=[])
                roles = roles_of(table, options, alone=False, reserved=reserved)
                options = replace(
                    options,
                    case=roles.case or (NONE,),
                    event=roles.event or (() if options.wide else (NONE,)),
                    time=roles.time or (NONE,),
                    label=NONE,
                )
        self._options = options

    def _arrivals(self, log: Log, head: int) -> Arrivals:
        """The steps that are new, in the order of their lines."""
        source = log.sources[0] if len(log) else ""
        if not log.lines.all():
            raise InputError.because("a stream takes one JSON object a line; try jq -c '.[]'")
        order = stable_order(log.lines)
        old = int(np.count_nonzero(log.lines <= head))
        rows, shift = order[old:], self._lines - head
        lines = log.lines[rows].astype(np.int64) + shift
        is_whole = self._format in _WHOLE_TRACES
        names = _cases_of(log, shift)
        traces = np.repeat(np.arange(len(log)), log.lengths)[rows]
        times = self._times(log, order, old)
        attributes = {name: column.take(rows) for name, column in log.attributes.items()}
        nothing = Attribute.constant("", len(rows))
        return Arrivals(
            _gathered(names, traces),
            _gathered(log.states, log.steps[rows]),
            range(lines[0], lines[-1] + 1)
            if (np.diff(lines) == 1).all() and len(lines)
            else lines.tolist(),
            times,
            dict.fromkeys(self._columns.keys() - self._roles(), nothing) | attributes,
            own_clocks=self._own_clocks,
            has_all_attributes=self._format not in ("jsonl", "log"),
            ended=names if is_whole else (),
            source=source,
        )

    def _roles(self) -> set[str]:
        return {*self._options.case, *self._options.event, *self._options.time}

    def _times(self, log: Log, order: NDArray[np.int32], old: int) -> list[int] | None:
        """Stamps with no day or year begin again in each batch, so they follow the last row's."""
        if log.times is None or (times := log.times[order]).min() == NO_TIME:
            self._last_time = None
            return None
        if old and self._last_time is not None:
            times += self._last_time - times[old - 1]
        self._last_time = int(times[-1])
        return list(times[old:].tolist())

    def _remember(self, arrivals: Arrivals, data: bytes, shift: int) -> None:
        ends = np.flatnonzero(np.frombuffer(data + b"\n", np.uint8) == ord("\n")) + 1

        def row_at(line: int) -> Row:
            own = line - self._lines - 1
            start, end = int(ends[own - 1]) if own else 0, own
            while self._is_table and self._whole_records(data[start : ends[end]]) == 0:
                end += 1
            return line, data[start : ends[end]]

        self._last = row_at(arrivals.lines[-1])
        if self._earlier and self._table:
            rows = np.searchsorted(self._table.lines + shift, arrivals.lines)
            filled = {name: ~is_blank(cells)[rows] for name, cells in self._table.columns.items()}
            self._earlier.keep(arrivals, filled, row_at)

    def _take_notes(self, notes: Collection[Problem]) -> None:
        for note in notes:
            if found := _LEFT_OUT.fullmatch(note.message):
                self._left_out[found[2], found[3]] += int(found[1].replace(",", ""))
            elif not self._lines and not re.search(r"--order time|--ties|--gap", note.message):
                self._notes.append(note)


def _cases_of(log: Log, shift: int) -> list[str]:
    """A stream with no column of cases is one case with no name."""
    starts = (log.lines[log.offsets[:-1]] + shift).tolist()
    named = zip(log.names, log.sources, starts, strict=True)
    return ["" if name == source else name or f"line {line}" for name, source, line in named]


def _gathered(items: Collection[T], indices: NDArray[np.intp] | NDArray[np.int32]) -> list[T]:
    return cast(list[T], np.fromiter(items, object, len(items))[indices].tolist())


def _moved(problem: Problem, shift: int) -> Problem:
    line = problem.place.line
    return replace(problem, place=problem.place._replace(line=line and max(1, line + shift)))


def _attributes_in(props: Collection[str]) -> Iterator[str]:
    """An object or a line may lack an attribute that a proposition tests."""
    if props:
        from tracelore.model.conditions import SINCE_LAST, SINCE_START, attributes_in

        for prop in props:
            yield from set(attributes_in(prop.partition("=")[2])) - {SINCE_LAST, SINCE_START}
