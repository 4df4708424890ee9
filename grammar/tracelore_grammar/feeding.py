"""Feeds text to lark's LALR parser, choosing each token's type by what the grammar takes next.

That is why `task` can name an event, and `F` is an operator in formulas alone.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Container, Sequence
from pathlib import Path
from typing import Any

from lark import Lark, Token, Transformer, UnexpectedToken
from platformdirs import user_cache_path

from tracelore_grammar import past_words
from tracelore_grammar.complaints import complain
from tracelore_grammar.durations import read_duration
from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.names import FORMULA_WORDS
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import (
    ATTRIBUTE,
    BRACES,
    DURATION,
    SPELLINGS,
    STRING,
    TOKEN,
    is_number,
    read_name,
)

_STATE = re.compile(BRACES)
_COLON = re.compile(r"[^\S\n]*:")
_VALUE = re.compile(rf"[^\S\n]*=[^\S\n]*({STRING}|[^\s#]*)")
_WORD_TYPES = {
    **dict.fromkeys(["true", "false", "last"], "CONSTANT"),
    **dict.fromkeys("URW", "TEMPORAL"),
}


def cache_for(rules: str) -> str | bool:
    """Building the tables takes a sixth of a small command. Lark rebuilds any that do not fit."""
    try:
        folder = user_cache_path("tracelore", ensure_exists=True)
    except (OSError, RuntimeError):
        return False
    return str(folder / f"parser-{zlib.crc32(rules.encode()):08x}")


class Grammar:
    """lore.lark from some start rules, with the builder of their trees."""

    def __init__(self, starts: Sequence[str], builder: Transformer[Token, Any]) -> None:
        rules = Path(__file__).with_name("lore.lark").read_text("utf-8")
        self._lark = Lark(
            rules,
            parser="lalr",
            lexer="basic",
            start=list(starts),
            transformer=builder,
            cache=cache_for(rules),
        )
        self._types = {terminal.pattern.value: terminal.name for terminal in self._lark.terminals}

    def parse(self, start: str, text: str) -> Any:
        parser: Any = self._lark.parse_interactive("", start)
        fed: list[Token] = []
        try:
            while True:
                token = self._next_token(text, fed[-1] if fed else None, parser.choices())
                result = parser.feed_token(token)
                if token.type == "$END":
                    return result
                fed.append(token)
        except UnexpectedToken as error:
            spelt = {name: literal for literal, name in self._types.items()}
            expected = {spelt.get(name, name) for name in parser.accepts()}
            raise complain(start, text, fed, error.token, expected) from None

    def _next_token(self, text: str, previous: Token | None, takes: Container[str]) -> Token:
        position = 0 if previous is None else span_of(previous).end
        if "PLAN_BODY" in takes:
            return _token("PLAN_BODY", text[position:], position, len(text))
        match = TOKEN.match(text, position)
        while match and match.lastgroup == "comment":
            match = TOKEN.match(text, match.end())
        if match is None:
            return _token("STEPS" if "STEPS" in takes else "$END", "", position, position)

        kind = match.lastgroup or ""
        written, (start, end) = match[kind], match.span(kind)
        spelling = SPELLINGS.get(written, written)
        literal = self._types.get(spelling, "")
        if kind in ("word", "string") and not (written == "plan" and literal in takes):
            if "TITLE" in takes and (colon := _COLON.match(text, end)):
                return _token("TITLE", written, start, colon.end())
            if "SETTING" in takes and (value := _VALUE.match(text, end)):
                return _token("SETTING", text[start : value.end()], start, value.end())
            if "ATTRIBUTE" in takes and (pair := ATTRIBUTE.match(text, start)):
                return _token("ATTRIBUTE", pair[0], start, pair.end())
            if (
                "DURATION" in takes
                and (pause := DURATION.match(text, start))
                and read_duration(pause[0]) is not None
            ):
                return _token("DURATION", pause[0], start, pause.end())
        if written == "(" and previous and previous.type == "NAME" and start == position:
            return _token("_ARGUMENTS", written, start, end)
        if literal in takes:
            return _token(literal, spelling, start, end)
        if kind == "class" and "CLASS" in takes:
            return _token("CLASS", read_name(written[1:], Span(start, end)), start + 1, end)
        if "STEPS" in takes:
            return _token("STEPS", text[start:], start, len(text))
        if written == "{" and (state := _STATE.match(text, start)):
            return _token("STATE", state[0], start, state.end())
        if kind == "hole":
            if self._types.get("?") in takes:
                return _token(self._types["?"], "?", start, start + 1)
            return _token("FORMULA_HOLE" if written[1] == "?" else "HOLE", written, start, end)
        if ("UNARY" in takes or "TEMPORAL" in takes) and FORMULA_WORDS.fullmatch(spelling):
            return _token(_WORD_TYPES.get(spelling, "UNARY"), spelling, start, end)
        if written in past_words.BINARY and "TEMPORAL" in takes:
            return _token("TEMPORAL", written, start, end)
        if written in past_words.UNARY and "UNARY" in takes and past_words.has_operand(text, end):
            return _token("UNARY", written, start, end)
        if kind == "bound" and "BOUND" in takes:
            return _token("BOUND", written, start, end)
        if kind in ("word", "string"):
            name = read_name(written, Span(start, end))
            return _token("NUMBER" if is_number(written) else "NAME", name, start, end)
        return _token(literal or "UNKNOWN", spelling, start, end)


def span_of(first: Token, last: Token | None = None) -> Span:
    return Span(first.start_pos or 0, (first if last is None else last).end_pos or 0)


def split_setting(token: Token) -> tuple[str, str]:
    """The name of a SETTING, and its value as written."""
    name, _, value = token.partition("=")
    if not value.strip():
        raise BadSyntax.at(span_of(token), f"{name.strip()} has no value; write one after the =")
    return name.strip(), value.strip()


def _token(kind: str, value: str, start: int, end: int) -> Token:
    return Token(kind, value, start, None, None, None, None, end)
