"""The conditions of a constraint: `A.amount > 500 and A.kind is gold`, `same id`, `0,5,m`.

A data condition becomes a formula over comparisons such as `amount > 500`, which `check` works out
from the attributes. Each is false where its attribute is missing.
"""

from __future__ import annotations

import re
from decimal import Decimal
from typing import NamedTuple

from tracelore.model.conditions import write_comparison
from tracelore_grammar.bounds import Bound
from tracelore_grammar.durations import LONGEST, UNITS, read_duration
from tracelore_grammar.formula import Formula, Op, conjunction, disjunction, operands, prop

TIME = re.compile(r"([\d.]+) *, *([\d.]+) *, *([smhd])", re.I)
_END = r"(?=\s*(?:\)|$)|\s+(?:and|or)\b)"
_SIDE = re.compile(r"([ATB])\.(.+)", re.I)
_CORRELATION = re.compile(rf"(same|different)\s+([^()]+?){_END}", re.I)
_TEST = re.compile(
    r"([ATB])\.([^<>=!()]+?)(?:"
    r"\s+(not in|in)\s*\(([^()]*)\)"
    rf"|(?:\s+(is not|is)\s|\s*([<>!=]=|[<>=]))\s*((?:[^()]|\([^()]*\))+?){_END})",
    re.I,
)
_COMPARISON = re.compile(r"""`?([^`]+?)`? ([<>!=]=|[<>]) (?:(['"])(.*)\3|(true|false|[-\d.e+]+))""")
_DEEPEST = 50


class Unsupported(ValueError):
    """Completes the sentence "Response[a, b] ..."."""


class Condition(NamedTuple):
    test: Formula | None = None
    same: tuple[str, ...] = ()


def read_condition(text: str, *, of_target: bool) -> Condition:
    if not text:
        return Condition()
    parts = operands(_Parser(text, of_target).whole(), Op.AND)
    same = tuple(part.name for part in parts if part.op is Op.PROP_HOLE)
    tests = [part for part in parts if part.op is not Op.PROP_HOLE]
    if any(test.holes() for test in tests):
        raise Unsupported(f'has `same` under `or` or `not` in "{text}", which cannot be checked')
    return Condition(conjunction(tests) if tests else None, same)


def read_time(text: str) -> Bound:
    found = TIME.fullmatch(text)
    low, high = (found and read_duration(found[n] + found[3].lower()) for n in (1, 2))
    if low is None or high is None or not low <= high < LONGEST:
        raise Unsupported(f'has the time condition "{text}"; write LEAST,MOST,UNIT, as in 0,5,m')
    return Bound(low, high, clock=True)


def write_time(bound: Bound) -> str:
    ends = bound.low, bound.high or 0
    unit = next((u for u in "dhm" if not any(end % UNITS[u] for end in ends)), "s")
    return ",".join([*(f"{Decimal(end) / UNITS[unit]:f}" for end in ends), unit])


def is_test(formula: Formula) -> bool:
    return all(
        _COMPARISON.fullmatch(node.name) if node.op is Op.PROP else node.op in _WORDS
        for node in formula.subformulas()
    )


def write_test(test: Formula, side: str) -> str:
    def written(node: Formula, parts: list[str]) -> str:
        if found := _COMPARISON.fullmatch(node.name):
            name, relation, _, text, bare = found.groups()
            if text is None and bare not in ("true", "false"):
                return f"{side}.{name} {'=' if relation == '==' else relation} {bare}"
            return f"{side}.{name} {'is' if relation == '==' else 'is not'} {text or bare}"
        if node.op is Op.NOT:
            return f"not ({parts[0]})"
        # Only the left side of the same operator needs no brackets.
        is_chain = node.children[0].op is node.op
        return f"{parts[0] if is_chain else f'({parts[0]})'} {_WORDS[node.op]} ({parts[1]})"

    return test.fold(written)


_WORDS = {Op.AND: "and", Op.OR: "or", Op.NOT: "not"}


class _Parser:
    """`same x` is given as the hole `?x`."""

    def __init__(self, text: str, of_target: bool) -> None:
        self.text, self.at, self.of_target = text, 0, of_target

    def whole(self) -> Formula:
        formula = self._either(0)
        if self.text[self.at :].strip():
            raise self._unreadable()
        return formula

    def _either(self, depth: int) -> Formula:
        choices = [[self._operand(depth)]]
        while word := self._take(r"(and|or)\b"):
            choices += [[]] if word[1].lower() == "or" else []
            choices[-1].append(self._operand(depth))
        return disjunction(map(conjunction, choices))

    def _operand(self, depth: int) -> Formula:
        if depth > _DEEPEST:
            raise Unsupported(f"has a condition nested deeper than the limit of {_DEEPEST}")
        if self._take(r"not\b"):
            return Formula(Op.NOT, self._operand(depth + 1))
        if self._take(r"\("):
            inside = self._either(depth + 1)
            if not self._take(r"\)"):
                raise self._unreadable()
            return inside
        if found := self._take(_CORRELATION):
            return self._same(found[2], found[0], is_equality=found[1].lower() == "same")
        if found := self._take(_TEST):
            return self._test(found)
        raise self._unreadable()

    def _test(self, found: re.Match[str]) -> Formula:
        side, name, among, values, verb, relation, value = found.groups("")
        relation = "==" if relation == "=" else relation or ("!=" if " " in verb + among else "==")
        if other := _SIDE.fullmatch(value):
            are_twins = other[2] == name and (side.upper() == "A") != (other[1].upper() == "A")
            return self._same(name, found[0], is_equality=are_twins and relation == "==")
        if (side.upper() == "A") == self.of_target:
            own, other_side = ("target", "activation")[:: 1 if self.of_target else -1]
            raise Unsupported(
                f'tests its {other_side} in the condition on its {own}, "{found[0]}"; move that '
                f"to the {other_side}'s condition"
            )
        if among:
            tests = [
                _comparison(name, relation, v.strip(), as_text=True) for v in values.split(",")
            ]
            return (disjunction if relation == "==" else conjunction)(tests)
        return _comparison(name, relation, value, as_text=bool(verb))

    def _same(self, name: str, written: str, *, is_equality: bool) -> Formula:
        if not (is_equality and self.of_target):
            raise Unsupported(
                f'compares two values in "{written}", and only `same`, in the condition on the '
                "target, can be checked"
            )
        return Formula(Op.PROP_HOLE, name=name)

    def _take(self, pattern: str | re.Pattern[str]) -> re.Match[str] | None:
        self.at += len(rest := self.text[self.at :]) - len(rest.lstrip())
        regex = re.compile(pattern, re.I) if isinstance(pattern, str) else pattern
        if found := regex.match(self.text, self.at):
            self.at = found.end()
        return found

    def _unreadable(self) -> Unsupported:
        rest = self.text[self.at :][:40] or self.text[-40:]
        return Unsupported(
            f'has a condition that cannot be read at "{rest}"; '
            "write tests such as A.amount > 5 and A.kind is gold"
        )


def _comparison(name: str, relation: str, value: str, *, as_text: bool) -> Formula:
    is_equality = relation in ("==", "!=")
    if is_equality and value.lower() in ("true", "false"):
        return prop(write_comparison(name, relation, value.lower() == "true"))
    if not as_text and re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d\d?)?", value, re.I):
        return prop(write_comparison(name, relation, float(value)))
    if not is_equality:
        raise Unsupported(f'compares {name} with "{value}", which is not a number')
    is_quoted = len(value) > 1 and value[0] == value[-1] in "\"'"
    return prop(write_comparison(name, relation, value[1:-1] if is_quoted else value))
