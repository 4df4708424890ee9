"""OpenTelemetry (OTLP JSON) and Zipkin v2: a trace for each trace id, its spans by start time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from tracelore.model.attribute import Attribute
from tracelore.model.log import NO_TIME
from tracelore.traces.formats.documents import documents, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.instants import Instants
from tracelore.traces.tables.table import FloatCell, IntegerCell, Roles, Table
from tracelore.traces.text import Source
from tracelore.wording import counted, listed
from tracelore_grammar.names import normalize
from tracelore_grammar.source import Place, Problem, Severity

UNNAMED = "unknown"  # as Zipkin calls such a span
_FIELDS = ("name", "service", "kind", "status", "duration_ms", "trace", "start")
_OWN = "attributes."
_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_OTHER_SIGNALS = {
    spelling
    for signal in ("Metrics", "Logs", "Profiles")
    for spelling in (f"resource{signal}", f"resource_{signal.lower()}")
}
_KINDS = {"1": "internal", "2": "server", "3": "client", "4": "producer", "5": "consumer"}
_STATUSES = {"1": "ok", "2": "error"}


@dataclass
class _Span:
    line: int
    trace: str
    id: str
    parent: str
    start: int
    """Nanoseconds since 1970, or 0."""
    fields: dict[str, str]
    attributes: dict[str, str]
    side: str = ""
    """What tells apart the spans that share an id, as Zipkin's client and server do."""

    def cells(self) -> dict[str, str]:
        own = {_OWN + key if key in _FIELDS else key: v for key, v in self.attributes.items()}
        return own | self.fields | {"trace": self.trace}


def read_otlp(source: Source, options: ReadOptions) -> Table:
    others: list[int] = []

    def spans_of(line: int, document: Any) -> Iterator[_Span]:
        if document.keys() & _OTHER_SIGNALS:
            others.append(line)
        return _otlp_spans(line, document)

    table = _read(source, spans_of, "OTLP JSON")
    if others:
        message = f"{counted(len(others), 'record')} of metrics, logs or profiles left out"
        table.notes.append(Problem(message, Place(source.name, others[0]), Severity.NOTE))
    return table


def read_zipkin(source: Source, options: ReadOptions) -> Table:
    return _read(source, _zipkin_spans, "Zipkin v2 JSON")


def _read(source: Source, spans_of: Callable[[int, Any], Iterator[_Span]], kind: str) -> Table:
    spans: list[_Span] = []
    for line, document in documents(source, numbers_as_text=True):
        try:
            for item in document if isinstance(document, list) else [document]:
                spans += spans_of(line, item)
        except (AttributeError, KeyError, TypeError, ValueError, OverflowError) as error:
            cause = (
                f"{error} is missing"
                if isinstance(error, KeyError)
                else "a value has the wrong type"
            )
            raise source.error(f"this is not {kind}: {cause}; check the export", line) from error
    placed = [(start, span) for start, _, span in sorted(_placed(spans), key=lambda one: one[1])]
    starts = [start for start, _ in placed]
    if not all(0 <= start < 2**63 for start in starts):
        raise source.error(f"this is not {kind}: a time is out of range; check its unit")
    records = ((span.line, span.cells() | {"start": str(start)}) for start, span in placed)
    table = Table.of_records(source.name, records, typed=True)
    # Programs write these names, so spaces in them are kept.
    names = Attribute.of([span.fields["name"] or " " for _, span in placed])
    names = names.map(lambda name: normalize(name) if name.strip() else UNNAMED)
    _note_repairs(table, spans)
    ticks = np.array([start or NO_TIME for start in starts], np.int64)
    return replace(
        table.with_columns({"name": names}),
        roles=Roles(("trace",), ("name",), ("start",)),
        instants=Instants({"": ticks}, zoned=np.ones(1, np.bool_)),
        row_ids=Attribute.of([s.id and f"{s.trace} {s.id} {s.side}" for _, s in placed]),
    )


def _note_repairs(table: Table, spans: list[_Span]) -> None:
    if untimed := sum(not span.start for span in spans):
        message = (
            f"{counted(untimed, 'span')} with no time placed at the start of a parent or trace"
        )
        table.note(message, severity=Severity.WARNING)
    if unnamed := sum(not span.fields["name"].strip() for span in spans):
        table.note(f'{counted(unnamed, "span")} with no name read as "{UNNAMED}"')
    if clashes := [name for name in _FIELDS if _OWN + name in table.columns]:
        renamed = listed(_OWN + name for name in clashes)
        table.note(f"the spans' own attributes {listed(clashes)} are named {renamed}")


def _placed(spans: list[_Span]) -> Iterator[tuple[int, tuple[int, int, int], _Span]]:
    """Each span's start, and a key that orders by it, with parents first where starts are equal."""
    by_id: dict[tuple[str, str], _Span] = {}
    earliest: dict[str, int] = {}
    for span in sorted(spans, key=lambda span: (not span.start, span.start)):
        by_id.setdefault((span.trace, span.id), span)
        earliest.setdefault(span.trace, span.start)
    trace_number = {trace: n for n, trace in enumerate(dict.fromkeys(s.trace for s in spans))}
    known: dict[int, tuple[int, int]] = {}
    for span in spans:
        chain: dict[int, _Span] = {}
        above: _Span | None = span
        while above is not None and id(above) not in known and id(above) not in chain:
            chain[id(above)] = above
            above = by_id.get((above.trace, above.parent)) if above.parent else None
        start, depth = known.get(id(above), (earliest[span.trace], 0))
        for link in reversed(chain.values()):
            start, depth = known[id(link)] = link.start or start, depth + 1
        start, depth = known[id(span)]
        yield start, (trace_number[span.trace], start, depth), span


def _zipkin_spans(line: int, document: Any) -> Iterator[_Span]:
    for span in document if isinstance(document, list) else [document]:
        tags = flatten(span.get("tags") or {})
        fields = {
            "name": str(span.get("name") or ""),
            "service": str((span.get("localEndpoint") or {}).get("serviceName") or ""),
            "kind": (span.get("kind") or "").lower(),
            "status": "error" if "error" in tags else "ok",
            "duration_ms": _milliseconds(1000 * _integer(span["duration"]))
            if span.get("duration")
            else "",
        }
        start = 1000 * _integer(span.get("timestamp"))
        parent = str(span.get("parentId") or "")
        side = " ".join([*map(fields.__getitem__, ("service", "kind", "name")), str(start)])
        yield _Span(0, span["traceId"].lower(), str(span["id"]), parent, start, fields, tags, side)


def _otlp_spans(line: int, document: Any) -> Iterator[_Span]:
    for resource in _resources(document):
        service = _attributes(resource.get("resource") or {}).get("service.name", "")
        scopes = _field(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans")
        for span in (span for scope in scopes or () for span in scope.get("spans") or ()):
            start = _integer(_field(span, "startTimeUnixNano", "start_time_unix_nano"))
            end = _integer(_field(span, "endTimeUnixNano", "end_time_unix_nano"))
            fields = {
                "name": str(span.get("name") or ""),
                "service": service,
                "kind": _word(span.get("kind"), _KINDS),
                "status": _word((span.get("status") or {}).get("code"), _STATUSES) or "unset",
                "duration_ms": _milliseconds(end - start) if start and end else "",
            }
            trace = _field(span, "trace_id") or span["traceId"]
            own, parent = (
                _field(span, "spanId", "span_id"),
                _field(span, "parentSpanId", "parent_span_id"),
            )
            yield _Span(
                line,
                _id(trace),
                _id(own or ""),
                _id(parent or ""),
                start,
                fields,
                _attributes(span),
            )


def _resources(document: Any) -> Any:
    """A server's answer may wrap the export. One with no spans leaves its empty list out."""
    if not document or document.keys() & {*_RESOURCES, *_OTHER_SIGNALS}:
        return _field(document, *_RESOURCES) or ()
    inner = [value for value in document.values() if isinstance(value, dict)]
    return _resources(inner[0]) if len(inner) == 1 else document[_RESOURCES[0]]


def _id(text: str) -> str:
    """Hexadecimal, as the standard has it, ignores case. Some exporters write base64."""
    return text.lower() if len(text) in (16, 32) else text.strip()


def _field(record: dict[str, Any], *spellings: str) -> Any:
    return next(filter(None, map(record.get, spellings)), None)


def _attributes(owner: dict[str, Any]) -> dict[str, str]:
    return flatten(_pairs(owner.get("attributes")))


def _pairs(pairs: Any) -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value")) for pair in pairs or ()}


def _value(wrapper: dict[str, Any] | None) -> Any:
    """What `{"intValue": "3"}` and the like stand for."""
    kind, value = next(iter((wrapper or {}).items()), ("", None))
    if value is None:
        return None
    if kind.startswith("array"):
        return list(map(_value, value.get("values") or ()))
    if kind.startswith("kvlist"):
        return _pairs(value.get("values"))
    cell = {"int": IntegerCell, "dou": FloatCell}.get(kind[:3])
    return cell(value) if cell else value


def _word(code: str | None, words: dict[str, str]) -> str:
    """An enumeration is a number, or a name such as `SPAN_KIND_SERVER`."""
    code = code or "0"
    return words.get(code, "") if code.isdigit() else code.rpartition("_")[2].lower()


def _integer(text: str | None) -> int:
    return int(text) if text and text.isdigit() else int(float(text or 0))


def _milliseconds(nanoseconds: int) -> str:
    return FloatCell(nanoseconds / 1e6)
