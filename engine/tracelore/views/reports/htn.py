"""The report of a learned domain. Methods and actions are shown as the blocks they would be."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from tracelore.htn.model import Action, Basis, Domain, Method, Task
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.solving import Outcome, Solution, Verdict
from tracelore.htn.trees import Node, walk
from tracelore.htn.validation import HeldOut
from tracelore.traces.plans.lore_writer import head_text, literal_text, pattern_text
from tracelore.views.outline import (
    Badge,
    Banner,
    Chips,
    Entries,
    Entry,
    Facts,
    Figures,
    Inline,
    Line,
    Outline,
    Paragraph,
    Picture,
    Section,
    Span,
    Table,
    Tone,
)
from tracelore.views.tree import tree_svg
from tracelore.wording import counted, first_few

_TONES: dict[Basis, Tone] = {
    Basis.WRITTEN: "quiet",
    Basis.FORCED: "good",
    Basis.SUGGESTED: "unsure",
    Basis.UNDETERMINED: "bad",
}
_FAULTS = {
    Verdict.NOT_EXECUTABLE: "a step cannot be taken",
    Verdict.GOAL_UNMET: "it misses the goal",
    Verdict.TASK_UNMET: "it does not do what its tasks are for",
    Verdict.NOT_ALLOWED: "the true methods do not allow it",
}
_NONE = Span("none", "quiet")
_PLANS_NAMED = 5
_WRONG_SHOWN = 10
_TREES_ON_A_PAGE = 20
_DEEPEST_INDENT = 24


def outline(
    result: HtnResult, full: bool = False, trees: int = 1, states: bool = False
) -> Iterator[Outline]:
    domain, plans = result.domain, counted(len(result.plans), "plan")
    actions, methods = (
        counted(len(domain.actions), "action"),
        counted(len(domain.methods), "method"),
    )
    found = Span(f"{actions}{f' and {methods}' * bool(domain.tasks)} from {plans}", "heading")
    yield Figures([plans, actions, counted(len(domain.tasks), "task"), methods], found)
    yield _findings(result)
    yield Section("Actions", _entries("Action", list(domain.actions.values()), full))
    unused = [task for task in domain.tasks.values() if not domain.methods_of(task.name)]
    unused = [task for task in unused if not task.achieves] if domain.methods else []
    yield (_task(task, domain, full) for task in domain.tasks.values() if task not in unused)
    if unused:
        remedy = Line("Say what they achieve, or record them in a plan.", "unsure")
        yield Section("Tasks with no method", [Paragraph(Chips([t.name for t in unused])), remedy])
    if domain.tasks or states:
        shown = _plans(result, _TREES_ON_A_PAGE if full else trees, states, full)
        yield Section("Decompositions", shown) if full else shown
    rows: Iterator[list[Inline]] = (
        [Span(w.place, "quiet"), f"{w.atom} is {str(not w.observed).lower()}"] for w in result.wrong
    )
    overruled = Table(["", ""], rows, len(result.wrong), wide=1, most=_WRONG_SHOWN)
    yield Section("Overruled observations", overruled)
    if held := result.held_out:
        faults = (s for s in held.solutions if s.verdict is not Verdict.VALID)
        lines = (Line((Span(f"{s.source}: "), _outcome(s))) for s in faults)
        yield Section("Held-out problems with no valid plan", lines)
    if accuracy := result.accuracy:
        scores = Line(f"Acc_s {accuracy.acc_s:.3f}, Acc_c {accuracy.acc_c:.3f}")
        lists = {"missing": Chips(accuracy.missing_methods), "extra": Chips(accuracy.extra_methods)}
        yield Section("Against the true domain", [scores, Facts(lists)])
    yield map(_solution, result.solutions)


def _findings(result: HtnResult) -> Iterator[Banner]:
    if not result.consistent:
        yield Banner("No model fits all of the input. This one leaves out the faulty plans.", "bad")
    elif guessed := result.undetermined:
        actions = counted(len(guessed), "action")
        yield Banner(f"The effects of {actions} are undetermined: no later state is seen.", "bad")
    elif result.wrong:
        overruled = counted(len(result.wrong), "observed atom")
        yield Banner(f"The model replays every plan, and overrules {overruled}.", "unsure")
    else:
        yield Banner("The model replays every plan and agrees with every observation.", "good")
    if not result.final:
        cause = "ran out of time (--timeout)" if result.timed_out else "was cut short"
        yield Banner(f"The search {cause}, so methods may be missing.", "unsure")
    if held := result.held_out:
        yield _share(held, result)
    if result.untested:
        yield Banner("No time was left (--timeout) to test it on held-out problems.", "unsure")
    if loose := [plan.name for plan in result.plans if result.domain.tasks and not plan.explained]:
        names = ", ".join(first_few(loose, _PLANS_NAMED, "..."))
        yield Banner(
            f"Some steps have no method in {counted(len(loose), 'plan')}: {names}", "unsure"
        )


def _share(held: HeldOut, result: HtnResult) -> Banner:
    count, wrong = len(held.solutions), sum(solution.is_wrong for solution in held.solutions)
    given = all(a.evidence.basis is Basis.WRITTEN for a in result.domain.actions.values())
    judge = "true domain" if result.accuracy else f"{'given' if given else 'learned'} actions"
    said = (
        f"Learned from {counted(held.learned_from, 'plan')}, it solves {held.valid} of "
        f"{counted(count, 'held-out problem')} ({held.valid / count:.0%}), checked by the {judge}."
    )
    if wrong:
        return Banner(f"{said} It gives {counted(wrong, 'wrong plan')}.", "bad")
    return Banner(said, "good" if held.valid == count else "unsure")


def _task(task: Task, domain: Domain, full: bool) -> Section:
    methods = domain.methods_of(task.name)
    remedy = "say what it achieves, or record it in a plan"
    remedy = "no plan was found to do it; record it in one" if task.achieves else remedy
    content = (
        _entries("Method", methods, full) if methods else Line(f"no method: {remedy}", "unsure")
    )
    goals = [literal_text(goal, task.parameters) for goal in task.achieves if task.inferred]
    return Section(f"Task {head_text(task)}", [Facts({"achieves": Chips(goals)}), content])


def _entries(heading: str, listed: Sequence[Action | Method], full: bool) -> Entries:
    return Entries(
        ("", heading), (_entry(each, full) for each in listed), len(listed), spaced=False
    )


def _entry(block: Action | Method, full: bool) -> Entry:
    evidence, parameters = block.evidence, block.parameters
    head = [Span(part, "formula") for part in re.split(r" (?=\?)", head_text(block))]
    facts: dict[str, Inline] = {
        "requires": Chips([literal_text(r, parameters) for r in block.requires])
    }
    if isinstance(block, Method):
        subtasks = [pattern_text(call, parameters) for call in block.subtasks]
        facts = {"task": Chips([pattern_text(block.task, parameters)]), **facts}
        facts["subtasks"] = Chips(subtasks) if subtasks else _NONE
    else:
        guessed = {e for e, why in block.effect_evidence.items() if why.basis is Basis.SUGGESTED}
        effects = [
            Span(literal_text(e, parameters), "unsure" if e in guessed else "")
            for e in block.effects
        ]
        if evidence.basis is Basis.UNDETERMINED:
            facts |= {"effects": Span("undetermined", "bad"), "guessed": Chips(effects)}
        else:
            facts["effects"] = Chips(effects) if effects else _NONE
        if len(guessed) < len(effects) and "guessed" not in facts:
            facts["unforced"] = Chips([str(effect.text) for effect in effects if effect.tone])
    tone = _TONES[evidence.basis]
    said = Paragraph(
        (Chips(head, " "), "" if full else Chips([Span(f"  {evidence}", tone)])), hang=2
    )
    figures: dict[str, Inline] = {
        "Basis": Badge(evidence.basis.value, tone),
        "Plans": evidence.plans,
    }
    return Entry("", [said, Facts(facts, indent=2)], figures)


def _plans(result: HtnResult, count: int, states: bool, full: bool) -> Iterator[Outline]:
    """Those with inferred tasks come first."""
    telling = sorted(result.plans, key=lambda p: not any(n.inferred for _, n in walk(p.trees)))
    for index, plan in enumerate(telling[:count]):
        start = Facts({"at first": Chips(plan.state(0))}) if states else None
        title = f"Plan {plan.name}" + f": {counted(len(plan.steps), 'step')}" * full
        content = [start, tree_picture(plan.trees, plan if states else None)]
        yield Section(title, content, "folded" if index else "unfolded")
    if full and len(telling) > count:
        yield Line(f"{count} of {len(telling):,} plans; --json has all.", "quiet")


def _solution(solution: Solution) -> Section:
    tree = tree_picture(solution.trees) if solution.trees else None
    return Section(f"Problem {solution.source}", [Line(_outcome(solution)), tree])


def _outcome(solution: Solution) -> Span:
    steps = counted(len(solution.steps), "step")
    if solution.outcome is Outcome.NO_PLAN:
        return Span("the learned methods give no plan; add a plan that shows such a case", "bad")
    if solution.outcome is Outcome.GAVE_UP:
        return Span("no plan was found before the search gave up; try a full HTN planner", "bad")
    if solution.verdict in _FAULTS:
        return Span(f"a wrong plan of {steps}: {_FAULTS[solution.verdict]}", "bad")
    if solution.verdict is Verdict.UNCHECKED:
        return Span(f"solved in {steps}, but with no goal to check the plan by", "unsure")
    loose = ", though not as the true methods would" * (solution.strict is False)
    return Span(f"solved in {steps}{loose}", "good")


def tree_picture(trees: Sequence[Node], changes: ExplainedPlan | None = None) -> Picture:
    key = Line("A circle is a task, hollow if it was inferred. A square is an action.")
    return Picture(lambda: tree_svg(trees), _tree_lines(trees, changes), key)


def _tree_lines(trees: Sequence[Node], changes: ExplainedPlan | None) -> Iterator[Line]:
    path: list[Node] = []
    for depth, node in walk(trees):
        path[depth:] = [node]
        last = [child is parent.children[-1] for parent, child in pairwise(path[-_DEEPEST_INDENT:])]
        guides = "".join("   " if ends else "│  " for ends in last[:-1])
        guides += ("└─ " if last[-1] else "├─ ") if last else ""
        row = [Span(guides, "quiet"), Span(node.text, "heading" if node.is_task else "")]
        if node.is_task:
            row.append(Span(f"  {node.method or 'no method'}", "quiet"))
            row.append(Span(", inferred" * node.inferred, "unsure"))
        elif changes:
            added, deleted = changes.changes(node.start)
            row += [Span(" "), *(Span(f" +{atom}", "good") for atom in added)]
            row += (Span(f" -{atom}", "bad") for atom in deleted)
        yield Line(tuple(row))
