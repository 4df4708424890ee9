"""Formulas in exact English: an idiom where one fits, else a clause for each operator."""

from __future__ import annotations

import re
from collections.abc import Sequence

from tracelore.logic.normal_form import readable
from tracelore.logic.phrasing.clauses import is_timeless, quoted
from tracelore.logic.phrasing.conditions import Conditions
from tracelore.logic.phrasing.idioms import find_idiom
from tracelore.logic.phrasing.scopes import Scope, find_scope
from tracelore_grammar.formula import Formula, Op, operands

MOST_SUBFORMULAS = 300
"""Past this, words would be harder to read than the formula."""


def english(formula: Formula, *, events: bool = False) -> str:
    """Full sentences. With `events`, propositions "happen"; otherwise they "hold"."""
    verb = "happen" if events else "hold"
    scope = None if find_idiom(formula, events) else find_scope(formula)
    claims = [_scoped(scope, verb)] if scope else _claims(formula, verb)
    return " ".join(re.sub(r"^\(*\w", lambda start: start[0].upper(), c) + "." for c in claims)


def for_each(per: Sequence[str], sentences: str) -> str:
    """What is said of a trace, said of each slice: For each pid and fd, ..."""
    if not per:
        return sentences
    keys = " and ".join(filter(None, [", ".join(per[:-1]), per[-1]]))
    return f"For each {keys}, {sentences[:1].lower()}{sentences[1:]}"


def _claims(formula: Formula, verb: str) -> list[str]:
    if whole := _idiom(formula, verb):
        return [whole]
    parts = [formula] if is_timeless(formula) else operands(formula, Op.AND)
    conditions = Conditions()
    claims = [_idiom(part, verb) or _clause_by_clause(part, verb, conditions) for part in parts]
    return [*claims, *conditions.definitions()]


def _idiom(formula: Formula, verb: str) -> str | None:
    if found := find_idiom(formula, verb == "happen"):
        template, atoms = found
        names = {hole: quoted(a) if isinstance(a, Formula) else a for hole, a in atoms.items()}
        return template.format(hold=verb, holds=f"{verb}s", **names)
    return None


def _clause_by_clause(formula: Formula, verb: str, conditions: Conditions) -> str:
    if sum(1 for _ in formula.subformulas()) > MOST_SUBFORMULAS:
        return f"the trace satisfies {formula}"
    return conditions.claim(readable(formula) if _hides_an_implication(formula) else formula, verb)


def _scoped(scope: Scope, verb: str) -> str:
    match scope:
        case Scope(_, Formula() as opens, Formula() as closes, must_close):
            stretch = f"each stretch from {quoted(opens)} to just before the next {quoted(closes)}"
            stretch += "" if must_close else " (or else to the end)"
        case Scope(_, Formula() as opens):
            stretch = f"the stretch from the first {quoted(opens)} on (if there is one)"
        case Scope(_, _, Formula() as closes):
            stretch = f"the stretch before the first {quoted(closes)} (if there is one)"
    return f"taking {stretch} as a trace: {'; also, '.join(_claims(scope.body, verb))}"


def _hides_an_implication(formula: Formula) -> bool:
    """Whether it has `!a | b`, and no arrow to show that its author chose that form."""
    nodes = list(formula.subformulas())
    return not any(node.op in (Op.IMPLIES, Op.IFF) for node in nodes) and any(
        node.op is Op.OR and Op.NOT in (child.op for child in node.children) for node in nodes
    )
