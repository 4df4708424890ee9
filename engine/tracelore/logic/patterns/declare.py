"""The templates of Declare, with their arguments `?a` and `?b` in Declare's order."""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.patterns.pattern import Row

_RESPONSE = "G(?a -> F ?b)"
_PRECEDENCE = "G(?b -> O ?a)"
_ALTERNATE_RESPONSE = "G(?a -> X(!?a U ?b))"
_ALTERNATE_PRECEDENCE = "G(?b -> (?a | Y(!?b S (?a & !?b))))"
_CHAIN_RESPONSE = "G(?a -> X ?b)"
_CHAIN_PRECEDENCE = "G(?b -> Y ?a)"
_NOT_RESPONSE = "G(?a -> G !?b)"
_NOT_CHAIN = "G(?a -> N !?b)"
_EITHER = "F ?a | F ?b"
# The precedences in future operators, as other tools and version 1 of saved rules have them.
_UNLESS = "(!?b W ?a)"
_ALTERNATE_UNLESS = f"{_UNLESS} & G(?b -> N{_UNLESS})"
_CHAIN_UNLESS = "!?b & G(X ?b -> ?a)"

FOR_EVENTS = [
    Row("alternate-precedence", "G(?b -> Y(!?b S ?a))", "F ?b", "each {b} comes after its own {a}")
]
"""Simpler formulas, which mean the same where no two propositions hold at one step."""


def counting(kind: str, times: int) -> Row:
    """`existence`, `absence` or `exactly` with Declare's count: absence2 allows one occurrence."""
    name = kind if times == 1 and kind != "exactly" else f"{kind}{times}"
    at_least = "F(?a & X " * (times - 1) + "F ?a" + ")" * (times - 1)
    if kind == "existence":
        return Row(name, at_least, "true", f"{{a}} occurs at least {_times(times)}")
    if kind == "exactly":
        formula, count = f"{at_least} & {_fewer_than(times + 1)}", f"exactly {_times(times)}"
        return Row(name, formula, "true", f"{{a}} occurs {count}", f"{{a}} {{holds}} {count}")
    if times == 1:
        return Row(name, _fewer_than(1), "true", "{a} never occurs")
    count = f"at most {_times(times - 1)}"
    return Row(
        name, _fewer_than(times), "F ?a", f"{{a}} occurs {count}", f"{{a}} {{holds}} {count}"
    )


def rows() -> Iterator[Row]:
    for kind, most in (("existence", 3), ("absence", 3), ("exactly", 2)):
        yield from (counting(kind, times) for times in range(1, most + 1))
    yield from _RELATIONS


def _fewer_than(times: int) -> str:
    return "G(?a -> N " * (times - 1) + "G !?a" + ")" * (times - 1)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


_RELATIONS = [
    Row("init", "?a", "true", "{a} comes first"),
    Row("end", "F(?a & last)", "true", "{a} comes last", "{a} {holds} at the last step",
        ("G(last -> ?a)",)),
    Row("choice", _EITHER, "true", "{a} or {b} occurs", "{a} or {b} {holds} at some step"),
    Row("exclusive-choice", "F ?a <-> G !?b", "true", "{a} or {b} occurs, but not both",
        "exactly one of {a} and {b} ever {holds}", ("(F ?a | F ?b) & !(F ?a & F ?b)",)),
    Row("responded-existence", "F ?a -> F ?b", "F ?a", "if {a} occurs, so does {b}",
        "if {a} ever {holds}, so does {b}, at some step"),
    Row("co-existence", "F ?a <-> F ?b", _EITHER, "{a} and {b} both occur, or neither does",
        "{a} and {b} both {hold} at some point, or neither does",
        ("(F ?a -> F ?b) & (F ?b -> F ?a)",)),
    Row("response", _RESPONSE, "F ?a", "{a} is eventually followed by {b}"),
    Row("alternate-response", _ALTERNATE_RESPONSE, "F ?a", "each {a} is followed by its own {b}",
        "whenever {a} {holds}, {b} {holds} later, by the next {a} if any"),
    Row("chain-response", _CHAIN_RESPONSE, "F ?a", "{a} is directly followed by {b}"),
    Row("precedence", _PRECEDENCE, "F ?b", "{b} occurs only after {a}",
        "whenever {b} {holds}, {a} {holds} then or earlier",
        (_UNLESS, "(!?b U ?a) | G !?b", "F ?b -> (!?b U ?a)")),
    Row("alternate-precedence", _ALTERNATE_PRECEDENCE, "F ?b", "each {b} comes after its own {a}",
        "whenever {b} {holds}, {a} {holds} then or earlier, and after any previous {b}",
        (_ALTERNATE_UNLESS,)),
    Row("chain-precedence", _CHAIN_PRECEDENCE, "F ?b", "{b} occurs only directly after {a}",
        "whenever {b} {holds}, {a} has done so at the step before", (_CHAIN_UNLESS,)),
    Row("succession", f"{_RESPONSE} & {_PRECEDENCE}", _EITHER,
        "{a} is eventually followed by {b}, which occurs only after it",
        spellings=(f"{_RESPONSE} & {_UNLESS}",)),
    Row("alternate-succession", f"{_ALTERNATE_RESPONSE} & {_ALTERNATE_PRECEDENCE}", _EITHER,
        "{a} and {b} alternate in pairs, in that order",
        spellings=(f"{_ALTERNATE_RESPONSE} & {_ALTERNATE_UNLESS}",)),
    Row("chain-succession", f"{_CHAIN_RESPONSE} & {_CHAIN_PRECEDENCE}", _EITHER,
        "{a} and {b} occur only as a pair, one directly after the other",
        spellings=(f"{_CHAIN_RESPONSE} & {_CHAIN_UNLESS}",)),
    Row("not-responded-existence", "F ?a -> G !?b", "F ?a",
        "if {a} occurs, {b} does not occur at all"),
    Row("not-co-existence", "!(F ?a & F ?b)", _EITHER, "{a} and {b} do not both occur",
        "{a} and {b} never both {hold} in one trace"),
    Row("not-response", _NOT_RESPONSE, "F ?a", "after {a}, there is no {b}",
        "once {a} {holds}, {b} never does, then or later"),
    Row("not-precedence", "G(?b -> H !?a)", "F ?b", "before {b}, there is no {a}"),
    Row("not-succession", _NOT_RESPONSE, _EITHER),
    Row("not-chain-response", _NOT_CHAIN, "F ?a", "{a} is never directly followed by {b}",
        "{b} never {holds} right after {a}"),
    Row("not-chain-precedence", "G(?b -> Z !?a)", "F ?b", "{b} never comes directly after {a}"),
    Row("not-chain-succession", _NOT_CHAIN, _EITHER),
]  # fmt: skip
