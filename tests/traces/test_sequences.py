import gzip
import json
import lzma
import random

import pytest

from tests.traces.shown import named, notes, traces
from tracelore.model.log import Label
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore_grammar.source import InputError

SCARLET = "1,0;0,1\n1,1\n---\n0,0;1,0\n---\nF,G,!\n---\ntür,alarm"


@pytest.mark.parametrize(
    "saved",
    [
        SCARLET.encode(),
        SCARLET.encode("utf-8-sig"),
        SCARLET.encode("utf-16"),
        SCARLET.encode("utf-16-le"),
        SCARLET.replace("\n", "\r\n\r\n").encode(),
        SCARLET.replace("\n", " \r").encode(),
        SCARLET.replace(";", "; ").replace("ü", "u\u0308").encode(),
        gzip.compress(SCARLET.encode(), mtime=0),
        lzma.compress(SCARLET.encode()),
    ],
)
@pytest.mark.parametrize("name", ["a.TRACE", "a.trace.gz", "unnamed"])
def test_a_trace_file_however_it_is_saved(read, name, saved):
    log = read(name, saved)
    assert traces(log) == ["tür alarm", "{alarm, tür}", "{} tür"]
    assert log.labels.tolist() == [Label.POSITIVE, Label.POSITIVE, Label.NEGATIVE]
    assert log.operators == "F,G,!"


@pytest.mark.parametrize("width", [1, 3, 20, 70, 130])
def test_random_trace_files_match_a_plain_reading(read, width):
    rng = random.Random(width)
    rows = [
        [[rng.randrange(2) for _ in range(width)] for _ in range(rng.randint(1, 6))]
        for _ in range(30)
    ]
    body = "\n".join(";".join(",".join(map(str, state)) for state in trace) for trace in rows)
    names = ",".join(f"v{i}" for i in range(width))
    log = read("a.trace", f"{body}\n---\n---\nAll Operators\n---\n{names}")
    expected = [[{f"v{i}" for i, on in enumerate(state) if on} for state in t] for t in rows]
    assert [list(trace.states) for trace in log] == expected
    assert log.operators is None


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.trace", "1,0;0,1::1\n---\n", "a.trace:1:8: this file holds Flie's lassos"),
        ("a.trace", "1\n---\n0\n---\nF\n---\n2\n---\nF(x0)", "lassos"),
        ("a.trace", "1,0\n1,0;1\n---\n", "a.trace:2:5: this state has 1 values"),
        ("a.trace", "1,0;2,0\n---\n", 'a.trace:1:5: "2,0" is not a state'),
        ("a.trace", "1,0\n0,1", "cut off"),
        ("a.trace", "1,0\n---\n---\nF\n---\np", "list 2 different names"),
        ("a.trace", "", "no traces"),
        ("a.trace.gz", gzip.compress(SCARLET.encode(), mtime=0)[:-12], "cut off"),
        ("a.trace", SCARLET.encode("cp1252"), "a.trace:8: byte 0xfc is not UTF-8"),
        ("a.json", '{"positive_traces": [{"a": [0, 1', "cut off"),
        ("a.json", '{"positive_traces": [{"a": [2]}], "negative_traces": []}', "only 0 and 1"),
        ("a.json", '{"positive_traces": [{"a": [1], "b": []}], "negative_traces": []}', "length"),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.txt", "open\nclose\n", "cannot tell the format"),
        ("a.xlsx", b"PK\x03\x04", "save it as CSV"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_are_named(refusal, name, content, message):
    assert message in refusal(name, content)


def test_a_legacy_encoding_can_be_named(read):
    assert read("a.trace", SCARLET.encode("cp1252"), encoding="cp1252").propositions[0] == "tür"


def test_bolt(read):
    document = {
        "positive_traces": [{"a": [1, 0], "b": [1, 1]}],
        "negative_traces": [{"b": [0], "a": [0]}],
    }
    log = read("a.json", json.dumps(document))
    assert traces(log) == ["{a, b} b", "{}"]
    assert log[1].label is Label.NEGATIVE


def test_words(read):
    assert traces(read("a.txt", "4 4 17 \n\n9\n")) == ['"4" "4" "17"', '"9"']
    assert named(read("a.txt", "b1,x y\nb2,y\n")) == {"b1": "x y", "b2": "y"}


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("ask\ngrant\n--\nask\nsay no", ["ask grant", 'ask "say no"']),
        ("hot\nfan\n..\nhot\n--\nfan\n..\n..\ncool\n..\n--\n", ["{fan, hot} hot", "fan {} cool"]),
    ],
)
def test_texada(read, content, expected):
    assert traces(read("a.txt", content)) == expected


def test_inputs_join_over_one_alphabet(write):
    options = ReadOptions(negative=write("bad.words", "b c\n"))
    log = load([write("a.words", "a b\n"), write("b.lore", "? t: {c, a}\n")], options)
    assert traces(log) == ["a b", "{a, c}", "b c"]
    assert log.labels.tolist() == [Label.POSITIVE, Label.UNLABELLED, Label.NEGATIVE]
    assert str(log.place(2)) == "bad.words:1"


def test_folders_and_globs_are_read_in_natural_order(write):
    for number in (10, 2):
        write(f"runs [1]/{number}.words", f"e{number}\n")
    write("runs [1]/README.md", "About these runs")
    assert traces(load("runs [1]")) == traces(load("*/*.words")) == ["e2", "e10"]
    with pytest.raises(InputError, match="no files"):
        load("*.csv")


def test_a_misspelt_file_gets_a_suggestion(write):
    write("orders.words", "a b")
    with pytest.raises(InputError, match=r'did you mean "orders\.words"'):
        load("order.words")


def test_an_option_that_nothing_obeys_is_refused(refusal):
    assert "--label is for tables" in refusal("a.trace", SCARLET, label="outcome")


def test_names_that_look_alike_stay_apart_with_a_warning(read):
    log = read("a.words", "open close\nopen\nOpen\n")
    assert traces(log)[2] == "Open"
    assert 'a.words:3: "open", "Open" differ only in letter case' in notes(log)


def test_plans_are_traces(tracelore):
    trajectory = "(:trajectory (:state (shut d)) (:action (push d)) (:state (ajar d)))"
    done = tracelore("convert", "-", stdin=trajectory)
    assert "{push, push(d), shut(d)} ajar(d)" in done.stdout


def test_python_lists():
    log = load([["a", {"a", "b"}], [{"a": True, "b": False}, (), 7]], negative={"n": ["b"]})
    assert traces(log) == ["a {a, b}", 'a {} "7"', "b"]
    assert (log[2].name, log[2].label) == ("n", Label.NEGATIVE)
    assert traces(load([log, log])) == traces(log) * 2
    assert named(load([{"case": 1, "event": "a"}, {"case": 1, "event": "b"}])) == {"1": "a b"}


@pytest.mark.parametrize("given", [[[]], [["a"], "ab"], [[[1, 0]]], 3])
def test_python_values_that_are_not_traces(given):
    with pytest.raises(InputError):
        load(given)
