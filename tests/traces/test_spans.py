import json

from tests.traces.shown import named, notes


def test_zipkin_spans_go_by_start_with_parents_first(read):
    spans = [
        {"traceId": "t", "id": "3", "parentId": "2", "name": "untimed"},
        {"traceId": "t", "id": "2", "parentId": "1", "name": "child", "timestamp": 50},
        {"traceId": "u", "id": "1", "timestamp": 10, "duration": 2500, "tags": {"error": ""}},
        {"traceId": "t", "id": "4", "parentId": "1", "name": "late", "timestamp": 60},
        {"traceId": "t", "id": "1", "name": "root", "timestamp": 50},
    ]
    log = read("a.json", json.dumps(spans), prop="bad=status == 'error' and duration_ms > 2")
    assert named(log) == {"t": "root child untimed late", "u": "{bad, unknown}"}
    assert "1 span with no time" in notes(log)


def otlp(service, *spans):
    resource = {"attributes": [{"key": "service.name", "value": {"stringValue": service}}]}
    return json.dumps({"resourceSpans": [{"resource": resource, "scopeSpans": [{"spans": spans}]}]})


def test_otlp_lines_join_by_trace_id_to_the_nanosecond(read):
    start = 1711138246978000000
    lines = [
        otlp(
            "db", {"traceId": "t", "spanId": "2", "name": "q", "startTimeUnixNano": str(start + 1)}
        ),
        otlp("web", {"traceId": "t", "spanId": "1", "name": "get", "startTimeUnixNano": start}),
    ]
    log = read("a.jsonl", "\n".join(lines), event=("service", "name"))
    assert named(log) == {"t": '"web+get" "db+q"'}


def test_a_span_needs_a_trace_id(refusal):
    assert "'traceId' is missing" in refusal("a.json", otlp("db", {"name": "q"}))
