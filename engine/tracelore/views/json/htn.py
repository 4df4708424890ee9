"""The JSON document of an HTN result."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from tracelore.htn.model import Action, Evidence, Literal, Method, Parameter, Task
from tracelore.htn.result import ExplainedPlan, HtnResult
from tracelore.htn.solving import Solution
from tracelore.traces.plans.lore_writer import literal_text, pattern_text
from tracelore.views.tree import tree_data

Json = dict[str, Any]


def htn_json(result: HtnResult, *, states: bool = False) -> Json:
    """Completed states make the document many times larger, so they come only when asked for."""
    domain = result.domain
    document = {
        "consistent": result.consistent,
        "final": result.final,
        "seconds": round(result.seconds, 3),
        "tasks": list(map(_task, domain.tasks.values())),
        "actions": list(map(_action, domain.actions.values())),
        "methods": list(map(_method, domain.methods)),
        "plans": [_plan(plan, states) for plan in result.plans],
        "wrong_observations": [
            {"atom": atom, "observed": observed, "place": str(place)}
            for atom, observed, place in result.wrong
        ],
        "problems": [
            {
                "message": problem.message,
                "severity": problem.severity.value,
                "place": str(problem.place),
                "related": list(map(str, problem.related)),
            }
            for problem in result.problems
        ],
    }
    if result.accuracy:
        document |= asdict(result.accuracy)
    if result.solutions:
        document["solutions"] = list(map(_solution, result.solutions))
    if held := result.held_out:
        document["held_out"] = {
            "learned_from": held.learned_from,
            "valid": held.valid,
            "share": held.valid / len(held.solutions),
            "solutions": [_verdict(solution) for solution in held.solutions],
        }
    return document


def _head(block: Task | Action | Method) -> Json:
    parameters = [{"name": f"?{name}", "type": kind} for name, kind in block.parameters]
    requires = _literals(block.requires, block.parameters)
    return {"name": block.name, "parameters": parameters, "requires": requires}


def _task(task: Task) -> Json:
    return _head(task) | {
        "achieves": _literals(task.achieves, task.parameters),
        "inferred": task.inferred,
    }


def _action(action: Action) -> Json:
    return _head(action) | {
        "effects": _literals(action.effects, action.parameters),
        "evidence": _evidence(action.evidence),
        "effect_evidence": {
            literal_text(effect, action.parameters): _evidence(action.effect_evidence[effect])
            for effect in action.effects
            if effect in action.effect_evidence
        },
    }


def _method(method: Method) -> Json:
    return _head(method) | {
        "task": pattern_text(method.task, method.parameters),
        "subtasks": [pattern_text(call, method.parameters) for call in method.subtasks],
        "evidence": _evidence(method.evidence),
    }


def _plan(plan: ExplainedPlan, states: bool) -> Json:
    document = {
        "name": plan.name,
        "place": str(plan.place),
        "steps": len(plan.steps),
        "explained": plan.explained,
        "trees": tree_data(plan.trees),
    }
    if states:
        document["states"] = [plan.state(time) for time in range(len(plan.steps) + 1)]
    return document


def _solution(solution: Solution) -> Json:
    return _verdict(solution) | {"steps": solution.steps, "trees": tree_data(solution.trees)}


def _verdict(solution: Solution) -> Json:
    return {
        "problem": solution.source,
        "outcome": solution.outcome.value,
        "verdict": solution.verdict and solution.verdict.value,
        "strict": solution.strict,
    }


def _evidence(evidence: Evidence) -> Json:
    return {"basis": evidence.basis.value, "plans": evidence.plans, "uses": evidence.uses}


def _literals(literals: Iterable[Literal], parameters: Sequence[Parameter]) -> list[str]:
    return [literal_text(literal, parameters) for literal in literals]
