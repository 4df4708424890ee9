"""The page of a learned planning domain."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from tracelore.htn.accuracy import Accuracy
from tracelore.htn.model import Action, Domain, Literal, Method, Task
from tracelore.htn.result import HtnResult
from tracelore.htn.solving import Solution
from tracelore.traces.plans.lore_writer import head_text, literal_text, pattern_text
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.pages.page import Report
from tracelore.views.pages.parts import (
    badge,
    banner,
    code,
    facts,
    folded,
    paragraph,
    section,
    tiles,
    with_problems,
)
from tracelore.views.pages.pictures import picture
from tracelore.views.pages.tables import Figure, Row, number, table
from tracelore.views.tree import tree_svg
from tracelore.views.wording import htn as words
from tracelore.wording import counted

_MOST_TREES = 20
_TREE_KEY = "A circle is a task, hollow if it was inferred. A square is an action."


def htn_report(result: HtnResult) -> Report:
    accuracy, solutions = result.accuracy, result.solutions
    content = body(result), _accuracy(accuracy) if accuracy else None, map(_solution, solutions)
    return Report("Learned domain", with_problems(content, result.problems))


def body(result: HtnResult) -> Html:
    domain = result.domain
    figures = {
        "plans": len(result.plans),
        "actions": len(domain.actions),
        "tasks": len(domain.tasks),
        "methods": len(domain.methods),
    }
    return html(
        (banner(*finding) for finding in words.findings(result)),
        tiles(figures),
        section("Actions", _actions(domain)),
        section("Methods", (_methods(task, domain) for task in domain.tasks.values())),
        section("Decompositions", _plans(result) if domain.tasks else None),
        section("Overruled observations", _overruled(result)),
    )


def _actions(domain: Domain) -> Html:
    actions = domain.actions.values()
    key = "The plans suggest the underlined effects, but do not force them."
    return html(
        table(["Action", "Basis", "Plans"], map(_action, actions), len(actions)),
        paragraph(key * any(map(words.unforced_effects, actions)), "quiet"),
    )


def _action(action: Action) -> Row:
    parts = {
        "requires": _conditions(action, action.requires),
        "effects": _conditions(action, action.effects, words.unforced_effects(action)),
    }
    return Row([(_head(action), facts(parts)), *_evidence(action)])


def _methods(task: Task, domain: Domain) -> Html:
    methods = domain.methods_of(task.name)
    listed = table(["Method", "Basis", "Plans"], map(_method, methods), len(methods))
    return html(
        tag("h3", "Task ", _head(task)),
        listed or paragraph(words.no_method(domain, task.name), "unsure"),
    )


def _method(method: Method) -> Row:
    parts = {
        "task": code(pattern_text(method.task, method.parameters)),
        "requires": _conditions(method, method.requires),
        "subtasks": _subtasks(method),
    }
    return Row([(tag("b", method.name), facts(parts)), *_evidence(method)])


def _head(block: Action | Task) -> Html:
    """Lines break between parameters, where a browser would break after a question mark."""
    parts = re.split(r"(?<=, )(?=\?)", head_text(block))
    return tag("code", (tag("span.unbroken", part) for part in parts))


def _conditions(
    block: Action | Method, literals: Sequence[Literal], unforced: Collection[Literal] = ()
) -> Html:
    chips = (
        (
            tag(
                "code.doubted" if each in unforced else "code", literal_text(each, block.parameters)
            ),
            " ",
        )
        for each in literals
    )
    return tag("span.steps", chips) if literals else tag("span.quiet", "none")


def _subtasks(method: Method) -> Html:
    calls = [tag("li", code(pattern_text(call, method.parameters))) for call in method.subtasks]
    return tag("ol", calls) if calls else tag("span.quiet", "none")


def _evidence(block: Action | Method) -> tuple[Html, Figure]:
    basis = block.evidence.basis
    return badge(basis.value, words.BASIS_TONES[basis]), number(block.evidence.plans)


def _plans(result: HtnResult) -> Iterator[Html]:
    for index, plan in enumerate(words.telling_plans(result, _MOST_TREES)):
        title = f"{plan.name}: {counted(len(plan.steps), 'step')}"
        yield folded(title, picture(tree_svg(plan.trees), _TREE_KEY), unfolded=index == 0)
    if len(result.plans) > _MOST_TREES:
        yield paragraph(f"{_MOST_TREES} of {len(result.plans):,} plans; --json has all.", "quiet")


def _overruled(result: HtnResult) -> Html:
    rows = (Row([code(w.atom), str(w.observed).lower(), str(w.place)]) for w in result.wrong)
    return table(["Atom", "Observed as", "Where"], rows, len(result.wrong))


def _accuracy(accuracy: Accuracy) -> Html:
    lists = {"Missing": accuracy.missing_methods, "Extra": accuracy.extra_methods}
    methods = (tag("p", f"{kind}: ", code(name)) for kind, names in lists.items() for name in names)
    return section("Against the true domain", paragraph(words.scores(accuracy)), methods)


def _solution(solution: Solution) -> Html:
    tree = picture(tree_svg(solution.trees)) if solution.trees else None
    return section(f"Problem {solution.source}", paragraph(*words.outcome(solution)), tree)
