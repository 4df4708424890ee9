"""What surrounds a cursor, told from the tokens before it, since the block may not parse."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple

from tracelore.htn.options import HtnOptions
from tracelore.learning.classification.options import ClassifyOptions
from tracelore.learning.options import LearnOptions
from tracelore.logic.options import SpecOptions
from tracelore.mining.options import MineOptions
from tracelore.options import OptionInfo, Options, describe
from tracelore.traces.options import ReadOptions
from tracelore_grammar.faults import BadSyntax
from tracelore_grammar.mentions import Role
from tracelore_grammar.syntax import Span
from tracelore_grammar.tokens import Lexeme, is_closed_string, read_name, scan
from tracelore_server.draft import Spot, first_word

CLAUSES = {
    "task": ("requires", "achieves"),
    "action": ("requires", "effects"),
    "method": ("task", "requires", "subtasks"),
    "plan": ("objects", "during", "pass"),
}
_OPTIONS: dict[str, type[Options]] = {
    "learn": LearnOptions,
    "mine": MineOptions,
    "use": ReadOptions,
    "read": ReadOptions,
    "spec": SpecOptions,
    "classify": ClassifyOptions,
    "htn": HtnOptions,
}
_LOOK_BACK = 4_000

Kind = Literal[
    "keyword",
    "name",
    "class",
    "pattern",
    "option",
    "value",
    "type",
    "call",
    "file",
    "operator",
    "unit",
]


class Completion(NamedTuple):
    text: str
    kind: Kind
    detail: str = ""
    label: str = ""
    """How it is listed, if not as its text."""


@dataclass(frozen=True)
class Context:
    statement: str
    """Its keyword, or "trace"."""
    word: Lexeme
    """The token that is being typed, which may be empty."""
    before: list[Lexeme]
    """The tokens before it: in a plan, those of its line."""
    starts_line: bool
    on_first_line: bool
    replaced: Span
    """The word, with the rest of its string: editors close a quote as it is opened."""

    @property
    def previous(self) -> str:
        return self.before[-1].text if self.before else ""

    @property
    def option(self) -> str:
        """The option or attribute whose value is being typed."""
        before = self.before
        # In `per=pid,fd` the list goes on past its commas.
        while self.statement != "trace" and before[2:] and before[-1].text == ",":
            before = before[:-2]
        return _name_of(before[-2]) if before[1:] and before[-1].text == "=" else ""

    @property
    def names_a_file(self) -> bool:
        is_path = self.statement == "use" and len(self.before) == 1
        return is_path or (self.statement == "use" and self.option == "templates")

    @property
    def in_state(self) -> bool:
        return self.last_of("{", "}") == "{"

    @property
    def in_brackets(self) -> bool:
        return self.in_state or self.last_of("(", ")") == "("

    @property
    def names_a_call(self) -> bool:
        """Whether an atom here is a task or an action, and no predicate."""
        if self.statement == "plan":
            return not self.in_state
        clause = self.last_of("requires", "achieves", "effects", "subtasks", "task")
        return self.statement == "method" and clause in ("task", "subtasks")

    @property
    def argument(self) -> tuple[Role, str, int] | None:
        """The atom whose brackets are open, and which of its arguments this is."""
        commas = 0
        for index in range(len(self.before) - 1, 0, -1):
            text = self.before[index].text
            commas += text == ","
            if text == ")":
                break
            if text == "(":
                role = Role.CALL if self.names_a_call else Role.PREDICATE
                return role, _name_of(self.before[index - 1]), commas
        return None

    def last_of(self, *texts: str) -> str | None:
        return next((token.text for token in reversed(self.before) if token.text in texts), None)


def context_at(spot: Spot) -> Context:
    text, offset = spot.block.text, spot.offset
    statement = first_word(spot.block)
    if statement in ("+", "-", "?", "@"):
        heading = [token.text for token in scan(text, 0, min(len(text), 200))][1:3]
        statement = "plan" if "plan" in heading else "trace"
    line_start = text.rfind("\n", 0, offset) + 1
    start = line_start if statement in ("plan", "trace") or offset > _LOOK_BACK else 0
    before = list(scan(text, start, offset))
    word = Lexeme("word", "", Span(offset, offset))
    if before and before[-1].span.end == offset:
        if before[-1].kind not in ("symbol", "character") or before[-1].text in ("@", "?"):
            word = before.pop()
        elif before[-1].text == "-" and before[-2:-1] and before[-2].kind == "word":
            before.pop()
            start = before.pop().span.start
            word = Lexeme("word", text[start:offset], Span(start, offset))
    starts_line = not text[line_start : word.span.start].strip()
    code = [token for token in before if token.kind != "comment"]
    return Context(statement, word, code, starts_line, line_start == 0, _replaced(text, word))


def _replaced(text: str, word: Lexeme) -> Span:
    """A later quote is this string's own only if that leaves no other string unclosed."""
    if word.kind != "string":
        return word.span
    line_end = (text + "\n").index("\n", word.span.start)
    strings = [token for token in scan(text, word.span.start, line_end) if token.kind == "string"]
    return strings[0].span if is_closed_string(strings[-1].text) else word.span


def options_of(statement: str) -> dict[str, OptionInfo]:
    known = describe(_OPTIONS[statement]) if statement in _OPTIONS else {}
    return {name: info for name, info in known.items() if info.in_files}


def _name_of(token: Lexeme) -> str:
    try:
        return read_name(token.text, token.span)
    except BadSyntax:
        return token.text
