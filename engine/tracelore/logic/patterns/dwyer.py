"""The specification patterns of Dwyer, Avrunin and Corbett (ICSE 1999), in their five scopes.

Each pattern is written once, for a whole trace. A scope opens at `?q` and closes just before `?r`,
and the scoped pattern is derived by making every operator stop there.
"""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.patterns.pattern import Pattern, Row, eventually, whenever
from tracelore_grammar.formula import TRUE, Formula, Op, conjunction
from tracelore_grammar.parser import parse_formula

_ROWS = [
    Row("absence", "G !?a", "true", "{a} never occurs", "{a} never {holds}"),
    Row("existence", "F ?a", "true", "{a} occurs", "{a} {holds} at some step"),
    Row("bounded-existence", "!?a W (?a W (!?a W (?a W G !?a)))", "F ?a",
        for_states="{a} {holds} in at most two unbroken runs of steps"),
    Row("universality", "G ?a", "true", for_states="{a} {holds} at every step"),
    Row("precedence", "!?b W ?a", "F ?b", "{b} occurs only after {a}",
        "whenever {b} {holds}, {a} {holds} then or earlier"),
    Row("response", "G(?a -> F ?b)", "F ?a", "{a} is eventually followed by {b}",
        "whenever {a} {holds}, {b} {holds} then or later"),
    Row("precedence-chain", "F ?c -> (!?c U (?a & !?c & X(!?c U ?b)))", "F ?c",
        "{c} occurs only after {a} and then {b}",
        "whenever {c} {holds}, {a} has done so earlier, and {b} after that {a}, by the first {c}"),
    Row("precedence-of-chain", "F(?b & X F ?c) -> (!?b U ?a)", "F(?b & X F ?c)",
        "if {b} and then {c} occur, {a} comes before them",
        "if {b} {holds} and {c} later, {a} {holds} by the first {b}"),
    Row("response-chain", "G(?a -> F(?b & X F ?c))", "F ?a",
        "{a} is eventually followed by {b} and then {c}",
        "whenever {a} {holds}, {b} {holds} then or later, and {c} after that {b}"),
    Row("response-to-chain", "G((?a & X F ?b) -> X F(?b & F ?c))", "F(?a & X F ?b)",
        "{a} and then {b} are eventually followed by {c}",
        "whenever {a} {holds} and {b} later, {c} {holds} at or after the first such {b}"),
    Row("constrained-chain", "G(?a -> F(?b & !?d & X(!?d U ?c)))", "F ?a",
        "{a} is eventually followed by {b} and then {c}, with no {d} between those two",
        "whenever {a} {holds}, {b} {holds} then or later, and {c} after that {b}, with no {d} from"
        " that {b} to just before that {c}"),
]  # fmt: skip
_AS_PUBLISHED = {
    "existence-before": "!?r W (?a & !?r)",
    "existence-after": "G !?q | F(?q & F ?a)",
    "existence-between": "G((?q & !?r) -> (!?r W (?a & !?r)))",
    "response-after": "G(?q -> G(?a -> F ?b))",
}
_OPENINGS = {
    "before": "before the first {r}, if one comes",
    "after": "from the first {q} on",
    "between": "from each {q} to just before the next {r}, if one comes",
    "after-until": "from each {q} to just before the next {r} or else to the end",
}
_OPENS, _CLOSES = (Formula(Op.PROP_HOLE, name=name) for name in "qr")


def patterns() -> Iterator[Pattern]:
    for row in _ROWS:
        yield (whole := Pattern.of_row(row, "dwyer"))
        inside, activation = (f.fold(_stop_at_close) for f in (whole.formula, whole.activation))
        within = ", all within that stretch" * (len(whole.holes) > 1)
        for scope, opening in _OPENINGS.items():
            name = f"{row.name}-{scope}"
            formula, activated = _scoped(scope, whole, inside, activation)
            spellings = [parse_formula(_AS_PUBLISHED[name])] if name in _AS_PUBLISHED else []
            if scope in ("before", "between") and inside.op is Op.WEAK_UNTIL:
                # The scope is sure to close, so the published formulas have a strong until.
                spellings.append(formula.substitute({inside: Formula(Op.UNTIL, *inside.children)}))
            for_events = row.for_events and f"{opening}, {row.for_events}"
            for_states = f"{opening}, {row.for_states}{within}"
            yield Pattern(formula, activated, name, "dwyer", for_events, for_states, (*spellings,))


def _scoped(
    scope: str, whole: Pattern, inside: Formula, activated_inside: Formula
) -> tuple[Formula, Formula]:
    """The formula and its activation."""
    closes = eventually(_CLOSES)
    if scope == "before":
        return Formula(Op.IMPLIES, closes, inside), _both(closes, activated_inside)
    if scope == "after":
        after = Formula(Op.WEAK_UNTIL, ~_OPENS, _OPENS & whole.formula)
        return after, eventually(_both(_OPENS, whole.activation))
    start = _OPENS & ~_CLOSES & closes if scope == "between" else _OPENS & ~_CLOSES
    return whenever(start, inside), eventually(_both(start, activated_inside))


def _stop_at_close(node: Formula, children: list[Formula]) -> Formula:
    match node.op, children:
        case Op.NEXT, [a]:
            return Formula(Op.NEXT, ~_CLOSES & a)
        case Op.EVENTUALLY, [a]:
            return Formula(Op.UNTIL, ~_CLOSES, a & ~_CLOSES)
        case Op.ALWAYS, [a]:
            return Formula(Op.WEAK_UNTIL, a, _CLOSES)
        case Op.UNTIL, [a, b]:
            return Formula(Op.UNTIL, a & ~_CLOSES, b & ~_CLOSES)
        case Op.WEAK_UNTIL, [a, b]:
            return Formula(Op.WEAK_UNTIL, a, b | _CLOSES)
    return node.with_children(children)


def _both(*parts: Formula) -> Formula:
    return conjunction(part for part in parts if part is not TRUE)
