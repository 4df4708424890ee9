"""No output costs a file that somebody wanted."""

import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import tracelore as tl

EXAMPLES = Path(__file__).parents[2] / "examples"
FILES = {
    "a.csv": "case,event\n1,ask\n1,reply\n2,ask\n2,reply\n",
    "n.csv": "case,event\n3,ask\n",
    "m.log": "2024-01-01 10:00:00 INFO job started\n2024-01-01 10:00:01 INFO job done\n",
    "t.log": "2024-01-02 10:00:00 INFO job started\n",
    "t.toml": '[templates]\nstart = "INFO job started"\n',
    "own.lore": "+ ask reply\n- ask\n",
    "both.lore": "+ ask reply\nspec F reply\n",
    "specs.lore": "# Agreed with the team.\nspec answered: G(ask -> F reply)\n",
    "patterns.lore": "pattern answered: G(?a -> F ?b)\n",
    "classes.lore": "@good ask reply\n@bad ask\n",
    "uses.lore": 'use "a.csv"\nspec F reply\n',
    "index.html": "<!doctype html>\n<p>My site</p>\n",
    "runs.words": "ask reply\nask\n",
    "dump.vcd": "$var wire 1 ! clk $end\n$enddefinitions $end\n",
    "notes.txt": "Remember the milk.\n",
}


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    for name, text in FILES.items():
        (tmp_path / name).write_text(text)
    for name in "delivery.lore", "delivery-friday.hddl":
        shutil.copy(EXAMPLES / name, tmp_path)
    (tmp_path / "soft.html").symlink_to("a.csv")
    (tmp_path / "hard.csv").hardlink_to(tmp_path / "a.csv")
    monkeypatch.chdir(tmp_path)


def contents():
    return {path.name: path.read_bytes() for path in Path().iterdir()}


@pytest.mark.parametrize(
    "command",
    [
        "convert a.csv --negative n.csv -o n.csv",
        "convert a.csv -o hard.csv",
        "convert 'a.*' -o ./a.csv",
        "convert specs.lore --to decl -o specs.lore",
        "check a.csv --spec specs.lore --junit specs.lore",
        "check uses.lore --junit a.csv",
        "run uses.lore --html soft.html",
        "learn a.csv --negative n.csv --html soft.html",
        "mine a.csv --catalogue patterns.lore -o patterns.lore",
        "mine a.csv --negative own.lore -o own.lore",
        "inspect m.log --save-templates m.log",
        "inspect m.log --templates t.toml --save-templates t.toml",
        "classify m.log --negative m.log --test t.log --save-templates t.log",
        "classify classes.lore --test own.lore -o own.lore",
        "htn delivery.lore --solve delivery-friday.hddl -o delivery-friday.hddl",
        "active m.log -o own.lore --save-templates own.lore",
    ],
)
def test_an_input_is_never_replaced_even_by_force(command, in_process):
    before = contents()
    status, said = in_process(*shlex.split(command), "--force")
    assert (status, contents()) == (2, before) and "also an input" in said


@pytest.mark.parametrize(
    "command",
    [
        "check n.csv -f 'F ask' --junit a.csv",
        "inspect t.log --save-templates m.log",
        "mine a.csv -o own.lore",
        "mine a.csv -o specs.lore",
        "classify classes.lore -o specs.lore",
        "convert a.csv -o both.lore",
        "convert a.csv --to words -o m.log",
        "learn own.lore --html index.html",
        "htn delivery.lore -o own.lore",
        "htn delivery.lore -o delivery-friday.hddl",
        "explain 'F a' --to dot -o notes.txt",
        "explain 'F a' --to english -o a.csv",
        "explain 'F a' --to spot -o runs.words",
        "convert a.csv --to words -o dump.vcd",
    ],
)
def test_another_kind_of_file_is_replaced_only_by_force(command, in_process):
    before, words = contents(), shlex.split(command)
    status, said = in_process(*words)
    assert (status, contents()) == (2, before) and "--force" in said
    assert in_process(*words, "--force")[0] == 0
    assert contents()[words[-1]] != before[words[-1]]


@pytest.mark.parametrize(
    "command",
    [
        "check {} -f 'F ask' --junit out.xml --html out.html",
        "mine {} -o out.lore",
        "mine {} --all -o out.decl",
        "mine m.log -o out.lore",
        "classify m.log --negative t.log --gap 5m -o out.lore",
        *(f"convert {{}} -o out.{suffix}" for suffix in ("lore", "csv", "tsv", "csv.gz", "xes")),
        *(
            f"convert {{}} -o out.{suffix}"
            for suffix in ("jsonl", "json", "parquet", "trace", "txt")
        ),
        "classify {} --negative own.lore -o out.lore --noise 0.4",
        "inspect m.log --save-templates out.toml",
        *(f"htn delivery.lore -o out.{suffix}" for suffix in ("lore", "hddl")),
        *(f"explain 'F a' --to {form} -o out" for form in ("hoa", "svg", "spot", "reward-machine")),
    ],
)
def test_a_command_runs_again_over_its_own_output(command, in_process):
    for source in "a.csv", "n.csv":
        status, said = in_process(*shlex.split(command.format(source)))
        assert status == 0, said


def test_two_outputs_cannot_share_a_file(in_process):
    status, said = in_process("check", "both.lore", "--junit", "r.html", "--html", "./r.html")
    assert status == 2 and "two outputs" in said and not Path("r.html").exists()


def test_redirected_input_is_an_input():
    command = [sys.executable, "-m", "tracelore_cli", "convert", "-", "-o", "own.lore"]
    with Path("own.lore").open() as redirected:
        done = subprocess.run(command, stdin=redirected, capture_output=True, text=True)
    assert done.returncode == 2 and "also an input" in done.stderr


@pytest.mark.parametrize(
    ("result", "path"),
    [
        (lambda: tl.load("a.csv"), "hard.csv"),
        (lambda: tl.load("a.csv").select([0]), "a.csv"),
        (lambda: tl.mine(tl.load("a.csv", "own.lore")), "own.lore"),
        (lambda: tl.mine("a.csv", pattern="answered", catalogue="patterns.lore"), "patterns.lore"),
        (lambda: tl.Learner(tl.load("own.lore"), tl.LearnOptions()).learn(), "own.lore"),
        (lambda: tl.learn_htn("delivery.lore"), "delivery.lore"),
    ],
)
def test_save_never_replaces_what_a_result_was_read_from(result, path):
    before = contents()
    with pytest.raises(tl.InputError, match="also an input"):
        tl.save(result(), path, force=True)
    assert contents() == before


def test_save_replaces_its_own_files_and_others_by_force():
    for _ in range(2):
        mined = tl.mine("a.csv")
        for path in "rules.lore", "rules.json", "rules.html":
            tl.save(mined, path)
        tl.save(tl.learn("own.lore"), "formula.lore")
        assert tl.check("a.csv", "rules.lore")
    with pytest.raises(tl.InputError, match="holds traces, not mined rules"):
        tl.save(mined, "own.lore")
    tl.save(mined, "own.lore", force=True)
    assert Path("own.lore").read_text() == Path("rules.lore").read_text()


def test_python_refuses_the_checks_that_the_command_does():
    Path("empty.lore").write_text("")
    with pytest.raises(tl.InputError, match="no traces"):
        tl.check("empty.lore", "F a")
    with pytest.raises(tl.InputError, match="has specs and no traces"):
        tl.check(["a.csv", "specs.lore"], "F ask")
    with pytest.raises(tl.InputError, match="nothing to check"):
        tl.check("a.csv", [])
