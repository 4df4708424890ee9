"""A file of specs as a module of assertions, bound to the design that the waveform came from."""

from __future__ import annotations

import textwrap
from collections.abc import Iterator

from tracelore.logic.cycle_english import cycle_sentence
from tracelore.logic.resets import cycles_back, reset_of, spec_under_reset
from tracelore.model.reading import Reading
from tracelore.model.spec import Spec, SpecFile
from tracelore.model.wires import Wire
from tracelore.traces.options import NONE
from tracelore.traces.systemverilog.expressions import Expressions, NoFaithfulForm
from tracelore.traces.systemverilog.names import hierarchical, identifier
from tracelore.traces.systemverilog.properties import property_text
from tracelore.wording import shortened
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.source import InputError, Problem

MODULE = "tracelore_rules"
_USUAL_CLOCK = "clk"
_SIMULATORS_ROOTS = ("TOP", "$root", "$rootio")
_WIDTH = 100


def write_assertions(saved: SpecFile) -> str:
    """One `assert property` for each spec. If any has no faithful form, nothing is written."""
    settings, wires = dict(saved.reading.settings), _wires(saved.reading)
    clock = settings.get("clock", _USUAL_CLOCK)
    if not saved.specs:
        raise InputError.because("there are no specs to write as assertions")
    if clock == NONE:
        raise InputError.because(
            "these rules were read with no clock, and assertions need one; give --clock"
        )
    clock_path = clock.lstrip("!~")
    clock_name = clock_path.rpartition(".")[2]
    expressions = Expressions({name: wire.width for name, wire in wires.items()})
    edge = f"@({'posedge' if clock == clock_path else 'negedge'} {expressions.port(clock_name)})"
    reset, assertions, problems = reset_of(saved.reading), [], []
    for label, spec in _labelled(saved.specs):
        try:
            assertions += [
                "",
                *_assertion(label, spec_under_reset(spec, reset), edge, reset, expressions),
            ]
        except (NoFaithfulForm, RecursionError) as error:
            cause = "it is nested too deeply" if isinstance(error, RecursionError) else error
            message = f"{shortened(spec.title)} has no faithful form in SystemVerilog: {cause}"
            problems.append(Problem(f"{message}; leave it out, or reword it", spec.place))
    if problems:
        raise InputError(*problems)
    scope = settings.get("scope", "")
    paths = {
        name: ".".join(filter(None, [scope, wires.get(name, Wire(name, 1)).path]))
        for name in expressions.ports
    }
    paths |= {clock_name: clock_path} if "." in clock_path else {}
    lines = [
        "// Assertions written by Tracelore. Compile this file beside the design.",
        "// A bounded obligation that is still open when the simulation ends is not reported.",
        "/* verilator lint_off WIDTH */",
        "/* verilator lint_off DECLFILENAME */",
        f"module {MODULE} (",
        ",\n".join(
            f"  input logic {f'[{w - 1}:0] ' * (w > 1)}{identifier(n)}"
            for n, w in expressions.ports.items()
        ),
        ");",
        *_registers(expressions, edge),
        *assertions,
        "endmodule",
        "",
        *_binding(paths),
    ]
    return "".join(f"{line}\n" for line in lines)


def _assertion(
    label: str, spec: Spec, edge: str, reset: Formula | None, expressions: Expressions
) -> list[str]:
    if spec.per or spec.class_name or spec.tolerance:
        raise NoFaithfulForm("an assertion has no keys, classes or tolerance")
    formula = spec.shown
    is_always = formula.op is Op.ALWAYS and not formula.bound
    disabled = rest = ""
    expressions.cycles_past = 0
    if spec.plain and reset:
        # The bare signal would also cancel a check when it changes just after the edge.
        sampled = f"$sampled({expressions.port(reset.propositions()[0])})"
        disabled = f" disable iff ({'!' * bool(reset.children)}{sampled})"
        if is_always and (back := cycles_back(formula)):
            rest, expressions.cycles_past = f"##{back} ", back
    text = property_text(formula.children[0] if is_always else formula, expressions, rest)
    said = escape_unprintable(cycle_sentence(formula))
    comment = textwrap.wrap(said, _WIDTH, initial_indent="  // ", subsequent_indent="  // ... ")
    return [
        *comment,
        f"  {'initial ' * (not is_always)}{label}: assert property ({edge}{disabled}",
        f"    {text});",
    ]


def _labelled(specs: tuple[Spec, ...]) -> Iterator[tuple[str, Spec]]:
    """A label ends in its spec's number, so that no two are alike."""
    for number, spec in enumerate(specs, 1):
        yield identifier(f"{spec.name or 'rule'}_{number}"), spec


def _wires(reading: Reading) -> dict[str, Wire]:
    """By every name that a spec may use. The outermost signal has the short one."""
    wires = [Wire.read(text) for name, text in reading.settings if name == "signal"]
    wires.sort(key=lambda wire: -wire.path.count("."))
    return {wire.path.rpartition(".")[2]: wire for wire in wires} | {
        wire.path: wire for wire in wires
    }


def _registers(expressions: Expressions, edge: str) -> Iterator[str]:
    for name, first, _ in expressions.registers.values():
        yield f"  logic {name} = 1'b{int(first)};"
    for name, _, following in expressions.registers.values():
        yield f"  always {edge} {name} <= $sampled({following});"


def _binding(paths: dict[str, str]) -> list[str]:
    """To the top module, whose name is the first part of every path."""
    steps = {name: path.split(".") for name, path in paths.items()}
    steps = {
        name: own[own[0] in _SIMULATORS_ROOTS and len(own) > 2 :] for name, own in steps.items()
    }
    tops = {own[0] if own[1:] else None for own in steps.values()}
    if len(tops) > 1 or not (top := tops.pop()):
        return [
            f"// No one scope is known. Give --scope, or write: bind DESIGN {MODULE} rules (.*);"
        ]
    ports = (
        f"  .{identifier(name)}({hierarchical('.'.join(own[1:]))})" for name, own in steps.items()
    )
    return [f"bind {identifier(top)} {MODULE} {MODULE}_i (", ",\n".join(ports), ");"]
