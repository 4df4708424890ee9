import subprocess
import sys

TABLE = "case,event,label,cost\nk,a,good,1\nk,a,good,5\nk,\x1b[2Jb,good,\nj,a,bad,\ni,a,bad,\n"


def test_inspect_counts(tracelore):
    found = tracelore("inspect", "-", "--json", stdin=TABLE).json
    counts = [found[key] for key in ("traces", "events", "activities", "variants")]
    assert counts == [3, 5, 2, 2]
    assert found["frequencies"][0] == {"name": "a", "events": 4, "traces": 3, "template": None}
    assert found["commonest"][0] == {"traces": 2, "first": "j", "states": [["a"]]}
    assert found["attributes"][0]["range"] == [1, 5]


def test_the_report_shows_names_as_text(tracelore):
    done = tracelore("inspect", "-", stdin=TABLE)
    assert "3 traces, 5 events, 2 activities, 2 variants" in done.stdout
    assert "1 positive, 2 negative" in done.stdout
    assert "\x1b" not in done.stdout
    assert 'case "case", event "event"' in done.stderr


def test_convert(tracelore, tmp_path):
    done = tracelore("convert", "-", "--only", "negative", "-o", "bad.words", stdin=TABLE)
    assert (done.returncode, (tmp_path / "bad.words").read_text()) == (0, "a\na\n")
    again = tracelore("convert", "bad.words", "-o", "./bad.words")
    assert again.returncode == 2 and "also an input" in again.stderr


def test_convert_specs(tracelore, write):
    write("a.lore", "spec G(ask -> F grant)\n")
    assert "Response[ask, grant] | | |" in tracelore("convert", "a.lore", "--to", "decl").stdout


def test_small_files_need_no_heavy_library(write):
    files = [write("a.csv", "case,event,time\nk,a,2024-01-01\n"), write("a.log", "09:00:00 up\n")]
    code = f"import sys, tracelore.traces.loading as l; l.load({files}); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"polars", "numba", "lxml", "lark", "dateutil"} & set(loaded)


def test_long_names_of_a_raw_log_stay_whole(tracelore):
    message = "synchronisation supervisor acknowledged reconfiguration"
    lines = tracelore("inspect", "-", stdin=f"09:00:00 {message}\n").stdout.splitlines()
    at = [line.strip() for line in lines].index(message)
    assert lines[at - 1].split() == ["1", "1", message.replace(" ", "_")]
