"""A guess that drops, joins or reorders events is counted. A doubtful one is a question."""

import json

import pytest

from tests.traces.shown import named, notes, traces
from tracelore import InputError, Label
from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions


@pytest.mark.parametrize("name", ["req", "request", "run", "job", "test", "id", "state", "action"])
@pytest.mark.parametrize("truths", ["01", ("false", "true")])
def test_a_signal_is_never_the_case_or_the_event(read, name, truths):
    rows = [f"{t},{truths[a]},{truths[b]}\n" for t, (a, b) in enumerate([(0, 0), (1, 0), (0, 1)])]
    assert traces(read("a.csv", f"time,{name},ack\n" + "".join(rows))) == [f"{{}} {name} ack"]


def test_a_column_that_may_be_the_case_or_a_signal(read, refusal):
    assert len(read("a.csv", "run,time,p\n0,0,1\n0,1,0\n1,0,0\n1,1,1\n")) == 2
    assert len(read("a.csv", "flow,t,p\n2.5,0,1\n3.5,1,0\n2.5,2,0\n")) == 1
    for content in ("run,t,p\n0,0,1\n0,1,0\n1,2,0\n", "req,t,p\n2,0,1\n0,1,0\n2,2,0\n"):
        assert "may be the case or a signal" in refusal("a.csv", content)


def test_blanks_beside_zeros_are_a_question(read, refusal):
    content = "run,t,up,temp\na,0,1,35\na,2,0,\na,1,,20\nb,0,,\nb,1,1,\n"
    assert 'a.csv:4: "up" has 2 empty cells beside false ones' in refusal("a.csv", content)
    carried = read("a.csv", content, blanks="carry", prop="cold=temp < 30")
    assert traces(carried) == ["up {cold, up} cold", "{} up"]
    assert traces(read("a.csv", content, blanks="false")) == ["up {} {}", "{} up"]
    assert traces(read("a.csv", "time,p,q\n0,1,\n1,,1\n")) == ["p q"]


def test_cases_of_several_columns(read):
    content = "x,y,event\na+b,c,open\na,b+c,close\na+b,c,read\n"
    assert traces(read("a.csv", content, case=("x", "y"))) == ["open read", "close"]


def test_a_repeated_flag_is_never_dropped(in_process, tmp_path):
    (tmp_path / "a.csv").write_text("case,event,time\nk,a,1\n")
    (tmp_path / "a.lore").write_text('use "a.csv" gap=1s gap=2s\n')
    assert in_process("convert", "a.csv", "--gap", "1s", "--gap=1s")[0] == 0
    for words in (
        ["a.csv", "--gap", "1s", "--gap=2s"],
        ["a.csv", "-ob.csv", "-o", "c.csv"],
        ["a.lore"],
    ):
        status, shown = in_process("convert", *words)
        assert status == 2 and "takes one value" in shown


@pytest.mark.parametrize("time", ["", ",t"])
def test_a_run_id_that_files_reuse_is_a_question(write, time):
    row = ",0" if time else ""
    files = [write(f"{event}.csv", f"run,event{time}\n1,{event}{row}\n") for event in "ab"]
    with pytest.raises(InputError, match=r'b.csv:2: case "1" is also in a.csv.*--join-files'):
        load(files)
    assert traces(load(files, ReadOptions(join_files=True))) == ["a b"]
    assert traces(load(files, ReadOptions(separate_files=True))) == ["a", "b"]


@pytest.mark.parametrize(
    ("column", "cell"),
    [
        *(("x", cell) for cell in ["['b', 'a', 'b']", '["b","a","b"]', "[b,a,b]", "['b' 'a' 'b']"]),
        *(("Events", cell) for cell in ["b a b", "b,a,b", "b -> a -> b", "b; a; b"]),
    ],
)
def test_a_cell_may_hold_a_whole_trace(read, column, cell):
    cell = cell.replace('"', '""')
    log = read("a.csv", f'case,{column}\nk,"{cell}"\nj,a\n', event=column)
    assert named(log) == {"k": "b a b", "j": "a"}


def test_a_list_of_events_among_others_is_a_state(read):
    assert traces(read("a.csv", "case,event\nk,\"['b', 'a']\"\nk,[main]\n")) == ['{a, b} "[main]"']
    assert traces(read("a.csv", "case,event\nk,\"['b', 'a']\"\n", lists="state")) == ["{a, b}"]


def test_a_row_belongs_to_each_case_that_it_names(read):
    rows = [(["x", "y", "x"], "make"), (["y"], "pick"), ([], "idle"), ("x", "drop")]
    log = read("a.jsonl", "\n".join(json.dumps({"case": c, "event": e}) for c, e in rows))
    assert named(log) == {"x": "make drop", "y": "make pick"}
    assert '1 row with no case in "case" left out' in notes(log)


def test_stages_are_found_by_their_values(read):
    content = "case,activity,phase\nk,a,Started\nk,b,started\nk,a,Completed\n"
    assert traces(read("a.csv", content, lifecycle="complete")) == ["a"]
    assert "--lifecycle complete" in notes(read("a.csv", content))


@pytest.mark.parametrize(
    "option",
    [
        {"lifecycle": "complete"},
        {"classifier": "x"},
        {"blanks": "carry"},
        {"time_unit": "ms"},
        {"time_format": "day-first"},
        {"order": "time"},
    ],
)
def test_a_flag_that_cannot_apply_is_an_error(refusal, option):
    flag = "--" + next(iter(option)).replace("_", "-")
    assert flag in refusal("a.csv", "case,event\nk,a\n", **option)


def test_rows_that_move_or_go_are_counted(read):
    log = read("a.csv", "case,event,t,n\nk,b,2,\nk,a,1,\ncase,event,t,n\nk,c,3\n")
    for note in (
        "a.csv:3: 1 row out of time order",
        "1 repeat of the header",
        "1 row with too few",
    ):
        assert note in notes(log)


def test_ties_in_a_newest_first_export_are_turned_round_too(read):
    assert traces(read("a.csv", "case,event,t\nk,d,3\nk,c,2\nk,b,2\nk,a,1\n")) == ["a b c d"]


def test_columns_by_number(read, refusal):
    numbers = {"case": "2", "event": "1"}
    for content in ("go,f\nstop,f\n", "go,f,1\nstop,g,2\n", "verb,file,n\ngo,f,1\nstop,f,2\n"):
        assert read("a.csv", content, **numbers).propositions == ("go", "stop")
    assert "--header yes or --header no" in refusal("a.csv", "go,f\nstop,g\n", **numbers)
    assert traces(read("a.csv", "go,f\nstop,g\n", header="no", **numbers)) == ["go", "stop"]


def test_only_a_last_column_of_text_may_lack_its_heading(read, refusal):
    assert traces(read("a.csv", "who,what\nk,a,x\nk,b,y\n", case="who", event="what")) == ["a b"]
    for content in ("case,event,kg\nk,a,1,5\nk,b,2,5\n", "case,event\n1,k,a\n2,k,b\n"):
        assert "cells and the header has" in refusal("a.csv", content)


def test_labels_come_from_a_file_of_their_own(read, write, refusal):
    write("labels.csv", "verdict,block\nNormal,k\nAnomaly,j\nNormal,other\n")
    for name, content in (("a.csv", "case,event\nj,a\nk,b\nm,c\n"), ("a.txt", "j,a\nk,b a\nm,c\n")):
        log = read(name, content, label="labels.csv")
        assert log.labels.tolist() == [Label.NEGATIVE, Label.POSITIVE, Label.UNLABELLED]
        assert '1 trace, such as "m", not labelled' in notes(log)
    assert "no column here names a trace" in refusal(
        "a.csv", "case,event\nx,a\n", label="labels.csv"
    )


@pytest.mark.parametrize("plain", ["Listening on 80", "404", "[main] up", '{"case": "k", "eve'])
@pytest.mark.parametrize("name", ["a.jsonl", "a.log"])
def test_lines_that_are_not_json_are_skipped_only_if_asked(read, refusal, name, plain):
    content = f'{plain}\n{{"case": "k", "event": "a"}}\n{plain}\n{{"case": "k", "event": "b"}}\n'
    assert "--skip-incomplete" in refusal(name, content)
    log = read(name, content, skip_incomplete=True)
    assert traces(log) == ["a b"] and "2 lines skipped" in notes(log)


@pytest.mark.parametrize(
    "content",
    [
        '{"name": "x", "rows": [{"case": "k", "event": "a"}, {"case": "k", "event": "b"}]}',
        '{"data": {"events": [{"case": "k", "op": "a"}, {"case": "k", "op": "b"}], "by": [{}]}}',
        '[{"case": "k", "steps": [{"event": "a"}, {"event": "b"}]}]',
        '{"case": "k", "event": "a", "errors": [{"n": 1}]}\n{"case": "k", "event": "b"}',
    ],
)
def test_the_array_of_events_is_found_wherever_it_stands(read, content):
    assert named(read("a.json", content)) == {"k": "a b"}


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("notes.txt", "Dear all, the build is red.\nPlease have a look.\n"),
        ("main.c", "int main\nreturn zero\n"),
        ("config", "retries = 3\nmode = fast\n"),
        ("out.txt", "copied 3 files\ncopied 4 files\n"),
    ],
)
def test_text_of_no_known_format_is_refused(refusal, name, content):
    assert "--format" in refusal(name, content)


def test_keys_make_a_table_one_trace_and_are_never_its_case(write):
    log = load(write("a.csv", "event,job,mode\nopen,1,r\nopen,2,w\nclose,1,\n"), keys=["job"])
    assert traces(log) == ["open open close"] and "job" in log.attributes


def test_the_cell_that_spoils_a_signal_is_named(refusal):
    assert '"q" is no signal, since it holds "x" on line 3' in refusal("a.csv", "p,q\n0,1\n1,x\n")


def test_whole_numbers_in_a_column_of_dates_are_not_taken_for_seconds(refusal):
    assert "--time-unit" in refusal("a.csv", "case,event,date\nk,a,45717\nk,b,45719\n", gap="1h")


def test_a_spoilt_signal_and_an_empty_file_pass_nothing(in_process, tmp_path):
    (tmp_path / "a.csv").write_text("time,req,ack\n0,0,1\n1,2,0\n2,1,0\n")
    (tmp_path / "empty.lore").write_text("# nothing yet\n")
    status, shown = in_process("check", "a.csv", "-f", "G(req -> F ack)")
    assert status == 2 and '"req" is an attribute' in shown
    status, shown = in_process("learn", "empty.lore")
    assert status == 2 and "no traces" in shown


def test_a_bit_named_like_an_id_is_the_case_only_if_its_rows_show_it(read, refusal):
    assert len(read("a.csv", "req_id,p\n0,1\n0,0\n1,1\n")) == 2
    assert "may be the case or a signal" in refusal("a.csv", "req_id,p\n0,1\n1,0\n0,1\n")
    assert traces(read("a.csv", "time,at,when\n0,0,1\n1,1,0\n2,0,1\n")) == ["when at when"]


@pytest.mark.parametrize("cells", [("{'x', 'y'}", "('y',)"), ("[x, y]", "[y]")])
def test_lists_of_cases_in_other_spellings(read, cells):
    content = 'case,event\n"{}",make\n"{}",pick\n'.format(*cells)
    assert named(read("a.csv", content)) == {"x": "make", "y": "make pick"}


def test_chains_are_told_by_their_recurring_parts(read):
    assert traces(read("a.csv", "case,event\nk,a > b > c\nj,a > c\n")) == ["a b c", "a c"]
    assert len(read("a.csv", "case,event\nk,a > b\nj,c > d\n").steps) == 2
