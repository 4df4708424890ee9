import json
import re
from itertools import product
from random import Random
from xml.etree import ElementTree

import pytest

from tests.oracles import EVERY_OPERATOR, holds, random_formula, random_trace
from tracelore.logic.automata.alternating import to_alternating
from tracelore.logic.automata.edges import edges
from tracelore.logic.automata.exports import to_dot, to_hoa, to_mermaid
from tracelore.logic.automata.rewards import reward_machine
from tracelore.logic.automata.translation import to_dfa
from tracelore.logic.dialects import NoSuchForm, to_ltlf2dfa, to_spot
from tracelore.logic.english import english
from tracelore.logic.explanation import Relation, compare, explain
from tracelore.logic.reasoning import language_key, witness
from tracelore.views.automaton import automaton_svg, automaton_view
from tracelore_grammar.formula import Formula, Op, prop
from tracelore_grammar.parser import parse_formula as parse

LETTERS = [frozenset("".join(parts)) for parts in product(["", "p"], ["", "q"], ["", "r"])]


def formulas(seed, count, largest=12):
    rng = Random(seed)
    return [random_formula(rng, "pqr", rng.randint(1, largest)) for _ in range(count)]


@pytest.mark.parametrize("one_event", [False, True])
def test_exactly_one_edge_fits_each_letter(one_event):
    letters = [letter for letter in LETTERS if len(letter) < 2 or not one_event]
    for formula in formulas(1, 120):
        dfa = to_dfa(formula, one_event=one_event)
        labelled = edges(dfa)
        for state, letter in product(range(len(dfa)), letters):
            fitting = [e.target for e in labelled if e.source == state and holds(e.guard, [letter])]
            assert fitting == [dfa.step(state, letter)], formula


def test_labels_stay_short_with_many_propositions():
    formula = parse(" & ".join(f"G(a{i} -> b{i})" for i in range(20)))
    assert [edge.guard.size for edge in edges(to_dfa(formula))] == [79, 79, 1]


def total_reward(machine, trace):
    state, total = machine.start, 0
    for letter in trace:
        [(state, reward)] = [
            (edge.target, reward)
            for edge, reward in machine.transitions
            if edge.source == state and holds(edge.guard, [letter])
        ]
        total += reward
    return total


def test_the_reward_machine_agrees_with_the_definition():
    rng = Random(2)
    for formula in formulas(2, 150):
        states, dfa = to_alternating(formula), to_dfa(formula)
        machine = reward_machine(dfa, edges(dfa))
        assert len(states) <= formula.size
        for length in (1, 2, 3, 6):
            trace = random_trace(rng, "pqr", length).states
            assert total_reward(machine, trace) == holds(formula, trace)


def test_examples_are_right_and_start_with_a_shortest():
    for formula in formulas(3, 200):
        found = explain(formula)
        for traces, wanted in ((found.accepted, formula), (found.rejected, ~formula)):
            assert all(holds(wanted, trace.states) for trace in traces)
            assert len(traces[0] if traces else ()) == len(witness(wanted) or ())
        assert (found.satisfiable, found.valid) == (bool(found.accepted), not found.rejected)


@pytest.mark.parametrize(
    ("first", "second", "relation"),
    [
        ("G F a", "F G a", Relation.EQUIVALENT),
        ("X a", "N a", Relation.STRONGER),
        ("a W b", "a U b", Relation.WEAKER),
        ("F a", "F b", Relation.INCOMPARABLE),
    ],
)
def test_comparisons(first, second, relation):
    found = compare(parse(first), parse(second))
    assert found.relation is relation
    assert not found.only_first or holds(found.first & ~found.second, found.only_first.states)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("G(!a | F b)", "Whenever a holds, b holds then or later."),
        ("a R (!b | a)", "Whenever b holds, a holds then or earlier."),
        ("G(a -> (b | X(b | X b)))", "Whenever a holds, b holds then or within the next 2 steps."),
        ("G(a -> X(b | X b))", "Whenever a holds, b holds within the next 2 steps."),
        ("F(a & X F(a & X F a))", "a holds at least 3 times."),
        ("G !(a & b) & F c", "a and b never hold together. c holds at some step."),
        ("G(a -> F[<=2s] b)", "Whenever a holds, b holds within the next 2 s."),
        ("G(a -> F[15s,3h] b)", "Whenever a holds, b holds at some point 15 s to 3 h later."),
        ("!F[<=1h] a", "a does not hold at any step within 1 h of the start."),
        ("G(a -> !c S b)", "Whenever a holds, b holds then or earlier, with no c since."),
        (
            "(a U b) U (c & X q)",
            "Condition 1 holds from the start until condition 2 holds, which must come."
            " Condition 1, at a step, means that a holds from then until b holds, which must"
            " come. Condition 2, at a step, means that c holds, and q holds at the next step.",
        ),
        ("N a", "a holds at step 2, if there is one."),
        ("X !a", "The trace reaches step 2, where a does not hold."),
        (
            "F r -> (!a U r)",
            "Before the first r, if one comes, a never holds.",
        ),
        (
            "!q W (q & G(a -> X b))",
            "Taking the stretch from the first q on (if there is one) as a trace:"
            " whenever a holds, b holds at the next step.",
        ),
    ],
)
def test_english(text, words):
    assert english(parse(text)) == re.sub(r"(?<!as )\b([abcqr])\b(?! step,)", r'"\1"', words)


def test_formulas_that_read_alike_mean_the_same():
    meanings = {}
    rng = Random(4)
    mixed = [
        random_formula(rng, "pq", rng.randint(2, 5), EVERY_OPERATOR, ["steps"]) for _ in range(3000)
    ]
    for formula in [*formulas(4, 3000, largest=7), *mixed]:
        other = meanings.setdefault(english(formula), formula)
        assert other is formula or language_key(other) == language_key(formula), (other, formula)


def test_a_very_deep_formula_is_explained():
    formula = prop("a")
    for _ in range(1100):
        formula = Formula(Op.NEXT, formula)
    found = explain(formula)
    assert (found.english, len(found.accepted[0])) == (f"The trace satisfies {formula}.", 1101)


def test_other_tools_get_their_own_next_and_names():
    formula = parse('X "Send Fine" & N(send_fine W last_one) & last')
    assert to_spot(formula) == '(X[!]("Send Fine") & X(send_fine W last_one)) & X(false)'
    expected = "(X(send_fine_) & WX(p_last_one R (send_fine | p_last_one))) & last"
    assert to_ltlf2dfa(formula) == expected


def test_other_tools_get_what_they_can_say_of_bounds_and_the_past():
    assert to_spot(parse("F[1,2] a")) == "X[!](a | X[!](a))"
    expected = "H(ship -> WY(!(!pay S !p_start))) & O(WY(false) & a)"
    assert to_ltlf2dfa(parse("G(ship -> Z(pay T start)) & a")) == expected
    for export, text in [(to_spot, "O a"), (to_spot, "F[<=1s] a"), (to_ltlf2dfa, "G(O a -> F b)")]:
        with pytest.raises(NoSuchForm):
            export(parse(text))


def test_names_stay_text_in_every_export():
    dfa = to_dfa(Formula(Op.EVENTUALLY, prop('<i>"];\n')))
    labelled = edges(dfa)
    assert 'AP: 1 "<i>\\"];\\\\n"' in to_hoa(dfa, labelled, "x")
    assert "State: 0\n[!0] 0\n[0] 1\nState: 1 {0}\n[t] 1" in to_hoa(dfa, labelled, "x")
    assert '0 -> 1 [label="\\"<i>\\\\\\"];\\\\n\\""];' in to_dot(dfa, labelled)
    assert "<i>" not in to_mermaid(dfa, labelled)
    texts = ElementTree.fromstring(automaton_svg(automaton_view(dfa))).itertext()
    assert '"<i>\\"];\\n"' in texts


def test_every_small_automaton_is_drawn_with_all_its_edges():
    for formula in formulas(5, 150):
        view = automaton_view(to_dfa(formula))
        texts = set(ElementTree.fromstring(automaton_svg(view)).itertext())
        assert {str(edge.guard) for edge in view.edges} <= texts


def test_the_command_shows_times_and_says_what_is_undecided(in_process):
    assert re.search(r"- ask \ds reply", in_process("explain", "G(ask -> F[<=2s] reply)")[1])
    document = json.loads(in_process("explain", "F[<=1s] F[<=1s] a & G[<=2s] !a", "--json")[1])
    assert [document[key] for key in ("satisfiable", "valid", "automaton")] == [None, False, None]


def test_the_command_explains_and_refuses(tracelore):
    document = tracelore("explain", "a U b", "--json").json
    assert (document["accepted"][0], document["automaton"]["states"]) == ([["b"]], 3)
    done = tracelore("explain", "F a & F b & F c", "--max-states", 4)
    assert done.returncode == 2 and "limit of 4 states" in done.stderr
