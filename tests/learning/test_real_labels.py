import random

import pytest

import tracelore
from tests.oracles import holds
from tracelore.deadline import Deadline
from tracelore.learning import shortening
from tracelore.learning.classification import one_against_rest
from tracelore.learning.classification.learner import ClassLearner, apply_classifier
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.learner import Learner
from tracelore.learning.options import LearnOptions
from tracelore.learning.result import Outcome
from tracelore.logic.english import english
from tracelore.model.log import Label, Log, Trace
from tracelore.views.json.learn import learned_json
from tracelore.views.outline import blocks
from tracelore.views.reports import learn as learn_report
from tracelore_grammar.source import InputError


@pytest.fixture(autouse=True)
def brief(monkeypatch):
    monkeypatch.setattr(shortening, "_NANOSECONDS", 30e6)
    monkeypatch.setattr(one_against_rest, "_SIZING_NANOSECONDS", 0)
    monkeypatch.setattr(one_against_rest, "_LEAST_SIZING_NANOSECONDS", 15e6)


def cases(is_bad, count=300, flips=0.0, seed=0, **columns):
    """Orders, and the numbers of those whose label was flipped."""
    rng, traces, flipped = random.Random(seed), [], []
    for number in range(count):
        events = ["order", *rng.choices(["check", "retry", "mail"], k=rng.randint(1, 5))]
        facts = {"amount": rng.randrange(0, 1000, 10), "region": rng.choice(["n", "s", "e"])}
        bad = is_bad(events, facts)
        flipped += [number] * (wrong := rng.random() < flips)
        facts |= {name: values[bad ^ wrong] for name, values in columns.items()}
        attributes = {
            name: [str(value)] + [""] * (len(events) - 1) for name, value in facts.items()
        }
        traces.append(Trace.of(events, Label(bad ^ wrong), attributes=attributes))
    return Log.of(traces), tuple(flipped)


def learn(log, **options):
    return Learner(log, LearnOptions(timeout=60, **options)).learn()


def classify(log, **options):
    return ClassLearner(log, ClassifyOptions(timeout=60, **options)).learn()


def unchecked(events, facts):
    return "check" not in events


def test_thresholds_and_values_are_found_where_they_matter_only_together():
    log, _ = cases(lambda e, f: f["amount"] > 500 and f["region"] == "n")
    result = learn(log)
    assert result.minimal and result.size == 3 and "region == 'n'" in str(result.formula)
    fresh, _ = cases(lambda e, f: f["amount"] > 500 and f["region"] == "n", seed=1)
    checked = tracelore.check(fresh, result.formula).specs[0]
    assert len(checked.violations) < 6 and len(checked.caught) > 40
    assert learn(log, ignore="amount").outcome is Outcome.INSEPARABLE


def test_a_saved_threshold_needs_its_column():
    result = classify(cases(lambda e, f: f["amount"] > 500, 60)[0])
    assert result.classifier.formulas["negative"].size == 1
    with pytest.raises(InputError, match="amount"):
        apply_classifier(result.classifier, Log.of([Trace.of(["order"])]))


def test_a_column_that_restates_the_label_is_pointed_out_and_not_used():
    result = learn(cases(unchecked, outcome=["fine", "failed"])[0])
    assert str(result.formula) == "F check" and '"outcome" only restates' in result.notes[0].message
    alone = learn(cases(lambda e, f: False, flips=0.5, tier=["gold", "basic"])[0])
    assert "tier" in str(alone.formula) and '"tier" alone decides' in alone.notes[0].message


def test_no_credential_enters_a_formula():
    log, _ = cases(lambda e, f: False, flips=0.5, password=["Sw0rdfish", "hunter2"])
    assert "Sw0rdfish" not in str(document := learned_json(learn(log)))
    assert "hunter2" not in str(document)


def test_with_conflicting_labels_learn_leads_with_a_short_formula_and_its_mistakes():
    log, flipped = cases(unchecked, flips=0.05)
    result = learn(log)
    assert result.outcome is Outcome.INSEPARABLE and result.formula is None
    assert str(result.short.formula) == "F check" and result.short.misclassified == flipped
    assert next(blocks(learn_report.outline(result))).content[0].formula is result.short.formula


def test_a_search_that_is_paused_before_its_short_formula_says_so_and_goes_on():
    search = Learner(cases(unchecked, flips=0.05)[0])
    assert search.learn(Deadline(0)).unsettled
    assert (result := search.learn()).short and not result.unsettled


def test_a_list_of_exceptions_comes_with_the_rule_and_a_long_rule_does_not(monkeypatch):
    rng = random.Random(1)
    words = sorted({tuple(rng.choices("abcd", k=9)) for _ in range(200)})
    traces = [
        Trace.of(word, Label((word[-1] != "a") ^ (n in (7, 90)))) for n, word in enumerate(words)
    ]
    monkeypatch.setattr(shortening, "_DUE", 0)
    search = Learner(traces, LearnOptions(timeout=60))
    result = search.learn(Deadline(0.1))
    while result.unsettled and search.work < 300e6:
        result = search.learn(Deadline(0.1))
    assert all(holds(result.formula, t.states) == (not t.label) for t in traces)
    assert result.size > 10 and result.short.misclassified == (7, 90)
    rule = [Trace.of(w, Label(w.count("a") < 3)) for w in words]
    assert learn(rule).short is None


def test_a_count_is_said_as_one():
    def retried(events, facts):
        return events.count("retry") >= 3

    assert "at most twice" in english(learn(cases(retried)[0]).same_as)
    noisy = classify(cases(retried, 600, flips=0.01)[0]).classifier.formulas["negative"]
    assert "at least 3 times" in english(noisy)


def test_a_size_limit_with_noise_gives_the_best_that_fits():
    log, flipped = cases(unchecked, flips=0.1)
    result = learn(log, max_size=2, noise=0.01)
    assert result.outcome is Outcome.CLOSEST and not result.minimal
    assert str(result.formula) == "F check" and result.misclassified == flipped


def test_noise_that_is_spent_on_the_rarer_label_alone_gives_way_to_a_short_formula():
    log, _ = cases(lambda e, f: "check" not in e and f["amount"] % 30 == 0, 600)
    result = learn(log, noise=0.2)
    assert result.size == 1 and str(result.short.formula) == "F check"


def test_classify_weighs_a_rare_class_as_much_and_picks_a_size_on_held_out_traces():
    log, _ = cases(lambda e, f: "retry" in e and "check" not in e and f["amount"] % 30 == 0, 900)
    rare = classify(log, folds=0).classes[1]
    assert rare.formula.size <= 6 and len(rare.learned.misclassified) > rare.members
    [chosen] = [row for row in rare.by_size if row.chosen]
    assert chosen.held_out > 0.85


def test_classify_says_when_nothing_beats_guessing():
    assert classify(cases(lambda e, f: False, flips=0.4)[0], folds=5).beats_guessing is False
    assert classify(cases(unchecked, flips=0.2)[0], folds=5).beats_guessing is True


def test_learn_takes_two_classes_as_signs_and_refuses_nothing_to_learn_from(tmp_path):
    (path := tmp_path / "a.lore").write_text("@ok a b\n@ok b\n@bad a\n")
    assert str(tracelore.learn(path).formula) == "F b"
    for text, message in ("", "no "), ("? a", "no positive"), ("@x a\n@y b\n@z c", "classify"):
        path.write_text(text)
        with pytest.raises(InputError, match=message):
            tracelore.learn(path)
