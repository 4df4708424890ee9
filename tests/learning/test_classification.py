from dataclasses import replace
from random import Random

import numpy as np
import pytest
from sklearn import metrics
from sklearn.model_selection import GridSearchCV, cross_val_score

from benchmarks.openstacks import random_plan, random_problem
from tests.oracles import holds, random_trace
from tracelore.deadline import Deadline
from tracelore.learning.classification.estimator import FormulaClassifier
from tracelore.learning.classification.labels import Membership
from tracelore.learning.classification.learner import ClassLearner, apply_classifier
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.classification.rules import Classifier
from tracelore.learning.learner import Learner
from tracelore.model.log import Label, Log, Trace
from tracelore.traces.lore import read_lore, specs_of, write_spec
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError

THREE = "@a a x\n@a x a\n@b b x\n@b x b\n@c c x\n@c x c\n"


def lore(text):
    return read_lore(text, "test.lore")


def classify(text, **options):
    return ClassLearner(lore(text), ClassifyOptions(**options)).learn()


def saved(text):
    return Classifier.of(specs_of(parse_document(text)))


def formulas(result):
    return {rule.name: str(rule.formula) for rule in result.classes}


def random_classes(seed, count, names="abc"):
    rng = Random(seed)
    traces = (random_trace(rng, "pq", rng.randint(2, 5), Label.CLASS_MEMBER) for _ in range(count))
    distinct = {trace.states: trace for trace in traces}.values()
    return Log.of(replace(t, class_name=names[i % len(names)]) for i, t in enumerate(distinct))


@pytest.mark.parametrize("seed", range(10))
def test_each_formula_is_a_smallest_that_holds_on_its_class_alone(seed):
    log = random_classes(seed, 7, "abc"[: 2 + seed % 2])
    for rule in ClassLearner(log).learn().classes:
        members = [trace.class_name == rule.name for trace in log]
        assert [holds(rule.formula, trace.states) for trace in log] == members
        alone = replace(log, labels=np.where(members, Label.POSITIVE, Label.NEGATIVE))
        assert rule.learned.minimal and rule.formula.size == Learner(alone).learn().size


def test_of_equally_small_formulas_the_one_that_does_not_hang_on_timing_wins():
    result = classify("@a x y x a a a a\n@b x x y b b b b\n@c x x x y y y y")
    assert formulas(result)["a"] == "F a"


def test_unlabelled_traces_get_classes_and_teach_nothing():
    result = classify(THREE + "? one: x x b\n? none: x\n? two: a c\n+ a b c")
    assert formulas(result) == {"a": "F a", "b": "F b", "c": "F c"}
    assert [(p.class_name, p.remark) for p in result.predictions] == [
        ("b", ""),
        ("a", "matches no class"),
        ("a", "matches a and c"),
    ]
    assert result.scores is None


def test_a_tie_doubts_the_larger_formula_unless_told_to_abstain():
    classifier = saved("spec @long F a\nspec @long F b\nspec @short F c\nspec G a")
    log = lore("? a b c\n? x\n? a b")
    assert [p.class_name for p in classifier.predict(log)] == ["short", "long", "long"]
    assert [p.class_name for p in classifier.predict(log, abstain=True)] == [None, None, "long"]


def test_a_saved_classifier_predicts_as_the_learned_one_did():
    test = random_classes(1, 60)
    learned = ClassLearner(random_classes(0, 8, ["a", "two words", "F"]), test=test).learn()
    assert (
        apply_classifier(saved("\n".join(map(write_spec, learned.specs))), test).predictions
        == learned.predictions
    )


def test_scores_agree_with_scikit_learn():
    scores = ClassLearner(random_classes(2, 7), test=random_classes(3, 80)).learn().scores
    pair = [p.actual for p in scores.predictions], [p.class_name for p in scores.predictions]
    names = list(scores.names)
    matrix = [[scores.confusion[actual, predicted] for predicted in names] for actual in names]
    assert matrix == metrics.confusion_matrix(*pair, labels=names).tolist()
    assert scores.accuracy == pytest.approx(metrics.accuracy_score(*pair))
    assert scores.balanced_accuracy == pytest.approx(metrics.balanced_accuracy_score(*pair))
    precision, recall, *_ = metrics.precision_recall_fscore_support(*pair, labels=names)
    assert list(map(scores.precision, names)) == pytest.approx(precision)
    assert list(map(scores.recall, names)) == pytest.approx(recall)


@pytest.mark.parametrize("options", [{"folds": 4}, {"holdout": 0.5}])
def test_a_scored_trace_was_never_learned_from(options):
    # Each trace has an event of its own, so only having seen it tells its class.
    result = classify("".join(f"@{'ab'[n % 2]} e{n}\n" for n in range(8)), **options)
    assert len(result.scores.predictions) == (8 if "folds" in options else 4)
    assert result.scores.accuracy == 0.5


def test_folds_share_out_every_class():
    membership = Membership.of(lore("@a x\n" * 9 + "@b y\n" * 3 + "? z"))
    folds = membership.folds(3, seed=0)
    assert sorted(np.concatenate(folds)) == list(range(12))
    assert [np.bincount(membership.codes[fold]).tolist() for fold in folds] == [[3, 1]] * 3


def test_the_same_trace_in_two_classes_goes_to_the_commoner():
    result = classify("@a x\n@a x\n@b x\n@b y")
    assert result.classes[1].learned.misclassified == (2,)
    assert [p.class_name for p in result.classifier.predict(lore("? x\n? y"))] == ["a", "b"]


def test_noise_forgives_a_wrong_class_but_never_ignores_a_small_one():
    text = "".join(f"@{name} {'x ' * n}{name}\n" for name in "ab" for n in range(8))
    result = classify(text + "@a x b x\n@c c", noise=0.1)
    assert formulas(result)["b"] == "F b"
    assert holds(result.classifier.formulas["c"], [{"c"}])


def test_signs_are_classes_when_there_are_no_others():
    result = ClassLearner(lore("+ a b\n+ b\n- a"), test=lore("+ b b\n- a a")).learn()
    assert result.scores.names == ("positive", "negative") and result.scores.accuracy == 1


def test_updates_give_what_a_fresh_start_gives():
    log = random_classes(5, 9)
    learner = ClassLearner(log.select(range(3)))
    for count in (5, 8, 4, 2, 7):
        learner.update(part := log.select(range(count)))
        *interim, final = learner.improve()
        assert all(result.searching for result in interim) and not final.searching
        sizes = [[r.formula.size for r in x.classes] for x in (final, ClassLearner(part).learn())]
        assert sizes[0] == sizes[1]


def test_with_no_time_every_class_has_a_formula_and_the_search_resumes():
    learner = ClassLearner(lore(THREE))
    hasty = learner.learn(Deadline(0))
    assert hasty.complete and hasty.cut_short
    final = learner.learn()
    assert not final.cut_short and all(rule.learned.minimal for rule in final.classes)


def test_cross_validation_without_time_gives_no_scores():
    result = classify(THREE, folds=2, timeout=0)
    assert result.scores is None and "did not finish" in result.notes[0].message


def test_a_class_without_a_formula_is_reported():
    result = classify(THREE + "@d a b", pattern="F[<=0] ?a")
    assert not result.complete and "nothing within the pattern" in result.classes[0].learned.reason


@pytest.mark.parametrize("text", ["", "+ a\n+ b", "@a x\n@a y\n? z"])
def test_one_class_is_refused(text):
    with pytest.raises(InputError, match="two classes or more"):
        classify(text)


def test_openstacks_behaviours_are_told_apart():
    rng = Random(0)
    problem = random_problem(rng)
    training, test = (
        Log.of(random_plan(problem, b, rng) for b in range(4) for _ in range(10)) for _ in "12"
    )
    assert ClassLearner(training, test=test).learn().scores.accuracy >= 0.95


def test_the_estimator_works_in_scikit_learn():
    traces = [["x"] * n + [event] + ["x"] * (n % 3) for event in "abc" for n in range(9)]
    classes = np.repeat([10, 20, 30], 9)
    assert cross_val_score(FormulaClassifier(), traces, classes, cv=3).tolist() == [1, 1, 1]
    search = GridSearchCV(FormulaClassifier(), {"noise": [0, 0.1]}, cv=2, scoring="f1_macro")
    model = search.fit(Log.of(map(Trace.of, traces)), classes).best_estimator_
    assert model.predict([["x", "b"], [{"c", "x"}]]).tolist() == [20, 30]
    assert str(model.formulas_[10]) == "F a"


def test_the_estimator_names_its_faults():
    with pytest.raises(InputError, match='did you mean "noise"'):
        FormulaClassifier(nois=0.1)
    with pytest.raises(InputError, match="call fit first"):
        FormulaClassifier().predict([["a"]])
    with pytest.raises(InputError, match="one class for each of the 2 traces"):
        FormulaClassifier().fit([["a"], ["b"]], [1])


def test_a_table_is_classified_saved_and_checked(tracelore, tmp_path):
    (tmp_path / "old.csv").write_text(
        "case,event,who\n1,a,ann\n1,b,ann\n2,a,bob\n2,c,bob\n3,b,ann\n3,c,ann\n4,c,bob\n"
    )
    (tmp_path / "new.csv").write_text("case,event\nt1,a\nt1,a\nt1,b\nt2,a\n")
    arguments = "old.csv", "--label", "who"
    done = tracelore("classify", *arguments, "--test", "new.csv", "-o", "who.lore", "--json")
    assert done.json["classes"]["ann"] == "F b" and done.json["accuracy"] is None
    predictions = [(p["trace"], p["class"]) for p in done.json["predictions"]]
    assert predictions == [("t1", "ann"), ("t2", "bob")]
    assert tracelore("check", *arguments, "--spec", "who.lore").returncode == 0
    assert "Accuracy 100%" in tracelore("classify", *arguments, "--saved", "who.lore").stdout


def test_saving_never_replaces_traces(tracelore, tmp_path):
    (tmp_path / "mine.lore").write_text(THREE)
    done = tracelore("classify", "mine.lore", "-o", "mine.lore")
    assert done.returncode == 2 and "also an input" in done.stderr
    assert (tmp_path / "mine.lore").read_text() == THREE
