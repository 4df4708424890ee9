"""Saving what was learned or mined, in a form that can be checked or planned with."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from tracelore.outputs import write_output
from tracelore.queries.caller import caller
from tracelore.wording import counted
from tracelore_grammar.source import InputError, Place, Problem, Severity

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult
    from tracelore.learning.classification.result import ClassifyResult
    from tracelore.learning.result import LearnResult
    from tracelore.mining.result import MineResult


def save_mined(result: MineResult, path: Path) -> None:
    from tracelore.traces.rule_files import save_rules

    _require_whole(result.complete, path)
    saved = save_rules(result, path)
    said = [Problem(f"saved {counted(len(saved), 'rule')} to {path}", severity=Severity.NOTE)]
    if left := len(result.rules) - len(saved):
        message = f"Declare cannot say {counted(left, 'other rule')}; a .lore file keeps them all"
        said.append(Problem(message, severity=Severity.WARNING))
    if broken := sum(rule.cases.broken > 0 for rule in saved):
        message = f"this log itself breaks {broken:,} of them, as check will report"
        remedy = "--confidence 1 saves only rules that always held"
        said.append(Problem(f"{message}; {remedy}", severity=Severity.NOTE))
    caller().tell(said)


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

    _require_whole(result.consistent and result.final, path)
    write = domain_text if path.suffix.lower() == ".lore" else hddl_text
    write_output(path, write(result.domain))


def _require_whole(whole: bool, path: Path) -> None:
    """A partial result must not replace a good file."""
    if not whole:
        message = "this was not written, since the result was cut short or leaves plans out"
        raise InputError.at(Place(str(path)), message)
