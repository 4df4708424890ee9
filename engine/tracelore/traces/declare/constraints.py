"""What a constraint with conditions means, as a formula.

Response[order, ship] |A.amount > 500 |same id |0,2,d
G(order & "amount > 500" -> F[<=2d] ship) per=id
"""

from __future__ import annotations

from collections.abc import Sequence

from tracelore.logic.patterns.pattern import Pattern
from tracelore.traces.declare.conditions import Condition, Unsupported
from tracelore_grammar.bounds import Bound
from tracelore_grammar.formula import Formula, Op, conjunction, operands, prop
from tracelore_grammar.parser import parse_formula

_RESPONSE, _PRECEDENCE = "G(?a -> F{t} ?b)", "G(?b -> O{t} ?a)"
_CHAIN_RESPONSE, _CHAIN_PRECEDENCE = "G(?a -> X{t} ?b)", "G(?b -> Y{t} ?a)"
# The answer must lie that far from the latest `?a`, which is the one that it answers.
_ALTERNATE_RESPONSE = "G(?a -> X(!?a U (?b & (!?a S{t} ?a))))"
# Right only with no least time, when the latest `?a` is as good as any.
_ALTERNATE_PRECEDENCE = "G(?b -> Y(!?b S ?a) & O{t} ?a)"
_NEAR, _NOT_NEAR = "G(?a -> O{t} ?b | F{t} ?b)", "G(?a -> H{t} !?b & G{t} !?b)"
_TIMED = {
    "existence": "F{t} ?a",
    "absence": "G{t} !?a",
    "response": _RESPONSE,
    "precedence": _PRECEDENCE,
    "succession": f"{_RESPONSE} & {_PRECEDENCE}",
    "chain-response": _CHAIN_RESPONSE,
    "chain-precedence": _CHAIN_PRECEDENCE,
    "chain-succession": f"{_CHAIN_RESPONSE} & {_CHAIN_PRECEDENCE}",
    "alternate-response": _ALTERNATE_RESPONSE,
    "alternate-precedence": _ALTERNATE_PRECEDENCE,
    "alternate-succession": f"{_ALTERNATE_RESPONSE} & {_ALTERNATE_PRECEDENCE}",
    "responded-existence": _NEAR,
    "co-existence": _NEAR + " & G(?b -> O{t} ?a | F{t} ?a)",
    "not-responded-existence": _NOT_NEAR,
    "not-co-existence": _NOT_NEAR,
    "not-response": "G(?a -> G{t} !?b)",
    "not-succession": "G(?a -> G{t} !?b)",
    "not-precedence": "G(?b -> H{t} !?a)",
    "not-chain-response": "G(?a -> N{t} !?b)",
    "not-chain-succession": "G(?a -> N{t} !?b)",
    "not-chain-precedence": "G(?b -> Z{t} !?a)",
}
_SINCE_THE_START = "O{t} Z false"


def title_of(pattern: Pattern) -> str:
    return pattern.name.replace("-", " ").title().replace("Co Existence", "Co-Existence")


def has_target(pattern: Pattern) -> bool:
    return len(pattern.holes) == 2 and not pattern.name.endswith("choice")


def is_activated_by_second(pattern: Pattern) -> bool:
    return pattern.name.endswith("precedence")


def formula_of(
    pattern: Pattern,
    names: Sequence[str],
    activation: Condition,
    target: Condition,
    time: Bound | None,
) -> Formula:
    _require_meaning(pattern, names, activation, target, time)
    tests = [activation.test, target.test if has_target(pattern) else activation.test]
    tests = tests[::-1] if is_activated_by_second(pattern) else tests
    events = [event_formula(name, test) for name, test in zip(names, tests, strict=False)]
    shape = pattern.formula
    if time and pattern.name in _TIMED:
        shape = _with_time(_TIMED[pattern.name], time)
    elif time:
        events = [event & _with_time(_SINCE_THE_START, time) for event in events]
    return shape.substitute(dict(zip(pattern.holes, events, strict=True)))


def event_formula(activity: str, test: Formula | None) -> Formula:
    return conjunction([prop(activity), *(operands(test, Op.AND) if test else ())])


def _with_time(shape: str, time: Bound) -> Formula:
    return parse_formula(shape.format(t=time))


def _require_meaning(
    pattern: Pattern,
    names: Sequence[str],
    activation: Condition,
    target: Condition,
    time: Bound | None,
) -> None:
    name = pattern.name
    if target != Condition() and not has_target(pattern):
        raise Unsupported("has no target; move its condition to the first place")
    if (activation.test or target.test) and name.endswith(("succession", "co-existence")):
        raise Unsupported(
            "is activated by both of its activities, so a data condition is ambiguous; write a "
            "constraint for each direction"
        )
    if target.same and ("chain" in name or "alternate" in name):
        raise Unsupported(
            "depends on the events in between, so `same` cannot be checked; for the rule within "
            f"each value, write a .lore spec with per={','.join(target.same)}"
        )
    if time and "alternate" in name and names[0] == names[1]:
        raise Unsupported("has a time condition and one activity twice, which cannot be checked")
    if time and time.low and name in ("alternate-precedence", "alternate-succession"):
        raise Unsupported("has a least time, which cannot be checked; make it 0")
