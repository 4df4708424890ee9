"""The words of a report on a learned domain."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal, NamedTuple

from tracelore.htn import model
from tracelore.htn.accuracy import Accuracy
from tracelore.htn.model import Action, Basis, Domain
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.solving import Outcome, Solution
from tracelore.htn.trees import walk
from tracelore.wording import counted, first_few

BASIS_TONES: dict[Basis, Literal["quiet", "good", "unsure"]] = {
    Basis.WRITTEN: "quiet",
    Basis.FORCED: "good",
    Basis.SUGGESTED: "unsure",
}
_PLANS_NAMED = 5


class Finding(NamedTuple):
    words: str
    tone: Literal["good", "bad", "unsure"]


def findings(result: HtnResult) -> Iterator[Finding]:
    if not result.consistent:
        yield Finding(
            "No model fits all of the input. This one leaves out the faulty plans.", "bad"
        )
    elif result.wrong:
        overruled = counted(len(result.wrong), "observed atom")
        yield Finding(f"The model replays every plan, and overrules {overruled}.", "unsure")
    else:
        yield Finding("The model replays every plan and agrees with every observation.", "good")
    if not result.final:
        yield Finding("The search was cut short, so methods may be missing.", "unsure")
    if loose := [plan.name for plan in result.plans if result.domain.tasks and not plan.explained]:
        names = ", ".join(first_few(loose, _PLANS_NAMED, "..."))
        plans = counted(len(loose), "plan")
        yield Finding(f"Some steps have no method in {plans}: {names}", "unsure")


def no_method(domain: Domain, task: str) -> str:
    if domain.tasks[task].achieves:
        return "no method: no plan was found to do it; record it in one"
    return "no method: say what it achieves, or record it in a plan"


def unforced_effects(action: Action) -> set[model.Literal]:
    return {e for e, why in action.effect_evidence.items() if why.basis is Basis.SUGGESTED}


def telling_plans(result: HtnResult, count: int) -> list[ExplainedPlan]:
    """Those with inferred tasks come first."""

    def nothing_inferred(plan: ExplainedPlan) -> bool:
        return not any(node.inferred for _, node in walk(plan.trees))

    return sorted(result.plans, key=nothing_inferred)[:count]


def scores(accuracy: Accuracy) -> str:
    return f"Acc_s {accuracy.acc_s:.3f}, Acc_c {accuracy.acc_c:.3f}"


def outcome(solution: Solution) -> Finding:
    if solution.outcome is Outcome.SOLVED:
        return Finding(f"solved in {counted(len(solution.steps), 'step')}", "good")
    if solution.outcome is Outcome.NO_PLAN:
        return Finding("the learned methods give no plan; add a plan that shows such a case", "bad")
    return Finding("no plan was found before the search gave up; try a full HTN planner", "bad")
