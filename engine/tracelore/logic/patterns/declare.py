"""The templates of Declare, with their arguments `?a` and `?b` in Declare's order."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple


class Template(NamedTuple):
    name: str
    formula: str
    activation: str
    wording: str
    backwards: str = ""


_RESPONSE = "G(?a -> F ?b)"
_PRECEDENCE = "!?b W ?a"
_ALTERNATE_RESPONSE = "G(?a -> X(!?a U ?b))"
_ALTERNATE_PRECEDENCE = f"({_PRECEDENCE}) & G(?b -> N({_PRECEDENCE}))"
_CHAIN_RESPONSE = "G(?a -> X ?b)"
_CHAIN_PRECEDENCE = "!?b & G(X ?b -> ?a)"
_NOT_RESPONSE = "G(?a -> G !?b)"
_NOT_CHAIN = "G(?a -> N !?b)"
_EITHER = "F ?a | F ?b"


def counting(kind: str, times: int) -> Template:
    """`existence`, `absence` or `exactly` with Declare's count: absence2 allows one occurrence."""
    name = kind if times == 1 and kind != "exactly" else f"{kind}{times}"
    if kind == "existence":
        wording = f"Every trace has {{a}} at least {_times(times)}."
        return Template(name, _at_least(times), "true", wording)
    if kind == "exactly":
        formula = f"{_at_least(times)} & {_fewer_than(times + 1)}"
        return Template(name, formula, "true", f"Every trace has {{a}} exactly {_times(times)}.")
    if times == 1:
        return Template(name, _fewer_than(1), "true", "{a} never occurs.")
    return Template(name, _fewer_than(times), "F ?a", f"{{a}} occurs at most {_times(times - 1)}.")


def templates() -> Iterator[Template]:
    for kind, most in (("existence", 3), ("absence", 3), ("exactly", 2)):
        yield from (counting(kind, times) for times in range(1, most + 1))
    yield from (Template(*row) for row in _RELATIONS)


def _at_least(times: int) -> str:
    return "F(?a & X " * (times - 1) + "F ?a" + ")" * (times - 1)


def _fewer_than(times: int) -> str:
    return "G(?a -> N " * (times - 1) + "G !?a" + ")" * (times - 1)


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")


_RELATIONS: list[tuple[str, ...]] = [
    ("init", "?a", "true", "Every trace starts with {a}."),
    ("end", "F(?a & last)", "true", "Every trace ends with {a}."),
    ("choice", _EITHER, "true", "Every trace has {a} or {b}."),
    ("exclusive-choice", "F ?a <-> G !?b", "true", "Every trace has {a} or {b}, but not both."),
    ("responded-existence", "F ?a -> F ?b", "F ?a", "A trace with {a} also has {b}."),
    ("co-existence", "F ?a <-> F ?b", _EITHER, "A trace has both {a} and {b}, or neither."),
    ("response", _RESPONSE, "F ?a", "{a} is eventually followed by {b}."),
    (
        "alternate-response",
        _ALTERNATE_RESPONSE,
        "F ?a",
        "Each {a} is followed by its own {b}.",
    ),
    ("chain-response", _CHAIN_RESPONSE, "F ?a", "{a} is directly followed by {b}."),
    ("precedence", _PRECEDENCE, "F ?b", "{b} occurs only after {a}."),
    (
        "alternate-precedence",
        _ALTERNATE_PRECEDENCE,
        "F ?b",
        "Each {b} comes after its own {a}.",
        "G(?b -> (?a | X(!?b U (?a & !?b))))",
    ),
    (
        "chain-precedence",
        _CHAIN_PRECEDENCE,
        "F ?b",
        "{b} occurs only directly after {a}.",
        "G(?b -> X ?a)",
    ),
    (
        "succession",
        f"{_RESPONSE} & ({_PRECEDENCE})",
        _EITHER,
        "{a} is eventually followed by {b}, which occurs only after it.",
    ),
    (
        "alternate-succession",
        f"{_ALTERNATE_RESPONSE} & {_ALTERNATE_PRECEDENCE}",
        _EITHER,
        "{a} and {b} alternate in pairs, in that order.",
    ),
    (
        "chain-succession",
        f"{_CHAIN_RESPONSE} & {_CHAIN_PRECEDENCE}",
        _EITHER,
        "{a} and {b} occur only as a pair, one directly after the other.",
    ),
    ("not-responded-existence", "F ?a -> G !?b", "F ?a", "A trace with {a} has no {b}."),
    ("not-co-existence", "!(F ?a & F ?b)", _EITHER, "No trace has both {a} and {b}."),
    ("not-response", _NOT_RESPONSE, "F ?a", "After {a}, there is no {b}."),
    ("not-precedence", _NOT_RESPONSE, "F ?b", "Before {b}, there is no {a}.", "G(?b -> G !?a)"),
    ("not-succession", _NOT_RESPONSE, _EITHER, "{a} and {b} never occur in that order."),
    ("not-chain-response", _NOT_CHAIN, "F ?a", "{a} is never directly followed by {b}."),
    (
        "not-chain-precedence",
        _NOT_CHAIN,
        "F ?b",
        "{b} never comes directly after {a}.",
        "G(?b -> N !?a)",
    ),
    ("not-chain-succession", _NOT_CHAIN, _EITHER, "{a} and {b} are never adjacent in that order."),
]
