from random import Random
from xml.etree import ElementTree

import pytest

from tests.oracles import holds, random_formula, random_trace
from tracelore.logic.checking import check, why
from tracelore.logic.reasoning import satisfiable
from tracelore.model.log import Label, Log, Trace
from tracelore.model.spec import Spec
from tracelore.traces.loading import load
from tracelore.traces.lore import read_lore
from tracelore.views.junit import junit_xml
from tracelore.views.timeline import timeline, timeline_svg
from tracelore_grammar.formula import TRUE, Formula, Op, conjunction, prop
from tracelore_grammar.parser import parse_formula as parse
from tracelore_grammar.source import Severity


def log_of(*lines):
    return read_lore("\n".join(lines), "test.lore")


def starts_with(states, names="pq"):
    formula = TRUE
    for index, state in enumerate(reversed(states)):
        letter = conjunction(prop(n) if n in state else ~prop(n) for n in names)
        formula = letter & Formula(Op.NEXT, formula) if index else letter
    return formula


def expected_step(formula, states):
    steps = range(1, len(states) + 1)
    if formula.op is Op.ALWAYS:
        return next(k for k in steps if not holds(formula.children[0], states, k - 1))
    return next(
        (k for k in steps if not satisfiable([formula, starts_with(states[:k])])), steps[-1]
    )


@pytest.mark.parametrize(("traces", "formulas"), [(6, 80), (200, 12)])
def test_violations_and_their_steps_follow_the_definition(traces, formulas):
    rng = Random(traces)
    for _ in range(formulas):
        formula = random_formula(rng, "pq", rng.randint(2, 9))
        log = Log.of([random_trace(rng, "pq", rng.randint(1, 6)) for _ in range(traces)])
        expected = [
            (index, expected_step(formula, trace.states))
            for index, trace in enumerate(log)
            if not holds(formula, trace.states)
        ]
        [result] = check(log, [formula]).specs
        assert result.violations.pairs() == expected, formula
        assert result.satisfied == traces - len(expected)


def test_blame_and_timelines_tell_the_truth():
    rng = Random(1)
    for _ in range(400):
        formula = random_formula(rng, "pq", rng.randint(1, 12))
        trace = random_trace(rng, "pq", rng.choice([1, 3, 30]))
        view = timeline(formula, Log.of([trace]), 0)
        assert (view.blame is None) == holds(formula, trace.states)
        if view.blame:
            assert holds(view.blame.formula, trace.states, view.blame.step - 1) == view.blame.holds
            assert {view.step, view.blame.step} <= {moment.first for moment in view.moments}
        assert sum(m.skipped + m.last - m.first + 1 for m in view.moments) == len(trace)
        for moment in view.moments:
            values = tuple(holds(c, trace.states, moment.last - 1) for c in view.columns)
            assert (moment.state, moment.values) == (trace.states[moment.last - 1], values)


@pytest.mark.parametrize(
    ("formula", "trace", "reason"),
    [
        ("G(req -> F ack)", "req ack req x", "ack never holds from step 3 on"),
        ("G(!req | X ack)", "req x", "ack does not hold at step 2"),
        ("G(req -> X ack)", "x req", "the trace ends at step 2"),
        ("!ship W pay", "x ship pay", "ship holds at step 2, while waiting for pay"),
        ("F done & G !error", "x error x", "error holds at step 2"),
        ("!G idle", "idle*3", "idle holds at every step"),
    ],
)
def test_reasons(formula, trace, reason):
    assert why(parse(formula), log_of(f"+ {trace}"), 0).reason == reason


@pytest.mark.parametrize(
    ("formula", "notes"),
    [
        ("F z", ["", "", "fails here"]),
        ("F b -> F z", ["", "triggered", "fails here"]),
        ("G(a -> X F z)", ["triggered", "from here on", ""]),
        ("G(a -> X z)", ["triggered", "to blame", ""]),
    ],
)
def test_no_single_step_is_blamed_for_what_never_comes(formula, notes):
    view = timeline(parse(formula), Log.of([Trace.of(["a", "b", "c"])]), 0)
    assert [moment.note for moment in view.moments] == notes


def test_a_long_trace_has_a_short_timeline_and_names_stay_text():
    trace = Trace.of(["a", "b"] * 5000 + ["<script>"] + ["a"] * 5000)
    view = timeline(parse('G !"<script>"'), Log.of([trace]), 0)
    assert [moment.text for moment in view.moments] == ["a", "a", "b", "<script>", "a ×5000"]
    assert "<script>" in ElementTree.fromstring(timeline_svg(view)).itertext()


def test_negative_traces_are_caught_or_missed_and_class_specs_keep_to_their_class():
    log = log_of("+ a b", "- a", "- b", "? a a", "@night b", "@day c")
    result = check(log, [parse("G(a -> F b)"), Spec(parse("a"), class_name="night")])
    response, night = result.specs
    assert (response.satisfied, response.violations.pairs()) == (3, [(3, 1)])
    assert (response.caught.pairs(), response.missed.tolist()) == ([(1, 1)], [2])
    assert (night.satisfied, night.violations.pairs()) == (0, [(4, 1)])
    assert result.failing.tolist() == [3, 4]


def test_a_conjunction_too_large_for_an_automaton_still_gets_a_step():
    rules = parse(" & ".join(f"G(a{i} -> F b{i})" for i in range(25)) + " & G !error")
    [result] = check(Log.of([Trace.of(["a1", "error", "b1"])]), [rules]).specs
    assert (result.violations.pairs(), result.earliest) == ([(0, 2)], False)


def test_undeclared_events_are_new():
    log = Log.of([Trace.of("ab"), Trace.of(["a", "ax", "x"]), Trace.of(["a", ["a", "x"], "x"])])
    log = Log.of([*log, Trace.of("x", Label.NEGATIVE)])
    result = check(log, [parse("a")], declared=["a", "b", "ax"])
    [event] = result.new_events
    assert (event.name, event.traces.tolist(), event.steps.tolist()) == ("x", [1, 2], [3, 2])
    assert (event.caught.tolist(), result.passed) == ([3], False)
    assert check(log, [parse("a")], declared=["a"], allow_new=True).passed


@pytest.mark.parametrize(
    ("name", "severity"),
    [
        ("lokced", Severity.ERROR),
        ("send_fine", Severity.ERROR),
        ("error", Severity.WARNING),
        ("unlocked", Severity.ERROR),
        ("shp", Severity.ERROR),
        ("Release B", Severity.ERROR),
        ("timeout", Severity.WARNING),
    ],
)
def test_a_name_that_never_occurs_is_reported(name, severity):
    log = Log.of([Trace.of(["locked", "Send Fine", "Release A", "ship", "order"])])
    assert [problem.severity for problem in check(log, [~prop(name)]).problems] == [severity]
    assert not check(log, [~prop(name)], declared=[name]).problems


def test_a_proposition_may_compare_an_attribute(tmp_path):
    (tmp_path / "log.csv").write_text("case,event,temp\nx,read,35\nx,idle,20\n")
    names = ["read", "idle", "temp > 30", "load > 3"]
    specs = [parse('G("temp > 30" -> X !idle)'), parse('G !"load > 3"')]
    result = check(load(str(tmp_path / "log.csv")), specs, declared=names)
    assert (result.specs[0].violations.pairs(), result.new_events) == ([(0, 1)], ())
    assert ['no attribute "load"' in problem.message for problem in result.problems] == [True]


def test_junit_has_a_case_for_each_spec_and_new_event():
    log = Log.of([Trace(Trace.of(["a", "<\x01>"]).states, name="]]>\x00")])
    specs = [Spec(parse("F a"), "fine"), Spec(parse("G a"), "broken")]
    root = ElementTree.fromstring(junit_xml(check(log, specs, declared=["a"])))
    assert (root.get("tests"), root.get("failures")) == ("3", "2")
    assert "step 2" in root.find(".//testcase[@name='broken']/failure").text


def test_the_command_checks_a_file_against_its_own_specs(tracelore, tmp_path):
    (tmp_path / "door.lore").write_text("+ ok: req ack\n+ bad: x req x\nspec G(req -> F ack)\n")
    done = tracelore("check", "door.lore", "--json", "--junit", "out.xml")
    [spec] = done.json["specs"]
    assert (done.returncode, done.json["traces"], spec["satisfied"], spec["violated"]) == (
        1,
        2,
        1,
        1,
    )
    assert spec["violations"][0].items() >= {"trace": "bad", "step": 2}.items()
    assert ElementTree.parse(tmp_path / "out.xml").getroot().get("failures") == "1"


def test_the_command_flags_new_events_and_refuses_typos(tracelore, tmp_path):
    (tmp_path / "rules.lore").write_text("props locked\nspec F locked\n")
    (tmp_path / "log.words").write_text("locked forced\n")
    done = tracelore("check", "log.words", "--spec", "rules.lore")
    assert done.returncode == 1 and '"forced" in 1 trace' in done.stdout
    done = tracelore("check", "log.words", "--formula", "G !lokced")
    assert done.returncode == 2 and 'did you mean "locked"' in done.stderr


def test_specs_and_traces_can_both_come_from_standard_input(tracelore):
    done = tracelore("check", "-", stdin="+ a b\n- a\nspec G(a -> F b)\n")
    assert done.returncode == 0 and "1 of 1 negative trace caught" in done.stdout
