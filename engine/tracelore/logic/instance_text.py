"""Rules as text. A pattern is worded once, and its instances only fill in names."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

from tracelore.logic.english import english
from tracelore.logic.patterns.pattern import Pattern
from tracelore_grammar.formula import Formula, Op
from tracelore_grammar.names import quote, write_proposition

_quote = cache(quote)


def sentence(pattern: Pattern, names: Sequence[str], one_event: bool) -> str:
    return _sentence_form(pattern, one_event).format(*map(_quote, names))


def pattern_sentence(pattern: Pattern) -> str:
    """English, with the holes left in."""
    return _sentence_form(pattern, True).format(*map(str, pattern.holes))


def formula_text(formula: Formula, pattern: Pattern, names: Sequence[str]) -> str:
    """How a formula over the pattern's holes prints once they are filled."""
    return _formula_form(formula, pattern).format(*map(_written, names))


@cache
def _written(name: str) -> str:
    return write_proposition(name, in_formula=True)


@cache
def _sentence_form(pattern: Pattern, one_event: bool) -> str:
    marks = _marks(pattern)
    return _form(english(pattern.formula.substitute(marks), events=one_event), marks)


@cache
def _formula_form(formula: Formula, pattern: Pattern) -> str:
    marks = _marks(pattern)
    return _form(str(formula.substitute(marks)), marks)


def _marks(pattern: Pattern) -> dict[Formula, Formula]:
    """Holes whose text is part of no name in the pattern."""
    stem = "x" * (1 + max(map(len, pattern.constants), default=0))
    return {
        hole: Formula(Op.PROP_HOLE, name=f"{stem}{place}x")
        for place, hole in enumerate(pattern.holes)
    }


def _form(text: str, marks: dict[Formula, Formula]) -> str:
    text = text.replace("{", "{{").replace("}", "}}")
    for place, mark in enumerate(marks.values()):
        text = text.replace(str(mark), f"{{{place}}}")
    return text
