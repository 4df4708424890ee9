"""OpenTelemetry (OTLP JSON) and Zipkin v2: a trace for each trace id, its spans by start time."""

from __future__ import annotations

from collections.abc import Callable
from itertools import chain, islice, repeat
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tracelore.model.log import NO_TIME
from tracelore.traces.formats.documents import PLAIN_CELLS, flat, flatten, items
from tracelore.traces.formats.span_table import Spans
from tracelore.traces.options import ReadOptions
from tracelore.traces.tables.cells import FloatCell, IntegerCell
from tracelore.traces.tables.table import Table
from tracelore.traces.text import Source
from tracelore.wording import counted
from tracelore_grammar.source import Place, Problem, Severity

_NUMBERS = {"int": IntegerCell, "dou": FloatCell}
_RESOURCES = ("resourceSpans", "resource_spans", "batches")
_OTHER_SIGNALS = {
    spelling
    for signal in ("Metrics", "Logs", "Profiles")
    for spelling in (f"resource{signal}", f"resource_{signal.lower()}")
}
_KINDS = {"1": "internal", "2": "server", "3": "client", "4": "producer", "5": "consumer"}
_STATUSES = {"1": "ok", "2": "error"}


Objects = list[dict[str, Any]]


def read_otlp(source: Source, options: ReadOptions) -> Table:
    reader = _Otlp(source)
    table = _read(source, reader, "OTLP JSON")
    if others := reader.other_signals:
        message = f"{counted(len(others), 'record')} of metrics, logs or profiles left out"
        table.notes.append(Problem(message, Place(source.name, others[0]), Severity.NOTE))
    return table


def read_zipkin(source: Source, options: ReadOptions) -> Table:
    return _read(source, _Zipkin(source), "Zipkin v2 JSON")


def _read(source: Source, reader: _Otlp | _Zipkin, kind: str) -> Table:
    for line, document in items(source):
        try:
            reader.add(line, document if isinstance(document, list) else [document])
        except OverflowError as error:
            message = f"this is not {kind}: a time is out of range; check its unit"
            raise source.error(message, line) from error
        except (AttributeError, KeyError, TypeError, ValueError) as error:
            cause = (
                f"{error} is missing"
                if isinstance(error, KeyError)
                else "a value has the wrong type"
            )
            raise source.error(f"this is not {kind}: {cause}; check the export", line) from error
    return reader.spans.table()


class _Zipkin:
    def __init__(self, source: Source) -> None:
        self.spans = Spans(source.name, ids_are_shared=True)

    def add(self, line: int, found: list[Any]) -> None:
        if list in set(map(type, found)):
            found = [span for item in found for span in (item if type(item) is list else [item])]
        tags = flat([own or {} for own in _each(found, "tags")])
        micros = _integers(_each(found, "timestamp")), _integers(_each(found, "duration"))
        if max(int(np.abs(own).max(initial=0)) for own in micros) >= 2**63 // 1000:
            raise OverflowError
        self.spans.attributes.add_records(len(self.spans), tags)
        endpoints = [own or {} for own in _each(found, "localEndpoint")]
        self.spans.add(
            [0] * len(found),
            starts=1000 * micros[0],
            durations=np.where(_truths(_each(found, "duration")), 1000 * micros[1], NO_TIME),
            trace=_spelt([span["traceId"] for span in found], str.lower),
            id=list(map(str, map(itemgetter("id"), found))),
            parent=[str(own or "") for own in _each(found, "parentId")],
            name=[str(own or "") for own in _each(found, "name")],
            service=[str(own or "") for own in _each(endpoints, "serviceName")],
            kind=_spelt(_each(found, "kind"), lambda kind: (kind or "").lower()),
            status=["error" if "error" in own else "ok" for own in tags],
        )


class _Otlp:
    def __init__(self, source: Source) -> None:
        self.spans = Spans(source.name, ids_are_shared=False)
        self.other_signals: list[int] = []

    def add(self, line: int, documents: list[Any]) -> None:
        self.other_signals += (line for own in documents if own.keys() & _OTHER_SIGNALS)
        found: Objects = []
        services: list[str] = []
        for resource in chain.from_iterable(map(_resources, documents)):
            scopes = _field(resource, "scopeSpans", "scope_spans", "instrumentationLibrarySpans")
            own = [span for scope in scopes or () for span in scope.get("spans") or ()]
            found += own
            services += [_service(resource.get("resource") or {})] * len(own)
        starts = _integers(_each(found, "startTimeUnixNano", "start_time_unix_nano"))
        ends = _integers(_each(found, "endTimeUnixNano", "end_time_unix_nano"))
        traces = _each(found, "traceId", "trace_id")
        if None in traces:
            traces = [_field(span, "trace_id") or span["traceId"] for span in found]
        self._add_attributes([pairs or () for pairs in _each(found, "attributes")])
        codes = [own.get("code") if own else None for own in _each(found, "status")]
        self.spans.add(
            [line] * len(found),
            starts=starts,
            durations=np.where((starts != 0) & (ends != 0), ends - starts, NO_TIME),
            trace=_ids(traces),
            id=_ids([own or "" for own in _each(found, "spanId", "span_id")]),
            parent=_ids([own or "" for own in _each(found, "parentSpanId", "parent_span_id")]),
            name=[str(own or "") for own in _each(found, "name")],
            service=services,
            kind=_spelt(_each(found, "kind"), lambda code: _word(code, _KINDS)),
            status=_spelt(codes, lambda code: _word(code, _STATUSES) or "unset"),
        )

    def _add_attributes(self, of_spans: list[Any]) -> None:
        pairs = list(chain.from_iterable(of_spans))
        texts: list[Any] = [
            (own.get("stringValue") or _value(own)) if own else None
            for own in _each(pairs, "value")
        ]
        names, first_row = list(map(itemgetter("key"), pairs)), len(self.spans)
        if set(map(type, texts)) <= PLAIN_CELLS and set(map(type, names)) <= {str}:
            rows = np.repeat(np.arange(len(of_spans)) + first_row, list(map(len, of_spans)))
            self.spans.attributes.add(rows, names, texts)
        else:
            cells = zip(names, texts, strict=True)
            records = [flatten(dict(islice(cells, len(own)))) for own in of_spans]
            self.spans.attributes.add_records(first_row, records)


def _each(objects: Objects, *spellings: str) -> list[Any]:
    """A field of each object, or `None`. No Python code runs for each, and that is the speed."""
    values = list(map(dict.get, objects, repeat(spellings[0])))
    if spellings[1:] and not all(values) and any(others := _each(objects, *spellings[1:])):
        return [value or other for value, other in zip(values, others, strict=True)]
    return values


def _spelt(values: list[Any], spell: Callable[[Any], str]) -> list[str]:
    """For values that repeat."""
    return list(map({value: spell(value) for value in set(values)}.__getitem__, values))


def _ids(texts: list[str]) -> list[str]:
    joined = "".join(texts)
    return texts if joined.isalnum() and joined == joined.lower() else list(map(_id, texts))


def _truths(values: list[Any]) -> NDArray[np.bool_]:
    return np.fromiter(map(bool, values), np.bool_, len(values))


def _integers(texts: list[Any]) -> NDArray[np.int64]:
    try:
        return np.fromiter(map(int, texts), np.int64, len(texts))
    except (TypeError, ValueError):
        return np.fromiter(map(_integer, texts), np.int64, len(texts))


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


def _service(resource: dict[str, Any]) -> str:
    return flatten(_pairs(resource.get("attributes"))).get("service.name", "")


def _pairs(pairs: Any) -> dict[str, Any]:
    return {pair["key"]: _value(pair.get("value")) for pair in pairs or ()}


def _value(wrapper: dict[str, Any] | None) -> Any:
    """What `{"intValue": "3"}` and the like stand for."""
    for kind, value in (wrapper or {}).items():
        if value is None:
            return None
        if cell := _NUMBERS.get(kind[:3]):
            return cell(value)
        if kind.startswith("array"):
            return list(map(_value, value.get("values") or ()))
        return _pairs(value.get("values")) if kind.startswith("kvlist") else value
    return None


def _word(code: str | None, words: dict[str, str]) -> str:
    """An enumeration is a number, or a name such as `SPAN_KIND_SERVER`."""
    code = code or "0"
    return words.get(code, "") if code.isdigit() else code.rpartition("_")[2].lower()


def _integer(text: str | None) -> int:
    return int(text) if text and text.isdigit() else int(float(text or 0))
