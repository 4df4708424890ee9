"""Turns a token that the grammar did not expect into a cause and a remedy."""

from __future__ import annotations

import re
from collections.abc import Sequence

from lark import Token

from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.forms import STATEMENT_FORMS
from tracelore_grammar.names import quote
from tracelore_grammar.source import did_you_mean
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
    if found.type == "$END" and fed:
        unclosed = _unclosed(fed)
        if unclosed is not None and ")" in expected:
            return BadSyntax.at(_span(unclosed), 'this "(" is never closed; add a ")"')
        span = _span(fed[-1])
    shown = text[span.start : span.end]
    message = _likely_cause(start, fed, found, expected)
    if message is None:
        where = f"after {_brief(shown)}" if found.type == "$END" else f"but found {_brief(shown)}"
        message = f"expected {_listed(expected)}{f' {where}' if shown else ''}"
        if example := _example(start, fed):
            message += f"; write it like this: {example}"
    return BadSyntax.at(span, message)


def _likely_cause(start: str, fed: Sequence[Token], found: Token, expected: set[str]) -> str | None:
    previous = fed[-1] if fed else Token("", "")
    if found.type == "UNKNOWN" and found == "'":
        return 'single quotes do not quote; use double ones, as in "Send Fine"'
    if found.type == "UNKNOWN" and not (found.isascii() and found.isprintable()):
        return f"{describe_character(found[0])} has no meaning here; remove it"
    if start == "statement" and not fed:
        guess = did_you_mean(found, STATEMENT_FORMS)
        remedy = guess or "; start a trace with +, - or ?, or indent this line to continue the last"
        return f"{_brief(found)} does not start a statement{remedy}"
    if "TEMPORAL" in expected and previous.type == "NAME" and _JOINED.fullmatch(previous):
        return f"{previous} is a name, since past operators do not join; write {' '.join(previous)}"
    if found == "(" and previous.type == "NAME" and "_ARGUMENTS" in expected:
        return f"no space may come before the arguments of {_brief(previous)}; remove it"
    if "TEMPORAL" in expected:
        for word in (found, previous):
            if operator := _OPERATOR_WORDS.get(word.lower()):
                return f"{_brief(word)} is not an operator; write {operator}"
    if "UNARY" in expected:
        if found.type in ("TEMPORAL", "NUMBER"):
            return f"expected a formula but found {found}; as a name, write {quote(found)}"
        if previous.type == "UNARY" and previous.isalpha() and found.type != "$END":
            return f"{previous} is an operator with no formula; as a name, write {quote(previous)}"
    if start == "member" and fed and "$END" in expected:
        return f'expected "," before {_brief(found)}; quote a name that has spaces or symbols'
    if start == "statement" and fed[0] == "use" and len(fed) <= 2 and found.type == "UNKNOWN":
        return 'a path goes in double quotes, as in use "logs/runs.csv"'
    if start == "statement" and previous == "plan":
        return "a plan starts with its name and a colon, as in plan monday:"
    if start == "step" and found == ",":
        return "states are separated by spaces; remove the comma, or write {a, b} for one state"
    if start == "step" and found == ":":
        return 'a trace has one name, before its states; quote one with spaces: + "my run": {a}'
    if start == "plan_line" and found.type in ("NAME", "STATE") and ":" in expected:
        return 'a task needs a ":" before this; if this is no subtask, line it up with its siblings'
    if found.type == "NUMBER" and "NAME" in expected:
        return f"a bare name starts with a letter; write {quote(found)} in quotes"
    return None


def _example(start: str, fed: Sequence[Token]) -> str | None:
    if start != "statement":
        return _PIECE_FORMS[start]
    form = STATEMENT_FORMS.get(fed[0])
    return form and " ".join(form.example.split())


def _listed(expected: set[str]) -> str:
    hidden = {"_ARGUMENTS", "BOUND"}.union(
        *(rest for key, rest in _IMPLIED.items() if key in expected)
    )
    nouns = sorted(_NOUNS.get(name, quote(name)) for name in expected - hidden)
    return " or ".join(filter(None, [", ".join(nouns[:-1]), nouns[-1]]))


def _unclosed(fed: Sequence[Token]) -> Token | None:
    opened = []
    for token in fed:
        if token.type in ("OPEN", "_ARGUMENTS"):
            opened.append(token)
        elif token.type == "CLOSE":
            opened.pop()
    return opened[-1] if opened else None


def _brief(text: str) -> str:
    text = text if len(text) <= 30 else f"{text[:27]}..."
    return text if text.startswith('"') and text.isprintable() else quote(text)


def _span(token: Token) -> Span:
    return Span(token.start_pos or 0, token.end_pos or 0)
