import json
import subprocess
import sys
from random import Random

import pytest

from tests.logic.test_checking import starts_with
from tests.oracles import holds, random_formula, random_trace
from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.monitor import Monitor
from tracelore.logic.monitoring.reports import ClassReport, SpecReport
from tracelore.logic.options import MonitorOptions
from tracelore.logic.reasoning import satisfiable
from tracelore.model.spec import Spec
from tracelore_grammar.parser import parse_formula as parse


def expected_verdict(formula, states):
    so_far = starts_with(states, formula.propositions())
    if holds(formula, states):
        can_fail = satisfiable([~formula, so_far])
        return Verdict.TRUE_SO_FAR if can_fail else Verdict.SATISFIED
    return Verdict.FALSE_SO_FAR if satisfiable([formula, so_far]) else Verdict.VIOLATED


@pytest.mark.parametrize(
    ("specs", "names", "changes"),
    [(20, "pq", False), (20, "pq", True), (150, "pq", False), (200, "pqrstu", True)],
)
def test_interleaved_cases_get_each_verdict_at_its_earliest_step(specs, names, changes):
    rng = Random(specs)
    # Neighbours share their names, so that a step leaves whole banks of them unnamed.
    pairs = [names[2 * (number * len(names) // 2 // specs) :][:2] for number in range(specs)]
    formulas = [random_formula(rng, pair, rng.randint(2, 8)) for pair in pairs]
    monitor = Monitor(map(Spec, formulas), MonitorOptions(changes=changes))
    seen = {case: [] for case in "xyz"}
    before = {case: [None] * specs for case in seen}
    for state in random_trace(rng, names, 15).states:
        case = rng.choice("xyz")
        seen[case].append(state)
        now = [expected_verdict(formula, seen[case]) for formula in formulas]
        assert monitor.observe(state, case) == [
            SpecReport(case, len(seen[case]), spec, verdict)
            for spec, verdict in enumerate(now)
            if verdict is not before[case][spec] and (changes or verdict.certain)
        ]
        assert monitor.verdicts(case) == now
        before[case] = now


def test_an_ending_event_settles_a_case_and_frees_its_name():
    monitor = Monitor([Spec(parse("F paid"))], MonitorOptions(end=("close",)))
    assert monitor.observe("open", "a") == []
    assert monitor.observe("close", "a") == [SpecReport("a", 2, 0, Verdict.VIOLATED)]
    assert monitor.observe("paid", "a") == [SpecReport("a", 1, 0, Verdict.SATISFIED)]
    assert monitor.observe("open", "b") == []
    assert list(monitor.finish()) == [SpecReport("b", 1, 0, Verdict.FALSE_SO_FAR)]
    assert monitor.tallies()[0].total() == 3


def test_classes_are_ruled_out_as_a_case_goes_on():
    rules = [("early", "!b U a"), ("early", "G !c"), ("late", "!a U b"), ("any", "F c")]
    monitor = Monitor(Spec(parse(text), class_name=name) for name, text in rules)
    assert monitor.observe("x") == []
    assert monitor.observe("a") == [ClassReport("", 2, ("early", "any"), ("early",))]
    assert monitor.observe("c") == [ClassReport("", 3, ("any",), ("any",))]


def test_the_command_answers_while_its_input_is_still_open():
    command = [sys.executable, "-m", "tracelore_cli", "monitor", "G !error", "--jsonl"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as run:
        print("a: ok\na: error", file=run.stdin, flush=True)
        report = json.loads(run.stdout.readline())
    assert report == {"case": "a", "step": 2, "spec": "G !error", "verdict": "violated"}
    assert run.returncode == 1


def test_the_command_prints_one_json_document(tracelore):
    done = tracelore("monitor", "F done", "--json", stdin="a: x\nb: done\n")
    assert [report["verdict"] for report in done.json["reports"]] == ["satisfied", "false so far"]
    assert (done.returncode, done.json["specs"][0]["false_so_far"]) == (0, 1)
