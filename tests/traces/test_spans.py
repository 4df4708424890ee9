import json

from tests.traces.shown import named, notes
from tracelore.traces.loading import load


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


def span(name, number, *attributes, end=5):
    pairs = [{"key": key, "value": value} for key, value in attributes]
    times = {"startTimeUnixNano": "5", "endTimeUnixNano": str(end)}
    return {"traceId": "t", "spanId": str(number), "name": name, "attributes": pairs, **times}


def test_a_span_that_is_sent_again_counts_once(write):
    first, second = otlp("web", span("a", 1), span("b", 2)), otlp("web", span("b", 2))
    log = load([write("1.jsonl", f"{first}\n{first}"), write("2.jsonl", second)])
    assert named(log) == {"t": "a b"} and "3 repeated records" in notes(log)


def test_a_client_and_a_server_may_share_a_zipkin_id(read):
    spans = [{"traceId": "t", "id": "1", "name": "get", "kind": k} for k in ("CLIENT", "SERVER")]
    assert named(read("a.json", json.dumps(spans))) == {"t": "get get"}


def test_a_spans_own_attributes_are_kept_whole(read):
    numbers = {"arrayValue": {"values": [{"intValue": "1"}, {"stringValue": "x"}]}}
    nested = {"kvlistValue": {"values": [{"key": "ok", "value": {"boolValue": False}}]}}
    own = span("a", 1, ("status", {"stringValue": "declined"}), ("n", numbers), ("m", nested))
    log = read("a.json", otlp("web", own))
    cells = {name: column[0] for name, column in log.attributes.items()}
    expected = {"attributes.status": "declined", "n": '[1, "x"]', "m.ok": "false"}
    assert cells.items() >= {**expected, "status": "unset", "duration_ms": "0.0"}.items()
    assert '"attributes.status"' in notes(log)


def test_a_wrapped_export_and_other_signals(read):
    log = read("a.jsonl", f'{{"resourceLogs": []}}\n{{"result": {otlp("web", span("a", 1))}}}')
    assert named(log) == {"t": "a"} and "1 record of metrics, logs or profiles" in notes(log)
