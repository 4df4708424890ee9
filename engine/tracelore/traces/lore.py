"""The traces and specs of a `.lore` document, and the text that writes them down."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import accumulate, groupby

import numpy as np

from tracelore.deadline import Progress, no_progress
from tracelore.logic.options import SpecOptions
from tracelore.logic.resets import reset_of, spec_under_reset
from tracelore.logic.vocabulary import is_threshold
from tracelore.model.attribute import Attribute
from tracelore.model.building import join
from tracelore.model.log import Label, Log, Trace, offsets_of
from tracelore.model.slicing import keys_of
from tracelore.model.spec import Spec
from tracelore.options import from_file
from tracelore.traces.lore_steps import write_steps
from tracelore.traces.lore_uses import SIGNS, UsedLogs, label_of
from tracelore.traces.saved_reading import reading_of
from tracelore.traces.tables.cells import require_few_names
from tracelore_grammar import limits
from tracelore_grammar.declarations import declared_propositions, require_sound
from tracelore_grammar.document import Block, Document
from tracelore_grammar.names import write_name, write_proposition, write_value
from tracelore_grammar.parser import parse_document
from tracelore_grammar.source import InputError, Place, Problem, refuse_errors
from tracelore_grammar.states import run_spans
from tracelore_grammar.syntax import PlanBlock, Run, SpecLine, TraceLine, Use

_SIGN_OF = {label: sign for sign, label in SIGNS.items()}


def read_lore(
    text: str, source: str, progress: Progress = no_progress, *, task: str | None = None
) -> Log:
    """The file's traces: written ones, those of its `use` lines, and its plans."""
    document = require_sound(parse_document(text, source))
    log, problems = written_and_used(document, UsedLogs(progress))
    if problems:
        raise InputError(*problems)
    return with_plans(log, document, task)


def with_plans(log: Log, document: Document, task: str | None = None) -> Log:
    """Add the labelled plans. In a file with no other example, every plan is a positive one."""
    plans = document.statements(PlanBlock)
    labelled = any(plan.mark for _, plan in plans)
    if not plans or (len(log) and not labelled):
        return log
    from tracelore.traces.plans.as_traces import plan_traces

    return join([log, Log.of(plan_traces(document.blocks, task, labelled_only=labelled))])


def written_and_used(document: Document, used: UsedLogs) -> tuple[Log, list[Problem]]:
    """The traces in the order of the text. A `use` line that fails gives problems instead."""
    logs: list[Log] = []
    problems: list[Problem] = []
    try:
        used.read_under(reading_of(document), _keys_in(document))
    except InputError as error:
        problems += error.problems
    holders = (block for block in document.blocks if isinstance(block.statement, TraceLine | Use))
    for is_use, blocks in groupby(holders, lambda block: isinstance(block.statement, Use)):
        for group in [[block] for block in blocks] if is_use else [list(blocks)]:
            try:
                room = limits.FILE_STATES - sum(len(log.steps) for log in logs)
                logs.append(used.log_of(group[0]) if is_use else written_log(group, room))
            except InputError as error:
                problems += error.problems
    declared = declared_propositions(document)
    if declared and any(log.attributes for log in logs):
        # A declared `temp > 30` is worked out from the attribute. As an event it would be false.
        declared = [name for name in declared if not is_threshold(name)]
    return join([Log.of([], declared), *logs] if declared else logs), problems


def specs_of(document: Document) -> list[Spec]:
    specs, refused = usable_specs(document)
    refuse_errors(problem for _, error in refused for problem in error.problems)
    return [spec for _, spec in specs]


def usable_specs(
    document: Document,
) -> tuple[list[tuple[Block, Spec]], list[tuple[Block, InputError]]]:
    """The specs with their blocks, and the blocks whose options are wrong."""
    reset = reset_of(reading_of(document))
    specs, refused = [], []
    for block, line in document.statements(SpecLine):
        try:
            specs.append((block, spec_under_reset(spec_of(block, line), reset)))
        except InputError as error:
            refused.append((block, error))
    return specs, refused


def spec_of(block: Block, line: SpecLine) -> Spec:
    options = from_file(SpecOptions, block.settings(line.settings))
    return Spec(
        line.formula.formula,
        line.name.text if line.name else "",
        line.class_name.text if line.class_name else None,
        block.place(line.formula.span),
        keys_of(options.per),
        options.window,
        block.text[line.formula.span.start : line.formula.span.end],
        tolerance=options.tolerance,
    )


def write_traces(log: Log) -> str:
    """A file that reads back as this log's traces."""
    occurring = {proposition for letter in log.letters for proposition in letter}
    props = [write_props(log.propositions), ""] if len(occurring) < len(log.propositions) else []
    lines = (
        f"{_heading(Label(label), class_name, name)} {steps}"
        for label, class_name, name, steps in zip(
            log.labels.tolist(), log.classes, log.names, write_steps(log), strict=True
        )
    )
    return "".join(f"{line}\n" for line in (*props, *lines))


def write_trace(trace: Trace) -> str:
    heading = _heading(trace.label, trace.class_name, trace.name)
    return f"{heading} {next(write_steps(Log.of([trace])))}"


def write_props(propositions: Iterable[str]) -> str:
    return f"props {', '.join(map(write_proposition, propositions))}"


def write_spec(spec: Spec) -> str:
    scope = "" if spec.class_name is None else f" @{write_name(spec.class_name)}"
    name = f" {write_name(spec.name)}:" if spec.name else ""
    keys = ",".join(spec.per)
    per = f" per={write_value(keys)}" if keys else ""
    share = np.format_float_positional(spec.tolerance, trim="-")
    settings = per + " window=true" * spec.window + f" tolerance={share}" * bool(spec.tolerance)
    return f"spec{scope}{name} {spec.shown}{settings}"


def _keys_in(document: Document) -> tuple[str, ...]:
    settings = (s for block in document.blocks for s in getattr(block.statement, "settings", ()))
    return tuple(sorted(keys_of(setting.value for setting in settings if setting.name == "per")))


def written_log(blocks: Sequence[Block], room: int = limits.FILE_STATES) -> Log:
    """Builds a log with a step for each run, and only then repeats the steps."""
    pairs = [(b, b.statement) for b in blocks if isinstance(b.statement, TraceLine)]
    log = Log.of(_unrepeated(block, line) for block, line in pairs)
    for trace, (block, line) in enumerate(pairs):
        if "\n" in block.text.rstrip():
            log.lines[log.offsets[trace] : log.offsets[trace + 1]] = _run_lines(block, line)
    if any("=" in block.text for block in blocks):
        log = replace(log, attributes=_attributes([run for _, line in pairs for run in line.runs]))
    if not any("*" in block.text for block in blocks):
        return log
    times = np.array([run.times for _, line in pairs for run in line.runs], np.int64)
    offsets = offsets_of(times)[log.offsets]
    if offsets[-1] > max(room, len(times)):
        block = blocks[int(np.argmax(offsets[1:] > room))]
        message = f"repeats may take a file up to {limits.FILE_STATES:,} states; use smaller counts"
        raise InputError.at(block.place(), message)
    rows = np.arange(len(times), dtype=np.int32).repeat(times)
    return log.rearranged(np.arange(len(log)), rows, np.diff(offsets))


def _unrepeated(block: Block, line: TraceLine) -> Trace:
    return Trace(
        tuple([run.state for run in line.runs]),
        label_of(line.mark),
        line.name.text if line.name else "",
        line.mark.class_name.text if line.mark.class_name else None,
        Place(block.source, block.line),
        None if line.gaps is None else tuple(accumulate(line.gaps)),
    )


def _attributes(runs: Sequence[Run]) -> dict[str, Attribute]:
    cells: dict[str, list[tuple[str, ...]]] = {}
    for step, run in enumerate(runs):
        for name, value in run.attributes:
            if name not in cells:
                require_few_names("", [*cells, name])
                cells[name] = [()] * len(runs)
            cells[name][step] += (value,)
    return {name: Attribute.of_lists(column) for name, column in cells.items()}


def _run_lines(block: Block, trace: TraceLine) -> list[int]:
    lines, line, position = [], block.line, 0
    for start, _ in run_spans(block.text, trace.runs_start):
        line += block.text.count("\n", position, start)
        position = start
        lines.append(line)
    return lines


def _heading(label: Label, class_name: str | None, name: str) -> str:
    parts = [
        _SIGN_OF[label],
        "" if class_name is None else f"@{write_name(class_name)}",
        f"{write_name(name, reserved={'plan'})}:" if name else "",
    ]
    return " ".join(filter(None, parts))
