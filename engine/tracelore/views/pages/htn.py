"""The page of a learned planning domain."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence

from tracelore.htn.lore_writer import head_text, literal_text, pattern_text
from tracelore.htn.model import Action, Basis, Domain, Literal, Method, Parameter, Task
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.trees import Node
from tracelore.views.pages.markup import Html, html, tag
from tracelore.views.pages.parts import Tone, badge, banner, code, folded, paragraph, section, tiles
from tracelore.views.pages.pictures import picture
from tracelore.views.pages.tables import Figure, Row, number, table
from tracelore.wording import counted

_MOST_TREES = 50
_TONES: dict[Basis, Tone] = {
    Basis.WRITTEN: "quiet",
    Basis.FORCED: "good",
    Basis.SUGGESTED: "unsure",
}


def body(result: HtnResult) -> Html:
    domain = result.domain
    figures = {
        "plans": len(result.plans),
        "actions": len(domain.actions),
        "tasks": len(domain.tasks),
        "methods": len(domain.methods),
    }
    return html(
        banner("" if result.consistent else "The model does not agree with every plan.", "bad"),
        banner("" if result.final else "Stopped early: the model may be incomplete.", "unsure"),
        tiles(figures),
        section("Methods", (_task(task, domain) for task in domain.tasks.values())),
        section("Actions", _actions(domain.actions.values())),
        section("Observations that the model overrules", _overruled(result)),
        section("Decompositions", _plans(result.plans)),
    )


def _task(task: Task, domain: Domain) -> Html:
    methods = domain.methods_of(task.name)
    rows = (
        Row([m.name, _conditions(m.requires, m.parameters), _subtasks(m), *_evidence(m)])
        for m in methods
    )
    listed = table(["Method", "Requires", "Subtasks", "Basis", "Plans"], rows, len(methods), wide=1)
    return html(tag("h3", code(head_text(task))), listed or paragraph("No method.", "unsure"))


def _actions(actions: Iterable[Action]) -> Html:
    rows = [
        Row(
            [
                code(head_text(action)),
                _conditions(action.requires, action.parameters),
                _conditions(action.effects, action.parameters),
                *_evidence(action),
            ]
        )
        for action in actions
    ]
    return table(["Action", "Requires", "Effects", "Basis", "Plans"], rows, len(rows))


def _conditions(literals: Sequence[Literal], parameters: Sequence[Parameter]) -> Html:
    chips = ((code(literal_text(literal, parameters)), " ") for literal in literals)
    return tag("span.steps", chips) if literals else tag("span.quiet", "nothing")


def _subtasks(method: Method) -> Html:
    calls = [tag("li", code(pattern_text(call, method.parameters))) for call in method.subtasks]
    task = tag("p.quiet", "for ", code(pattern_text(method.task, method.parameters)))
    return html(task, tag("ol", calls) if calls else paragraph("nothing to do", "quiet"))


def _evidence(block: Action | Method) -> tuple[Html, Figure]:
    evidence = block.evidence
    return badge(evidence.basis.value, _TONES[evidence.basis]), number(evidence.plans)


def _overruled(result: HtnResult) -> Html:
    rows = (Row([code(w.atom), str(w.observed).lower(), str(w.place)]) for w in result.wrong)
    return table(["Atom", "Observed", "Where"], rows, len(result.wrong))


def _plans(plans: Sequence[ExplainedPlan]) -> Iterator[Html]:
    for index, plan in enumerate(plans[:_MOST_TREES]):
        title = f"{plan.name}: {counted(len(plan.steps), 'step')}"
        yield folded(title, _tree(plan.trees), unfolded=index == 0)
    if len(plans) > _MOST_TREES:
        yield paragraph(f"The first {_MOST_TREES} of {len(plans):,} plans.", "quiet")


def _tree(trees: Sequence[Node]) -> Html:
    from tracelore.views.tree import tree_svg

    return picture(tree_svg(trees))
