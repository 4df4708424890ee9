"""The report on a learned HTN domain. Methods and actions are shown as the blocks they would be."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise

from rich.text import Text

from tracelore.htn.accuracy import Accuracy
from tracelore.htn.model import Action, Method
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.solving import Solution
from tracelore.htn.trees import Node, walk
from tracelore.traces.plans.lore_writer import head_text, literal_text, pattern_text
from tracelore.views.wording import htn as words
from tracelore.wording import counted
from tracelore_cli.terminal import line, out, show_rest, text

WRONG_SHOWN = 10
DEEPEST_INDENT = 24


def show_htn(result: HtnResult, *, trees: int = 1, states: bool = False) -> None:
    domain = result.domain
    _show_summary(result)
    if domain.actions:
        _heading("Actions")
    for action in domain.actions.values():
        _show_action(action)
    for task in domain.tasks.values():
        _heading(f"Task {head_text(task)}")
        methods = domain.methods_of(task.name)
        for method in methods:
            _show_method(method)
        if not methods:
            line(Text(f"  {words.no_method(domain, task.name)}", "unsure"))
    if domain.tasks or states:
        for plan in words.telling_plans(result, trees):
            _show_plan(plan, states)
    _show_wrong(result)


def show_accuracy(accuracy: Accuracy) -> None:
    _heading("Against the true domain")
    line(f"  {words.scores(accuracy)}")
    _show_list("missing", list(map(text, accuracy.missing_methods)), indent=2)
    _show_list("extra", list(map(text, accuracy.extra_methods)), indent=2)


def show_solution(solution: Solution) -> None:
    _heading(f"Problem {solution.source}")
    line("  ", Text(*words.outcome(solution)))
    _show_trees(solution.trees)


def _show_summary(result: HtnResult) -> None:
    domain, plans = result.domain, result.plans
    found = counted(len(domain.actions), "action")
    found += f" and {counted(len(domain.methods), 'method')}" if domain.tasks else ""
    line(Text(f"{found} from {counted(len(plans), 'plan')}", "heading"))
    for finding in words.findings(result):
        out.print(text(*finding))


def _show_action(action: Action) -> None:
    parameters = action.parameters
    _show_head(action)
    _show_list("requires", [text(literal_text(each, parameters)) for each in action.requires])
    guessed = words.unforced_effects(action)
    effects = [
        text(literal_text(effect, parameters), "unsure" if effect in guessed else "")
        for effect in action.effects
    ]
    _show_list("effects", effects or [Text("none", "quiet")])
    if 0 < len(guessed) < len(effects):
        unforced = [text(literal_text(e, parameters)) for e in action.effects if e in guessed]
        _show_list("unforced", unforced)


def _show_method(method: Method) -> None:
    parameters = method.parameters
    _show_head(method)
    _show_list("task", [text(pattern_text(method.task, parameters))])
    _show_list("requires", [text(literal_text(each, parameters)) for each in method.requires])
    subtasks = [text(pattern_text(call, parameters)) for call in method.subtasks]
    _show_list("subtasks", subtasks or [Text("none", "quiet")])


def _show_head(block: Action | Method) -> None:
    """The first line of the block, broken between parameters if it is too long."""
    evidence = block.evidence
    first, *rest = re.split(r" (?=\?)", head_text(block))
    row = Text.assemble("  ", text(first, "formula"))
    note = Text(f" {evidence}", words.BASIS_TONES[evidence.basis])
    for part in [*(text(each, "formula") for each in rest), note]:
        if row.cell_len + part.cell_len >= out.width:
            line(row)
            row = Text(" " * (2 if part is note else 5))
        row = Text.assemble(row, " ", part)
    line(row)


def _show_list(label: str, items: Sequence[Text], indent: int = 4) -> None:
    """Items wrap as wholes, under the first."""
    row = Text.assemble(" " * indent, (label.ljust(8 if label else 0), "quiet"))
    margin = row.cell_len
    for index, item in enumerate(items):
        if index and row.cell_len + item.cell_len + 2 > out.width:
            line(row)
            row = Text(" " * margin)
        row = Text.assemble(row, " ", item, "," * (index + 1 < len(items)))
    if items:
        line(row)


def _show_plan(plan: ExplainedPlan, states: bool) -> None:
    _heading(f"Plan {plan.name}")
    if states:
        _show_list("at first", list(map(text, plan.state(0))), indent=2)

    def changes(step: Node) -> Iterator[Text]:
        added, deleted = plan.changes(step.start)
        yield from (text(f" +{atom}", "good") for atom in added)
        yield from (text(f" -{atom}", "bad") for atom in deleted)

    _show_trees(plan.trees, changes if states else None)


def _show_trees(
    trees: Sequence[Node], notes: Callable[[Node], Iterator[Text]] | None = None
) -> None:
    path: list[Node] = []
    for depth, node in walk(trees):
        path[depth:] = [node]
        shown = path[-DEEPEST_INDENT:]
        last = [child is parent.children[-1] for parent, child in pairwise(shown)]
        guides = "".join("   " if ends else "│  " for ends in last[:-1])
        guides += ("└─ " if last[-1] else "├─ ") if last else ""
        row = [Text(f"  {guides}", "quiet"), text(node.text, "heading" if node.is_task else "")]
        if node.is_task:
            row.append(text(f"  {node.method or 'no method'}", "quiet"))
            row += [Text(", inferred", "unsure")] * node.inferred
        elif notes:
            row += [Text(" "), *notes(node)]
        line(*row)


def _show_wrong(result: HtnResult) -> None:
    if result.wrong:
        _heading("Overruled observations")
    for atom, observed, place in result.wrong[:WRONG_SHOWN]:
        line("  ", text(place, "quiet"), "  ", text(atom), f" is {'false' if observed else 'true'}")
    show_rest(len(result.wrong) - WRONG_SHOWN, "  ")


def _heading(title: str) -> None:
    line("\n", text(title, "heading"))
