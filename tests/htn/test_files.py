import xml.etree.ElementTree as ET
from pathlib import Path

import pytest
from unified_planning.io import PDDLReader
from unified_planning.shortcuts import OneshotPlanner, get_environment

from tests.htn.support import learned, sampled
from tracelore.htn.learner import HtnLearner
from tracelore.queries.planning import learn_htn
from tracelore.traces.plans.hddl_reader import read_domain
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.lore_reader import LoreReader
from tracelore.traces.plans.lore_writer import conditions_text, domain_text
from tracelore.views.tree import tree_svg
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError

EXAMPLES = Path(__file__).parents[2] / "examples"
DELIVERY, FRIDAY = EXAMPLES / "delivery.lore", EXAMPLES / "delivery-friday.hddl"

AWKWARD = """
    types "Größe", and
    objects "a b": and
    task "<b>&(x)"(?Ü: "Größe", ?ü: "Größe")
    plan:
      objects k, K: "Größe"
      {open(k), Open(K), "not"("a b")}
      "<b>&(x)"(k, K):
        open(k)
        Open(K)
        "plan"
        "1\\n; (x"("a b")
"""
PROBLEM = """(define (problem p) (:domain lights) (:objects l1 l2 - lamp)
  (:init (off l1) (off l2) (= (total-cost) 0)))"""
HIERARCHICAL = """found a plan
==>
4 Switch l1
5 switch l2
root 0
0 __top -> __top_method 1
1 light-both l1 l2 -> m 2 5
2 light l1 -> m 4
<==
"""


def write(folder, **files):
    for name, text in files.items():
        (folder / ".".join(name.rsplit("__", 1))).write_text(text, encoding="utf-8")
    return folder


def test_aries_solves_a_new_problem_with_the_learned_domain():
    get_environment().credits_stream = None
    problem = PDDLReader().parse_problem_string(
        hddl_text(learn_htn(DELIVERY).domain), FRIDAY.read_text()
    )
    with OneshotPlanner(name="aries") as planner:
        plan = planner.solve(problem, timeout=60).plan
    steps = [str(step) for step in plan.action_plan.actions if "drive" not in str(step)]
    assert steps == [
        "load(van1, milk, farm)",
        "unload(van1, milk, shop)",
        "load(van1, letters, shop)",
        "unload(van1, letters, depot)",
    ]


def test_constants_negations_and_inequalities_are_read_by_unified_planning():
    domain = learned(sampled("cafe", plans=20, trees=1)[0]).domain
    problem = PDDLReader().parse_problem_string(hddl_text(domain))
    assert len(problem.methods) == 9
    assert "not broken(machine)" in str(problem.action("switch-on"))
    assert "waiter(bar)" in str(problem.action("rinse"))
    assert "==" in str(problem.action("walk"))


def test_awkward_names_stay_distinct_and_stay_text():
    result = learned(AWKWARD)
    problem = PDDLReader().parse_problem_string(hddl_text(result.domain))
    assert (len(problem.actions), len(problem.fluents), len(problem.methods)) == (4, 3, 1)
    assert learned(domain_text(result.domain)).domain == result.domain
    texts = ["".join(e.itertext()) for e in ET.fromstring(tree_svg(result.plans[0].trees))]
    assert any(text.startswith('"<b>&(x)"(k, K)') for text in texts)


def test_hddl_reads_back_as_it_was_written():
    domain = learn_htn(DELIVERY).domain
    again = read_domain(hddl_text(domain), "domain.hddl")
    assert (again.tasks, again.actions, again.methods) == (
        domain.tasks,
        domain.actions,
        domain.methods,
    )


def test_plans_with_no_tasks_give_plain_pddl():
    text = hddl_text(learned("plan:\n {off(a)}\n switch(a)\n {on(a)}").domain)
    assert "hierarchy" not in text
    assert [action.name for action in PDDLReader().parse_problem_string(text).actions] == ["switch"]


def test_a_hierarchical_plan_finds_its_problem(tmp_path):
    result = learn_htn(write(tmp_path, p1__hddl=PROBLEM, p1__plan=HIERARCHICAL) / "p1.plan")
    assert [method.structure.names for method in result.domain.methods] == [
        ("light", "switch"),
        ("light-both", "light", "switch"),
    ]
    assert result.plans[0].steps[1].place.line == 4
    assert conditions_text(result.domain.actions["switch"]).startswith("requires off(?lamp)")


def test_the_goal_of_a_plain_plan_is_an_observation(tmp_path):
    problem = PROBLEM[:-1] + " (:goal (and (on l1) (not (off l1)))))"
    write(tmp_path, p1__pddl=problem, p1__plan="0.0: (SWITCH l1) [1]\n; cost = 1")
    action = learn_htn(tmp_path).domain.actions["switch"]
    assert conditions_text(action).endswith("effects undetermined (guess: on(?lamp), !off(?lamp))")


def test_a_trajectory_needs_no_problem(tmp_path):
    text = "(:trajectory\n(:state (off l1))\n(:action (switch l1))\n(:state (on l1))\n)"
    action = learn_htn(write(tmp_path, lights_traj=text) / "lights_traj").domain.actions["switch"]
    assert conditions_text(action) == "requires off(?x); effects on(?x), !off(?x)"


@pytest.mark.parametrize(
    ("plan", "message"),
    [
        ("(switch l1", "never closed"),
        ("(switch l3)", '"l3" is not an object'),
        (HIERARCHICAL.replace("m 2 5", "m 5 2"), "out of the order"),
        (HIERARCHICAL.replace("m 2 5", "m 2 9"), "9 has no line"),
        (HIERARCHICAL.replace("m 4", "m 1"), "1 is used twice"),
        (HIERARCHICAL.replace("m 2 5", "m 2"), "under no task"),
    ],
)
def test_faults_in_plan_files_have_a_line(tmp_path, plan, message):
    with pytest.raises(InputError, match=rf"p1\.plan:\d+: .*{message}"):
        learn_htn(write(tmp_path, p1__hddl=PROBLEM, p1__plan=plan))


def test_a_dash_for_a_hyphen_is_not_taken_for_an_object(tmp_path):
    with pytest.raises(InputError, match="plain hyphen"):
        learn_htn(write(tmp_path, p1__hddl=PROBLEM.replace(" - ", " – "), p1__plan="(switch l1)"))


def test_a_plan_with_no_problem_says_where_to_put_one(tmp_path):
    with pytest.raises(InputError, match=r"put p1\.hddl or p1\.pddl beside it"):
        learn_htn(write(tmp_path, p1__plan="(switch l1)"))


def test_the_command_reports_writes_scores_and_solves(tracelore, tmp_path):
    report = tracelore("htn", DELIVERY, "-o", "domain.hddl", "--states")
    assert report.returncode == 0
    assert "3 actions and 3 methods from 4 plans" in report.stdout
    assert "+in(books, van1)" in report.stdout
    document = tracelore(
        "htn", DELIVERY, "--against", "domain.hddl", "--solve", FRIDAY, "--json"
    ).json
    assert (document["acc_s"], document["acc_c"]) == (1, 1)
    assert document["solutions"][0]["steps"][-1] == "unload(van1, letters, depot)"
    assert document["methods"][0]["evidence"] == {"basis": "forced", "plans": 4, "uses": 5}


def test_the_command_loses_no_file(tracelore, tmp_path):
    plans = "plan:\n {}\n press\n {on}\nplan:\n {}\n press\n {}"
    write(tmp_path, bad__lore=plans, domain__hddl="kept")
    assert tracelore("htn", "bad.lore", "-o", "domain.hddl").returncode == 1
    assert tracelore("htn", "bad.lore", "-o", "bad.lore").returncode == 2
    assert [(tmp_path / name).read_text() for name in ("domain.hddl", "bad.lore")] == [
        "kept",
        plans,
    ]


@pytest.mark.parametrize(
    ("rare", "meant"),
    [
        *[(slip, "load-box1") for slip in ("laod-box1", "lod-box1", "loud-box1", "Load_box1")],
        *[(other, None) for other in ("unload-box1", "load-box2", "load-bag1", "load")],
    ],
)
def test_a_name_used_once_is_suspect_only_if_it_is_a_slip_away(rare, meant):
    text = f"plan p:\n  load-box1(a)\n  load-box1(b)\n  {rare}(c)\n"
    learner = HtnLearner()
    learner.update(LoreReader().read(parse_document(text).blocks))
    found = [(p.place.line, fix.meant) for p in learner.learn().problems for fix in p.fixes]
    assert found == ([(4, meant)] if meant else [])
