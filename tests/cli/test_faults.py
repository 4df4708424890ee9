"""What goes wrong around a command: signals, streams, disks, locales and other runs."""

import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

posix = pytest.mark.skipif(os.name != "posix", reason="needs signals and resource limits")

COMMAND = [sys.executable, "-m", "tracelore_cli"]
DELIVERY = Path(__file__).parents[2] / "examples" / "delivery.lore"
CONTROLS = "\x1b\x07\x9b\u202e"
ODD = r'"a\u001b[2J\u0007\u009b\u202e"'
RUNS = f"+ {ODD}: {ODD} é日\n+ {ODD} é日\n- é日 é日\nspec {ODD}: G !{ODD}\nlearn\nmine\n"
CLASSES = f"@{ODD} {ODD}\n@b b\n"


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    (tmp_path / "runs.lore").write_text(RUNS, "utf-8")
    (tmp_path / "classes.lore").write_text(CLASSES, "utf-8")
    (tmp_path / "plans.lore").write_text(DELIVERY.read_text("utf-8").replace("drive", ODD), "utf-8")
    rng = random.Random(1)
    hard = (f"{'+-'[n % 2]} {' '.join(rng.choices('abcd', k=12))}\n" for n in range(60))
    (tmp_path / "hard.lore").write_text("".join(hard))


def file_size_limit(size):
    import resource

    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def started(command, folder):
    streams = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    return subprocess.Popen(command, cwd=folder, encoding="utf-8", **streams)


def script(tmp_path, code):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    "arguments",
    [
        *([name, "runs.lore"] for name in ("run", "learn", "mine", "check", "inspect")),
        ["classify", "classes.lore"],
        ["htn", "plans.lore", "--states"],
        ["explain", f"F {ODD}"],
        ["active", "--target", f"F {ODD}"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_control_characters_stay_text(in_process, arguments):
    status, shown = in_process(*arguments)
    assert status in (0, 1)
    assert r"\u001b" in shown
    assert not set(shown) & set(CONTROLS)


@pytest.mark.parametrize(
    "command", ["run", "learn", "mine", "check", "classify", "htn", "inspect", "convert", "monitor"]
)
def test_what_is_no_input_is_named(in_process, tmp_path, command):
    (tmp_path / "folder.lore").mkdir()
    (tmp_path / "noise.lore").write_bytes(random.Random(1).randbytes(500))
    for name in "missing.lore", "folder.lore", "noise.lore":
        status, shown = in_process(command, name)
        assert status == 2
        assert shown.startswith(name)


def test_fmt_expands_globs_for_shells_that_do_not(in_process, tmp_path):
    (tmp_path / "untidy.lore").write_text("+  a\n")
    assert in_process("fmt", "unt*.lore") == (0, "formatted untidy.lore\n")


def test_redirected_output_is_utf8_whatever_the_locale(tracelore):
    done = tracelore(
        "explain", "F é日", "--sample", 1, env=os.environ | {"PYTHONIOENCODING": "cp1252"}
    )
    assert "é日" in done.stdout


def test_help_loads_nothing_heavy(tracelore):
    loaded = tracelore("--help", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}).stderr.split()
    assert "typer" in loaded and not {"numpy", "lark", "tracelore_grammar.formula"} & set(loaded)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the cache with XDG_CACHE_HOME")
def test_the_parser_needs_no_cache_and_mends_a_broken_one(tracelore, tmp_path):
    def formatted(cache):
        environment = os.environ | {"XDG_CACHE_HOME": str(tmp_path / cache)}
        done = tracelore("fmt", "-", stdin="spec G(a->F b)\n", env=environment)
        return done.stdout + done.stderr

    assert formatted("runs.lore") == formatted("cache") == "spec G(a -> F b)\n"
    [tables] = (tmp_path / "cache/tracelore").iterdir()
    tables.write_bytes((whole := tables.read_bytes())[:500])
    assert formatted("cache") == formatted("cache") == "spec G(a -> F b)\n"
    assert tables.stat().st_size > len(whole) / 2


def test_the_version_and_completion(tracelore):
    assert tracelore("--version").stdout.startswith("tracelore 0.")
    asking = {"_TRACELORE_COMPLETE": "complete_bash", "COMP_CWORD": "2"}
    done = tracelore(env=os.environ | asking | {"COMP_WORDS": "tracelore learn --timeo"})
    assert done.stdout.split() == ["--timeout"]


@posix
@pytest.mark.parametrize("arguments", [["patterns"], ["convert", "runs.lore"]], ids=str)
def test_a_closed_pipe_ends_quietly(tmp_path, arguments):
    reading, writing = os.pipe()
    os.close(reading)
    command = [*COMMAND, *arguments]
    done = subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert (done.returncode, done.stderr) == (1, b"")


@posix
def test_a_closed_pipe_costs_no_file(tmp_path):
    reading, writing = os.pipe()
    os.close(reading)
    for name in "mine", "classify":
        command = [*COMMAND, name, "classes.lore", "-o", f"{name}.lore", "--html", f"{name}.html"]
        subprocess.run(command, cwd=tmp_path, stdout=writing, stderr=subprocess.DEVNULL)
        assert (tmp_path / f"{name}.lore").exists() and (tmp_path / f"{name}.html").exists()
    os.close(writing)


@posix
def test_closed_streams_are_empty_ones(tracelore):
    done = tracelore("inspect", "-", preexec_fn=lambda: os.closerange(0, 2))
    assert done.returncode == 2
    assert "no traces" in done.stderr


@posix
def test_a_report_and_its_error_on_a_full_disk_give_the_status_of_an_error(tmp_path):
    with (tmp_path / "report").open("w") as report:
        streams = {"stdout": report, "stderr": report}
        done = subprocess.run([*COMMAND, "patterns"], **streams, preexec_fn=file_size_limit(10))
    assert done.returncode == 2


@posix
@pytest.mark.parametrize(
    "arguments",
    [
        ["learn", "runs.lore", "--html", "old.html"],
        ["check", "runs.lore", "--junit", "old.xml"],
        ["convert", "runs.lore", "-o", "old.lore"],
        ["htn", DELIVERY, "-o", "old.hddl"],
    ],
    ids=lambda arguments: arguments[0],
)
def test_a_full_disk_leaves_the_earlier_file_whole(tracelore, tmp_path, arguments):
    (earlier := tmp_path / arguments[-1]).write_text("# old\n")
    before = set(tmp_path.iterdir())
    done = tracelore(*arguments, "--force", preexec_fn=file_size_limit(10))
    assert done.returncode == 2
    assert "too large; nothing was changed" in done.stderr
    assert (earlier.read_text(), set(tmp_path.iterdir())) == ("# old\n", before)


@posix
def test_a_full_disk_leaves_no_half_answer(tracelore, tmp_path):
    (answers := tmp_path / "answers.lore").write_text(earlier := "props a, b\n")
    limit = file_size_limit(len(earlier) + 3)
    done = tracelore("active", "answers.lore", stdin="+ a b\n", preexec_fn=limit)
    assert "cannot write this file" in done.stderr
    assert answers.read_text() == earlier


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_file_name_that_is_not_utf8(in_process, tmp_path):
    (tmp_path / "caf\udce9.csv").write_text("event\na\n")
    status, shown = in_process("convert", "caf\udce9.csv", "--case", "none", "--to", "csv")
    assert status == 0
    assert "caf\\udce9.csv,a" in shown


def test_two_runs_at_once_leave_the_whole_output_of_one(tmp_path):
    texts = {name: f"+ {name} b\n" * 5000 for name in "xy"}
    for name, text in texts.items():
        (tmp_path / f"{name}.lore").write_text(text)
    runs = [
        subprocess.Popen([*COMMAND, "convert", f"{name}.lore", "-o", "both.lore"], cwd=tmp_path)
        for name in texts
    ]
    assert [run.wait() for run in runs] == [0, 0]
    assert (tmp_path / "both.lore").read_text().endswith(tuple(texts.values()))


def test_the_kernel_needs_no_cache(tmp_path):
    done = script(
        tmp_path,
        "import platformdirs, pathlib\n"
        "platformdirs.user_cache_path = lambda name: pathlib.Path('runs.lore', name)\n"
        "from tracelore.learning.search.sieve import KERNEL\n"
        "KERNEL.load()",
    )
    assert (done.returncode, done.stderr) == (0, "")


@pytest.mark.parametrize(
    "fault",
    [
        "os.environ['NUMBA_DISABLE_JIT'] = '1'",
        "sys.modules['numba'] = None",
        "sys.modules['llvmlite'] = None",
    ],
)
def test_the_plain_path_is_taken_where_the_compiler_is_missing(tmp_path, fault):
    done = script(
        tmp_path,
        f"import os, sys, pathlib, platformdirs; {fault}\n"
        "platformdirs.user_cache_path = pathlib.Path\n"
        "import tracelore\n"
        "from tracelore.htn.decomposition import cheapest\n"
        "from tracelore.learning.search.sieve import KERNEL\n"
        "cheapest.COMPILE_ABOVE = 0\n"
        "print(KERNEL.if_worth(100), KERNEL.load(), tracelore.learn('runs.lore').minimal)\n"
        "tracelore.learn_htn('plans.lore')",
    )
    assert (done.stdout, done.returncode) == ("None None True\n", 0), done.stderr


def test_ctrl_c_while_the_program_loads(tmp_path):
    done = script(
        tmp_path,
        "import sys\n"
        "def interrupt(event, details):\n"
        "    if event == 'import' and details[0] == 'typer': raise KeyboardInterrupt\n"
        "sys.addaudithook(interrupt)\n"
        "from tracelore_cli.__main__ import start\n"
        "start()",
    )
    assert (done.returncode, done.stderr) == (130, "")


@posix
def test_ctrl_c_inside_the_sat_solver_still_reports(tmp_path):
    # The solver's turn is made long, and announced, so that the signal arrives within it.
    code = """
import sys
from pysat.solvers import Solver
from pysat.examples.genhard import PHP
from tracelore_cli.__main__ import start
def slow(self):
    with Solver("cadical195", PHP(12)) as hard:
        hard.conf_budget(20_000)
        print("solving", flush=True)
        return solve_limited(hard)
solve_limited, Solver.solve_limited = Solver.solve_limited, slow
start()
"""
    command = [sys.executable, "-c", code, "learn", "hard.lore", "--engine", "sat"]
    with started(command, tmp_path) as run:
        assert run.stdout.readline() == "solving\n"
        time.sleep(0.05)
        run.send_signal(signal.SIGINT)
        report, complaints = run.communicate()
    assert (run.returncode, complaints) == (130, "")
    assert "30 positive" in report


@posix
def test_ctrl_c_while_waiting_for_input(tmp_path):
    with started([*COMMAND, "monitor", "F a"], tmp_path) as run:
        print("a", file=run.stdin, flush=True)
        assert "satisfied" in run.stdout.readline()
        run.send_signal(signal.SIGINT)
        assert (run.wait(60), run.stderr.read()) == (130, "")


@pytest.mark.parametrize("command", ["mine", "convert"])
@pytest.mark.parametrize("inputs", ["logs", "logs/*.lore"])
def test_an_input_within_a_folder_or_glob_is_never_overwritten(
    tracelore, tmp_path, command, inputs
):
    (tmp_path / "logs").mkdir()
    for name in "a.lore", "b.lore":
        (tmp_path / "logs" / name).write_text("+ open close\n")
    done = tracelore(command, inputs, "-o", "logs/a.lore")
    assert done.returncode == 2 and "an input" in done.stderr
    assert (tmp_path / "logs" / "a.lore").read_text() == "+ open close\n"
