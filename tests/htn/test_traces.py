from pathlib import Path

import pytest

from tests.htn.support import blocks_of
from tests.oracles import holds
from tracelore.model.log import Label
from tracelore.traces.plans.as_traces import plan_traces
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

DELIVERY = blocks_of((Path(__file__).parents[2] / "examples" / "delivery.lore").read_text())


def test_a_step_holds_the_state_before_it_and_the_action():
    (trace,) = plan_traces(blocks_of("plan:\n {off(a)}\n switch(a)\n {on(a)}"))
    assert trace.states == ({"off(a)", "switch", "switch(a)"}, {"on(a)"})


def test_labels_and_classes_are_kept():
    blocks = blocks_of("- plan bad:\n go\n@night plan:\n go\nplan:\n go")
    found = [(t.label, t.name, t.class_name) for t in plan_traces(blocks, labelled_only=True)]
    assert found == [(Label.NEGATIVE, "bad", None), (Label.CLASS_MEMBER, "", "night")]


@pytest.mark.parametrize(
    ("task", "rule"),
    [
        ("deliver", "G(load(_, p, _) -> X(in(p, _) U unload(_, p, to))) & F at(p, to)"),
        ("parcel", "F load(_, parcel, _) & G(in(parcel, _) -> !at(parcel, _))"),
    ],
)
def test_a_rule_over_roles_holds_across_plans_with_different_objects(task, rule):
    traces = plan_traces(DELIVERY, task)
    assert len(traces) == 5
    assert all(holds(parse_formula(rule), trace.states) for trace in traces)


def test_an_unknown_task_is_refused():
    with pytest.raises(InputError, match='did you mean "deliver"'):
        plan_traces(DELIVERY, "delivre")
