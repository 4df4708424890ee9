import csv
import random
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.traces.shown import traces
from tracelore.model.log import Label, Log, Trace
from tracelore.traces.loading import load
from tracelore.traces.writing import write_log
from tracelore_grammar.source import InputError

ODD_NAMES = ["F", "a->b", 'say "hi"', "=1+1", "'=x", "007", "7", "<é&>", "a;b", "NA", "action"]
TABLES = ["csv", "tsv.gz", "jsonl", "parquet"]


def random_log(seed, names, labels, sizes):
    rng = random.Random(seed)
    return Log.of(
        Trace.of([rng.sample(names, rng.choice(sizes)) for _ in range(rng.randint(1, 5))], label)
        for label in labels * 4
    )


def contents(log):
    return sorted((int(trace.label), str(trace)) for trace in log)


@pytest.mark.parametrize(
    ("suffix", "labels", "sizes"),
    [
        *((suffix, 3, [1]) for suffix in [*TABLES, "xes", "lore"]),
        *((suffix, 3, [0, 1, 3]) for suffix in [*TABLES, "lore"]),
        *((suffix, 2, [0, 1, 3]) for suffix in ["trace", "json"]),
        *(("texada", 1, sizes) for sizes in ([1], [0, 1, 3])),
    ],
)
def test_what_is_written_reads_back(tmp_path, suffix, labels, sizes):
    for seed in range(3):
        log = random_log(seed, ODD_NAMES, list(Label)[:labels], sizes)
        write_log(log, tmp_path / f"out.{suffix}")
        assert contents(load(tmp_path / f"out.{suffix}")) == contents(log)


@pytest.mark.parametrize("suffix", [*TABLES, "xes"])
def test_names_times_classes_and_attributes_survive(read, suffix):
    content = (
        "case,activity,time,action,who\n"
        "007,b,2024-01-02T00:00:00.5Z,-3,ann\n"
        "7,a,2024-01-01T00:00Z,,bo\n"
    )
    log = read("a.csv", content, event="activity", label="who")
    write_log(log, f"out.{suffix}")
    again = load(f"out.{suffix}")
    assert (again.names, again.classes, traces(again)) == (["007", "7"], ["ann", "bo"], ["b", "a"])
    assert (again.times == log.times).all() and again.origin is log.origin
    assert again.attributes["action"].cells() == ["-3", ""]


def test_order_and_repeated_names_survive_a_table(read):
    log = read("a.csv", "case,event,time\nk,a,2024-01-01\nk,b,2024-01-02\nj,c,2024-01-01\n")
    write_log(replace(log.select([0, 0, 1]), times=log.times[[1, 0, 1, 0, 2]]), "out.csv")
    assert traces(load("out.csv")) == ["a b", "a b", "c"]


def test_attributes_never_read_back_as_propositions(read):
    log = read("a.csv", "case,event,paid,cost\nk,a,1,5\nk,b,0,9\n", prop="dear=cost > 6")
    write_log(log, "out.csv")
    assert traces(load("out.csv")) == ["a {b, dear}"]
    assert list(load("out.csv").attributes) == ["paid", "cost"]


AWKWARD = [
    "1.0",
    "0",
    "true",
    " a",
    "a ",
    "a",
    "time",
    "req",
    "case",
    "event",
    "run",
    '["a"]',
    "[a,b]",
    "a>b",
    "a>c",
    "('a',)",
]


@pytest.mark.parametrize("suffix", TABLES)
@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.lists(st.sets(st.sampled_from(AWKWARD), max_size=2), min_size=1), min_size=1))
def test_any_states_read_back_from_a_table(tmp_path_factory, suffix, words):
    log, path = Log.of(map(Trace.of, words)), tmp_path_factory.getbasetemp() / f"any.{suffix}"
    write_log(log, path)
    assert traces(load(path)) == traces(log)


@pytest.mark.parametrize("suffix", [*TABLES, "xes"])
@pytest.mark.parametrize("start", [0, 45_000 * 10**9, 17 * 10**17, -(10**18)])
def test_gaps_survive_in_traces_that_have_them(tmp_path, suffix, start):
    times = [start + offset for offset in (1, 5 * 10**8, 7, 10**9)]
    log = Log.of([Trace.of("abcd", times=times), Trace.of("ba")])
    write_log(log, tmp_path / f"out.{suffix}")
    again = load(tmp_path / f"out.{suffix}")
    assert (traces(again), again.timed.tolist()) == (traces(log), [True, False])
    assert again.elapsed.tolist() == log.elapsed.tolist()


def test_an_attribute_does_not_become_the_time(tmp_path):
    log = Log.of([Trace.of("ab", attributes={"due": ["2024-05-06", "2024-01-01"]})])
    write_log(log, tmp_path / "out.csv")
    again = load(tmp_path / "out.csv")
    assert (traces(again), again.times) == (["a b"], None)


def test_attributes_keep_their_types(read):
    record = '{"case":"k","event":"a","who":"112","n":3,"x":1.0E7,"late":false,"tags":["a"]}\n'
    write_log(read("a.jsonl", record), "out.jsonl")
    assert Path("out.jsonl").read_text() == record
    write_log(load("a.jsonl"), "one.xes")
    write_log(load("one.xes"), "two.xes")
    types = [("who", "string"), ("n", "int"), ("x", "float"), ("late", "boolean")]
    assert all(f'<{tag} key="{key}"' in Path("two.xes").read_text() for key, tag in types)


def test_traces_get_names_in_xes(tmp_path):
    write_log(Log.of([Trace.of("a"), Trace.of("b")]), tmp_path / "a.xes")
    assert load(tmp_path / "a.xes").names == ["trace 1", "trace 2"]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    write_log(Log.of([Trace.of(["=1+1", "@a", "-b", "+1", "007", "plain"])]), tmp_path / "a.csv")
    rows = csv.DictReader((tmp_path / "a.csv").read_text().splitlines())
    assert [row["event"] for row in rows] == ["'=1+1", "'@a", "'-b", "'+1", "'007", "plain"]


@pytest.mark.parametrize(
    ("name", "trace", "message"),
    [
        ("a.words", Trace.of(["a"], Label.NEGATIVE), "cannot mark traces as negative"),
        ("a.words", Trace.of(["a b"]), "cannot hold the name"),
        ("a.xes", Trace.of([{"a", "b"}]), "exactly one event"),
        ("a.docx", Trace.of(["a"]), "names no format"),
    ],
)
def test_what_would_be_lost_is_refused_and_the_file_is_kept(write, name, trace, message):
    with pytest.raises(InputError, match=message):
        write_log(Log.of([trace]), write(name, "earlier"))
    assert Path(name).read_text() == "earlier"
