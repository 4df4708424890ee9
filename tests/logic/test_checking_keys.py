"""Keys, bounds and windows in `check`, against their definitions."""

import json
from random import Random

import numpy as np
import pytest

import tracelore
from tests.logic.slices import keyed_events, naive_slices, random_keyed_traces, timed_log_of
from tests.oracles import EVERY_OPERATOR, holds, random_formula, random_trace, with_random_times
from tracelore.logic.checking import check
from tracelore.logic.evaluation import Evaluator
from tracelore.logic.window import Edge, Lenient, with_unseen_start
from tracelore.model.log import Log, Trace
from tracelore.model.spec import Spec
from tracelore_grammar.durations import LONGEST
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.operators import FUTURE, PAST
from tracelore_grammar.parser import parse_formula as parse

NAMES = ["a", "b", "c", "reset"]
BOUNDS = ["steps", "clock"]


def random_rule(rng, names):
    formula = random_formula(rng, names, rng.randint(2, 7), EVERY_OPERATOR, BOUNDS)
    return Formula(Op.ALWAYS, formula) if rng.random() < 0.5 else formula


def naive_failures(formula, per, traces, times):
    """The number of slices, and for each that fails its trace, values and failing triggers."""
    count, failures, keyed = 0, [], keyed_events(traces, per)
    for number, trace in enumerate(traces):
        slices = naive_slices(trace, per, formula.propositions(), keyed)
        for values, rows in (slices if per else {(): range(len(trace))}).items():
            states, own = [{trace[row][0]} for row in rows], [times[number][row] for row in rows]
            count += 1
            if not holds(formula, states, times=own):
                steps = None
                if formula.op is Op.ALWAYS and not formula.bound:
                    body = formula.children[0]
                    steps = [r + 1 for i, r in enumerate(rows) if not holds(body, states, i, own)]
                failures.append((number, values, steps))
    return count, failures


@pytest.mark.parametrize("per", [(), ("user",), ("user", "file")])
def test_random_bounded_rules_on_slices_with_partial_keys(per):
    rng = Random(len(per))
    for _ in range(25):
        traces, times = random_keyed_traces(rng, ["user", "file"])
        specs = [Spec(random_rule(rng, NAMES), per=per) for _ in range(6)]
        for result in check(timed_log_of(traces, times, ["user", "file"]), specs).specs:
            count, expected = naive_failures(result.spec.formula, per, traces, times)
            found = [
                (failure.trace, tuple(failure.key.values()), own and failure.steps)
                for failure, (*_, own) in zip(result.violations, expected, strict=True)
            ]
            assert (result.satisfied + result.violated, found) == (count, expected), result


def test_traces_with_equal_events_differ_in_their_times():
    log = Log.of(Trace.of(["ask", "reply"], times=[0, gap * 10**9]) for gap in (1, 1, 3, 1, 1))
    result = check(log, [parse("G(ask -> F[<=2s] reply)"), *[parse("F ask")] * 4])
    assert result.specs[0].violations.pairs() == [(2, 1)]


@pytest.mark.parametrize(
    ("formula", "cases", "events"),
    [
        ("G(a -> F b)", (6, 3), (12, 6)),
        ("G(b -> O a)", (9, 6), (12, 6)),
        ("!b W a", (9, 6), (12, 6)),
        ("F a -> F c", (6, 0), (6, 0)),
        ("F c", (12, 3), (12, 3)),
    ],
)
@pytest.mark.parametrize("copies", [1, 4])
def test_shares_are_of_what_triggers_the_rule(formula, cases, events, copies):
    log = Log.of(map(Trace.of, ["ab", "abaa", "bb", "c"] * 3))
    result = check(log, [parse(formula)] * copies).specs[0]
    assert (result.cases, result.events) == (cases, events)


def test_the_command_names_each_key_line_and_trigger(in_process, tmp_path):
    rows = ["open,1,3", "open,2,3", "close,2,3", "open,1,4", "close,1,4", "open,1,3"]
    (tmp_path / "fd.csv").write_text("\n".join(["event,pid,fd", *rows, ""]))
    command = ["check", "fd.csv", "--case", "none", "-f", "G(open -> F close)", "--per", "pid,fd"]
    [spec] = json.loads(in_process(*command, "--json")[1].splitlines()[0])["specs"]
    assert (spec["per"], spec["satisfied"], spec["violated"]) == (["pid", "fd"], 2, 1)
    assert spec["events"] == {"triggered": 4, "met": 2, "broken": 2}
    assert spec["english"].startswith("For each pid and fd, ")
    [violation] = spec["violations"]
    assert (violation["key"], violation["steps"]) == ({"pid": "1", "fd": "3"}, [1, 6])
    shown = in_process(*command)[1]
    assert "broken by pid=1, fd=3 (line 2)" in shown and "also at step 6 (line 7)" in shown


def test_a_key_that_is_missing_is_an_error_unless_its_events_are_too():
    log = tracelore.load([["open", "tick"]])
    with pytest.raises(tracelore.InputError, match='no attribute "fd"'):
        tracelore.check(log, "G(open -> F close)", per="fd", props=["close"])
    with pytest.warns(tracelore.InputWarning, match='no step has "job"'):
        assert tracelore.check(log, ["F tick", Spec(parse("G !fail"), per=("job",))], props="fail")


def edge(cuts, silence):
    return Edge(np.array([cuts]), np.array([silence if cuts else LONGEST]))


def test_a_piece_of_a_trace_is_violated_only_if_the_whole_is():
    rng = Random(5)
    violated = 0
    for _ in range(600):
        formula, whole = random_rule(rng, "pq"), with_random_times(rng, random_trace(rng, "pq", 7))
        start, end = rng.randint(0, 2), rng.randint(3, 7)
        times = whole.times
        piece = Log.of([Trace.of(whole.states[start:end], times=times[start:end])])
        before = edge(start > 0, times[start] - times[start - 1])
        after = edge(end < 7, times[end % 7] - times[end - 1])
        [lenient] = Lenient(piece, {PAST: before, FUTURE: after}).verdicts(formula)
        if (start, end) == (0, 7) or not lenient:
            assert lenient == holds(formula, whole.states, times=times), formula
        violated += not lenient
        twin = with_unseen_start(formula) or formula
        at_start = Lenient(piece, {PAST: edge(True, 0), FUTURE: edge(False, 0)})
        assert Evaluator(piece).verdicts(twin) == at_start.verdicts(formula), formula
    assert violated > 100


def test_only_cases_near_an_edge_are_pending(tmp_path):
    stories = [(case, event) for case in range(2, 40) for event in ("request", "grant")]
    stories.remove((20, "grant"))
    stories.remove((25, "request"))
    rows = "".join(f"{case},{event}\n" for case, event in [(1, "grant"), *stories, (40, "request")])
    (tmp_path / "log.csv").write_text(f"case,event\n{rows}")
    rules = ["G(request -> F grant)", "G(grant -> O request)", "!grant W request"]
    found = [
        ([f.title for f in r.violations], [r.slices.log.title(i) for i in r.pending], r.cases)
        for r in tracelore.check(tmp_path / "log.csv", rules, window=True).specs
    ]
    assert found == [(["20"], ["40"], (37, 36)), *[(["25"], ["1"], (37, 36))] * 2]
    assert [r.violated for r in tracelore.check(tmp_path / "log.csv", rules).specs] == [2, 2, 2]


def test_a_deadline_is_pending_only_if_it_ends_after_the_log():
    times = [0, 7, 9, 10]
    trace = Trace.of(["ask"] * 4, times=[t * 10**9 for t in times], attributes={"id": "1234"})
    spec = Spec(parse("G(ask -> F[<=2s] reply)"), per=("id",), window=True)
    [result] = check(Log.of([trace]), [spec]).specs
    assert (result.violations.steps.tolist(), result.pending.tolist()) == ([1, 2], [2, 3])


def test_a_late_case_is_shown_before_one_that_never_answers(in_process, tmp_path):
    (tmp_path / "log.lore").write_text("+ lost: ask 1s idle\n+ slow: ask 1s idle 2s reply\n")
    _, shown = in_process("check", "log.lore", "-f", "G(ask -> F[<=2s] reply)")
    assert "1 broken only by the bound" in shown and "reply came after 3 s" in shown


@pytest.mark.parametrize("per", [(), ("user",)])
def test_json_lists_each_violation_as_the_result_does(per, monkeypatch):
    monkeypatch.setattr("tracelore.views.json.check._FAILURES_IN_A_PIECE", 7)
    rng = Random(4)
    users = ['"7"', "é\\", "}, "]
    traces = [
        Trace.of(rng.choices("abc", k=8), attributes={"user": rng.choices(users, k=8)})
        for _ in range(30)
    ]
    specs = [Spec(parse(text), per=per) for text in ("G(a -> X b)", "G(a -> F c)", "!b U c")]
    result = check(Log.of(traces), specs)
    for listed, own in zip(tracelore.to_json(result)["specs"], result.specs, strict=True):
        blames = [entry.pop("blame", {}).get("reason") for entry in listed["violations"]]
        assert listed["violations"] == [
            {"trace": f"trace {f.trace + 1}", "step": f.step, "steps": f.steps}
            | {"line": None, "key": f.key}
            for f in own.violations
        ]
        reasons = [failure.why(own.spec.formula).reason for failure in own.violations]
        assert blames == reasons[:10] + [None] * (len(reasons) - 10)
