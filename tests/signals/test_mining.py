import json
from random import Random

import pytest

import tracelore
from tests.oracles import holds, random_formula, random_trace
from tests.signals.support import queue, queue_vcd, vcd
from tracelore.logic.resets import under_reset
from tracelore_grammar.formula import Formula, Op, prop

BUGS = ["early valid", "overfull", "drifting data"]


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    (folder / "faults").mkdir()
    for bug in BUGS:
        queue_vcd(folder / "faults" / f"{bug}.vcd", 9, bug=bug)
    for seed in range(3):
        queue_vcd(folder / f"good{seed}.vcd", seed)
    return folder


@pytest.fixture(scope="module")
def mined(runs):
    return tracelore.mine(runs / "good0.vcd", runs / "faults")


def plain(result):
    return [str(rule.plain) for rule in result.rules]


def rules_of(tmp_path, cycles, widths=None, **settings):
    (tmp_path / "a.vcd").write_text(vcd(cycles, widths, **settings))
    return tracelore.mine(tmp_path / "a.vcd")


def test_a_queue_gives_its_logic_with_the_reset_said_once(mined):
    assert {
        "G((pop & !empty) -> N valid)",
        'G(full <-> "count == 4")',
        'G((push & !pop & !full) -> N "count == past(count) + 1")',
        'G((!pop | empty) -> N "dout == past(dout)")',
        'G "count <= 4"',
    } <= set(plain(mined))
    assert len(mined.rules) < 25 and sum("rst" in rule for rule in plain(mined)) == 1
    assert mined.input_signals == ("push", "pop", "din")
    assert not any(rule.is_assumption for rule in mined.rules)


def test_every_formula_holds_as_it_stands_on_other_runs(mined, runs):
    assert tracelore.check(runs / "good*.vcd", [rule.formula for rule in mined.rules])


def test_saved_rules_need_no_flags_and_catch_each_bug(mined, runs, tmp_path):
    tracelore.save(mined, tmp_path / "rules.lore")
    assert tracelore.check(runs / "good*.vcd", tmp_path / "rules.lore")
    assert tracelore.check(runs / "good1.vcd", tmp_path / "rules.lore", clock="clk", reset="rst")
    assert len(tracelore.check(runs / "faults", tmp_path / "rules.lore").failing) == len(BUGS)


def test_each_rule_names_the_faulty_runs_that_break_it(mined, runs):
    checked = tracelore.check(runs / "faults", mined)
    document = tracelore.to_json(mined)
    for rule, result in zip(document["rules"], checked.specs, strict=True):
        assert rule["catches"] == [failure.title for failure in result.violations]
    [separation] = mined.separations
    assert sum(each.newly_caught for each in separation.rules) == len(BUGS)


def test_a_table_and_a_hole_get_the_same_search(in_process, tmp_path):
    cycles = [*queue(3), queue(3)[0]]
    rows = [cycles[0], *(cycle.values() for cycle in cycles)]
    (tmp_path / "a.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    asked = tracelore.mine(tmp_path / "a.csv", pattern="G(??a -> N valid)")
    assert [rule.bindings for rule in asked.rules] == [{"a": "!rst & pop & !empty"}]
    # The run ends in a reset, after which nothing can be owed.
    assert in_process("mine", "a.csv", "-o", "rules.lore")[0] == 0
    assert in_process("check", "a.csv", "--spec", "rules.lore")[0] == 0
    assert "G((pop & !empty) -> N valid)" in (tmp_path / "rules.lore").read_text()


def test_rules_about_inputs_are_assumptions(tmp_path):
    rng, cycles, req, ack = Random(1), [], 0, 0
    for _ in range(1000):
        cycles.append({"req": req, "ack": ack})
        req, ack = (
            int(not ack if req else rng.random() < 0.3),
            int(req and not ack and rng.random() < 0.4),
        )
    result = rules_of(tmp_path, cycles, wires=["ack"])
    roles = {str(rule.plain): rule.is_assumption for rule in result.rules}
    assert roles["G(req -> (req W ack))"] and not roles["G((!req | ack) -> N !ack)"]


def test_hidden_counters_give_latencies_and_history_gives_edges(tmp_path):
    rng, cycles, left, button = Random(2), [], 0, [0, 0]
    for _ in range(2000):
        start = int(not left and rng.random() < 0.2)
        pulse = int(button[-1] and not button[-2])
        button.append(int(rng.random() < 0.5))
        cycles.append(
            {"start": start, "button": button[-1], "done": int(left == 1), "pulse": pulse}
        )
        left = 7 if start else max(left - 1, 0)
    found = " ".join(plain(rules_of(tmp_path, cycles, wires=["done", "pulse"])))
    assert "G((start & !Y start) -> F[<=7](done | last))" in found
    assert "G((start & !Y start) -> G[<=6] !done)" in found
    assert "G((button & !Y button) -> N pulse)" in found


def test_one_hot_signals_are_one_rule(tmp_path):
    rng = Random(3)
    picks = [rng.randrange(3) for _ in range(500)]
    cycles = [
        {name: int(pick == n) for n, name in enumerate("abc")} | {"bus": 1 << rng.randrange(4)}
        for pick in picks
    ]
    said = [rule.english for rule in rules_of(tmp_path, cycles, {"bus": 4}, wires=cycles[0]).rules]
    assert "At every cycle, exactly one of a, b, c is high." in said
    assert "At every cycle, exactly one bit of bus is set." in said


@pytest.mark.parametrize("length", [40, 2000])
def test_noise_gives_no_rule_and_says_how_far_the_search_went(in_process, tmp_path, length):
    rng = Random(length)
    cycles = [{f"s{n}": rng.getrandbits(1 if n else 3) for n in range(12)} for _ in range(length)]
    (tmp_path / "a.vcd").write_text(vcd(cycles, {"s0": 3}, wires=cycles[0]))
    status, printed = in_process("mine", "a.vcd")
    assert status == 0 and "No rule was found" in printed and "up to 5" in printed


def test_a_rare_failure_beyond_the_sample_refutes_a_rule(tmp_path):
    rng = Random(4)
    inputs = [{name: rng.getrandbits(1) for name in "abc"} for _ in range(30_000)]
    outputs = [0, *(cycle["a"] & cycle["b"] for cycle in inputs[:-1])]
    outputs[outputs.index(1, 20_001)] = 0
    cycles = [cycle | {"out": out} for cycle, out in zip(inputs, outputs, strict=True)]
    result = rules_of(tmp_path, cycles, wires=["out"])
    assert [str(rule.plain.children[0].children[1]) for rule in result.rules] == ["N !out"]


def test_a_reset_cuts_a_run_into_stretches_that_owe_nothing_at_their_ends():
    rng = Random(5)
    weak = [Op.WEAK_NEXT, Op.ALWAYS, Op.WEAK_UNTIL, Op.RELEASE, Op.AND, Op.OR]
    for _ in range(300):
        body = random_formula(rng, "ab", rng.randint(2, 6), weak, ["steps"])
        if any(node.op is Op.LAST for node in body.subformulas()):
            continue
        stretches = [random_trace(rng, "ab", rng.randint(1, 5), density=0.8).states for _ in "12"]
        whole = (*stretches[0], frozenset({"rst"}), *stretches[1])
        rule = Formula(Op.ALWAYS, body)
        assert holds(under_reset(rule, prop("rst")), whole) == all(
            holds(rule, s) for s in stretches
        ), rule


def test_the_command_reports_json(in_process, runs):
    printed = in_process("mine", runs / "good0.vcd", "--json")[1]
    document = json.loads(printed[: printed.index("\n")])
    rule = next(
        rule for rule in document["rules"] if rule["plain"] == "G((pop & !empty) -> N valid)"
    )
    assert (rule["formula"], rule["role"]) == ("G((pop & !empty & !rst) -> N valid)", "guarantee")
    triggers = sum(c["pop"] and not (c["empty"] or c["rst"]) for c in queue(0))
    assert rule["events"] == {"triggered": triggers, "met": triggers, "broken": 0}


def test_a_failure_is_drawn_as_a_waveform(in_process, tmp_path):
    cycles = [{"rst": 0, "go": int(n == 2), "n": [None, 5, 5, 7, 70000][n]} for n in range(5)]
    (tmp_path / "a.vcd").write_text(vcd(cycles, {"n": 20}))
    formula = 'G(go -> N "n == past(n)")'
    printed = in_process("check", "a.vcd", "-f", formula, "--reset", "rst", "--html", "a.html")[1]
    assert "When go is high, in the next cycle n is unchanged." in printed
    assert "▁" * 18 + "▔" * 9 + "▁" * 18 in printed
    assert "│x       │5                │7       │0x11170" in printed
    assert ">0x11170</text>" in (tmp_path / "a.html").read_text()


def plant(path, seed):
    """A heater that follows a set point, and a pump that works between two levels."""
    rng, rows = Random(seed), ["temp,target,enable,heater,level,pump"]
    temp, target, enable, heater, level, pump = 20, 21, 1, 0, 100, 0
    for _ in range(4000):
        enable ^= rng.random() < (0.01 if enable else 0.03)
        target = rng.choice([18, 19.5, 22]) if rng.random() < 0.01 else target
        rows.append(f"{temp},{target},{enable},{heater},{level},{pump}")
        heater = int(enable and temp < target)
        pump = 1 if level < 60 and enable else 0 if level > 210.5 else pump
        level = max(0, level + (rng.uniform(0, 14) if pump else -rng.uniform(0, 9)))
        temp += rng.gauss(0.3 if heater else -0.1, 0.1)
    path.write_text("\n".join(rows))
    return path


def test_a_controller_gives_its_levels_and_comparisons(tmp_path):
    found = tracelore.mine(plant(tmp_path / "a.csv", 1))
    assert {
        'G((enable & "temp < target") -> N heater)',
        'G((enable & "level < 60") -> N pump)',
        'G("level > 210.5" -> N !pump)',
    } <= set(plain(found))
    assert not {"heater", "pump"} & set(found.input_signals)
    assert tracelore.check(plant(tmp_path / "b.csv", 2), found)
