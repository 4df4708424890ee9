"""Methods from a domain's actions and plans with no states, with their trees or flat."""

from dataclasses import replace
from itertools import count, pairwise
from random import Random

import pytest
from unified_planning.io import PDDLReader

from benchmarks.htn_plans import problem_text, sample_plan, true_domain
from tests.htn.support import corpus_of, learned, leaves, sampled
from tests.htn.test_files import write
from tests.htn.test_methods import assert_solves_new_problems
from tracelore import learn_htn
from tracelore.deadline import Deadline
from tracelore.htn.candidates import safeguarded
from tracelore.htn.decomposition.hierarchy import Hierarchy
from tracelore.htn.learner import HtnLearner
from tracelore.queries import planning
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.lore_writer import literals_text, method_text

SWEEP = """(define (domain sweep) (:types cell)
 (:predicates (at ?c - cell) (next ?a ?b - cell) (dirty ?c - cell)) (:task tidy)
 (:action step :parameters (?a ?b - cell) :precondition (and (at ?a) (next ?a ?b))
  :effect (and (at ?b) (not (at ?a))))
 (:action wipe :parameters (?c - cell) :precondition (and (at ?c) (dirty ?c))
  :effect (not (dirty ?c))))"""


def plan_with_tree(trees):
    steps, tasks, numbers = [], [], count()

    def add(node):
        number, call = next(numbers), " ".join(node.call)
        if node.method:
            parts = " ".join([str(add(part)) for part in node.parts])
            tasks.append(f"{number} {call} -> {node.method.name} {parts}")
        else:
            steps.append(f"{number} {call}")
        return number

    roots = " ".join([str(add(tree)) for tree in trees])
    return "\n".join(["==>", *steps, f"root {roots}", *tasks, "<=="])


def planners_files(folder, name, flat, plans=9):
    """No state after the first, no method, and no word on what a task achieves."""
    true, chance = true_domain(name), Random(5)
    tasks = {key: replace(task, requires=(), achieves=()) for key, task in true.tasks.items()}
    write(folder, domain__hddl=hddl_text(replace(true, tasks=tasks, methods=())))
    for number in range(plans):
        sample = sample_plan(name, chance)
        steps = "".join(f"({' '.join(step.call)})\n" for step in leaves(sample[1]))
        (folder / f"p{number}.hddl").write_text(problem_text(true, sample))
        (folder / f"p{number}.plan").write_text(steps if flat else plan_with_tree(sample[1]))
    return folder


@pytest.mark.parametrize("flat", [False, True])
@pytest.mark.parametrize("name", ["office", "cafe", "rollout"])
def test_the_methods_solve_new_and_larger_problems(tmp_path, name, flat):
    result = learn_htn(planners_files(tmp_path, name, flat, plans=12), hold_out=0)
    assert_solves_new_problems(result.domain, name)
    assert PDDLReader().parse_problem_string(hddl_text(result.domain)).methods
    for plan in result.plans:
        assert [tree.call for tree in plan.trees] == plan.source.roots
        assert plan.trees[-1].end == len(plan.steps)


def test_a_method_that_does_nothing_is_guarded_by_what_its_task_achieves(tmp_path):
    domain, true = (
        learn_htn(planners_files(tmp_path, "office", False)).domain,
        true_domain("office"),
    )
    idle = [method for method in domain.methods if domain.is_idle(method)]
    assert idle
    for method in idle:
        goals = {goal.through(method.task) for goal in true.tasks[method.task.name].achieves}
        assert goals <= set(method.requires)


def test_held_out_problems_are_solved_and_checked(tmp_path, in_process):
    (plans := tmp_path / "plans").mkdir()
    planners_files(plans, "office", False)
    write(tmp_path, true__hddl=hddl_text(true_domain("office")))
    assert "from 6 plans, it solves 3 of 3 held-out" in in_process("htn", "plans")[1]
    held_out = learn_htn(plans, against=tmp_path / "true.hddl").held_out
    assert [solution.strict for solution in held_out.solutions] == [True] * 3


def sweeps(folder, dirt):
    for number, dirty in enumerate(dirt):
        cells = [f"c{index}" for index in range(max(dirty) + 2)]
        facts = [f"(next {a} {b}) (next {b} {a})" for a, b in pairwise(cells)]
        facts += [f"(dirty c{index})" for index in dirty]
        problem = f"""(define (problem p) (:domain sweep) (:objects {" ".join(cells)} - cell)
          (:htn :ordered-subtasks (tidy)) (:init (at c0) {" ".join(facts)}))"""
        steps = (
            f"(step c{i - 1} c{i})" + f"(wipe c{i})" * (i in dirty)
            for i in range(1, max(dirty) + 1)
        )
        write(folder, **{f"p{number}__hddl": problem, f"p{number}__plan": "\n".join(steps)})
    return write(folder, domain__hddl=SWEEP)


def test_a_task_with_no_parameters_goes_on_until_nothing_is_left(tmp_path):
    (plans := tmp_path / "plans").mkdir()
    sweeps(plans, [[1, 3], [2], [1, 2, 4], [3, 4]])
    result = learn_htn(plans, solve=[sweeps(tmp_path, [[2, 5, 7]]) / "p0.hddl"])
    assert literals_text(result.domain.tasks["tidy"].achieves, ()) == '!dirty("every cell")'
    wipes = [step for step in result.solutions[0].steps if "wipe" in step]
    assert wipes == ["wipe(c2)", "wipe(c5)", "wipe(c7)"]


def test_a_guard_may_rest_on_an_object_that_no_subtask_names():
    def plan(number):
        careful = [bool(number >> bit & 1) for bit in range(4)]
        facts = [f"holds(b{i}, g{i})" + f", fragile(g{i})" * each for i, each in enumerate(careful)]
        tasks = (
            f" ship(b{i}):\n  {'carry' if each else 'throw'}(b{i})\n"
            for i, each in enumerate(careful)
        )
        return f"plan:\n {{{', '.join(facts)}}}\n{''.join(tasks)}"

    actions = "action carry(?b):\n effects sent(?b)\naction throw(?b):\n effects sent(?b)\n"
    carry, throw = learned(actions + "".join(map(plan, range(16)))).domain.methods
    assert "requires fragile(?x2), holds(?x, ?x2)" in method_text(carry)
    assert "!fragile(?x2)" in method_text(throw)


def test_subgoals_stand_in_for_inferred_methods_that_cannot_plan():
    learner = HtnLearner()
    learner.update(corpus_of(sampled("office", plans=12, trees=0)[0]))
    result = learner.learn()
    domain, parses = replace(result.domain, methods=()), [plan.parse for plan in result.plans]
    sound = Hierarchy(result.domain, parses, {})
    assert safeguarded(sound, domain, Deadline()) is sound
    assert_solves_new_problems(
        safeguarded(Hierarchy(domain, parses, {}), domain, Deadline()).domain, "office"
    )


def test_a_timeout_gives_and_writes_the_best_model_so_far(tmp_path, in_process):
    (plans := tmp_path / "plans").mkdir()
    planners_files(plans, "office", False)
    status, said = in_process("htn", "plans", "--timeout", "0", "-o", "out.hddl")
    assert (status, "ran out of time" in said) == (0, True)
    assert "(:method" in (tmp_path / "out.hddl").read_text()


def test_the_report_says_if_no_time_was_left_to_test_the_model(tmp_path):
    deadline = Deadline()

    def progress(stage, *_):
        if stage == "learning without some plans":
            deadline.cancel()

    result = planning.learn_htn(planners_files(tmp_path, "office", False), None, deadline, progress)
    assert result.final and result.held_out is None
    assert "No time was left" in result._repr_html_()


def test_with_no_goal_the_steps_that_always_come_with_an_action_are_kept(tmp_path):
    write(
        tmp_path,
        domain__hddl="""(define (domain d) (:predicates (locked ?x) (written ?x) (logged))
          (:task save :parameters (?x))
          (:action lock :parameters (?x) :effect (locked ?x))
          (:action unlock :parameters (?x) :effect (not (locked ?x)))
          (:action write :parameters (?x) :effect (written ?x)))""",
    )
    for number in range(6):
        problem = """(define (problem p) (:objects a b)
          (:htn :ordered-subtasks (and (save a) (save b))) (:init))"""
        steps = "(lock a) (write a) (unlock a) (lock b) (write b) (unlock b)"
        write(tmp_path, **{f"p{number}__hddl": problem, f"p{number}__plan": steps})
    (solution,) = learn_htn(tmp_path, solve=[tmp_path / "p0.hddl"]).solutions
    assert [call[0] for call in solution.calls] == ["lock", "write", "unlock"] * 2
