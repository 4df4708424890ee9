import random
import signal
import subprocess
import sys

import pytest

RESPONSE = """\
+ ask wait reply
+ wait wait
+ ask reply ask reply wait
+ wait ask wait wait reply
+ reply wait
- ask wait
- ask reply ask
- wait reply ask wait
- reply ask reply wait ask wait wait
"""


@pytest.fixture
def learn(tracelore, tmp_path):
    def run(text, *flags):
        (tmp_path / "runs.lore").write_text(text)
        return tracelore("learn", "runs.lore", *flags)

    return run


def test_the_json_contract(learn):
    document = learn(RESPONSE, "--json", "--pattern", "G(?x -> ??y)").json
    expected = {"formula": "G(ask -> F reply)", "size": 5, "minimal": True, "lower_bound": 5}
    assert document.items() >= (expected | {"misclassified": 0}).items()


def test_a_trace_with_both_labels_is_shown_with_both_places(learn):
    done = learn("+ good: a b\n+ c\n- a b\n")
    assert done.returncode == 1
    assert "good (runs.lore:1)" in done.stdout and "runs.lore:3" in done.stdout


def test_no_negatives_points_to_mine(learn):
    assert "use mine" in " ".join(learn("+ a b\n").stdout.split())


def test_noise_names_the_mislabelled_trace(learn):
    text = "+ a\n" * 5 + "- b\n" * 4 + "- odd: a\n"
    assert learn(text, "--noise", 0.1, "--json").json["misclassified_traces"] == ["odd"]


def test_no_formula_within_the_size_limit_is_a_no(learn):
    done = learn(RESPONSE, "--max-size", 2, "--json")
    assert (done.returncode, done.json["formula"], done.json["lower_bound"]) == (1, None, 3)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--pattern", "G ask"], "needs a hole"),
        (["--pattern", "G(??a -> F Reply)"], 'did you mean "reply"'),
        (["--operators", "F,W"], "choose from"),
        (["--noise", "5"], "from 0 to 1"),
    ],
)
def test_bad_options_name_the_remedy(learn, flags, message):
    done = learn(RESPONSE, *flags)
    assert done.returncode == 2 and message in done.stderr


def test_small_files_do_not_load_numba(tmp_path):
    (tmp_path / "runs.lore").write_text(RESPONSE)
    command = [sys.executable, "-X", "importtime", "-m", "tracelore_cli", "learn", "runs.lore"]
    imports = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stderr
    assert "numpy" in imports and "numba" not in imports


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
def test_ctrl_c_prints_the_best_answer_so_far(tmp_path):
    rng = random.Random(1)
    lines = [f"{'+-'[n % 2]} {' '.join(rng.choices('abc', k=20))}" for n in range(80)]
    (tmp_path / "runs.lore").write_text("\n".join(lines))
    # The interrupt is raised from inside, so that it cannot arrive before the search has begun.
    script = f"""
import signal
from tracelore.learning.proof import Proof
from tracelore_cli.main import main
raise_bound = Proof.raise_bound
def interrupting(proof, work):
    raise_bound(proof, work)
    if proof.lower_bound == 6:
        signal.raise_signal({int(signal.SIGINT)})
Proof.raise_bound = interrupting
main(["learn", "runs.lore", "--timeout", "600"])
"""
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.returncode == 130
    assert "none below 6, not proved" in done.stdout
