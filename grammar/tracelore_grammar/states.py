"""States and traces. They repeat a great deal, so each distinct piece is parsed only once."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import lru_cache
from typing import Any, NamedTuple, TypeVar

from lark import Token

from tracelore_grammar import limits
from tracelore_grammar.durations import LONGEST, read_duration
from tracelore_grammar.faults import BadSyntax, Fault
from tracelore_grammar.feeding import span_of
from tracelore_grammar.formula_builder import FormulaBuilder, WrittenAtom
from tracelore_grammar.syntax import Atom, Run, Span
from tracelore_grammar.tokens import (
    BRACES,
    COMMENT,
    PARENTHESES,
    STRING,
    code_end,
    read_attribute,
    scan,
)

T = TypeVar("T")
REMEMBERED_PIECES = 1 << 16

_MEMBER = re.compile(rf'(?:[^,("“”„\#]+|{PARENTHESES}|{STRING}|{COMMENT})+')
_RUN = re.compile(
    rf'{COMMENT}|((?:{BRACES}|(?:[^\s{{("“”„\#]+|{PARENTHESES}|{STRING})+)'
    r"(?:[^\S\n]*\*[^\S\n]*\w*|(?<=\*)[^\S\n]*\w+)?)"
)


class Member(NamedTuple):
    """What stands between two commas of a state: a signed atom, an attribute, `...`, or nothing."""

    sign: str
    atom: Atom
    proposition: str
    attributes: tuple[tuple[str, str], ...] = ()


class Happening(NamedTuple):
    """`request(id=7)` is the atom `request`, with an attribute of its step."""

    atom: Atom
    attributes: tuple[tuple[str, str], ...]


class StateBuilder(FormulaBuilder):
    def __init__(self, parse: Callable[[str, str], Any]) -> None:
        super().__init__()
        remembering = lru_cache(REMEMBERED_PIECES)
        self._member = remembering(lambda text: parse("member", text))
        self._piece = remembering(lambda text: parse("step", text))

    def happening(self, tokens: list[Token]) -> Happening:
        pairs = (read_attribute(t, span_of(t)) for t in tokens if t.type == "ATTRIBUTE")
        atom = self.atom([token for token in tokens if token.type != "ATTRIBUTE"])
        return Happening(atom.ground(), tuple(pairs))

    def member(self, children: list[Any]) -> Member:
        match children:
            case [Happening(atom, attributes)]:
                return Member("+", atom, atom.proposition, attributes)
            case [_, WrittenAtom() as written]:
                return Member("-", written.ground(), written.ground().proposition)
            case [Token(type="ATTRIBUTE") as token]:
                return Member("", Atom(""), "", (read_attribute(token, span_of(token)),))
        return Member("".join(children), Atom(""), "")

    def step(self, children: list[Any]) -> Run:
        written, count = children
        times = 1 if count is None else _repeats(count)
        if isinstance(written, Happening):
            return Run(frozenset([written.atom.proposition]), times, written.attributes)
        members = self.members(written)
        if any(member.sign == "..." for member in members):
            message = 'only plans have partial states; remove the "..."'
            raise BadSyntax.at(span_of(written), message)
        state = frozenset(member.proposition for member in members if member.sign == "+")
        return Run(state, times, tuple(pair for member in members for pair in member.attributes))

    def pause(self, tokens: list[Token]) -> int | None:
        return read_duration(tokens[0])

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

    def runs(self, steps: Token) -> tuple[tuple[Run, ...], tuple[int, ...] | None]:
        """The runs, and the time before each if the trace gives any."""
        pieces = _parse_pieces(self._piece, _RUN, steps, span_of(steps).start)
        runs, gaps = _timed(pieces, steps) if int in set(map(type, pieces)) else (pieces, None)
        if "*" in steps and sum(run.times for run in runs) > limits.TRACE_STATES:
            raise BadSyntax.at(span_of(steps), _TOO_LONG)
        return tuple(runs), gaps


def run_spans(text: str, start: int) -> list[Span]:
    """The span of each run of the trace whose block is `text`."""
    pieces = _RUN.finditer(text, start)
    return [Span(*piece.span()) for piece in pieces if piece[1] and not piece[1][0].isdigit()]


def _timed(pieces: list[Run | int], steps: Token) -> tuple[list[Run], tuple[int, ...]]:
    runs, gaps, gap = [], [], 0
    for piece in pieces:
        if isinstance(piece, int):
            gap += piece
        else:
            runs.append(piece)
            gaps.append(gap)
            gap = 0
    # `0s` may stand anywhere, since that is how a trace of one state has times.
    if gap or any(gaps[:1]):
        edge = [piece for piece in _RUN.finditer(steps) if piece[1]][-1 if gap else 0]
        message = "a duration stands between two states; remove it, or add the state {} beside it"
        raise BadSyntax.at(Span(*edge.span()).shifted(span_of(steps).start), message)
    if sum(gaps) > LONGEST:
        raise BadSyntax.at(span_of(steps), "a trace may last up to 146 years; shorten this one")
    return runs, tuple(gaps)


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
