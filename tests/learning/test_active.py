import json
import shlex
import sys
from functools import partial
from itertools import product
from random import Random

import pytest

from tests.oracles import holds, random_formula
from tracelore.learning.active.learner import ActiveLearner
from tracelore.learning.active.loops import learn_from, learn_target
from tracelore.learning.active.options import ActiveOptions, CommandOptions
from tracelore.learning.active.oracles import CommandOracle
from tracelore.learning.active.questions import best_split, next_question
from tracelore.learning.active.result import Ending
from tracelore.learning.learner import Learner
from tracelore.model.log import Label, Trace
from tracelore.traces.journal import Journal
from tracelore.traces.lore import read_lore
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

LETTERS = [frozenset(letter) for letter in ("", "p", "q", "pq")]
WORDS = [word for length in range(1, 5) for word in product(LETTERS, repeat=length)]


def agree(a, b, words=WORDS):
    return all(holds(a, word) == holds(b, word) for word in words)


def answers_as(formula, trace):
    return holds(formula, trace.states)


def learner_of(text):
    return Learner(read_lore(text, "test.lore"))


def test_the_papers_targets_need_no_more_than_its_examples():
    targets = map(parse_formula, ["X p", "p & X q", "X(p & q)", "N(p & q)", "p U q", "p R q"])
    examples = 0
    for target in targets:
        result = learn_target(ActiveLearner("pqr"), target)
        assert result.ending is Ending.EXACT and result.learned.minimal
        assert agree(result.formula, target)
        examples += result.positives + result.negatives
    assert examples <= 46


@pytest.mark.parametrize("seed", range(12))
def test_a_random_target_is_learned_from_true_counterexamples(seed):
    target = random_formula(Random(seed), "pq", 5)
    result = learn_target(ActiveLearner("pq"), target)
    assert result.ending is Ending.EXACT and agree(result.formula, target)
    assert result.formula.size <= target.size
    for step in result.rounds:
        good = step.trace.label is Label.POSITIVE
        assert holds(target, step.trace.states) == good != holds(step.guess, step.trace.states)


def test_with_one_event_a_step_only_such_traces_count():
    target = parse_formula("G(p -> !q) & F q")
    result = learn_target(ActiveLearner("pq", ActiveOptions(one_event=True)), target)
    assert (str(result.formula), result.ending) == ("F q", Ending.EXACT)
    assert all(len(state) == 1 for trace in result.log for state in trace.states)


@pytest.mark.parametrize(
    ("options", "ending"),
    [
        ({"questions": 2}, Ending.OUT_OF_QUESTIONS),
        ({"timeout": 0}, Ending.OUT_OF_TIME),
        ({"max_size": 2}, Ending.NO_FORMULA),
        ({"pattern": "G ?a"}, Ending.NO_FORMULA),
    ],
)
def test_a_guess_is_never_called_exact(options, ending):
    learner = ActiveLearner("pq", ActiveOptions(**options))
    assert learn_target(learner, parse_formula("p U X q")).ending is ending


def test_a_target_that_contradicts_the_examples_is_refused():
    learner = ActiveLearner("pq", log=read_lore("+ p\n+ q", "old.lore"))
    with pytest.raises(InputError, match=r"old\.lore:2: the target gives this trace the other"):
        learn_target(learner, parse_formula("p"))


def test_yes_and_no_are_enough():
    target = parse_formula("p U q")
    result = learn_from(ActiveLearner("pq", ActiveOptions(confirm=4)), partial(answers_as, target))
    assert result.ending is Ending.CONFIRMED and agree(result.formula, target)
    assert len({step.trace.states for step in result.rounds}) == len(result.rounds)


def test_random_tests_find_what_no_small_rival_points_to():
    target = parse_formula("X X X X p")
    result = learn_from(ActiveLearner("p", ActiveOptions(confirm=1)), partial(answers_as, target))
    assert result.formula is target


def test_the_question_halves_the_candidates_in_the_fewest_steps():
    candidates = [parse_formula(text) for text in ("X p", "X q", "X !p", "X !q")]
    question = best_split(candidates, "pq")
    assert len(question.trace) == 2 and len(question.accepting) == len(question.rejecting) == 2
    assert all(holds(f, question.trace.states) == (f in question.accepting) for f in candidates)


def test_a_difference_past_the_short_traces_is_found_even_after_a_skip():
    candidates = [parse_formula("X " * 9 + name) for name in "pq"]
    first = best_split(candidates, "pq").trace.states
    second = best_split(candidates, "pq", {first}).trace.states
    assert first != second
    assert all(holds(candidates[0], w) != holds(candidates[1], w) for w in (first, second))


def test_questions_follow_an_event_log_and_never_repeat():
    learner = learner_of("+ open close\n- open\n? close\n? close open")
    known = [*learner.log]
    for _ in range(4):
        question = next_question(learner, known[4:])
        assert question.accepting and question.rejecting
        assert question.trace.label is Label.UNLABELLED
        assert all(len(state) == 1 for state in question.trace.states)
        assert question.trace.states not in [trace.states for trace in known]
        known.append(question.trace)


@pytest.mark.parametrize("text", ["", "+ {}", "+ a\n- a"])
def test_there_may_be_nothing_to_ask(text):
    assert next_question(learner_of(text)) is None


def test_the_journal_keeps_what_was_there_and_takes_back_only_its_own(tmp_path):
    path = tmp_path / "answers.lore"
    path.write_bytes(b"props p\r\n- p  # mine")
    learner = ActiveLearner(["p", "two words"], journal=Journal(path))
    learner.answer(Trace.of(["two words"]), True)
    learner.answer(Trace.of(["p", "p"]), False)
    assert learner.undo().trace.label is Label.NEGATIVE
    assert path.read_bytes() == b'props p\r\n- p  # mine\r\nprops "two words"\r\n+ "two words"\r\n'
    assert learner.undo() and learner.undo() is None
    assert len(Journal(path).log) == 1


def test_a_journal_that_cannot_be_written_fails_before_any_question(tmp_path):
    with pytest.raises(InputError, match="cannot write this file"):
        ActiveLearner("p", journal=Journal(tmp_path / "missing" / "answers.lore"))


def ask(command, states=("p",), **options):
    return CommandOracle(command, CommandOptions(**options))(Trace.of(states))


@pytest.mark.parametrize(
    ("command", "answer"),
    [("echo Yes", True), ("echo busy; echo no", False), ("echo skip", None)]
    + [(f"exit {status}", answer) for status, answer in [(0, True), (1, False), (125, None)]],
)
def test_a_command_answers_in_words_or_by_status(command, answer):
    assert ask(command) is answer


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("echo KeyError >&2; exit 1", 'failed with status 1, saying "KeyError"'),
        ("echo yes; exit 3", "failed with status 3"),
        ("echo rejected", 'printed "rejected"'),
    ],
)
def test_a_fault_of_the_command_is_no_answer(command, message):
    with pytest.raises(InputError, match=message):
        ask(command)


def test_a_command_that_hangs_is_stopped():
    with pytest.raises(InputError, match=r"gave no answer in 0\.05 s"):
        ask("sleep 30", oracle_timeout=0.05)


def test_names_reach_the_command_as_text(tmp_path):
    name, seen = "it's $(echo x); `echo y`", tmp_path / "seen"
    ask(f"cat > {shlex.quote(str(seen))}", [name, []])
    assert json.loads(seen.read_text()) == [[name], []]
    ask(f"cat > {shlex.quote(str(seen))}", [name, []], oracle_format="lore")
    assert read_lore(seen.read_text(), "seen")[0].states == Trace.of([name, []]).states


def test_the_command_line_with_a_target(tracelore):
    done = tracelore("active", "--props", "p,q,r", "--target", "p U q", "--json")
    assert done.returncode == 0
    assert done.json.items() >= {"formula": "p U q", "size": 3, "exact": True}.items()
    assert done.json["positives"] + done.json["negatives"] == len(done.json["rounds"])


@pytest.mark.skipif(sys.platform == "win32", reason="needs grep")
def test_the_command_line_with_a_command(tracelore):
    done = tracelore("active", "--props", "p,q", "--oracle", "grep -q q", "--confirm", 3)
    assert done.returncode == 0 and done.stdout.startswith("F q\n")


def test_a_person_can_skip_undo_give_examples_stop_and_resume(tracelore, tmp_path):
    typed = "n\nwhat\ns\ny\nu\n+ {} typo\n+ {} q\nq\n"
    first = tracelore("active", "--props", "p,q", "--json", stdin=typed)
    assert '"typo" is not among the propositions' in first.stderr
    assert (first.json["positives"], first.json["negatives"]) == (1, 1)
    saved = (tmp_path / "answers.lore").read_text()
    assert [line[0] for line in saved.splitlines()] == ["p", "-", "?", "+"]
    second = tracelore("active", "answers.lore", "--json", stdin="n\n")
    assert (second.json["positives"], second.json["negatives"]) == (1, 2)
    assert (tmp_path / "answers.lore").read_text().startswith(saved)


def test_a_person_who_contradicts_themselves_can_undo_it(tracelore):
    done = tracelore("active", "--props", "p", "--json", stdin="+ p\n- p\ny\n")
    assert "both positive and negative" in done.stderr
    assert (done.returncode, done.json["positives"], done.json["negatives"]) == (0, 1, 0)


@pytest.mark.skipif(sys.platform == "win32", reason="needs grep")
def test_a_formula_whose_tests_were_cut_short_is_not_confirmed(tracelore):
    asking = "--props", "p,q", "--oracle", "grep -q q", "--confirm", 3
    done = tracelore("active", *asking, "--tests", 100, "--questions", 40, "--json")
    assert (done.json["formula"], done.json["ending"]) == ("F q", "out of questions")


def test_a_target_about_the_past_is_learned_with_past_operators():
    target = parse_formula("G(q -> O p)")
    result = learn_target(ActiveLearner("pq", ActiveOptions(operators="G,O,|,!")), target)
    assert result.ending is Ending.EXACT and result.formula is target
