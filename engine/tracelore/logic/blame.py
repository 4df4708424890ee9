"""Why a formula fails on a trace: the subformula to blame, and the step at which it goes wrong."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tracelore.logic.evaluation import Evaluator
from tracelore.model.log import Log
from tracelore_grammar.formula import LAST, Formula, Op, operands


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

    @property
    def lasts(self) -> bool:
        """Whether the fault lies in all the steps from `step` on, and in no single one."""
        return _runs_to_the_end(self.formula)


class Truth:
    """Where each subformula of a formula holds on one trace of a log."""

    def __init__(self, formula: Formula, log: Log, trace: int) -> None:
        evaluator = Evaluator(log.select([trace]))
        bits: dict[Formula, int] = {}
        for node in formula.subformulas():
            bits[node] = evaluator.combine(node, [bits[child] for child in node.children])
        self.formula = formula
        self.length = int(log.lengths[trace])
        self._steps = cache(lambda node: evaluator.at_all_steps(bits[node]))

    def steps(self, node: Formula) -> NDArray[np.bool_]:
        return self._steps(node)

    def at(self, node: Formula, step: int) -> bool:
        return bool(self._steps(node)[step - 1])

    def first(self, node: Formula, value: bool, since: int) -> int | None:
        """The first step, from `since` on, at which the node has the value."""
        matches = self._steps(node)[since - 1 :] == value
        return since + int(matches.argmax()) if matches.any() else None


def blame(truth: Truth) -> Blame:
    """Follow the failure down for as long as one part accounts for it.

    Where several parts fail, it is the one whose failure shows first.
    """
    root = Fact(truth.formula, 1)
    context: dict[Fact, tuple[Fact | None, Formula | None]] = {root: (None, None)}
    stack, ends = [root], []
    while stack:
        fact = stack.pop()
        causes = list(_causes(truth, fact))
        if not causes:
            ends.append(fact)
        for cause in reversed(causes):
            if cause not in context:
                trigger, awaited = context[fact]
                context[cause] = _trigger(truth, fact) or trigger, _awaited(truth, fact) or awaited
                stack.append(cause)
    fact = min(ends, key=lambda end: truth.length if _runs_to_the_end(end.formula) else end.step)
    trigger, awaited = context[fact]
    reason = _reason(truth, fact) + (f", while waiting for {_subject(awaited)}" if awaited else "")
    return Blame(*fact, truth.at(*fact), reason, trigger, awaited)


def _causes(truth: Truth, fact: Fact) -> Iterator[Fact]:
    """The facts of which each alone explains this one."""
    node, step = fact
    value = truth.at(node, step)
    here = [Fact(child, step) for child in node.children]
    match node.op:
        case Op.NOT:
            yield from here
        case Op.AND | Op.OR if value == (node.op is Op.OR):
            yield from (cause for cause in here if truth.at(*cause) == value)
        case Op.IMPLIES:
            yield here[0] if value and not truth.at(*here[0]) else here[1]
        case Op.OR if len(demands := _split(node, Op.NOT)[1]) == 1:
            yield Fact(demands[0], step)
        case Op.NEXT | Op.WEAK_NEXT if step < truth.length:
            yield Fact(node.children[0], step + 1)
        case Op.EVENTUALLY | Op.ALWAYS if value == (node.op is Op.EVENTUALLY):
            yield from _first(truth, node.children[0], value, step)
        case Op.UNTIL | Op.WEAK_UNTIL:
            yield from _first(truth, node.children[value], value, step)
        case Op.RELEASE:
            yield from _first(truth, node.children[not value], value, step)


def _first(truth: Truth, node: Formula, value: bool, since: int) -> Iterator[Fact]:
    if (step := truth.first(node, value, since)) is not None:
        yield Fact(node, step)


def _split(disjunction: Formula, op: Op) -> tuple[list[Formula], list[Formula]]:
    """Its alternatives with that operator, and the others."""
    parts = operands(disjunction, Op.OR)
    return [p for p in parts if p.op is op], [p for p in parts if p.op is not op]


def _trigger(truth: Truth, fact: Fact) -> Fact | None:
    node, step = fact
    if node.op not in (Op.IMPLIES, Op.OR) or truth.at(node, step):
        return None
    assumption = (node if node.op is Op.IMPLIES else _split(node, Op.NOT)[0][0]).children[0]
    if assumption.op is Op.EVENTUALLY:
        return next(_first(truth, assumption.children[0], True, step))
    return Fact(assumption, step)


def _awaited(truth: Truth, fact: Fact) -> Formula | None:
    node = fact.formula
    if node.op not in (Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE) or truth.at(*fact):
        return None
    return node.children[node.op is not Op.RELEASE]


def _runs_to_the_end(node: Formula) -> bool:
    """Whether a fact with no single cause needs the whole trace to be seen."""
    open_ended = (Op.EVENTUALLY, Op.ALWAYS, Op.UNTIL, Op.WEAK_UNTIL, Op.RELEASE)
    return any(part.op in open_ended for part in node.subformulas())


def _reason(truth: Truth, fact: Fact) -> str:
    node, step = fact
    value = truth.at(node, step)
    since = f" from step {step} on" if step > 1 else ""
    if node.op in (Op.NEXT, Op.WEAK_NEXT) or (node is LAST and value):
        return f"the trace ends at step {step}"
    if node is LAST:
        return f"the trace goes on after step {step}"
    if node.op in (Op.EVENTUALLY, Op.UNTIL):
        return f"{_subject(node.children[-1])} never holds{since}"
    if node.op in (Op.ALWAYS, Op.RELEASE, Op.WEAK_UNTIL):
        return f"{_subject(node.children[node.op is Op.RELEASE])} holds at every step{since}"
    return f"{_subject(node)} {'holds' if value else 'does not hold'} at step {step}"


def _subject(node: Formula) -> str:
    return f"({node})" if len(node.children) == 2 else str(node)
