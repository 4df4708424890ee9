"""Keys, deadlines and windows in `monitor`, against their definitions and against `check`."""

import json
import subprocess
import sys
import tracemalloc
from random import Random

import pytest

import tracelore
from tests.logic.slices import random_keyed_traces
from tests.logic.streams import Watched
from tests.logic.test_checking_keys import NAMES, naive_failures, random_rule
from tracelore.logic.automata.dfa import Verdict
from tracelore.logic.monitor import Monitor
from tracelore.logic.monitoring import lives, routing
from tracelore.logic.options import MonitorOptions
from tracelore.logic.stepping.stepper import Stepper
from tracelore.model.spec import Spec
from tracelore_grammar.parser import parse_formula as parse
from tracelore_grammar.source import InputError

PROMPT = "G(ask -> F[<=2s] reply)"
LOOKING_BACK = "G((ask -> X reply) & (reply -> O[<=2s] ask))"
SECOND = 10**9


def violations(watched):
    return [report for report in watched.reports if report.verdict is Verdict.VIOLATED]


@pytest.mark.parametrize(("rounds", "rules"), [(40, 5), (2, 90)])
@pytest.mark.parametrize("per", [(), ("user",), ("user", "file")])
def test_random_bounded_rules_on_interleaved_cases_with_partial_keys(per, rounds, rules):
    rng = Random(10 + len(per))
    for _ in range(rounds):
        traces, times = random_keyed_traces(rng, ["user", "file"])
        rows = [
            (times[case][step], step, {"case": f"c{case}", "event": event, **keys})
            for case, trace in enumerate(traces)
            for step, (event, keys) in enumerate(trace)
        ]
        rows.sort(key=lambda row: row[:2])
        text = "".join(json.dumps({"time": time, **row}) + "\n" for time, _, row in rows)
        specs = [Spec(random_rule(rng, NAMES), per=per) for _ in range(rules)]
        watched = Watched(specs, text, complete=True, time_unit="ns", props=NAMES)
        assert not watched.errors
        for number, spec in enumerate(specs):
            count, failures = naive_failures(spec.formula, per, traces, times)
            expected = {(f"c{case}", values): steps for case, values, steps in failures}
            found = {}
            for report in (report for report in violations(watched) if report.spec == number):
                found.setdefault((report.case, tuple(dict(report.key).values())), []).append(report)
            assert found.keys() == expected.keys(), spec
            assert sum(watched.counts(number).values()) == count
            for place, reports in found.items():
                assert sum(not report.again for report in reports) == 1
                triggers = {report.trigger.step for report in reports if report.trigger}
                if triggers:
                    assert min(expected[place]) in triggers <= set(expected[place]), spec


def test_any_later_event_shows_that_a_deadline_has_passed():
    rows = ["0,1,ask", "1,2,ask", "2,2,reply", "2.5,3,other", "3,1,ask", "9,3,other"]
    watched = Watched(PROMPT, "\n".join(["time,case,event", *rows, ""]), alone=True)
    seen = [[(r.case, r.trigger.line, r.again) for r in batch] for batch in watched.batches[:7]]
    assert seen == [[], [], [], [], [("1", 2, False)], [], [("1", 6, True)]]


def test_a_reply_that_comes_after_its_deadline_was_called_is_an_error():
    text = "time,case,event\n0,1,ask\n5,2,ask\n1,1,reply\n"
    [error] = Watched(PROMPT, text).errors
    assert error.startswith("<stdin>:4: time goes back")
    in_file_order = Watched(PROMPT, text, order="file")
    assert not in_file_order.errors and not violations(in_file_order)


def test_deadlines_pass_by_the_clock_with_live():
    command = [sys.executable, "-m", "tracelore_cli", "monitor", "G(ask -> F[<=50ms] reply)"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--live", "--jsonl"], **pipes) as run:
        print("7: ask", file=run.stdin, flush=True)
        report = json.loads(run.stdout.readline())
    assert report.items() >= {"case": "7", "verdict": "violated"}.items()
    assert run.returncode == 1


def test_lines_of_states_carry_durations_and_keys():
    text = "ask(id=1) 1s ask(id=2)\nask(id=3)\n1500ms reply(id=2)\nreply(id=3)\n"
    watched = Watched(PROMPT, text, alone=True, per="id", complete=True)
    assert [report.key for report in violations(watched)] == [(("id", "1"),)]
    assert watched.counts() == {"violated": 1, "satisfied": 2}
    assert "no line gave a duration" in Watched(PROMPT, "ask\nreply\n").errors[0]


def test_an_ending_event_ends_the_slices_that_its_keys_name():
    rows = ["open,1,3", "open,1,4", "open,2,3", "close,1,3", "exit,1,", "open,1,4", "close,1,4"]
    text = "\n".join(["event,pid,fd", *rows, ""])
    watched = Watched("G(open -> F close)", text, per="pid,fd", end="exit")
    assert [(dict(r.key), r.line) for r in violations(watched)] == [({"pid": "1", "fd": "4"}, 6)]
    assert watched.counts() == {"violated": 1, "satisfied": 1, "false so far": 1, "true so far": 1}


def test_an_idle_slice_ends_but_not_before_its_deadline():
    text = "time,event,id\n0,ask,1\n0,open,2\n1.5,reply,1\n9,open,3\n"
    watched = Watched([PROMPT, "G(open -> F close)"], text, per="id", idle="1s")
    assert [(report.spec, dict(report.key)) for report in violations(watched)] == [(1, {"id": "2"})]
    assert watched.counts(0) == {"satisfied": 2, "true so far": 1}


@pytest.mark.parametrize("formula", ["G(ask -> F(reply | reset))", PROMPT, LOOKING_BACK])
def test_finished_slices_free_their_memory_and_are_counted(formula, monkeypatch):
    monkeypatch.setattr(lives, "SLICES_BEFORE_FREEING", 50)
    monitor, sizes = Monitor([Spec(parse(formula), per=("id",))]), []
    tracemalloc.start()
    for number in range(1, 601):
        for event in ["ask", "reply"][: 1 + (number != 7)]:
            monitor.observe(event, time=number * SECOND, attributes={"id": str(number)})
        sizes.append(tracemalloc.get_traced_memory()[0])
    tracemalloc.stop()
    assert max(sizes[400:]) - max(sizes[:200]) < 60_000
    [tally] = monitor.tallies()
    assert (tally.total(), tally[Verdict.TRUE_SO_FAR]) == (600, 599)


def test_the_idlest_slices_are_dropped_at_the_limit_and_counted():
    monitor = Monitor(
        [Spec(parse("G(ask -> F reply)"), per=("id",))], MonitorOptions(max_slices=10)
    )
    reports = [r for n in range(30) for r in monitor.observe("ask", attributes={"id": str(n)})]
    assert [dict(report.key)["id"] for report in reports] == list(map(str, range(20)))
    assert (monitor.dropped, monitor.tallies()) == (20, [{Verdict.FALSE_SO_FAR: 30}])


def test_an_event_that_gains_a_key_after_it_went_to_every_slice_is_an_error():
    text = "event,fd\nopen,1\nclose,\nopen,2\nclose,2\n"
    assert (
        "went to every slice" in Watched("G(open -> F close)", text, per="fd", alone=True).errors[0]
    )
    assert Watched("G(open -> F close)", text, per="fd", complete=True).counts()["violated"] == 1


@pytest.mark.parametrize("whole", [2, 18])
@pytest.mark.parametrize("formula", ["G(grant -> O ask)", "!grant W ask"])
def test_a_window_excuses_the_cases_that_began_before_the_stream(formula, whole):
    stories = [f"{case}: {event}" for case in range(2, 2 + whole) for event in ("ask", "grant")]
    text = "\n".join(["1: grant", *stories, "20: grant", ""])
    watched = Watched(formula, text, window=True, complete=True)
    assert [report.case for report in violations(watched)] == ["20"]
    assert watched.counts() == {"false so far": 1, "satisfied": whole, "violated": 1}


@pytest.mark.parametrize("per", [(), ("job",)])
def test_a_window_excuses_only_the_cases_that_its_end_cuts_as_check_does(per, tmp_path):
    unanswered = (7, 30)
    rows = [
        f"{job},{event},{10 * job + delay}\n"
        for job in range(1, 31)
        for delay, event in enumerate(["ask"] if job in unanswered else ["ask", "reply"])
    ]
    text = f"{'job' if per else 'case'},event,time\n" + "".join(rows)
    spec, reading = Spec(parse("G(ask -> F reply)"), per=per, window=True), {}
    if per:
        reading["case"] = "none"
    watched = Watched(spec, text, **reading)
    assert watched.counts() == {"violated": 1, "false so far": 1, "true so far": 28}
    assert not watched.run.passed
    (tmp_path / "a.csv").write_text(text)
    checked = tracelore.to_json(tracelore.check(tmp_path / "a.csv", [spec], **reading))["specs"][0]
    assert (checked["violated"], checked["pending"]) == (1, 1)


def test_a_comparison_in_another_spec_does_not_change_what_is_pending(tmp_path):
    rows = [f"{case},ask,{10 * case},{9 if case == 7 else 1}\n" for case in range(1, 31)]
    rows += [f"{case},reply,{10 * case + 1},\n" for case in range(1, 31) if case != 7]
    rows.append("1,survey,400,\n")
    rows.sort(key=lambda row: int(row.split(",")[2]))
    (tmp_path / "a.csv").write_text(text := "case,event,time,size\n" + "".join(rows))
    specs = [Spec(parse("G(ask -> F reply)"), window=True), Spec(parse('G("size > 5" -> ask)'))]
    assert tracelore.check(tmp_path / "a.csv", specs).specs[0].violated == 1
    assert not Watched(specs, text).run.passed


def test_every_reports_each_trigger_of_a_rule_without_a_deadline():
    text = "error\nok\nerror\n"
    assert [report.step for report in violations(Watched("G !error", text))] == [1]
    assert [report.step for report in violations(Watched("G !error", text, every=True))] == [1, 3]


@pytest.mark.parametrize(("late", "passed"), [(1, True), (9, False)])
def test_a_tolerance_is_of_the_cases_that_trigger_the_rule(late, passed):
    stories = ["ask"] * late + ["ask reply"] * 10 + ["other"] * 500
    text = "".join(f"{case}: {story}\n" for case, story in enumerate(stories))
    spec = Spec(parse("G(ask -> F reply)"), tolerance=0.05)
    assert Watched(spec, text, complete=True).run.passed == passed


def test_a_reset_suspends_the_rules():
    assert Watched("G(ask -> N reply)", "ask rst\n", reset="rst", props=["reply"]).run.passed


def test_shared_steps_times_slices_has_a_limit_and_harmless_ones_are_not_replayed(monkeypatch):
    monkeypatch.setattr(routing, "MOST_COPIES", 1000)
    monkeypatch.setattr(routing, "MOST_COPIES_A_STEP", 5)
    text = "event,id\n" + "".join(f"tick,\nask,{n}\nreply,{n}\n" for n in range(300))
    assert Watched("G(ask -> F(reply | tick))", text, per="id", end="reply").run.passed
    with pytest.raises(InputError, match="go to more slices than the limit"):
        Watched("G(ask -> O tick)", text, per="id", end="reply")


def test_a_misspelt_ending_event_is_an_error():
    assert 'did you mean "close"' in Watched("F paid", "open close\n", end="clsoe").errors[0]


def test_mined_rules_need_no_flags_on_a_raw_log(tmp_path):
    def log(jobs):
        steps = [(job, text) for job in jobs for text in ("queued", "started", "finished")]
        stamps = (f"2024-03-01 10:{n // 60:02}:{n % 60:02}" for n in range(len(steps)))
        return [
            f"{s} INFO job={job} {text}\n" for s, (job, text) in zip(stamps, steps, strict=True)
        ]

    (tmp_path / "monday.log").write_text("".join(log(range(1000, 1060))))
    tracelore.save(tracelore.mine(tmp_path / "monday.log"), tmp_path / "rules.lore")
    tuesday = log(range(2000, 2012))
    assert Watched(tmp_path / "rules.lore", "".join(tuesday[1:]), alone=True).run.passed
    del tuesday[19]
    found = violations(Watched(tmp_path / "rules.lore", "".join(tuesday), alone=True))
    assert {report.key for report in found} == {(("job", "2006"),)}


def test_forgetting_finished_slices_changes_no_violation(monkeypatch):
    rng = Random(3)
    for _ in range(50):
        spec = Spec(random_rule(rng, NAMES), per=("id",))
        rows = [(rng.choice(NAMES[:3]), rng.choice("12345")) for _ in range(25)] + [("reset", "")]
        text = "time,event,id\n" + "".join(f"{t},{e},{n}\n" for t, (e, n) in enumerate(rows))
        found = []
        for most in 1, 1000:
            monkeypatch.setattr(lives, "SLICES_BEFORE_FREEING", most)
            watched = Watched(spec, text, complete=True, time_unit="ns", props=NAMES)
            found.append({report.key for report in violations(watched)})
        assert found[0] == found[1], spec


def test_a_case_near_the_start_is_whole_if_nothing_ever_precedes_its_first_event():
    rows = [(2, "grant", "lost")]
    rows += [(10 * n + t, e, n) for n in range(25) for t, e in ((0, "grant"), (9, "release"))]
    text = "time,event,id\n" + "".join(f"{t},{e},{n}\n" for t, e, n in sorted(rows))
    spec = Spec(parse("F(release & last)"), per=("id",), window=True)
    [report] = violations(Watched(spec, text, time_unit="s"))
    assert report.key == (("id", "lost"),)


def test_a_step_works_only_on_the_deadlines_that_name_it(monkeypatch):
    monitor = Monitor(Spec(parse(f"G(ask{n} -> F[<=9s] reply{n})")) for n in range(100))
    stepped, step = [], Stepper.step
    monkeypatch.setattr(Stepper, "step", lambda *given: stepped.append(given[2]) or step(*given))
    events = ["ask3", "noise", "ask70", "reply3", "noise"]
    assert not any(monitor.observe(event, time=time) for time, event in enumerate(events))
    assert stepped == [{"ask3"}, {"ask70"}, {"reply3"}]
    assert [report.spec for report in monitor.observe("noise", time=10**10)] == [70]


def test_a_stream_that_is_sorted_by_case_has_its_start_at_the_earliest_step():
    starts = [900, *range(0, 800, 20)]
    events = {start: ["pay", "ship"] if start == 500 else ["order", "pay"] for start in starts}
    rows = (f"c{s},{s + n},{event}\n" for s in starts for n, event in enumerate(events[s]))
    spec = Spec(parse("G(pay -> O order)"), window=True)
    watched = Watched(spec, "case,time,event\n" + "".join(rows), time_unit="s")
    assert [report.case for report in violations(watched)] == ["c500"]
