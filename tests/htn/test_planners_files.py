"""Files as the planning community writes them: domains, problems, and plans with no states."""

import pytest
from unified_planning.io import PDDLReader

from tests.htn.support import learned
from tests.htn.test_files import write
from tracelore import learn_htn
from tracelore.htn.solving import Outcome, Verdict
from tracelore.traces.plans.hddl_reader import read_domain
from tracelore.traces.plans.hddl_writer import hddl_text
from tracelore.traces.plans.lore_writer import conditions_text, domain_text
from tracelore_grammar.source import InputError

pytestmark = pytest.mark.filterwarnings("ignore:.*undetermined")

VAN = """(define (domain Van) (:requirements :typing)
 (:types Place van bike boat)
 (:predicates (At ?p - Place) (road ?a ?b - Place) (parked ?x - (either van bike)))
 (:action Move :parameters (?a ?b - Place) :precondition (and (At ?a) (road ?a ?b))
  :effect (and (At ?b) (not (At ?a))))
 (:action park :parameters (?x - (either van bike))
  :precondition (forall (?y - boat) (not (parked ?y))) :effect (parked ?x)))"""
TRIP = """(define (problem p) (:domain Van) (:objects a b c - Place)
 (:init (At a) (road a b) (road b c)) (:goal (At c)))"""
CHOICE = """
task finish
action quick:
  effects done
action careful:
  effects done, safe
method a:
  task finish
  subtasks quick
method b:
  task finish
  subtasks careful
"""
PAINTING = "==>\n1 paint door red\nroot 0\n0 decorate door red -> by-painting 1\n<=="


def painting(network, predicate):
    return f"""(define (problem p) (:domain paint) (:objects door - thing blue red - colour)
      (:htn {network}) (:init (bare door)) (:goal ({predicate} door red)))"""


def finishing(goal):
    return f"(define (problem p) (:htn :ordered-subtasks (finish)) (:init) (:goal {goal}))"


@pytest.mark.parametrize(
    "plan",
    [
        "1.001: (move b c)  [1.000]\n0.000: (move a b)  [1.000]",
        "10: (MOVE B C) [D:1.00; C:0.10]\n9: (MOVE A B) [D:1.00; C:0.10]",
        "ff: found legal plan as follows\n\nstep    0: MOVE A B\n        1: MOVE B C\n"
        "        2: REACH-GOAL\n\ntime spent:    0.00 seconds searching",
        "[t=0.1s] Actual search time: 0s\nmove a b (1)\nmove b c (1)\n[t=0.1s] Plan cost: 2",
        "van/domain.pddl\nvan/trip.pddl\nmove[a,b];move[b,c]\n",
        "some/where/van/trip.pddl\nsome/where/van/domain.pddl\nMove[a,b];Move[b,c];",
    ],
)
def test_every_planners_format_gives_the_same_steps(tmp_path, plan):
    (tmp_path / "van").mkdir()
    write(tmp_path / "van", domain__pddl=VAN, trip__pddl=TRIP)
    others = [] if "pddl" in plan else [tmp_path / "van"]
    result = learn_htn([write(tmp_path, out__txt=plan) / "out.txt", *others])
    assert [step.call for step in result.plans[0].steps] == [("move", "a", "b"), ("move", "b", "c")]
    assert result.consistent
    assert not result.undetermined


def test_a_domains_actions_are_kept_and_spelt_as_they_were(tmp_path):
    write(tmp_path, domain__pddl=VAN, p__pddl=TRIP, p__plan="(move a b)\n(move b c)")
    domain = learn_htn(tmp_path).domain
    text = hddl_text(domain)
    assert all(name in text for name in ("(domain Van)", "(:action Move", "(At ?b)", "- Place"))
    assert read_domain(text, "").actions == read_domain(VAN, "").actions
    assert learned(domain_text(domain)).domain.actions == domain.actions
    park = PDDLReader().parse_problem_string(text, TRIP).action("park")
    assert "Forall (boat" in str(park)
    kinds = [
        domain.types.fits(t, domain.actions["park"].parameters[0].type)
        for t in ("van", "bike", "boat")
    ]
    assert kinds == [True, True, False]


def test_effects_that_nothing_shows_are_never_presented_as_learned(tmp_path, in_process):
    write(tmp_path, domain__pddl=VAN, p__pddl=TRIP, p__plan="(move a b)\n(move b c)")
    for inputs in (["p.plan"], ["p.plan", "domain.pddl", "--learn-actions"]):
        _, said = in_process("htn", *inputs, "-o", "out.hddl")
        assert "effects  undetermined" in said
        assert "agrees with every observation" not in said
        assert "undetermined" in (tmp_path / "out.hddl").read_text()


def test_a_plan_that_the_given_actions_do_not_allow_is_a_conflict(tmp_path):
    write(tmp_path, domain__pddl=VAN, p__pddl=TRIP, p__plan="(move a c)")
    with pytest.warns(match="no model fits"):
        assert not learn_htn(tmp_path).consistent


def test_an_action_that_cannot_be_read_names_the_flag(tmp_path):
    domain = VAN.replace("(parked ?x)))", "(when (At c) (parked ?x))))")
    write(tmp_path, domain__pddl=domain, p__pddl=TRIP, p__plan="(move a b)\n(move b c)")
    with pytest.raises(InputError, match=r'domain\.pddl:7: .*"when".*learn_actions'):
        learn_htn(tmp_path)
    assert learn_htn(tmp_path, learn_actions=True).consistent


@pytest.mark.parametrize(
    ("goal", "steps"),
    [("(and (done) (safe))", ["careful"]), ("(not (safe))", ["quick"]), ("(not (done))", [])],
)
def test_a_solution_reaches_the_goal(tmp_path, goal, steps):
    write(tmp_path, d__lore=CHOICE, p__hddl=finishing(goal))
    (solution,) = learn_htn(tmp_path / "d.lore", solve=[tmp_path / "p.hddl"]).solutions
    assert solution.steps == steps
    assert solution.outcome is (Outcome.SOLVED if steps else Outcome.NO_PLAN)


def test_a_goal_that_cannot_be_checked_is_refused(tmp_path):
    write(tmp_path, d__lore=CHOICE, p__hddl=finishing("(or (safe) (lost))"))
    with pytest.raises(InputError, match="reads goals of"):
        learn_htn(tmp_path / "d.lore", solve=[tmp_path / "p.hddl"])


@pytest.mark.parametrize(
    "problem",
    [
        painting(":ordered-subtasks (decorate door red)", "colour"),
        painting(":parameters (?c - colour) :ordered-subtasks (decorate door ?c)", "tint"),
        painting(":ordered-subtasks (decorate door red)", "Größe"),
    ],
)
def test_the_problem_of_a_plan_is_solved_whatever_its_names(tmp_path, problem):
    write(tmp_path, p__hddl=problem, p__plan=PAINTING)
    result = learn_htn(tmp_path / "p.plan", solve=[tmp_path / "p.hddl"])
    assert result.solutions[0].steps == ["paint(door, red)"]
    assert result.domain.methods[0].name == "by-painting"


def test_a_plan_is_checked_under_the_true_domain(tmp_path, in_process):
    true = """(define (domain d) (:predicates (done) (safe) (ready)) (:task finish)
      (:action quick :effect (done)) (:action careful :precondition (ready) :effect (safe)))"""
    write(tmp_path, d__lore=CHOICE, p__hddl=finishing("(safe)"), true__hddl=true)
    status, said = in_process("htn", "d.lore", "--solve", "p.hddl", "--against", "true.hddl")
    assert status == 1
    assert "a wrong plan of 1 step: a step cannot be taken" in said
    result = learn_htn(tmp_path / "d.lore", solve=[tmp_path / "p.hddl"])
    assert result.solutions[0].verdict is Verdict.VALID


def test_one_argument_is_singular(tmp_path):
    write(tmp_path, d__lore="task finish(?x)\naction a", p__hddl=finishing("(and)"))
    with pytest.raises(InputError, match="takes 1 argument, but"):
        learn_htn(tmp_path / "d.lore", solve=[tmp_path / "p.hddl"])


def test_no_noise_on_the_command_line_overrides_a_file(tmp_path, in_process):
    plans = "plan:\n {}\n press\n {on}\n" * 30 + "plan:\n {}\n press\n {}\n"
    write(tmp_path, p__lore=f"htn noise=0.1\n{plans}")
    assert [in_process("htn", "p.lore", *flags)[0] for flags in ([], ["--noise", "0"])] == [0, 1]


@pytest.mark.parametrize(
    "table",
    [
        'plan,step,action,at(a),at(b)\n1,1,,0,1\n1,0,"go(a, b)",1,0\n2,0,go b a,0,1\n2,1,,1,0\n',
        "episode;action;at\n1;(go a b);a\n1;;b\n2;(go b a);b\n2;;a\n",
        "action,arg1,arg2,state\n,,,at(a)\ngo,a,b,at(b)\ngo,b,a,(at a)\n",
    ],
)
def test_a_table_of_states_and_actions(tmp_path, table):
    action = learn_htn(write(tmp_path, t__csv=table) / "t.csv").domain.actions["go"]
    assert conditions_text(action) == "requires at(?from); effects at(?to), !at(?from)"


def test_a_recorded_tree_may_be_a_thousand_deep():
    lines = [" " * depth + line for depth in range(1, 1001) for line in ["count:", " tick"]]
    result = learned("plan:\n" + "\n".join(lines))
    assert [len(method.subtasks) for method in result.domain.methods] == [1, 2]


def test_a_trajectory_with_no_problem_takes_its_types_from_the_domain(tmp_path):
    run = "(:trajectory (:state (at a) (road a b)) (:action (move a b)) (:state (at b) (road a b)))"
    write(tmp_path, domain__pddl=VAN, van_traj=run)
    for flags in ({}, {"learn_actions": True}):
        result = learn_htn([tmp_path / "van_traj", tmp_path / "domain.pddl"], **flags)
        assert dict(result.plans[0].source.plan.objects) == {"a": "place", "b": "place"}
        assert conditions_text(result.domain.actions["move"]).endswith("at(?b), !at(?a)")


def test_each_quantifier_has_a_variable_of_its_own():
    requires = 'clean("every cup"), !touch("every cup", "every other cup")'
    domain = learned(f"types cup\naction close:\n  requires {requires}\n").domain
    text = hddl_text(domain)
    assert "(forall (?each-2 - cup ?each-3 - cup) (not (touch ?each-2 ?each-3)))" in text
    assert requires in domain_text(read_domain(text, ""))
