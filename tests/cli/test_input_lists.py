import subprocess
import sys

import pytest

from tracelore_cli.input_lists import spread_lists
from tracelore_grammar.source import InputError

VALUED = {"--negative", "--test", "--case"}


@pytest.mark.parametrize(
    ("typed", "meant"),
    [
        ("a b --negative c d --json e", "a b --negative c --negative=d --json e"),
        ("a --test=b - --case id c", "a --test=b --test=- --case id c"),
        ("--negative b c --case id a", "--negative b --negative=c --case id a"),
        ("--negative b a", "--negative b a"),
        ("--negative b -- a c", "--negative b -- a c"),
        ("--case --test a b", "--case --test a b"),
    ],
)
def test_files_belong_to_the_flag_before_them(typed, meant):
    assert spread_lists(typed.split(), VALUED) == meant.split()


def test_an_unclear_split_is_refused():
    with pytest.raises(InputError, match="which files belong to --negative"):
        spread_lists(["--case", "id", "--negative", "a", "b", "c"], VALUED)


def test_a_glob_of_negatives_is_all_negative(tracelore, tmp_path):
    for name in "abc":
        (tmp_path / f"{name}.words").write_text(f"{name}\n")
    done = tracelore("inspect", "a.words", "--negative", "b.words", "c.words", "--json")
    assert done.json["labels"] == {"positive": 1, "negative": 2}


def test_a_second_file_of_specs_is_not_passed_over(tracelore, tmp_path):
    for name, text in {"log": "+ a", "one": "spec a", "two": "spec !a"}.items():
        (tmp_path / f"{name}.lore").write_text(text)
    done = tracelore("check", "log.lore", "--spec", "one.lore", "two.lore")
    assert done.returncode == 2 and "two.lore: error: this input has specs" in done.stderr
    assert "no traces to check" in tracelore("check", "one.lore").stderr


def test_a_command_with_only_text_for_arguments_does_not_load_pydantic(tmp_path):
    (tmp_path / "a.csv").write_text("id,event\n1,a\n")
    command = [sys.executable, "-X", "importtime", "-m", "tracelore_cli", "check", "a.csv"]
    done = subprocess.run(
        [*command, "--case", "id", "-f", "F a"], cwd=tmp_path, capture_output=True, check=True
    )
    assert b"numpy" in done.stderr
    assert b"pydantic" not in done.stderr
