import random
from functools import cache

import pytest

from tests.learning.back_ends import use_kernel
from tests.learning.brute_force import up_to
from tests.oracles import holds
from tracelore.deadline import Deadline
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.result import Outcome
from tracelore.learning.search import enumeration, sample
from tracelore.logic.checking import check
from tracelore.model.log import Label, Log, Trace
from tracelore.traces.lore import read_lore
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

TARGETS = ["G(a -> F b)", "a U X b", "F(a & X a)", "N N b", "G(b -> N b)"]
holds_in = cache(holds)


def learn(log, deadline=None, **options):
    log = read_lore(log, "test.lore") if isinstance(log, str) else log
    return Learner(log, LearnOptions(per="id", timeout=60, **options)).learn(deadline)


def problem(rng, count, most_slices):
    """Traces of interleaved slices, and each one's slices and label."""
    while True:
        target, traces, judged = parse_formula(rng.choice(TARGETS)), [], []
        for _ in range(count):
            words = [rng.choices("ab", k=rng.randint(1, 5)) for _ in range(3 * most_slices)]
            words = [tuple(frozenset(event) for event in word) for word in words]
            words.sort(key=lambda word: not holds_in(target, word))
            words = words[: rng.randint(1, most_slices)] + words[-1:] * rng.randint(0, 1)
            order = [key for key, word in enumerate(words) for _ in word]
            rng.shuffle(order)
            rests, good = list(map(iter, words)), all(holds_in(target, word) for word in words)
            states = [next(rests[key]) for key in order]
            traces.append(Trace.of(states, Label(not good), attributes={"id": map(str, order)}))
            judged.append((words, good))
        if 1 < sum(good for _, good in judged) < count - 1:
            return Log.of(traces, "ab"), judged


def errors(formula, judged):
    return sum(all(holds_in(formula, w) for w in words) != good for words, good in judged)


@pytest.mark.parametrize(
    ("engine", "compiled", "most_slices", "noise"),
    [
        ("auto", False, 40, 0),
        ("search", True, 40, 0),
        ("search", True, 3, 0.2),
        ("sat", False, 3, 0),
    ],
)
def test_sizes_agree_with_brute_force(monkeypatch, engine, compiled, most_slices, noise):
    monkeypatch.setattr(enumeration, "_FREE_GROWTH_NANOSECONDS", -1e18)
    monkeypatch.setattr(sample, "_FIRST_WORDS", 0)
    rng = random.Random(most_slices)
    for _ in range(4):
        log, judged = problem(rng, 10, most_slices)
        with use_kernel(compiled):
            result = learn(log, engine=engine, noise=noise, max_size=4)
        fitting = (f.size for f in up_to("ab", 4) if errors(f, judged) <= noise * 10)
        assert (result.size if result.fits else None) == next(fitting, None)
        assert not result.fits or len(result.misclassified) == errors(result.formula, judged)


def test_with_no_time_the_last_resort_fits_the_slices():
    log, judged = problem(random.Random(1), 12, 5)
    assert errors(learn(log, Deadline(0)).formula, judged) == 0


def test_one_broken_slice_makes_a_trace_negative():
    result = learn(
        "+ open(id=1) open(id=2) close(id=2) close(id=1)\n"
        "- open(id=1) open(id=2) close(id=2) close(id=2)"
    )
    assert str(result.formula) == "F close" and result.spec_file.specs[0].per == ("id",)


def test_an_event_with_no_key_joins_the_slices_if_the_answer_names_it():
    result = learn(
        "+ open(id=1) tick close(id=1) stop\n+ stop open(id=1) close(id=1)\n"
        "- open(id=1) stop close(id=1)\n- open(id=2) close(id=2) tick open(id=1) stop close(id=1)"
    )
    [checked] = check(result.log, result.spec_file.specs).specs
    assert "stop" in result.formula.propositions() and '"stop"' in result.proved_over
    assert not len(checked.violations) and len({each.trace for each in checked.caught}) == 2


def test_a_negative_trace_with_only_good_slices_is_a_conflict():
    result = learn("+ a(id=1)\n+ b(id=1)\n- a(id=1) b(id=2)")
    assert result.outcome is Outcome.INSEPARABLE and result.conflicts == ((0, 2),)
    with pytest.raises(InputError, match="no slice of it can break"):
        learn("+ a(id=1)\n- b")
