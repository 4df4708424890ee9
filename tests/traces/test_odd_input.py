"""What fuzzing and the formats' standards turned up."""

import json

import pytest

from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore.traces.writing import log_bytes
from tracelore_grammar.source import InputError


def otlp(*spans):
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": spans}]}]})


@pytest.mark.parametrize(
    ("name", "text", "options", "cause"),
    [
        ("a.csv", "case,event,time\n1,a,2026-03-02 09:" + "9" * 400, {}, "not a time"),
        ("a.json", otlp({"traceId": [], "name": "a"}), {}, "wrong type"),
        ("a.jsonl", '{"k":' * 3000 + "1" + "}" * 3000, {}, "nested too deeply"),
        ("a.lore", "+ a b\n", {"encoding": "utf-16"}, "not UTF-16"),
        ("a.lore", "+ a b\n", {"encoding": "undefined"}, "not an encoding"),
    ],
    ids=["minutes", "id", "deep", "utf-16", "codec"],
)
def test_the_cause_is_named(tmp_path, name, text, options, cause):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=cause):
        load(tmp_path / name, ReadOptions(**options))


@pytest.mark.parametrize("value", ["[" * 2000 + "]" * 2000, "9" * 5000], ids=["deep", "long"])
def test_outsize_templates_are_refused(tmp_path, value):
    (tmp_path / "a.log").write_text("2026-03-02 09:14:01 sent\n")
    (tmp_path / "a.toml").write_text(f"[templates]\nsent = {value}\n")
    with pytest.raises(InputError, match=r"a\.toml"):
        load(tmp_path / "a.log", ReadOptions(templates=str(tmp_path / "a.toml")))


def test_padding_of_mixed_kinds_around_a_column_name(read):
    assert str(read("a.csv", "  \xa0\0case,event\n1,a\n")[0]) == "a"


def test_half_a_character_in_json_is_replaced(tmp_path):
    (tmp_path / "a.jsonl").write_text(r'{"case": 1, "event": "a\ud83d \ud83d\ude00 \\ud83d"}')
    log = load(tmp_path / "a.jsonl")
    assert list(log.propositions) == ["a\ufffd 😀 \\ud83d"]
    assert "\ufffd" in log_bytes(log, "csv")[0].decode()


def test_otlp_ids_ignore_case_and_an_export_may_be_empty(tmp_path):
    common = {"traceId": "a" * 32, "startTimeUnixNano": "5"}
    child = common | {"name": "child", "spanId": "c" * 16, "parentSpanId": "B" * 16}
    parent = common | {"name": "parent", "spanId": "b" * 16}
    (tmp_path / "a.json").write_text(otlp(child, parent) + "\n{}\n")
    assert str(load(tmp_path / "a.json")[0]) == "parent child"
