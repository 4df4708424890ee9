"""Durations and attributes in `.lore` traces."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tracelore import InputError, Log, Trace
from tracelore.traces.loading import load
from tracelore.traces.lore import read_lore, write_traces
from tracelore.traces.options import ReadOptions
from tracelore_grammar.formatter import format_document
from tracelore_grammar.mentions import mentions
from tracelore_grammar.parser import parse_document

MS = 10**6


def values(log):
    members = {name: column.members() for name, column in log.attributes.items()}
    return {
        n: [*zip(s.tolist(), v.cells(), strict=True)] for n, (s, v) in members.items() if len(s)
    }


def test_a_duration_is_the_time_between_two_states():
    log = read_lore("+ a 120ms b*2 c\n  1m 0.5s d\n- a b\n+ a 0s", "f")
    assert (log.elapsed // MS).tolist() == [0, 120, 120, 120, 60_620, 0, 0, 0]
    assert log.timed.tolist() == [True, False, True]
    assert log.lines.tolist() == [1, 1, 1, 1, 2, 3, 3, 4]


def test_an_attribute_is_no_part_of_the_proposition():
    log = read_lore('+ ask(id=7)*2 {on(a, b, id=8), t = -3.5} {"a b"="x, y", id=1, id=2}', "f")
    assert str(log[0]) == "ask ask on(a, b) {}"
    assert values(log) == {
        "id": [(0, "7"), (1, "7"), (2, "8"), (3, "1"), (3, "2")],
        "t": [(2, "-3.5")],
        "a b": [(3, "x, y")],
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("+ 2s a", "1:3: a duration stands between two states"),
        ("+ a 2s", "1:5: a duration stands between two states"),
        ("+ 0s", "at least one state"),
        ("+ a 2s*3 b", "stands alone"),
        ("+ a 2fa b", 'write "2fa" in quotes'),
        ("+ a 9000w b", "146 years"),
        ("+ a(id=)", "id has no value"),
        ("+ a id=3", "belongs to a state"),
        ("plan p:\n  {fuel=3}", "only traces have attributes"),
    ],
)
def test_faults_are_named(text, message):
    with pytest.raises(InputError, match=message):
        read_lore(text, "f")


def test_the_formatter_and_mentions_know_them():
    document = parse_document('+ t: ask( id = "7" )   1.5s {b,t=-3.5 ,u=a/b.c}*2 # 2s x=1\n')
    assert (
        format_document(document) == "+ t: ask(id=7) 1.5s {b, t=-3.5, u=a/b.c}*2        # 2s x=1\n"
    )
    block = document.blocks[0]
    assert [block.text[slice(*each.span)] for each in mentions(block)] == [
        "t",
        "ask",
        "id",
        "b",
        "t",
        "u",
    ]


def test_a_prop_can_use_attributes_and_time(tmp_path):
    (tmp_path / "a.lore").write_text("+ a(n=1) 300ms b 100ms c(n=5)")
    props = ("slow=since_last >= 0.3s", "late=since_start > 0.35", "big=n > 2")
    assert (
        str(load(tmp_path / "a.lore", ReadOptions(prop=props))[0]) == "a {b, slow} {big, c, late}"
    )


TEXTS = st.sampled_from(["a", "2s", "x=1", "on(a, b)", "a, b", '"', "#", "plan", "[1]", "-3.5"])
STEPS = st.tuples(
    st.sets(TEXTS, max_size=2), st.sampled_from([0, 1, 1500 * MS]), st.lists(TEXTS, max_size=2)
)


@settings(derandomize=True, max_examples=80, deadline=None)
@given(
    st.lists(
        st.tuples(st.booleans(), st.lists(STEPS, min_size=1, max_size=5)), min_size=1, max_size=3
    ),
    TEXTS,
)
def test_what_is_written_reads_back(written, name):
    columns = [(timed, *zip(*steps, strict=True)) for timed, steps in written]
    log = Log.of(
        Trace.of(states, times=times if timed else None, attributes={name: cells})
        for timed, states, times, cells in columns
    )
    text = write_traces(log)
    again = read_lore(text, "f")
    assert [(t.states, t.times) for t in again] == [(t.states, t.times) for t in log]
    assert values(again) == values(log)
    assert format_document(parse_document(text)) == text


def test_one_state_among_timed_traces_needs_no_duration():
    assert read_lore("+ a 1s b\n+ c\n- a b", "f").timed.tolist() == [True, True, False]
