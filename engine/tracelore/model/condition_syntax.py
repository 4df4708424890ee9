"""The grammar of tests on attributes, such as `temp > 30` and `count == past(count) + 1`."""

from __future__ import annotations

import re
from contextlib import suppress
from functools import cache, lru_cache

from lark import Lark, Token, Tree, UnexpectedInput

from tracelore_grammar.feeding import cache_for

_NAME = r"[^\W\d][\w:.]*"
_WORDS = ("and", "or", "not", "in", "contains", "matches", "true", "false", "abs", "has")
_GRAMMAR = rf"""
?start: conjunction | start ("or" | "|" | "||") conjunction -> either
?conjunction: negation | conjunction ("and" | "&" | "&&") negation -> both
?negation: test | ("not" | "!") negation -> negated
?test: sum
    | sum (RELATION sum)+ -> compared
    | sum "in" "(" sum ("," sum)* ")" -> among
    | sum "not" "in" "(" sum ("," sum)* ")" -> not_among
    | sum "contains" TEXT -> contains
    | sum "matches" TEXT -> matches
?sum: product | sum (PLUS | MINUS) product -> arithmetic
?product: signed | product SCALE signed -> arithmetic
?signed: atom | MINUS signed -> negative
?atom: NUMBER -> number
    | DURATION -> duration
    | TEXT -> text
    | NAME -> column
    | QUOTED_NAME -> column
    | "true" -> true
    | "false" -> false
    | "abs" "(" start ")" -> absolute
    | "has" "(" start ")" -> has
    | _PAST start ["," NUMBER] ")" -> past
    | _ONES start ")" -> ones
    | atom "[" NUMBER [":" NUMBER] "]" -> bits
    | "(" start ")"

RELATION.2: "<=" | ">=" | "==" | "!=" | "<" | ">" | "="
_PAST.2: /past\s*\(/
_ONES.2: /ones\s*\(/
PLUS: "+"
MINUS: "-"
SCALE: "*" | "/" | "%"
NUMBER: /([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?/
DURATION.2: /([0-9]+(\.[0-9]+)?(ns|[uµm]s|sec|min|[smhdw]))+\b/
NAME: /{_NAME}/
QUOTED_NAME: /`[^`]+`/
TEXT: /"[^"]*"|'[^']*'/
%ignore /\s+/
"""
_TESTS_KEPT = 1 << 10


@lru_cache(_TESTS_KEPT)
def parse_test(test: str) -> Tree[Token]:
    """Raises lark's `UnexpectedInput`."""
    return _parser().parse(test)


def steps_back(name: str) -> int:
    """How far a proposition's name looks back, if it is a test with `past`."""

    def depth(tree: Tree[Token]) -> int:
        own = int(str(tree.children[1] or 1)) if tree.data == "past" else 0
        return own + max(
            (depth(part) for part in tree.children if isinstance(part, Tree)), default=0
        )

    with suppress(UnexpectedInput, ValueError, RecursionError):
        return depth(parse_test(name)) if "past" in name else 0
    return 0


def write_attribute(name: str) -> str:
    return name if re.fullmatch(_NAME, name) and name not in _WORDS else f"`{name}`"


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", cache=cache_for(_GRAMMAR))
