"""XES (IEEE 1849), streamed through expat. A trace's attributes become `case:` columns."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from xml.parsers import expat

import numpy as np
from numpy.typing import NDArray

from tracelore.model.attribute import Attribute, Kind
from tracelore.traces.formats import xml
from tracelore.traces.formats.plain_traces import PlainTraces, plain_traces
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.cells import KIND_CODES, Cells
from tracelore.traces.tables.table import Roles, Table
from tracelore.traces.text import Source
from tracelore.wording import counted, listed
from tracelore_grammar.source import InputError, Place, Problem, Severity

NAME = "concept:name"
TIME = "time:timestamp"
KINDS = {
    "string": Kind.TEXT,
    "int": Kind.INTEGER,
    "float": Kind.FLOAT,
    "boolean": Kind.BOOLEAN,
    "date": Kind.DATE,
    "id": Kind.ID,
}
_TRACE_END = "</trace>"
_LOG, _TRACE, _EVENT, _EVENT_ATTRIBUTE = 1, 2, 3, 4  # depths


def read(source: Source, options: ReadOptions) -> Table:
    document = _Document(source)
    document.parse()
    lengths = np.diff([*document.first_events, len(document.events.lines)]).astype(np.intp)
    trace_of = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
    of_traces = document.traces.columns()
    names = of_traces.pop(NAME).cells() if NAME in of_traces else [""] * len(lengths)
    columns = document.events.columns()
    columns |= {f"case:{key}": column.take(trace_of) for key, column in of_traces.items()}
    event = _event_keys(source, document.classifiers, columns, options.classifier)
    for key in event:
        columns.setdefault(key, Attribute.constant("", len(trace_of)))
    return Table(
        source.name,
        columns,
        np.array(document.events.lines, np.int32),
        notes=list(_warnings(source, names, lengths.tolist(), document)),
        roles=Roles(event=event, time=(TIME,) if TIME in columns else ()),
        traces=Attribute(names, trace_of),
        in_order=True,
    )


class _Elements:
    """The attributes of all events, or of all traces."""

    def __init__(self, source: str) -> None:
        self.lines: list[int] = []
        self.starts: list[int] = []
        """For each element, the length of `pending` when it began."""
        self.pending: list[str] = []
        """Four texts for each attribute: its tag, its key, "value" and its value."""
        self.cells = Cells(source)

    def encode(self) -> None:
        """Turn the pending attributes into codes, so that memory stays small."""
        if self.pending:
            begun = np.searchsorted(self.starts, np.arange(0, len(self.pending), 4), side="right")
            rows = begun + (len(self.lines) - len(self.starts) - 1)
            self.cells.add(rows, self.pending[1::4], self.pending[3::4], _kinds(self.pending[::4]))
        self.pending.clear()
        self.starts.clear()

    def columns(self) -> dict[str, Attribute]:
        self.encode()
        return self.cells.columns(len(self.lines))


def _kinds(tags: Sequence[str]) -> NDArray[np.int8]:
    codes = {tag: KIND_CODES[KINDS.get(tag.rpartition(":")[2], Kind.TEXT)] for tag in set(tags)}
    return np.frombuffer(bytes(map(codes.__getitem__, tags)), np.int8)


class _Document:
    def __init__(self, source: Source) -> None:
        self.source = source
        self.traces, self.events = _Elements(source.name), _Elements(source.name)
        self.first_events: list[int] = []
        self.loose_events: list[int] = []
        self.classifiers: dict[str, str] = {}
        self._parser = expat.ParserCreate(intern=None)
        self._parser.ordered_attributes = True
        self._closed: list[str] = []

    def parse(self) -> None:
        parser = self._parser
        parser.StartElementHandler = self._start_handler()
        # Only the number of closed elements matters, and so no Python code runs for them.
        parser.EndElementHandler = self._closed.append
        xml.parse(parser, self.source, self._feed)

    def _feed(self, block: str) -> None:
        """expat reads all but the runs of plain traces, of which it sees only the line ends."""
        start, end = block.find(_TRACE_END), block.rfind(_TRACE_END)
        if start < end:
            self._parser.Parse(block[:start])
            closed = len(self._closed)
            self._parser.Parse(_TRACE_END)
            start, end = start + len(_TRACE_END), end + len(_TRACE_END)
            # In a comment nothing would have closed, and deeper down something else.
            is_between = len(self._closed) == closed + 1 and self._depth() == _LOG
            if is_between and (traces := plain_traces(block[start:end])):
                self._add(traces, self._parser.CurrentLineNumber)
                self._parser.Parse(_blank(block[start:end], traces.lines))
                start = end
            block = block[start:]
        self._parser.Parse(block)
        self.events.encode()

    def _add(self, found: PlainTraces, line: int) -> None:
        self.first_events += (len(self.events.lines) + found.first_events).tolist()
        for elements, own in ((self.traces, found.traces), (self.events, found.events)):
            elements.encode()
            used, picks = own.distinct()
            heads, values = found.head_of[used], list(map(found.values.__getitem__, used))
            keys, kinds = map(found.keys.__getitem__, heads.tolist()), _kinds(found.names)[heads]
            elements.cells.add(len(elements.lines) + own.rows, keys, values, kinds, picks)
            elements.lines += (line + own.lines).tolist()

    def _start_handler(self) -> Callable[[str, list[str]], None]:
        parser, closed, events, traces = self._parser, self._closed, self.events, self.traces
        pending, add_attribute = events.pending, events.pending.extend
        opened, in_trace, in_event = 0, False, False

        def start(tag: str, attributes: list[str]) -> None:
            nonlocal opened, in_trace, in_event
            opened += 1
            depth = opened - len(closed)
            if depth == _EVENT_ATTRIBUTE:
                if in_event:
                    if len(attributes) == 4 and attributes[0] == "key":
                        attributes[0] = tag
                        add_attribute(attributes)
                    else:
                        add_attribute(_key_and_value(tag, attributes))
            elif depth == _EVENT and in_trace:
                if in_event := tag == "event" or tag.endswith(":event"):
                    events.lines.append(parser.CurrentLineNumber)
                    events.starts.append(len(pending))
                else:
                    traces.pending += _key_and_value(tag, attributes)
            elif depth <= _TRACE:
                opened, in_event = depth, False
                closed.clear()
                in_trace = self._start_outer(tag.rpartition(":")[2], _by_name(attributes), depth)

        self._depth: Callable[[], int] = lambda: opened - len(closed)
        return start

    def _start_outer(self, tag: str, attributes: dict[str, str], depth: int) -> bool:
        """Returns whether a trace begins."""
        if depth == _LOG and tag != "log":
            raise self._error(f"this XML holds <{tag}>, not an XES <log>; export the log as XES")
        if tag == "event":
            self.loose_events.append(self._parser.CurrentLineNumber)
        if tag == "classifier" and attributes.get("scope", "event") == "event":
            self.classifiers[attributes.get("name", "")] = attributes.get("keys", "")
        if tag == "trace":
            self.traces.lines.append(self._parser.CurrentLineNumber)
            self.traces.starts.append(len(self.traces.pending))
            self.first_events.append(len(self.events.lines))
        return tag == "trace"

    def _error(self, message: str) -> InputError:
        return self.source.error(message, self._parser.CurrentLineNumber)


def _blank(text: str, line_ends: int) -> str:
    """A comment that ends on the same line and column, and is the fastest thing to parse."""
    opening = "<!--" + "\n" * line_ends
    last_line = len(text) - text.rfind("\n") - 1
    return opening + "-->".rjust(last_line - (0 if line_ends else len(opening)))


def _by_name(attributes: list[str]) -> dict[str, str]:
    return dict(zip(attributes[::2], attributes[1::2], strict=True))


def _key_and_value(tag: str, attributes: list[str]) -> list[str]:
    named = _by_name(attributes)
    return [tag, named.get("key", ""), "value", named.get("value", "")]


def _event_keys(
    source: Source, classifiers: dict[str, str], keys: Collection[str], wanted: str | None
) -> tuple[str, ...]:
    if wanted is None:
        if NAME in keys or not classifiers:
            return (NAME,)
        wanted = next(iter(classifiers))
    listing = {name.casefold(): listing for name, listing in classifiers.items()}.get(
        wanted.casefold()
    )
    if not listing:
        error = source.error(f'there is no classifier "{wanted}"')
        raise error.guessing(wanted, classifiers, f"; there are {listed(classifiers) or 'none'}")
    # Keys with spaces should be quoted, but often are not.
    known = "".join(f"{re.escape(key)}(?!\\S)|" for key in sorted(keys, key=len, reverse=True))
    return tuple(key.strip("'") for key in re.findall(rf"'[^']+'|{known}\S+", listing))


def _warnings(
    source: Source, names: list[str], lengths: list[int], document: _Document
) -> Iterator[Problem]:
    lines, loose = document.traces.lines, document.loose_events
    if loose:
        message = f"{counted(len(loose), 'event')} outside any trace left out"
        yield Problem(message, Place(source.name, loose[0]), Severity.WARNING)
    if empty := [trace for trace, length in enumerate(lengths) if not length]:
        titles = listed((names[trace] or f"trace {trace + 1}" for trace in empty), 5)
        message = f"{counted(len(empty), 'empty trace')} left out: {titles}"
        yield Problem(message, Place(source.name, lines[empty[0]]), Severity.WARNING)
    if repeated := [name for name, count in Counter(names).items() if name and count > 1]:
        second = names.index(repeated[0], names.index(repeated[0]) + 1)
        message = f"these names repeat, and their traces were kept apart: {listed(repeated, 5)}"
        yield Problem(message, Place(source.name, lines[second]), Severity.WARNING)
