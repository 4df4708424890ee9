from pathlib import Path

import pytest

import tracelore
from tracelore.traces.specs import load_spec_file
from tracelore_grammar.source import InputError

SIGNALS = "unit;what;temp\n" + "".join(f"{n};heat;35\n{n};cool;20\n" for n in range(30))
FLAGS = {"case": "unit", "event": "what", "prop": "hot=temp > 30"}


def test_rules_read_the_next_table_with_no_flags_or_the_old_ones(write):
    mined = tracelore.mine(write("today.csv", SIGNALS), pattern="G(hot -> X ?a)", **FLAGS)
    tracelore.save(mined, "r.lore")
    assert 'read case=unit event=what prop="hot=temp > 30"' in Path("r.lore").read_text()
    write("next.csv", SIGNALS + "99;heat;35\n")
    for flags in ({}, FLAGS):
        assert tracelore.check("today.csv", "r.lore", **flags)
        assert not tracelore.check("next.csv", "r.lore", **flags)
    assert tracelore.check("next.csv", "r.lore", prop="hot=temp > 40")


def test_learned_formulas_and_use_lines_follow_the_saved_reading(write):
    write("bad.csv", "unit;what;temp\n1;heat;20\n1;cool;20\n")
    for _ in range(2):  # it may replace its own kind
        tracelore.save(tracelore.learn(write("good.csv", SIGNALS), "bad.csv", **FLAGS), "r.lore")
    assert not tracelore.check("bad.csv", "r.lore")
    write("both.lore", Path("r.lore").read_text() + 'use "good.csv"\n')
    assert tracelore.check("both.lore")
    assert tracelore.check(write("t.lore", "+ {heat, hot} cool\n"), "r.lore")


def test_readings_that_disagree_or_are_misspelt_are_refused(write):
    write("a.lore", "read case=unit\nspec F heat\n")
    write("b.lore", "read case=what\nspec F heat\n")
    with pytest.raises(InputError, match="in different ways, as to case"):
        tracelore.check(write("today.csv", SIGNALS), ["a.lore", "b.lore"])
    with pytest.raises(InputError, match='did you mean "case"'):
        load_spec_file(write("c.lore", "read csae=unit\n"))


def test_a_table_that_was_mined_as_one_trace_is_checked_as_one(write):
    write("a.csv", "event,side\n" + "on,left\noff,left\n" * 40)
    tracelore.save(tracelore.mine("a.csv"), "r.lore")
    assert tracelore.check("a.csv", "r.lore")


def test_a_saved_classifier_reads_raw_logs_as_it_learned_them(write):
    def log(kind, word, user):
        return "".join(f"10:00:00 job={kind}{n} kind={kind} {word} by {user}\n" for n in range(5))

    write(
        "a.log",
        log("good", "shipped", "ann") + log("bad", "dropped", "bo") + log("good", "shipped", "cy"),
    )
    tracelore.save(tracelore.classify("a.log", case="job", label="kind"), "c.lore")
    result = tracelore.classify(write("b.log", log("bad", "dropped", "bo")), saved="c.lore")
    assert result.tested.names[0] == "bad0"
    assert set(result.tested.propositions) <= set(dict(load_spec_file("c.lore").reading.templates))
