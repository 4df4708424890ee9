from itertools import pairwise
from pathlib import Path
from random import Random

import pytest

from benchmarks.htn_plans import sample_plan, true_domain
from tests.htn.support import corpus_of, holds, learned, leaves, run_step, sampled
from tracelore.deadline import Deadline
from tracelore.htn.accuracy import compare
from tracelore.htn.learner import HtnLearner
from tracelore.htn.model import Basis
from tracelore.htn.planner import Search, network_of
from tracelore.htn.trees import walk
from tracelore.traces.plans.lore_writer import domain_text, method_text, tree_text

DELIVERY = (Path(__file__).parents[2] / "examples" / "delivery.lore").read_text()


def assert_solves_new_problems(domain, name):
    true, chance = true_domain(name), Random(99)
    for _ in range(5):
        world, trees = sample_plan(name, chance, size=4)
        members = true.types.members({**world.objects, **true.constants})
        search = Search(domain, members, world.state, network_of([tree.call for tree in trees]))
        search.run(50_000)
        state = world.state
        for tree in search.solution:
            for step in leaves([tree]):
                state = run_step(true.actions[step.call[0]], step.call[1:], state)
            assert all(holds(g, tree.call[1:], state) for g in true.tasks[tree.call[0]].achieves)


@pytest.mark.parametrize("name", ["office", "cafe", "rollout"])
def test_partial_trees_give_the_true_methods_and_whole_trees(name):
    text, samples = sampled(name, plans=20, trees=0.25)
    result = learned(text)
    assert compare(result.domain, true_domain(name)).acc_s == 1
    assert_solves_new_problems(result.domain, name)

    def calls(node):
        return [node.call, *(call for part in node.parts for call in calls(part))]

    for plan, (_, trees) in zip(result.plans, samples, strict=True):
        assert [n.call for _, n in walk(plan.trees)] == [c for t in trees for c in calls(t)]


@pytest.mark.parametrize("name", ["office", "cafe"])
def test_plans_with_no_trees_give_a_domain_that_plans(name):
    result = learned(sampled(name, plans=16, trees=0)[0])
    assert compare(result.domain, true_domain(name)).acc_s >= 0.7
    assert all(plan.explained for plan in result.plans)
    assert {method.evidence.basis for method in result.domain.methods} == {Basis.SUGGESTED}
    assert_solves_new_problems(result.domain, name)


def test_recursion_is_inferred_and_inferred_tasks_are_tied_to_lines():
    result = learned(DELIVERY)
    assert method_text(result.domain.methods_of("get-to")[1]).endswith(
        "subtasks drive(?v, ?from, ?via), get-to(?v, ?to)"
    )
    tuesday = result.plans[1]
    (root,) = tuesday.trees
    assert (root.text, root.inferred) == ("deliver(flour, bakery)", True)
    assert root.place == tuesday.steps[0].place
    assert result.step_at("plans.lore", tuesday.steps[1].place.line) == (tuesday, 1)
    assert tuesday.changes(1) == (["in(flour, van1)"], ["at(flour, mill)"])
    assert tree_text(tuesday.trees).splitlines()[:5] == [
        "deliver(flour, bakery):",
        "  get-to(van1, mill):",
        "    drive(van1, depot, mill)",
        "    get-to(van1, mill):",
        "      pass",
    ]


def test_arguments_equal_by_chance_do_not_split_a_method():
    result = learned("plan:\n send(a):\n  post(a, a)\n send(b):\n  post(b, c)")
    assert len(result.domain.methods) == 1


def test_methods_that_differ_only_in_their_arguments_stay_apart():
    result = learned("plan:\n meet(a, b):\n  visit(a, b)\n meet(c, d):\n  visit(d, c)")
    assert len(result.domain.methods) == 2


def test_a_during_task_gets_a_method_even_with_no_annotation():
    (method,) = learned("plan:\n during tidy(desk):\n  sort(desk)\n  wipe(desk)").domain.methods
    assert method.structure.names == ("tidy", "sort", "wipe")


def test_planning_with_the_model_finds_a_needed_inequality():
    plan = """
        plan:
          objects a, b, c: lamp
          {on(b), on(c)}
          swap-in(a):
            light(a)
            {on(a), on(b), on(c)}
            dim(b)
          {on(a), on(c)}
          dim(a)
          dim(c)
          {}
          dim(c)
    """
    text = "        task swap-in(?l: lamp):\n          achieves on(?l)" + plan
    assert "?l != ?lamp" in method_text(learned(text).domain.methods[0])
    assert "!=" not in method_text(learned(text, without=("refinement",)).domain.methods[0])


def test_accepted_blocks_are_held_fixed_and_nothing_is_left_to_learn():
    first = learned(DELIVERY).domain
    plans = DELIVERY[DELIVERY.index("plan monday") :]
    result = learned(domain_text(first) + plans)
    assert (result.domain, result.problems) == (first, ())
    assert {method.evidence.basis for method in result.domain.methods} == {Basis.WRITTEN}
    assert all(plan.explained for plan in result.plans)


def test_a_written_method_is_not_widened_to_fit_a_plan():
    written = "method only-at-home(?v, ?to):\n task get-to(?v, ?to)\n requires road(?to, ?to)\n"
    methods = learned(DELIVERY + written).domain.methods_of("get-to")
    assert (methods[0].name, len(methods[0].requires), methods[0].evidence.uses) == (
        "only-at-home",
        1,
        0,
    )
    assert any(not method.subtasks for method in methods[1:])


def test_edits_give_what_a_fresh_start_gives():
    head, *plans = sampled("rollout", plans=14, trees=0.4)[0].split("\nplan ")
    chance, learner = Random(1), HtnLearner()
    for _ in range(6):
        chosen = chance.sample(plans, chance.randint(8, 14))
        lines = chosen[0].split("\n")
        del lines[next(i for i, text in enumerate(lines) if text.strip().startswith("drain"))]
        text = "\nplan ".join([head, "\n".join(lines), *chosen[1:]])
        learner.update(corpus_of(text))
        result, fresh = learner.learn(), learned(text)
        assert domain_text(result.domain) == domain_text(fresh.domain)
        assert result.problems == fresh.problems
        assert [p.steps for p in result.plans] == [p.steps for p in fresh.plans]


def test_work_on_unchanged_plans_is_kept():
    text, _ = sampled("cafe", plans=20, trees=1)
    learner = HtnLearner()
    learner.update(corpus_of(text))
    before = learner.learn()
    learner.update(corpus_of("# a new first line\n" + text[: text.rindex("\nplan ")]))
    after = learner.learn()
    assert len(after.plans) == 19
    assert all(a.parse is b.parse for a, b in zip(after.plans, before.plans, strict=False))
    assert after.plans[0].place.line == before.plans[0].place.line + 1


def test_a_passed_deadline_gives_a_draft_that_says_so_and_is_not_remembered():
    learner = HtnLearner()
    learner.update(corpus_of(DELIVERY))
    draft = learner.learn(Deadline(0))
    assert not draft.final
    assert len(draft.domain.actions) == 3
    assert [result.final for result in learner.improve()] == [False, False, True]
    assert learner.learn().domain == learned(DELIVERY).domain


def test_a_long_plan_gives_a_deep_tree():
    stops = [f"s{number}" for number in range(150)]
    roads = ", ".join(f"road({a}, {b})" for a, b in pairwise(stops))
    drives = "".join(f"   drive(van1, {a}, {b})\n" for a, b in pairwise(stops))
    long = f"plan:\n objects van1: van\n objects {', '.join(stops)}: place\n"
    long += f" {{at(van1, s0), {roads}}}\n during get-to(van1, {stops[-1]}):\n{drives}"
    plan = learned(DELIVERY + long).plans[-1]
    assert plan.explained
    assert max(depth for depth, _ in walk(plan.trees)) >= 149


@pytest.mark.parametrize(
    ("text", "line", "message"),
    [
        ("plan:\n objects door: thing\n open(dor)", 3, 'did you mean "door"?'),
        ("plan:\n go(a)\nplan:\n go(b)\nplan:\n go(a, b)", 6, "takes 1 argument elsewhere"),
        ("task tidy\nplan:\n tidy", 3, "end the line with a colon"),
        ("task tidy\nplan:\n tidi:\n  wipe", 3, 'did you mean "tidy"?'),
        ("task t(?a: cat)\nplan:\n objects rex: dog\n t(rex):\n  pass", 4, "type cat, not dog"),
        ("task t(?a):\n achieves done(?b)", 2, "?b is not a parameter of t"),
        ("task t:\n achieves at(home)", 2, "neither a parameter nor a constant"),
        ("types a: b\ntypes b: a", 2, "its own ancestor"),
        ("task t(?a)\ntask t(?a, ?b)", 2, "declared differently"),
        ("task t\nmethod m:\n task t\n subtasks fly", 2, '"fly" is neither a task nor an action'),
        ("task t:\n achieves opne\nplan:\n {open}\n wait", 1, 'did you mean "open"?'),
    ],
)
def test_faults_have_a_place_and_a_remedy(text, line, message):
    (problem,) = learned(text).problems
    assert problem.place.line == line
    assert message in problem.message
