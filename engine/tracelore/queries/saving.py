"""Saving what was learned or mined, in a form that can be checked or planned with."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from tracelore.file_kinds import Kind
from tracelore.outputs import write_output
from tracelore.queries.caller import caller, working
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Place, Problem, Severity

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult
    from tracelore.learning.classification.result import ClassifyResult
    from tracelore.learning.result import LearnResult
    from tracelore.mining.gate import Gate
    from tracelore.mining.result import MineResult, Rule


def save_mined(result: MineResult, path: Path) -> None:
    from tracelore.mining.gate import gates
    from tracelore.mining.signals.result import SignalResult
    from tracelore.traces.rule_files import declare_text, rules_kind, rules_text

    _require_whole(result.complete, path)
    is_of_signals = isinstance(result, SignalResult) and rules_kind(path) is Kind.RULES
    if is_of_signals or rules_kind(path) is Kind.ASSERTIONS:
        _save_every_rule(result, path)
        return
    if rules_kind(path) is Kind.DECLARE:
        text, saved = declare_text(result)
        count, limits, said = len(saved), 0, list(_of_declare(result, saved))
    else:
        with working("holding out stretches of the log"):
            found = gates(result)
        enforced = [each for gate in found for each in gate.enforced]
        text, said = rules_text(result, enforced), list(_of_gates(result, found))
        count = sum(each.tolerance is not None for each in enforced)
        limits = sum(len(each.rule.limits) for each in enforced)
    if not text:
        message = "this was not written, since no rule is one that Declare can say"
        raise InputError.at(Place(str(path)), f"{message}; save them as .lore")
    if not count + limits:
        said.append("with no rule, it catches only events that are new")
    write_output(path, text)
    timed = f" and {counted(limits, 'time limit')}" * bool(limits)
    said.insert(0, f"saved {counted(count, 'rule')}{timed} to {path}")
    caller().tell([Problem(message, severity=Severity.NOTE) for message in said])


def _save_every_rule(result: MineResult, path: Path) -> None:
    """Rules of signals have no exceptions to allow for, and assertions can allow for none."""
    from tracelore.mining.signals.result import SignalResult
    from tracelore.traces.rule_files import rules_kind, signal_rules_text
    from tracelore.traces.systemverilog.module import write_assertions

    if not result.rules:
        raise InputError.at(Place(str(path)), "this was not written, since no rule was found")
    if isinstance(result, SignalResult) and rules_kind(path) is Kind.RULES:
        write_output(path, signal_rules_text(result))
    else:
        write_output(path, write_assertions(result.spec_file))
    message = f"saved {counted(len(result.spec_file.specs), 'rule')} to {path}"
    caller().tell([Problem(message, severity=Severity.NOTE)])


def _of_declare(result: MineResult, saved: Sequence[Rule]) -> Iterator[str]:
    from tracelore.traces.declare.writing import dropped_settings

    yield from dropped_settings([rule.spec for rule in saved])
    if left := len(result.rules) - len(saved):
        yield f"Declare cannot say {counted(left, 'other rule')}; a .lore file keeps them all"
    if broken := sum(rule.cases.broken > 0 for rule in saved):
        yield f"this log breaks {broken:,} of them, and only a .lore file can say to expect that"


def _of_gates(result: MineResult, gates: Sequence[Gate]) -> Iterator[str]:
    if left := sum(gate.left_out for gate in gates):
        yield f"left out {counted(left, 'rule')} as too fragile for new data; --holdout 0 saves all"
    if tolerant := sum(bool(each.tolerance) for gate in gates for each in gate.enforced):
        yield f"{tolerant:,} with exceptions will fail only if new data is significantly worse"
    if result.separates:
        return  # the report has their false alarms
    for gate in gates:
        part = gate.part
        units = f"{part.unit}s" + (f" by {','.join(part.per)}" if part.per else "")
        if gate.false_alarms is not None:
            yield f"expect false alarms on up to {100 * gate.false_alarms:.2g}% of new {units}"
            if gate.drifts:
                yield "this log changes over time, and no rule can be promised to outlast that"
        elif result.options.holdout:
            yield f"too few {units} ({part.traces:,}) to promise anything about new data"


def save_learned(result: LearnResult | ClassifyResult, path: Path) -> None:
    from tracelore.traces.lore import write_spec
    from tracelore.traces.saved_reading import reading_lines

    saved = result.spec_file
    lines = [*reading_lines(saved.reading), *map(write_spec, saved.specs)]
    write_output(path, "".join(f"{line}\n" for line in lines))


def save_domain(result: HtnResult, path: Path) -> None:
    """As `.lore` if the name ends so, and otherwise as HDDL."""
    from tracelore.traces.plans.hddl_writer import hddl_text
    from tracelore.traces.plans.lore_writer import domain_text

    _require_whole(result.is_usable, path)
    write = domain_text if path.suffix.lower() == ".lore" else hddl_text
    write_output(path, write(result.domain))


def _require_whole(whole: bool, path: Path) -> None:
    """A partial result must not replace a good file."""
    if not whole:
        message = "this was not written, since the result was cut short or leaves plans out"
        raise InputError.at(Place(str(path)), message)
