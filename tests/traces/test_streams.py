"""A stream gives the steps that the same text gives as a file, however it arrives."""

import io

import pytest

import tracelore
from tests.logic.streams import Watched
from tracelore.logic.monitoring.reports import EventReport
from tracelore.model.spec import SpecFile
from tracelore.traces.given_specs import any_specs
from tracelore.traces.streams.chunks import chunks_of
from tracelore.traces.streams.options import StreamOptions
from tracelore.traces.streams.reading import StreamReader
from tracelore_grammar.source import InputError

alone_or_together = pytest.mark.parametrize("alone", [True, False])


def arrivals(text, alone=False, specs=(), **options):
    reader = StreamReader(StreamOptions(**options), any_specs(specs) or SpecFile(()), timed=False)
    chunks = text.encode().splitlines(keepends=True) if alone else [text.encode()]
    return list(
        filter(None, [*(batch for c in chunks for batch in reader.read(c)), *reader.rest()])
    )


def steps(text, alone=False, specs=(), **options):
    batches = arrivals(text, alone, specs, **options)
    return [(c, sorted(s)) for b in batches for c, s in zip(b.cases, b.states, strict=True)]


@alone_or_together
@pytest.mark.parametrize(
    "text",
    [
        "7: a\n8: b\n7: a\n",
        '\n# note: x, y\n7:{a}\n"8": b # why: so\n  7: {a, !b}',
        "Case ID;Activity\n7;a\n\n8; b\n7;a\n",
        '\ufefftime,event,case\n1,a,7\n2,"b",8\n3,a,7',
        '{"case": 7, "event": "a"}\n{"event": ["b"], "case": "8"}\n{"case": 7, "event": "a"}\n',
    ],
)
def test_every_way_of_writing_a_stream(text, alone):
    assert steps(text, alone) == [("7", ["a"]), ("8", ["b"]), ("7", ["a"])]


FILES = {
    "quoted": ('case,event,note\n1,a,"two\nlines"\n2,b,5" pipe\n1,c,x\n', {}),
    "one trace": ("event,file\nopen,1\nclose,1\n", {"case": "none"}),
    "signals": ("time,req,ack\n0,1,0\n1,0,0\n2,0,1\n", {}),
    "changes": ("case,time,p,q\n1,0,1,0\n2,0,0,1\n1,1,,1\n2,1,,\n1,2,,\n", {"blanks": "carry"}),
    "midnight": ("case,time,event\n1,23:59:58,a\n2,23:59:59,a\n1,00:00:03,b\n", {"order": "file"}),
    "since": (
        "case,time,event\n1,0,a\n2,1,a\n1,2,b\n1,5,c\n2,6,b\n",
        {"prop": ["slow=since_last > 2.5", "old=since_start > 4.5"]},
    ),
    "sparse": (
        '{"case": 1, "event": "a"}\n{"case": 1, "event": "b", "ms": 9}\n'
        '{"case": 1, "event": "a"}\n',
        {"prop": "slow=ms > 5"},
    ),
    "stages": (
        "case,event,lifecycle\n1,a,start\n1,a,complete\n1,b,start\n1,b,complete\n",
        {"lifecycle": "complete"},
    ),
    "gaps": ("case,time,event\n1,0,a\n1,1,b\n1,60,a\n", {"gap": "30s"}),
    "numbered": ("a,1\nb,2\nc,1\n", {"format": "csv", "header": "no", "case": "2", "event": "1"}),
    "words": ("a b\nb a a\n", {"format": "words"}),
    "texada": ("a\nb\n--\nb\n--\na\n", {"format": "texada"}),
    "names": (
        "".join(f"10:00:00 req={n} sent for {n * 'a'}\n" for n in (2, 3, 4)),
        {"case": "req"},
    ),
    "pieces": (
        "2025-03-01T10:00:01Z stdout P req=1 resp\n2025-03-01T10:00:01Z stdout F onse sent\n"
        "2025-03-01T10:00:02Z stdout P req=2 resp\n2025-03-01T10:00:02Z stdout F onse lost\n",
        {"case": "req", "format": "log"},
    ),
    "calls": (
        "7 read(3, <unfinished ...>\n8 close(4) = 0\n7 <... read resumed>0) = -1\n8 dup(4) = 5\n",
        {"case": "pid", "format": "log"},
    ),
    "field": (
        '{"log": "req=1 sent to 10.0.0.1"}\n{"log": "req=2 sent to 10.0.0.2"}\n',
        {"case": "req"},
    ),
    "w3c": (
        "#Fields: time cs-method cs-uri-stem\n10:00:01 GET /a\n10:00:02 GET /b\n10:00:03 PUT /b\n",
        {"format": "log"},
    ),
    "raw": (
        "starting up\n"
        "2024-03-01 10:00:00 INFO heartbeat\n"
        "2024-03-01 10:00:01 INFO req=1 request received\n"
        "2024-03-01 10:00:02 ERROR req=2 request failed\n"
        "    at Handler.run(Handler.java:7)\n"
        "2024-03-01 10:00:03 INFO heartbeat\n"
        "2024-03-01 10:00:04 INFO req=1 response sent\n",
        {"format": "log", "case": "req", "event": ["received", "failed", "sent"]},
    ),
}


@alone_or_together
@pytest.mark.parametrize("name", FILES)
def test_a_stream_reads_as_its_file_does(name, alone, tmp_path):
    text, options = FILES[name]
    path = tmp_path / ("file.csv" if name == "one trace" else "file")
    path.write_text(text)
    log = tracelore.load(path, **options)
    traces = {}
    for batch in arrivals(text, alone, **options):
        times = batch.times or [0] * len(batch)
        for case, *step in zip(batch.cases, batch.states, batch.lines, times, strict=True):
            traces.setdefault(case, []).append(step)
    found = [(s, line, time - own[0][2]) for own in traces.values() for s, line, time in own]
    states = [state for trace in log for state in trace.states]
    assert found == list(zip(states, log.lines.tolist(), log.elapsed.tolist(), strict=True))
    assert [len(own) for own in traces.values()] == log.lengths.tolist()


def test_an_entry_that_never_ends_is_counted():
    reader = StreamReader(StreamOptions(format="log"), SpecFile(()), timed=False)
    list(reader.read(b"7 read(3, <unfinished ...>\n8 close(4) = 0\n"))
    assert "1 line left out" in reader.notes(final=True)[-1].message


def test_each_row_is_read_when_it_comes():
    assert [len(batch) for batch in arrivals("case,event\n1,a\n1,b\n", alone=True)] == [1, 1]


def test_lines_are_whole_whatever_ends_them():
    class Dripping(io.BytesIO):
        def read(self, _):
            return super().read(3)

    text = b"ab\r\ncdefg\rh\n\r\nlast"
    chunks = [chunk for chunk in chunks_of(Dripping(text)) if chunk]
    assert b"".join(chunks) == b"ab\ncdefg\nh\n\nlast"
    assert all(chunk.endswith(b"\n") for chunk in chunks[:-1])


def test_a_line_is_several_steps_unless_names_have_spaces():
    assert steps("a*2 {b, c}\n") == [("", ["a"]), ("", ["a"]), ("", ["b", "c"])]
    assert steps("on(a,b)\n", specs="on(a, b)") == [("", ["on(a, b)"])]
    assert steps("x: Create Fine\n", specs='"Send Fine"') == [("x", ["Create Fine"])]
    assert steps("Create Fine\n", format="events") == [("", ["Create Fine"])]


@alone_or_together
@pytest.mark.parametrize(
    "text", ["a\nb\n{a\n", "case,event\n1,a\n2\n", '{"case": 1, "event": "a"}\n\n{"case": 1}\n']
)
def test_a_bad_line_is_named(text, alone):
    with pytest.raises(InputError, match=r"^<stdin>:3: "):
        steps(text, alone)


@pytest.mark.parametrize(
    ("text", "options", "fault"),
    [
        ("<?xml version='1.0'?>\n<log>\n", {}, "xes is not written a step at a time"),
        ('[{"case": 1, "event": "a"}]\n', {}, "one JSON object a line"),
        ("a\n", {"time_unit": "ms"}, "--time-unit is for tables"),
        ("case,event\n1,a\n", {"per": "fd"}, 'no key "fd"'),
        ("case,event\n1,a\n", {"idle": "1s"}, "the steps have no times"),
    ],
)
def test_what_cannot_be_monitored_is_refused(text, options, fault):
    with pytest.raises(InputError, match=fault):
        Watched("F a", text, **options)


@alone_or_together
@pytest.mark.parametrize("name", ["cpu.load > 30", "CPU.Load>30", "30 < cpu.load"])
@pytest.mark.parametrize(
    "text",
    [
        "run.id,event,cpu.load\n1,a,\n1,a,30.5\n1,a,4\n",
        '{"run": {"id": 1}, "event": "a"}\n'
        '{"run": {"id": 1}, "event": "a", "cpu": {"load": 30.5}}\n'
        '{"run": {"id": 1}, "event": "a", "cpu": {"load": 4}}\n',
    ],
)
def test_comparisons_are_worked_out_from_each_row(name, text, alone):
    watched = Watched(f'G !"{name}"', text, alone=alone, every=True)
    assert ([(r.case, r.step) for r in watched.reports], watched.errors) == ([("1", 2)], [])


@pytest.mark.parametrize(
    ("formula", "text", "fault"),
    [
        ('G !"temp > 30"', "a\n", 'needs "temp"'),
        ('G !"temp > 30"', "case,event\n1,a\n", 'no attribute "temp"'),
        ('G !"temp > 30"', "case,event,temp\n1,a,\n", 'needs "temp"'),
        ('G !"temp > 30"', "case,event,temp\n1,a,$9\n", "<stdin>:2: .*not a number"),
        ('G !"tmep > 30"', '{"case": 1, "event": "a", "temp": 99}\n', 'did you mean "temp"'),
        ("G !shp", "ship\n", 'did you mean "ship"'),
        ("!eventually(grant)", "grant\n", "is written F a"),
        ("G(q -> !O(p))", "O(p)\nq\n", "quote it"),
        ("F a", "", "nothing to check"),
        ("!b W a", "case,time,event\n1,5,a\n1,3,b\n", "<stdin>:3: time goes back"),
    ],
)
def test_it_does_not_pass_on_nothing(formula, text, fault):
    with pytest.raises(InputError, match=fault):
        raise InputError.because("\n".join(Watched(formula, text).errors))


def test_cases_need_not_be_in_order_among_themselves():
    assert Watched("F a", "case,time,event\n1,5,a\n2,3,a\n").run.passed


@alone_or_together
def test_undeclared_events_fail_it_as_they_fail_check(tmp_path, alone):
    (tmp_path / "rules.lore").write_text("props a, b\nspec G(a -> F b)\n")
    watched = Watched(tmp_path / "rules.lore", "1: a\n1: x\n1: b\n2: x\n", alone=alone)
    assert [r for r in watched.reports if isinstance(r, EventReport)] == [("1", 2, "x", 2, ())]
    assert not watched.run.passed


@pytest.mark.parametrize("text", ["1: a\n2: b\n{a\n", "case,event\n1,a\n2,b\n3\n"])
def test_the_steps_before_a_bad_line_are_not_lost(text):
    reader, cases = StreamReader(StreamOptions(), SpecFile(()), timed=False), []
    with pytest.raises(InputError):
        cases.extend(case for batch in reader.read(text.encode()) for case in batch.cases)
    assert cases == ["1", "2"]
