"""How whole formulas are said: the catalogue's patterns, and a few idioms that it lacks.

`{holds}` and `{hold}` stand for the verb. These are exact even where several propositions hold at
one step.
"""

from __future__ import annotations

from collections.abc import Iterator

from tracelore.logic.patterns.catalogue import catalogue, event_forms
from tracelore.logic.patterns.pattern import Pattern
from tracelore_grammar.formula import TRUE
from tracelore_grammar.parser import parse_formula

_IDIOMS = {
    "G(?a -> last)": "{a} {holds} only at the last step, if at all",
    "G(?a -> N !?a)": "{a} never {holds} twice in a row",
    "G(?a -> N G !?b)": "{b} never {holds} after {a}",
    "G(?a -> G ?a)": "once {a} {holds}, it {holds} to the end",
    "G(?a -> N ?a)": "once {a} {holds}, it {holds} to the end",
    "?a R !?b": "whenever {b} {holds}, {a} has done so at an earlier step",
    "!?b U ?a": "{a} {holds} at some step, and {b} never does before that",
    "G(?a -> (!?c U ?b))": "whenever {a} {holds}, {b} {holds} then or later, with no {c} from that"
    " {a} until then",
    "G(?a -> X(!?c U ?b))": "whenever {a} {holds}, {b} {holds} later, with no {c} in between",
    "G(?a -> (!?c W ?b))": "from each {a} on, {c} does not {hold} until {b} does",
    "G(?a -> N(!?a W ?b))": "after each {a}, {b} {holds} by the time that {a} does again",
    "G(X ?b -> ?a)": "whenever {b} {holds} after the first step, {a} has done so just before",
    "G(?a <-> X ?b)": "every {a} has {b} right after it, and every {b} past the first step has"
    " {a} right before it",
}
_TIMED = {
    "G(?a -> F[<=?t] ?b)": "{a} is followed by {b} within {t}",
    "G((?a & F ?b) -> F[<=?t] ?b)": "where {b} follows {a}, it does so within {t}",
    "G(?b -> O[<=?t] ?a)": "{b} occurs only within {t} after {a}",
    "G((?b & O ?a) -> O[<=?t] ?a)": "where {b} comes after {a}, it is within {t} of the latest",
    "G(?a -> G[<?t] !?b)": "{b} never comes less than {t} after {a}",
    "G(?b -> H[<?t] !?a)": "{b} never comes less than {t} after {a}",
    "G((?a & F[>?t] true) -> F[1ns,?t] ?a)": "once {a} occurs, it recurs at least every {t}",
    "G((?a & F[>?t] ?a) -> F[1ns,?t] ?a)": "each {a} is within {t} of the one before",
}
"""For events."""
_THEN = {
    "X ?b": "{b} comes next",
    "F ?b": "{b} follows, then or later",
    "?b": "{b} holds",
    "!?b": "{b} does not hold",
    "N ?b": "{b} holds at the next step, if there is one",
    "N !?b": "{b} does not hold at the next step",
}
_THRESHOLDS = {
    f"G({trigger} -> {then})": f"whenever {opening}, {wording}"
    for trigger, opening in (("?test", "{test}"), ("(?a & ?test)", "{test} at {a}"))
    for then, wording in _THEN.items()
}
"""`?test` takes only a comparison, such as `amount > 500`, which is then said in words."""


def worded_patterns() -> Iterator[Pattern]:
    yield from catalogue() + event_forms()
    yield from _patterns(_IDIOMS)
    yield from (Pattern(parse_formula(f), TRUE, for_events=said) for f, said in _TIMED.items())


def threshold_patterns() -> Iterator[Pattern]:
    return _patterns(_THRESHOLDS)


def _patterns(wordings: dict[str, str]) -> Iterator[Pattern]:
    return (Pattern(parse_formula(f), TRUE, for_states=said) for f, said in wordings.items())
