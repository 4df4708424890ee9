"""Why a formula fails on a trace: the subformula to blame, and the step at which it goes wrong."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from tracelore.logic.phrasing.distances import say_bound, say_distance, say_limit
from tracelore.logic.truth import Truth
from tracelore_grammar.formula import LAST, Formula, Op, operands
from tracelore_grammar.operators import FUTURE, OPERATORS, RECURRING, TEMPORAL


class Fact(NamedTuple):
    """A subformula at a step, which counts from 1."""

    formula: Formula
    step: int


@dataclass(frozen=True, slots=True)
class Blame:
    formula: Formula
    step: int
    holds: bool
    """The value that the subformula has at that step, and should not have."""
    reason: str
    trigger: Fact | None
    """The assumption that made the subformula matter, if there is one."""
    awaited: Formula | None
    """What had to come first, in an until or a release, and had not."""
    near_miss: Fact | None = None
    """What would have met a bound, had it not come too early or too late."""

    @property
    def lasts(self) -> bool:
        """Whether the fault lies in all the steps from `step` on, and in no single one."""
        return _runs_to_the_end(self.formula)


class _Context(NamedTuple):
    """The innermost facts of each kind that a cause was reached through."""

    trigger: Fact | None = None
    waiting: Fact | None = None
    bounded: Fact | None = None


def blame(truth: Truth, step: int | None = None) -> Blame:
    """Follow the failure down for as long as one part accounts for it.

    Where several parts fail, it is the one whose failure shows first. For `G body`, `step` chooses
    one of the steps at which the body fails.
    """
    root = Fact(truth.formula, 1)
    if step is not None and root.formula.op is Op.ALWAYS:
        root = Fact(root.formula.children[0], step)
    contexts = {root: _Context()}
    stack, ends = [root], []
    while stack:
        fact = stack.pop()
        causes = _causes(truth, fact)
        if not causes:
            ends.append(fact)
        for cause in reversed(causes):
            if cause not in contexts:
                contexts[cause] = _through(truth, fact, contexts[fact])
                stack.append(cause)
    fact = min(ends, key=lambda end: _shows_at(truth, end)) if ends[1:] else ends[0]
    context, miss = contexts[fact], _near_miss(truth, fact)
    reason = _missed(truth, fact, miss) if miss else _reason(truth, fact)
    awaited = context.waiting and _awaited(context.waiting.formula)
    reason += _circumstances(truth, fact, context)
    return Blame(*fact, truth.at(*fact), reason, context.trigger, awaited, miss)


def _causes(truth: Truth, fact: Fact) -> list[Fact]:
    """The facts of which each alone explains this one."""
    node, step = fact
    op, children = node.op, node.children
    if not children:
        return []
    if op in TEMPORAL:
        return _temporal_causes(truth, fact)
    value, causes = truth.at(node, step), []
    if op is Op.IMPLIES:
        causes = [children[0] if value and not truth.at(children[0], step) else children[1]]
    elif op is Op.NOT:
        causes = [*children]
    elif op is (Op.OR if value else Op.AND):
        causes = [child for child in children if truth.at(child, step) == value]
    elif op is Op.OR and len(demands := _split(node, Op.NOT)[1]) == 1:
        causes = demands
    return [Fact(cause, step) for cause in causes]


def _temporal_causes(truth: Truth, fact: Fact) -> list[Fact]:
    node, value = fact.formula, truth.at(*fact)
    *kept, goal = node.children
    near, window, _ = truth.window(*fact)
    if node.op not in RECURRING or value == _seeks(node):
        return _first(truth, goal, value, window)
    if not kept:
        return []
    # Past the last step of a window, nothing has to be kept up.
    steps = truth.onward(*fact)[: max(len(near) + len(window) - bool(node.bound), 0)]
    return _first(truth, kept[0], value, steps)


def _seeks(node: Formula) -> bool:
    """The value of its goal that settles a temporal operator."""
    return not OPERATORS[node.op].at_edge or node.op is Op.WEAK_UNTIL


def _first(truth: Truth, node: Formula, value: bool, steps: range) -> list[Fact]:
    step = truth.first(node, value, steps)
    return [] if step is None else [Fact(node, step)]


def _split(disjunction: Formula, op: Op) -> tuple[list[Formula], list[Formula]]:
    """Its alternatives with that operator, and the others."""
    parts = operands(disjunction, Op.OR)
    return [p for p in parts if p.op is op], [p for p in parts if p.op is not op]


def _through(truth: Truth, fact: Fact, outer: _Context) -> _Context:
    node = fact.formula
    if node.op not in RECURRING:
        trigger = _trigger(truth, fact)
        return _Context(trigger, *outer[1:]) if trigger else outer
    waits = len(node.children) == 2 and not truth.at(*fact)
    if not (waits or node.bound):
        return outer
    return _Context(
        outer.trigger, fact if waits else outer.waiting, fact if node.bound else outer.bounded
    )


def _trigger(truth: Truth, fact: Fact) -> Fact | None:
    node, step = fact
    if node.op not in (Op.IMPLIES, Op.OR) or truth.at(node, step):
        return None
    assumption = (node if node.op is Op.IMPLIES else _split(node, Op.NOT)[0][0]).children[0]
    if assumption.op in (Op.EVENTUALLY, Op.ONCE):
        return _temporal_causes(truth, Fact(assumption, step))[0]
    return Fact(assumption, step)


def _awaited(node: Formula) -> Formula:
    return node.children[_seeks(node)]


def _runs_to_the_end(node: Formula) -> bool:
    """Whether a fact with no single cause needs the whole trace to be seen."""
    return any(
        _looks_ahead(part) and part.op in RECURRING and not (part.bound and part.bound.high)
        for part in node.subformulas()
    )


def _looks_ahead(node: Formula) -> bool:
    return node.op in TEMPORAL and OPERATORS[node.op].direction is FUTURE


def _shows_at(truth: Truth, fact: Fact) -> int:
    if fact.formula.bound and _looks_ahead(fact.formula):
        return min(truth.window(*fact)[2].start, truth.length)
    return truth.length if _runs_to_the_end(fact.formula) else fact.step


def _near_miss(truth: Truth, fact: Fact) -> Fact | None:
    node = fact.formula
    if not node.bound:
        return None
    near, _, far = truth.window(*fact)
    goal = node.children[-1]
    if node.op not in RECURRING:
        return next((Fact(goal, step) for step in (*near, *far)), None)
    found = (*_first(truth, goal, True, near[::-1]), *_first(truth, goal, True, far))
    return found[0] if found and _seeks(node) else None


def _missed(truth: Truth, fact: Fact, miss: Fact) -> str:
    node, ahead = fact.formula, _looks_ahead(fact.formula)
    assert node.bound
    distance, limit = say_limit(node.bound, truth.distance(fact.step, miss.step, node.bound))
    step = "the next step" if ahead else "the step before"
    subject = _subject(miss.formula) if node.op in RECURRING else step
    return f"{subject} came {f'after {distance}' if ahead else f'{distance} earlier'}; {limit}"


def _reason(truth: Truth, fact: Fact) -> str:
    node, value, step = fact.formula, truth.at(*fact), truth.number(fact.step)
    if truth.is_unknown(*fact):
        return f"{node} is unknown at step {step}"
    if node.op not in TEMPORAL:
        return f"{_subject(node)} {'holds' if value else 'does not hold'} at step {step}"
    ahead = _looks_ahead(node)
    if node is LAST and not value:
        return f"the trace goes on after step {step}"
    if node.op not in RECURRING:
        return f"the trace {'ends' if ahead else 'starts'} at step {step}"
    span = f" up to step {step}" if not ahead else f" from step {step} on" if step > 1 else ""
    if value:
        if node.bound:
            span = f" that is {say_bound(node.bound)} {'after' if ahead else 'before'} step {step}"
        return f"{_subject(node.children[0 if _seeks(node) else -1])} holds at every step{span}"
    if node.bound and node.bound.high is not None:
        span += f"; {say_limit(node.bound, node.bound.high + 1)[1]}"
    return f"{_subject(node.children[-1])} never holds{span}"


def _circumstances(truth: Truth, fact: Fact, context: _Context) -> str:
    """The operator that was waiting, or else the window in which the fault lies."""
    if context.waiting:
        node = context.waiting.formula
        awaited = _subject(_awaited(node))
        return (
            f", while waiting for {awaited}" if _looks_ahead(node) else f", with no {awaited} since"
        )
    if not context.bounded or fact.formula.op in TEMPORAL:
        return ""
    (node, origin), bound = context.bounded, context.bounded.formula.bound
    if not (bound and fact.step in truth.window(node, origin)[1]):
        return ""
    distance = say_distance(truth.distance(origin, fact.step, bound), bound.clock, exactly=False)
    side = "after" if _looks_ahead(node) else "before"
    return f", {distance} {side} step {truth.number(origin)}, which is {say_bound(bound)}"


def _subject(node: Formula) -> str:
    return f"({node})" if len(node.children) == 2 else str(node)
