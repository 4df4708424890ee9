"""Flat plans of small worlds, each of which defeats plain subgoals in its own way."""

from dataclasses import replace
from itertools import pairwise, permutations
from random import Random

from tests.htn.support import learned, sampled
from tests.htn.test_files import write
from tests.htn.test_methods import assert_solves_new_problems
from tracelore import learn_htn
from tracelore.htn.candidates import flat_episodes
from tracelore.htn.flat.hierarchies import by_subgoals
from tracelore.htn.flat.purposes import asides_in
from tracelore.htn.flat.subgoals import Breadth
from tracelore.htn.solving import Outcome, Verdict, solve
from tracelore.traces.plans.hddl_reader import read_problem
from tracelore.traces.plans.lore_writer import literals_text

BLOCKS = """(:predicates (on ?x ?y) (down ?x) (clear ?x) (held ?x) (free))
 (:task put :parameters (?x ?y))
 (:action lift :parameters (?x) :precondition (and (down ?x) (clear ?x) (free))
  :effect (and (held ?x) (not (down ?x)) (not (clear ?x)) (not (free))))
 (:action drop :parameters (?x) :precondition (held ?x)
  :effect (and (down ?x) (clear ?x) (free) (not (held ?x))))
 (:action take :parameters (?x ?y) :precondition (and (on ?x ?y) (clear ?x) (free))
  :effect (and (held ?x) (clear ?y) (not (on ?x ?y)) (not (clear ?x)) (not (free))))
 (:action stack :parameters (?x ?y) :precondition (and (held ?x) (clear ?y))
  :effect (and (on ?x ?y) (clear ?x) (free) (not (held ?x)) (not (clear ?y))))"""


def problem(objects, tasks, state, goal="", chosen=""):
    return f"""(define (problem p) (:objects {" ".join(objects)})
      (:htn :parameters ({chosen}) :ordered-subtasks (and {tasks}))
      (:init {state}) {f"(:goal (and {goal}))" if goal else ""})"""


def solved(folder, domain, examples, new):
    """The result of learning from pairs of a problem and its plan, and the new problem's plan."""
    (plans := folder / "plans").mkdir()
    write(plans, domain__hddl=f"(define (domain d) {domain})")
    for number, (text, steps) in enumerate(examples):
        write(plans, **{f"p{number}__hddl": text, f"p{number}__plan": steps})
    result = learn_htn(plans, hold_out=0, solve=[write(folder, new__hddl=new) / "new.hddl"])
    assert result.solutions[0].verdict is Verdict.VALID
    return result, [call[0] for call in result.solutions[0].calls]


def test_an_argument_left_to_the_planner_does_not_hide_what_the_task_is_for(tmp_path):
    domain = """(:predicates (ready) (seen ?x)) (:task look :parameters (?x))
      (:action wake :effect (ready))
      (:action snap :parameters (?x) :precondition (ready) :effect (seen ?x))"""
    examples = [
        (problem("ab", "(look a) (look b)", ""), "(wake) (snap a) (snap b)"),
        (problem("abc", "(look ?x) (look a)", "", chosen="?x"), "(wake) (snap c) (snap a)"),
    ]
    result, steps = solved(tmp_path, domain, examples, problem("de", "(look e)", ""))
    task = result.domain.tasks["look"]
    assert literals_text(task.achieves, task.parameters) == "seen(?x)"
    assert [tree.text for tree in result.plans[1].trees] == ["look(c)", "look(a)"]
    assert steps == ["wake", "snap"]


def test_tidying_up_goes_with_the_task_that_made_the_mess(tmp_path):
    domain = """(:predicates (fed ?x) (dirty ?pan) (pan ?pan)) (:task feed :parameters (?x))
      (:action fry :parameters (?x ?pan) :precondition (and (pan ?pan) (not (dirty ?pan)))
       :effect (and (fed ?x) (dirty ?pan)))
      (:action wash :parameters (?pan) :effect (not (dirty ?pan)))"""

    def meal(guests):
        tasks = " ".join(f"(feed {guest})" for guest in guests)
        steps = " ".join(f"(fry {guest} p) (wash p)" for guest in guests)
        return problem(f"{guests}p", tasks, "(pan p)"), steps

    result, steps = solved(tmp_path, domain, map(meal, ["ab", "c", "de"]), meal("xyz")[0])
    assert steps == ["fry", "wash"] * 3
    assert all(plan.explained for plan in result.plans)


def test_a_task_prepares_for_later_ones_that_would_undo_it(tmp_path):
    def rebuilt(old, new):
        """Towers are listed from the table up."""
        state = f"(free) (down {old[0]}) (clear {old[-1]})"
        state += "".join(f"(on {top} {below})" for below, top in pairwise(old))
        tasks = "".join(f"(put {top} {below})" for below, top in pairwise(new))
        left, steps = list(old), []
        for below, top in pairwise(new):
            for block in (below, top):
                while block in left[1:] or (block in left and left[1:]):
                    steps.append(f"(take {left[-1]} {left[-2]}) (drop {left.pop()})")
            steps.append(f"(lift {top}) (stack {top} {below})")
        return problem(old, tasks, state, tasks.replace("put", "on")), " ".join(steps)

    examples = [rebuilt("abcd", new) for new in list(permutations("abcd"))[3::3]]
    result, _ = solved(tmp_path, BLOCKS, examples, examples[0][0])
    histories = [plan.history for plan in result.plans]
    given = replace(result.domain, methods=(), tasks={"put": result.domain.tasks["put"]})
    _, episodes = flat_episodes([(plan.source, plan.history) for plan in result.plans], given)
    asides = [jobs for episode in episodes for jobs in asides_in(episode, given)]
    new = read_problem(rebuilt("abcde", "cebda")[0], "")
    plain, prepared = (
        solve(by_subgoals(episodes, histories, given, Breadth.LEAN, others).domain, new)
        for others in ([], asides)
    )
    assert plain.outcome is Outcome.NO_PLAN
    assert [call[0] for call in prepared.calls].count("stack") == 4


def test_a_step_that_is_taken_for_two_reasons_gets_a_method_for_each(tmp_path):
    domain = """(:predicates (paid ?x) (void ?x) (closed ?x) (open ?x)) (:task settle)
      (:action close :parameters (?x) :effect (closed ?x))
      (:action pay :parameters (?x) :precondition (open ?x)
       :effect (and (paid ?x) (not (open ?x))))"""

    def books(kinds):
        names = [f"b{number}" for number in range(len(kinds))]
        pairs = list(zip(kinds, names, strict=True))
        steps = [f"(pay {name})" for kind, name in pairs if kind == "open"]
        steps += [f"(close {name})" for name in names]
        state = " ".join(f"({kind} {name})" for kind, name in pairs)
        return problem(names, "(settle)", state), " ".join(steps)

    chance = Random(1)
    examples = [books(chance.choices(["paid", "void", "open"], k=6)) for _ in range(8)]
    result, steps = solved(tmp_path, domain, examples, books(["open", "void", "open"])[0])
    assert sorted(steps) == ["close"] * 3 + ["pay"] * 2
    assert sum("close" in method.name for method in result.domain.methods) == 2


def test_a_method_requires_the_goal_that_its_steps_cannot_bring_about():
    def plan(name, there):
        steps = f"  drive({name})\n" * (not there) + f"  sign({name})\n"
        return f"plan:\n {{{f'there({name})' * there}}}\n visit({name}):\n{steps}"

    actions = "action drive(?x):\n effects there(?x)\naction sign(?x):\n effects signed(?x)\n"
    plans = "".join(plan(name, there=name != "a") for name in "abcdefgh")
    short, long = learned(actions + plans).domain.methods
    assert literals_text(short.requires, short.parameters) == "there(?x)"
    assert literals_text(long.requires, long.parameters) == "!there(?x)"


def test_parts_of_the_world_that_no_plan_visits_do_no_harm():
    small, large = (learned(sampled("office", plans=30, wings=n)[0]).domain for n in (1, 8))
    assert large.actions == small.actions
    assert_solves_new_problems(large, "office")


def test_with_no_goal_a_habit_that_no_action_requires_is_kept(tmp_path):
    domain = """(:types van place) (:task survey :parameters (?p - place))
      (:predicates (at ?v - van ?p - place) (seen ?p - place))
      (:action go :parameters (?v - van ?a ?b - place) :precondition (at ?v ?a)
       :effect (and (at ?v ?b) (not (at ?v ?a))))
      (:action look :parameters (?v - van ?p - place) :effect (seen ?p))"""

    def tour(places):
        tasks = " ".join(f"(survey {place})" for place in places[1:])
        steps = " ".join(f"(go v {a} {b}) (look v {b})" for a, b in pairwise(places))
        return problem(["v - van", *places, "- place"], tasks, f"(at v {places[0]})"), steps

    examples = map(tour, ["abcd", "badc", "cabd", "dcba"])
    _, steps = solved(tmp_path, domain, examples, tour("xyz")[0])
    assert steps == ["go", "look"] * 2
