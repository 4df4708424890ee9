"""SystemVerilog is elaborated by slang, and run in Verilator."""

import re
import subprocess
import sys

import pytest

import tracelore
from benchmarks.signal_designs import BUGS, DESIGNS, Design
from tests.signals.support import queue_vcd

BENCH = """
module tb;
  logic clk = 0, rst = 1, a = 0, b = 0, c = 0, \\wait = 0;
  logic [2:0] x = 0, y = 0;
  logic [39:0] wide = 40'hfffffffff0;
  always #5 clk = ~clk;
  always @(posedge clk) begin
    rst <= $urandom % 12 == 0;
    {a, b, c, \\wait } <= 4'($urandom);
    x <= x + 3'($urandom % 3); y <= 3'($urandom); wide <= wide + 40'(a);
  end
  initial begin $dumpfile("run.vcd"); $dumpvars; #4000 $finish; end
endmodule
"""
HEADING = 'read clock=tb.clk scope=tb signal="x[2:0]" signal="y[2:0]" signal="wide[39:0]"'
# Each with how many cycles after its trigger it fails, or None where blame names the cycle.
SPECS = {
    "G(a -> b)": 0,
    "G(a & !b -> N c)": 1,
    "G(a -> X X !wait)": 2,
    "G(a & !Y a -> N b)": 1,
    "G(!a & Y a -> b)": 0,
    "G(Y Y a & Y !b -> N c)": 1,
    "G(a -> F[1,3] b)": 3,
    "G(a -> F[<=2](b | last))": 2,
    "G(a & b -> G[<=2] c)": None,
    "G(a -> N G[1,2] !c)": None,
    "G(a -> a W b)": None,
    "G(b <-> (a | !c))": 0,
    "G(!(a & b) & !(a & c) & !(b & c))": 0,
    'G(a -> N "x == past(x)")': 1,
    'G(a -> N "x == (past(x) + 1) % 8")': 1,
    'G(a -> N "x == past(x) + 1")': 1,
    'G(b -> N "x == past(y, 2)")': 1,
    'G("y[1:0] == 2" -> "ones(x) <= 1")': 0,
    'G(a -> N "wide == past(wide) + 1")': 1,
    'G("x < y" -> "wide != 1099511627760")': 0,
    "G(a -> !b S c)": 0,
    "G(a -> H[1,2] b | Z c)": 0,
    "G(a & Y b -> N(b | c))": 1,
    "G(Y a | b)": 0,
}


def written(in_process, tmp_path, text):
    (tmp_path / "rules.lore").write_text(text)
    status, printed = in_process("convert", "rules.lore", "-o", "rules.sv")
    assert status == 0, printed
    return (tmp_path / "rules.sv").read_text()


ELABORATE = """
import sys
from pyslang import DiagnosticEngine, ast, syntax
compilation = ast.Compilation()
for text in sys.argv[1:]:
    compilation.addSyntaxTree(syntax.SyntaxTree.fromText(text))
found = [each for each in compilation.getAllDiagnostics() if each.isError()]
print(DiagnosticEngine.reportAll(compilation.sourceManager, found), end="")
"""


def errors(*texts):
    """In a process of its own, since pyslang lists its objects when Python exits."""
    command = [sys.executable, "-c", ELABORATE, *texts]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def spec_lines(reset):
    names = "".join(f" signal={name}" for name in ["a", "b", "c", "wait", "rst"])
    return f"{HEADING}{names} reset={reset}\n" + "".join(f"spec {spec}\n" for spec in SPECS)


@pytest.mark.parametrize("reset", ["rst", "none"])
def test_every_form_elaborates_beside_its_design(in_process, tmp_path, reset):
    more = ["G(a -> F b)", "a U b", "G(a -> (b R c) & N(c | X b))", "!F(a & X b)", "G(F a -> G b)"]
    text = written(in_process, tmp_path, spec_lines(reset) + "".join(f"spec {s}\n" for s in more))
    assert not errors(BENCH, text) and text.count("assert property") == len(SPECS) + len(more)
    assert all(
        word in text for word in ["$past(", "$rose(a)", "$stable(x)", "##[1:3] b", "\\wait "]
    )
    assert ("disable iff" in text) == (reset == "rst")


def test_mined_rules_are_saved_with_their_english(tmp_path):
    tracelore.save(tracelore.mine(queue_vcd(tmp_path / "a.vcd", 0)), tmp_path / "rules.sv")
    text = (tmp_path / "rules.sv").read_text()
    ports = (
        "logic clk, rst, push, pop, full, empty, valid; logic [7:0] din, dout; logic [2:0] count;"
    )
    assert not errors(f"module tb; {ports} endmodule", text)
    assert "// When pop is high and empty is low, in the next cycle valid is high." in text
    assert "pop && !empty |=> valid);" in text


def test_names_stay_names(in_process, tmp_path):
    names = ["a); $finish; //", "*/ `include x", 'q"uote', "tab\\t", "é", "endmodule"]
    specs = "".join(
        f'spec "{n}": G("{n}" -> N b)\n' for n in (m.replace('"', '\\"') for m in names)
    )
    text = written(in_process, tmp_path, specs)
    assert not errors(text) and text.count("assert property") == len(names)


@pytest.mark.parametrize(
    ("spec", "cause"),
    [
        ("G(a -> F[<=2s] b)", "bound in clock time"),
        ("G(a -> F b) per=id", "no keys"),
        ("G(last -> a)", "last cycle"),
        ("G(Y F a -> b)", "look at the future"),
        ("G \"mode == 'auto'\"", "no comparison of whole numbers"),
        ('G "x - y < 0"', "no comparison of whole numbers"),
    ],
)
def test_what_has_no_faithful_form_is_refused_by_name(in_process, tmp_path, spec, cause):
    (tmp_path / "rules.lore").write_text(f"spec G a\nspec mine: {spec}\n")
    status, printed = in_process("convert", "rules.lore", "-o", "rules.sv")
    assert (
        status == 2
        and "mine has no faithful form" in printed
        and cause in " ".join(printed.split())
    )
    assert not (tmp_path / "rules.sv").exists()


def verilated(folder, *files, run=()):
    """For each assertion's number, the cycles at which it fires."""
    if files:
        flags = [
            "--binary",
            "--timing",
            "--assert",
            "--trace-vcd",
            "-Wno-fatal",
            f"-I{DESIGNS}",
            "-CFLAGS",
            "-O0",
        ]
        built = subprocess.run(
            ["verilator", *flags, "--top", "tb", *files], cwd=folder, capture_output=True, text=True
        )
        assert not built.returncode, built.stderr
    command = [folder / "obj_dir" / "Vtb", "+verilator+error+limit+100000", *run]
    printed = subprocess.run(command, cwd=folder, capture_output=True, text=True).stdout
    fired = {}
    for time, number in re.findall(r"\[(\d+)\] %Error: .* failed in \S+_(\d+)", printed):
        fired.setdefault(int(number), set()).add((int(time) + 5) // 10)
    return fired


@pytest.mark.simulators
@pytest.mark.parametrize("reset", ["rst", "none"])
def test_assertions_fire_on_the_cycles_that_check_names(in_process, tmp_path, reset):
    written(in_process, tmp_path, spec_lines(reset))
    (tmp_path / "tb.sv").write_text(BENCH)
    fired = verilated(tmp_path, "tb.sv", "rules.sv")
    checked = tracelore.check(tmp_path / "run.vcd", tmp_path / "rules.lore")
    for number, (result, delay) in enumerate(zip(checked.specs, SPECS.values(), strict=True), 1):
        [failure] = result.violations
        blamed = (blame.step for blame in failure.blames(result.spec.shown))
        cycles = set(blamed if delay is None else (step + delay for step in failure.steps))
        assert fired.get(number) == {c for c in cycles if c <= len(checked.log.steps)}, (
            result.spec.title
        )


@pytest.mark.simulators
def test_rules_mined_in_one_simulator_catch_every_bug_in_another(tmp_path):
    tracelore.save(tracelore.mine(Design("uart", tmp_path).run(1)), tmp_path / "rules.sv")
    assert not verilated(tmp_path, DESIGNS / "uart.sv", "rules.sv", run=["+seed=2"])
    assert all(verilated(tmp_path, run=[f"+bug={bug}"]) for bug in BUGS)


@pytest.mark.simulators
def test_an_fst_file_reads_as_its_vcd_does(tmp_path):
    vcd = Design("fifo", tmp_path).run(1, cycles=200)
    command = ["vvp", "-n", "fifo", "-fst", "+cycles=200", "+vcd=run.fst"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    ours, theirs = tracelore.load(tmp_path / "run.fst"), tracelore.load(vcd)
    assert ours[0].states == theirs[0].states
    assert ours.attributes["count"].cells() == theirs.attributes["count"].cells()
