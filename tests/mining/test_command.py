import csv
import random
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from tests.mining.helpers import mine
from tests.oracles import holds
from tracelore.mining.gate import gates
from tracelore.model.attribute import Attribute
from tracelore.model.building import log_of_arrays, states_of_matrix
from tracelore.model.conditions import with_conditions
from tracelore.model.log import Log, Trace
from tracelore.traces.loading import load
from tracelore.traces.lore import specs_of
from tracelore.traces.rule_files import rules_text
from tracelore.views.reports.mine import outline
from tracelore_cli.drawing import draw
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError

ORDERS = Path(__file__).parents[2] / "examples" / "orders.csv"


def write_readings(path, reliability=1.0):
    rng = random.Random(0)
    with path.open("w", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["case", "event", "temperature", "humidity"])
        for case in range(150):
            for _ in range(6):
                temperature = round(rng.uniform(15, 40), 1)
                rows.writerow([case, "reading", temperature, rng.randint(20, 90)])
                fan = rng.random() < (reliability if temperature > 30 else 0.1)
                rows.writerow([case, "fan" if fan else rng.choice(["idle", "log"]), "", ""])
    return path


@pytest.mark.parametrize("patterns", [(), ("G(??a -> X fan)",), ("G(??a -> ??g)",)])
def test_a_threshold_is_found_with_its_rate_elsewhere(tmp_path, patterns):
    log = load(write_readings(tmp_path / "room.csv", reliability=0.99))
    result = mine(log, *patterns, confidence=0.9, max_size=2)
    [rule] = [rule for rule in result.rules if ">" in "".join(rule.propositions)]
    assert rule.text == 'G("temperature > 30" -> X fan)'
    assert 0.05 < rule.otherwise < 0.15
    assert not [rule for rule in result.rules if "humidity" in rule.text]
    traces = list(with_conditions(log, rule.propositions))
    activated = [trace for trace in traces if holds(rule.activation, trace.states)]
    assert rule.cases == (len(activated), sum(holds(rule.formula, t.states) for t in activated))
    assert not holds(rule.formula, traces[rule.counterexample.trace].states)


@pytest.mark.parametrize("large_every", [2, 3, 1500])
@pytest.mark.parametrize("cases_in_a_trace", [1, 60_000])
def test_a_threshold_is_found_whatever_the_rhythm_of_a_large_log(large_every, cases_in_a_trace):
    large = np.arange(60_000) % large_every == 1
    amounts = np.random.default_rng(0).integers(1, 500, len(large)) + 500 * large
    events = np.column_stack([np.zeros_like(large), 2 - large, np.full(len(large), 3)])
    states = states_of_matrix(events.reshape(-1, 1) == np.arange(4))
    lengths = [3 * cases_in_a_trace] * (len(large) // cases_in_a_trace)
    log = log_of_arrays("", ["order", "review", "pack", "ship"], states, lengths, events.ravel())
    cells = [cell for amount in amounts.tolist() for cell in (str(amount), "", "")]
    result = mine(replace(log, attributes={"amount": Attribute.of(cells)}))
    assert 'G("amount > 500" -> X review)' in [rule.text for rule in result.rules]


def test_a_misspelt_name_in_a_pattern_is_an_error():
    with pytest.raises(InputError, match='did you mean "ship"'):
        mine(load(ORDERS), "G(?a -> G !shp)")


def test_saved_rules_with_thresholds_are_enforced(tracelore, tmp_path):
    write_readings(tmp_path / "room.csv")
    mined = tracelore("mine", "room.csv", "--confidence", 1, "-o", "rules.lore")
    assert 'Whenever temperature is above 30, "fan" comes next.' in mined.stdout
    assert tracelore("check", "room.csv", "--spec", "rules.lore").returncode == 0
    (tmp_path / "new.csv").write_text("case,event,temperature\n1,reading,35\n1,smoke,\n")
    checked = tracelore("check", "new.csv", "--spec", "rules.lore", "--json").json
    assert [event["event"] for event in checked["new_events"]] == ["smoke"]
    assert [s["violated"] for s in checked["specs"] if "temperature > 30" in s["formula"]] == [1]


def test_json_and_declare_output(tracelore, tmp_path):
    (tmp_path / "log.txt").write_text("a b\nc a b\nc\na\n")
    flags = "--format", "words", "--pattern", "G(?x -> F ?y)", "--confidence", 0.6
    document = tracelore("mine", "log.txt", *flags, "--json", "-o", "rules.decl").json
    assert (document["traces"], document["events"]) == (4, 7)
    [rule] = document["rules"]
    assert (rule["formula"], rule["bindings"]) == ("G(a -> F b)", {"x": "a", "y": "b"})
    assert (rule["support"], rule["confidence"], rule["activation"]) == (0.5, 2 / 3, "F a")
    assert rule["counterexample"] == {"trace": "log.txt:4", "step": 1}
    assert "Response[a, b]" in (tmp_path / "rules.decl").read_text()


def test_own_patterns_are_listed_and_mined(tracelore, tmp_path):
    (tmp_path / "own.lore").write_text("pattern then: G(?a -> X ?b)\n+ open close\n")
    listed = tracelore("patterns", "--catalogue", "own.lore").stdout
    assert "?a is directly followed by ?b." in listed
    assert "Your patterns" in listed
    [rule] = tracelore("mine", "own.lore", "--pattern", "then", "--json").json["rules"]
    assert rule["formula"] == "G(open -> X close)"


def test_an_input_is_never_overwritten(tracelore, tmp_path):
    (tmp_path / "runs.lore").write_text("+ a b\n")
    assert tracelore("mine", "runs.lore", "-o", "runs.lore").returncode == 2
    assert (tmp_path / "runs.lore").read_text() == "+ a b\n"


def test_odd_names_stay_text(capsys):
    names = ["F", "{0}", "?b", '[red]"x"\x1b[2J', "a\nspec false", "on(a, b)"]
    result = mine(Log.of([Trace.of(names)]), "chain-response", "G(?a -> X X ?b)", all=True)
    draw(outline(result))
    assert "\x1b" not in capsys.readouterr().out
    saved = specs_of(parse_document(rules_text(result, gates(result)[0].enforced)).require_valid())
    assert [spec.formula for spec in saved] == [rule.formula for rule in result.rules]
    assert [rule.text for rule in result.rules] == [str(spec.formula) for spec in saved]


def test_the_default_report_fits_80_columns(capsys):
    draw(outline(mine(load(ORDERS))))
    report = capsys.readouterr().out
    assert "amount is above 500" in report
    assert max(map(len, report.splitlines())) <= 80


def test_a_pattern_may_compare_an_attribute():
    [rule] = mine(load(ORDERS), 'G("amount > 900" -> X ?a)').rules
    assert rule.bindings == {"a": "review"}
