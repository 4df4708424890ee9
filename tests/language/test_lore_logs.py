import random
from dataclasses import replace

import pytest

from tests.language.samples import AWKWARD_NAMES
from tests.oracles import random_trace
from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore.traces.loading import load
from tracelore.traces.lore import read_lore, specs_of, write_spec, write_traces
from tracelore_grammar.formula import prop
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import NOWHERE, InputError


def test_traces_have_labels_names_classes_and_lines():
    log = read_lore("props b, a, c\n+ t: a*2\n  {a, b}\n- {}\n? a\n@k b", "f")
    assert log.propositions == ("b", "a", "c")
    assert [str(trace) for trace in log] == ["a a {a, b}", "{}", "a", "b"]
    assert [trace.label for trace in log] == list(Label)
    assert (log.names[0], log.classes[3]) == ("t", "k")
    assert log.lines.tolist() == [2, 2, 3, 4, 5, 6]


def test_written_traces_and_specs_read_back_whatever_their_names():
    rng = random.Random(4)
    traces = []
    for name in AWKWARD_NAMES:
        trace = random_trace(rng, [name, "a"], 8, rng.choice(list(Label)))
        in_class = trace.label is Label.CLASS_MEMBER or rng.random() < 0.3
        traces.append(replace(trace, name=name, class_name=name if in_class else None))
        spec = Spec(prop(name), name, name)
        [read] = specs_of(parse_document(write_spec(spec)).require_valid())
        assert replace(read, place=NOWHERE) == spec
    text = write_traces(Log.of(traces, ["never"]))
    assert [replace(trace, place=NOWHERE) for trace in read_lore(text, "f")] == traces


def test_use_lines_read_relative_to_their_file(tmp_path):
    (tmp_path / "logs").mkdir()
    (tmp_path / "logs" / "runs.txt").write_text("a b\n")
    (tmp_path / "more.lore").write_text('use "logs/runs.txt" as - format=words')
    (tmp_path / "f.lore").write_text('use "more.lore"\n+ c\nuse "logs" as @k')
    log = load(tmp_path / "f.lore")
    assert [(str(t), t.label, t.class_name) for t in log] == [
        ("a b", Label.NEGATIVE, None),
        ("c", Label.POSITIVE, None),
        ("a b", Label.CLASS_MEMBER, "k"),
    ]


@pytest.mark.parametrize(
    ("text", "error"),
    [
        ('use "f.lore"', "go in a circle"),
        ('use "gone.csv"', r"f.lore:1:5: .*gone.csv: no such file"),
        ('use "-"', "needs the path of a file"),
        ('use "x.log" save-templates=out', "refused in files"),
        ("+ a*1000000\n" * 21, "f.lore:21:1: repeats may take a file up to 20,000,000 states"),
    ],
    ids=lambda value: value[:20],
)
def test_bad_files_are_refused(tmp_path, text, error):
    (tmp_path / "f.lore").write_text(text)
    with pytest.raises(InputError, match=error):
        load(tmp_path / "f.lore")
