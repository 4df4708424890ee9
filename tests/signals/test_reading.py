import gzip
import sys

import pytest

import tracelore
from tests.signals.support import queue, queue_vcd, vcd

NESTED = """$timescale 10ps $end
$scope module top $end
$var reg 1 ! clk $end $var wire 1 " ready $end $var wire 2 # state [1:0] $end
$scope module left $end
$var wire 1 ! clock_in $end $var reg 1 " ready_o $end $var reg 2 $ state [1:0] $end
$var reg 1 % busy $end $var parameter 4 ' DEPTH $end
$upscope $end
$scope module right $end
$var reg 1 & busy $end $var wire 1 ( nibble [1] $end $var wire 1 ) nibble [0] $end
$upscope $end $upscope $end $enddefinitions $end
#0 0! 0" b0 # b0 $ 0% 1& b100 ' 1( 0)
#500 1! 1" b10 # b10 $ 1%
#1000 0!
#1500 1! 0& 1)
#2000 0!
#2500 1!
"""


@pytest.fixture
def nested(tmp_path):
    (path := tmp_path / "nested.vcd").write_text(NESTED)
    return path


def columns(log):
    return {name: column.cells() for name, column in log.attributes.items()}


def test_each_cycle_has_the_values_from_just_before_its_edge(tmp_path):
    log, cycles = tracelore.load(queue_vcd(tmp_path / "a.vcd", 1, length=60)), queue(1, 60)
    assert columns(log) == {name: [str(cycle[name]) for cycle in cycles] for name in cycles[0]}
    assert log.holds("full").tolist() == [bool(cycle["full"]) for cycle in cycles]
    assert log.elapsed.tolist() == list(range(0, 600, 10))


def test_aliases_and_ports_count_once_and_namesakes_keep_their_scopes(nested):
    assert columns(tracelore.load(nested)) == {
        "ready": ["0", "1", "1"],
        "state": ["0", "2", "2"],
        "left.busy": ["0", "1", "1"],
        "right.busy": ["1", "1", "0"],
        "nibble": ["2", "2", "3"],
    }


@pytest.mark.parametrize(
    ("options", "names"),
    [
        ({"scope": "left"}, ["ready_o", "state", "busy"]),
        ({"scope": "top.right", "clock": "clk"}, ["busy", "nibble"]),
        ({"signal": ["*.busy", "rea*y"]}, ["ready", "left.busy", "right.busy"]),
    ],
)
def test_scopes_and_globs_choose_signals(nested, options, names):
    assert list(tracelore.load(nested, **options).attributes) == names


@pytest.mark.parametrize(
    ("clock", "steps"), [("top.clk", 3), ("ck_i", 3), ("!clk", 2), ("none", 6)]
)
def test_the_clock_may_be_named_in_part(nested, clock, steps):
    assert len(tracelore.load(nested, clock=clock).steps) == steps


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"clock": "clkk"}, 'no one-bit signal "clkk"; did you mean "clk"'),
        ({"clock": "busy"}, "names several one-bit signals: top.left.busy, top.right.busy"),
        ({"clock": "!ready"}, "never falls"),
        ({"scope": "lfet"}, 'did you mean "left"'),
        ({"signal": "nothing*"}, "no signal here fits"),
    ],
)
def test_a_name_that_fits_nothing_or_too_much_is_an_error(nested, options, error):
    with pytest.raises(tracelore.InputError, match=error):
        tracelore.load(nested, **options)


def test_a_clock_is_found_by_its_beat_and_two_are_a_question(tmp_path):
    cycles = [{"slow_clk": n // 2 % 2, "a": int(n % 7 == 0)} for n in range(40)]
    (tmp_path / "one.vcd").write_text(vcd([{"a": c["a"]} for c in cycles], clock="phi"))
    (tmp_path / "two.vcd").write_text(vcd(cycles))
    assert len(tracelore.load(tmp_path / "one.vcd").steps) == 40
    with pytest.raises(tracelore.InputError, match=r"several clocks: tb\.clk, tb\.slow_clk"):
        tracelore.load(tmp_path / "two.vcd")


@pytest.mark.parametrize(
    ("formula", "holds"),
    [
        ("F !a", False),
        ("G a", False),
        ("G(!a -> false)", True),
        ('F "bus == 0" | F "bus != 5"', False),
        ("!(a & b)", True),
        ("!(a | b)", False),
        ('"a is unknown" & X G !"bus is unknown"', True),
    ],
)
def test_an_unknown_is_neither_high_nor_low(tmp_path, formula, holds):
    cycles = [{"a": None, "b": 0, "bus": None}, {"a": 1, "b": 0, "bus": 5}]
    (tmp_path / "x.vcd").write_text(vcd(cycles, {"bus": 4}))
    assert tracelore.check(tmp_path / "x.vcd", formula).passed == holds


def test_wide_buses_are_compared_exactly(tmp_path):
    cycles = [{"a": 2**100 + n // 2, "b": 2**100} for n in range(4)]
    (tmp_path / "wide.vcd").write_text(vcd(cycles, {"a": 128, "b": 128}))
    formulas = ['G "a == b"', 'G N "a == past(a)"', 'G "a[0] == 0"', 'G "ones(a) == 1"']
    results = tracelore.check(tmp_path / "wide.vcd", formulas).specs
    assert [result.violations[0].steps for result in results] == [[3, 4], [2], [3, 4], [3, 4]]


def test_a_folder_is_many_traces_whatever_its_files_are_called(tmp_path):
    text = vcd([{"a": 1}, {"a": 0}])
    (tmp_path / "first.vcd.gz").write_bytes(gzip.compress(text.encode()))
    (tmp_path / "second.dump").write_text(text.replace("\n", "\r\n"))
    assert [(t.name, str(t)) for t in tracelore.load(tmp_path)] == [
        ("first", "a {}"),
        ("second", "a {}"),
    ]


@pytest.mark.parametrize(
    "text", ["$scope module a $end\n$var wire", NESTED + "b2q ? \n#x\n", "\0" * 3]
)
def test_a_broken_file_is_an_error(tracelore, tmp_path, text):
    (tmp_path / "broken.vcd").write_text(text)
    done = tracelore("inspect", "broken.vcd")
    assert done.returncode == 2 and "broken.vcd" in done.stderr and "panick" not in done.stderr


def test_the_missing_library_is_named(nested, monkeypatch):
    monkeypatch.setitem(sys.modules, "pywellen", None)
    with pytest.raises(tracelore.InputError, match="pip install pywellen"):
        tracelore.load(nested)
