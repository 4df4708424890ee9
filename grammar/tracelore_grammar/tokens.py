"""The words and symbols of the language, as far as they can be told apart without a parser."""

from __future__ import annotations

import json
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.names import is_identifier, normalize, quote, write_name
from tracelore_grammar.operators import OPERATORS
from tracelore_grammar.syntax import Span

# Closing quotes and brackets are optional in these patterns, so that no match ever backtracks.
# Word processors curl quotes, so curly ones open and close a string too.
STRING = r'(?:"(?:[^"\\\n]+|\\.)*"?|[“”„](?:[^“”"\\\n]+|\\.)*[“”"]?)'
COMMENT = r"\#[^\n]*"
BRACES = rf'\{{(?:[^{{}}"“”„\#]+|{STRING}|{COMMENT})*\}}?'
PARENTHESES = rf'\((?:[^)"“”„\#]+|{STRING}|{COMMENT})*\)?'
BOUND = r"\[[^\[\]()\n#]*[\])]?"
# Wider than an identifier, so that a stray character is reported as part of its word.
_LETTER = r"[^\s\x00-/:-@\[-^`{-\x7f¬∧∨→↔…“”„–−]"
WORD = rf"{_LETTER}+(?:-{_LETTER}+)*"

BARE_VALUE = r'[^\s,(){}"“”„\#=]'
ATTRIBUTE = re.compile(rf"((?>{WORD}|{STRING}))[^\S\n]*=[^\S\n]*({STRING}|{BARE_VALUE}*)")
DURATION = re.compile(r"(?:[0-9]+(?:\.[0-9]+)?[a-zµμ]+)+(?![\w.-])")

TOKEN = re.compile(
    rf"\s*(?:(?P<symbol>X\[!\]|<->|->|<>|\[\]|&&|\|\||!=|\.\.\.)|(?P<word>{WORD})"
    rf"|(?P<string>{STRING})|(?P<hole>\?\??(?:{WORD}|{STRING}))|(?P<comment>{COMMENT})"
    rf"|(?P<class>@(?:{WORD}|{STRING}))|(?P<bound>{BOUND})|(?P<character>\S))"
)

SPELLINGS = {
    **{s: op.value for op, row in OPERATORS.items() for s in row.spellings if not s.isalpha()},
    **{"…": "...", "–": "-", "−": "-"},
}
"""Other ways to write a symbol."""


class Lexeme(NamedTuple):
    kind: str
    """The name of a group of `TOKEN`."""
    text: str
    span: Span


def scan(text: str, start: int = 0, end: int | None = None) -> Iterator[Lexeme]:
    """Never fails: whatever fits nothing else is a `character`."""
    end = len(text) if end is None else end
    while match := TOKEN.match(text, start, end):
        kind, start = match.lastgroup or "", match.end()
        yield Lexeme(kind, match[kind], Span(match.start(kind), start))


def scan_steps(text: str, start: int, end: int | None = None) -> Iterator[Lexeme]:
    """As `scan`, for the steps of a sound trace: a `duration` or an `attribute` is one token."""
    depth = 0
    while token := next(scan(text, start, end), None):
        depth += (token.text in ("{", "(")) - (token.text in ("}", ")"))
        kind, pattern = ("attribute", ATTRIBUTE) if depth else ("duration", DURATION)
        if whole := pattern.match(text, token.span.start):
            token = Lexeme(kind, whole[0], Span(*whole.span()))
        start = token.span.end
        yield token


def read_attribute(written: str, span: Span) -> tuple[str, str]:
    match = ATTRIBUTE.fullmatch(written)
    assert match is not None
    name, value = read_name(match[1], span), match[2]
    if not value:
        raise BadSyntax.at(span, f"{match[1]} has no value; write one after the =, or remove it")
    return name, normalize(read_string(value, span) if value[0] in '"“”„' else value)


def write_attribute(name: str, value: str) -> str:
    is_bare = value.isprintable() and re.fullmatch(r"[\w.:/@+%-]+", value)
    return f"{write_name(name)}={value if is_bare else quote(value)}"


def code_end(text: str) -> int:
    """The end of the last token that is not a comment."""
    end = len(text)
    while end > 0:
        start = text.rfind("\n", 0, end) + 1
        if ends := [t.span.end for t in scan(text, start, end) if t.kind != "comment"]:
            return ends[-1]
        end = start - 1
    return 0


def is_number(word: str) -> bool:
    return word.isascii() and word.isdigit()


def read_name(written: str, span: Span) -> str:
    """The name that a word or a string stands for."""
    if written[0] in '"“”„':
        return normalize(read_string(written, span))
    name = normalize(written)
    if is_identifier(name) or is_number(name):
        return name
    for character in name:
        if character != "-" and not f"_{character}".isidentifier():
            message = f"{describe_character(character)} cannot stand in a bare name"
            error = BadSyntax.at(span, f"{message}; remove it, or put the name in double quotes")
            raise error.mended_by(quote(name))
    error = BadSyntax.at(span, f"a bare name starts with a letter; write {quote(name)} in quotes")
    raise error.mended_by(quote(name))


def is_closed_string(written: str) -> bool:
    inside = written[1:-1]
    escapes_the_end = (len(inside) - len(inside.rstrip("\\"))) % 2
    closers = '"' if written[:1] == '"' else '"“”'
    return (
        len(written) > 1 and written[0] in '"“”„' and written[-1] in closers and not escapes_the_end
    )


def read_string(written: str, span: Span) -> str:
    if not is_closed_string(written):
        error = BadSyntax.at(span, 'this quote is never closed; end it with " on the same line')
        raise error.mended_by('"', span.start + len(written.rstrip(") \t")))
    try:
        text: str = json.loads(f'"{written[1:-1]}"', strict=False)
        text.encode()
    except ValueError:
        message = r"this string has a bad escape; write \\ for a backslash, or / in a path"
        raise BadSyntax.at(span, message) from None
    return text


def describe_character(character: str) -> str:
    if character.isascii() and character.isprintable():
        return quote(character)
    return f"U+{ord(character):04X} ({unicodedata.name(character, 'a control character').lower()})"
