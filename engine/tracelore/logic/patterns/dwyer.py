"""The specification patterns of Dwyer, Avrunin and Corbett (ICSE 1999), in their five scopes.

Each pattern is written once, for a whole trace. A scope opens at `?q` and closes just before `?r`,
and the scoped pattern is derived by making every operator stop there.
"""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.patterns.pattern import Pattern, eventually
from tracelore_grammar.formula import TRUE, Formula, Op, conjunction
from tracelore_grammar.parser import parse_formula

_BODIES = [
    ("absence", "G !?a", "true", "{a} never occurs"),
    ("existence", "F ?a", "true", "{a} occurs"),
    (
        "bounded-existence",
        "!?a W (?a W (!?a W (?a W G !?a)))",
        "F ?a",
        "{a} holds in at most two stretches",
    ),
    ("universality", "G ?a", "true", "{a} holds at every step"),
    ("precedence", "!?b W ?a", "F ?b", "{b} occurs only after {a}"),
    ("response", "G(?a -> F ?b)", "F ?a", "{a} is eventually followed by {b}"),
    (
        "precedence-chain",
        "F ?c -> (!?c U (?a & !?c & X(!?c U ?b)))",
        "F ?c",
        "{c} occurs only after {a} and then {b}",
    ),
    (
        "precedence-of-chain",
        "F(?b & X F ?c) -> (!?b U ?a)",
        "F(?b & X F ?c)",
        "if {b} and then {c} occur, {a} comes before them",
    ),
    (
        "response-chain",
        "G(?a -> F(?b & X F ?c))",
        "F ?a",
        "{a} is eventually followed by {b} and then {c}",
    ),
    (
        "response-to-chain",
        "G((?a & X F ?b) -> X F(?b & F ?c))",
        "F(?a & X F ?b)",
        "{a} and then {b} are eventually followed by {c}",
    ),
    (
        "constrained-chain",
        "G(?a -> F(?b & !?d & X(!?d U ?c)))",
        "F ?a",
        "{a} is eventually followed by {b} and then {c}, with no {d} between those two",
    ),
]
_OPENS, _CLOSES = (Formula(Op.PROP_HOLE, name=name) for name in "qr")


def patterns() -> Iterator[Pattern]:
    for name, text, activated_by, clause in _BODIES:
        body, activation = parse_formula(text), parse_formula(activated_by)
        sentence = f"{clause[0].upper()}{clause[1:]}."
        yield Pattern(body, activation, name, "dwyer", sentence)
        for scope, formula, scoped_activation, opening in _scopes(body, activation):
            wording = f"{opening}, {clause}."
            yield Pattern(formula, scoped_activation, f"{name}-{scope}", "dwyer", wording)


def _scopes(body: Formula, activation: Formula) -> Iterator[tuple[str, Formula, Formula, str]]:
    """Each scope's name, formula, activation and opening words."""
    inside, activated_inside = body.fold(_stop_at_close), activation.fold(_stop_at_close)
    closes, opened = eventually(_CLOSES), _OPENS & ~_CLOSES
    before = Formula(Op.IMPLIES, closes, inside)
    yield "before", before, _both(closes, activated_inside), "Before the first {r}, if one comes"
    after = Formula(Op.WEAK_UNTIL, ~_OPENS, _OPENS & body)
    yield "after", after, eventually(_both(_OPENS, activation)), "From the first {q} on"
    for scope, start, opening in (
        ("between", opened & closes, "Between each {q} and the next {r}"),
        ("after-until", opened, "From each {q} until the next {r} or the end"),
    ):
        formula = Formula(Op.ALWAYS, Formula(Op.IMPLIES, start, inside))
        yield scope, formula, eventually(_both(start, activated_inside)), opening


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
