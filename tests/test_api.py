import ast
import inspect
import json
import pickle
import subprocess
import sys
import warnings
from pathlib import Path

import pandas as pd
import polars as pl
import pytest

import tracelore as tl
from tests.oracles import holds

EXAMPLES = Path(__file__).parent.parent / "examples"
GOOD = [["ask", "reply"], ["idle"], ["ask", "idle", "reply"], ["reply", "ask", "reply"]]
BAD = [["ask"], ["reply", "ask"], ["ask", "reply", "ask", "idle"]]


def test_importing_the_package_loads_nothing_heavy():
    code = "import sys, tracelore, tracelore.options; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "lark", "tracelore.api"} & set(loaded)


def test_type_checkers_see_the_names_that_exist():
    imports = ast.walk(ast.parse(inspect.getsource(tl)))
    typed = {node.asname for node in imports if isinstance(node, ast.alias) and node.asname}
    assert typed == set(tl.__all__) == set(dir(tl)) - {"__version__"}
    assert all(getattr(tl, name).__name__ == name for name in tl.__all__)
    assert tl.__version__[0].isdigit() and not hasattr(tl, "lern")


def test_learning_from_plain_lists():
    result = tl.learn(GOOD, BAD)
    assert result.minimal
    verdicts = [holds(result.formula, trace.states) for trace in result.log]
    assert verdicts == [True] * len(GOOD) + [False] * len(BAD)
    assert repr(result) == f"<LearnResult smallest: {result.formula}, size {result.size}>"


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_reading_and_learning_options_go_together(frame):
    rows = {"run": [1, 1, 2], "did": ["ask", "reply", "ask"], "ok": ["yes", "yes", "no"]}
    pattern = tl.parse_formula("G(ask -> F ?x)")
    result = tl.learn(
        frame(rows), case="run", event="did", label="ok", positive="yes", pattern=pattern
    )
    assert str(result.formula) == "G(ask -> F reply)"


def test_no_formula_is_a_result_but_cannot_be_saved(tmp_path):
    result = tl.learn([["a"]], [["a"]])
    assert result.formula is None and result.outcome is tl.Outcome.INSEPARABLE
    with pytest.raises(tl.InputError, match="no formula was learned"):
        tl.save(result, tmp_path / "rule.lore")
    assert not list(tmp_path.iterdir())


def test_a_passed_deadline_stops_the_work():
    assert not tl.mine(EXAMPLES / "orders.csv", deadline=tl.Deadline(0)).complete


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda: tl.learn(GOOD, BAD, timout=1), TypeError, 'did you mean "timeout"'),
        (lambda: tl.explain("a", zzz=1), TypeError, "it takes formula, .*max_states"),
        (lambda: tl.mine(GOOD, confidence=2), tl.InputError, "from 0 to 1, not 2"),
        (lambda: tl.learn("missing.csv"), tl.InputError, "missing.csv"),
        (lambda: tl.learn([["a"], []]), tl.InputError, "trace 2 is empty"),
        (lambda: tl.check(GOOD), tl.InputError, "nothing to check"),
        (lambda: tl.check(GOOD, 3), TypeError, "cannot check 3"),
        (lambda: tl.check(GOOD, "G(ask -> F replly)"), tl.InputError, 'did you mean "reply"'),
        (lambda: tl.check(GOOD, tl.parse_formula("F ?x")), tl.InputError, "is a hole"),
        (lambda: tl.save(tl.explain("a"), "a.hddl"), tl.InputError, r"\.json or \.html"),
    ],
)
def test_mistakes_are_named(call, error, words):
    with pytest.raises(error, match=words):
        call()


def test_help_lists_the_options():
    assert inspect.signature(tl.learn).parameters["timeout"].default == tl.LearnOptions.timeout
    assert "max_size: Give no larger formula." in tl.learn.__doc__


def test_warnings_point_at_the_caller_and_come_once(tmp_path):
    (tmp_path / "a.lore").write_text("+ a\n")
    (tmp_path / "empty.txt").write_text("")
    with pytest.warns(tl.InputWarning, match="no traces in this file") as caught:
        log = tl.load([tmp_path / "a.lore", tmp_path / "empty.txt"])
    assert [warning.filename for warning in caught] == [__file__]
    with warnings.catch_warnings(action="error"):
        tl.learn(log, [["b"]])


def test_a_check_is_true_only_if_it_passed():
    rule = "G(ask -> F reply)"
    assert tl.check(GOOD, rule)
    failed = tl.check(GOOD + BAD, [rule, tl.parse_formula("F true")])
    assert not failed and failed.failing.tolist() == [4, 5, 6]
    assert tl.check(GOOD, tl.learn(GOOD, BAD), negative=BAD).caught.tolist() == [4, 5, 6]
    assert len(tl.check(EXAMPLES / "door.lore").specs) == 1


@pytest.mark.parametrize("name", ["rules.lore", "rules.decl"])
def test_mined_rules_check_alike_in_memory_and_saved(name, tmp_path):
    mined = tl.mine(GOOD, pattern="response")
    tl.save(mined, tmp_path / name)
    later = [["ask"], ["ask", "reply"], ["crash"]]
    for rules in mined, tmp_path / name, str(tmp_path / name):
        assert tl.check(later, rules).failing.tolist() == [0, 2]
        assert tl.check(later, rules, allow_new=True).failing.tolist() == [0]
    assert tl.check(later, mined.rules).failing.tolist() == [0]


def test_an_unfinished_result_never_replaces_a_file(tmp_path):
    stopped = tl.mine(GOOD, deadline=tl.Deadline(0))
    with pytest.raises(tl.InputError, match="not written"):
        tl.save(stopped, tmp_path / "rules.lore")


def test_own_patterns_come_from_a_catalogue(tmp_path):
    (tmp_path / "own.lore").write_text("pattern answered: G(?a -> X F ?b)\n")
    mined = tl.mine(GOOD, pattern="answered", catalogue=tmp_path / "own.lore")
    assert [rule.bindings for rule in mined.rules] == [{"a": "ask", "b": "reply"}]


def test_classifying_labels_lists_of_traces():
    result = tl.classify(GOOD, [["ask", "reply"], ["ask"]], negative=BAD)
    assert [each.class_name for each in result.predictions] == ["positive", "negative"]


def test_a_domain_is_learned_and_saved(tmp_path):
    result = tl.learn_htn(EXAMPLES / "delivery.lore")
    assert set(result.domain.actions) == {"drive", "load", "unload"}
    tl.save(result, tmp_path / "domain.hddl")
    assert "(:action drive" in (tmp_path / "domain.hddl").read_text()


def test_a_saved_log_reads_back(tmp_path):
    tl.save(log := tl.load(GOOD, BAD), tmp_path / "log.lore")
    again = tl.load(tmp_path / "log.lore")
    assert [(t.states, t.label) for t in again] == [(t.states, t.label) for t in log]


@pytest.mark.parametrize(
    ("arguments", "call"),
    [
        (["mine", EXAMPLES / "orders.csv", "--top", 3], lambda path: tl.mine(path, top=3)),
        (["classify", EXAMPLES / "visitors/known.lore"], tl.classify),
    ],
)
def test_functions_answer_as_their_commands_do(arguments, call, tracelore):
    printed = tracelore(*arguments, "--json").json
    returned = json.loads(json.dumps(tl.to_json(call(arguments[1]))))
    assert returned | {"seconds": 0} == printed | {"seconds": 0}


def test_results_are_short_in_a_console_and_cross_processes():
    orders = tl.load(EXAMPLES / "orders.csv")
    mined = tl.mine(orders)
    results = [orders, mined, mined.rules[0], tl.check(orders, mined), tl.learn(GOOD, BAD)]
    results += [tl.explain("F a"), tl.compare("a", "F a"), tl.classify(GOOD, negative=BAD)]
    results.append(tl.check([["a"]], "X " * 500 + "a").specs[0])
    for result in results:
        assert len(repr(result)) < 150
        assert repr(pickle.loads(pickle.dumps(result))) == repr(result)
