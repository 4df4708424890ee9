"""States and traces. They repeat a great deal, so each distinct piece is parsed only once."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from lark import Token

from tracelore_grammar import limits
from tracelore_grammar.faults import BadSyntax, Fault
from tracelore_grammar.feeding import span_of
from tracelore_grammar.formula_builder import FormulaBuilder, WrittenAtom
from tracelore_grammar.syntax import Atom, Run, Span
from tracelore_grammar.tokens import BRACES, COMMENT, PARENTHESES, STRING, code_end, scan

T = TypeVar("T")
REMEMBERED_PIECES = 1 << 16

_MEMBER = re.compile(rf'(?:[^,("“”„\#]+|{PARENTHESES}|{STRING}|{COMMENT})+')
_RUN = re.compile(
    rf'{COMMENT}|((?:{BRACES}|(?:[^\s{{("“”„\#]+|{PARENTHESES}|{STRING})+)'
    r"(?:[^\S\n]*\*[^\S\n]*\w*|(?<=\*)[^\S\n]*\w+)?)"
)


class Member(NamedTuple):
    """What stands between two commas of a state: an atom with its sign, `...`, or nothing."""

    sign: str
    atom: Atom
    proposition: str


class StateBuilder(FormulaBuilder):
    def __init__(self, parse: Callable[[str, str], Any]) -> None:
        super().__init__()
        remembering = lru_cache(REMEMBERED_PIECES)
        self._member = remembering(lambda text: parse("member", text))
        self._run = remembering(lambda text: parse("step", text))

    def member(self, children: list[Any]) -> Member:
        if not children or not isinstance(children[-1], WrittenAtom):
            return Member("".join(children), Atom(""), "")
        atom = children[-1].ground()
        return Member("-" if len(children) == 2 else "+", atom, atom.proposition)

    def step(self, children: list[Any]) -> Run:
        written, count = children
        if isinstance(written, WrittenAtom):
            state = frozenset([written.ground().proposition])
        else:
            members = self.members(written)
            if any(member.sign == "..." for member in members):
                message = 'only plans have partial states; remove the "..."'
                raise BadSyntax.at(span_of(written), message)
            state = frozenset(member.proposition for member in members if member.sign == "+")
        return Run(state, 1 if count is None else _repeats(count))

    def members(self, state: Token) -> list[Member]:
        span = span_of(state)
        if not state.endswith("}") or ("#" in state and code_end(state) < len(state)):
            brace = Span(span.start, span.start + 1)
            error = BadSyntax.at(brace, 'this "{" is never closed; add "}"')
            raise error.mended_by("}", span.start + _likely_end(state))
        members = _parse_pieces(self._member, _MEMBER, state[1:-1], span.start + 1)
        if denied := {member.atom for member in members if member.sign == "-"}:
            for member in members:
                if member.sign == "+" and member.atom in denied:
                    message = f"{member.proposition} is both true and false here; remove one"
                    raise BadSyntax.at(span, message)
        return members

    def runs(self, steps: Token) -> tuple[Run, ...]:
        runs = _parse_pieces(self._run, _RUN, steps, span_of(steps).start)
        if "*" in steps and sum(run.times for run in runs) > limits.TRACE_STATES:
            raise BadSyntax.at(span_of(steps), _TOO_LONG)
        return tuple(runs)


def run_spans(text: str, start: int) -> list[Span]:
    """The span of each run of the trace whose block is `text`."""
    return [Span(*match.span()) for match in _RUN.finditer(text, start) if match[1]]


_TOO_LONG = f"a trace may repeat up to {limits.TRACE_STATES:,} states in all; use smaller counts"


def _likely_end(state: str) -> int:
    """Where an unclosed state stops being a list: before a name that no comma leads to."""
    end, may_follow = 1, True
    for kind, text, span in scan(state, 1):
        is_name = kind in ("word", "string")
        if (is_name and not may_follow) or text == "*":
            break
        if kind != "comment":
            end, may_follow = span.end, not is_name and text != ")"
    return end


def _repeats(count: Token) -> int:
    if len(count) > 18 or int(count) > limits.TRACE_STATES:
        raise BadSyntax.at(span_of(count), _TOO_LONG)
    if int(count) == 0:
        raise BadSyntax.at(span_of(count), "a state repeats at least once; remove it instead")
    return int(count)


def _parse_pieces(
    parse: Callable[[str], T], piece: re.Pattern[str], text: str, offset: int
) -> list[T]:
    try:
        return list(map(parse, filter(None, piece.findall(text))))
    except BadSyntax:
        pass
    faults: list[Fault] = []
    for match in piece.finditer(text):
        try:
            if match[piece.groups] and len(faults) < limits.FAULTS_IN_A_LINE:
                parse(match[0])
        except BadSyntax as error:
            faults += error.shifted(offset + match.start())
    raise BadSyntax(*faults)
