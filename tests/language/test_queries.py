import json
import random
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.oracles import holds, random_trace
from tracelore.deadline import Deadline
from tracelore.learning.result import Outcome
from tracelore.queries.answers import Refusal, latest
from tracelore.queries.session import Session
from tracelore_grammar.parser import parse_document, parse_formula

DOOR = Path(__file__).parents[2] / "examples" / "door.lore"
DONE = "+ {} done\n+ done\n- {} {}\n"


def answers(text, session=None):
    return latest((session or Session()).answers(parse_document(text, "f"), Deadline()))


def test_the_door_example(tracelore):
    done = tracelore("run", DOOR)
    assert done.returncode == 0
    assert "✓ safe: G(open -> !locked)" in done.stdout and "\nG(badge -> F open)\n" in done.stdout


def test_json_has_every_answer_and_a_violation_is_a_no(tracelore):
    plans = "task rest\nplan p:\n  {}\n  rest:\n    sit\n"
    text = (
        f"{DONE}? new: done\n@a x\n@b y\nspec done\nlearn end:\nmine existence\nclassify\n{plans}"
    )
    done = tracelore("run", "-", "--json", stdin=text)
    found = done.json
    assert done.returncode == 1
    assert found["check"]["specs"][0]["violated"] == 3
    [learned] = found["learn"]
    assert (learned["name"], learned["formula"], learned["minimal"]) == ("end", "F done", True)
    assert learned["verdicts"] == [{"trace": "new", "holds": True}]
    assert found["mine"][0]["line"] == 9 and set(found["classify"][0]["classes"]) == {"a", "b"}
    assert found["htn"] is not None


def test_every_error_is_reported_in_one_pass(tracelore):
    done = tracelore("run", "-", stdin="props open\n+ {opne}\n+ {open\nlern\n")
    assert (done.returncode, done.stdout) == (2, "")
    assert [line.split(": ")[0] for line in done.stderr.splitlines()] == (
        ["<stdin>:2:4", "<stdin>:3:3", "<stdin>:4:1"]
    )


def test_a_bad_question_spoils_only_itself():
    bad, refused, unknown, good = answers(
        f"{DONE}learn max-size=x\nmine scheduler=here\nmine respnse\nlearn"
    )
    assert all(isinstance(each, Refusal) for each in (bad, refused, unknown))
    assert "f:5:6: " in str(refused.problems[0]) and "refused in files" in str(refused.problems[0])
    assert str(unknown.problems[0]).startswith("f:6:1: no pattern is named")
    assert good.result.formula is parse_formula("F done")


def test_no_answer_is_given_without_the_traces_of_a_failed_use():
    use, learn = answers(f'{DONE}use "gone.csv" as -\nlearn')
    assert isinstance(learn, Refusal) and learn.problems == use.problems


def test_edits_elsewhere_reuse_the_answer_and_new_traces_do_not():
    session = Session()
    [first] = answers(f"{DONE}learn", session)
    [_, moved] = answers(f"# a note\n{DONE}spec true\nlearn", session)
    # Equal results took the same seconds, so no second search was run.
    assert moved.result == first.result and moved.block.line == 6
    assert moved.result.log.place(0).line == first.result.log.place(0).line + 1
    [changed] = answers(f"{DONE}- done {{}}\nlearn", session)
    assert not holds(changed.result.formula, [{"done"}, set()])


def test_a_hard_question_holds_up_no_other_and_stops_with_its_best():
    rng, deadline, seen = random.Random(7), Deadline(), []
    traces = [f"{'+-'[n % 2]} {random_trace(rng, 'abc', 12)}" for n in range(60)]
    document = parse_document("\n".join(["learn timeout=600", "mine init", *traces]))
    for answer in Session().answers(document, deadline):
        seen.append(answer)
        if answer.block.line == 2:
            deadline.cancel()
    hard, _ = latest(seen)
    assert not seen[0].final and hard.final and hard.result.outcome is Outcome.SEPARATES


@pytest.mark.skipif(sys.platform == "win32", reason="sends a POSIX signal")
def test_watch_answers_again_when_the_file_or_its_log_changes(tmp_path):
    file, log = tmp_path / "a.lore", tmp_path / "log.lore"
    log.write_text("- {} {}\n")
    file.write_text('+ {} a\n+ a\nuse "log.lore"\nlearn\n')
    command = [sys.executable, "-m", "tracelore_cli", "run", file, "--watch", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as watching:
        try:

            def learned():
                return json.loads(watching.stdout.readline())["learn"][0]

            assert learned()["formula"] == "F a"
            log.write_text("- {} {}\n- a {}\n")
            assert learned()["formula"] == "N a"
            file.write_text("+ b\n- a\n- {}\nlearn\n")
            assert learned()["formula"] == "b"
        finally:
            watching.send_signal(signal.SIGINT)
    assert watching.returncode == 130


def test_classify_with_one_class_so_far_is_a_warning(tracelore, tmp_path):
    (tmp_path / "shifts.lore").write_text("@night late: locked alarm\nclassify\n")
    done = tracelore("run", "shifts.lore")
    assert done.returncode == 0
    assert "shifts.lore:2:1: warning: classifying needs two classes" in done.stderr


def test_a_misspelt_name_in_a_learn_lines_pattern_is_an_error(tracelore, tmp_path):
    (tmp_path / "runs.lore").write_text("+ ask reply\n- ask\nlearn G(??a -> F Reply)\n")
    done = tracelore("run", "runs.lore")
    assert done.returncode == 2
    assert "runs.lore:3" in done.stderr and 'did you mean "reply"' in done.stderr
