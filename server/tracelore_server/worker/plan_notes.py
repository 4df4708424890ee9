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
from tracelore_grammar.source import NOWHERE, Problem, Severity
from tracelore_server.notes import FOLLOWS, SEARCHING, Command, Hint, Inset, Note, Offer
from tracelore_server.worker.page import Page

if TYPE_CHECKING:
    from tracelore.htn.model import Action, Domain, Method, Task
    from tracelore.htn.result import ExplainedPlan

METHODS_IN_A_HINT = 4


def domain(answer: HtnAnswer, page: Page) -> Iterator[Note]:
    result, learned = answer.result, answer.result.domain
    status = "" if result.final else "⚠ stopped early" if answer.final else SEARCHING
    if isinstance(answer.block.statement, syntax.Htn):
        counts = [counted(len(learned.methods), "method"), counted(len(learned.actions), "action")]
        yield Hint(answer.block.line, ", ".join(counts), status, below_block=True)
    first_uses = {
        given.call[0]: place
        for plan in reversed(result.plans)
        for given, place in zip(plan.source.plan.given, plan.source.given_places, strict=True)
    }
    for task in learned.tasks.values():
        if line := task.place.line or first_uses.get(task.name, NOWHERE).line:
            yield from _task(task, line, learned, status)
    for action in learned.actions.values():
        yield from _action(action, page, status)
    for plan in result.plans:
        yield from _inferred_tasks(plan, status)
        if result.final and learned.tasks and not plan.explained:
            yield _unexplained(plan)


def _task(task: Task, line: int, learned: Domain, status: str) -> Iterator[Note]:
    methods = learned.methods_of(task.name)
    new = [method for method in methods if not method.written]
    if not new:
        yield Hint(
            line, f"{counted(len(methods), 'method')} written" if methods else "no methods", status
        )
        return
    shapes = [" ".join(call.name for call in method.subtasks) or "pass" for method in new]
    text = f"{counted(len(new), 'method')}: {' | '.join(first_few(shapes, METHODS_IN_A_HINT))}"
    blocks, together = [_text([method], learned) for method in new], _text(new, learned)
    yield Hint(line, text, status, together, together)
    title = f"{counted(len(new), 'learned method')} of {write_name(task.name)}"
    yield Inset(line, f"{title} ({status})" if status else title, together, together)
    yield Offer(line, f"Accept {counted(len(new), 'method')}", Command.ACCEPT, together)
    for method, shape, block in zip(new, shapes, blocks, strict=True) if new[1:] else ():
        yield Offer(line, f"Accept {method.name}: {shape}", Command.ACCEPT, block, as_lens=False)


def _text(methods: Sequence[Method], learned: Domain) -> str:
    """Methods of one task, with each task that they need and that the file does not declare."""
    from tracelore.traces.plans.lore_writer import method_text, task_text

    missing = {name: task for name, task in learned.tasks.items() if not task.place.line}
    own, pending = missing.pop(methods[0].task.name, None), list(methods)
    blocks = [*([task_text(own)] if own else []), *map(method_text, methods)]
    for method in pending:
        for call in method.subtasks:
            if task := missing.pop(call.name, None):
                pending += (below := learned.methods_of(task.name))
                blocks += task_text(task), *map(method_text, below)
    return "\n\n".join(blocks)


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
