import csv
import io
import random
from datetime import datetime, timedelta, timezone

import numpy as np
import pytest

from tests.traces.shown import named, notes, traces
from tracelore.model import attribute
from tracelore.model.attribute import Kind
from tracelore.model.log import Label
from tracelore.traces import text
from tracelore.traces.formats import delimited, jsonl
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore_grammar.source import InputError

CLEAN = """\
case,activity,time
NA,None,2024-05-06
007,öffnen,2024-05-07
NA,open,2024-05-05
7,NA,2024-05-08
"""
TRACES = {"NA": "open None", "007": "öffnen", "7": "NA"}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        CLEAN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
        CLEAN.replace("\n", ",\n\n,,,\n"),
        CLEAN.replace("case,activity,time", '"Case ID", "ACTIVITY ", Time Stamp'),
        "Export of all orders,,\nDate:,2024-06-01,\n,,\n" + CLEAN,
        "sep=;\n" + CLEAN.replace(",", ";"),
        CLEAN.replace("7,NA", "\ufeffcase,activity,time\n7,NA"),
        CLEAN.rstrip(),
    ],
)
@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
def test_a_table_however_it_is_saved(read, name, saved):
    assert named(read(name, saved)) == TRACES


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("case,activity\nk,a\n,b\n", 'a.csv:3: there is no case in "case"'),
        ('case,activity\nk,"a\nb"\nk,\n', "a.csv:4: there is no event"),
        ("case,activity\nk,a,b\nk,c\nk,d\n", "a.csv:2: this row has 3 cells and the header has 2"),
        (
            "case,activity,note\nk,a,x\nk,b",
            "a.csv:3: this row has 2 cells and the header has 3; is",
        ),
        ('case,activity\nk,a\nk,"b\nk,c\n', "a.csv:3: a quote opens here and never closes"),
        (
            "case,activity,action\nk,a,b\n",
            '"activity", "action" could each be the event; give --event',
        ),
        ("case,activity,activity\nk,a,b\n", "could each be the event"),
        ("case,event,start,end\nk,a,2024-01-01,2024-01-02\n", "could each be the time"),
        (
            "who,activity\nk,a\n",
            "give --case COLUMN, or --case none for one trace. The columns are",
        ),
        ("case,what\nk,a\n", "give --event COLUMN"),
        ('case,event,note\nk,a,"up\nk,b,x\nk,c,"down\nk,d,y\n', "a.csv:2: a quote opens here"),
        ('case,activity\nk,a\nk,"b', "a.csv:3: a quote opens here"),
        (
            "case,event,time\nk,a,2024-05-06T09:30:00\nk,b,2024-05-06T09",
            "a.csv:3: the file ends in",
        ),
        ("1,0\n0,1\n", "add a row of column names"),
        ("t,door\n0,1\n1,0\n2,0\n0,1\n", "a.csv:5: time goes back here"),
        ("case,activity\n", "no traces"),
    ],
)
def test_faults_are_named(refusal, content, message):
    assert message in refusal("a.csv", content)


def test_the_columns_used_are_reported(read):
    log = read("a.csv", "Order No;Step;Booked\nk;b;2024-01-02\nk;a;2024-01-01\n")
    assert traces(log) == ["a b"]
    assert 'case "Order No", event "Step", time "Booked"' in notes(log)


def test_given_columns_ignore_letter_case_and_can_combine(read, refusal):
    content = "Who,Verb,Noun\nk,open,door\nk,ring,\n"
    assert traces(read("a.csv", content, case="who", event=("verb", "noun"))) == [
        '"open+door" ring'
    ]
    assert 'did you mean "Verb"?' in refusal("a.csv", content, event="verbs")


def test_incomplete_rows_can_be_skipped(read, refusal):
    log = read("a.csv", "case,activity\nk,open\n,read\nk,close\n", skip_incomplete=True)
    assert traces(log) == ["open close"]
    assert "a.csv:3: 1 row skipped" in notes(log)
    assert "every row was left out" in refusal("a.csv", "case,event\n,a\n", skip_incomplete=True)


def test_a_last_cell_that_may_be_cut_off_gets_a_warning(read):
    assert "as if cut off" in notes(read("a.csv", "case,event\nk,close\nj,clo"))
    assert "as if cut off" not in notes(read("a.csv", "case,event\nk,close\nj,open"))


def test_ties_keep_their_order_or_merge(read):
    content = "case,event,time,kg\nk,weigh,1,5\nk,label,1,\nj,label,1,\nj,weigh,1,\nk,ship,2,\n"
    kept, merged = read("a.csv", content), read("a.csv", content, ties="merge")
    assert traces(kept) == ["weigh label ship", "label weigh"]
    assert "2 ties" in notes(kept)
    assert traces(merged) == ["{label, weigh} ship", "{label, weigh}"]
    assert merged.attributes["kg"].cells() == ["5", "", ""]


def test_a_gap_splits_traces(read):
    log = read("a.csv", "case,event,time\nk,a,0\nk,b,60\nj,a,5\nk,c,121\n", gap="1m")
    assert named(log) == {"k#1": "a b", "k#2": "c", "j#1": "a"}


def test_a_wide_table_becomes_states(read):
    content = "run,step,door,Alarm,temp,mode\n1,2,no,TRUE,31,auto\n1,0,yes,false,20,manual\n"
    assert traces(read("a.csv", content, prop="hot=temp>30")) == ["door {Alarm, hot}"]
    assert traces(read("a.csv", content, wide=True)) == ["{door, mode(manual)} {Alarm, mode(auto)}"]
    assert traces(read("a.csv", "p,q\n1,0\n1,1\n")) == ["p {p, q}"]


def test_numbered_events_are_not_a_wide_table(read):
    assert traces(read("a.csv", "case,activity,paid\nk,5,0\nk,22,1\n")) == ['"5" "22"']


def test_labels(read, refusal):
    content = "case,event,outcome\na,x,Pass\na,y,\nb,x,FAIL\nc,x,\n"
    log = read("a.csv", content, label="outcome")
    assert log.labels.tolist() == [Label.POSITIVE, Label.NEGATIVE, Label.UNLABELLED]
    assert log.classes == ["Pass", "FAIL", None]
    assert "outcome" not in log.attributes
    assert read("a.csv", content, label="outcome", positive="fail").labels.tolist()[:2] == [1, 0]
    people = read("a.csv", "case,event,who\na,x,ann\nb,x,bo\n", label="who")
    assert set(people.labels.tolist()) == {Label.CLASS_MEMBER}
    assert "a.csv:3: " in refusal("a.csv", content.replace("y,", "y,FAIL"), label="outcome")
    assert 'did you mean "Pass"' in refusal("a.csv", content, label="outcome", positive="pas")
    assert "--label" in refusal("a.csv", content, positive="Pass")


def test_a_label_column_is_found_only_if_it_labels_cases(read):
    assert read("a.csv", "case,event,label\na,x,ok\nb,x,bad\n").labels.tolist() == [0, 1]
    assert read("a.csv", "case,event,label\na,x,ok\na,y,bad\n").labels.tolist() == [0]


def test_a_case_may_span_files_but_not_labels(write):
    files = [write("1.csv", "case,event,time\nk,b,2\n"), write("2.csv", "Time;Event;Case\n1;a;k\n")]
    assert traces(load(files)) == ["a b"]
    assert "1 case" in notes(load(files))
    assert traces(load(files, ReadOptions(separate_files=True))) == ["b", "a"]
    assert traces(load(files[0], negative=files[1])) == ["b", "a"]


def test_a_file_is_a_trace_in_a_folder(write):
    write("runs/1.csv", "event,who\na,ann\nb,bo\n")
    write("runs/2.csv", "event\nb\n")
    assert named(load("runs")) == {"1.csv": "a b", "2.csv": "b"}


def test_json_lines_keep_ids_as_text(read):
    rows = ['{"case": 1.10, "event": "a", "http": {"ms": 5}}', '{"case": 1.1, "event": "b"}']
    for content in ("\n\n".join(rows), f"[{','.join(rows)}]"):
        log = read("a.json", content)
        assert named(log) == {"1.10": "a", "1.1": "b"}
        assert log.attributes["http.ms"].cells() == ["5", ""]


def test_frames_and_parquet(write):
    import pandas as pd
    import polars as pl

    east = timezone(timedelta(hours=9))
    data = {
        "case": [7, 7, 8],
        "activity": ["b", "a", "NA"],
        "time": [datetime(2024, 1, day, tzinfo=east) for day in (2, 1, 3)],
        "cost": [None, 1.5, 2.0],
        "who": ["ann", None, "bo"],
    }
    pl.DataFrame(data).write_parquet(write("a.parquet", ""))
    frames = pl.DataFrame(data), pl.LazyFrame(data), pd.DataFrame(data).set_index("case")
    for log in map(load, [*frames, "a.parquet"]):
        assert named(log) == {"7": "a b", "8": "NA"}
        assert log.attributes["cost"].cells() == ["1.5", "", "2"]
        assert log.attributes["who"].cells() == ["", "ann", "bo"]
        assert log.dates[0] == np.datetime64("2023-12-31T15:00")
    with pytest.raises(InputError, match="row 2: there is no case"):
        load(pd.DataFrame({"case": [1, None], "event": ["a", "b"]}))
    with pytest.raises(InputError, match="not a whole Parquet file"):
        load(write("cut.parquet", b"PAR1" + bytes(40)))


@pytest.mark.parametrize("seed", range(12))
def test_the_fast_paths_match_a_plain_reading(read, monkeypatch, seed):
    """Tiny thresholds send a small file down the paths that millions of rows take."""
    monkeypatch.setattr(text, "BLOCK_BYTES", 3000)
    monkeypatch.setattr(delimited, "WORTH_POLARS", 100)
    monkeypatch.setattr(attribute, "FEW", 3)
    monkeypatch.setattr(attribute, "MOST_UNPACKED", 5)
    rng = random.Random(seed)
    zones = [timezone(timedelta(hours=hours)) for hours in (0, 2, -5)] if seed % 2 else [None]
    precision = ["seconds", "milliseconds", "auto"][seed % 3]
    stream = io.StringIO()
    stream.write("case,event,time,amount,note\n")
    writer, rows = csv.writer(stream, lineterminator="\n"), []
    for _ in range(400):
        moment = datetime(2024, 1, 1, tzinfo=rng.choice(zones)) + timedelta(
            seconds=rng.randrange(20_000) / 2
        )
        stamp = moment.isoformat(timespec=precision)
        case, event = f"c{rng.randrange(30)}", rng.choice(["a", "b, c", 'd "e"', "=f", "g", "h"])
        amount = rng.choice(["", str(rng.randrange(10**6))])
        note = "two\nlines" if rng.random() < 0.005 else "x"
        line = stream.getvalue().count("\n") + 1
        writer.writerow(
            [rng.choice([case, f"{case} "]), event.replace("=", "'="), stamp, amount, note]
        )
        stream.write("\n" if rng.random() < 0.01 else "")
        rows.append((case, datetime.fromisoformat(stamp), event, line, amount))
    log = read("a.csv", stream.getvalue())
    cases = list(dict.fromkeys(row[0] for row in rows))
    rows.sort(key=lambda row: (cases.index(row[0]), row[1]))
    assert list(log.names) == cases
    assert [name for trace in log for (name,) in trace.states] == [row[2] for row in rows]
    assert log.lines.tolist() == [row[3] for row in rows]
    np.testing.assert_equal(log.attributes["amount"].numbers, [float(r[4] or "nan") for r in rows])


@pytest.mark.parametrize(
    "content",
    [
        "| case | event |\n|:---|---:|\n| 1 | a |\n| 1 | b |\n",
        " case | event\n------+------\n    1 | a\n    1 | b\n",
        "Issue key,Status\n1,a\n1,b\n",
        "reqId,pid,msg\n1,1,a\n1,1,b\n",
        "trace.id,event.action,message\n1,a,x\n1,b,y\n",
    ],
)
def test_exports_of_other_programs(read, content):
    assert named(read("a.csv", content)) == {"1": "a b"}


def test_a_prop_does_not_cost_a_table_its_messages(read):
    log = read("a.csv", "case,message,ms\n1,a,5\n1,b,1\n", prop=("slow=ms > 2",))
    assert traces(log) == ["{a, slow} b"]


@pytest.mark.parametrize(
    "content",
    [
        '{"case": 1, "event": ["b", "a"]}\n{"case": 1, "event": "a"}\n{"case": 1, "event": []}\n',
        '{"case": [1, 1, 1], "event": [["a", "b"], ["a"], []]}',
        '{"Records": [{"event": ["a", "b"]}, {"event": "a"}, {"event": []}]}',
    ],
)
def test_lists_in_json_are_states_columns_or_records(read, content):
    assert traces(read("a.json", content)) == ["{a, b} a {}"]


ODD_CELLS = ["null", '"7"', "1.5", "true", "[1]", '{"x": 1}', '"a, \\"b\\": c"', '""']


@pytest.mark.parametrize("seed", range(16))
def test_large_json_lines_and_signals_are_read_as_small_ones_are(read, monkeypatch, seed):
    rng, rows = random.Random(seed), []
    for step in range(300):
        time = str(step * 3) if seed % 4 else f"{step / 8}"
        row = {"time": time, **{name: rng.choice(["true", "false"]) for name in "rs"}}
        row |= {"n": str(rng.randrange(2))} | ({"who": f'"u:{step % 7}"'} if seed % 2 else {})
        if step > 50 and rng.random() < 0.01:
            row[rng.choice(["n", "who", "new"])] = rng.choice(ODD_CELLS)
        if step > 50 and rng.random() < 0.01:
            row = {name: row[name] for name in rng.sample(list(row), len(row)) if name != "n"}
        rows.append(row)
    colon, end = rng.choice([":", ": "]), rng.choice(["\n", "\r\n"])
    as_json = "".join(
        "{" + ",".join(f'"{k}"{colon}{v}' for k, v in r.items()) + "}" + end for r in rows
    )
    cells = (
        [row.get(name, "").replace(",", "").replace('"', "") for name in rows[0]] for row in rows
    )
    as_csv = "".join(",".join(row) + end for row in [list(rows[0]), *cells])

    def contents():
        for name, content in (("a.jsonl", as_json), ("a.csv", as_csv)):
            log = read(name, content, blanks="false", case="none", prop="late=since_start > 9")
            attributes = {
                name: (c.kind, str(c.numbers.tolist()) if c.kind is Kind.FLOAT else c.cells())
                for name, c in log.attributes.items()
            }
            yield traces(log), log.times.tolist(), log.lines.tolist(), attributes

    exact = list(contents())
    monkeypatch.setattr(text, "BLOCK_BYTES", 1000)
    monkeypatch.setattr(delimited, "WORTH_POLARS", 100)
    monkeypatch.setattr(jsonl, "WORTH_POLARS", 100)
    assert list(contents()) == exact
