"""Rules that are not in force during reset, as under SystemVerilog's `disable iff`.

With the reset `rst`, `G(pop -> N valid)` means `G((pop & !rst) -> N(valid | rst))`: no cycle of
reset triggers a rule, and a reset ends whatever is still owed. A rule that looks k cycles back
rests for k cycles more, since a design forgets what came before its reset.
"""

from __future__ import annotations

from dataclasses import replace

from tracelore.logic.normal_form import negation, nnf
from tracelore.model.condition_syntax import steps_back
from tracelore.model.reading import Reading
from tracelore.model.spec import Spec
from tracelore_grammar.formula import TRUE, Formula, Op, prop
from tracelore_grammar.operators import FUTURE, OPERATORS, RECURRING, TEMPORAL

NO_RESET = "none"


def reset_of(reading: Reading) -> Formula | None:
    """What holds during reset: `rst`, or `!rst_n`."""
    text = dict(reading.settings).get("reset", NO_RESET)
    if text == NO_RESET:
        return None
    return ~prop(text[1:]) if text[:1] in "!~" else prop(text)


def spec_under_reset(spec: Spec, reset: Formula | None) -> Spec:
    """A spec that names the reset says for itself what happens then, and stays as it is."""
    if reset is None or spec.plain or set(reset.propositions()) & set(spec.formula.propositions()):
        return spec
    return replace(spec, formula=under_reset(spec.formula, reset), plain=spec.formula)


def under_reset(formula: Formula, reset: Formula) -> Formula:
    if formula.op is Op.AND:
        return formula.with_children(under_reset(part, reset) for part in formula.children)
    if formula.op is not Op.ALWAYS:
        return _until_reset(formula, reset) | reset
    body, running = formula.children[0], running_for(reset, cycles_back(formula))
    if body.op is Op.IMPLIES and not looks_ahead(body.children[0]):
        running, body = body.children[0] & running, body.children[1]
    return formula.with_children([Formula(Op.IMPLIES, running, _until_reset(body, reset))])


def running_for(reset: Formula | None, cycles: int) -> Formula:
    """That there is no reset now, and that there were so many cycles with none just before."""
    now = running = negation(reset) if reset else TRUE
    for _ in range(cycles):
        earlier = Formula(Op.YESTERDAY, running)
        running = now & earlier if reset else earlier
    return running


def cycles_back(formula: Formula) -> int:
    """How far before a cycle it looks, by fixed steps."""

    def reach(node: Formula, parts: list[int]) -> int:
        if node.op is Op.PROP:
            return steps_back(node.name)
        is_step = parts and node.op in TEMPORAL and node.op not in RECURRING
        return max(max(parts, default=0) - (OPERATORS[node.op].direction if is_step else 0), 0)

    return formula.fold(reach)


def _until_reset(formula: Formula, reset: Formula) -> Formula:
    """True also where a reset comes before the formula has failed."""

    def relaxed(node: Formula, children: list[Formula]) -> Formula:
        if node.op not in TEMPORAL or not children or OPERATORS[node.op].direction is not FUTURE:
            return node.with_children(children)
        *kept, goal = children
        op, bound = node.op, node.bound
        if op in RECURRING and OPERATORS[op].at_edge and op is not Op.WEAK_UNTIL:
            return Formula(
                Op.RELEASE, kept[0] | reset if kept else reset, goal | reset, bound=bound
            )
        met = node.with_children([*kept, goal | reset])
        if op in RECURRING and bound and bound.low:
            return met | Formula(op, *kept, reset, bound=bound._replace(low=0, strict=False))
        return met

    if not looks_ahead(formula):
        return formula
    denies = (
        node.op in (Op.NOT, Op.IMPLIES, Op.IFF) and looks_ahead(node)
        for node in formula.subformulas()
    )
    return (nnf(formula) if any(denies) else formula).fold(relaxed)


def looks_ahead(formula: Formula) -> bool:
    return any(
        node.children and node.op in TEMPORAL and OPERATORS[node.op].direction is FUTURE
        for node in formula.subformulas()
    )
