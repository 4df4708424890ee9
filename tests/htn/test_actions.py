from itertools import product
from random import Random

import pytest

from benchmarks.htn_plans import fixed_in, true_domain
from tests.htn.support import learned, leaves, run_step, sampled
from tracelore.htn.model import Basis
from tracelore.traces.plans.lore_writer import action_text, conditions_text


def test_effects_and_preconditions_are_lifted():
    result = learned("""
        plan:
          objects hall, attic: room
          {at(hall), stairs(hall, attic)}
          climb(hall, attic)
          {at(attic), stairs(hall, attic)}
    """)
    assert action_text(result.domain.actions["climb"]).splitlines() == [
        "action climb(?from: room, ?to: room):",
        "  requires at(?from), stairs(?from, ?to)",
        "  effects at(?to), !at(?from)",
    ]
    assert str(result.domain.actions["climb"].evidence) == "forced, 1 plan"


def test_an_effect_that_either_action_could_have_is_only_suggested():
    result = learned("plan:\n {}\n knock\n ring\n {answered}")
    evidence = [e for a in result.domain.actions.values() for e in a.effect_evidence.values()]
    assert [(e.basis, e.plans) for e in evidence] == [(Basis.SUGGESTED, 1)]


def test_an_action_deletes_what_it_requires_rather_than_what_it_does_not():
    result = learned("""
        plan:
          {lit}
          wait
          snuff
          {}
        plan:
          {}
          wait
    """)
    assert conditions_text(result.domain.actions["snuff"]) == "requires lit; effects !lit"


def test_an_argument_gets_the_lowest_type_that_fits():
    result = learned("""
        types cat, dog: pet
        plan:
          objects tom: cat
          objects rex: dog
          {}
          feed(tom)
          feed(rex)
          walk(rex)
    """)
    types = {name: action.parameters[0].type for name, action in result.domain.actions.items()}
    assert types == {"feed": "pet", "walk": "dog"}


def test_states_are_completed_backwards_when_there_is_no_initial_one():
    plan = learned("plan:\n {!open, ...}\n push\n {open, heavy, ...}").plans[0]
    assert (plan.state(0), plan.state(1)) == (["heavy"], ["heavy", "open"])


@pytest.mark.parametrize("name", ["office", "cafe", "rollout"])
def test_sparse_observations_give_the_true_effects_and_states(name):
    text, samples = sampled(name, plans=30, atoms=0.3, trees=1)
    result = learned(text)
    for action in true_domain(name).actions.values():
        found = result.domain.actions[action.name]
        assert set(found.effects) == set(action.effects)
        assert set(found.requires) >= set(action.requires)
    for plan, (world, trees) in zip(result.plans, samples, strict=True):
        state = world.state
        for time, step in enumerate(leaves(trees), 1):
            state = run_step(result.domain.actions[step.call[0]], step.call[1:], state)
            assert state == step.after | fixed_in(world, result.domain) == plan.history.state(time)


def test_conflicts_and_forced_effects_agree_with_brute_force():
    chance = Random(4)
    for _ in range(150):
        plans = [
            (
                chance.random() < 0.5,
                chance.choices("abc", k=chance.randint(1, 3)),
                chance.random() < 0.5,
            )
            for _ in range(3)
        ]
        models = [
            dict(zip("abc", each, strict=True)) for each in product([None, True, False], repeat=3)
        ]
        fitting = [
            model
            for model in models
            if all(
                [first, *(model[s] for s in steps if model[s] is not None)][-1] == last
                for first, steps, last in plans
            )
        ]
        result = learned(
            "".join(
                "\n ".join(["plan:", f"{{{'p' * first}}}", *steps, f"{{{'p' * last}}}\n"])
                for first, steps, last in plans
            )
        )
        assert result.consistent == bool(fitting)
        if fitting:
            found = dict.fromkeys("abc")
            for name, action in result.domain.actions.items():
                for effect, evidence in action.effect_evidence.items():
                    found[name] = effect.positive
                    forced = all(model[name] == effect.positive for model in fitting)
                    assert (evidence.basis is Basis.FORCED) == forced
            assert found in fitting


def test_a_conflict_names_its_few_lines_and_spares_the_other_plans():
    result = learned("""
        plan first:
          {}
          press
          {on}
        plan second:
          {}
          press
          {on}
        plan third:
          {}
          press
          {}
    """)
    (problem,) = result.problems
    assert problem.place.line == 12
    assert sorted(place.line for place in problem.related) == [2, 3, 4, 10, 11]
    assert "--noise" in problem.message
    assert [plan.name for plan in result.plans] == ["first", "second"]


def test_a_change_that_no_step_could_make_is_a_conflict():
    (problem,) = learned("plan:\n {}\n paint(door)\n {red(wall)}").problems
    assert "red(wall) is false at line 2 and is true at line 4" in problem.message


def test_two_observations_of_one_state_must_agree():
    assert not learned("plan:\n {}\n {on, ...}\n press").consistent


def test_a_written_action_is_held_fixed():
    written = "action press:\n requires ready\n effects on\n"
    result = learned(written + "plan:\n {ready, warm}\n press\n wait\n {ready, warm, on}")
    assert conditions_text(result.domain.actions["press"]) == "requires ready; effects on"
    assert not result.domain.actions["wait"].effects
    (problem,) = learned(written + "plan:\n {}\n press").problems
    assert "must be true for press at line 6" in problem.message


def test_noise_is_found_and_listed():
    clean, samples = sampled("rollout", plans=40, trees=1, flipped=0.03)
    assert not learned(clean).consistent
    result = learned(clean, noise=0.05)
    assert result.consistent
    for action in true_domain("rollout").actions.values():
        assert set(result.domain.actions[action.name].effects) == set(action.effects)
    flipped = 0
    for plan, (world, trees) in zip(result.plans, samples, strict=True):
        states = [
            world.state,
            *(step.after | fixed_in(world, result.domain) for step in leaves(trees)),
        ]
        flipped += sum(len(o.true ^ states[o.time]) for o in plan.source.plan.observations)
    assert len(result.wrong) == pytest.approx(flipped, rel=0.05)


def test_more_noise_than_allowed_is_an_error():
    text, _ = sampled("rollout", plans=10, trees=1, flipped=0.1)
    assert "more than --noise 0.01 allows" in learned(text, noise=0.01).problems[-1].message


def test_one_wrong_observation_among_a_few_plans_is_overruled():
    result = learned("plan:\n {}\n press\n {on}\n" * 5 + "plan:\n {}\n press\n {}", noise=0.1)
    assert [(each.atom, each.observed, each.place.line) for each in result.wrong] == [
        ("on", False, 24)
    ]


def test_a_precondition_that_always_held_is_kept_though_no_step_supplies_it():
    plan = """
        plan:
          {solid(a), solid(b), free(a), free(b)}
          take(a)
          {solid(a), solid(b), free(b)}
          crush(b)
          {solid(a), free(b)}
    """
    assert "solid(?x)" in conditions_text(learned(plan).domain.actions["take"]).split(";")[0]


def test_an_atom_that_is_required_and_never_seen_again_is_taken_to_be_used_up():
    plan = "plan:\n {}\n buy(t)\n ride(t)\n {arrived, ...}\n wait\n"
    first = "plan:\n {}\n buy(t)\n {has(t)}\n"
    assert "!has(?x)" in conditions_text(learned(first + plan).domain.actions["ride"])
    again = plan + " {has(t), ...}\n"
    assert "!has(?x)" not in conditions_text(learned(first + again).domain.actions["ride"])


def test_an_action_that_destroys_is_not_let_loose_on_what_it_never_met():
    plan = """
        plan:
          {soft(a), hard(b), gold(c)}
          fire(a)
          {hard(b), gold(c)}
          fire(b)
          {gold(c)}
    """
    assert conditions_text(learned(plan).domain.actions["fire"]).startswith("requires !gold(?x);")
