"""Formulas in the syntax of other tools."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Callable, Mapping

from tracelore.logic.limits import Budget
from tracelore.logic.unrolling import unrolled
from tracelore_grammar.formula import FALSE, LAST, Formula, Op
from tracelore_grammar.names import escape_unprintable
from tracelore_grammar.operators import CONNECTIVES, FUTURE_TWIN, PAST_TWIN, TEMPORAL
from tracelore_grammar.source import InputError

# ltlf2dfa reads these as keywords even at the start of a longer name.
_LTLF2DFA_NAME = re.compile(r"(?!true|false|last|start)[a-z][a-z0-9_]*")
_SPOT_NAME = re.compile(r"(?!(?:true|false|xor)$)[a-z][a-z0-9_]*")
LONGEST_BOUND = 1_000
LARGEST_UNROLLED = 100_000
"""Nested bounds multiply, and nobody's parser takes megabytes of brackets."""


class NoSuchForm(InputError):
    """The other tool cannot say this formula."""


def to_spot(formula: Formula) -> str:
    """For Spot's LTLf tools, where a bare `X` is the weak next."""
    if past := _past_operator(formula):
        raise NoSuchForm.because(f"Spot has no past operator such as {past}; export --to hoa")
    plain = _without_bounds(formula, "Spot").substitute({LAST: Formula(Op.WEAK_NEXT, FALSE)})
    spelling = {Op.NEXT: "X[!]", Op.WEAK_NEXT: "X"}
    return _write(plain, spelling, lambda n: n if _SPOT_NAME.fullmatch(n) else c_string(n))


def to_ltlf2dfa(formula: Formula) -> str:
    """With the names of `ltlf2dfa_names`. One with past operators is for its PPLTL parser."""
    plain = _without_bounds(formula, "ltlf2dfa")
    plain = _from_last_step(plain) if _past_operator(formula) else plain.fold(_without_weak_until)
    spelling = {Op.WEAK_NEXT: "WX", Op.WEAK_YESTERDAY: "WY"}
    return _write(plain, spelling, ltlf2dfa_names(formula).__getitem__)


def ltlf2dfa_names(formula: Formula) -> dict[str, str]:
    """ltlf2dfa has no quoting, so each proposition gets a distinct lower-case name."""
    names = {name: name for name in formula.propositions() if _LTLF2DFA_NAME.fullmatch(name)}
    for name in formula.propositions():
        if name not in names:
            letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode()
            plain = "_".join(re.findall(r"[a-z0-9]+", letters.lower()))
            plain = plain if _LTLF2DFA_NAME.fullmatch(plain) else f"p_{plain}"
            while plain in names.values():
                plain += "_"
            names[name] = plain
    return names


def c_string(text: str) -> str:
    """Quoted as Spot, HOA and DOT all read it."""
    return '"' + re.sub(r'["\\]', r"\\\g<0>", escape_unprintable(text)) + '"'


def _past_operator(formula: Formula) -> str | None:
    return next((node.op.value for node in formula.subformulas() if node.op in FUTURE_TWIN), None)


def _without_bounds(formula: Formula, tool: str) -> Formula:
    if formula.uses_clock():
        raise NoSuchForm.because(f"{tool} has no bounds in clock time; count steps, as in [<=3]")
    longest = max((bound.high or bound.low for bound in formula.bounds()), default=0)
    if (
        longest <= LONGEST_BOUND
        and (plain := unrolled(formula, Budget())).size <= LARGEST_UNROLLED + formula.size
    ):
        return plain
    raise NoSuchForm.because(f"these bounds are too long to spell out for {tool}; shorten them")


def _from_last_step(formula: Formula) -> Formula:
    """The same claim in past operators alone, made at a trace's last step, as PPLTL has it."""
    looks_ahead: dict[Formula, bool] = {}

    def translate(node: Formula, children: list[Formula | None]) -> Formula | None:
        is_future = node.op in TEMPORAL and node.op not in FUTURE_TWIN
        looks_ahead[node] = is_future or any(looks_ahead[child] for child in node.children)
        if not looks_ahead[node]:
            return Formula(Op.ONCE, Formula(Op.WEAK_YESTERDAY, FALSE) & node)
        if node.op in CONNECTIVES and all(children):
            return node.with_children(filter(None, children))
        match node:
            case Formula(Op.EVENTUALLY, (Formula(Op.AND, (end, body)),)) if end is LAST:
                return None if looks_ahead[body] else body
            case Formula(Op.EVENTUALLY | Op.ALWAYS, (body,)) if not looks_ahead[body]:
                return Formula(PAST_TWIN[node.op], body)
        return None

    if (past := formula.fold(translate)) is None:
        raise NoSuchForm.because(
            "ltlf2dfa cannot mix past and future operators, beyond a G or F around a formula about"
            " the past; export --to dot or --to hoa"
        )
    return past.fold(_without_trigger)


def _without_trigger(node: Formula, children: list[Formula]) -> Formula:
    if node.op is Op.TRIGGER:
        return ~Formula(Op.SINCE, ~children[0], ~children[1])
    return node.with_children(children)


def _without_weak_until(node: Formula, children: list[Formula]) -> Formula:
    if node.op is Op.WEAK_UNTIL:
        return Formula(Op.RELEASE, children[1], children[0] | children[1])
    return node.with_children(children)


def _write(formula: Formula, spelling: Mapping[Op, str], name: Callable[[str], str]) -> str:
    def write(node: Formula, parts: list[str]) -> str:
        symbol = spelling.get(node.op, node.op.value)
        if not parts:
            return name(node.name) if node.op is Op.PROP else symbol
        if len(parts) == 1:
            bare = node.op is Op.NOT and not node.children[0].children
            return symbol + (parts[0] if bare else f"({parts[0]})")
        pairs = zip(node.children, parts, strict=True)
        return f" {symbol} ".join(f"({p})" if len(c.children) == 2 else p for c, p in pairs)

    return formula.fold(write)
