"""A message advises an option in the form that works where its reader is."""

import pytest

import tracelore as tl
from tracelore.queries.spellings import in_file, in_python

TIED = "case,event,time\n1,a,2024-01-01 10:00\n1,b,2024-01-01 10:00\n1,c,2024-01-01 10:05\n"


@pytest.mark.parametrize(
    ("flags", "file", "python"),
    [
        ("--ties merge makes one", "ties=merge makes one", 'ties="merge" makes one'),
        ("give --wide, or", "give wide=true, or", "give wide=True, or"),
        (
            "--case COLUMN or --case none.",
            "case=COLUMN or case=none.",
            'case=COLUMN or case="none".',
        ),
        ("--prop 'hot=t > 30'", 'prop="hot=t > 30"', 'prop="hot=t > 30"'),
        ("--label is for tables", "label= is for tables", "label= is for tables"),
        ("--max-size 8 or --force", "max-size=8 or --force", "max_size=8 or force=True"),
        ("--json lists all", "--json lists all", "to_json() lists all"),
        ('"ls --all --json" is new',) * 3,
    ],
)
def test_each_place_has_its_form(flags, file, python):
    assert (in_file(flags), in_python(flags)) == (file, python)


@pytest.mark.parametrize("command", ["run", "check"])
def test_a_file_takes_the_advice_that_it_is_given(command, in_process, tmp_path):
    (tmp_path / "log.csv").write_text(TIED)
    assert "--ties merge" in in_process("inspect", "log.csv")[1]
    (tmp_path / "a.lore").write_text('use "log.csv"\nspec a & b\n')
    status, said = in_process(command, "a.lore")
    assert status == 1 and " ties=merge" in said and "--ties" not in said
    (tmp_path / "a.lore").write_text('use "log.csv" ties=merge\nspec a & b\n')
    assert in_process(command, "a.lore")[0] == 0


def test_a_report_on_a_file_advises_settings(in_process, tmp_path):
    (tmp_path / "a.lore").write_text("+ a b\n+ b a\n+ a\nmine chain-response\n")
    assert "a lower confidence= allows" in in_process("run", "a.lore")[1]


def test_python_is_advised_keywords(tmp_path):
    (tmp_path / "log.csv").write_text(TIED)
    assert "ties=&quot;merge&quot;" in tl.load(tmp_path / "log.csv").page()
    with pytest.raises(tl.InputError, match="force=True"):
        tl.save(tl.load([["a"]]), (tmp_path / "log.csv").rename(tmp_path / "log.lore"))
    with pytest.raises(tl.InputError, match="give specs="):
        tl.check([["a"]])
