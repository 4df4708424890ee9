"""OpenTelemetry (OTLP JSON) and Zipkin v2: a trace for each trace id, its spans by start time."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from tracelore.model.attribute import Attribute
from tracelore.traces.formats.documents import documents, flatten
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.table import Roles, Table
from tracelore.traces.text import Source
from tracelore.wording import counted
from tracelore_grammar.names import normalize
from tracelore_grammar.source import Severity

UNNAMED = "unknown"  # as Zipkin calls such a span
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
    cells: dict[str, str]


def read_otlp(source: Source, options: ReadOptions) -> Table:
    return _read(source, _otlp_spans, "OTLP JSON")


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
    untimed = sum(not span.start for span in spans)
    unnamed = sum(not span.cells["name"].strip() for span in spans)
    placed = [(start, span) for start, _, span in sorted(_placed(spans), key=lambda one: one[1])]
    records = (
        (span.line, span.cells | {"trace": span.trace, "start": str(start)})
        for start, span in placed
    )
    table = Table.of_records(source.name, records)
    # Programs write these names, so spaces in them are kept.
    names = Attribute.of([span.cells["name"] or " " for _, span in placed])
    names = names.map(lambda name: normalize(name) if name.strip() else UNNAMED)
    if untimed:
        message = (
            f"{counted(untimed, 'span')} with no time placed at the start of a parent or trace"
        )
        table.note(message, severity=Severity.WARNING)
    if unnamed:
        table.note(f'{counted(unnamed, "span")} with no name read as "{UNNAMED}"')
    return replace(
        table,
        columns={**table.columns, "name": names},
        roles=Roles(("trace",), ("name",), ("start",)),
    )


def _placed(spans: list[_Span]) -> Iterator[tuple[int, tuple[int, int], _Span]]:
    """Each span's start, and a key that puts parents first where starts are equal."""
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
        yield start, (trace_number[span.trace], depth), span


def _zipkin_spans(line: int, document: Any) -> Iterator[_Span]:
    for span in document if isinstance(document, list) else [document]:
        tags = flatten(span.get("tags") or {})
        cells = tags | {
            "name": str(span.get("name") or ""),
            "service": str((span.get("localEndpoint") or {}).get("serviceName") or ""),
            "kind": (span.get("kind") or "").lower(),
            "status": "error" if "error" in tags else "ok",
            "duration_ms": _milliseconds(1000 * _integer(span.get("duration"))),
        }
        start = 1000 * _integer(span.get("timestamp"))
        parent = str(span.get("parentId") or "")
        yield _Span(0, span["traceId"].lower(), str(span["id"]), parent, start, cells)


def _otlp_spans(line: int, document: Any) -> Iterator[_Span]:
    if document == {}:  # an export with no spans, since empty lists are left out
        return
    for resource in (
        _field(document, "resourceSpans", "resource_spans", "batches") or document["resourceSpans"]
    ):
        service = _attributes(resource.get("resource") or {}).get("service.name", "")
        scopes = _field(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans")
        for span in (span for scope in scopes or () for span in scope.get("spans") or ()):
            start = _integer(_field(span, "startTimeUnixNano", "start_time_unix_nano"))
            end = _integer(_field(span, "endTimeUnixNano", "end_time_unix_nano"))
            cells = _attributes(span) | {
                "name": str(span.get("name") or ""),
                "service": service,
                "kind": _word(span.get("kind"), _KINDS),
                "status": _word((span.get("status") or {}).get("code"), _STATUSES) or "unset",
                "duration_ms": _milliseconds(end - start if start and end else 0),
            }
            trace = _field(span, "trace_id") or span["traceId"]
            own, parent = (
                _field(span, "spanId", "span_id"),
                _field(span, "parentSpanId", "parent_span_id"),
            )
            yield _Span(line, _id(trace), _id(own or ""), _id(parent or ""), start, cells)


def _id(text: str) -> str:
    """Hexadecimal, as the standard has it, ignores case. Some exporters write base64."""
    return text.lower() if len(text) in (16, 32) else text.strip()


def _field(record: dict[str, Any], *spellings: str) -> Any:
    return next(filter(None, map(record.get, spellings)), None)


def _attributes(owner: dict[str, Any]) -> dict[str, str]:
    pairs = owner.get("attributes") or ()
    return flatten(
        {pair["key"]: next(iter((pair.get("value") or {}).values()), None) for pair in pairs}
    )


def _word(code: str | None, words: dict[str, str]) -> str:
    """An enumeration is a number, or a name such as `SPAN_KIND_SERVER`."""
    code = code or "0"
    return words.get(code, "") if code.isdigit() else code.rpartition("_")[2].lower()


def _integer(text: str | None) -> int:
    return int(text) if text and text.isdigit() else int(float(text or 0))


def _milliseconds(nanoseconds: int) -> str:
    return str(nanoseconds / 1e6) if nanoseconds else ""
