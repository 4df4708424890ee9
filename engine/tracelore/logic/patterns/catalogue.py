"""Patterns by name: Declare's templates, Dwyer's patterns, and those that users define."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache

from tracelore.logic.patterns import declare, dwyer
from tracelore.logic.patterns.pattern import OWN, Pattern, Row
from tracelore_grammar import syntax
from tracelore_grammar.document import Document
from tracelore_grammar.formula import Op
from tracelore_grammar.names import quote
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError, Problem

FAMILIES = ("declare", "dwyer")
MAX_COUNT = 50
"""Of `existence50` and its like, whose formulas nest once for each occurrence."""


@cache
def family(name: str) -> tuple[Pattern, ...]:
    if name == "declare":
        return tuple(map(_from_template, declare.rows()))
    # Four of Dwyer's patterns are Declare templates too, and stay one pattern.
    shared = {pattern.name: pattern for pattern in family("declare")}
    return tuple(shared.get(pattern.name, pattern) for pattern in dwyer.patterns())


def catalogue() -> list[Pattern]:
    return list(dict.fromkeys(pattern for name in FAMILIES for pattern in family(name)))


@cache
def for_events(pattern: Pattern) -> Pattern:
    """The pattern at its simplest, for a log in which no two propositions hold at one step."""
    simpler = _find(pattern.name, event_forms()) if pattern.family == "declare" else None
    return simpler or pattern


def event_forms() -> list[Pattern]:
    return list(map(_from_template, declare.FOR_EVENTS))


def declare_template(name: str) -> Pattern | None:
    """The template however it is spelt: `Chain Response`, `chain-response`, `Existence4`."""
    key = _key(name)
    if counted := re.fullmatch(r"(existence|absence|exactly)([0-9]{0,3})", key):
        times = int(counted[2] or 1)
        known = 1 <= times <= MAX_COUNT
        return _from_template(declare.counting(counted[1], times)) if known else None
    return _find(name, family("declare"))


def resolve(text: str, own: Iterable[Pattern] = ()) -> list[Pattern]:
    """What `--pattern` means by this text: a pattern's name, a family's, or a formula."""
    own = list(own)
    if mine := [pattern for pattern in own if pattern.name == text]:
        return mine
    if not re.fullmatch(r"[\w -]+", text):
        return [Pattern.of(parse_formula(text, "pattern"))]
    if _key(text) in FAMILIES:
        return list(family(_key(text)))
    if found := declare_template(text) or _find(text, family("dwyer")):
        return [found]
    with suppress(InputError):
        if (formula := parse_formula(text)).op is not Op.PROP:
            return [Pattern.of(formula)]
    names = [*FAMILIES, *(pattern.name for pattern in [*own, *catalogue()])]
    error = InputError.because(f"no pattern is named {quote(text)}")
    raise error.guessing(text, names, "; `tracelore patterns` lists the names")


def own_patterns(document: Document) -> list[Pattern]:
    """The document's `pattern` statements. Raises an error with all that is wrong in them."""
    patterns: dict[str, Pattern] = {}
    problems: list[Problem] = []
    for block, statement in document.statements(syntax.PatternLine):
        name = statement.name.text
        pattern = Pattern.of(statement.formula.formula, name)
        if name in patterns:
            message = f"the pattern {quote(name)} is already defined; rename one of the two"
            problems.append(block.problem(statement.name.span, message))
        for setting in statement.settings:
            try:
                pattern = _with_setting(pattern, setting)
            except InputError as error:
                problems.append(block.problem(setting.span, error.problems[0].message))
        patterns[name] = replace(pattern, family=OWN)
    if problems:
        raise InputError(*problems)
    return list(patterns.values())


def _with_setting(pattern: Pattern, setting: syntax.Setting) -> Pattern:
    if setting.name != "activation":
        raise InputError.because(f'a pattern takes only activation="...", not {setting.name}')
    activation = parse_formula(setting.value)
    if stray := [hole for hole in activation.holes() if hole not in pattern.holes]:
        raise InputError.because(f"{stray[0]} is not a hole of this pattern; use one that is")
    return Pattern.of(pattern.formula, pattern.name, activation)


@cache
def _from_template(row: Row) -> Pattern:
    return Pattern.of_row(row, "declare")


def _find(name: str, patterns: Iterable[Pattern]) -> Pattern | None:
    return next((pattern for pattern in patterns if _key(pattern.name) == _key(name)), None)


def _key(name: str) -> str:
    return re.sub(r"[ _-]", "", name.casefold())
