"""A formula as a property: what holds from one cycle on."""

from __future__ import annotations

from tracelore.logic.normal_form import nnf
from tracelore.logic.resets import looks_ahead
from tracelore.traces.systemverilog.expressions import Expressions, NoFaithfulForm
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import LAST, Formula, Op, disjunction, operands
from tracelore_grammar.operators import FUTURE_TWIN

_UNTILS = {Op.UNTIL: "s_until", Op.WEAK_UNTIL: "until", Op.RELEASE: "until_with"}


def property_text(node: Formula, expressions: Expressions, lead: str = "") -> str:
    """`lead` is a delay before its trigger, such as `##2 `."""
    if lead and (node.op is not Op.IMPLIES or looks_ahead(node.children[0])):
        return f"{lead}1'b1 {_consequence(node, expressions, lead)}"
    if node.bound and node.bound.clock:
        raise NoFaithfulForm("an assertion counts cycles, and this has a bound in clock time")
    is_rule = node.op is Op.IMPLIES and not looks_ahead(node.children[0])
    if not is_rule and (sequence := _sequence(node, expressions)) is not None:
        return sequence

    if any(n.op in FUTURE_TWIN and looks_ahead(n) for n in node.subformulas()):
        raise NoFaithfulForm("its past operators look at the future")

    def part(child: Formula) -> str:
        return (
            f"({property_text(child, expressions)})"
            if looks_ahead(child)
            else expressions.part(child)
        )

    match node:
        case Formula(Op.IMPLIES, (trigger, promise)) if is_rule:
            assumed = lead + expressions.part(trigger) if lead else expressions.of(trigger)
            return f"{assumed} {_consequence(promise, expressions, lead)}"
        case Formula(Op.NOT | Op.IMPLIES | Op.IFF):
            return property_text(nnf(node), expressions)
        case Formula(Op.OR) if now := [p for p in operands(node, Op.OR) if not looks_ahead(p)]:
            later = disjunction(p for p in operands(node, Op.OR) if p not in now)
            unmet = f"{expressions.part(disjunction(now))} !== 1'b1"
            return f"{unmet} |-> {property_text(later, expressions)}"
        case Formula(Op.AND | Op.OR, (a, b)):
            return f"{part(a)} {'and' if node.op is Op.AND else 'or'} {part(b)}"
        case Formula(Op.NEXT | Op.WEAK_NEXT, (body,)) if not node.bound:
            return f"1'b1 |=> {property_text(body, expressions)}"
        case Formula(Op.EVENTUALLY | Op.ALWAYS, (body,)) if not node.bound:
            return f"{'always' if node.op is Op.ALWAYS else 's_eventually'} {part(body)}"
        case Formula(Op.UNTIL | Op.WEAK_UNTIL | Op.RELEASE, (a, b)) if not node.bound:
            kept, end = (b, a) if node.op is Op.RELEASE else (a, b)
            return f"{part(kept)} {_UNTILS[node.op]} {part(end)}"
    raise NoFaithfulForm(
        f"there is no form for {node.op.value}{node.bound or ''} around such a part"
    )


def _consequence(promise: Formula, expressions: Expressions, lead: str) -> str:
    arrow, owed = "|->", property_text(promise, expressions)
    if promise.op in (Op.NEXT, Op.WEAK_NEXT) and owed.startswith("##1 "):
        arrow, owed, promise = "|=>", owed.removeprefix("##1 "), promise.children[0]
    if lead and " || " in owed and not looks_ahead(promise):
        # Verilator 5.052 never fails a bare `||` that follows a sequence.
        owed = f"({owed}) === 1'b1"
    return f"{arrow} {owed}"


def _sequence(node: Formula, expressions: Expressions) -> str | None:
    """The forms that every simulator takes: a delay or a window, and then a plain condition."""
    delay = 0
    while node.op in (Op.NEXT, Op.WEAK_NEXT) and not node.bound:
        node, delay = node.children[0], delay + 1
    window = node.bound if node.op in (Op.EVENTUALLY, Op.ALWAYS) else None
    body = node.children[0] if window else node
    if window and node.op is Op.EVENTUALLY and LAST in (parts := operands(body, Op.OR)):
        body = disjunction(part for part in parts if part is not LAST)
    low, high, clock, *_ = window or Bound(0, 0)
    if looks_ahead(body) or high is None or clock:
        return None
    low, high = low + delay, high + delay
    expressions.cycles_past += low
    condition = expressions.part(body) if high else expressions.of(body)
    expressions.cycles_past -= low
    if node.op is Op.EVENTUALLY and low < high:
        return f"##[{low}:{high}] {condition}"
    return f"##{low} " * bool(low) + condition + f"[*{high - low + 1}]" * (low < high)
