"""A learned domain: methods at their tasks, models at their actions, and trees in their plans."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from tracelore.queries.answers import HtnAnswer
from tracelore.wording import counted, first_few
from tracelore_grammar import syntax
from tracelore_grammar.names import write_name
from tracelore_grammar.source import Problem, Severity
from tracelore_server.notes import FOLLOWS, SEARCHING, Command, Hint, Inset, Note, Offer
from tracelore_server.worker.page import Page

if TYPE_CHECKING:
    from tracelore.htn.model import Action, Method, Task
    from tracelore.htn.result import ExplainedPlan

METHODS_IN_A_HINT = 4


def domain(answer: HtnAnswer, page: Page) -> Iterator[Note]:
    result, learned = answer.result, answer.result.domain
    status = "" if result.final else "⚠ stopped early" if answer.final else SEARCHING
    if isinstance(answer.block.statement, syntax.Htn):
        counts = [counted(len(learned.methods), "method"), counted(len(learned.actions), "action")]
        yield Hint(answer.block.line, ", ".join(counts), status, below_block=True)
    for task in learned.tasks.values():
        yield from _task(task, learned.methods_of(task.name), status)
    for action in learned.actions.values():
        yield from _action(action, page, status)
    for plan in result.plans:
        yield from _inferred_tasks(plan, status)
        if result.final and learned.tasks and not plan.explained:
            yield _unexplained(plan)


def _task(task: Task, methods: Sequence[Method], status: str) -> Iterator[Note]:
    from tracelore.traces.plans.lore_writer import method_text

    line, new = task.place.line, [method for method in methods if not method.written]
    if not new:
        yield Hint(
            line, f"{counted(len(methods), 'method')} written" if methods else "no methods", status
        )
        return
    shapes = [" ".join(call.name for call in method.subtasks) or "pass" for method in new]
    text = f"{counted(len(new), 'method')}: {' | '.join(first_few(shapes, METHODS_IN_A_HINT))}"
    blocks = [method_text(method).rstrip("\n") for method in new]
    together = "\n\n".join(blocks)
    yield Hint(line, text, status, together, together)
    title = f"{counted(len(new), 'learned method')} of {write_name(task.name)}"
    yield Inset(line, f"{title} ({status})" if status else title, together, together)
    yield Offer(line, f"Accept {counted(len(new), 'method')}", Command.ACCEPT, together)
    for method, shape, block in zip(new, shapes, blocks, strict=True) if new[1:] else ():
        yield Offer(line, f"Accept {method.name}: {shape}", Command.ACCEPT, block, as_lens=False)


def _action(action: Action, page: Page, status: str) -> Iterator[Note]:
    from tracelore.traces.plans.lore_writer import action_text, conditions_text

    line = action.place.line
    if not isinstance(page.block_at(line).statement, syntax.ActionBlock):
        block = action_text(action).rstrip("\n")
        yield Hint(
            line,
            f"{FOLLOWS} {conditions_text(action)}",
            status,
            f"{block}\n{action.evidence}",
            block,
        )
        yield Offer(line, f"Accept action {write_name(action.name)}", Command.ACCEPT, block)


def _unexplained(plan: ExplainedPlan) -> Problem:
    """At the first task that has no method, or step that is under no task."""
    from tracelore.htn.trees import walk

    tasks = (node for _, node in walk(plan.trees) if node.is_task and not node.method)
    loose = (node for node in plan.trees if not node.is_task)
    node = next(chain(tasks, loose), None)
    what = f"no method explains {node.text}" if node else "some steps here have no method"
    remedy = "check the steps, or record the task that they do"
    return Problem(f"{what}; {remedy}", node.place if node else plan.place, Severity.WARNING)


def _inferred_tasks(plan: ExplainedPlan, status: str) -> Iterator[Note]:
    """Each task that nobody recorded is named at the step where it starts."""
    from tracelore.htn.trees import walk

    starting: dict[int, list[str]] = defaultdict(list)
    for _, node in walk(plan.trees):
        if node.inferred and node.start < node.end:
            starting[node.start].append(node.text)
    for step, tasks in starting.items():
        yield Hint(plan.steps[step].place.line, f"{FOLLOWS} starts {' › '.join(tasks)}", status)
    if starting:
        yield Hint(
            plan.place.line, f"{counted(sum(map(len, starting.values())), 'task')} inferred", status
        )
