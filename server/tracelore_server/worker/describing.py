"""A line in depth: what the side panel shows, and what a hover in a plan says."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import TYPE_CHECKING

from tracelore.logic.checking import telling_failures
from tracelore.model.log import Label, Log
from tracelore.queries.answers import (
    Answer,
    ClassifyAnswer,
    HtnAnswer,
    LearnAnswer,
    MineAnswer,
    SpecAnswer,
)
from tracelore.views.timeline import timeline, timeline_of_failure, timeline_svg
from tracelore_grammar import syntax
from tracelore_grammar.document import Block, Document
from tracelore_grammar.formula import Formula
from tracelore_server.features.explaining import explained
from tracelore_server.messages import Peek
from tracelore_server.notes import SEARCHING, STALE, Panel, Section
from tracelore_server.worker.formula_notes import search_status
from tracelore_server.worker.page import Page

if TYPE_CHECKING:
    from tracelore.htn.result import HtnResult

MOST_TIMELINES = 4
MOST_RULES = 20
ATOMS_IN_A_ROW = 4
_EXAMPLES = {Label.POSITIVE: "A good trace", Label.NEGATIVE: "A bad trace"}


def describe(document: Document, answers: Sequence[Answer], peek: Peek) -> Panel | None:
    page, line, pictures = Page(document), peek.line, peek.pictures
    block = page.block_at(line)
    sections: list[Section] = []
    if isinstance(block.statement, syntax.TraceLine):
        sections += islice(_trace(page, block, answers), MOST_TIMELINES)
    for answer in answers:
        if isinstance(answer, HtnAnswer) and isinstance(block.statement, syntax.Domain):
            found = list(_domain(answer.result, block, line, pictures))
            sections += [Section(SEARCHING)] * (bool(found) and not answer.final) + found
        elif answer.block.line == block.line:
            sections += _question(page, answer, peek.stale)
    if sections and peek.stale:
        sections.insert(0, Section(f"{STALE}: this is about the text before its error."))
    heading = block.text[: block.span.end].partition("\n")[0]
    return Panel(heading[:80], tuple(sections)) if sections else None


def _trace(page: Page, block: Block, answers: Sequence[Answer]) -> Iterator[Section]:
    for answer in answers:
        if isinstance(answer, SpecAnswer):
            formula, log = answer.result.spec.formula, answer.checked.log
        elif isinstance(answer, LearnAnswer) and answer.result.formula:
            formula, log = answer.result.formula, answer.result.log
        else:
            continue
        on_its_line = (log.lines[log.offsets[:-1]] >= block.line).nonzero()[0].tolist()
        if found := [trace for trace in on_its_line if log.sources[trace] == block.source][:1]:
            yield _timeline(page, str(formula), formula, log, found[0])


def _question(page: Page, answer: Answer, stale: bool) -> Iterator[Section]:
    match answer:
        case SpecAnswer(result=result):
            # The panel's title already has the formula.
            yield from explained(result.spec.formula, pictures=True)[1:]
            failures = result.violations if result.violated else result.caught
            heading = "A trace that breaks it" if result.violated else "A bad trace that it catches"
            for failure in telling_failures(failures, MOST_TIMELINES):
                view = timeline_of_failure(result.spec.formula, failure)
                view = replace(view, title=page.failure_title(failure))
                yield Section(heading, f"{view.title} {view.summary}", timeline_svg(view))
        case LearnAnswer(result=result):
            log = result.log
            if not stale:
                standing = search_status(result, answer.final, answer.stopped)
                yield Section(f"{standing} {result.reason}".rstrip())
            if result.formula:
                yield from explained(result.formula, pictures=True)
                for label, heading in _EXAMPLES.items():
                    for trace in log.labelled(label)[:1].tolist():
                        yield _timeline(page, heading, result.formula, log, trace)
        case MineAnswer():
            yield from (
                Section(r.english, str(r.formula)) for r in answer.result.rules[:MOST_RULES]
            )
        case ClassifyAnswer():
            for each in answer.result.classes:
                learned = None if stale else each.learned
                status = search_status(learned, answer.final) if learned else ""
                yield Section(f"@{each.name} {status}")
                yield from explained(each.formula, pictures=True) if each.formula else ()


def _timeline(page: Page, heading: str, formula: Formula, log: Log, trace: int) -> Section:
    view = replace(timeline(formula, log, trace), title=page.title(log, trace))
    return Section(heading, f"{view.title} {view.summary}", timeline_svg(view))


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
