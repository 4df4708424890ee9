import pytest

from tests.traces.shown import named, notes, traces
from tracelore.traces.formats import xml
from tracelore.traces.writing import log_bytes


def text(key, value, inside=""):
    return f'<string key="{key}" value="{value}">{inside}</string>'


def event(name, *more):
    return f"<event>{''.join(more)}{text('concept:name', name)}</event>\n"


def trace(name, *parts):
    return f"<trace>\n{''.join(parts)}{text('concept:name', name)}</trace>\n"


def log_of(*parts):
    return f'<log xmlns="http://www.xes-standard.org/">\n{"".join(parts)}</log>\n'


def at(time):
    return f'<date value="2024-05-06T{time}" key="time:timestamp"/>'


NESTED = log_of(
    f'<global scope="event">{text("concept:name", "unset")}</global>',
    text("meta", "m", text("a", "b", text("concept:name", "deep"))),
    trace(
        "k1",
        text("ward", "w1", text("concept:name", "east")),
        event("öffnen &amp; go", text("tool", "t1", text("concept:name", "spanner"))),
        f'<list key="notes"><values>{text("concept:name", "note")}</values></list>',
        event("close"),
    ),
)


@pytest.mark.parametrize(
    "saved",
    [
        NESTED,
        NESTED.replace("<", "<x:").replace("<x:/", "</x:").replace("xmlns", "xmlns:x"),
        ('<?xml version="1.0" encoding="UTF-16"?>' + NESTED).encode("utf-16"),
        ('<?xml version="1.0" encoding="ISO-8859-1"?>' + NESTED).encode("latin-1"),
    ],
)
@pytest.mark.parametrize("block", [7, 1 << 18])
def test_only_an_events_own_attributes_count(read, monkeypatch, saved, block):
    monkeypatch.setattr(xml, "BLOCK_BYTES", block)
    log = read("a.xes", saved)
    assert named(log) == {"k1": '"öffnen & go" close'}
    cells = {name: column.cells() for name, column in log.attributes.items()}
    assert cells == {"tool": ["t1", ""], "case:ward": ["w1", "w1"]}


def test_stages_and_classifiers(read, refusal):
    stages = [("wash", "start"), ("dry", "complete"), ("wash", "COMPLETE")]
    events = [event(name, text("lifecycle:transition", stage)) for name, stage in stages]
    classifier = '<classifier name="Both" keys="concept:name lifecycle:transition"/>'
    content = log_of(classifier, trace("k", *events, event("fold")))
    assert traces(read("a.xes", content)) == ["wash dry wash fold"]
    assert "--lifecycle complete" in notes(read("a.xes", content))
    assert traces(read("a.xes", content, lifecycle="complete")) == ["dry wash fold"]
    both = ['"wash+start" "dry+complete" "wash+complete" "fold+complete"']
    assert traces(read("a.xes", content, lifecycle="named")) == both
    assert traces(read("a.xes", content, classifier="both")) == both
    assert 'did you mean "Both"' in refusal("a.xes", content, classifier="bot")


def test_empty_traces_and_repeated_names_are_reported(read):
    log = read("a.xes", log_of(trace("k", event("a")), trace("j"), trace("k", event("b"))))
    assert traces(log) == ["a", "b"]
    assert 'a.xes:5: 1 empty trace left out: "j"' in notes(log)
    assert 'a.xes:7: these names repeat, and their traces were kept apart: "k"' in notes(log)


def test_the_file_gives_the_order_unless_asked(read):
    content = log_of(trace("k", event("land", at("07:00:00Z")), event("go", at("11:00:00+09:00"))))
    assert traces(read("a.xes", content)) == ["land go"]
    assert "a.xes:4: time goes back" in notes(read("a.xes", content))
    assert traces(read("a.xes", content, time="time:timestamp")) == ["go land"]


def test_a_case_attribute_labels(read):
    content = log_of(
        *(trace(n, text("ok", v), event("a")) for n, v in [("k", "true"), ("j", "false")])
    )
    assert read("a.xes", content, label="ok").labels.tolist() == [0, 1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (NESTED[:-40], "it is cut off"),
        (NESTED.replace("&amp;", "&"), "a.xes:3:"),
        ('<!DOCTYPE log [<!ENTITY name "open">]>' + NESTED, "entities are never expanded"),
        ('<!DOCTYPE log SYSTEM "log.dtd">' + NESTED, "entities are never expanded"),
        ("<html/>", "not an XES <log>"),
        (log_of(trace("k", event("a"), "<event/>")), "a.xes:4: there is no event"),
        (log_of(), "no traces"),
    ],
    ids=range(7),
)
def test_faults_are_named(refusal, content, message):
    assert message in refusal("a.xes", content)


def test_a_loose_event_is_counted_and_a_missing_time_costs_only_its_trace(read):
    timed = [event("a", at("07:00:00Z")), event("b", at("07:00:01Z"))]
    log = read("a.xes", log_of(trace("k", *timed), trace("j", *timed, event("c")), event("x")))
    assert (traces(log), log.timed.tolist()) == (["a b", "a b c"], [True, False])
    assert "1 event outside any trace" in notes(log) and "1 trace read without times" in notes(log)


def test_a_key_with_values_of_two_types_is_written_with_one_that_holds_both(read):
    values = '<int key="n" value="1"/>', '<float key="n" value="1.5"/>'
    log = read("a.xes", log_of(trace("k", *(event("a", value) for value in values))))
    assert log_bytes(log, "xes")[0].count(b'<float key="n"') == 2
