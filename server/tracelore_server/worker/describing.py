"""A line in depth: what the side panel shows, and what a hover in a plan says."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from tracelore.logic.checking import check as check_specs
from tracelore.logic.failures import telling_failures
from tracelore.model.log import Label, Log
from tracelore.model.spec import Spec
from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    SpecAnswer,
    UseAnswer,
)
from tracelore.queries.keywords import inputs_of
from tracelore.queries.spellings import in_file
from tracelore.views.outline import Line, Outline, Span, advised
from tracelore.views.outline import Section as Part
from tracelore.views.reports import check
from tracelore.views.reports.pictures import failure_timeline, timeline_of
from tracelore.views.reports.run import answered
from tracelore.views.sharing import without_folders
from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_server.features.explaining import explained
from tracelore_server.messages import Peek
from tracelore_server.notes import SEARCHING, STALE, Panel, Section
from tracelore_server.worker.drawing import sections
from tracelore_server.worker.formula_notes import search_status
from tracelore_server.worker.page import Page

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult

MOST_TIMELINES = 4
ATOMS_IN_A_ROW = 4
_PROOF = re.compile(r"✓ smallest|size \d+.*, proved smallest")
_EXAMPLES = {Label.POSITIVE: "A good trace", Label.NEGATIVE: "A bad trace"}


def describe(document: Document, answers: Sequence[Answer], peek: Peek) -> Panel | None:
    line, pictures = peek.line, peek.pictures
    block = Page(document).block_at(line)
    shown: list[Section] = []
    if isinstance(block.statement, syntax.TraceLine):
        shown += sections(islice(_trace(block, answers), MOST_TIMELINES))
    for answer in answers:
        if isinstance(answer, HtnAnswer) and isinstance(block.statement, syntax.Domain):
            found = list(_domain(answer.result, block, line, pictures))
            shown += [Section(SEARCHING)] * (bool(found) and not answer.final) + found
        elif answer.block.line == block.line:
            shown += _question(answer)
    if shown and peek.stale:
        # Nothing is proved about the text as it now stands.
        shown = [each for each in shown if not _PROOF.match(each.title)]
        shown.insert(0, Section(f"{STALE}: this is about the text before its error."))
    heading = block.text[: block.span.end].partition("\n")[0]
    used = [answer.log for answer in answers if isinstance(answer, UseAnswer)]
    cut = without_folders([document.source, *inputs_of(used)])
    tidy = (Section(cut(each.title), cut(each.text), cut(each.svg)) for each in shown)
    return Panel(heading[:80], tuple(tidy)) if shown else None


def _trace(block: Block, answers: Sequence[Answer]) -> Iterator[Outline]:
    for answer in answers:
        if isinstance(answer, SpecAnswer) and not answer.bad_input:
            spec, log = answer.result.spec, answer.checked.log
        elif isinstance(answer, LearnAnswer) and answer.result.leading:
            spec, log = Spec(answer.result.leading, per=answer.result.per), answer.result.log
        else:
            continue
        on_its_line = (log.lines[log.offsets[:-1]] >= block.line).nonzero()[0].tolist()
        if found := [trace for trace in on_its_line if log.sources[trace] == block.source][:1]:
            yield from (
                (Line(Span(spec.formula, "formula")), t) for t in _timeline(spec, log, found[0])
            )


def _timeline(spec: Spec, log: Log, trace: int) -> Iterator[Outline]:
    """With keys, that of a slice that fails, or else of the first. None if it has no verdict."""
    alone = log.select([trace]).with_label(Label.POSITIVE)
    checked = check_specs(alone, [replace(spec, class_name=None, tolerance=0)])
    [result] = checked.specs
    if result.violated:
        yield failure_timeline(spec.shown, result.violations[0])
    elif len(result.slices):
        yield timeline_of(spec.formula, result.slices.log, 0)


def _question(answer: Answer) -> Iterator[Section]:
    """The report that `run` gives, and then what each of its formulas means."""
    if isinstance(answer, SpecAnswer) and answer.bad_input:
        yield from (Section(problem.message) for problem in answer.problems)
        yield from explained(answer.result.spec.formula, True, answer.result.spec.per)
        return
    if isinstance(answer, SpecAnswer):
        result, formula = answer.result, answer.result.spec.formula
        yield from sections(check.specs([result], answer.checked, False, MOST_TIMELINES))
        # The report has the formula, and its English if it is violated.
        yield from explained(formula, True, result.spec.per)[2 if result.violated else 1 :]
        caught = () if result.violated else telling_failures(result.caught, MOST_TIMELINES)
        examples = (failure_timeline(formula, failure) for failure in caught)
        yield from sections(Part("Bad traces that it catches", examples))
        return
    if isinstance(answer, LearnAnswer):
        yield Section(search_status(answer.result, answer.final, answer.stopped))
    elif not answer.final:
        yield Section(SEARCHING)
    yield from sections(advised(answered(answer, False), in_file))
    if isinstance(answer, LearnAnswer) and (learned := answer.result.leading):
        spec = Spec(learned, per=answer.result.per)
        yield from explained(learned, pictures=True)[2:]
        for label, heading in _EXAMPLES.items():
            first = answer.result.log.labelled(label)[:1].tolist()
            pictures = (_timeline(spec, answer.result.log, trace) for trace in first)
            yield from sections(Part(heading, pictures))
    for each in answer.result.classes if isinstance(answer, ClassifyAnswer) else ():
        if each.formula:
            yield from (Section(f"@{each.name}"), *explained(each.formula, pictures=True)[2:])


def _domain(result: HtnResult, block: Block, line: int, pictures: bool) -> Iterator[Section]:
    from tracelore.traces.plans.lore_writer import action_text, method_text, tree_text
    from tracelore.views.tree import tree_svg

    if isinstance(block.statement, syntax.TaskBlock):
        for method in result.domain.methods_of(block.statement.name.text):
            yield Section(str(method.evidence), method_text(method).rstrip("\n"))
    step = result.step_at(block.source, line)
    for plan in result.plans:
        if plan.place.line == block.line and (pictures or not step):
            picture = tree_svg(plan.trees) if pictures else ""
            yield Section("Decomposition", tree_text(plan.trees).rstrip("\n"), picture)
    if step:
        plan, index = step
        added, deleted = plan.changes(index)
        yield Section("Changes", _rows([*added, *(f"!{atom}" for atom in deleted)]) or "none")
        yield Section(
            f"State after step {index + 1}", "{" + _rows(plan.state(index + 1), " ") + "}"
        )
        action = result.domain.actions[plan.steps[index].call[0]]
        yield Section(f"Its action ({action.evidence})", action_text(action).rstrip("\n"))


def _rows(atoms: Sequence[str], indent: str = "") -> str:
    rows = (atoms[at : at + ATOMS_IN_A_ROW] for at in range(0, len(atoms), ATOMS_IN_A_ROW))
    return f",\n{indent}".join(map(", ".join, rows))
