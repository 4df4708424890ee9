"""Turns a token that the grammar did not expect into a cause and a remedy."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from lark import Token

from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.names import quote
from tracelore_grammar.source import closest
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import describe_character

_PIECE_FORMS = {
    "formula": "G(request -> F grant)",
    "step": "open {locked, alarm}*3 close",
    "member": "{locked, at(car, 3)}",
    "plan_line": "load(t1, p1), or deliver(p1): above its subtasks",
}
_NOUNS = {
    **{"NAME": "a name", "NUMBER": "a number", "HOLE": "a ?variable", "STATE": "a {state}"},
    **{"TITLE": "a name and a colon", "SETTING": "an option=value", "TEMPORAL": "an operator"},
    **{"UNARY": "a formula", "CLASS": "a @class", "$END": "nothing more"},
}
_IMPLIED = {
    "UNARY": {"NAME", "HOLE", "FORMULA_HOLE", "CONSTANT", "!", "("},
    "TEMPORAL": {"&", "|", "->", "<->"},
    "NAME": {"NUMBER"},
}
_OPERATOR_WORDS = {
    **{"and": "&", "or": "|", "not": "!", "implies": "->", "iff": "<->", "=": "->", "^": "&"},
    **{"until": "U", "always": "G", "eventually": "F", "next": "X"},
    **{"since": "S", "once": "O", "historically": "H", "previous": "Y", "yesterday": "Y"},
}
_JOINED = re.compile(r"[XNFGYZOH]{2,}")


def complain(
    start: str, text: str, fed: Sequence[Token], found: Token, expected: set[str]
) -> BadSyntax:
    span = _span(found)
    if found.type in ("$END", "SETTING") and ")" in expected and (unclosed := _unclosed(fed)):
        error = BadSyntax.at(_span(unclosed[-1]), 'this "(" is never closed; add a ")"')
        return error.mended_by(")" * len(unclosed), _span(fed[-1]).end)
    if found.type == "$END" and fed:
        span = _span(fed[-1])
    if cause := _likely_cause(start, fed, found, expected):
        word = cause.where if cause.text and isinstance(cause.where, Span) else span
        error = BadSyntax.at(word, cause.message)
        return error if cause.text is None else error.mended_by(cause.text, cause.where)
    shown = text[span.start : span.end]
    where = f"after {_brief(shown)}" if found.type == "$END" else f"but found {_brief(shown)}"
    message = f"expected {_listed(expected)}{f' {where}' if shown else ''}"
    if example := _example(start, fed):
        message += f"; write it like this: {example}"
    return BadSyntax.at(span, message)


class _Cause(NamedTuple):
    message: str
    text: str | None = None
    """What mends it, if written `where`: by default, in the unexpected token's place."""
    where: Span | int | None = None


def _likely_cause(
    start: str, fed: Sequence[Token], found: Token, expected: set[str]
) -> _Cause | None:
    previous = fed[-1] if fed else Token("", "")
    before = _span(previous)
    if found.type == "UNKNOWN" and found == "'":
        return _Cause('single quotes do not quote; use double ones, as in "Send Fine"')
    if found.type == "UNKNOWN" and not (found.isascii() and found.isprintable()):
        return _Cause(f"{describe_character(found[0])} has no meaning here; remove it", "")
    if start == "statement" and not fed:
        meant = closest(found, STATEMENT_FORMS)
        remedy = "start a trace with +, - or ?, or indent this line to continue the last"
        remedy = f"did you mean {quote(meant)}?" if meant else remedy
        return _Cause(f"{_brief(found)} does not start a statement; {remedy}", meant)
    if "TEMPORAL" in expected and previous.type == "NAME" and _JOINED.fullmatch(previous):
        apart = " ".join(previous)
        message = f"{previous} is a name, since past operators do not join; write {apart}"
        return _Cause(message, apart, before)
    if found == "(" and previous.type == "NAME" and "_ARGUMENTS" in expected:
        message = f"no space may come before the arguments of {_brief(previous)}; remove it"
        return _Cause(message, "", Span(before.end, _span(found).start))
    if "TEMPORAL" in expected:
        for word in (found, previous):
            if operator := _OPERATOR_WORDS.get(word.lower()):
                message = f"{_brief(word)} is not an operator; write {operator}"
                return _Cause(message, operator, _span(word))
    if "UNARY" in expected:
        if found.type in ("TEMPORAL", "NUMBER"):
            message = f"expected a formula but found {found}; as a name, write {quote(found)}"
            return _Cause(message, quote(found))
        if previous.type == "UNARY" and previous.isalpha() and found.type != "$END":
            name = quote(previous)
            message = f"{previous} is an operator with no formula; as a name, write {name}"
            return _Cause(message, name, before)
    if start == "member" and fed and "$END" in expected:
        message = f'expected "," before {_brief(found)}; quote a name that has spaces or symbols'
        return _Cause(message, ",", before.end)
    if start == "statement" and fed[0] == "use" and len(fed) <= 2 and found.type == "UNKNOWN":
        return _Cause('a path goes in double quotes, as in use "logs/runs.csv"')
    if start == "statement" and previous == "plan":
        return _Cause("a plan starts with its name and a colon, as in plan monday:")
    if start == "step" and found == ",":
        remedy = "remove the comma, or write {a, b} for one state"
        return _Cause(f"states are separated by spaces; {remedy}")
    if start == "step" and found == "=":
        return _Cause("an attribute belongs to a state, as in open(fd=3) or {open, fd=3}")
    if start == "step" and previous.type == "DURATION":
        return _Cause("a duration stands alone between two states, as in ask 1.5s reply")
    if start == "step" and found == ":":
        remedy = 'quote one with spaces: + "my run": {a}'
        return _Cause(f"a trace has one name, before its states; {remedy}")
    if start == "plan_line" and found.type in ("NAME", "STATE") and ":" in expected:
        remedy = "if this is no subtask, line it up with its siblings"
        return _Cause(f'a task needs a ":" before this; {remedy}', ":", before.end)
    if found.type == "NUMBER" and "NAME" in expected:
        message = f"a bare name starts with a letter; write {quote(found)} in quotes"
        return _Cause(message, quote(found))
    return None


def _example(start: str, fed: Sequence[Token]) -> str | None:
    if start != "statement":
        return _PIECE_FORMS[start]
    form = STATEMENT_FORMS.get(fed[0])
    return form and " ".join(form.example.split())


def _listed(expected: set[str]) -> str:
    hidden = {"_ARGUMENTS", "BOUND", "ATTRIBUTE", "DURATION"}.union(
        *(rest for key, rest in _IMPLIED.items() if key in expected)
    )
    nouns = sorted(_NOUNS.get(name, quote(name)) for name in expected - hidden)
    return " or ".join(filter(None, [", ".join(nouns[:-1]), nouns[-1]]))


def _unclosed(fed: Sequence[Token]) -> list[Token]:
    opened = []
    for token in fed:
        if token.type in ("OPEN", "_ARGUMENTS"):
            opened.append(token)
        elif token.type == "CLOSE":
            opened.pop()
    return opened


def _brief(text: str) -> str:
    text = text if len(text) <= 30 else f"{text[:27]}..."
    return text if text.startswith('"') and text.isprintable() else quote(text)


def _span(token: Token) -> Span:
    return Span(token.start_pos or 0, token.end_pos or 0)
