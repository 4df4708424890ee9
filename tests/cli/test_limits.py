"""Input within a limit works, and input past it is refused, all under a cap on memory and CPU."""

import gzip
import json
import sys

import pytest

resource = pytest.importorskip("resource")

RUNS = "+ a b\n+ {a, b} a\n- b b\n"
DEEP = "X " * 1200 + "a"
EQUIVALENCES = "(a <-> X " * 40 + "b" + ")" * 40
HUGE = "9" * 30


def cap():
    resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
    if sys.platform == "linux":
        resource.setrlimit(resource.RLIMIT_DATA, (4 << 30, 4 << 30))


@pytest.fixture
def capped(tracelore, tmp_path):
    (tmp_path / "runs.lore").write_text(RUNS)
    return lambda *arguments, **settings: tracelore(*arguments, preexec_fn=cap, **settings)


@pytest.mark.parametrize(
    ("arguments", "limit"),
    [
        (["check", "runs.lore", "-f", "X " * 10_001 + "a"], "10,000"),
        (["explain", " & ".join(f"G(a{n} -> F b{n})" for n in range(30))], "20,000"),
        (["explain", EQUIVALENCES, "--to", "alternating"], "1,000,000"),
        (["explain", "F a", "--sample", HUGE], "10,000,000"),
        (["explain", "F a", "--examples", HUGE], "1000"),
        (["learn", "runs.lore", "--pattern", f"??x & {EQUIVALENCES}"], "200"),
        (["mine", "runs.lore", "--pattern", f"?x U {DEEP}"], "1,000"),
    ],
    ids=["depth", "states", "labels", "sample", "examples", "learn", "mine"],
)
def test_arguments_past_a_limit_are_refused(capped, arguments, limit):
    done = capped(*arguments)
    assert done.returncode == 2
    assert limit in done.stderr


def expanding():
    return gzip.compress(b" " * (1 << 23)) * 1000


def ids_as_json_keys():
    rows = ({"case": n, "event": "a", f"k{n}": 1} for n in range(20_000))
    return "\n".join(map(json.dumps, rows)).encode()


def ids_as_xes_keys():
    events = "".join(f'<event><int key="k{n}" value="1"/></event>' for n in range(20_000))
    return f"<log><trace>{events}</trace></log>".encode()


@pytest.mark.parametrize(
    ("name", "content", "limit"),
    [
        ("a.lore", lambda: b"+ a*" + HUGE.encode(), "1,000,000"),
        ("a.lore", lambda: b"+ a*1000000\n" * 1000, "20,000,000"),
        ("a.lore.gz", expanding, "500 times"),
        ("a.jsonl", ids_as_json_keys, "5,000"),
        ("a.xes", ids_as_xes_keys, "5,000"),
        ("a.xes", lambda: b'<!DOCTYPE log [<!ENTITY a "aa">]><log>&a;</log>', "never expanded"),
    ],
)
def test_files_past_a_limit_are_refused(capped, tmp_path, name, content, limit):
    (tmp_path / name).write_bytes(content())
    done = capped("inspect", name)
    assert done.returncode == 2
    assert limit in done.stderr


def test_deep_formulas_within_the_limit_are_answered(capped, tmp_path):
    (tmp_path / "deep.lore").write_text(f"{RUNS}spec {DEEP}\nspec {EQUIVALENCES}\n")
    assert capped("run", "deep.lore", "--html", "a.html").returncode == 1
    assert capped("fmt", "deep.lore").returncode == 0
    assert capped("explain", DEEP, "--html", "a.html").returncode == 0
    assert "false so far" in capped("monitor", DEEP, stdin="a\n").stdout


@pytest.mark.parametrize("events", [2, 14])
def test_a_pattern_with_many_holes_keeps_to_its_timeout(capped, tmp_path, events):
    steps = " ".join(f"e{n}" for n in range(events))
    (tmp_path / "runs.lore").write_text(f"+ {steps}\n- {steps} e0\n- e0\n")
    pattern = " & ".join(f"F ?h{n}" for n in range(14))
    assert capped("learn", "runs.lore", "--pattern", pattern, "--timeout", 0.2).returncode == 1


def test_huge_counts_mean_no_limit(capped):
    huge = ["--top", HUGE, "--max-size", HUGE]
    assert capped("learn", "runs.lore", *huge, "--jobs", HUGE, "--timeout", 0.2).returncode == 0
    assert capped("mine", "runs.lore", *huge).returncode == 0


def test_long_quotes_and_spaces_do_not_stall_the_monitor(capped):
    lines = [" " * 20_000 + "{b}", f'"{"send it " * 20}"', '"a: b"']
    done = capped("monitor", 'F "a: b"', "--format", "lore", stdin="\n".join(lines))
    assert "step 3: ✓ satisfied" in done.stdout
